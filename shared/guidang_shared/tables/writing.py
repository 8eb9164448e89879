"""Rows to XLSX or CSV, in flat memory. No cell ever becomes a formula or a link."""

import codecs
import csv
import datetime
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from guidang_shared.tables.reading import Cell, cell_text

# Excel counts in UTF-16, where a rare character takes two units.
_MAX_CELL_UNITS = 32_767
_ALWAYS_FITS = _MAX_CELL_UNITS // 2
_MAX_NAME_CHARS = 31
_FIRST_EXCEL_YEAR = 1900
# Excel would show a longer number as 2.0E+11, and keeps only 15 digits.
_LONGEST_NUMBER = 1e11
_NOT_IN_SHEET_NAMES = re.compile(r"[\[\]:*?/\\\x00-\x1f]")
_FORMULA_START = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")
_PLAIN_VALUE = re.compile(r"[-+]?\d+(?:\.\d+)?|[-－]+")


@dataclass(frozen=True)
class Table:
    name: str
    header: Sequence[str]
    rows: Iterable[Sequence[Cell | None]]
    # In characters, for the first columns.
    widths: Sequence[float] = ()


def write_csv(out: IO[bytes], table: Table) -> None:
    """UTF-8 with the mark that Excel and WPS need. Text that would be a formula gets a '."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(out, "replace"))
    writer.writerows(
        [cell if type(cell) is str and cell[:1].isalnum() else _csv_cell(cell) for cell in row]
        for row in chain([table.header], table.rows)
    )


def write_workbook(out: IO[bytes], tables: Iterable[Table]) -> None:
    """One sheet for each table, with a frozen header and filters."""
    from rustpy_xlsxwriter import Format

    names: set[str] = set()
    sheets = {sheet_name(table.name, names): table for table in tables}
    heading = Format().set_bold().set_background_color("#E7ECF2").set_border_bottom("thin")
    save_sheets(
        out,
        [(name, _records(table)) for name, table in sheets.items()],
        column_widths={name: list(table.widths) for name, table in sheets.items()},
        header_format=dict.fromkeys(sheets, heading),
        freeze_panes={name: {"row": 1} for name in sheets},
        autofilter=dict.fromkeys(sheets, True),
        datetime_format="yyyy-mm-dd",
        # Else a number would take the format of the dates in its column.
        float_format="General",
    )


def save_sheets(out: IO[bytes], sheets: list[tuple[str, Any]], **options: Any) -> None:
    """`write_worksheets` by way of a path, since for a file object it holds all in memory."""
    from rustpy_xlsxwriter import write_worksheets

    with tempfile.TemporaryDirectory(prefix="guidang-") as scratch:
        path = Path(scratch, "workbook.xlsx")
        try:
            write_worksheets(sheets, path, **options)
        except BaseException as error:
            # A full disk makes Rust panic, and a panic is no Exception.
            if type(error).__name__ == "PanicException":
                raise OSError(str(error)) from None
            raise
        with path.open("rb") as saved:
            shutil.copyfileobj(saved, out)


def workbook_cell(cell: Cell) -> Cell:
    """What Excel cannot hold or show as it is becomes text."""
    if isinstance(cell, (float, int)) and abs(cell) < _LONGEST_NUMBER:
        return cell if isinstance(cell, bool) else float(cell)
    if isinstance(cell, str):
        return cell.encode("utf-16-le")[: 2 * _MAX_CELL_UNITS].decode("utf-16-le", "ignore")
    if isinstance(cell, datetime.date) and cell.year >= _FIRST_EXCEL_YEAR:
        return cell
    return cell_text(cell)


def text_width(text: str) -> int:
    """In a column's units. A Chinese character is two wide, and takes two bytes."""
    return len(text.encode("gb18030", "replace"))


class _Heading(str):
    """Equal only to itself, so that a repeated or empty header keeps its own column in a dict."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__


def _records(table: Table) -> Iterator[dict[_Heading, Cell | None]]:
    """The writer takes the header from the first record, so an empty table gives a blank one."""
    header = [_Heading(workbook_cell(name)) for name in table.header]
    cells = None
    for row in table.rows:
        cells = [
            cell if cell is None or (type(cell) is str and len(cell) <= _ALWAYS_FITS)
            else workbook_cell(cell)
            for cell in row
        ]  # fmt: skip
        yield dict(zip(header, cells, strict=True))
    if cells is None:
        yield dict.fromkeys(header)


def _csv_cell(cell: Cell | None) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else cell_text(cell)
    return f"'{cell}" if _FORMULA_START.match(cell) and not _PLAIN_VALUE.fullmatch(cell) else cell


def sheet_name(wanted: str, taken: set[str]) -> str:
    """A name that Excel allows and that is not in `taken`, to which it is added."""
    base = _NOT_IN_SHEET_NAMES.sub("_", wanted)[:_MAX_NAME_CHARS].strip("'") or "Sheet"
    name, copy = base, 1
    while name.lower() in taken:
        copy += 1
        name = f"{base[: _MAX_NAME_CHARS - 6]} ({copy})"
    taken.add(name.lower())
    return name
