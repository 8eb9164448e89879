"""Writing results, and keeping each batch's counts in step with them."""

import time
from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, select, update

from guidang_shared.records import Record
from guidang_shared.register.database import Register, insert_rows
from guidang_shared.register.keys import fields_key
from guidang_shared.register.schema import batches, bundles, records, results
from guidang_shared.register.withholding import without_deleted_titles
from guidang_shared.register.work.notices import add_notices

_encode = msgspec.json.Encoder().encode

_COUNTS = ("total", "done", "failed", "unread_files")
_COUNT = (
    update(batches)
    .where(batches.c.id == bindparam("batch_id"))
    .values({name: batches.c[name] + bindparam(f"more_{name}") for name in _COUNTS})
    .returning(batches)
)
_ANY_WORK = select(bundles.c.id).where(bundles.c.batch_id == bindparam("batch_id")).limit(1)


def result_row(record: Record) -> tuple[Any, ...]:
    """A record's first columns in `results`."""
    category, retention, fields = record.category, record.retention, record.fields
    confidence = category.confidence if category else None
    if retention and confidence is not None and retention.confidence < confidence:
        confidence = retention.confidence
    return (
        record.id,
        record.state,
        category.category_id if category else None,
        retention.period if retention else None,
        retention.due if retention else None,
        confidence,
        " ".join([doubt.code for doubt in record.review]) if record.review else None,
        fields.date,
        fields.title,
        fields.doc_number,
        fields_key(fields),
    )


def insert_results(connection: Connection, finished: Sequence[Record]) -> None:
    finished = without_deleted_titles(connection, finished)
    insert_rows(connection, results, [result_row(record) for record in finished])
    insert_rows(connection, records, [(record.id, _encode(record)) for record in finished])


def count_results(
    register: Register, connection: Connection, batch_id: str | None, finished: Sequence[Record]
) -> None:
    """Account for results just inserted, once their bundle has been taken off the list."""
    if batch_id:
        failed = sum([record.state == "failed" for record in finished])
        count_in_batch(register, connection, batch_id, done=len(finished) - failed, failed=failed)
    elif register.webhooks:
        events: list[dict[str, object]] = [
            {"type": "document.finished", "id": record.id, "state": record.state}
            for record in finished
        ]
        add_notices(register, connection, events)


def count_in_batch(register: Register, connection: Connection, batch_id: str, **more: int) -> None:
    """Add to a batch's counts, and finish the batch if no work is left.

    The update locks the batch's row first, so of two last lots the second sees the first.
    """
    changes = {f"more_{name}": more.get(name, 0) for name in _COUNTS}
    batch = connection.execute(_COUNT, {"batch_id": batch_id, **changes}).one()
    if batch.open_until is not None or batch.finished_at is not None:
        return
    if connection.scalar(_ANY_WORK, {"batch_id": batch_id}) is None:
        finish = update(batches).where(batches.c.id == batch_id).values(finished_at=time.time())
        connection.execute(finish)
        state = "cancelled" if batch.cancelled else "done"
        counts = {"total": batch.total, "done": batch.done, "failed": batch.failed}
        event = {"type": "batch.finished", "id": batch_id, "state": state, **counts}
        add_notices(register, connection, [event])
