"""Deleting batches and records, and clearing away uploads that were cut short."""

import hashlib
import time
from typing import Literal, NamedTuple

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, select, update

from guidang_shared.errors import Conflict, NotFound
from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.erasing import erase, owe_erasure
from guidang_shared.register.facts import lock_register
from guidang_shared.register.intake.sheets import forget_member
from guidang_shared.register.review.events import log_event
from guidang_shared.register.schema import (
    batches,
    bundles,
    documents,
    idempotency_keys,
    originals,
    records,
    results,
    snapshot_examples,
)
from guidang_shared.register.work.results import count_in_batch

FileFate = Literal["deleted", "repacked"]

_ROWS_PER_DELETE = {results: 2_000, records: 2_000, documents: 500, originals: 1}


class Deletion(Struct, frozen=True):
    """What a deletion takes. `snapshots` hold some of its text as examples, until they go too.

    `file` says what becomes of the uploaded file that a record was read from.
    """

    records: int
    reviewed: int
    numbered: int
    snapshots: list[str]
    file: FileFate | None = None


class Leftover(NamedTuple):
    """An upload's content before and after `member` is taken out of it; None for nothing."""

    member: str
    before: bytes
    after: bytes | None


def plan_deletion(connection: Connection, first_id: str, last_id: str) -> Deletion:
    def within(column: ColumnElement[str]) -> ColumnElement[bool]:
        return column.between(first_id, last_id)

    total = connection.scalar(select(func.count()).where(within(documents.c.id))) or 0
    settled = select(func.count(results.c.decision), func.count(results.c.archival_code))
    reviewed, numbered = connection.execute(settled.where(within(results.c.id))).one()
    holders = select(snapshot_examples.c.version).where(within(snapshot_examples.c.record_id))
    return Deletion(total, reviewed, numbered, sorted(connection.scalars(holders.distinct())))


def delete_batch(register: Register, batch_id: str, by: str, confirm_numbered: bool) -> None:
    """Remove a batch with its files, records and their history."""
    with register.write() as connection:
        gone = _checked(connection, *ids.submission_range(batch_id), confirm_numbered)
        if not _withdraw(connection, batch_id, batches.c.open_until.is_(None)):
            raise NotFound(f"No batch {batch_id}")
        _retire_key(connection, batch_id)
        batch = connection.execute(select(batches).where(batches.c.id == batch_id)).one()
        log_event(
            connection, "delete_batch", by, batch=batch_id, name=batch.name, owner=batch.owner,
            records=gone.records, reviewed=gone.reviewed, numbered=gone.numbered,
        )  # fmt: skip
    _purge(register, batch_id, erase_now=True)
    erase(register)


def delete_record(
    register: Register, record_id: str, by: str, confirm_numbered: bool, file: Leftover | None
) -> None:
    """Remove a record, and its batch if it was the last. A lone one need not have finished."""
    batch_id = ids.at(record_id, 0)
    with register.write() as connection:
        gone = _checked(connection, record_id, record_id, confirm_numbered)
        if connection.scalar(select(exists().where(bundles.c.batch_id == batch_id))):
            raise Conflict("The record's batch is still being classified; wait, or cancel it first")
        _stop_work(connection, bundles.c.first_id == record_id)
        owner = connection.scalar(select(documents.c.owner).where(documents.c.id == record_id))
        if owner is None:
            raise NotFound(f"No document {record_id}")
        code = connection.scalar(select(results.c.archival_code).where(results.c.id == record_id))
        log_event(
            connection, "delete_record", by, record=record_id, owner=owner, archival_code=code,
            records=gone.records, reviewed=gone.reviewed, numbered=gone.numbered,
        )  # fmt: skip
        remove_documents(register, connection, record_id, record_id, erase_now=True)
        if file:
            _replace_file(connection, ids.file_of(record_id), file)
        _retire_key(connection, record_id)
        if not connection.scalar(select(exists().where(_of(documents, batch_id)))):
            connection.execute(delete(originals).where(_of(originals, batch_id)))
            connection.execute(delete(batches).where(batches.c.id == batch_id))
            _retire_key(connection, batch_id)
    erase(register)


def remove_documents(
    register: Register, connection: Connection, first_id: str, last_id: str, erase_now: bool = False
) -> None:
    """Delete a run of documents that no worker has, and take them off their batch's counts."""
    drop = delete(results).where(results.c.id.between(first_id, last_id))
    states = connection.scalars(drop.returning(results.c.state)).all()
    for table in (records, documents):
        connection.execute(delete(table).where(table.c.id.between(first_id, last_id)))
    batch_id, failed = ids.at(first_id, 0), states.count("failed")
    if connection.scalar(select(exists().where(batches.c.id == batch_id))):
        counts = {"total": -len(states), "done": failed - len(states), "failed": -failed}
        count_in_batch(register, connection, batch_id, **counts)
    owe_erasure(connection, now=erase_now)


def shares_its_file(register: Register, record_id: str) -> bool:
    of_file = documents.c.id.between(*ids.file_range(record_id))
    others = exists().where(of_file, documents.c.id != record_id)
    with register.read() as connection:
        return bool(connection.scalar(select(others)))


def discard_upload(register: Register, batch_id: str) -> None:
    """Remove a batch that was never sealed."""
    _discard(register, batch_id, batches.c.open_until.is_not(None))


def delete_abandoned_batches(register: Register) -> None:
    """Clear away uploads that a crash cut short, and deletions that it interrupted."""
    with register.read() as connection:
        abandoned = connection.scalars(select(batches.c.id).where(_has_lapsed())).all()
    for batch_id in abandoned:
        _discard(register, batch_id, _has_lapsed())


def withdraw_if_abandoned(connection: Connection, batch_id: str) -> bool:
    return _withdraw(connection, batch_id, _has_lapsed())


def _has_lapsed() -> ColumnElement[bool]:
    return batches.c.open_until < time.time()


def _discard(register: Register, batch_id: str, condition: ColumnElement[bool]) -> None:
    with register.write() as connection:
        withdrawn = _withdraw(connection, batch_id, condition)
    if withdrawn:
        _purge(register, batch_id)


def _checked(connection: Connection, first_id: str, last_id: str, confirmed: bool) -> Deletion:
    lock_register(connection)  # Numbering takes the same lock.
    planned = plan_deletion(connection, first_id, last_id)
    if planned.numbered and not confirmed:
        raise Conflict(
            f"{planned.numbered:,} of the records have archival codes; to delete them all the "
            "same, send `confirm_numbered`. Their codes are not given again",
            code="numbered",
            records=planned.numbered,
        )
    return planned


def _withdraw(connection: Connection, batch_id: str, condition: ColumnElement[bool]) -> bool:
    """Hide a batch and stop its work, all at once. Its rows are purged afterwards."""
    # Bundles before the batch, the order in which workers lock them.
    connection.execute(select(bundles.c.id).where(bundles.c.batch_id == batch_id).with_for_update())
    hide = update(batches).where(batches.c.id == batch_id, condition).values(open_until=0)
    if not connection.execute(hide).rowcount:
        return False
    connection.execute(delete(bundles).where(bundles.c.batch_id == batch_id))
    # An upload that was never accepted may be sent again under its key.
    unused = idempotency_keys.c.task_id == batch_id, idempotency_keys.c.fingerprint.is_(None)
    connection.execute(delete(idempotency_keys).where(*unused))
    return True


def _stop_work(connection: Connection, which: ColumnElement[bool]) -> None:
    # The lock waits for a worker that is handing one on, whose new bundle is then deleted.
    connection.execute(select(bundles.c.id).where(which).with_for_update())
    connection.execute(delete(bundles).where(which))


def _retire_key(connection: Connection, task_id: str) -> None:
    its_key = update(idempotency_keys).where(idempotency_keys.c.task_id == task_id)
    connection.execute(its_key.values(deleted=True))


def _replace_file(connection: Connection, file_id: str, file: Leftover) -> None:
    unchanged = originals.c.id == file_id, originals.c.sha256 == _sha256(file.before)
    if file.after is None:
        connection.execute(delete(originals).where(originals.c.id == file_id))
    elif not connection.execute(
        update(originals).where(*unchanged).values(content=file.after, sha256=_sha256(file.after))
    ).rowcount:
        raise Conflict("Another request changed the same thing; try again")
    forget_member(connection, file_id, file.member)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _of(table: Table, batch_id: str) -> ColumnElement[bool]:
    return table.c.id.between(*ids.submission_range(batch_id))


def _purge(register: Register, batch_id: str, erase_now: bool = False) -> None:
    for table, rows in _ROWS_PER_DELETE.items():
        some = select(table.c.id).where(_of(table, batch_id)).limit(rows)
        deleted = True
        while deleted:
            with register.write(durable=False) as connection:
                step = delete(table).where(table.c.id.in_(some))
                deleted = bool(connection.execute(step).rowcount)
    with register.write(durable=False) as connection:
        # A worker that was handing a lot on at the withdrawal may have added one since.
        connection.execute(delete(bundles).where(bundles.c.batch_id == batch_id))
        connection.execute(delete(batches).where(batches.c.id == batch_id))
        owe_erasure(connection, now=erase_now)
