"""Uploaded files, kept as they came."""

import hashlib
from collections.abc import Iterator

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, insert, select

from guidang_shared.documents import Document
from guidang_shared.errors import NotFound
from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.schema import originals

_ADD = insert(originals)
_ONE = select(originals).where(originals.c.id == bindparam("id"))


class Original(Struct, frozen=True):
    owner: str
    name: str
    content: bytes
    column_mapping: dict[str, str]
    # What a lone file was sent with. `form_fields` keeps them.
    fields: Document | None = None


def add_original(connection: Connection, file_id: str, original: Original) -> None:
    sha256 = hashlib.sha256(original.content).hexdigest()
    mapping = msgspec.json.encode(original.column_mapping)
    row = (file_id, original.owner, original.name, sha256, mapping, original.content)
    connection.execute(_ADD, dict(zip(originals.c.keys(), row, strict=True)))


def files_of_batch(register: Register, batch_id: str) -> Iterator[tuple[str, bytes]]:
    """Each one's name and content, fetched as they are taken."""
    own = select(originals.c.id).where(originals.c.id.between(*ids.submission_range(batch_id)))
    with register.read() as connection:
        file_ids = connection.scalars(own.order_by(originals.c.id)).all()
    for file_id in file_ids:
        original = original_of(register, file_id)
        yield original.name, original.content


def original_of(register: Register, document_id: str) -> Original:
    """The file that a document was read from."""
    with register.read() as connection:
        row = connection.execute(_ONE, {"id": ids.file_of(document_id)}).first()
    if row is None:
        raise NotFound(f"Document {document_id} has no uploaded file")
    return Original(row.owner, row.name, row.content, msgspec.json.decode(row.column_mapping))
