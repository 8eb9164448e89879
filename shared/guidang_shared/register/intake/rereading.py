"""Reading one sheet again, into the batch that it came in."""

import msgspec
from sqlalchemy import Connection, func, select, update

from guidang_shared.errors import Conflict, NotFound
from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.deletion import Deletion, plan_deletion, remove_documents
from guidang_shared.register.facts import lock_register
from guidang_shared.register.intake.sheets import (
    StoredSheet,
    find_sheet,
    is_being_read,
    unfinished_sheet,
)
from guidang_shared.register.review.events import log_event
from guidang_shared.register.schema import batches, documents, results, sheets
from guidang_shared.register.work.bundles import add_bundles, new_bundle, next_turn
from guidang_shared.register.work.results import count_in_batch
from guidang_shared.sheet_reports import SheetChoice, SheetReport


def read_again(
    register: Register, sheet_id: str, choice: SheetChoice, records: int, by: str,
    confirm_reviewed: bool,
) -> None:  # fmt: skip
    """Remove the sheet's records and queue its file, in one transaction.

    The `records` to come get fresh ids, after the file's others. Asking twice does nothing more.
    """
    batch_id = ids.at(sheet_id, 0)
    with register.write() as connection:
        lock_register(connection)  # Numbering and deleting take the same lock.
        sheet = find_sheet(connection, batch_id, sheet_id)
        if sheet.choice == choice and sheet.report.state != "failed":
            return
        _check_at_rest(connection, sheet)
        old = plan_deletion(connection, *sheet.id_range)
        _check_replaceable(old, confirm_reviewed)
        start = _ids_used(connection, sheet.file_id)
        if start + records >= ids.MAX_ROWS:
            raise Conflict("The file has too many rows to be read again: send the sheet by itself")
        _queue(register, connection, sheet.file_id, start)
        remove_documents(register, connection, *sheet.id_range)
        report = msgspec.json.encode(SheetReport(choice.file, choice.sheet, "reading"))
        this = update(sheets).where(sheets.c.id == sheet.id).values(start=start, stop=None)
        connection.execute(
            this.values(ids_used=start, choice=msgspec.json.encode(choice), report=report)
        )
        log_event(
            connection, "read_sheet_again", by, batch=batch_id, sheet=sheet.id,
            records=old.records, reviewed=old.reviewed,
        )  # fmt: skip


def _check_at_rest(connection: Connection, sheet: StoredSheet) -> None:
    first, last = sheet.id_range
    # While they are locked, nobody decides on the results or reopens them.
    its_results = select(results.c.id).where(results.c.id.between(first, last))
    finished = len(connection.scalars(its_results.with_for_update()).all())
    total = connection.scalar(select(func.count()).where(documents.c.id.between(first, last)))
    if finished != total or is_being_read(connection, sheet.file_id):
        raise Conflict("The file is still being read or classified; wait for it", code="busy")
    if (other := unfinished_sheet(connection, sheet.file_id)) and other.id != sheet.id:
        raise Conflict(
            "Another sheet of the file was cut short; retry the batch first", code="cut_short"
        )


def _check_replaceable(old: Deletion, is_confirmed: bool) -> None:
    if old.numbered:
        raise Conflict(
            f"{old.numbered:,} of the sheet's records have archival codes, so it cannot be read "
            "again",
            code="numbered", records=old.numbered,
        )  # fmt: skip
    if old.reviewed and not is_confirmed:
        raise Conflict(
            f"A person has decided {old.reviewed:,} of the sheet's records; to lose those "
            "decisions and read it again, send `confirm_reviewed`",
            code="reviewed", records=old.reviewed,
        )  # fmt: skip


def _ids_used(connection: Connection, file_id: str) -> int:
    """A reading that was cut short has records, but has not counted them."""
    counted = select(func.max(sheets.c.ids_used)).where(sheets.c.file_id == file_id)
    of_file = documents.c.id.between(*ids.file_range(file_id))
    last = connection.scalar(select(func.max(documents.c.id)).where(of_file)) or file_id
    return max(
        connection.scalar(counted) or 0, ids.position_of(last) - ids.position_of(file_id) + 1
    )


def _queue(register: Register, connection: Connection, file_id: str, start: int) -> None:
    """As a file whose bookmark stands at `start`, so that crashes and retries are as for any."""
    batch_id = ids.at(file_id, 0)
    sealed = update(batches).where(batches.c.id == batch_id, batches.c.open_until.is_(None))
    if not connection.execute(sealed.values(finished_at=None)).rowcount:
        raise NotFound(f"No batch {batch_id}")
    work = new_bundle(file_id, "reader", batch_id, next_turn(connection, "reader", batch_id))
    add_bundles(connection, [work.part(file_id, start, last_id=file_id)])
    count_in_batch(register, connection, batch_id, unread_files=1)
