"""Files that lie in a store outside the register, each as one object that never changes.

An object has its row before it is written, and the row outlives the file. So whatever no file
needs, after a crash or a deletion, is known and gets removed.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, select, update

from guidang_shared.errors import BadInput, Unavailable
from guidang_shared.register.database import Register, among, insert_rows
from guidang_shared.register.facts import lock_register, read_fact, read_history, write_fact
from guidang_shared.register.schema import objects
from guidang_shared.runtime.blobs import Blob, FileOutOfReach, MemoryBlob
from guidang_shared.runtime.stores import Store

_UPLOAD_SECONDS = 3600
# For clocks that differ.
_MARGIN_SECONDS = 60
_KEYS_AT_ONCE = 500
_MARKER_BYTES = 200

_row = objects.c


class Staged(Blob):
    """It lies in the store already, and waits to be made a file's content."""

    def __init__(self, key: str, content: Blob) -> None:
        super().__init__(content.sha256, content.size)
        self.key, self._content = key, content

    def read(self, start: int, count: int) -> bytes:
        return self._content.read(start, count)


def prefix_of(register: Register) -> str:
    """Several installations can share a store."""
    with register.read() as connection:
        return f"guidang-{read_fact(connection, 'register_id')}"


def marker_of(register: Register) -> str:
    """It tells the register's store from another, and from a disk that is not mounted."""
    return f"{prefix_of(register)}/register"


def store_of(register: Register) -> Store:
    if register.store is None:
        raise FileOutOfReach(
            "no_store", "The register's files lie in a store; name it in GUIDANG_FILES_URL"
        )
    return register.store


def has_objects(register: Register) -> bool:
    with register.read() as connection:
        return bool(connection.scalar(select(exists().where(_row.file_id.is_not(None)))))


class _Marker(NamedTuple):
    """Which copy of the register a store belongs to, and which of the stores that it has had."""

    history: str
    name: str


def _marker_in(register: Register, store: Store) -> _Marker | None:
    with suppress(KeyError):
        text = store.read(marker_of(register), 0, _MARKER_BYTES).decode(errors="replace")
        return _Marker(*text.partition(" ")[::2])
    return None


def _own_marker(register: Register) -> _Marker:
    """Its name is empty until the register has had a store."""
    with register.read() as connection:
        return _Marker(read_history(connection), read_fact(connection, "store") or "")


def _set_marker(register: Register, marker: _Marker) -> None:
    store_of(register).put(marker_of(register), MemoryBlob(" ".join(marker).encode()))


def check_store(register: Register) -> None:
    if register.store is None and not has_objects(register):
        return
    found, own = _marker_in(register, store_of(register)), _own_marker(register)
    if found == own:
        return
    check_not_others(register)
    if not has_objects(register):
        raise FileOutOfReach(
            "new_store",
            "GUIDANG_FILES_URL is not this register's store; mount or name that one, or run "
            "`guidang files claim` to begin with this one",
        )
    raise FileOutOfReach(
        "wrong_store",
        "GUIDANG_FILES_URL does not hold this register's files; mount or name the store that "
        "does, or bring them there with `guidang files restore`",
    )


def check_not_others(register: Register) -> None:
    """Or a trial of a backup would delete the live register's files, and bring back its deleted."""
    found = _marker_in(register, store_of(register))
    if found and found.history != _own_marker(register).history:
        raise FileOutOfReach(
            "others_store",
            "The files' store belongs to another copy of this register; if this one replaces it, "
            "run `guidang files claim`, and otherwise give this one a store of its own",
        )


def open_store(register: Register, is_service: bool = True) -> None:
    """At each start. Only a register's first store is taken unasked, and only by a service.

    A later one that is empty may be the bare mount point of the real one.
    """
    with _as_bad_setting():
        if register.store and not _own_marker(register).name:
            if not is_service:
                raise BadInput(
                    "store_unused", "Restart the services with GUIDANG_FILES_URL first, or they "
                    "could not read the files",
                )  # fmt: skip
            make_folder(register, register.store)
            check_not_others(register)
            _take(register, "first")  # Several services may do so at once.
        check_store(register)
        if register.store:
            _set_marker(register, _own_marker(register))  # To see that it may be written.


@contextmanager
def _as_bad_setting() -> Iterator[None]:
    """Waiting would not mend it."""
    try:
        yield
    except FileOutOfReach as error:
        if error.code == "store_unavailable":
            raise
        raise BadInput(error.message) from None


def make_folder(register: Register, store: Store) -> None:
    if not store.folder:
        return
    try:
        with suppress(FileExistsError):  # The next one says what is wrong with it.
            store.folder.mkdir(mode=0o700, parents=True)
        (store.folder / prefix_of(register)).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise BadInput(
            "store_folder", "The files cannot be kept in {path}: {cause}",
            path=store.folder, cause=error.strerror,
        ) from None  # fmt: skip


def take_store(register: Register) -> None:
    """Make it the register's. Whichever was that before is then refused."""
    if _marker_in(register, store_of(register)) != _own_marker(register):
        _take(register, secrets.token_hex(8))


def _take(register: Register, name: str) -> None:
    make_folder(register, store_of(register))
    _set_marker(register, _own_marker(register)._replace(name=name))
    with register.write() as connection:
        lock_register(connection)
        write_fact(connection, "store", name)


def claim_store(register: Register) -> None:
    """Take it from another copy of the register or, if no file lies in another, begin with it."""
    with _as_bad_setting():
        found = _marker_in(register, store_of(register))
        if has_objects(register) and (not found or found.history == _own_marker(register).history):
            check_store(register)
        take_store(register)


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
