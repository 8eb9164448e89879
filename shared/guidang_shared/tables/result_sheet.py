"""Results beside the user's own columns, as XLSX or CSV."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any, Literal

from guidang_shared.chinese import describe, period_name, review_reason
from guidang_shared.chinese_messages import in_chinese
from guidang_shared.documents import Document, Rejected, Source
from guidang_shared.records import Record, revision_of
from guidang_shared.tables.own_columns import header_of, restore_cell
from guidang_shared.tables.reading import MAX_COLUMNS, MAX_ROWS, Cell
from guidang_shared.tables.writing import Table, write_csv, write_workbook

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
_OPTIONAL = [at for at, name in enumerate(_WIDTHS) if name in _ONLY_IF_USED]
_GIVEN = ("id", "title", "doc_number", "author", "date", "text", "html", "category", "retention")
_OTHER_COLUMNS = "其他"
_MAX_SHEETS = 100
_ROWS_IN_MEMORY = 2_000

_Row = tuple[dict[str, Any], list[Cell | None]]


def write_results(
    pairs: Iterable[tuple[Document | Rejected, Record]],
    out: IO[bytes],
    kind: Literal["xlsx", "csv"],
) -> None:
    """A workbook has a sheet for each of the user's. A CSV file has all their columns together."""
    with tempfile.TemporaryFile() as scratch:
        spool = _Spool(scratch, as_one=kind == "csv")
        for item, record in pairs:
            spool.add(item, record)
        if kind == "csv":
            write_csv(out, next(spool.tables()))
        else:
            write_workbook(out, spool.tables())


@dataclass
class _Sheet:
    name: str
    # Each of the user's columns, and the length of its longest cell among the first rows.
    own: dict[str, int] = field(default_factory=dict)
    used: set[int] = field(default_factory=set)
    count: int = 0
    pending: list[_Row] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)


class _Spool:
    """Keeps the rows on disk until the last, since any of them may add a column to the header."""

    def __init__(self, scratch: IO[bytes], as_one: bool) -> None:
        self._scratch = scratch
        self._as_one = as_one
        self._sheets: list[_Sheet] = []
        self._by_kind: dict[object, _Sheet] = {}
        self._in_memory = 0

    def add(self, item: Document | Rejected, record: Record) -> None:
        own, results = _own_columns(item), _results(item, record)
        sheet = self._sheet_for(item, own)
        if sheet.count < 200 or not own.keys() <= sheet.own.keys():
            own = _measure(sheet, own)
        sheet.used.update(at for at in _OPTIONAL if results[at])
        sheet.count += 1
        sheet.pending.append((own, results))
        body = isinstance(item, Document) and (item.text or item.html)
        self._in_memory += 1 + len(body or "") // 1_000
        if self._in_memory >= _ROWS_IN_MEMORY:
            self._flush()

    def tables(self) -> Iterator[Table]:
        self._flush()
        for sheet in self._sheets or [_Sheet("结果")]:
            shown = [
                (at, name) for at, name in enumerate(_WIDTHS)
                if at in sheet.used or name not in _ONLY_IF_USED
            ]  # fmt: skip
            yield Table(
                sheet.name,
                [*map(header_of, sheet.own), *(name for _, name in shown)],
                self._rows(sheet, [at for at, _ in shown]),
                [min(width + 4, 60) for width in sheet.own.values()]
                + [_WIDTHS[name] for _, name in shown],
            )

    def _sheet_for(self, item: Document | Rejected, own: dict[str, Any]) -> _Sheet:
        """Tables of one name and one header go together. All else shares one sheet."""
        source = item.source or Source()
        is_table = source.sheet or (source.file or "").lower().endswith((".csv", ".tsv"))
        name = source.sheet or "结果"
        kind = (name, *filter(header_of, own)) if is_table and own and not self._as_one else None
        if kind not in self._by_kind and len(self._sheets) >= _MAX_SHEETS:
            kind = None
        sheet = self._by_kind.get(kind)
        if sheet is None or (sheet.count + 1 >= MAX_ROWS and not self._as_one):
            sheet = self._by_kind[kind] = _Sheet(name if kind else "结果")
            self._sheets.append(sheet)
        return sheet

    def _flush(self) -> None:
        for sheet in self._sheets:
            if sheet.pending:
                sheet.offsets.append(self._scratch.tell())
                pickle.dump(sheet.pending, self._scratch)
                sheet.pending = []
        self._in_memory = 0

    def _rows(self, sheet: _Sheet, shown: list[int]) -> Iterator[list[Cell | None]]:
        for offset in sheet.offsets:
            self._scratch.seek(offset)
            for own, results in pickle.load(self._scratch):
                yield [
                    *map(restore_cell, map(own.get, sheet.own)),
                    *map(results.__getitem__, shown),
                ]


def _measure(sheet: _Sheet, own: dict[str, Any]) -> dict[str, Any]:
    """Note the row's columns. Those past the limit are gathered in one."""
    surplus = {}
    for key, kept in own.items():
        if key in sheet.own or len(sheet.own) < MAX_COLUMNS:
            texts = (key, str(restore_cell(kept))[:60])
            widths = (len(text.encode("gb18030", "replace")) for text in texts)
            sheet.own[key] = max(sheet.own.get(key, 0), *widths)
        else:
            surplus[key] = kept
    if not surplus:
        return own
    sheet.own.setdefault(_OTHER_COLUMNS, 40)
    return {**own, _OTHER_COLUMNS: surplus}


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
    return ":".join(str(part) for part in parts if part)
