"""Moving a register's files to a store and back, copying them for a backup, and checking them."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Row, exists, select

from guidang_shared.errors import NotFound
from guidang_shared.register import objects, own_store
from guidang_shared.register.database import Register
from guidang_shared.register.facts import lock_register, write_fact
from guidang_shared.register.intake.files import load_file, replace_content
from guidang_shared.register.schema import batches, file_contents, files
from guidang_shared.register.schema import objects as table
from guidang_shared.runtime.blobs import Blob, FileBlob
from guidang_shared.runtime.stores import Store

State = Literal["done", "missing", "changed"]

_ROWS_AT_ONCE = 500
_IS_OUTSIDE = table.c.key.is_not(None)
# Those of an upload that is still open may not be whole yet.
_IS_ACCEPTED = ~exists().where(batches.c.id == files.c.batch_id, batches.c.state != "sealed")


class Outcome(NamedTuple):
    id: str
    name: str
    state: State


class _Object(Blob):
    def __init__(self, store: Store, key: str, sha256: str, size: int) -> None:
        super().__init__(sha256, size)
        self._store, self._key = store, key

    def read(self, start: int, count: int) -> bytes:
        count = min(count, self.size - start)
        return self._store.read(self._key, start, count) if count > 0 else b""


def _files(register: Register, which: ColumnElement[bool]) -> Iterator[Row]:
    found = select(files.c.id, files.c.name, files.c.sha256, table.c.key, table.c.size)
    found = found.join_from(files, file_contents).outerjoin(table, table.c.file_id == files.c.id)
    found, after = found.where(which, _IS_ACCEPTED).order_by(files.c.id).limit(_ROWS_AT_ONCE), ""
    while True:
        with register.read() as connection:
            rows = connection.execute(found.where(files.c.id > after)).all()
        if not rows:
            return
        yield from rows
        after = rows[-1].id


def _state_in(store: Store, key: str, sha256: str, size: int) -> State:
    with suppress(KeyError):
        if (found := store.size(key)) == size:
            return "done" if _Object(store, key, sha256, size).is_intact() else "changed"
        if found is not None:
            return "changed"
    return "missing"


def move(register: Register) -> Iterator[Outcome]:
    """A file leaves the register only once its object has been read back."""
    store = own_store.store_of(register)
    for row in _files(register, ~_IS_OUTSIDE):
        with suppress(NotFound):  # It has been deleted or rewritten meanwhile.
            (staged,) = objects.stage(register, [load_file(register, row.id).original.content])
            assert isinstance(staged, objects.Staged)
            state = _state_in(store, staged.key, staged.sha256, staged.size)
            if state == "done":
                _replace(register, row.id, staged)
            objects.unstage(register, [staged])
            yield Outcome(row.id, row.name, state)
    objects.remove_unneeded(register)
    if register.path:
        with register.write() as connection:
            write_fact(connection, "rebuild_owed", secrets.token_hex(8))


def move_back(register: Register) -> Iterator[Outcome]:
    store = own_store.store_of(register)
    for row, state in _checked(register, store):
        if state == "done":
            # Fetched first, since writers wait for the transaction.
            with suppress(KeyError):
                copy = tempfile.TemporaryFile()  # noqa: SIM115 - the blob closes it
                copy.writelines(_Object(store, row.key, row.sha256, row.size).blocks())
                _replace(register, row.id, FileBlob(copy))
        yield Outcome(row.id, row.name, state)
    objects.remove_unneeded(register)


def _replace(register: Register, file_id: str, content: Blob) -> None:
    unchanged = select(files.c.id).where(files.c.id == file_id, files.c.sha256 == content.sha256)
    with register.write() as connection:
        lock_register(connection)  # Deleting takes the same lock.
        if connection.scalar(unchanged.join(file_contents).with_for_update()):
            replace_content(connection, file_id, content)


def _checked(register: Register, store: Store) -> Iterator[tuple[Row, State]]:
    """Without the files that are deleted or rewritten meanwhile."""
    for row in _files(register, _IS_OUTSIDE):
        state = _state_in(store, row.key, row.sha256, row.size)
        if state == "done" or _is_named(register, row.key, table.c.file_id == row.id):
            yield row, state


def _is_named(register: Register, key: str, *conditions: ColumnElement[bool]) -> bool:
    with register.read() as connection:
        return bool(connection.scalar(select(exists().where(table.c.key == key, *conditions))))


def check(register: Register) -> Iterator[Outcome]:
    return (
        Outcome(row.id, row.name, state)
        for row, state in _checked(register, own_store.store_of(register))
    )


def strays(register: Register) -> Iterator[str]:
    """The keys that the register knows nothing of, such as those since a restored backup."""
    marker = own_store.marker_of(register)
    for key in own_store.store_of(register).keys(own_store.prefix_of(register)):
        if key != marker and not _is_named(register, key):
            yield key


def restore(register: Register, source: Store) -> list[Outcome]:
    """Bring the files that the store lacks or has damaged, and make it the register's."""
    own_store.check_not_others(register)
    outcomes = list(copy(register, source, own_store.store_of(register)))
    # Not after a wrong source, which would leave the register with an empty store.
    if not outcomes or any(one.state == "done" for one in outcomes):
        own_store.take_store(register)
    return outcomes


def copy(register: Register, source: Store, target: Store) -> Iterator[Outcome]:
    """Each of the register's objects that the target lacks, or has damaged."""
    own_store.make_folder(register, target)
    for row in _files(register, _IS_OUTSIDE):
        state = _bring(source, target, row.key, row.sha256, row.size)
        if state == "done" or _is_named(register, row.key, table.c.file_id == row.id):
            yield Outcome(row.id, row.name, state)


def _bring(source: Store, target: Store, key: str, sha256: str, size: int) -> State:
    """A damaged copy is better than none, and only a whole one replaces it."""
    state = _state_in(target, key, sha256, size)
    if state == "done" or (state == "changed" and _state_in(source, key, sha256, size) != "done"):
        return state
    if (found := source.size(key)) is not None:
        with suppress(KeyError):  # It has been deleted meanwhile.
            target.put(key, _Object(source, key, sha256, found))
    return _state_in(target, key, sha256, size)
