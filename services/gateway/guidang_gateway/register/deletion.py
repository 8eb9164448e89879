"""Deleting batches and records, and clearing away uploads that were cut short."""

import time
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    case,
    delete,
    exists,
    func,
    select,
    tuple_,
    update,
)

from guidang_filing.shared_files import (
    FileFate,
    Leftover,
    check_at_rest,
    check_unjoined,
    collision,
    count_regroupings,
    replace_file,
)
from guidang_shared.errors import Conflict, NotFound
from guidang_shared.messages import say
from guidang_shared.register.database import Register
from guidang_shared.register.erasing import erase, owe_erasure
from guidang_shared.register.events import log_event
from guidang_shared.register.facts import lock_register
from guidang_shared.register.feed import forget_upload, note_changes
from guidang_shared.register.filing.disposals import check_unheld, close_items, disposal_items
from guidang_shared.register.intake.reading import give_up_reading
from guidang_shared.register.review.loading import title_or_id
from guidang_shared.register.schema import (
    batches,
    bundles,
    file_pieces,
    files,
    idempotency_keys,
    parts,
    records,
    result_json,
    results,
    snapshot_examples,
)
from guidang_shared.register.scope import Scope
from guidang_shared.register.work.results import count_in_batch

# An upload that shows no sign of life for this long was cut short, and its key is free again.
OPEN_SECONDS = 6.0
_RECORDS_PER_DELETE = 500
_PIECES_PER_DELETE = 8


class Deletion(Struct, frozen=True):
    """What a deletion takes. `snapshots` hold some of its text as examples, until they go too.

    `file` says what becomes of the uploaded file that a record was read from.
    """

    records: int
    reviewed: int
    numbered: int
    snapshots: list[str]
    file: FileFate | None = None


def plan_deletion(connection: Connection, scope: Scope, which: ColumnElement[bool]) -> Deletion:
    """`which` is a condition on `records`."""
    own = select(records.c.id).where(scope.holds(records), which)
    total = connection.scalar(select(func.count()).select_from(own.subquery())) or 0
    settled = select(func.count(results.c.decision), func.count(results.c.archival_code))
    reviewed, numbered = connection.execute(settled.where(results.c.id.in_(own))).one()
    holders = select(snapshot_examples.c.version).where(snapshot_examples.c.record_id.in_(own))
    return Deletion(total, reviewed, numbered, sorted(connection.scalars(holders.distinct())))


def in_batch(batch_id: str) -> ColumnElement[bool]:
    return records.c.batch_id == batch_id


def is_record(record_id: str) -> ColumnElement[bool]:
    return records.c.id == record_id


def delete_batch(scope: Scope, batch_id: str, by: str, confirm_numbered: bool) -> None:
    """Remove a batch with its files, records and their history."""
    with scope.write() as connection:
        gone = _checked(connection, scope, in_batch(batch_id), confirm_numbered)
        if not _withdraw(connection, batch_id, scope.holds(batches) & _in_state("sealed")):
            raise NotFound("no_batch", "No batch {id}", id=batch_id)
        check_unjoined(connection, batch_id)
        _leave_disposals(connection, in_batch(batch_id))
        _retire_key(connection, batch_id)
        batch = connection.execute(select(batches).where(batches.c.id == batch_id)).one()
        log_event(
            connection, scope.fonds, "delete_batch", by, batch=batch_id, name=batch.name,
            owner=batch.owner, records=gone.records, reviewed=gone.reviewed, numbered=gone.numbered,
        )  # fmt: skip
    _purge(scope.register, batch_id, erase_now=True)
    erase(scope.register)


def delete_record(
    scope: Scope,
    record_id: str,
    by: str,
    confirm_numbered: bool,
    confirm_shared: bool,
    leftovers: Sequence[Leftover],
    regroupings: int,
) -> None:
    """Remove a record, and its batch if it was the last. A lone one need not have finished.

    `regroupings` is their count when the `leftovers` were worked out.
    """
    this = is_record(record_id)
    with scope.write() as connection:
        gone = _checked(connection, scope, this, confirm_numbered)
        if count_regroupings(connection) != regroupings:
            raise collision()
        place = select(records.c.batch_id, records.c.owner).where(scope.holds(records), this)
        if (found := connection.execute(place).first()) is None:
            raise NotFound("no_document", "No document {id}", id=record_id)
        batch_id, owner = found
        check_at_rest(connection, [record_id])
        _stop_work(connection, bundles.c.first_id == record_id)
        code = connection.scalar(select(results.c.archival_code).where(results.c.id == record_id))
        log_event(
            connection, scope.fonds, "delete_record", by, record=record_id, owner=owner,
            archival_code=code, records=gone.records, reviewed=gone.reviewed,
            numbered=gone.numbered,
        )  # fmt: skip
        remove_records(scope.register, connection, batch_id, this, erase_now=True)
        if batch_id:
            give_up_reading(connection, batch_id, record_id)
        for file in leftovers:
            replace_file(connection, file)
        # After the holds, which no confirmation overrules.
        if not confirm_shared:
            _check_none_bereft(connection, leftovers)
        _retire_key(connection, record_id)
        serves_others = exists().where(files.c.batch_id == batch_id, parts.c.file_id == files.c.id)
        if batch_id and not connection.scalar(
            select(exists().where(in_batch(batch_id)) | serves_others)
        ):
            connection.execute(delete(files).where(files.c.batch_id == batch_id))
            connection.execute(delete(batches).where(batches.c.id == batch_id))
            _retire_key(connection, batch_id)
    erase(scope.register)


def _check_none_bereft(connection: Connection, leftovers: Sequence[Leftover]) -> None:
    if not (bereft := sorted({key for file in leftovers for key in file.bereft})):
        return
    count, name = len(bereft), title_or_id(connection, bereft[0])
    if is_damaged := any(file.is_damaged for file in leftovers):
        refusal = say(
            "shared_damaged",
            "Its file is damaged or missing in the store, so {records:,} other records would lose "
            "theirs for good, such as {name}; mend it with `guidang files restore` or, to delete "
            "it all the same, send `confirm_shared`", records=count, name=name,
        )  # fmt: skip
    else:
        refusal = say(
            "shared_original",
            "Its file cannot be taken apart, so {records:,} other records would lose theirs, such "
            "as {name}; to delete it all the same, send `confirm_shared`", records=count, name=name,
        )  # fmt: skip
    raise Conflict(refusal).with_members(
        code="shared_original", records=count, ids=bereft[:100], damaged=is_damaged
    )


def remove_records(
    register: Register, connection: Connection, batch_id: str | None, which: ColumnElement[bool],
    erase_now: bool = False,
) -> None:  # fmt: skip
    """Delete records that no worker has, and take them off their batch's counts."""
    check_unheld(connection, which)
    _leave_disposals(connection, which)
    states = _delete_records(connection, select(records.c.id).where(which), is_known=True)
    if batch_id:
        failed = states.count("failed")
        counts = {"total": -len(states), "done": failed - len(states), "failed": -failed}
        count_in_batch(register, connection, batch_id, **counts)
    owe_erasure(connection, now=erase_now)


def _leave_disposals(connection: Connection, which: ColumnElement[bool]) -> None:
    theirs = disposal_items.c.record_id.in_(select(records.c.id).where(which))
    close_items(connection, "deleted", theirs)


def _delete_records(
    connection: Connection, own: Select[str] | Sequence[str], is_known: bool
) -> Sequence[str]:
    """Returns the states of their results. Those of an upload that was refused are not known."""
    drop = delete(results).where(results.c.id.in_(own))
    states = connection.scalars(drop.returning(results.c.state)).all()
    if is_known:
        note_changes(connection, "deleted", records.c.id.in_(own))
    for table in (result_json, records):
        connection.execute(delete(table).where(table.c.id.in_(own)))
    return states


def discard_upload(register: Register, batch_id: str) -> None:
    """Remove a batch that was never sealed."""
    _discard(register, batch_id, _in_state("open", "abandoned"))


def delete_abandoned_batches(register: Register) -> None:
    """Clear away uploads that a crash cut short, and deletions that it interrupted."""
    with register.read() as connection:
        abandoned = connection.scalars(select(batches.c.id).where(_has_lapsed())).all()
    for batch_id in abandoned:
        _discard(register, batch_id, _has_lapsed())


def withdraw_if_abandoned(connection: Connection, batch_id: str) -> bool:
    return _withdraw(connection, batch_id, _has_lapsed())


def _in_state(*states: str) -> ColumnElement[bool]:
    return batches.c.state.in_(states)


def _has_lapsed() -> ColumnElement[bool]:
    is_silent = batches.c.renewed_at < time.time() - OPEN_SECONDS
    return _in_state("withdrawn", "abandoned") | (_in_state("open") & is_silent)


def _discard(register: Register, batch_id: str, condition: ColumnElement[bool]) -> None:
    with register.write() as connection:
        withdrawn = _withdraw(connection, batch_id, condition)
    if withdrawn:
        _purge(register, batch_id)


def _checked(
    connection: Connection, scope: Scope, which: ColumnElement[bool], confirmed: bool
) -> Deletion:
    lock_register(connection)  # Numbering takes the same lock.
    check_unheld(connection, scope.holds(records) & which)
    planned = plan_deletion(connection, scope, which)
    if planned.numbered and not confirmed:
        raise Conflict(
            "numbered",
            "{records:,} of the records have archival codes; to delete them all the same, send "
            "`confirm_numbered`. Their codes are not given again", records=planned.numbered,
        ).with_members(records=planned.numbered)  # fmt: skip
    return planned


def _withdraw(connection: Connection, batch_id: str, condition: ColumnElement[bool]) -> bool:
    """Hide a batch and stop its work, all at once. Its rows are purged afterwards."""
    # Bundles before the batch, the order in which workers lock them.
    connection.execute(select(bundles.c.id).where(bundles.c.batch_id == batch_id).with_for_update())
    state = case((_in_state("open", "abandoned"), "abandoned"), else_="withdrawn")
    hide = update(batches).where(batches.c.id == batch_id, condition).values(state=state)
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


def _purge(register: Register, batch_id: str, erase_now: bool = False) -> None:
    """In small transactions, so that intake never waits long."""
    some = select(records.c.id).where(in_batch(batch_id)).limit(_RECORDS_PER_DELETE)
    a_file = select(files.c.id).where(files.c.batch_id == batch_id).order_by(files.c.id).limit(1)
    pieces = select(*file_pieces.primary_key).where(file_pieces.c.file_id.in_(a_file))
    some_pieces = tuple_(*file_pieces.primary_key).in_(pieces.limit(_PIECES_PER_DELETE))
    was_sealed = exists().where(batches.c.id == batch_id, _in_state("withdrawn"))
    while True:
        with register.write(durable=False) as connection:
            if keys := connection.scalars(some).all():
                _delete_records(connection, keys, connection.scalars(select(was_sealed)).one())
            elif not (
                connection.execute(delete(file_pieces).where(some_pieces)).rowcount
                or connection.execute(delete(files).where(files.c.id.in_(a_file))).rowcount
            ):
                break
    with register.write(durable=False) as connection:
        # A worker that was handing a lot on at the withdrawal may have added one since.
        connection.execute(delete(bundles).where(bundles.c.batch_id == batch_id))
        if connection.scalar(select(exists().where(batches.c.id == batch_id) & ~was_sealed)):
            forget_upload(connection, batch_id)
        connection.execute(delete(batches).where(batches.c.id == batch_id))
        owe_erasure(connection, now=erase_now)
