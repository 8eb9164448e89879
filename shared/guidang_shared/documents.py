"""What comes in: a document, or the reason that a row could not become one."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from guidang_shared.clues import Clues
from guidang_shared.errors import BadInput, TooLarge
from guidang_shared.messages import Message, as_message, say

MAX_FIELD_CHARS = 2_000
MAX_BODY_CHARS = 5_000_000
MAX_METADATA_BYTES = 64 * 1024
MAX_METADATA_DEPTH = 32


class Source(Struct, frozen=True, omit_defaults=True, gc=False):
    """Where a document stood: `row` is the sheet's row or the file's line, counted from 1."""

    file: str | None = None
    sheet: str | None = None
    row: int | None = None


PartRole = Literal["main", "attachment", "request", "slip", "draft", "other"]
# A slip or a draft is kept as long as its text, and says nothing of the period.
APPRAISED_ROLES = ("main", "attachment", "request")


class Part(Struct, frozen=True, gc=False):
    """Pages of a file, counted from 1. A file that has no fixed pages has no `last_page`."""

    file: str
    first_page: int = 1
    last_page: int | None = None
    role: PartRole = "main"


class Document(Struct, frozen=True, omit_defaults=True, gc=False):
    """A document as it was given. `category` and `retention` are labels or declared values."""

    id: str | None = None
    title: str | None = None
    doc_number: str | None = None
    author: str | None = None
    date: str | None = None
    text: str | None = None
    html: str | None = None
    category: str | None = None
    retention: str | None = None
    metadata: dict[str, Any] | None = None
    source: Source | None = None
    # The user's own row by header, so that a result sheet can repeat it unchanged.
    columns: dict[str, Any] | None = None
    # Names the bytes of the file that it was read from, whether alone or in a ZIP file.
    file_digest: str | None = None
    # A label too: the id of the schedule's clause that a person chose for it.
    clause: str | None = None
    # The rest is for a document that was read from files.
    clues: Clues | None = None
    parts: tuple[Part, ...] = ()
    pages: int | None = None
    # What reading it has left in doubt.
    doubts: tuple[Message, ...] = ()
    # The item's other papers, such as an attachment or a request, whose periods count too.
    companions: "tuple[Document, ...]" = ()


class Rejected(Struct, frozen=True, omit_defaults=True, gc=False):
    """A row or file that gave no document. It becomes a failed record, so nothing goes missing."""

    # The first release stored only the English.
    cause: Message | str = msgspec.field(name="error")
    id: str | None = None
    source: Source | None = None
    columns: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None

    @property
    def error(self) -> str:
        return str(self.cause)

    @property
    def message(self) -> Message:
        return as_message(self.cause)


# Puts a row's number before the cause of its rejection.
Placing = Callable[[int | None, Message], Message]


def in_row(row: int | None, cause: Message) -> Message:
    return say("in_row", "Row {row}: {cause}", row=row, cause=cause)


def in_line(row: int | None, cause: Message) -> Message:
    return say("in_line", "Line {row}: {cause}", row=row, cause=cause)


def in_item(row: int | None, cause: Message) -> Message:
    return say("in_item", "Item {row}: {cause}", row=row, cause=cause)


_Short = Annotated[str, Meta(max_length=MAX_FIELD_CHARS)]
_Body = Annotated[str, Meta(max_length=MAX_BODY_CHARS)]


class PostedDocument(Struct, forbid_unknown_fields=True, gc=False):
    """A document as JSON. One of title, doc_number, text or html is enough."""

    id: _Short | int | None = None
    title: _Short | None = None
    doc_number: _Short | None = None
    author: _Short | None = None
    date: _Short | int | None = None
    text: _Body | None = None
    html: _Body | None = None
    category: _Short | None = None
    retention: _Short | int | None = None
    metadata: dict[str, Any] | None = None


def parse_document(value: object, source: Source | None = None) -> Document:
    """Check one decoded JSON value. The error names the field or the limit."""
    document = parse_fields(value, source)
    if not any(
        part and not part.isspace()
        for part in (document.title, document.doc_number, document.text, document.html)
    ):
        raise BadInput(
            "empty_document",
            "The document is empty: give one of `title`, `doc_number`, `text` or `html`",
        )
    return document


def parse_fields(value: object, source: Source | None = None) -> Document:
    """Some of a document's fields, which need not be enough to classify it."""
    try:
        posted = msgspec.convert(value, PostedDocument)
    except msgspec.ValidationError as error:
        kind = TooLarge if "of length <=" in str(error) else BadInput
        cause = str(error).replace("`$.", "`")
        raise kind(say("bad_document", "{cause}", cause=cause)) from None
    if posted.metadata:
        _check_metadata(posted.metadata)
    return Document(
        None if posted.id is None else str(posted.id),
        posted.title,
        posted.doc_number,
        posted.author,
        None if posted.date is None else str(posted.date),
        posted.text,
        posted.html,
        posted.category,
        None if posted.retention is None else str(posted.retention),
        posted.metadata,
        source,
    )


def _check_metadata(metadata: dict[str, Any]) -> None:
    level: list[Any] = [metadata]
    for _ in range(MAX_METADATA_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            break
    else:
        raise TooLarge(
            "metadata_too_deep", "`metadata` is nested more than {limit} levels deep",
            limit=MAX_METADATA_DEPTH,
        )  # fmt: skip
    if len(msgspec.json.encode(metadata)) > MAX_METADATA_BYTES:
        raise TooLarge(
            "metadata_too_large", "`metadata` is larger than {limit:,} bytes",
            limit=MAX_METADATA_BYTES,
        )  # fmt: skip
