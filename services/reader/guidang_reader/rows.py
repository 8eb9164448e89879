"""One row of a catalogue to a document, once its columns are known."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from guidang_reader.headers import column_letters
from guidang_shared.documents import Document, Rejected, Source, parse_document
from guidang_shared.errors import BadInput
from guidang_shared.tables.own_columns import column_keys, keep_cell
from guidang_shared.tables.reading import cell_text

DITTO = frozenset(
    {"同上", "同上。", "同 上", "同前", "（同上）", "(同上)", "〃", "″", '"', "”", "ditto"}
)
_NOTHING = re.compile(r"（?无）?|[-—/／\\]{1,3}|#?N/A|NULL|null|NaN|nan|#[A-Z/0]+[!?]")
# Exporters write ="007" to keep Excel from dropping the zeros.
_QUOTED_FOR_EXCEL = re.compile(r'="(.*)"', re.S)


class RowReader:
    """`above` holds the fields of the row before, for 同上. Readers of one table share it."""

    def __init__(
        self, header: Sequence[str], fields: Mapping[str, int], above: dict[str, Any]
    ) -> None:
        self._keys = column_keys(header)
        self._fields = list(fields.items())
        self._above = above
        # 档号 or 序号 serves as the id, but stays in the metadata under its own name too.
        used = {at for field, at in fields.items() if field != "id" or header[at].lower() == "id"}
        self._others = [
            (name if key == name else f"{name} ({column_letters(at)})".lstrip(), at)
            for at, (name, key) in enumerate(zip(header, self._keys, strict=True))
            if at not in used
        ]

    def values(self, cells: Sequence[Any]) -> dict[str, Any]:
        """The row's fields as text. A JSON array or object is left for `document` to refuse."""
        values: dict[str, Any] = {}
        for field, column in self._fields:
            cell = cells[column]
            if cell is None or isinstance(cell, list | dict):
                values[field] = cell
                continue
            text = cell_text(cell)
            if text in DITTO:
                if field in self._above:
                    values[field] = self._above[field]
            elif text.startswith('="') and (quoted := _QUOTED_FOR_EXCEL.fullmatch(text)):
                values[field] = quoted[1]
            elif len(text) > 7 or (text and not _NOTHING.fullmatch(text)):
                values[field] = text
        return values

    def document(
        self, values: dict[str, Any], cells: Sequence[Any], source: Source, unit: str = "Row"
    ) -> Document | Rejected:
        self._remember(values)
        metadata: dict[str, Any] = {}
        for name, column in self._others:
            cell = cells[column]
            if name == "metadata" and isinstance(cell, dict):
                metadata.update(cell)
            elif cell is not None and cell != "":
                metadata[name] = _plain(cell)
        try:
            document = parse_document({**values, "metadata": metadata or None}, source)
        except BadInput as error:
            return self.rejected(f"{unit} {source.row}: {error}", values, cells, source)
        return replace(document, columns=self._columns(cells))

    def rejected(
        self, error: str, values: dict[str, Any], cells: Sequence[Any], source: Source
    ) -> Rejected:
        self._remember(values)
        own_id = values.get("id")
        own_id = str(own_id) if isinstance(own_id, str | int) else None
        return Rejected(error, own_id, source, self._columns(cells))

    def _remember(self, values: dict[str, Any]) -> None:
        self._above.clear()
        self._above.update(values)

    def _columns(self, cells: Sequence[Any]) -> dict[str, Any]:
        return dict(zip(self._keys, map(keep_cell, cells), strict=False))


def _plain(cell: Any) -> Any:
    kept = keep_cell(cell)
    return cell_text(cell) if kept is not cell and isinstance(kept, dict) else kept


def without_undecoded(items: Iterable[Document | Rejected]) -> Iterator[Document | Rejected]:
    """For a catalogue with a few bytes in another encoding: their rows fail, and only they."""
    for item in items:
        if isinstance(item, Document) and any(
            "\ufffd" in (text or "") for text in short_fields(item)
        ):
            error = "The row is not in the same encoding as the rest of the file"
            item = Rejected(error, item.id, item.source, item.columns)
        yield item


def short_fields(found: Document) -> tuple[str | None, ...]:
    return found.title, found.doc_number, found.author, found.date, found.category, found.retention
