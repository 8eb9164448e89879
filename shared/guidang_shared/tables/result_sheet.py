"""Results beside the user's own columns, as XLSX or CSV."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from functools import lru_cache
from typing import IO, Any, Literal

from guidang_shared.chinese.messages import in_chinese
from guidang_shared.chinese.results import describe, period_name, review_reason
from guidang_shared.documents import Document, Rejected, Source
from guidang_shared.records import Record, revision_of
from guidang_shared.tables.own_columns import header_of
from guidang_shared.tables.reading import MAX_ROWS, Cell
from guidang_shared.tables.spool import SpooledSheet
from guidang_shared.tables.writing import write_csv, write_workbook

CATEGORY, PERIOD, RECORD_ID, REVISION = "判定类别", "判定期限", "记录ID", "修订"
# Fields that were found in the text, and not given.
FOUND = {"识别题名": "title", "识别文号": "doc_number", "识别责任者": "author", "识别日期": "date"}

# Each column's width, in the order of `_results`.
_WIDTHS = {
    "识别题名": 50, "识别文号": 24, "识别责任者": 20, "识别日期": 12,
    CATEGORY: 12, "类别置信度": 13, PERIOD: 12, "期限置信度": 13, "到期日期": 12,
    "复核原因": 36, "类别依据": 40, "期限依据": 40, "错误": 30,
    "新档号": 32, "重复于": 28, "来源": 30, RECORD_ID: 28, REVISION: 15,
}  # fmt: skip
_ONLY_IF_USED = {*FOUND, "新档号", "重复于"}
_GIVEN = ("id", "title", "doc_number", "author", "date", "text", "html", "category", "retention")
_SHARED_SHEET = "结果"
_MAX_SHEETS = 100
# A long text weighs as several rows, which keeps a sheet's XML to a size that opens.
_CHARS_IN_ROW = 1_000


def write_results(
    pairs: Iterable[tuple[Document | Rejected, Record]],
    out: IO[bytes],
    kind: Literal["xlsx", "csv"],
) -> None:
    """A workbook has a sheet for each of the user's. A CSV file has all their columns together."""
    with ExitStack() as files:
        sheets = _Sheets(files, as_one=kind == "csv")
        for item, record in pairs:
            sheets.add(item, record)
        tables = [sheet.table() for sheet in sheets.all or [sheets.begin(None)]]
        if kind == "csv":
            write_csv(out, tables[0])
        else:
            write_workbook(out, tables)


# A table's name and headers, or None for the sheet that all else shares.
_Layout = tuple[str, ...] | None


class _Sheets:
    """Tables of one name and one header go together, and a full sheet goes on in another."""

    def __init__(self, files: ExitStack, as_one: bool) -> None:
        self.all: list[SpooledSheet] = []
        self._files = files
        self._as_one = as_one
        self._open: dict[_Layout, SpooledSheet] = {}
        self._weights: Counter[_Layout] = Counter()

    def add(self, item: Document | Rejected, record: Record) -> None:
        own, source = _own_columns(item), item.source
        layout = _layout(source.file, source.sheet, *own) if source and not self._as_one else None
        if layout not in self._open and len(self.all) >= _MAX_SHEETS:
            layout = None
        sheet = self._open.get(layout)
        if sheet is None or (self._weights[layout] + 1 >= MAX_ROWS and not self._as_one):
            sheet = self.begin(layout)
        sheet.add(own, _results(item, record))
        body = own and isinstance(item, Document) and (item.text or item.html)
        self._weights[layout] += 1 + len(body or "") // _CHARS_IN_ROW

    def begin(self, layout: _Layout) -> SpooledSheet:
        name = layout[0] if layout else _SHARED_SHEET
        scratch = self._files.enter_context(tempfile.TemporaryFile(buffering=1 << 16))  # noqa: SIM115
        sheet = self._open[layout] = SpooledSheet(name, _WIDTHS, _ONLY_IF_USED, scratch)
        self._weights[layout] = 0
        self.all.append(sheet)
        return sheet


@lru_cache(maxsize=1)
def _layout(file: str | None, sheet: str | None, *keys: str) -> _Layout:
    is_table = sheet or (file or "").lower().endswith((".csv", ".tsv"))
    return (sheet or _SHARED_SHEET, *filter(header_of, keys)) if is_table and keys else None


def _own_columns(item: Document | Rejected) -> dict[str, Any]:
    if item.columns:
        return item.columns
    if item.source and item.source.row is None:
        return {}  # A whole file, which 来源 names.
    given = {name: value for name in _GIVEN if (value := getattr(item, name, None)) is not None}
    metadata = getattr(item, "metadata", None) or {}
    return given | {f"metadata.{key}" if key in _GIVEN else key: metadata[key] for key in metadata}


def _results(item: Document | Rejected, record: Record) -> list[Cell | None]:
    found, category, retention = record.fields, record.category, record.retention
    given = item if isinstance(item, Document) else Document()
    return [
        None if given.title else found.title,
        None if given.doc_number else found.doc_number,
        None if given.author else found.author,
        None if given.date else found.date,
        category.name if category else None,
        round(category.confidence, 3) if category else None,
        period_name(retention.period) if retention else None,
        round(retention.confidence, 3) if retention else None,
        retention.due if retention else None,
        "；".join(map(review_reason, record.review)),
        describe(category.evidence) if category else None,
        describe(retention.evidence) if retention else None,
        record.error and in_chinese(record.error),
        record.archival_code,
        record.duplicate_of,
        place_of(record.source),
        record.id,
        revision_of(record),
    ]


def place_of(source: Source | None) -> str:
    """As in 目录.xlsx:永久:12."""
    parts = (source.file, source.sheet, source.row) if source else ()
    return ":".join([str(part) for part in parts if part])
