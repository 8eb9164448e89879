"""The log of the acts that change the archive. Decisions have their own, in `history`."""

import time
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, insert, select, update

from guidang_shared.register.database import Register
from guidang_shared.register.schema import events


class Event(Struct, frozen=True):
    id: int
    action: str
    by: str
    at: float
    details: dict[str, Any]


def log_event(connection: Connection, action: str, by: str, **details: object) -> int:
    """Call it in the act's own transaction, so that neither stands without the other."""
    new = insert(events).values(
        action=action, done_by=by, done_at=time.time(), details=msgspec.json.encode(details)
    )
    return int(connection.execute(new.returning(events.c.id)).scalar_one())


def add_to_event(connection: Connection, event_id: int, **counts: int) -> None:
    """Keep the counts of an act that takes many transactions up to date."""
    this = events.c.id == event_id
    details = msgspec.json.decode(connection.scalars(select(events.c.details).where(this)).one())
    details |= {name: details[name] + more for name, more in counts.items()}
    connection.execute(update(events).where(this).values(details=msgspec.json.encode(details)))


def list_events(register: Register, before: int | None, limit: int) -> list[Event]:
    """Newest first."""
    page = select(events).order_by(events.c.id.desc()).limit(limit)
    if before:
        page = page.where(events.c.id < before)
    with register.read() as connection:
        return [
            Event(number, done, by, at, msgspec.json.decode(details))
            for number, done, by, at, details in connection.execute(page)
        ]
