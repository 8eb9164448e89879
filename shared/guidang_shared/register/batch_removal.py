"""Cancelling a batch, deleting it, and clearing away uploads that were cut short."""

import time

from sqlalchemy import ColumnElement, Connection, delete, select, true, update

from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.schema import (
    batches,
    bundles,
    documents,
    idempotency_keys,
    originals,
    records,
    results,
)
from guidang_shared.register.work.bundles import read_bundles
from guidang_shared.register.work.finishing import give_up

CANCELLED = "The batch was cancelled"

_ROWS_PER_DELETE = {results: 2_000, records: 2_000, documents: 500, originals: 1}


def cancel_batch(register: Register, batch_id: str) -> None:
    """Fail every unfinished document of the batch. Results so far are kept."""
    with register.write() as connection:
        running = update(batches).where(batches.c.id == batch_id, batches.c.finished_at.is_(None))
        if not connection.execute(running.values(cancelled=True)).rowcount:
            return
    # Files first, so that no more rows arrive; then from the far end, away from the workers.
    work = select(bundles).where(bundles.c.batch_id == batch_id)
    work = work.order_by(bundles.c.role != "reader", bundles.c.id.desc())
    while True:
        with register.read() as connection:
            left = read_bundles(connection.execute(work))
        if not left:
            return
        for bundle in left:
            give_up(register, bundle, CANCELLED)


def delete_batch(register: Register, batch_id: str, only_unsealed: bool = False) -> None:
    """Remove a batch with its files, documents and results."""
    with register.write() as connection:
        allowed = batches.c.open_until.is_not(None) if only_unsealed else true()
        withdrawn = _withdraw(connection, batch_id, allowed)
    if withdrawn:
        _purge(register, batch_id)


def delete_abandoned_batches(register: Register) -> None:
    """Clear away uploads that a crash cut short, and deletions that it interrupted."""
    with register.read() as connection:
        lapsed = select(batches.c.id).where(batches.c.open_until < time.time())
        abandoned = connection.scalars(lapsed).all()
    for batch_id in abandoned:
        with register.write() as connection:
            withdrawn = withdraw_if_abandoned(connection, batch_id)
        if withdrawn:
            _purge(register, batch_id)


def withdraw_if_abandoned(connection: Connection, batch_id: str) -> bool:
    return _withdraw(connection, batch_id, batches.c.open_until < time.time())


def _withdraw(connection: Connection, batch_id: str, condition: ColumnElement[bool]) -> bool:
    """Hide a batch, stop its work and free its key, all at once. Its rows are purged afterwards."""
    # Bundles before the batch, the order in which workers lock them.
    connection.execute(select(bundles.c.id).where(bundles.c.batch_id == batch_id).with_for_update())
    hide = update(batches).where(batches.c.id == batch_id, condition).values(open_until=0)
    if not connection.execute(hide).rowcount:
        return False
    connection.execute(delete(bundles).where(bundles.c.batch_id == batch_id))
    connection.execute(delete(idempotency_keys).where(idempotency_keys.c.task_id == batch_id))
    return True


def _purge(register: Register, batch_id: str) -> None:
    for table, rows in _ROWS_PER_DELETE.items():
        some = select(table.c.id).where(table.c.id.between(*ids.submission_range(batch_id)))
        deleted = True
        while deleted:
            with register.write(durable=False) as connection:
                step = delete(table).where(table.c.id.in_(some.limit(rows)))
                deleted = bool(connection.execute(step).rowcount)
    with register.write(durable=False) as connection:
        copies = originals.c.duplicate_of.between(*ids.submission_range(batch_id))
        connection.execute(update(originals).where(copies).values(duplicate_of=None))
        # A worker that was handing a lot on at the withdrawal may have added one since.
        connection.execute(delete(bundles).where(bundles.c.batch_id == batch_id))
        connection.execute(delete(batches).where(batches.c.id == batch_id))
