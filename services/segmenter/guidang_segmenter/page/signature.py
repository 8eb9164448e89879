"""The issuer and 成文日期 that close a document's own text."""

import re
from dataclasses import dataclass

from guidang_segmenter.page.issuers import joined, names_in, without_seal
from guidang_shared.dates import parse_date
from guidang_shared.normalise import HAN, normalise, normalise_line
from guidang_shared.numerals import DIGITS, NUMERALS

DATE = (
    f"(?:[{DIGITS}]{{4}}|民国[{NUMERALS}]{{1,3}})年[{NUMERALS}元]{{1,2}}月(?:[{NUMERALS}]{{1,3}}日)?"
    r"|\d{4}[-./]\d\d?[-./]\d\d?"
)

_LOOK_BACK = 400
_MAX_DATES = 50
_SPACED = f"[{NUMERALS}元 ]"
_AFTER_DATE = r"[ .。|]*+(?:[\n\f]|$|[（(] ?(?:此 ?件|本文|联 ?系|[盖印公]|主动|不)|抄 ?[送报]|主 ?题 ?词|附 ?件)"
# Begins with the one fixed character, which makes the scan of a long body cheap.
_DATE_ENDING_A_LINE = re.compile(
    rf"年{_SPACED}{{1,6}}月(?:{_SPACED}{{1,8}}日)?(?={_AFTER_DATE}|(?<=日) )"
    rf"|[-./]\d\d?[-./]\d\d?(?={_AFTER_DATE})"
)
_DATE_AT_END = re.compile(f"(?:(?:落款|签订|签署|签发|成文|填报|报告)?(?:日期|时间)：)?({DATE})$")
_DATE_START = re.compile(rf"(?:民 ?国{_SPACED}{{1,7}}|(?:[{DIGITS}] ?){{4}} *)$")
_PRINTED = re.compile(r"\s*(?:印 ?[发制]|翻 ?印|[印发封] *(?:\n|$)|[起前止至])")
_COLOPHON = re.compile(
    r"(?:抄 *[送报] *[：:]|主 *题 *词 *[：:]|[\n\f] *(?:抄 *[送报]|主 *题 *词|分 *送 *[：:]))"
)
_ATTACHMENT = re.compile(
    r"[\n\f] *附 *[件录表]? *[\d一]?(?: *\n|[ ：:]+\n(?!\s*[1一]))|\f\s*附 *件 *\d? *\n"
)
_SIGNER = re.compile(f"(?:代?[总经]理|总经理|董事长|主席|主任|书记|[{HAN}]长)：?[{HAN}]{{2,4}}")
_ROLE = re.compile("^(?:[编填申制呈][制报请表]|报告|发文|落款)?(?:单位|部门|机关)[：:]")
_NOISE = re.compile(f"[^{HAN}]*|.|（[^（）]*）")
_SENTENCE_END = "。！"


@dataclass(frozen=True, slots=True)
class Signature:
    issuer: str | None
    date: str


def find_signature(text: str, start: int, year: int | None) -> Signature | None:
    """The first signature in folded `text` after `start`, and before attachments or the colophon.

    `year` is that of the document's number. A date far from it belongs to another document.
    """
    end = len(text)
    for count, found in enumerate(_DATE_ENDING_A_LINE.finditer(text, start)):
        if not count:
            limits = (pattern.search(text, start) for pattern in (_COLOPHON, _ATTACHMENT))
            end = min((limit.start() for limit in limits if limit), default=end)
        if found.start() > end or count > _MAX_DATES:
            break
        if _PRINTED.match(text, found.end()):
            continue
        signature = _signature_ending_at(text, found)
        if signature and (not year or abs(int(signature.date[:4]) - year) <= 1):
            return signature
    return None


def _signature_ending_at(text: str, found: re.Match[str]) -> Signature | None:
    before = text[max(0, found.start() - _LOOK_BACK) : found.start()]
    year = _DATE_START.search(before, max(0, len(before) - 16))
    if not year or not (date := parse_date((year[0] + found[0]).replace(" ", ""))):
        return None
    *above, beside = before[: year.start()].replace("\f", "\n").split("\n")
    ends_line = bool(re.match(_AFTER_DATE, text[found.end() : found.end() + 20]))
    beside = beside.strip()
    if any(mark in beside for mark in _SENTENCE_END):
        return _run_on_signature(beside, date)
    if not ends_line:
        return None
    dated = _DATE_AT_END.search(normalise_line(beside) + "2000年1月")
    if dated and dated.start() < len(normalise_line(beside)):
        beside = normalise_line(beside)[: dated.start()]
        if not beside and "时间" in dated[0] and "签" not in dated[0]:
            return None
    if not (_is_noise(beside) or _names(beside) or _SIGNER.fullmatch(normalise_line(beside))):
        return None
    lines = [line for line in (*above, beside) if not _is_noise(line)]
    names: list[str] = []
    while lines and _SIGNER.fullmatch(normalise_line(lines[-1])):
        lines.pop()
    while lines and _names(lines[-1]) and len(names) < 30:
        names.insert(0, _bare(lines.pop()))
    if not names and lines and _leads_into_date(normalise(lines[-1])):
        return None
    return Signature(joined(names_in(" ".join(names))), date)


def _run_on_signature(line: str, date: str) -> Signature | None:
    """In text without line breaks, a signature is a name between a full stop and the date."""
    closing = re.split(f"[{_SENTENCE_END}]", line)[-1].strip()
    if not closing or _SIGNER.fullmatch(normalise_line(closing)):
        return Signature(None, date)
    if closing.startswith(("附", "特此", "此")):
        return Signature(joined(_names(closing.split()[-1])), date)
    names = _names(closing)
    return Signature(joined(names), date) if names else None


def _leads_into_date(line: str) -> bool:
    """A sentence that wraps just before a date leaves the date alone on its line."""
    return line.endswith(
        ("于", "自", "至", "到", "在", "从", "为", "：", "，", "、", "时间", "日期", "期限")
    )


def _bare(line: str) -> str:
    return _ROLE.sub("", without_seal(line.strip()))


def _names(line: str) -> list[str]:
    return names_in(_bare(line))


def _is_noise(line: str) -> bool:
    return bool(_NOISE.fullmatch(normalise_line(without_seal(line))))
