"""Knowing a restored register for one, and letting an admin make it safe to go on with.

Whatever happened after the backup is missing from it: archival codes that are on paper by now, and
revocations. So it gives no code and honours no named token until an admin has confirmed both.
Holds may be missing too, so what was approved for destruction has to be proposed again.

The fact `home` says where the register last ran, `restored` that it waits for the admin, and
`since` when its present history began, so that a sender knows to send again.
"""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from sqlalchemy import Connection, delete, insert, select, text

from guidang_shared.errors import BadInput, Conflict, Unavailable
from guidang_shared.register.database import Register
from guidang_shared.register.events import log_event
from guidang_shared.register.facts import lock_register, read_fact, write_fact
from guidang_shared.register.filing.disposals import void_approvals
from guidang_shared.register.schema import series
from guidang_shared.register.tokens import Token, list_tokens, revoke_token
from guidang_shared.review.archival_codes import code_of, read_code

# The `home` of a backup.
NOWHERE = "nowhere"

# A dump that is restored gets new tables, in this cluster or in another.
_POSTGRES_HOME = text(
    "SELECT system_identifier || '-' || 'facts'::regclass::oid FROM pg_control_system()"
)


class Restore(Struct, frozen=True):
    """What an admin has to confirm. `restored_at` is null if there is nothing."""

    restored_at: float | None
    last_codes: list[str]
    tokens: list[Token]


def notice_restore(register: Register) -> None:
    """Every service calls it as it starts."""
    with register.read() as connection:
        if _is_at_home(register, connection):
            return
    with register.write() as connection:
        lock_register(connection)
        if _is_at_home(register, connection):
            return
        if _has_run_elsewhere(register, connection):
            write_fact(connection, "restored", time.time())
            write_fact(connection, "since", time.time())
            void_approvals(connection)
            log_event(connection, None, "restore", "guidang")
        write_fact(connection, "home", 0 if register.path else connection.scalar(_POSTGRES_HOME))
        if register.path:
            _leave_mark(register.path, 0)


def leave_copies_behind(register: Register) -> None:
    """At each start and stop, so that an earlier copy of the file is known if it is put back."""
    if register.path is None:
        return
    # A full disk must not keep the gateway from starting.
    with suppress(Unavailable, OSError):
        with register.write() as connection:
            if not _is_at_home(register, connection):
                return
            write_fact(connection, "home", int(read_fact(connection, "home") or 0) + 1)
        # After the commit, so that a crash leaves the mark behind the register and never ahead.
        with register.write(durable=False) as connection:
            _leave_mark(register.path, int(read_fact(connection, "home") or 0))


def _is_at_home(register: Register, connection: Connection) -> bool:
    if register.path is None:
        return bool(read_fact(connection, "home") == connection.scalar(_POSTGRES_HOME))
    mark = _mark_of(register.path)
    inode, _, runs = (mark.read_text() if mark.exists() else "").partition(" ")
    home = read_fact(connection, "home") or NOWHERE
    return inode == str(register.path.stat().st_ino) and home.isdigit() and int(home) >= int(runs)


def _has_run_elsewhere(register: Register, connection: Connection) -> bool:
    """One that was just upgraded has no home, and is a copy only if another has run here."""
    if read_fact(connection, "home") is not None:
        return True
    is_upgraded = read_fact(connection, "since") is None
    return bool(is_upgraded and register.path and _mark_of(register.path).exists())


def _mark_of(path: Path) -> Path:
    """Beside the file: its inode, which a copy lacks, and how many runs it has seen."""
    return path.with_name(path.name + "-home")


def _leave_mark(path: Path, runs: int) -> None:
    partial = _mark_of(path).with_suffix(".partial")
    with partial.open("w") as file:
        file.write(f"{path.stat().st_ino} {runs}")
        file.flush()
        os.fsync(file.fileno())
    partial.replace(_mark_of(path))


def check_not_restored(connection: Connection) -> None:
    if read_fact(connection, "restored"):
        raise Conflict(
            "codes_unconfirmed",
            "The register was restored from a backup; confirm the last archival codes first",
        ).with_members(code="restored")


def history_since(register: Register) -> float | None:
    with register.read() as connection:
        return float(since) if (since := read_fact(connection, "since")) else None


def find_restore(register: Register) -> Restore:
    with register.read() as connection:
        at = read_fact(connection, "restored")
        codes = [code_of(*row) for row in connection.execute(select(series).order_by("name"))]
    live = [token for token in list_tokens(register) if token.revoked_at is None]
    return Restore(float(at) if at else None, codes, live)


def confirm_restore(
    register: Register, last_codes: Sequence[str], revoke: Sequence[str], by: str, new_series: bool
) -> None:
    """Go on after these codes, and without these tokens. More of either may follow later."""
    with register.write() as connection:
        lock_register(connection)
        if not (read_fact(connection, "restored") or last_codes or revoke):
            raise Conflict("no_restore", "The register does not wait for a restore to be confirmed")
        known = connection.scalars(select(series.c.name)).all()
        last_items = [read_code(code, known) for code in last_codes]
        # A slip would begin a new series, and leave its own to give the same codes again.
        if not new_series and (new := [code_of(*one) for one in last_items if one[0] not in known]):
            raise BadInput(
                "unknown_series",
                "The register has no series like {codes}; correct it, or confirm that the series "
                "began after the backup", codes=", ".join(new),
            )  # fmt: skip
        raised = skip_items(connection, last_items)
        for name in (names := sorted(set(revoke))):
            revoke_token(connection, name, by)
        write_fact(connection, "restored", None)
        log_event(connection, None, "confirm_restore", by, last_codes=raised, revoked=names)


def skip_items(connection: Connection, last_items: Iterable[tuple[str, int]]) -> list[str]:
    """Have each series go on after an item. None goes back. Returns the codes that moved one."""
    known = dict(connection.execute(select(series.c.name, series.c.last_item)).all())
    raised = []
    for name, item in sorted(last_items, reverse=True):
        if item > known.get(name, 0):
            connection.execute(delete(series).where(series.c.name == name))
            connection.execute(insert(series).values((name, item)))
            known[name] = item
            raised.append(code_of(name, item))
    return sorted(raised)
