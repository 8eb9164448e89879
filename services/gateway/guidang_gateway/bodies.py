"""Request bodies: documents, lines and files, each within its limit."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from typing import Any, cast

import msgspec
from flask import request
from msgspec.structs import replace
from werkzeug.datastructures import FileStorage

from guidang_gateway.packing import packed
from guidang_gateway.problems import BadRequest, UnsupportedMediaType
from guidang_gateway.spooling import SpooledFile
from guidang_shared.documents import Document, Rejected, parse_document, parse_fields
from guidang_shared.errors import BadInput, TooLarge
from guidang_shared.json_lines import (
    MAX_DOCUMENT_BYTES,
    decode_json,
    read_json_lines,
    read_json_values,
)
from guidang_shared.register.intake.files import PIECE_BYTES, Original
from guidang_shared.uploads import MAX_FILE_BYTES, byte_limit, holds_many, may_hold_many

MAX_ARRAY_BYTES = 64 * 1024 * 1024
MAX_BATCH_BYTES = 8 * 1024**3
# Those of a document that may be sent as text beside its file.
FORM_FIELDS = ("id", "title", "doc_number", "author", "date", "category", "retention")

_JSON_LINES = ("application/x-ndjson", "application/jsonl", "application/x-jsonlines")


class Body:
    """Reads the request once, and keeps a fingerprint of what it has read."""

    def __init__(self) -> None:
        self._digest = hashlib.sha256()
        self.is_files = request.mimetype == "multipart/form-data"

    @property
    def fingerprint(self) -> str:
        return self._digest.hexdigest()

    def vary(self, setting: str) -> None:
        """For a setting in the query, without which the same body is another request."""
        self._digest.update(setting.encode())

    def discard(self) -> None:
        """A client that is still sending would see only a broken connection, and no refusal."""
        request.max_content_length = MAX_BATCH_BYTES
        while request.stream.read(PIECE_BYTES):
            pass

    def one_document(self, may_be_zip: bool) -> Document | Original:
        if self.is_files:
            return self._one_item(may_be_zip)
        if not request.is_json:
            raise UnsupportedMediaType(
                "document_media",
                "Send application/json, or multipart/form-data with `file`; JSON Lines go to "
                "/v1/batches",
            )
        value = self._json(MAX_DOCUMENT_BYTES)
        if isinstance(value, list):
            raise BadInput(
                "expected_document", "Expected one document, got an array; send many to /v1/batches"
            )
        return parse_document(value)

    def rows(self) -> Iterator[Document | Rejected]:
        if request.mimetype in _JSON_LINES:
            request.max_content_length = MAX_BATCH_BYTES
            return read_json_lines(io.BufferedReader(_Digesting(self._digest), 1 << 18))
        if not request.is_json:
            raise UnsupportedMediaType(
                "batch_media",
                "Send application/x-ndjson, an application/json array, or multipart/form-data "
                "files",
            )
        values = self._json(MAX_ARRAY_BYTES)
        if not isinstance(values, list):
            raise BadInput(
                "expected_array",
                "Expected an array of documents; send one document to /v1/documents",
            )
        return read_json_values(values)

    def files(
        self,
        limit: int = MAX_BATCH_BYTES,
        fields: Sequence[str] = ("columns",),
        lists: Sequence[str] = (),
    ) -> Iterator[Original]:
        """`fields` are those that the form may have beside its files, and `lists` may repeat."""
        request.max_content_length = limit
        uploads = [upload for _, upload in request.files.items(multi=True)]
        if not uploads:
            raise BadInput("no_file", "The form has no `file`, or was cut short")
        _check_form((*fields, *lists), lists)
        mapping = _column_mapping()
        for upload in uploads:
            name, content = _name(upload), cast(SpooledFile, upload.stream)
            if (size := content.size) > byte_limit(name):
                raise TooLarge(
                    "upload_too_large", "{name} is larger than {limit:,} bytes",
                    name=name, limit=byte_limit(name),
                )  # fmt: skip
            self._digest.update(msgspec.json.encode((name, mapping, size)))
            for start in range(0, size, PIECE_BYTES):
                self._digest.update(content.read(start, PIECE_BYTES))
            yield Original(name, content, mapping)

    def _one_item(self, may_be_zip: bool) -> Original:
        known = ("columns", *FORM_FIELDS, "metadata")
        (first,) = packed(self.files(MAX_FILE_BYTES + (1 << 20), known), "one")
        if holds_many(first.name) and not (may_be_zip and first.name.lower().endswith(".zip")):
            raise BadInput(
                "upload_of_many", "{name} is a file of many records; send it to /v1/batches",
                name=first.name,
            )  # fmt: skip
        if first.column_mapping and not may_hold_many(first.name):
            raise BadInput(
                "columns_without_table", "`columns` is for a table, and {name} is one document",
                name=first.name,
            )  # fmt: skip
        if not (fields := _form_fields()):
            return first
        self._digest.update(msgspec.json.encode(fields))
        return replace(first, fields=parse_fields(fields))

    def _json(self, limit: int) -> object:
        data = whole_body(limit)
        self._digest.update(data)
        try:
            return decode_json(data.removeprefix(b"\xef\xbb\xbf"))
        except TooLarge:
            raise
        except BadInput as error:
            raise BadRequest(error.message) from None


def whole_body(limit: int) -> bytes:
    request.max_content_length = limit
    data = request.stream.read()
    # A chunked body stops at the limit without complaint; only a further read raises.
    request.stream.read(1)
    return data


class _Digesting(io.RawIOBase):
    def __init__(self, digest: Any) -> None:
        self._digest = digest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = request.stream.read(len(buffer))
        self._digest.update(data)
        buffer[: len(data)] = data
        return len(data)


def _name(upload: FileStorage) -> str:
    return "".join(filter(str.isprintable, upload.filename or ""))[-500:] or "unnamed"


def _check_form(known: Sequence[str], lists: Sequence[str]) -> None:
    if misplaced := sorted(request.files.keys() & {*known, *FORM_FIELDS, "metadata"}):
        raise BadInput(
            "field_as_file", "The form field `{name}` is sent as a file; send it as text, with no "
            "file name", name=misplaced[0],
        )  # fmt: skip
    for name, values in request.form.lists():
        if name not in known:
            takes = ", ".join(("file", *known))
            raise BadInput(
                "unknown_form_field",
                "The form field `{name}` is not used here; this route takes {known}",
                name=name[:60], known=takes,
            )  # fmt: skip
        if len(values) > 1 and name not in lists:
            raise BadInput(
                "repeated_form_field", "The form field `{name}` is given more than once", name=name
            )
        # Werkzeug has put this character for the bytes that are not UTF-8.
        if any("\N{REPLACEMENT CHARACTER}" in value for value in values):
            raise BadInput(
                "form_encoding", "The form field `{name}` is garbled; send it as UTF-8", name=name
            )


def _form_fields() -> dict[str, object]:
    """A blank field counts as not given, since a form sends its empty boxes too."""
    form = {name: value for name, value in request.form.items() if value.strip()}
    fields: dict[str, object] = {name: form[name] for name in FORM_FIELDS if name in form}
    if "metadata" in form:
        try:
            fields["metadata"] = decode_json(form["metadata"].encode())
        except BadInput as error:
            raise BadInput(
                "bad_metadata", "`metadata` must be a JSON object: {cause}", cause=error.message
            ) from None
    return fields


def _column_mapping() -> dict[str, str]:
    try:
        return msgspec.json.decode(request.form.get("columns") or "{}", type=dict[str, str])
    except msgspec.DecodeError as error:
        raise BadInput(
            "bad_columns", '`columns` must be JSON such as {{"title": "题名"}}: {cause}',
            cause=error,
        ) from None  # fmt: skip
