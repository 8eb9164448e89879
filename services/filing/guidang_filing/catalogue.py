"""归档文件目录 in the nine columns of DA/T 22-2015: its rows, and the workbook of them."""

import math
import time
from collections.abc import Iterable, Sequence
from typing import IO

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from guidang_filing.printed_sheets import BOXED, HEADER_ROW, TALLEST_ROW, set_up_page, write_heading
from guidang_filing.volumes import Line, Volume
from guidang_shared.chinese.results import period_name
from guidang_shared.records import decode_record
from guidang_shared.tables.writing import new_workbook, sheet_name, text_width, workbook_cell

TITLE = "归档文件目录"
COLUMNS = "序号", "档号", "文号", "责任者", "题名", "日期", "密级", "页数", "备注"
CENTRED = frozenset({"序号", "日期", "密级", "页数"})
# Always as many, so that neither a late record nor a correction moves a row to another page.
ROWS_PER_PAGE = 10

Cell = str | int | None

# Each column's width in characters. Together they fill an A4 page on its side.
_WIDTHS = 6, 28, 21, 14, 38, 10, 6, 6, 12
_LAST_COLUMN = len(COLUMNS) - 1
# In points.
_HEADER_HEIGHT = 24
_ROW_HEIGHT = 39
# A cell takes the first size at which it fits its row.
_SIZES = 10, 8, 6
_LEADING = 1.25


def heading_of(volume: Volume) -> str:
    heading = f"年度：{volume.year}　　保管期限：{period_name(volume.period)}"
    return f"全宗号：{volume.fonds_number}　　{heading}" if volume.fonds_number else heading


def destruction_note(destroyed_at: float) -> str:
    return f"已销毁（{time.strftime('%Y%m%d', time.localtime(destroyed_at))}）"


def row_of(line: Line, volume: Volume) -> list[Cell]:
    if line.entry is None:
        return [line.serial, *[None] * (_LAST_COLUMN - 1), "已删除"]
    record = decode_record(line.entry.record or b"")
    remarks = [record.remarks, record.former_code and f"原档号：{record.former_code}"]
    if record.retention and record.retention.period != volume.period:
        remarks.append(f"保管期限已改为{period_name(record.retention.period)}")
    if record.destroyed_at:
        remarks.insert(0, destruction_note(record.destroyed_at))
    fields = record.fields
    return [
        line.serial, record.archival_code, fields.doc_number, fields.author, fields.title,
        fields.date, record.secrecy, str(record.pages) if record.pages else None,
        "；".join(filter(None, remarks)) or None,
    ]  # fmt: skip


def write_catalogue(out: IO[bytes], volumes: Sequence[tuple[Volume, Iterable[Line]]]) -> None:
    """A sheet for each fonds, year and period."""
    has_several_fonds = len({volume.fonds_number for volume, _ in volumes}) > 1
    names: set[str] = set()
    with new_workbook(out) as book:
        for volume, lines in volumes:
            parts = (
                volume.fonds_number if has_several_fonds else "",
                volume.year,
                period_name(volume.period),
            )
            sheet = book.add_worksheet(sheet_name(" ".join(filter(None, parts)), names))
            write_heading(book, sheet, TITLE, heading_of(volume), COLUMNS, _HEADER_HEIGHT)
            _paginate(sheet, _write_rows(book, sheet, volume, lines))


def _write_rows(book: Workbook, sheet: Worksheet, volume: Volume, lines: Iterable[Line]) -> int:
    """Returns the last row."""
    formats = {
        (align, size): book.add_format({**BOXED, "align": align, "font_size": size})
        for align in ("left", "center")
        for size in _SIZES
    }
    aligns = ["center" if name in CENTRED else "left" for name in COLUMNS]
    row = HEADER_ROW
    for row, line in enumerate(lines, HEADER_ROW + 1):
        cells = row_of(line, volume)
        sizes, heights = zip(*map(_fit, cells, _WIDTHS), strict=True)
        # LibreOffice does not fit a row to wrapped text on opening.
        sheet.set_row(row, min(max(heights), TALLEST_ROW))
        for column, cell in enumerate(cells):
            style = formats[aligns[column], sizes[column]]
            sheet.write(row, column, cell and workbook_cell(cell), style)
    return row


def _fit(cell: Cell, width: int) -> tuple[int, float]:
    """A size of type and a row's height, which grows only where the smallest is too large."""
    widths = [text_width(line) for line in str(cell or "").split("\n")]
    for size in _SIZES:
        lines = sum(math.ceil(one * size / _SIZES[0] / width) or 1 for one in widths)
        if (height := lines * size * _LEADING) <= _ROW_HEIGHT:
            return size, _ROW_HEIGHT
    return size, height


def _paginate(sheet: Worksheet, last_row: int) -> None:
    set_up_page(sheet, _WIDTHS, last_row)
    # Excel takes 1,023 breaks. Later rows are paged by their height, which is fixed too.
    sheet.set_h_pagebreaks(list(range(HEADER_ROW + 1, last_row + 1, ROWS_PER_PAGE))[1:])
    sheet.set_footer("&C第 &P 页")
