"""Files to documents. A bad file is rejected alone, even if it crashes or hangs its parser."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec.structs import replace

from guidang_reader import limits, parsing
from guidang_reader.catalogues.headers import Headers
from guidang_reader.catalogues.json_files import ObjectReader, read_json
from guidang_reader.catalogues.rows import without_undecoded
from guidang_reader.catalogues.sheets import is_catalogue, read_catalogue
from guidang_reader.formats import Format, binary_format, text_format
from guidang_reader.scans import Scan
from guidang_reader.zips import Unpacking
from guidang_shared.documents import Document, Rejected, Source, parse_document
from guidang_shared.errors import BadInput, GuidangError, NotFound, TooLarge
from guidang_shared.runtime.sandbox import Crashed, Sandbox
from guidang_shared.tables.reading import text_sheet
from guidang_shared.text.decoding import undecoded_count

_ROWS_IN_CHUNK = 1_000

_parsers = Sandbox(max_bytes=limits.MAX_PARSER_BYTES)
_ocr = Sandbox(retire_bytes=1536 * 1024**2, niceness=5)


def read_file(
    name: str, data: bytes, columns: Mapping[str, str] | None = None
) -> Iterator[Document | Rejected | Scan]:
    """At least one item, and the same items in the same order each time. It never raises.

    `columns` maps a field to the header or the letter of its column, or to "" for none.
    """
    return _read(name, lambda: data, columns, Unpacking(), depth=0)


def read_objects(
    objects: Iterable[object], columns: Mapping[str, str] | None = None
) -> Iterator[Document | Rejected]:
    """Values as decoded from a JSON file, whose keys are headers."""
    return ObjectReader(None, Headers(columns), "Item").read_all(objects)


def read_scan(scan: Scan) -> Document | Rejected:
    try:
        kind = _paged_format(scan.data)
        document = _ocr.call(
            parsing.recognise_scan, kind, scan.name, scan.data, seconds=limits.OCR_SECONDS
        )
    except GuidangError as error:
        return _rejected(scan.name, error)
    return replace(document, file_digest=_digest(scan.data))


def scan_within(name: str, data: bytes, member: str | None) -> Scan:
    """The file itself, or the one inside a ZIP file that a document's `Source.file` names."""
    while member and member != name and binary_format(data) is Format.ZIP:
        for inner, load in Unpacking().members(name, data):
            if f"{member}/".startswith(f"{inner}/"):
                name, data = inner, load()
                break
        else:
            raise NotFound(f"{name} does not hold {member}")
    return Scan(name, data)


def page_image(name: str, data: bytes, member: str | None, page: int) -> bytes:
    """A page as JPEG. `member` is the document's `Source.file`, and pages count from 1."""
    data = scan_within(name, data, member).data
    kind = _paged_format(data)
    return _parsers.call(parsing.draw_page, kind, data, page, seconds=limits.PARSER_SECONDS)


def table_header(name: str, data: bytes) -> list[str]:
    """A catalogue's headers, for a person to map. Empty for any other kind of file."""
    kind = binary_format(data) or text_format(name, data)[0]
    return _parsers.call(parsing.table_header, kind, data, seconds=limits.PARSER_SECONDS)


def _read(
    name: str,
    load: Callable[[], bytes],
    columns: Mapping[str, str] | None,
    unpacking: Unpacking,
    depth: int,
) -> Iterator[Document | Rejected | Scan]:
    item = None
    try:
        data = load()
        limits.check_bytes(len(data))
        if not data:
            raise BadInput("The file is empty")
        kind = binary_format(data)
        if kind is not Format.ZIP:
            digest = _digest(data)
            for item in _parse(kind, name, data, Headers(columns)):
                yield replace(item, file_digest=digest) if isinstance(item, Document) else item
        elif depth == limits.MAX_ZIP_DEPTH:
            raise TooLarge(f"ZIP files are nested more than {limits.MAX_ZIP_DEPTH} deep")
        else:
            for member, unpack in unpacking.members(name, data):
                for item in _read(member, unpack, columns, unpacking, depth + 1):
                    yield item
        if item is None:
            raise BadInput("The file holds no documents")
    except Exception as error:  # Even a fault of ours must not cost the other files.
        yield _rejected(name, error)


def _parse(
    kind: Format | None, name: str, data: bytes, headers: Headers
) -> Iterator[Document | Rejected | Scan]:
    if kind is None:
        kind, text = text_format(name, data)
        if kind is Format.TEXT and is_catalogue(text, headers):
            kind = Format.DELIMITED
        if kind in (Format.TEXT, Format.HTML):
            field = "text" if kind is Format.TEXT else "html"
            return iter([parse_document({field: text}, Source(name))])
        if kind in (Format.JSON, Format.DELIMITED):
            rows = (
                read_json(name, text, headers)
                if kind is Format.JSON
                else read_catalogue(name, [text_sheet(text, headers.is_header)], headers)
            )
            return without_undecoded(rows) if undecoded_count(data, text) > 0 else rows
    return _parsers.stream(
        parsing.parse, kind, name, data, headers.mapping,
        seconds=limits.PARSER_SECONDS, chunk=_ROWS_IN_CHUNK,
    )  # fmt: skip


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _paged_format(data: bytes) -> Format:
    kind = binary_format(data)
    if kind is None or kind not in parsing.PAGED:
        raise NotFound("The file has no pictures of its pages")
    return kind


def _rejected(name: str, error: Exception) -> Rejected:
    if isinstance(error, Crashed):
        cause = f"The file could not be read: its parser {error}"
    elif isinstance(error, GuidangError):
        cause = str(error)
    else:
        cause = f"The file could not be read: {type(error).__name__}: {error}"
    return Rejected(cause, source=Source(name))
