"""How far each batch has come."""

import time

from msgspec import Struct
from sqlalchemy import Row, bindparam, select

from guidang_shared.errors import NotFound
from guidang_shared.register.database import Register
from guidang_shared.register.schema import batches

_SEALED = select(batches).where(batches.c.open_until.is_(None))
_ONE = _SEALED.where(batches.c.id == bindparam("id"))


class Progress(Struct, frozen=True):
    """A batch. `total` is null until its files have been read; `rate` is in documents a second."""

    id: str
    state: str
    total: int | None
    done: int
    failed: int
    name: str | None
    owner: str
    created_at: float
    finished_at: float | None
    rate: float | None
    seconds_left: float | None
    example: bool


def _progress(batch: Row) -> Progress:
    finished = batch.done + batch.failed
    # A finished batch is short of results for a moment as a retry begins.
    finished_at = batch.finished_at if finished == batch.total else None
    if finished_at:
        state = "cancelled" if batch.cancelled else "done"
    else:
        state = "reading" if batch.unread_files else "classifying" if batch.done else "queued"
    total = None if batch.unread_files else batch.total
    elapsed = (batch.finished_at or time.time()) - batch.created_at
    rate = finished / elapsed if batch.done and elapsed > 0 else None
    left = round((total - finished) / rate, 1) if rate and total is not None else None
    return Progress(
        batch.id, state, total, batch.done, batch.failed, batch.name, batch.owner,
        batch.created_at, finished_at, rate and round(rate, 1), left, batch.example,
    )  # fmt: skip


def find_batch(register: Register, batch_id: str, owner: str | None = None) -> Progress:
    """With `owner`, another token's batch is as good as unknown."""
    with register.read() as connection:
        batch = connection.execute(_ONE, {"id": batch_id}).first()
    if batch is None or owner not in (None, batch.owner):
        raise NotFound(f"No batch {batch_id}")
    return _progress(batch)


def list_batches(
    register: Register, before: str | None, limit: int, owner: str | None = None
) -> list[Progress]:
    """Newest first."""
    page = _SEALED.order_by(batches.c.id.desc()).limit(limit)
    if before:
        page = page.where(batches.c.id < before)
    if owner:
        page = page.where(batches.c.owner == owner)
    with register.read() as connection:
        return [_progress(batch) for batch in connection.execute(page)]
