"""Documents as they were given."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, exists, select

from guidang_shared.documents import Document, Rejected
from guidang_shared.register.database import insert_rows
from guidang_shared.register.keys import content_key
from guidang_shared.register.schema import documents, fingerprints, results
from guidang_shared.register.work.bundles import LOT_CHARS, LOT_DOCUMENTS, Bundle

_encode = msgspec.json.Encoder().encode
_decode_document = msgspec.json.Decoder(Document).decode
_decode_rejected = msgspec.json.Decoder(Rejected).decode

_UNFINISHED = select(documents.c.id, documents.c.content).where(
    ~exists().where(results.c.id == documents.c.id)
)
_UNFINISHED_RUN = _UNFINISHED.where(documents.c.id.between(bindparam("first"), bindparam("last")))
_UNFINISHED_AMONG = _UNFINISHED.where(documents.c.id.in_(bindparam("ids", expanding=True)))


class Chunk(NamedTuple):
    """At most a lot of consecutive rows, encoded before the write lock is taken."""

    items: list[Document | Rejected]
    contents: list[bytes]
    chars: int


def in_chunks(items: Iterable[Document | Rejected]) -> Iterator[Chunk]:
    kept: list[Document | Rejected] = []
    contents: list[bytes] = []
    chars = 0
    for item in items:
        content = _encode(item)
        length = len(content) // 3  # a Chinese character takes three bytes
        if kept and (len(kept) == LOT_DOCUMENTS or chars + length > LOT_CHARS):
            yield Chunk(kept, contents, chars)
            kept, contents, chars = [], [], 0
        kept.append(item)
        contents.append(content)
        chars += length
    if kept:
        yield Chunk(kept, contents, chars)


class Arrival(NamedTuple):
    """A row for `documents`. `content` is the item as `in_chunks` encoded it."""

    id: str
    owner: str
    item: Document | Rejected
    content: bytes


def insert_documents(connection: Connection, arrivals: Sequence[Arrival]) -> None:
    rows = [(one.id, one.owner, isinstance(one.item, Rejected), one.content) for one in arrivals]
    insert_rows(connection, documents, rows)
    keys = [
        (one.id, key)
        for one in arrivals
        if isinstance(one.item, Document) and (key := content_key(one.item)) is not None
    ]
    insert_rows(connection, fingerprints, keys)


def decode_item(rejected: bool, content: bytes) -> Document | Rejected:
    return _decode_rejected(content) if rejected else _decode_document(content)


def unfinished_documents(connection: Connection, lot: Sequence[Bundle]) -> dict[str, Document]:
    """The documents of these bundles that have no result yet, by id."""
    singles = [bundle.first_id for bundle in lot if bundle.first_id == bundle.last_id]
    rows = list(connection.execute(_UNFINISHED_AMONG, {"ids": singles})) if singles else []
    for bundle in lot:
        if bundle.first_id != bundle.last_id:
            run = {"first": bundle.first_id, "last": bundle.last_id}
            rows += connection.execute(_UNFINISHED_RUN, run).all()
    return {document_id: _decode_document(content) for document_id, content in rows}
