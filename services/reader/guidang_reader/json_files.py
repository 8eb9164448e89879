"""JSON files: catalogues, whose keys are headers, and the output of OCR engines."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from guidang_reader.catalogue import read_catalogue
from guidang_reader.formats import suffix_of
from guidang_reader.headers import CONTENT_FIELDS, FIELDS, Headers, no_header
from guidang_reader.layout import text_document
from guidang_reader.ocr_json import ocr_pages
from guidang_reader.rows import DITTO, RowReader, short_fields
from guidang_shared.documents import Document, Rejected, Source, parse_document
from guidang_shared.errors import BadInput
from guidang_shared.json_lines import decode_json
from guidang_shared.tables.reading import Sheet, number_rows

_STANDARD_KEYS = frozenset({*FIELDS, "metadata"})
_OBJECT_LINE = re.compile(r"\}\s*[\r\n]\{")
_MAX_KEY_SETS = 1_000
_WRAPPERS = frozenset({"data", "rows", "records", "items", "documents", "list", "results"})
_MAX_WRAPPERS = 3


def read_json(file: str, text: str, headers: Headers) -> Iterator[Document | Rejected]:
    """Whatever its name, the file may hold one value or one to a line."""
    data = text.encode()
    try:
        value = decode_json(data)
    except BadInput:
        if suffix_of(file) not in (".jsonl", ".ndjson") and not _OBJECT_LINE.search(text, 0, 10**6):
            raise
        yield from _read_lines(file, data, headers)
        return
    if (pages := ocr_pages(value)) is not None:
        yield text_document(pages, Source(file))
        return
    items = _unwrapped(value, headers)
    if items and all(isinstance(item, list) for item in items):
        rows = ([_as_cell(cell) for cell in item] for item in items)
        yield from read_catalogue(file, [Sheet(None, number_rows(rows))], headers)
        return
    if isinstance(value, list) and all(isinstance(item, str) for item in items):
        items = [{"title": item} for item in items]
    yield from read_objects(items, headers, file)


def read_objects(
    items: Iterable[Any], headers: Headers, file: str | None = None
) -> Iterator[Document | Rejected]:
    objects = _ObjectReader(headers)
    for number, item in enumerate(items, 1):
        source = Source(file, None, number)
        try:
            yield objects.read(item, source, "Item")
        except BadInput as error:
            yield Rejected(f"Item {number}: {error}", source=source)


def _read_lines(file: str, data: bytes, headers: Headers) -> Iterator[Document | Rejected]:
    objects = _ObjectReader(headers)
    lines = io.BytesIO(data if b"\n" in data else data.replace(b"\r", b"\n"))
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            source = Source(file, None, number)
            try:
                # Files joined end to end keep their byte order marks.
                yield objects.read(decode_json(line.removeprefix(codecs.BOM_UTF8)), source, "Line")
            except BadInput as error:
                yield Rejected(f"Line {number}: {error}", source=source)


def _unwrapped(value: Any, headers: Headers) -> list[Any]:
    """Exports wrap their rows, as in {"total": 2, "data": {"rows": […]}}."""
    level = [value] if isinstance(value, dict) else []
    for _ in range(_MAX_WRAPPERS):
        is_document = any(headers.fields_in(list(parent)) & CONTENT_FIELDS for parent in level)
        # A document's own lists, such as its attachments, are not rows.
        children = [
            child for parent in level for key, child in parent.items()
            if not is_document or key.lower() in _WRAPPERS
        ]  # fmt: skip
        tables = [
            child for child in children
            if isinstance(child, list) and child and isinstance(child[0], dict)
            and headers.fields_in(list(child[0])) & CONTENT_FIELDS
        ]  # fmt: skip
        if tables:
            return [row for table in tables for row in table]
        level = [child for child in children if isinstance(child, dict)]
    return value if isinstance(value, list) else [value]


def _as_cell(value: Any) -> Any:
    return "" if value is None else str(value) if isinstance(value, list | dict) else value


class _ObjectReader:
    def __init__(self, headers: Headers) -> None:
        self._headers = headers
        self._readers: dict[tuple[str, ...], RowReader] = {}
        self._above: dict[str, Any] = {}
        self._plain_above: dict[str, Any] | None = None

    def read(self, value: Any, source: Source, unit: str) -> Document | Rejected:
        if not isinstance(value, dict):
            return parse_document(value, source)
        if value.keys() <= _STANDARD_KEYS and not self._headers.mapping:
            try:
                found = parse_document(value, source)
            except BadInput:
                pass  # It may only have a number where text belongs.
            else:
                if DITTO.isdisjoint(short_fields(found)):
                    self._plain_above = value
                    return found
        if (pages := ocr_pages(value)) is not None:
            return text_document(pages, source)
        if self._plain_above:
            self._above.clear()
            self._above.update(self._plain_above)
            self._plain_above = None
        cells = list(value.values())
        try:
            reader = self._reader(tuple(value), cells)
        except BadInput as error:
            unmapped = RowReader(tuple(value), {}, {})
            return unmapped.rejected(f"{unit} {source.row}: {error}", value, cells, source)
        return reader.document(reader.values(cells), cells, source, unit)

    def _reader(self, keys: tuple[str, ...], cells: list[Any]) -> RowReader:
        if keys not in self._readers:
            fields = self._headers.locate(keys, is_sheet=False)
            if CONTENT_FIELDS.isdisjoint(fields) and not _STANDARD_KEYS.issuperset(keys):
                raise no_header(keys)
            self._headers.check_for_unknown_title(keys, fields, [cells])
            if len(self._readers) >= _MAX_KEY_SETS:
                self._readers.clear()
            self._readers[keys] = RowReader(keys, fields, self._above)
        return self._readers[keys]
