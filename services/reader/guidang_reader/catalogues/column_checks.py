"""Whether the cells bear out the headers, and what the unread columns seem to hold."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from guidang_reader.catalogues.cells import DOC_NUMBER, DOCUMENT_KIND, column_of, is_date, most
from guidang_reader.catalogues.headers import (
    CONTENT_FIELDS,
    LIKE_A_TITLE,
    Headers,
    column_letters,
    is_surest,
    no_header,
)
from guidang_reader.catalogues.rows import STAND_INS
from guidang_shared.errors import BadInput
from guidang_shared.messages import Message, field_name, say
from guidang_shared.scheme.periods import period_code
from guidang_shared.tables.result_sheet import CHECKSUM, RECORD_ID, REVISION
from guidang_shared.text.normalise import HAN

SAMPLE_ROWS = 200
_RESULT_SHEET = say(
    "result_sheet_sent",
    "This is a result sheet from a server, and its rows were read as new records. To correct the "
    "records that it came from, import it on the Review screen instead",
)

_REMARKS = re.compile("注|说明|意见|单位|部门|机[构关]|位置|地点|note|remark", re.I)
_BARE_KIND = re.compile(f".{{0,2}}(?:{DOCUMENT_KIND})")
_BODY = re.compile(".+(?:厂|局|厅|部|委|办|科|处|室|院|所|会|公司|集团|政府|中心|车间|银行|大学)")
_BODY_HEADER = re.compile(".*(?:单位|机关|机构|部门|科室|处室)")
_PHRASE = re.compile(f"(?:[{HAN}][^{HAN}]*){{4}}")
_SHORT_TITLE = 4


def _is_period(cell: str) -> bool:
    return not cell.isdecimal() and period_code(cell) is not None


def _holds_periods(header: str, cells: list[str]) -> bool:
    """A bare 30 or a lone letter may be anything, unless the header or another cell helps."""
    is_hinted = bool(re.search("[保存期限]", header)) or any(
        _is_period(cell) and len(cell) > 1 for cell in cells
    )
    return is_hinted and most(cells, period_code)


_HOLDS: dict[str, Callable[[str, list[str]], bool]] = {
    "date": lambda _, cells: most(cells, is_date),
    "author": lambda header, cells: (
        bool(_BODY_HEADER.fullmatch(header)) or most(cells, _BODY.fullmatch)
    ),
    "doc_number": lambda _, cells: most(cells, DOC_NUMBER.search),
    "retention": _holds_periods,
}


class ColumnCheck:
    """Raises BadInput where the titles stand elsewhere. Then `fields` are the ones to read."""

    def __init__(
        self,
        header: Sequence[str],
        fields: Mapping[str, int],
        rows: Sequence[Sequence[str]],
        headers: Headers,
    ) -> None:
        self._header, self._rows, self._headers = header, rows, headers
        self.fields = dict(fields)
        # 保存时间 may also be when a system saved the row.
        if self._is_found("retention") and most(self._cells(fields["retention"]), is_date):
            del self.fields["retention"]
        self._unread = {
            column: cells
            for column in range(len(header))
            if column not in self.fields.values() and (cells := self._cells(column))
        }
        self._check_for_unknown_title()
        self.warnings = [*self._about_the_title(), *self._about_unread_columns()]
        if _is_servers_result_sheet(header, rows):
            self.warnings.append(_RESULT_SHEET)

    def _is_found(self, field: str) -> bool:
        return field in self.fields and field not in self._headers.mapping

    def _cells(self, column: int) -> list[str]:
        skipped = {*STAND_INS, self._header[column]}
        return [cell for cell in column_of(self._rows, column) if cell not in skipped]

    def _name(self, column: int) -> str:
        return self._header[column] or column_letters(column)

    def _check_for_unknown_title(self) -> None:
        """Do not classify by 文号 alone while the titles stand under an unknown header."""
        if self.fields.keys() & (CONTENT_FIELDS - {"doc_number"}):
            return
        for column, cells in () if "title" in self._headers.mapping else self._unread.items():
            name = self._header[column]
            is_free = not (self._headers.is_header(name) or _REMARKS.search(name) or "摘要" in name)
            if is_free and any(LIKE_A_TITLE.search(cell[:60]) for cell in cells):
                raise no_header(self._header)

    def _about_the_title(self) -> Iterator[Message]:
        """名称 may hold only the kind of document, and 办理事项 the title."""
        titles = self._cells(self.fields["title"]) if self._is_found("title") else []
        are_kinds = most(titles, lambda title: re.fullmatch(DOCUMENT_KIND, title))
        repeat = 2 * len(set(titles)) <= len(titles) or most(titles, _BARE_KIND.fullmatch)
        if not (repeat and most(titles, lambda title: len(title) <= _SHORT_TITLE)):
            return
        for column, cells in self._unread.items():
            is_varied = 2 * len(set(cells)) > len(titles) and most(cells, _PHRASE.search)
            is_other = any(holds("", cells) for holds in _HOLDS.values())
            if is_varied and not is_other and not _REMARKS.search(self._header[column]):
                own, other = self._name(self.fields["title"]), self._name(column)
                doubt = say(
                    "doubtful_title",
                    "“{own}” holds only a few short words, and “{other}” looks more like the "
                    "title. Choose one, as in --column title={other}", own=own, other=other,
                )  # fmt: skip
                # Under 题名, a run of 记账凭证 is most likely meant.
                if are_kinds or not is_surest(own):
                    raise BadInput(doubt)
                yield doubt
                return

    def _about_unread_columns(self) -> Iterator[Message]:
        for field, holds in _HOLDS.items():
            is_read = field in self.fields and self._cells(self.fields[field])
            if is_read or field in self._headers.mapping:
                continue
            for column, cells in self._unread.items():
                if holds(self._header[column], cells):
                    name = self._name(column)
                    yield say(
                        "column_unread",
                        "No `{field}` was read, but the column “{name}” looks like one. If it is, "
                        "map it: --column {key}={name}",
                        field=field_name(field), name=name, key=field,
                    )  # fmt: skip
                    break


def _is_servers_result_sheet(header: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """`guidang classify` only counts its records."""
    if not {RECORD_ID, REVISION, CHECKSUM} <= set(header):
        return False
    return not all(cell.isdigit() for cell in column_of(rows, header.index(RECORD_ID)) if cell)
