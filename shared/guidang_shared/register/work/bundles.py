"""Bundles: the register's list of unfinished work."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, func, insert, select

from guidang_shared.register import ids
from guidang_shared.register.database import Register, insert_rows
from guidang_shared.register.schema import attachments, bundles

LOT_DOCUMENTS = 1_000
LOT_CHARS = 400_000

# A role that no worker has: the batch is still being uploaded.
UNSEALED = "unsealed"


class Bundle(Struct, frozen=True, gc=False):
    """A row of `bundles`. A file's `size` counts the rows read from it so far."""

    id: int | None
    first_id: str
    last_id: str
    batch_id: str | None
    role: str
    turn: int
    size: int
    chars: int
    created_at: float
    alone: bool = False
    crashes: int = 0
    snapshot: str | None = None
    lease: str | None = None

    def part(self, first_id: str, size: int, **changes: object) -> "Bundle":
        """Fresh work on some of the same documents."""
        last_id = ids.shifted(first_id, size - 1)
        fresh = Bundle(
            None, first_id, last_id, self.batch_id, self.role, self.turn, size, self.chars,
            self.created_at,
        )  # fmt: skip
        return msgspec.structs.replace(fresh, **changes)


def read_bundles(rows: Iterable[Any]) -> list[Bundle]:
    return [Bundle(*row) for row in rows]


def new_bundle(first_id: str, role: str, batch_id: str | None = None, turn: int = 0) -> Bundle:
    return Bundle(None, first_id, first_id, batch_id, role, turn, 1, 0, time.time())


_TURNS = select(
    select(func.min(bundles.c.turn))
    .where(bundles.c.lease.is_(None), bundles.c.role == bindparam("role"), bundles.c.turn > 0)
    .scalar_subquery(),
    select(bundles.c.turn)
    .where(
        bundles.c.batch_id == bindparam("batch_id"),
        (bundles.c.role == bindparam("role")) | (bundles.c.role == UNSEALED),
    )
    .order_by(bundles.c.id.desc())
    .limit(1)
    .scalar_subquery(),
)


def add_bundles(connection: Connection, new: Sequence[Bundle]) -> None:
    insert_rows(connection, bundles, [msgspec.structs.astuple(bundle)[1:] for bundle in new])


def add_with_attachment(connection: Connection, bundle: Bundle, content: bytes) -> None:
    values = msgspec.structs.asdict(bundle)
    del values["id"]
    bundle_id = connection.scalar(insert(bundles).returning(bundles.c.id), values)
    connection.execute(insert(attachments), {"bundle_id": bundle_id, "content": content})


def attachment(register: Register, bundle: Bundle) -> bytes | None:
    """None once the bundle is gone, as when its batch was deleted."""
    with register.read() as connection:
        return connection.scalar(
            select(attachments.c.content).where(attachments.c.bundle_id == bundle.id)
        )


def next_turn(connection: Connection, role: str, batch_id: str | None) -> int:
    """Where a batch's next bundle joins a role's queue, so that batches alternate."""
    front, own = connection.execute(_TURNS, {"role": role, "batch_id": batch_id}).one()
    return int(max(front or 1, (own or 0) + 1))
