"""归档文件目录 in the nine columns of DA/T 22-2015, and the list of records due for appraisal."""

import math
import tempfile
from collections.abc import Iterable
from typing import IO, Any

from guidang_shared.chinese import period_name
from guidang_shared.documents import Document
from guidang_shared.register.lookup import Entry
from guidang_shared.register.review.loading import decode_record
from guidang_shared.register.review.numbering import Volume
from guidang_shared.tables.own_columns import header_of, restore_cell
from guidang_shared.tables.reading import cell_text
from guidang_shared.tables.writing import Table, sheet_name, write_text, write_workbook

# Each column's width in characters. Together they fill an A4 page on its side.
_COLUMNS = {
    "序号": 6, "档号": 28, "文号": 21, "责任者": 14, "题名": 38,
    "日期": 10, "密级": 6, "页数": 6, "备注": 12,
}  # fmt: skip
_DUE_COLUMNS = {
    "档号": 30, "文号": 24, "责任者": 20, "题名": 56, "日期": 11, "类别": 10, "保管期限": 10,
    "到期日期": 12, "复核状态": 10, "鉴定意见": 20, "记录ID": 29,
}  # fmt: skip
# The headers under which a user's own sheet, or a document's metadata, has these.
_OWN = {
    "secrecy": ("密级", "保密等级", "MJ"),
    "pages": ("页数", "文件页数", "YS"),
    "remark": ("备注", "附注", "BZ"),
    "old_code": ("档号", "原档号", "档案号", "DH"),
}
_A4 = 9
_LINE_POINTS = 14
_TALLEST_ROW = 409


def write_catalogue(out: IO[bytes], volumes: Iterable[tuple[Volume, Iterable[Entry]]]) -> None:
    """A sheet for each year and period, set up for printing."""
    import xlsxwriter

    with tempfile.TemporaryDirectory(prefix="guidang-") as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        workbook = xlsxwriter.Workbook(out, options)
        text = {"font_name": "宋体", "font_size": 10, "valign": "vcenter"}
        cell = {**text, "border": 1, "text_wrap": True}
        styles = {
            "title": {**text, "font_size": 18, "bold": True, "align": "center_across"},
            "note": text,
            "heading": {**cell, "bold": True, "align": "center"},
            "left": cell,
            "centre": {**cell, "align": "center"},
        }
        formats = {name: workbook.add_format(style) for name, style in styles.items()}
        names: set[str] = set()
        for volume, entries in volumes:
            period = period_name(volume.period)
            sheet = workbook.add_worksheet(sheet_name(f"{volume.year} {period}".strip(), names))
            _set_up(sheet, formats, f"年度：{volume.year}　　保管期限：{period}")
            for number, entry in enumerate(entries, 1):
                _write_row(sheet, formats, number, _catalogue_row(entry, volume))
        workbook.close()


def _set_up(sheet: Any, formats: dict[str, Any], note: str) -> None:
    sheet.set_landscape()
    sheet.set_paper(_A4)
    sheet.set_margins(left=0.5, right=0.5, top=0.9, bottom=0.6)
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0, 2)
    sheet.set_footer("&C第 &P 页　共 &N 页")
    sheet.freeze_panes(3, 0)
    sheet.set_default_row(2 * _LINE_POINTS + 2)
    sheet.set_row(0, 34)
    sheet.write_row(0, 0, ["归档文件目录", *[None] * (len(_COLUMNS) - 1)], formats["title"])
    write_text(sheet, 1, 0, note, formats["note"])
    sheet.set_row(2, 24)
    for column, (name, width) in enumerate(_COLUMNS.items()):
        sheet.set_column(column, column, width)
        write_text(sheet, 2, column, name, formats["heading"])


def _write_row(sheet: Any, formats: dict[str, Any], number: int, cells: list[str]) -> None:
    # Set here, since not every spreadsheet program fits a row to wrapped text on opening.
    widths = list(_COLUMNS.values())[1:]
    lines = max(
        math.ceil(len(text.encode("gb18030", "replace")) / width)
        for text, width in zip(cells, widths, strict=True)
    )
    row = number + 2
    if lines > 2:
        sheet.set_row(row, min(lines * _LINE_POINTS + 4, _TALLEST_ROW))
    sheet.write_number(row, 0, number, formats["centre"])
    for column, (text, width) in enumerate(zip(cells, widths, strict=True), 1):
        write_text(sheet, row, column, text, formats["centre" if width <= 10 else "left"])


def _catalogue_row(entry: Entry, volume: Volume) -> list[str]:
    record, own = decode_record(entry.record or b""), _own_values(entry)
    remarks = [own["remark"], own["old_code"] and f"原档号：{own['old_code']}"]
    if record.retention and record.retention.period != volume.period:
        remarks.append(f"保管期限已改为{period_name(record.retention.period)}")
    fields = record.fields
    cells = (
        record.archival_code, fields.doc_number, fields.author, fields.title, fields.date,
        own["secrecy"], own["pages"], "；".join(filter(None, remarks)),
    )  # fmt: skip
    return [text or "" for text in cells]


def _own_values(entry: Entry) -> dict[str, str]:
    item = entry.item if isinstance(entry.item, Document) else Document()
    given = {
        "".join(header_of(key).split()).upper(): value
        for key, value in ((item.metadata or {}) | (item.columns or {})).items()
    }
    found = {
        name: next((given[header] for header in headers if header in given), None)
        for name, headers in _OWN.items()
    }
    return {name: cell_text(restore_cell(value) or "") for name, value in found.items()}


def write_due_list(out: IO[bytes], year: int, entries: Iterable[Entry]) -> None:
    rows = map(_due_row, entries)
    table = Table(f"{year}年到期鉴定", list(_DUE_COLUMNS), rows, list(_DUE_COLUMNS.values()))
    write_workbook(out, [table])


def _due_row(entry: Entry) -> list[str | None]:
    record = decode_record(entry.record or b"")
    fields, category, retention = record.fields, record.category, record.retention
    assert category and retention
    status = "已复核" if record.decided else "待复核" if record.review else "自动通过"
    return [
        record.archival_code, fields.doc_number, fields.author, fields.title, fields.date,
        category.name, period_name(retention.period), retention.due, status, None, record.id,
    ]  # fmt: skip
