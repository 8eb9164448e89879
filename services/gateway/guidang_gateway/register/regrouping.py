"""Splitting, joining and reordering records: the same pages, as other items."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Row, delete, exists, insert, select, update

from guidang_gateway.record_pages import StoredPage
from guidang_gateway.register.decisions import Stale
from guidang_gateway.register.deletion import remove_records
from guidang_shared.documents import Document, Part, Source
from guidang_shared.errors import BadInput, Conflict
from guidang_shared.messages import say
from guidang_shared.records import Record, revision_of
from guidang_shared.register import ids
from guidang_shared.register.database import insert_rows
from guidang_shared.register.events import log_event
from guidang_shared.register.facts import lock_register
from guidang_shared.register.filing.disposals import check_unappraised, close_items, disposal_items
from guidang_shared.register.intake.files import StoredPart
from guidang_shared.register.intake.reading import sent_id
from guidang_shared.register.intake.records import chunk_of, insert_records, part_row
from guidang_shared.register.intake.stacks import forget_failures
from guidang_shared.register.review.changes import lock_records
from guidang_shared.register.review.loading import load_records
from guidang_shared.register.schema import batches, files, idempotency_keys, parts, records, stacks
from guidang_shared.register.scope import Scope
from guidang_shared.register.work.bundles import add_bundles, new_bundle
from guidang_shared.register.work.results import count_in_batch
from guidang_shared.roles import Role


class NewItem(NamedTuple):
    """`inherited_ids` are those of the records whose first pages it has."""

    pages: list[StoredPage]
    asked_id: str | None
    inherited_ids: list[str]


def regroup(
    scope: Scope, revisions: Mapping[str, str], items: Sequence[NewItem], by: str,
    confirm_reviewed: bool,
) -> list[str]:  # fmt: skip
    """Replace the records by the items, which are read and appraised anew. Returns their ids."""
    with scope.write() as connection:
        lock_register(connection)  # Numbering and deleting take the same lock.
        old = _as_seen(lock_records(connection, scope, list(revisions)), revisions)
        check_unappraised(connection, records.c.id.in_(revisions))
        reviewed = _check_replaceable(old, confirm_reviewed)
        close_items(connection, "regrouped", disposal_items.c.record_id.in_(revisions))
        uploads = _uploads(connection, {page.file_id for item in items for page in item.pages})
        batch_ids = sorted({upload.batch_id for upload in uploads.values() if upload.batch_id})
        homes = dict(
            connection.execute(
                select(records.c.id, records.c.batch_id).where(records.c.id.in_(revisions))
            ).all()
        )
        forget_failures(connection, list(revisions))
        for record_id, batch_id in homes.items():
            remove_records(scope.register, connection, batch_id, records.c.id == record_id)
        new_ids = _ids_for(connection, uploads, items)
        # A replay must not answer with an id that has gone, and an undoing brings one back.
        theirs = idempotency_keys.c.task_id.in_([*revisions, *new_ids])
        is_gone = idempotency_keys.c.task_id.not_in(new_ids)
        connection.execute(update(idempotency_keys).where(theirs).values(deleted=is_gone))
        for record_id, item in zip(new_ids, items, strict=True):
            _add(scope, connection, record_id, uploads[item.pages[0].file_id], _parts(item.pages))
        for batch_id in batch_ids:
            added = sum(uploads[item.pages[0].file_id].batch_id == batch_id for item in items)
            if added:
                reopened = update(batches).where(batches.c.id == batch_id).values(finished_at=None)
                connection.execute(reopened)
                count_in_batch(scope.register, connection, batch_id, total=added)
        log_event(
            connection, scope.fonds, "regroup", by, before=list(revisions), after=new_ids,
            reviewed=reviewed,
        )  # fmt: skip
    return new_ids


def check_unchanged(scope: Scope, revisions: Mapping[str, str]) -> None:
    """Before their pages are looked up, which a colleague may have moved."""
    with scope.read() as connection:
        _as_seen(load_records(connection, scope, list(revisions)), revisions)


def _as_seen(present: Mapping[str, Record], revisions: Mapping[str, str]) -> list[Record]:
    seen = {key: one for key, one in present.items() if revision_of(one) == revisions[key]}
    if stale := sorted(revisions.keys() - seen.keys()):
        cause = say(
            "regrouped_meanwhile",
            "{count} of the records have changed or been deleted since they were read, such as "
            "{id}; no page was moved", count=len(stale), id=stale[0],
        )  # fmt: skip
        raise Stale(cause, stale)
    return list(seen.values())


def _check_replaceable(old: Sequence[Record], is_confirmed: bool) -> int:
    """Returns how many a person has decided."""
    if codes := [one.archival_code for one in old if one.archival_code]:
        raise Conflict(
            "regrouping_numbered", "The record {code} is numbered, so its pages stay as they are",
            code=codes[0],
        ).with_members(code="numbered", records=len(codes))  # fmt: skip
    reviewed = sum(one.decided is not None for one in old)
    if reviewed and not is_confirmed:
        raise Conflict(
            "regrouping_reviewed",
            "A person has decided {records:,} of the records; to lose those decisions and regroup "
            "the pages, send `confirm_reviewed`", records=reviewed,
        ).with_members(code="reviewed", records=reviewed)  # fmt: skip
    return reviewed


def _uploads(connection: Connection, file_ids: set[str]) -> dict[str, Row]:
    these = select(files, batches.c.example, batches.c.state.label("batch_state"))
    these = these.outerjoin(batches, batches.c.id == files.c.batch_id)
    found = {row.id: row for row in connection.execute(these.where(files.c.id.in_(file_ids)))}
    # The ids after a file's last record are free only once it has been read to its end.
    if len(found) < len(file_ids) or any(
        row.state != "read" or row.batch_state not in (None, "sealed") for row in found.values()
    ):
        raise Conflict(
            "file_unfinished", "The file has not been read to its end; wait, or retry it"
        )
    if len({bool(row.example) for row in found.values()}) > 1:
        raise BadInput("example_joined", "A practice record cannot be joined to a real one")
    return found


def _ids_for(
    connection: Connection, uploads: Mapping[str, Row], items: Sequence[NewItem]
) -> list[str]:
    """Each gets the first that it wants, of those that are free and of its first page's upload."""
    given: dict[int, str] = {}
    wishes = [_wanted_ids(item, uploads[item.pages[0].file_id]) for item in items]
    for choice in range(max(map(len, wishes))):
        for at, item in enumerate(items):
            upload = uploads[item.pages[0].file_id]
            for wanted in wishes[at][choice : choice + 1] if at not in given else ():
                # A lone file's record has the file's id, which its count leaves out.
                is_own = (
                    upload.id
                    <= wanted
                    < ids.shifted(upload.id, upload.rows_read + (not upload.batch_id))
                )
                is_taken = select(exists().where(records.c.id == wanted))
                if is_own and wanted not in given.values() and not connection.scalar(is_taken):
                    given[at] = wanted
    return [
        given.get(at) or _new_id(connection, uploads[item.pages[0].file_id])
        for at, item in enumerate(items)
    ]


def _wanted_ids(item: NewItem, upload: Row) -> list[str]:
    # What was sent with a lone file goes with the file's id, so that one comes first.
    inherited = sorted(
        item.inherited_ids, key=lambda one: bool(upload.batch_id) or one != upload.id
    )
    return [item.asked_id, *inherited] if item.asked_id else inherited


def _new_id(connection: Connection, upload: Row) -> str:
    counted = update(files).where(files.c.id == upload.id).values(rows_read=files.c.rows_read + 1)
    count = connection.scalars(counted.returning(files.c.rows_read)).one()
    if count >= ids.MAX_ROWS:
        raise Conflict("file_full", "The file has too many records to be given another")
    return ids.shifted(upload.id, count - bool(upload.batch_id))


def _parts(pages: Sequence[StoredPage]) -> list[StoredPart]:
    """Pages that follow one another in a file are one part."""
    found: list[StoredPart] = []
    for file_id, name, number, role in pages:
        first = number or 1
        if (
            found
            and number
            and found[-1] == (file_id, Part(name, found[-1].part.first_page, number - 1, role))
        ):
            first = found.pop().part.first_page
        found.append(StoredPart(file_id, Part(name, first, number, role)))
    return found


def _add(
    scope: Scope, connection: Connection, record_id: str, upload: Row, own: Sequence[StoredPart]
) -> None:
    """A stack with no grouping is one item of exactly these parts. It goes ahead of all batches."""
    work = new_bundle(scope.fonds, Role.OCR, upload.batch_id, 0, upload.id).run(record_id, 1)
    source_id = sent_id(upload) if record_id == upload.id else None
    waiting = Document(source_id, source=Source(own[0].part.file))
    insert_records(connection, [(work, upload.owner, chunk_of(waiting))])
    connection.execute(delete(parts).where(parts.c.record_id == record_id))
    insert_rows(connection, parts, [part_row(record_id, at, *one) for at, one in enumerate(own, 1)])
    connection.execute(insert(stacks).values(record_id=record_id))
    add_bundles(connection, [work])
