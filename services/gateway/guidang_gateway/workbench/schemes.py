"""The scheme inside each stored snapshot, and how two schemes differ."""

import functools
from collections import Counter

from msgspec import Struct

from guidang_gateway.context import gateway
from guidang_shared.register import snapshots
from guidang_shared.register.database import Register
from guidang_shared.review.verdicts import Reviewing
from guidang_shared.scheme.parts import Scheme
from guidang_shared.scheme.sheets import scheme_to_sheets
from guidang_shared.snapshot import Snapshot

Row = list[str | int]


class SheetChanges(Struct, frozen=True):
    """A row that was edited stands in both lists."""

    sheet: str
    header: Row
    added: list[Row]
    removed: list[Row]


def resolve(version: str) -> str:
    """The version that `active` stands for. Raises NotFound for one that is not stored."""
    register = gateway().register
    if version == "active":
        return snapshots.active_version(register) or ""
    with register.read() as connection:
        snapshots.check_stored(connection, version)
    return version


def scheme_of(version: str = "active") -> Scheme:
    return _stored_scheme(gateway().register, resolve(version))


def reviewing() -> Reviewing:
    return Reviewing(scheme_of())


@functools.lru_cache(maxsize=8)
def _stored_scheme(register: Register, version: str) -> Scheme:
    return Snapshot.from_bytes(snapshots.snapshot_content(register, version)).scheme


def differences(old: Scheme, new: Scheme) -> list[SheetChanges]:
    found, old_sheets = [], scheme_to_sheets(old)
    for name, (header, *rows) in scheme_to_sheets(new).items():
        before, after = Counter(map(tuple, old_sheets[name][1:])), Counter(map(tuple, rows))
        if before != after:
            added, removed = (list(map(list, rest)) for rest in (after - before, before - after))
            found.append(SheetChanges(name, header, added, removed))
    return found
