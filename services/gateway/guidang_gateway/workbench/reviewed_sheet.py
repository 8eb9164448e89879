"""A result sheet read back, after a person has gone through it."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from guidang_gateway.workbench.resaved_cells import header_name
from guidang_reader.formats import Format, binary_format
from guidang_shared.documents import Rejected, Source
from guidang_shared.errors import BadInput
from guidang_shared.messages import Message, say
from guidang_shared.runtime.blobs import MemoryBlob
from guidang_shared.tables.reading import Cell, Row, Sheet, cell_text, read_sheets
from guidang_shared.tables.result_sheet import CATEGORY, PERIOD, RECORD_ID, REVISION

_NEEDED = (RECORD_ID, CATEGORY, PERIOD)


class ReviewedRow(NamedTuple):
    """One row, with a cell for each name in `header`, which a sheet's rows share."""

    id: str
    revision: str
    header: tuple[str, ...]
    cells: list[Cell]
    source: Source

    def under(self, name: str) -> Cell | None:
        return _last_under(name, self.header, self.cells)


def read_reviewed(data: bytes) -> Iterator[ReviewedRow | Rejected]:
    """Columns may have been moved, and rows sorted or deleted."""
    if binary_format(MemoryBlob(data)) not in (None, Format.WORKBOOK):
        raise BadInput(_not_a_result_sheet())
    is_result_sheet = False
    for sheet in read_sheets(data, _NEEDED.__contains__):
        if opening := _down_to_header(sheet):
            if _is_header(opening[-1][1]):
                is_result_sheet = True
                yield from _read_rows(sheet, opening)
            else:
                yield Rejected(_not_a_result_sheet(), source=Source(None, sheet.name))
    if not is_result_sheet:
        raise BadInput(_not_a_result_sheet())


def _down_to_header(sheet: Sheet) -> list[Row]:
    rows = []
    for row in sheet.rows:
        rows.append(row)
        if _is_header(row[1]):
            break
    return rows


def _read_rows(sheet: Sheet, opening: list[Row]) -> Iterator[ReviewedRow | Rejected]:
    header = tuple(map(header_name, opening[-1][1]))
    # Above the header, a lone cell is a heading. Other rows have been sorted there.
    above = [row for row in opening if sum(cell != "" for cell in row[1]) > 1]
    for number, row in chain(above, sheet.rows):
        if _is_header(row):
            header = tuple(map(header_name, row))
            continue
        row += [""] * (len(header) - len(row))
        names = header + ("",) * (len(row) - len(header))
        source = Source(None, sheet.name, number)
        if record_id := cell_text(_last_under(RECORD_ID, names, row) or ""):
            revision = cell_text(_last_under(REVISION, names, row) or "")
            yield ReviewedRow(record_id, revision, names, row, source)
        else:
            error = say("row_without_id", "The row has no 记录ID; an import cannot add records")
            yield Rejected(error, source=source)


def _last_under(name: str, header: tuple[str, ...], cells: list[Cell]) -> Cell | None:
    """The last column of a name counts, in case the input was itself a result sheet."""
    return cells[-1 - header[::-1].index(name)] if name in header else None


def _is_header(row: list[Cell]) -> bool:
    return set(_NEEDED) <= {cell.strip() for cell in row if type(cell) is str}


def _not_a_result_sheet() -> Message:
    return say(
        "not_a_result_sheet", "This is not a result sheet: it needs the columns {columns}",
        columns=", ".join(_NEEDED),
    )  # fmt: skip
