"""Uploaded files, kept as they came, and the parts of records that lie in them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from guidang_shared.documents import Document, Part
from guidang_shared.errors import NotFound, Unavailable
from guidang_shared.register.database import Register, among
from guidang_shared.register.objects import Staged, attach, detach, stage
from guidang_shared.register.own_store import check_store, store_of
from guidang_shared.register.schema import (
    file_contents,
    file_pieces,
    files,
    objects,
    parts,
    records,
)
from guidang_shared.register.scope import Scope
from guidang_shared.runtime.blobs import Blob, FileOutOfReach

PIECE_BYTES = 1024 * 1024
_PIECES_KEPT = 4

_ADD, _ADD_CONTENT = insert(files), insert(file_contents)
_LAST = select(file_pieces.c.start + func.length(file_pieces.c.content))
_LAST = (
    _LAST.where(file_pieces.c.file_id == files.c.id).order_by(file_pieces.c.start.desc()).limit(1)
)
_END = func.coalesce(objects.c.size, _LAST.scalar_subquery())
_WITH_OBJECTS = files.join(file_contents).outerjoin(objects, objects.c.file_id == files.c.id)
_STORED = select(files, file_contents.c.content, _END.label("end")).select_from(_WITH_OBJECTS)
_ONE = _STORED.where(files.c.id == bindparam("id"))
_PIECE = select(file_pieces.c.content).where(
    file_pieces.c.file_id == files.c.id, file_pieces.c.start == bindparam("start")
)
_PLACE = select(_PIECE.scalar_subquery(), objects.c.key, objects.c.size).select_from(_WITH_OBJECTS)
# Deleting a record rewrites its file, whose old and new pieces must not be mixed.
_PLACE = _PLACE.where(files.c.id == bindparam("id"), files.c.sha256 == bindparam("sha256"))


class Original(Struct, frozen=True):
    """A file as it was sent. Only a lone one has `fields`, which win over what is read from it."""

    name: str
    content: Blob
    column_mapping: dict[str, str]
    fields: Document | None = None


class StoredFile(NamedTuple):
    id: str
    original: Original
    rows_read: int


class StoredPart(NamedTuple):
    file_id: str
    part: Part


class _StoredBlob(Blob):
    def __init__(self, register: Register, file_id: str, sha256: str, head: bytes, size: int):
        super().__init__(sha256, size)
        self._head = head
        self._piece = lru_cache(_PIECES_KEPT)(partial(_load_piece, register, file_id, sha256))

    def read(self, start: int, count: int) -> bytes:
        stop = min(start + count, self.size)
        found = [self._head[start:stop]]
        if stop > len(self._head):
            first = max(start, len(self._head)) // PIECE_BYTES * PIECE_BYTES
            for at in range(first, stop, PIECE_BYTES):
                found.append(self._piece(at)[max(start - at, 0) : stop - at])
        return b"".join(found)


def _load_piece(register: Register, file_id: str, sha256: str, start: int) -> bytes:
    """From wherever the file lies by now."""
    try:
        piece, key, size = _find_place(register, file_id, sha256, start)
        if key:
            count = min(PIECE_BYTES, size - start)
            with suppress(KeyError):
                if len(found := store_of(register).read(key, start, count)) == count:
                    return found
            check_store(register)
            if _find_place(register, file_id, sha256, start).key == key:
                raise NotFound(
                    "object_lost",
                    "The uploaded file is no longer stored, or is cut short; `guidang files "
                    "restore` brings it back from a backup",
                ).with_members(code="file_gone")
    except Unavailable as error:
        raise FileOutOfReach(error.message) from None
    if piece is None and start and not key:
        raise _gone()
    if piece is None:
        raise FileOutOfReach("file_moved", "The file has just been moved; try again")
    return bytes(piece)


def _find_place(register: Register, file_id: str, sha256: str, start: int) -> Row:
    with register.read() as connection:
        place = connection.execute(
            _PLACE, {"id": file_id, "sha256": sha256, "start": start}
        ).first()
    if place is None:
        raise _gone()
    return place


def _gone() -> NotFound:
    return NotFound("file_gone", "The uploaded file is no longer stored")


def is_damaged(content: Blob) -> bool:
    """Whether a stored file is missing or changed. Raises NotFound if it was deleted on purpose."""
    try:
        return not content.is_intact()
    except NotFound as error:
        if error.message.code != "object_lost":
            raise
        return True


def add_file(
    connection: Connection, fonds_id: int, batch_id: str | None, file_id: str, owner: str,
    original: Original,
) -> None:  # fmt: skip
    """With its first piece. The caller adds the others, in transactions of its choosing."""
    row = {
        "id": file_id, "fonds_id": fonds_id, "batch_id": batch_id, "owner": owner,
        "name": original.name, "sha256": original.content.sha256,
        "column_mapping": msgspec.json.encode(original.column_mapping),
        "form_fields": original.fields and msgspec.json.encode(original.fields),
        "state": "unread", "rows_read": 0,
    }  # fmt: skip
    connection.execute(_ADD, row)
    connection.execute(_ADD_CONTENT, {"id": file_id, "content": _head(original.content)})
    if isinstance(original.content, Staged):
        attach(connection, file_id, original.content)


def _head(content: Blob) -> bytes:
    return b"" if isinstance(content, Staged) else content.read(0, PIECE_BYTES)


def staged(register: Register, originals: Sequence[Original]) -> list[Original]:
    """Call it before the transaction that adds them."""
    contents = stage(register, [one.content for one in originals])
    return [replace(one, content=own) for one, own in zip(originals, contents, strict=True)]


def further_pieces(content: Blob) -> range:
    """Where each begins."""
    return range(PIECE_BYTES, 0 if isinstance(content, Staged) else content.size, PIECE_BYTES)


def add_pieces(connection: Connection, file_id: str, content: Blob, starts: range) -> None:
    for start in starts:
        piece = file_id, start, content.read(start, PIECE_BYTES)
        connection.execute(insert(file_pieces).values(piece))


def replace_content(connection: Connection, file_id: str, content: Blob) -> None:
    first = update(file_contents).where(file_contents.c.id == file_id)
    connection.execute(first.values(content=_head(content)))
    detach(connection, file_id)
    if isinstance(content, Staged):
        attach(connection, file_id, content)
    connection.execute(delete(file_pieces).where(file_pieces.c.file_id == file_id))
    add_pieces(connection, file_id, content, further_pieces(content))


def load_file(register: Register, file_id: str | None) -> StoredFile:
    """For a file that a bundle, or a query in a scope, has named. It is fetched as it is read."""
    with register.read() as connection:
        row = connection.execute(_ONE, {"id": file_id}).first()
    if row is None:
        raise _gone()
    return _stored_file(register, row)


def load_files(register: Register, file_ids: Sequence[str]) -> list[StoredFile]:
    """As `load_file`, without those that are gone. The first piece of each comes at once."""
    with register.read() as connection:
        rows = connection.execute(_STORED.where(among(connection, files.c.id, file_ids))).all()
    return [_stored_file(register, row) for row in rows]


def _stored_file(register: Register, row: Row[Any]) -> StoredFile:
    content = _StoredBlob(register, row.id, row.sha256, row.content, row.end or len(row.content))
    original = Original(row.name, content, msgspec.json.decode(row.column_mapping))
    return StoredFile(row.id, original, row.rows_read)


def file_of_record(scope: Scope, record_id: str) -> StoredFile:
    """The upload that it was read from."""
    its_file = select(records.c.file_id).where(scope.holds(records), records.c.id == record_id)
    with scope.read() as connection:
        if (file_id := connection.scalar(its_file)) is None:
            raise NotFound("no_upload", "Document {id} has no uploaded file", id=record_id)
    return load_file(scope.register, file_id)


def files_of_batch(register: Register, batch_id: str) -> Iterator[Original]:
    """Fetched as they are taken."""
    own = select(files.c.id).join(file_contents).where(files.c.batch_id == batch_id)
    with register.read() as connection:
        file_ids = connection.scalars(own.order_by(files.c.id)).all()
    for file_id in file_ids:
        yield load_file(register, file_id).original


def parts_of(scope: Scope, record_id: str) -> list[StoredPart]:
    with scope.read() as connection:
        return parts_of_records(connection, scope, [record_id]).get(record_id, [])


def parts_of_records(
    connection: Connection, scope: Scope, record_ids: Sequence[str]
) -> dict[str, list[StoredPart]]:
    own = select(parts).join(records).order_by(parts.c.record_id, parts.c.position)
    own = own.where(scope.holds(records), among(connection, parts.c.record_id, record_ids))
    found: dict[str, list[StoredPart]] = {}
    for record_id, _, file_id, name, role, first, last in connection.execute(own):
        found.setdefault(record_id, []).append(StoredPart(file_id, Part(name, first, last, role)))
    return found


def records_in_file(register: Register, file_id: str) -> list[tuple[str, str]]:
    """For each part that lies in an upload, its own file's name and its record."""
    its_parts = select(parts.c.name, parts.c.record_id).where(parts.c.file_id == file_id)
    with register.read() as connection:
        return [(name, record_id) for name, record_id in connection.execute(its_parts)]
