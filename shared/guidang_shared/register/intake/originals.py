"""Uploaded files, kept as they came."""

import hashlib

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, func, insert, select

from guidang_shared.errors import NotFound
from guidang_shared.records import Record
from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.schema import originals

_FIRST_COPY = select(func.min(originals.c.id)).where(originals.c.sha256 == bindparam("sha256"))
_ADD = insert(originals)
_ONE = select(originals).where(originals.c.id == bindparam("id"))


class Original(Struct, frozen=True):
    owner: str
    name: str
    content: bytes
    column_mapping: dict[str, str]


def add_original(connection: Connection, file_id: str, original: Original) -> None:
    sha256 = hashlib.sha256(original.content).hexdigest()
    first = connection.scalar(_FIRST_COPY, {"sha256": sha256})
    mapping = msgspec.json.encode(original.column_mapping)
    row = (file_id, original.owner, original.name, sha256, first, mapping, original.content)
    connection.execute(_ADD, dict(zip(originals.c.keys(), row, strict=True)))


def original_of(register: Register, document_id: str) -> Original:
    """The file that a document was read from."""
    with register.read() as connection:
        row = connection.execute(_ONE, {"id": ids.file_of(document_id)}).first()
    if row is None:
        raise NotFound(f"Document {document_id} has no uploaded file")
    return Original(row.owner, row.name, row.content, msgspec.json.decode(row.column_mapping))


def owner_of_file(register: Register, file_id: str) -> str | None:
    with register.read() as connection:
        return connection.scalar(select(originals.c.owner).where(originals.c.id == file_id))


def mark_duplicates(register: Register, records: list[Record]) -> list[Record]:
    """Point each record from a file sent before at the same row of its first copy."""
    from_files = [record.id for record in records if record.source and record.source.file]
    if not from_files:
        return records
    copies = select(originals.c.id, originals.c.duplicate_of).where(
        originals.c.id.in_({ids.file_of(record_id) for record_id in from_files}),
        originals.c.duplicate_of.is_not(None),
    )
    with register.read() as connection:
        first_copy = {row.id: row.duplicate_of for row in connection.execute(copies)}
    if not first_copy:
        return records
    return [
        msgspec.structs.replace(record, duplicate_of=ids.same_row_in(first, record.id))
        if (first := first_copy.get(ids.file_of(record.id)))
        else record
        for record in records
    ]
