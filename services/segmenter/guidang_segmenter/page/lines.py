"""The lines at the top of a page, restored where an export or OCR ran them together."""

import re

from guidang_segmenter.page.titles import OFFICIAL_KINDS
from guidang_shared.doc_numbers import CLOSING_BRACKETS, OPENING_BRACKETS
from guidang_shared.normalise import HAN, normalise_line

_LONGEST_PRINTED_LINE = 60
_YEAR_AND_SERIAL = rf"[{OPENING_BRACKETS}] ?\d{{4}} ?[{CLOSING_BRACKETS}] ?第? ?\d{{1,5}} ?号"
_NUMBER = f"[{HAN}]{{1,10}} ?{_YEAR_AND_SERIAL}"
_CUE = re.compile(f"关 ?于|{_YEAR_AND_SERIAL}|令 ?第|纪要")
_SPACE_BETWEEN_LINES = re.compile(
    rf"(?<![\d{CLOSING_BRACKETS}第:： ]) +(?![{OPENING_BRACKETS}号 ])|(?<=\d) +(?![年月日号 ])"
)
_LINE_ENDS = re.compile(
    f"文件(?= ?{_NUMBER}| ?[{HAN}]{{0,30}}关于)"
    f"|的.{{0,4}}?(?:{OFFICIAL_KINDS})(?!精神|要求|[》”）)的，,、。和及])"
    f"(?= ?(?:{_NUMBER}|[^《》的\n。]{{2,90}}[：:]|为|根据|按照|经|现将))"
    "|令(?=第.{1,8}号)|(?<=令)第.{1,8}?号"
)
_NUMBER_LINE = re.compile(
    f"^(?!根据|按照|依据|转发|关于|你|贵|现){_NUMBER}(?: ?签发人[：:] ?[{HAN}]{{2,3}}?(?=关于)|(?! ?签发))"
    "(?!文|[）)，,、》]|通知|的|精神|要求|收悉)",
    re.M,
)
_PRIVATE_USE = re.compile("[\ue000-\uf8ff\ufffd]")


def head_lines(top: str) -> list[str]:
    """The non-empty lines of folded text, with their inner spaces."""
    opening, stop, rest = _PRIVATE_USE.sub("", top).partition("。")
    if _CUE.search(opening):
        opening = "\n".join(map(_split_at_spaces, opening.splitlines()))
        opening = _NUMBER_LINE.sub("\\g<0>\n", _LINE_ENDS.sub("\\g<0>\n", opening))
    return [line for line in map(str.strip, (opening + stop + rest).splitlines()) if line]


def _split_at_spaces(line: str) -> str:
    """In an overlong line, sparse spaces were line breaks; frequent ones are OCR's."""
    words = line.split()
    line = " ".join(words)
    if (
        len(line) <= _LONGEST_PRINTED_LINE
        and not line.endswith(("：", ":"))
        and "：" not in line[20:]
    ):
        return line
    if len(line) < 3.5 * len(words):
        return normalise_line(line)
    return _SPACE_BETWEEN_LINES.sub("\n", line)
