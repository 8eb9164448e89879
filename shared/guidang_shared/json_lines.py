"""Posted JSON to documents. A bad row is rejected alone, with its number."""

import codecs
from collections.abc import Iterable, Iterator
from typing import IO

import msgspec

from guidang_shared.documents import Document, Rejected, Source, parse_document
from guidang_shared.errors import BadInput, TooLarge

MAX_DOCUMENT_BYTES = 32 * 1024 * 1024


def decode_json(data: bytes | msgspec.Raw) -> object:
    try:
        return msgspec.json.decode(data)
    except UnicodeDecodeError:
        raise BadInput("JSON must be encoded as UTF-8") from None
    except RecursionError:
        raise TooLarge("The JSON is nested too deeply") from None
    except msgspec.DecodeError as error:
        raise BadInput(str(error)) from None


def read_json_values(values: Iterable[object]) -> Iterator[Document | Rejected]:
    for row, value in enumerate(values, 1):
        yield _parse(value, Source(row=row), "Item")


def read_json_lines(stream: IO[bytes]) -> Iterator[Document | Rejected]:
    row = 0
    while line := stream.readline(MAX_DOCUMENT_BYTES + 1):
        row += 1
        source = Source(row=row)
        if len(line) > MAX_DOCUMENT_BYTES:
            while line and not line.endswith(b"\n"):
                line = stream.readline(MAX_DOCUMENT_BYTES)
            yield Rejected(f"Line {row}: longer than {MAX_DOCUMENT_BYTES:,} bytes", source=source)
        elif line := line.removeprefix(codecs.BOM_UTF8).strip():
            try:
                yield _parse(decode_json(line), source, "Line")
            except BadInput as error:
                yield Rejected(f"Line {row}: {error}", source=source)


def _parse(value: object, source: Source, unit: str) -> Document | Rejected:
    try:
        return parse_document(value, source)
    except BadInput as error:
        own_id = value.get("id") if isinstance(value, dict) else None
        return Rejected(
            f"{unit} {source.row}: {error}",
            str(own_id) if isinstance(own_id, str | int) else None,
            source,
        )
