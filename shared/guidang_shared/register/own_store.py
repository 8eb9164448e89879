"""Which store is a register's own. A marker in it says so, and the fact `store` has its name."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from sqlalchemy import exists, select

from guidang_shared.errors import BadInput
from guidang_shared.register.database import Register
from guidang_shared.register.facts import lock_register, read_fact, read_history, write_fact
from guidang_shared.register.schema import objects
from guidang_shared.runtime.blobs import FileOutOfReach, MemoryBlob
from guidang_shared.runtime.stores import Store

_MARKER_BYTES = 200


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
        return bool(connection.scalar(select(exists().where(objects.c.file_id.is_not(None)))))


class _Marker(NamedTuple):
    """Which copy of the register a store belongs to, and which of the stores that it has had."""

    history: str
    name: str


def _marker_in(register: Register, store: Store) -> _Marker | None:
    with suppress(KeyError):
        text = store.read(marker_of(register), 0, _MARKER_BYTES).decode(errors="replace")
        return _Marker(*text.partition(" ")[::2])
    return None


def has_marker(register: Register) -> bool:
    """Whether any copy of the register has had this store."""
    return _marker_in(register, store_of(register)) is not None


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
        write_fact(connection, "store_history", read_history(connection))


def has_taken_a_store(register: Register) -> bool:
    """This very copy of the register, and not the one that it was restored from."""
    with register.read() as connection:
        return read_fact(connection, "store_history") == read_history(connection)


def claim_store(register: Register) -> None:
    """Take it from another copy of the register or, if no file lies in another, begin with it."""
    with _as_bad_setting():
        found = _marker_in(register, store_of(register))
        if has_objects(register) and (not found or found.history == _own_marker(register).history):
            check_store(register)
        take_store(register)
