"""The log of deletions, numberings and reclassifications."""

import time
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import insert, select

from guidang_shared.register.database import Register
from guidang_shared.register.schema import events


class Event(Struct, frozen=True):
    id: int
    action: str
    by: str
    at: float
    details: dict[str, Any]


def log_event(register: Register, action: str, by: str, **details: object) -> None:
    """Call it before the act, so that no crash leaves an act unlogged."""
    new = insert(events).values(
        action=action, done_by=by, done_at=time.time(), details=msgspec.json.encode(details)
    )
    with register.write() as connection:
        connection.execute(new)


def list_events(
    register: Register, before: int | None, limit: int, action: str | None = None
) -> list[Event]:
    """Newest first."""
    page = select(events).order_by(events.c.id.desc()).limit(limit)
    if before:
        page = page.where(events.c.id < before)
    if action:
        page = page.where(events.c.action == action)
    with register.read() as connection:
        return [
            Event(number, done, by, at, msgspec.json.decode(details))
            for number, done, by, at, details in connection.execute(page)
        ]
