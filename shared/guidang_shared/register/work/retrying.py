"""Trying failed documents again, from where each one stopped."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, delete, select, update

from guidang_shared.documents import Rejected
from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.intake.documents import decode_item
from guidang_shared.register.review.events import log_event
from guidang_shared.register.review.loading import id_pages
from guidang_shared.register.schema import batches, documents, originals, results
from guidang_shared.register.work.bundles import add_bundles, new_bundle, next_turn
from guidang_shared.register.work.reopening import drop_results, reopen
from guidang_shared.register.work.results import count_in_batch

# Each takes several statements, and intake waits for the transaction.
_FILES_AT_ONCE = 100


def retry_failed(register: Register, task_id: str, by: str) -> int:
    """Retry a failed document, or those of a batch. A row that was read and is bad stays failed."""
    whole_batch = ids.position_of(task_id) == 0
    first, last = ids.submission_range(task_id) if whole_batch else (task_id, task_id)
    failed = (results.c.state == "failed") & results.c.id.between(first, last)
    retried = reopen(register, failed) + _read_again(register, failed)
    if retried:
        batch_id = ids.at(task_id, 0)
        resume = update(batches).where(batches.c.id == batch_id, batches.c.open_until.is_(None))
        resume = resume.values(finished_at=None, **({"cancelled": False} if whole_batch else {}))
        with register.write() as connection:
            log_event(connection, "retry", by, task=task_id, records=retried)
            if connection.execute(resume).rowcount:
                count_in_batch(register, connection, batch_id)
    return retried


def _read_again(register: Register, failed: ColumnElement[bool]) -> int:
    retried = 0
    for page in id_pages(register, failed, _FILES_AT_ONCE):
        if not (roles := _unread_files(register, page)):
            continue
        with register.write() as connection:
            dropped = drop_results(connection, failed & results.c.id.in_(roles))
            for batch_id, row_ids in dropped.items():
                for row_id in row_ids:
                    _queue_file(register, connection, batch_id, row_id, roles[row_id])
                retried += len(row_ids)
    return retried


def _unread_files(register: Register, page: Sequence[str]) -> dict[str, str]:
    """The rows that stand for a file or scan, with the role that did not get through it."""
    rejected = select(documents.c.id, documents.c.content)
    rejected = rejected.where(documents.c.id.in_(page), documents.c.rejected)
    with register.read() as connection:
        rows = connection.execute(rejected).all()
        # A file goes when one of its rows' records is deleted.
        files = originals.c.id.in_({ids.file_of(row_id) for row_id, _ in rows})
        stored = set(connection.scalars(select(originals.c.id).where(files)))
    return {
        row_id: item.retry_at
        for row_id, content in rows
        if ids.file_of(row_id) in stored
        if isinstance(item := decode_item(True, content), Rejected) and item.retry_at
    }


def _queue_file(
    register: Register, connection: Connection, batch_id: str | None, row_id: str, role: str
) -> None:
    if batch_id is None:
        add_bundles(connection, [new_bundle(row_id, role)])
        return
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
