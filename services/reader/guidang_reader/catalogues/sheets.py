"""Sheets as archivists keep them, to one document for each row."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from guidang_reader.catalogues.furniture import Furniture
from guidang_reader.catalogues.header_rows import HEADER_WITHIN_ROWS, find_header, likely_header
from guidang_reader.catalogues.headers import CONTENT_FIELDS, LIKE_A_TITLE, Headers, NoHeader
from guidang_reader.catalogues.rows import NOTHING, RowReader
from guidang_shared.documents import Document, Rejected, Source
from guidang_shared.errors import BadInput
from guidang_shared.tables.delimited import split_rows
from guidang_shared.tables.reading import Cell, Row, Sheet, cell_text

_USUAL_TITLE_HEADERS = frozenset({"题名", "标题", "文件题名", "文件标题", "文件名称"})
_OPENING_ROWS = 12
_ASIDE_NAME = re.compile("说明|封面|备考表|^(?:notes?|readme|cover)$", re.I)


def read_catalogue(
    file: str, sheets: Iterable[Sheet], headers: Headers
) -> Iterator[Document | Rejected]:
    """A sheet that cannot be used is rejected as a whole, and the other sheets go on."""
    asides: list[Rejected] = []
    has_catalogue = False
    for sheet in sheets:
        first_rows: list[Row] = []
        try:
            first_rows += islice(sheet.rows, HEADER_WITHIN_ROWS)
            if first_rows:
                yield from _SheetReader(file, sheet, headers).read(first_rows)
                has_catalogue = True
        except BadInput as error:
            rejected = Rejected(str(error), source=Source(file, sheet.name))
            if isinstance(error, NoHeader) and _is_aside(sheet, first_rows):
                asides.append(rejected)
            else:
                yield rejected
    if not has_catalogue:
        yield from asides


def first_header(sheets: Iterable[Sheet]) -> list[str]:
    """The row most like a header in the first sheet that has rows."""
    for sheet in sheets:
        if rows := [_texts(cells) for _, cells in islice(sheet.rows, HEADER_WITHIN_ROWS)]:
            return likely_header(rows, Headers())
    return []


def is_catalogue(text: str, headers: Headers) -> bool:
    """Whether plain text is a table, as Excel's "Unicode text" is, and not one document."""
    opening = split_rows(text[:20_000], headers.is_header, _OPENING_ROWS)
    rows = [row for row in islice(opening, _OPENING_ROWS) if any(row)]
    for at, row in enumerate(rows[:5]):
        fields = headers.fields_in(row)
        below = [len(other) for other in rows[at + 1 :]]
        if fields & CONTENT_FIELDS and (len(fields) > 1 or (at == 0 and "title" in fields)):
            return 2 * below.count(len(row)) >= len(below) > 0
    return False


class _SheetReader:
    def __init__(self, file: str, sheet: Sheet, headers: Headers) -> None:
        self._file = file
        self._sheet = sheet
        self._headers = headers
        self._above: dict[str, Any] = {}
        self._furniture = Furniture(sheet.name)

    def read(self, first_rows: list[Row]) -> Iterator[Document | Rejected]:
        texts = [_texts(cells) for _, cells in first_rows]
        header, start = find_header(texts, self._headers)
        for row in texts[:start]:
            self._furniture.note_title_row(row)
        self._use_header(header)
        self._headers.check_for_unknown_title(header, self._fields, texts[start:])
        # A printed catalogue repeats its header on each page.
        header_cells = _USUAL_TITLE_HEADERS.union(
            cell for _, cells in first_rows[:start] for cell in cells
            if self._headers.field_of(cell_text(cell)) in CONTENT_FIELDS
        )  # fmt: skip
        for number, cells in chain(first_rows[start:], self._sheet.rows):
            if not header_cells.isdisjoint(cells) and self._is_header(row := _texts(cells)):
                self._use_header(header if row in texts[:start] else row)
            elif item := self._read_row(number, cells):
                yield item

    def _use_header(self, header: list[str]) -> None:
        self._fields = self._headers.locate(header)
        self._header = header
        self._width = len(header)
        self._reader = RowReader(header, self._fields)
        at = self._fields.get("date", 0)
        self._year_column = at if header[at : at + 3] == ["年", "月", "日"] else None

    def _is_header(self, row: list[str]) -> bool:
        return row == self._header or len(self._headers.fields_in(row)) > 1

    def _read_row(self, number: int, cells: list[Cell]) -> Document | Rejected | None:
        source = Source(self._file, self._sheet.name, number)
        is_overlong = len(cells) > self._width and any(_texts(cells[self._width :]))
        if is_overlong and len(cells) > len(self._header):
            self._header = self._header + [""] * (len(cells) - len(self._header))
            self._reader = RowReader(self._header, self._fields)
        cells += [""] * (len(self._header) - len(cells))
        values = self._reader.values(cells, self._above)
        # Most rows plainly are documents, and are spared the slower look.
        title = values.get("title", "")
        is_plain_row = len(values) > 1 and len(title) > 12 and "：" not in title
        if not is_plain_row and self._furniture.takes(_texts(cells), values):
            return None
        if not values and NOTHING.issuperset(filter(None, _texts(cells))):
            return None
        self._above = values
        # In delimited text, the cells after a stray separator are under the wrong headers.
        if is_overlong and self._sheet.name is None and any(self._header):
            return self._reader.rejected(
                f"Row {number} has more cells than the header's {self._width}: put quotation "
                "marks around a cell that holds the separator",
                values, cells, source,
            )  # fmt: skip
        if CONTENT_FIELDS.isdisjoint(values):
            names = [
                self._header[at] or field
                for field, at in self._fields.items()
                if field in CONTENT_FIELDS
            ]
            error = f"Row {number} is empty under {' and '.join(names)}"
            return self._reader.rejected(error, values, cells, source)
        if (at := self._year_column) is not None and cells[at] != "":
            values["date"] = "-".join(filter(None, _texts(cells[at : at + 3])))
        if self._furniture.period and "retention" not in {*self._fields, *self._headers.mapping}:
            values["retention"] = self._furniture.period
        return self._reader.document(values, cells, source)


def _is_aside(sheet: Sheet, rows: list[Row]) -> bool:
    """A cover, a page of notes, or the hidden lists behind drop-down cells."""
    if sheet.hidden or _ASIDE_NAME.search(sheet.name or ""):
        return True
    texts = (text for _, cells in rows for text in _texts(cells))
    return len(rows) < 5 and not any(LIKE_A_TITLE.search(text[:60]) for text in texts)


def _texts(cells: list[Cell]) -> list[str]:
    return list(map(cell_text, cells))
