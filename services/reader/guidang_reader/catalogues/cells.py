"""What cells and rows look like, for where no known header says what they are."""

import re
from collections.abc import Callable, Sequence

from guidang_reader.catalogues.furniture import is_label
from guidang_reader.catalogues.headers import LIKE_A_TITLE, Headers
from guidang_shared.text.dates import parse_date, says_unknown
from guidang_shared.text.normalise import HAN

DOCUMENT_KIND = (
    "通知|通报|通告|公告|公示|报告|请示|批复|决定|决议|意见|纪要|函|命令|议案|总结|计划|规划|方案"
    "|合同|协议|办法|规定|制度|细则|章程|简报"
)
DOC_NUMBER = re.compile(r"[〔\[［【(（]\d{4}[〕\]］】)）]第? ?\d+ ?号$")
_FORMAL_TITLE = re.compile(f"关于.+的.{{0,4}}(?:{DOCUMENT_KIND})(?:[（(].*[）)])?$")
_ENDS_IN_KIND = re.compile(f"..(?:{DOCUMENT_KIND})$")
_PHRASE = re.compile(f"[{HAN}]{{4}}")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_HEADING = re.compile(
    r"\D{0,8}(?:事项|事宜|名称|名目|内容|摘要|题|单位|部门|机关|时间|日期|号|人|者|注|期限|类别|数)"
)
_LONGEST = 200


def is_date(cell: str) -> bool:
    """To the month at least. A bare serial number may as well be an id."""
    date = parse_date(cell) if len(cell) > 5 else None
    return bool(date and date[4:6] != "00")


def most(cells: Sequence[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def column_of(rows: Sequence[Sequence[str]], column: int) -> list[str]:
    """The cells that say something."""
    cells = (row[column][:_LONGEST] for row in rows if column < len(row))
    return [cell for cell in cells if not says_unknown(cell)]


def names_a_document(cell: str) -> bool:
    """A title of the form 关于…的通知, or a document number."""
    return len(cell) <= _LONGEST and bool(_FORMAL_TITLE.search(cell) or DOC_NUMBER.search(cell))


def is_like_a_record(row: Sequence[str]) -> bool:
    """And not like a line of a cover, a form or a page of notes."""
    filled = [cell[:_LONGEST] for cell in row if cell]
    labels = [is_label(cell) or Headers().is_header(cell) for cell in filled]
    if not filled or labels[0]:
        return False
    if any(map(names_a_document, filled)):
        return True
    words = [cell for cell in filled if not _is_figure(cell) and not cell.endswith("。")]
    if any(labels) or not words:
        return False
    is_numbered = len(filled) > 2 and any(map(_is_figure, filled))
    return (
        any(map(is_date, filled))
        or any(map(_ENDS_IN_KIND.search, words))
        or (is_numbered and any(map(_PHRASE.search, words)))
    )


def is_like_a_header(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """For a row of unknown words. In doubt it is not, so that no document is taken for one."""
    filled = [cell for cell in row if not says_unknown(cell)]
    if any(map(is_like_data, filled)):
        return False
    return heads_figures(row, below) or most(filled, is_like_a_heading)


def heads_figures(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether the row has only words, one of them above a column of numbers or dates."""
    return not any(map(_is_figure, row)) and any(
        most(column_of(below, column), _is_figure)
        for column, cell in enumerate(row)
        if not says_unknown(cell)
    )


def is_like_data(cell: str) -> bool:
    is_long = LIKE_A_TITLE.search(cell[:_LONGEST]) and not _HEADING.fullmatch(cell)
    return bool(is_long or _is_figure(cell) or names_a_document(cell))


def is_like_a_heading(cell: str) -> bool:
    return bool(_HEADING.fullmatch(cell))


def _is_figure(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or is_date(cell)
