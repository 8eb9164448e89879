"""The issuer and 成文日期 that close a document's own text."""

import re
from dataclasses import dataclass
from itertools import islice

from guidang_segmenter.page.issuers import joined, names_in, without_seal
from guidang_shared.dates import parse_date
from guidang_shared.normalise import HAN, normalise_line
from guidang_shared.numerals import DIGITS, NUMERALS

DATE = (
    f"(?:[{DIGITS}]{{4}}|民国[{NUMERALS}]{{1,3}})年"
    f"[{NUMERALS}元]{{1,2}}月(?:[{NUMERALS}]{{1,3}}日)?"
    r"|\d{4}[-./]\d\d?[-./]\d\d?"
)

_LOOK_BACK = 400
_MAX_DATES = 50
# What OCR makes of a date under a seal: l for 1, a dash for 一, the seal's star, stray breaks.
_MISREAD = str.maketrans("lI—目曰", "11一日日", " \n★")
_IN_DATE = f"[{NUMERALS}元lI— \n★]"
_AFTER_DATE = re.compile(
    r"[ .。|]*+(?:[\n\f]|$|[（(] ?(?:此 ?件|本文|联 ?系|[盖印公]|主动|不)"
    r"|抄 ?[送报]|主 ?题 ?词|附 ?件)"
)
# The search starts after the year, at a fixed character, which keeps a long body cheap.
_DATE_AFTER_YEAR = re.compile(
    rf"年(?:{_IN_DATE}{{1,7}}月(?:{_IN_DATE}{{1,8}}[日目曰])?(?={_AFTER_DATE.pattern}|(?<=日) )"
    r"|(?=\s*+$))"
    rf"|[-./] ?\d\d? ?[-./] ?\d\d?(?={_AFTER_DATE.pattern})"
)
_ROUGH_DATE = re.compile(r"年(?:[^月]{1,8}月|\s*+$)|[-./．－／] ?\d\d? ?[-./．－／] ?\d")
_YEAR = re.compile(rf"(?:(?:中 ?华 ?)?民 ?国{_IN_DATE}{{1,7}}|(?:[{DIGITS}lI—][ ★]?){{2,4}} *)$")
_DATE_LABEL = re.compile(r"(?:(?:落款|签[订署发]|成文|填报|报告|申请)(?:日期|时间)|日 ?期) ?[：:]$")
_CO_SIGNERS_DATES = re.compile(f"^ *(?:(?:{DATE}) +)+")
_CLOSING_NOTE = re.compile(r"\s*[（(] ?(?:此 ?件|本文|联 ?系)")
_ASIDE = re.compile("^[”）]*(?:（[^（）]*）)?")
_NOT_SIGNING = re.compile(r"\s*(?:印 ?[发制]|翻 ?印|[印发封] *(?:\n|$)|[起前止至])")
_OWN_TEXT_ENDS = re.compile(
    r"[\n\f。] *+(?:抄 *[送报]|主 *题 *词|分 *送 *[：:]"  # the colophon (版记)
    r"|附 *[件录表]? *[\d一]?(?: *+\n|[ ：:]++\n(?!\s*[1一])))"  # an attachment, not their list
    r"|[\n\f].{2,30}文 *件\s*\n.{1,16}\d{4}.{2,8}号"  # a forwarded document
    r"|日 *+(?:抄 *[送报]|主 *题 *词)"
)
_SIGNER = re.compile(
    f"(?:[{HAN}]{{0,4}}(?:[总经]理|主席|主任|书记|长)：?|.{{2,5}}[人表](?:（.{{2}}）)?：)[{HAN}]{{2,4}}"
)
_ROLE = re.compile("^(?:[编填申制呈][制报请表]|报告|发文|落款)?(?:单位|部门|机关)[：:]")
_NOISE = re.compile(f"[^{HAN}]*|.|（[^（）]*）|第.{{1,3}}页.*|此页无正文")
_FINISHED = re.compile("(?:[。！.]”?）?|此复|此令|敬礼|此致|特此.{2})$")
_DAMAGED_NAME = re.compile("(?!附|此|特此|敬礼)[^，。、：；！.]{2,25}")
_LEADS_INTO_DATE = re.compile("(?:[于自至到在从为：，、]|时间|日期|期限)$")


@dataclass(frozen=True, slots=True)
class Signature:
    issuer: str | None
    date: str | None


def may_have_date_line(text: str) -> bool:
    """A quick look at text that has not been folded."""
    return bool(_ROUGH_DATE.search(text))


def find_signature(text: str, start: int, year: int | None, issuer: str | None) -> Signature | None:
    """The first signature in folded `text` after `start`, and before attachments or the colophon.

    `year` and `issuer` are what the head says. A date far from that year is another document's.
    """
    limit = _OWN_TEXT_ENDS.search(text, start)
    text = text[: limit.start() + 1] if limit else text
    for found in islice(_DATE_AFTER_YEAR.finditer(text, start), _MAX_DATES):
        signature = _signature_at(text, found, issuer)
        if signature and signature.date and (not year or abs(int(signature.date[:4]) - year) <= 1):
            return signature
    names, above = _names_at_end(text[max(start, len(text) - _LOOK_BACK) :].splitlines())
    return Signature(names, None) if names and _is_finished(above) else None


def _signature_at(text: str, found: re.Match[str], issuer: str | None) -> Signature | None:
    before = text[max(0, found.start() - _LOOK_BACK) : found.start()]
    year = _YEAR.search(before, max(0, len(before) - 16))
    if not year or _NOT_SIGNING.match(text, found.end()):
        return None
    date = parse_date((year[0] + found[0]).translate(_MISREAD))
    *lines, beside = before[: year.start()].replace("\f", "\n").split("\n")
    beside = _DATE_LABEL.sub("", _CO_SIGNERS_DATES.sub("", beside)).strip()
    rest = text[found.end() : found.end() + _LOOK_BACK].partition("\f")[0]
    is_last = bool(_CLOSING_NOTE.match(rest)) or all(map(_is_noise, rest.split("\n")))
    if "。" in beside:
        return _run_on_signature(beside.rpartition("。")[2], date, is_last, issuer)
    if not _AFTER_DATE.match(rest):
        return None
    if not (_is_noise(beside) or _names(beside) or _is_signer(beside)):
        return None
    names, above = _names_at_end([*lines, beside])
    if not names and above and _LEADS_INTO_DATE.search(above[-1]):
        return None
    if not names and not beside and above and _DAMAGED_NAME.fullmatch(above[-1]):
        above.pop()
    # A table of deadlines in the body has names and dates too, but text on both sides.
    if is_last or _is_finished(above) or (names and names == issuer):
        return Signature(names, date)
    return None


def _run_on_signature(
    closing: str, date: str | None, is_last: bool, issuer: str | None
) -> Signature | None:
    """In text without line breaks, a signature is what stands between a full stop and the date.

    A sentence may begin with a date too, so this one must end the text or follow a name.
    """
    closing = _ASIDE.sub("", closing)
    words = closing.split()
    if not words or _is_signer(closing):
        return Signature(None, date) if is_last or words else None
    if words[0].startswith(("附", "特此", "此")):
        return Signature(joined(_names(words[-1])), date)
    names = joined(_names(closing))
    is_set_apart = is_last or closing.startswith(" ") or names == issuer
    return Signature(names, date) if names and is_set_apart else None


def _names_at_end(lines: list[str]) -> tuple[str | None, list[str]]:
    """The issuers on the last lines, and the lines above them, normalised."""
    names: list[str] = []
    while lines:
        if _names(lines[-1]):
            names.insert(0, _bare(lines[-1]))
        elif not (_is_noise(lines[-1]) or _is_signer(lines[-1])):
            break
        lines.pop()
    above = [normalise_line(line) for line in lines if line.strip()]
    return joined(names_in(" ".join(names))), above


def _is_finished(above: list[str]) -> bool:
    """Whether the body ends here, with a full stop or with the list of attachments."""
    for line in reversed(above):
        if line.startswith("附") or "。附" in line:
            return True
        if _FINISHED.search(line):
            return line is above[-1]
    return False


def _bare(line: str) -> str:
    return _ROLE.sub("", without_seal(line.strip()))


def _names(line: str) -> list[str]:
    return names_in(_bare(line))


def _is_signer(line: str) -> bool:
    return bool(_SIGNER.fullmatch(normalise_line(without_seal(line))))


def _is_noise(line: str) -> bool:
    return bool(_NOISE.fullmatch(normalise_line(without_seal(line))))
