"""Trying failed documents again, from where each one stopped."""

from sqlalchemy import ColumnElement, Connection, delete, select, update

from guidang_shared.documents import Rejected
from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.intake.documents import decode_item
from guidang_shared.register.schema import batches, documents, records, results
from guidang_shared.register.work.bundles import add_bundles, new_bundle, next_turn
from guidang_shared.register.work.reopening import live_batch, reopen
from guidang_shared.register.work.results import count_in_batch

_PAGE_ROWS = 1_000


def retry_failed(register: Register, task_id: str) -> int:
    """Retry a failed document, or those of a batch. A row that was read and is bad stays failed."""
    whole_batch = ids.position_of(task_id) == 0
    first, last = ids.submission_range(task_id) if whole_batch else (task_id, task_id)
    failed = (results.c.state == "failed") & results.c.id.between(first, last)
    retried = reopen(register, failed) + _read_again(register, failed)
    if retried:
        changes = {"finished_at": None, **({"cancelled": False} if whole_batch else {})}
        batch_id = ids.at(task_id, 0)
        with register.write() as connection:
            if live_batch(connection, batch_id):
                connection.execute(update(batches).where(batches.c.id == batch_id).values(changes))
                count_in_batch(register, connection, batch_id)
    return retried


def _read_again(register: Register, failed: ColumnElement[bool]) -> int:
    rejected = select(documents.c.id, documents.c.content).where(failed, documents.c.rejected)
    rejected = rejected.join(results, results.c.id == documents.c.id).order_by(documents.c.id)
    retried, after = 0, ""
    while True:
        with register.read() as connection:
            page = connection.execute(
                rejected.where(documents.c.id > after).limit(_PAGE_ROWS)
            ).all()
        if not page:
            return retried
        after = page[-1].id
        for row_id, content in page:
            item = decode_item(True, content)
            if isinstance(item, Rejected) and item.retry_at:
                with register.write(durable=False) as connection:
                    retried += _queue_file(register, connection, row_id, item.retry_at)


def _queue_file(register: Register, connection: Connection, row_id: str, role: str) -> bool:
    drop = delete(results).where(results.c.id == row_id, results.c.state == "failed")
    if not connection.execute(drop).rowcount:
        return False
    connection.execute(delete(records).where(records.c.id == row_id))
    batch_id = ids.at(row_id, 0)
    in_batch = live_batch(connection, batch_id)
    if in_batch is None:
        add_bundles(connection, [new_bundle(row_id, role)])
    elif in_batch:
        work, counts = new_bundle(row_id, role, batch_id, next_turn(connection, role, batch_id)), {}
        if role == "reader":
            # The row stood for the unread rest of its file, and marks where to go on.
            connection.execute(delete(documents).where(documents.c.id == row_id))
            file_id = ids.file_of(row_id)
            already = ids.position_of(row_id) - ids.position_of(file_id)
            work = work.part(file_id, already, last_id=file_id)
            counts = {"total": -1, "unread_files": 1}
        add_bundles(connection, [work])
        count_in_batch(register, connection, batch_id, failed=-1, **counts)
    return True
