"""Lists as workbooks that print on A4 on its side, with their heading on every page."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, groupby
from typing import IO, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from guidang_shared.tables.writing import new_workbook, sheet_name, text_width, workbook_cell

Cells = Sequence[str | int | None]

HEADER_ROW = 2
TALLEST_ROW = 409
_TEXT = {"font_name": "宋体", "font_size": 10, "valign": "vcenter"}
BOXED = {**_TEXT, "border": 1, "text_wrap": True}

# In points: the title, and the note under it.
_TOP_HEIGHTS = 34, 30
_LINE_POINTS = 14
_WIDEST_CENTRED = 11
_A4 = 9


class PrintedSheet(NamedTuple):
    """`widths` are in characters, by header. The cells of a row in `foot` share the whole width."""

    name: str
    title: str
    note: str
    widths: Mapping[str, int]
    rows: Iterable[Cells]
    foot: Sequence[Sequence[str]] = ()


def write_printed_sheets(out: IO[bytes], sheets: Iterable[PrintedSheet]) -> None:
    names: set[str] = set()
    with new_workbook(out) as book:
        for printed in sheets:
            sheet = book.add_worksheet(sheet_name(printed.name, names))
            widths = list(printed.widths.values())
            write_heading(book, sheet, printed.title, printed.note, list(printed.widths))
            row = _write_rows(book, sheet, printed.rows, widths)
            for cells in printed.foot:
                _write_foot(book, sheet, row := row + 1, cells, widths)
            set_up_page(sheet, widths, row)
            sheet.set_footer("&C第 &P 页　共 &N 页")


def write_heading(
    book: Workbook, sheet: Worksheet, title: str, note: str, header: Sequence[str],
    header_height: int = 30,
) -> None:  # fmt: skip
    for row, height in enumerate((*_TOP_HEIGHTS, header_height)):
        sheet.set_row(row, height)
    large = book.add_format({**_TEXT, "font_size": 18, "bold": True, "align": "center"})
    sheet.merge_range(0, 0, 0, len(header) - 1, title, large)
    sheet.merge_range(1, 0, 1, len(header) - 1, note, book.add_format({**_TEXT, "text_wrap": True}))
    bold = book.add_format({**BOXED, "bold": True, "align": "center"})
    sheet.write_row(HEADER_ROW, 0, header, bold)


def set_up_page(sheet: Worksheet, widths: Sequence[int], last_row: int) -> None:
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width)
    sheet.freeze_panes(HEADER_ROW + 1, 0)
    sheet.set_landscape()
    sheet.set_paper(_A4)
    sheet.set_margins(left=0.5, right=0.5, top=0.9, bottom=0.6)
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0, HEADER_ROW)
    sheet.print_area(0, 0, last_row, len(widths) - 1)


def _write_rows(book: Workbook, sheet: Worksheet, rows: Iterable[Cells], widths: list[int]) -> int:
    """Returns the last row."""
    formats = [
        book.add_format({**BOXED, "align": "left" if width > _WIDEST_CENTRED else "center"})
        for width in widths
    ]
    row = HEADER_ROW
    for row, cells in enumerate(rows, HEADER_ROW + 1):
        _fit_row(sheet, row, cells, widths)
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell and workbook_cell(cell), formats[column])
    return row


def _write_foot(
    book: Workbook, sheet: Worksheet, row: int, cells: Sequence[str], widths: list[int]
) -> None:
    """Each column goes to the cell in whose share of the width its middle lies."""
    ends, share = list(accumulate(widths)), sum(widths) / len(cells)
    by_share = groupby(range(len(widths)), lambda at: (ends[at] - widths[at] / 2) // share)
    spans = [list(columns) for _, columns in by_share]
    _fit_row(sheet, row, cells, [sum(widths[at] for at in span) for span in spans])
    style = book.add_format({**_TEXT, "text_wrap": True})
    for span, cell in zip(spans, cells, strict=True):
        if len(span) > 1:
            sheet.merge_range(row, span[0], row, span[-1], "", style)
        sheet.write(row, span[0], workbook_cell(cell), style)


def _fit_row(sheet: Worksheet, row: int, cells: Cells, widths: list[int]) -> None:
    """LibreOffice does not fit a row to wrapped text on opening."""
    lines = (
        sum(math.ceil(text_width(line) / width) or 1 for line in str(cell or "").split("\n"))
        for cell, width in zip(cells, widths, strict=True)
    )
    sheet.set_row(row, min(max(2, *lines) * _LINE_POINTS + 4, TALLEST_ROW))
