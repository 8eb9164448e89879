"""Files that lie in a store outside the register, each as one object that never changes.

An object has its row before it is written, and the row outlives the file. So whatever no file
needs, after a crash or a deletion, is known and gets removed.
"""

import secrets
import time
from collections.abc import Sequence

from sqlalchemy import Connection, delete, select, update

from guidang_shared.errors import Unavailable
from guidang_shared.register.database import Register, among, insert_rows
from guidang_shared.register.own_store import check_store, prefix_of
from guidang_shared.register.schema import objects
from guidang_shared.runtime.blobs import Blob

_UPLOAD_SECONDS = 3600
# For clocks that differ.
_MARGIN_SECONDS = 60
_KEYS_AT_ONCE = 500

_row = objects.c


class Staged(Blob):
    """It lies in the store already, and waits to be made a file's content."""

    def __init__(self, key: str, content: Blob) -> None:
        super().__init__(content.sha256, content.size)
        self.key, self._content = key, content

    def read(self, start: int, count: int) -> bytes:
        return self._content.read(start, count)


def stage(register: Register, contents: Sequence[Blob]) -> Sequence[Blob]:
    """Call it outside any transaction. Without a store, they stay as they are."""
    if register.store is None or not contents:
        return contents
    if register.store.folder:
        check_store(register)  # A bare mount point would take them too.
    prefix, until = prefix_of(register), time.time() + _UPLOAD_SECONDS
    staged = [
        Staged(f"{prefix}/{secrets.token_hex(1)}/{secrets.token_hex(16)}", one) for one in contents
    ]
    with register.write() as connection:
        insert_rows(connection, objects, [(one.key, None, one.size, until) for one in staged])
    try:
        for one in staged:
            register.store.put(one.key, one)
    except BaseException:
        unstage(register, staged)
        raise
    return staged


def unstage(register: Register, contents: Sequence[Blob | None]) -> None:
    """Have those removed soon that no file has taken."""
    if keys := [one.key for one in contents if isinstance(one, Staged)]:
        with register.write(durable=False) as connection:
            these = update(objects).where(among(connection, _row.key, keys))
            connection.execute(these.values(kept_until=0))


def attach(connection: Connection, file_id: str, content: Staged) -> None:
    waiting = update(objects).where(_row.key == content.key, _row.kept_until > time.time())
    if not connection.execute(waiting.values(file_id=file_id, kept_until=0)).rowcount:
        raise Unavailable("upload_interrupted", "The upload was interrupted; send it again")


def detach(connection: Connection, file_id: str) -> None:
    connection.execute(update(objects).where(_row.file_id == file_id).values(file_id=None))


def remove_unneeded(register: Register) -> None:
    is_unneeded = _row.file_id.is_(None), _row.kept_until < time.time() - _MARGIN_SECONDS
    while register.store:
        with register.read() as connection:
            keys = connection.scalars(
                select(_row.key).where(*is_unneeded).limit(_KEYS_AT_ONCE)
            ).all()
        if not keys:
            return
        check_store(register)
        register.store.delete(keys)
        with register.write(durable=False) as connection:
            connection.execute(delete(objects).where(among(connection, _row.key, keys)))
