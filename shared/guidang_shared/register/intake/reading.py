"""Entering records in the register, whether they were posted or read from a file."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import msgspec
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, Row, bindparam, delete, select, update

from guidang_shared.documents import Document, Rejected, Source
from guidang_shared.messages import Message
from guidang_shared.records import Record, failed_record
from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.intake.records import Chunk, chunk_of, in_chunks, insert_records
from guidang_shared.register.intake.sheets import PlacedReport, store_reports
from guidang_shared.register.intake.stacks import NewStack, add_stack
from guidang_shared.register.schema import bundles, files, parts, records
from guidang_shared.register.work.bundles import (
    Bundle,
    add_bundles,
    next_turn,
    read_bundles,
)
from guidang_shared.register.work.leases import close_lease
from guidang_shared.register.work.results import count_in_batch, count_results, insert_results
from guidang_shared.roles import Role

_HELD = select(bundles).where(bundles.c.lease == bindparam("token")).with_for_update()
_THE_FILE = files.c.id == bindparam("file_id")
_ADVANCE = update(files).where(_THE_FILE).returning(files)
_ADVANCE = _ADVANCE.values(rows_read=files.c.rows_read + bindparam("count"))

Item = TypeVar("Item", bound=Document | Rejected)


def enter_rows(connection: Connection, owner: str, chunk: Chunk, work: Bundle) -> list[Record]:
    """Store the rows as the run of `work`, and queue it. Returns the results of the bad ones."""
    insert_records(connection, [(work, owner, chunk)])
    failed = [
        failed_record(ids.shifted(work.first_id, at), item)
        for at, item in enumerate(chunk.items)
        if isinstance(item, Rejected)
    ]
    insert_results(connection, [(work, failed)])
    if len(failed) < len(chunk.items):
        add_bundles(connection, [replace(work, chars=chunk.chars)])
    return failed


def add_rows_read(register: Register, token: str, read: Sequence[tuple[str, Chunk]]) -> bool:
    """Append rows to files of one batch, by their ids. False if the lease has passed on."""
    with register.write(durable=False) as connection:
        held = _held_files(connection, token)
        if not (kept := [(held[key], chunk) for key, chunk in read if key in held]):
            return False
        batch_id, role = kept[0][0].batch_id or "", Role.READER.to(Role.SEGMENTER)
        turn, total, failed = next_turn(connection, role, batch_id), 0, 0
        for file, chunk in kept:
            owner, work = _advance(connection, file, len(chunk.items))
            total += work.size
            failed += len(enter_rows(connection, owner, chunk, replace(work, role=role, turn=turn)))
        count_in_batch(register, connection, batch_id, total=total, failed=failed)
    return len(kept) == len(read)


def add_stack_read(register: Register, token: str, file_id: str, stack: NewStack) -> bool:
    """Append a stack found in a batch's file, and queue it for OCR."""
    with register.write(durable=False) as connection:
        if not (file := _held_files(connection, token).get(file_id)):
            return False
        add_stack(connection, *_advance(connection, file, stack.most_items), stack)
        count_in_batch(register, connection, file.batch_id or "", total=1)
    return True


def _held_files(connection: Connection, token: str) -> dict[str | None, Bundle]:
    """Locked, so that the lease cannot pass on before the transaction ends."""
    return {one.file_id: one for one in read_bundles(connection.execute(_HELD, {"token": token}))}


def _advance(connection: Connection, file: Bundle, count: int) -> tuple[str, Bundle]:
    """Count a file's next rows as read, so that none is added twice. Returns owner and run."""
    row = connection.execute(_ADVANCE, {"file_id": file.file_id, "count": count}).one()
    return row.owner, file.run(ids.shifted(row.id, row.rows_read - count), count)


def finish_files(
    register: Register, token: str, reports: Mapping[str, Sequence[PlacedReport]] = {}
) -> None:
    """Count a lot's files, all of one batch, as read. `reports` are by the file's id."""
    with register.write() as connection:
        if lot := close_lease(connection, token):
            for file in _set_state(connection, lot, "read"):
                if file.id in reports:
                    store_reports(connection, file.id, file.rows_read, reports[file.id])
            count_in_batch(register, connection, lot[0].batch_id or "", unread_files=-len(lot))


def _set_state(
    connection: Connection, lot: Sequence[Bundle], state: str, failure_id: str | None = None
) -> Sequence[Row]:
    change = update(files).where(files.c.id.in_([bundle.file_id for bundle in lot]))
    change = change.values(state=state, failure_id=failure_id)
    return connection.execute(change.returning(files)).all()


def fail_reading(register: Register, connection: Connection, file: Bundle, error: Message) -> None:
    """A lone file's or a stack's record fails, and a batch's file gets a last one that does."""
    if file.first_id:
        its_parts = select(parts.c.name).where(parts.c.record_id == file.first_id)
        name = connection.scalar(its_parts.order_by(parts.c.position))
        return _fail(register, connection, file, Rejected(error, source=Source(name)))
    stored = connection.execute(select(files).where(_THE_FILE), {"file_id": file.file_id}).one()
    failure = Rejected(error, source=Source(stored.name))
    work = file.run(ids.shifted(stored.id, stored.rows_read), 1)
    enter_rows(connection, stored.owner, chunk_of(failure), work)
    _set_state(connection, [file], "failed", work.first_id)
    return count_in_batch(register, connection, stored.batch_id, total=1, failed=1, unread_files=-1)


def give_up_reading(connection: Connection, batch_id: str, failure_id: str) -> None:
    """If it is the failure that stands for the rest of a batch's file, the file ends there."""
    stopped = files.c.failure_id == failure_id, files.c.state == "failed"
    ended = update(files).where(files.c.batch_id == batch_id, *stopped)
    # The id of a failure is not given again.
    ended = ended.values(state="read", failure_id=None, rows_read=files.c.rows_read + 1)
    for file in connection.execute(ended.returning(files.c.id, files.c.rows_read)).all():
        store_reports(connection, file.id, file.rows_read - 1, [])


def finish_documents(register: Register, token: str, items: Sequence[Document | Rejected]) -> None:
    """Put what was read in the place of a lone file's or a stack's record, and queue it."""
    # A failure is a result. A document can be read again until its result is flushed.
    with register.write(durable=isinstance(items[0], Rejected)) as connection:
        for bundle in close_lease(connection, token):
            if len(items) == 1 and isinstance(items[0], Rejected):
                _fail(register, connection, bundle, items[0])
            else:
                _fill_in(register, connection, bundle, items)


def _fill_in(
    register: Register, connection: Connection, bundle: Bundle, items: Sequence[Document | Rejected]
) -> None:
    file = connection.execute(select(files).where(_THE_FILE), {"file_id": bundle.file_id}).one()
    if file.id == bundle.first_id:
        items = [_with_form_fields(item, file.form_fields) for item in items]
    # Only a person's arrangement has parts in other uploads, and it stays one item.
    its_parts = parts.c.record_id == bundle.first_id
    elsewhere = select(parts.c.position, parts.c.file_id).where(
        its_parts, parts.c.file_id != file.id
    )
    foreign = connection.execute(elsewhere).all()
    connection.execute(delete(records).where(records.c.id == bundle.first_id))
    assert bundle.role
    role, count, finished = bundle.role.to(Role.SEGMENTER), 0, []
    for chunk in in_chunks(items):
        turn = next_turn(connection, role, bundle.batch_id) if bundle.batch_id else 0
        work = bundle.run(
            ids.shifted(bundle.first_id, count), len(chunk.items), role=role, turn=turn
        )
        finished.append((work, enter_rows(connection, file.owner, chunk, work)))
        count += work.size
    for position, file_id in foreign:
        moved = update(parts).where(its_parts, parts.c.position == position)
        connection.execute(moved.values(file_id=file_id))
    if bundle.batch_id:
        count_in_batch(register, connection, bundle.batch_id, total=count - 1)
    count_results(register, connection, [one for one in finished if one[1]])
    if bundle.role == Role.READER:
        _set_state(connection, [bundle], "read")


def _fail(register: Register, connection: Connection, bundle: Bundle, failure: Rejected) -> None:
    """The record keeps its parts, and a stack its recognised pages, for when it is retried."""
    connection.execute(delete(bundles).where(bundles.c.first_id == bundle.first_id))
    sent = connection.scalar(select(files.c.form_fields).where(files.c.id == bundle.first_id))
    failure = _with_form_fields(failure, sent)
    this = update(records).where(records.c.id == bundle.first_id)
    connection.execute(this.values(rejected=True, content=msgspec.json.encode(failure)))
    finished = [(bundle, [failed_record(bundle.first_id, failure)])]
    insert_results(connection, finished)
    count_results(register, connection, finished)
    if bundle.role == Role.READER:
        _set_state(connection, [bundle], "failed", bundle.first_id)


def _with_form_fields(item: Item, sent: bytes | None) -> Item:
    given = msgspec.json.decode(sent or b"{}", type=Document)
    if isinstance(item, Rejected):
        return replace(item, id=given.id or item.id, metadata=given.metadata)
    fields = {name: value for name, value in asdict(given).items() if value}
    if item.metadata and given.metadata:
        fields["metadata"] = item.metadata | given.metadata
    return replace(item, **fields)


def sent_id(file: Row) -> str | None:
    """The sender's own id, of a lone file."""
    return _with_form_fields(Document(), file.form_fields).id


def pass_to_ocr(register: Register, token: str, stack: NewStack) -> None:
    """For a lone file that turns out to be a scan."""
    with register.write(durable=False) as connection:
        for work in close_lease(connection, token):
            (file,) = _set_state(connection, [work], "read")
            connection.execute(delete(records).where(records.c.id == work.first_id))
            add_stack(connection, file.owner, work, stack, sent_id(file))
