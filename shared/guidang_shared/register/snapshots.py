"""The durable copy of each snapshot, and which one is active."""

import time
from contextlib import suppress
from typing import Any

import msgspec
from sqlalchemy import insert, select

from guidang_shared.errors import Conflict, NotFound
from guidang_shared.register.database import Register
from guidang_shared.register.schema import activations, snapshots

_NEWEST_FIRST = select(activations.c.version).order_by(activations.c.id.desc())
ACTIVE_VERSION = _NEWEST_FIRST.limit(1)


class Published(msgspec.Struct, frozen=True):
    version: str
    active: bool
    published_at: float
    published_by: str
    summary: dict[str, Any]


def store_snapshot(
    register: Register, version: str, summary: dict[str, Any], content: bytes, by: str
) -> None:
    """Keep a snapshot that the caller has validated. Storing it again changes nothing."""
    with register.write() as connection:
        if not connection.scalar(select(snapshots.c.version).where(snapshots.c.version == version)):
            row = (version, time.time(), by, msgspec.json.encode(summary), content)
            connection.execute(insert(snapshots).values(row))


def activate(register: Register, version: str, by: str) -> None:
    with register.write() as connection:
        if not connection.scalar(select(snapshots.c.version).where(snapshots.c.version == version)):
            raise NotFound(f"No snapshot {version}")
        connection.execute(
            insert(activations).values(version=version, activated_at=time.time(), activated_by=by)
        )


def start_with(register: Register, version: str, summary: dict[str, Any], content: bytes) -> None:
    """Give a new register its first snapshot. Several gateways may try at once."""
    with suppress(Conflict):
        store_snapshot(register, version, summary, content, "guidang")
    if active_version(register) is None:
        activate(register, version, "guidang")


def active_version(register: Register) -> str | None:
    with register.read() as connection:
        return connection.scalar(ACTIVE_VERSION)


def previous_version(register: Register) -> str:
    """The snapshot that was active before the present one."""
    with register.read() as connection:
        active = connection.scalar(ACTIVE_VERSION)
        version = connection.scalar(_NEWEST_FIRST.where(activations.c.version != active).limit(1))
    if version is None:
        raise Conflict("No other snapshot has been active")
    return version


def snapshot_content(register: Register, version: str) -> bytes:
    with register.read() as connection:
        content = connection.scalar(
            select(snapshots.c.content).where(snapshots.c.version == version)
        )
    if content is None:
        raise NotFound(f"No snapshot {version}")
    return content


def list_snapshots(register: Register, version: str | None = None) -> list[Published]:
    """Newest first."""
    listed = select(*(column for column in snapshots.c if column.name != "content"))
    if version:
        listed = listed.where(snapshots.c.version == version)
    with register.read() as connection:
        active = connection.scalar(ACTIVE_VERSION)
        rows = connection.execute(listed.order_by(snapshots.c.published_at.desc())).all()
    return [
        Published(found, found == active, at, by, msgspec.json.decode(summary))
        for found, at, by, summary in rows
    ]
