"""归档文件目录 in the nine columns of DA/T 22-2015, set up for printing."""

import math
import tempfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import IO, Any

import msgspec
from rustpy_xlsxwriter import Format

from guidang_shared.chinese.results import period_name
from guidang_shared.documents import Document
from guidang_shared.records import decode_record
from guidang_shared.register.lookup import Entry
from guidang_shared.register.review.volumes import Volume
from guidang_shared.tables.own_columns import header_of, restore_cell
from guidang_shared.tables.reading import cell_text
from guidang_shared.tables.writing import save_sheets, sheet_name, text_width, workbook_cell

# Each column's width in characters. Together they fill an A4 page on its side.
_WIDTHS = {
    "序号": 6, "档号": 28, "文号": 21, "责任者": 14, "题名": 38,
    "日期": 10, "密级": 6, "页数": 6, "备注": 12,
}  # fmt: skip
# The headers under which a user's own sheet, or a document's metadata, has these.
_OWN_HEADERS = {
    "密级": ("密级", "保密等级", "MJ"),
    "页数": ("页数", "文件页数", "YS"),
    "备注": ("备注", "附注", "BZ"),
    "原档号": ("档号", "原档号", "档案号", "DH"),
}
# In points: the title, the year and period, and the header.
_TOP_HEIGHTS = [34, 30, 24]
_HEADER_ROW = len(_TOP_HEIGHTS) - 1
_LAST_COLUMN = len(_WIDTHS) - 1
_LINE_POINTS = 14
_TALLEST_ROW = 409
_A4 = 9
_PAGE = {
    "landscape": True,
    "paper_size": _A4,
    "margins": {"left": 0.5, "right": 0.5, "top": 0.9, "bottom": 0.6},
    "fit_to_pages": (1, 0),
    "repeat_rows": (0, _HEADER_ROW),
    "footer": "&C第 &P 页　共 &N 页",
}


def write_catalogue(out: IO[bytes], volumes: Iterable[tuple[Volume, Iterable[Entry]]]) -> None:
    """A sheet for each year and period."""
    names: set[str] = set()
    sheets, heights, titles, pages = [], {}, {}, {}
    # The writer needs the rows' heights before the rows, so these wait on disk.
    with tempfile.TemporaryFile() as spool:
        for volume, entries in volumes:
            name = sheet_name(f"{volume.year} {period_name(volume.period)}".strip(), names)
            own = _spool_rows(spool, volume, entries)
            sheets.append((name, _records(islice(spool, len(own)))))
            heights[name] = dict(enumerate(_TOP_HEIGHTS + own))
            titles[name] = _titles(volume)
            pages[name] = {**_PAGE, "print_area": (0, 0, _HEADER_ROW + len(own), _LAST_COLUMN)}
        spool.seek(0)
        save_sheets(
            out, sheets, row_heights=heights, merge_ranges=titles, page_setup=pages, **_layout()
        )


def _spool_rows(spool: IO[bytes], volume: Volume, entries: Iterable[Entry]) -> list[int]:
    """Returns their heights, since LibreOffice does not fit a row to wrapped text on opening."""
    heights = []
    for number, entry in enumerate(entries, 1):
        cells = _cells(entry, volume)
        lines = max(2, *map(_lines, cells, islice(_WIDTHS.values(), 1, None)))
        heights.append(min(lines * _LINE_POINTS + 4, _TALLEST_ROW))
        shown = [text and workbook_cell(text) for text in cells]
        spool.write(msgspec.json.encode([number, *shown]) + b"\n")
    return heights


def _lines(text: str | None, width: int) -> int:
    return math.ceil(text_width(text) / width) if text else 1


def _records(spooled: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    return (dict(zip(_WIDTHS, msgspec.json.decode(line), strict=True)) for line in spooled)


def _cells(entry: Entry, volume: Volume) -> list[str | None]:
    record, own = decode_record(entry.record or b""), _own_values(entry)
    remarks = [own.get("备注"), own.get("原档号") and f"原档号：{own['原档号']}"]
    if record.retention and record.retention.period != volume.period:
        remarks.append(f"保管期限已改为{period_name(record.retention.period)}")
    fields = record.fields
    return [
        record.archival_code, fields.doc_number, fields.author, fields.title, fields.date,
        own.get("密级"), own.get("页数"), "；".join(filter(None, remarks)),
    ]  # fmt: skip


def _own_values(entry: Entry) -> dict[str, str]:
    item = entry.item if isinstance(entry.item, Document) else Document()
    given = (item.metadata or {}) | (item.columns or {})
    return {
        name: cell_text(restore_cell(given[key]) or "")
        for name, key in _own_keys(tuple(given)).items()
    }


@lru_cache(maxsize=64)
def _own_keys(keys: tuple[str, ...]) -> dict[str, str]:
    by_header = {"".join(header_of(key).split()).upper(): key for key in keys}
    return {
        name: found[0]
        for name, headers in _OWN_HEADERS.items()
        if (found := [by_header[header] for header in headers if header in by_header])
    }


def _titles(volume: Volume) -> list[tuple[Any, ...]]:
    title = _text().set_font_size(18).set_bold().set_align("center")
    note = f"年度：{volume.year}　　保管期限：{period_name(volume.period)}"
    return [(0, 0, 0, _LAST_COLUMN, "归档文件目录", title), (1, 0, 1, _LAST_COLUMN, note, _text())]


def _layout() -> dict[str, Any]:
    """The options that every sheet shares."""
    options = {
        "header_row": _HEADER_ROW,
        "freeze_panes": {"row": _HEADER_ROW + 1},
        "header_format": _boxed("center").set_bold(),
        "column_widths": list(_WIDTHS.values()),
        "column_formats": [_boxed("left" if size > 10 else "center") for size in _WIDTHS.values()],
    }
    return {name: {"general": value} for name, value in options.items()}


def _text() -> Format:
    return Format().set_font_name("宋体").set_font_size(10).set_align("vcenter")


def _boxed(alignment: str) -> Format:
    return _text().set_border("thin").set_text_wrap().set_align(alignment)
