"""Trying failed records again, from where each one stopped."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Row,
    case,
    delete,
    exists,
    func,
    null,
    select,
    update,
)

from guidang_shared.register import ids
from guidang_shared.register.events import log_event
from guidang_shared.register.feed import note_changes
from guidang_shared.register.intake.stacks import forget_failures
from guidang_shared.register.review.loading import id_pages
from guidang_shared.register.review.search import Filter
from guidang_shared.register.schema import batches, files, records, result_json, results, stacks
from guidang_shared.register.scope import Scope
from guidang_shared.register.work.bundles import (
    LOT_CHARS,
    Bundle,
    add_bundles,
    new_bundle,
    next_turn,
)
from guidang_shared.register.work.results import count_in_batch
from guidang_shared.roles import Role

_STOPPED_ITS_FILE = exists().where(
    files.c.id == records.c.file_id, files.c.failure_id == records.c.id, files.c.state == "failed"
)
_NEEDS_OCR = exists().where(stacks.c.record_id == records.c.id)
# Null for a row that was read and is bad.
RESUME_AT = case(
    (_STOPPED_ITS_FILE, Role.READER.value),
    (_NEEDS_OCR, Role.OCR.value),
    (~records.c.rejected, Role.SEGMENTER.value),
    else_=null(),
)
_CHARS = func.length(records.c.content, type_=Integer) // 3
_STOPPED = select(
    records.c.id, records.c.batch_id, records.c.file_id, RESUME_AT.label("role"),
    _CHARS.label("chars"),
).order_by(records.c.id)  # fmt: skip


def retry_failed(scope: Scope, task_id: str, by: str) -> int:
    """Retry a failed record, or those of a batch. Returns how many."""
    scope, retried = scope._replace(owner=None), 0
    with scope.read() as connection:
        record = connection.execute(_STOPPED.where(records.c.id == task_id)).first()
    which = results.c.id == task_id if record else Filter(batch=task_id).condition(scope)
    failed = which & (results.c.state == "failed")
    for page in id_pages(scope, failed):
        with scope.write() as connection:
            retried += _reopen(scope, connection, failed, page)
    if retried:
        batch_id = record.batch_id if record else task_id
        resume = update(batches).where(batches.c.id == batch_id, batches.c.state == "sealed")
        stays_cancelled = batches.c.cancelled & (batches.c.failed > 0) if record else False
        resume = resume.values(finished_at=None, cancelled=stays_cancelled)
        with scope.write() as connection:
            log_event(connection, scope.fonds, "retry", by, task=task_id, records=retried)
            if connection.execute(resume).rowcount:
                count_in_batch(scope.register, connection, batch_id)
    return retried


def _reopen(
    scope: Scope, connection: Connection, failed: ColumnElement[bool], page: Sequence[str]
) -> int:
    """Drop the results of a lone record or of some of one batch, and queue them."""
    rows = connection.execute(_STOPPED.where(records.c.id.in_(page))).all()
    stopped = {row.id: row for row in rows if row.role}
    drop = delete(results).where(failed, results.c.id.in_(stopped)).returning(results.c.id)
    if not (keys := sorted(connection.scalars(drop))):
        return 0
    connection.execute(delete(result_json).where(result_json.c.id.in_(keys)))
    batch_id = stopped[keys[0]].batch_id
    its_state = select(batches.c.state).where(batches.c.id == batch_id).with_for_update()
    if batch_id and connection.scalar(its_state) != "sealed":
        return 0  # It is being deleted.
    by_role = defaultdict(list)
    for key in keys:
        by_role[Role(stopped[key].role)].append(stopped[key])
    for role, own in by_role.items():
        work = _bundles(new_bundle(scope.fonds, role, batch_id), own)
        turn = next_turn(connection, role, batch_id) if batch_id else 0
        add_bundles(connection, [replace(one, turn=turn + at) for at, one in enumerate(work)])
    forget_failures(connection, [row.id for row in by_role[Role.OCR]])
    unread = [row.file_id for row in by_role[Role.READER]]
    again = update(files).where(files.c.id.in_(unread))
    connection.execute(again.values(state="unread", failure_id=None))
    if batch_id:
        # These only told why the rest of a file was missing.
        told = [row.id for row in by_role[Role.READER]]
        note_changes(connection, "deleted", records.c.id.in_(told))
        connection.execute(delete(records).where(records.c.id.in_(told)))
        counts = {"failed": -len(keys), "total": -len(unread), "unread_files": len(unread)}
        count_in_batch(scope.register, connection, batch_id, **counts)
    return len(keys)


def _bundles(work: Bundle, stopped: Sequence[Row]) -> list[Bundle]:
    """One for each file or stack, and for each run of documents that fits a lot."""
    if work.role == Role.READER and work.batch_id:
        return [replace(work, file_id=row.file_id) for row in stopped]
    runs: list[Bundle] = []
    for row in stopped:
        last = runs[-1] if runs and work.role == Role.SEGMENTER else None
        if last and ids.shifted(last.last_id, 1) == row.id and last.chars + row.chars <= LOT_CHARS:
            runs[-1] = last.run(last.first_id, last.size + 1, chars=last.chars + row.chars)
        else:
            runs.append(work.run(row.id, 1, chars=row.chars, file_id=row.file_id))
    return runs
