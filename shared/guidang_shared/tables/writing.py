"""Rows to XLSX or CSV, in flat memory. No cell ever becomes a formula or a link."""

import codecs
import csv
import datetime
import math
import re
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any

from guidang_shared.tables.reading import Cell, cell_text

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

_MAX_CELL_CHARS = 32_767
_MAX_NAME_CHARS = 31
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
    writer.writerow(map(_csv_cell, table.header))
    writer.writerows(map(_csv_cell, row) for row in table.rows)


def write_workbook(out: IO[bytes], tables: Iterable[Table]) -> None:
    """One sheet for each table, with a frozen header and filters."""
    import xlsxwriter

    with tempfile.TemporaryDirectory(prefix="guidang-") as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        workbook = xlsxwriter.Workbook(out, options)
        heading = workbook.add_format({"bold": True, "bg_color": "#E7ECF2", "bottom": 1})
        formats = {
            datetime.date: workbook.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.datetime: workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
            datetime.time: workbook.add_format({"num_format": "hh:mm:ss"}),
            datetime.timedelta: workbook.add_format({"num_format": "[h]:mm:ss"}),
        }
        names: set[str] = set()
        for table in tables:
            sheet = workbook.add_worksheet(sheet_name(table.name, names))
            for column, width in enumerate(table.widths):
                sheet.set_column(column, column, width)
            for column, name in enumerate(table.header):
                if name:
                    write_text(sheet, 0, column, name, heading)
            last_row = _write_rows(sheet, table.rows, formats)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, last_row, max(len(table.header) - 1, 0))
        workbook.close()


def write_text(sheet: "Worksheet", row: int, column: int, text: str, style: Any = None) -> None:
    """Write `text` as text, whatever it looks like."""
    text = text[:_MAX_CELL_CHARS]
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for rich text of its own and would not escape it.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def _write_rows(
    sheet: "Worksheet", rows: Iterable[Sequence[Cell | None]], formats: dict[type, Any]
) -> int:
    row = 0
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells):
            if cell is None or cell == "":
                continue
            if isinstance(cell, str):
                write_text(sheet, row, column, cell)
            elif isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif not isinstance(cell, int | float):
                sheet.write_datetime(row, column, cell, formats[type(cell)])
            elif abs(cell) < 1e11 and math.isfinite(cell):
                sheet.write_number(row, column, cell)
            else:
                # Excel would show a long number as 2.0E+11, and keeps only 15 digits.
                sheet.write_string(row, column, cell_text(cell))
    return row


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
