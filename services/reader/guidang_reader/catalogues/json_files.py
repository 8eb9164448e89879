"""JSON files: catalogues, whose keys are headers, and the output of OCR engines."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from guidang_reader.catalogues.headers import CONTENT_FIELDS, FIELDS, Headers, no_header
from guidang_reader.catalogues.rows import STAND_INS, RowReader, short_fields
from guidang_reader.catalogues.sheets import read_catalogue
from guidang_reader.formats import suffix_of
from guidang_reader.ocr.json_output import ocr_pages
from guidang_reader.pages.layout import text_document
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
        yield from ObjectReader(file, headers, "Line").read_lines(data)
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
    yield from ObjectReader(file, headers, "Item").read_all(items)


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


class ObjectReader:
    """JSON objects, each with keys of its own. `unit` is what an error calls one of them."""

    def __init__(self, file: str | None, headers: Headers, unit: str) -> None:
        self._file = file
        self._headers = headers
        self._unit = unit
        self._readers: dict[tuple[str, ...], RowReader] = {}
        self._above: dict[str, Any] = {}

    def read_all(self, values: Iterable[object]) -> Iterator[Document | Rejected]:
        return self._read_each(enumerate(values, 1), lambda value: value)

    def read_lines(self, data: bytes) -> Iterator[Document | Rejected]:
        # Files joined end to end keep their byte order marks.
        data = data.replace(b"\n" + codecs.BOM_UTF8, b"\n")
        lines = enumerate(io.BytesIO(data if b"\n" in data else data.replace(b"\r", b"\n")), 1)
        return self._read_each((pair for pair in lines if not pair[1].isspace()), decode_json)

    def _read_each(
        self, numbered: Iterable[tuple[int, Any]], decode: Callable[[Any], object]
    ) -> Iterator[Document | Rejected]:
        for number, encoded in numbered:
            source = Source(self._file, None, number)
            try:
                yield self._read(decode(encoded), source)
            except BadInput as error:
                yield Rejected(f"{self._unit} {number}: {error}", source=source)

    def _read(self, value: object, source: Source) -> Document | Rejected:
        if not isinstance(value, dict):
            return parse_document(value, source)
        if _STANDARD_KEYS.issuperset(value) and not self._headers.mapping:
            try:
                found = parse_document(value, source)
            except BadInput:
                pass  # It may only have a number where text belongs.
            else:
                if STAND_INS.isdisjoint(short_fields(found)):
                    self._above = value
                    return found
        if (pages := ocr_pages(value)) is not None:
            return text_document(pages, source)
        cells = list(value.values())
        try:
            reader = self._reader(tuple(value), cells)
        except BadInput as error:
            cause = f"{self._unit} {source.row}: {error}"
            return RowReader(tuple(value), {}).rejected(cause, value, cells, source)
        self._above = reader.values(cells, self._above)
        return reader.document(self._above, cells, source, self._unit)

    def _reader(self, keys: tuple[str, ...], cells: list[Any]) -> RowReader:
        if keys not in self._readers:
            fields = self._headers.locate(keys, is_sheet=False)
            if CONTENT_FIELDS.isdisjoint(fields) and not _STANDARD_KEYS.issuperset(keys):
                raise no_header(keys)
            self._headers.check_for_unknown_title(keys, fields, [cells])
            if len(self._readers) >= _MAX_KEY_SETS:
                self._readers.clear()
            self._readers[keys] = RowReader(keys, fields)
        return self._readers[keys]
