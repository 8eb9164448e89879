"""Reading records and states."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, case, exists, null, select

from guidang_shared.documents import Document, Rejected
from guidang_shared.errors import NotFound
from guidang_shared.register import ids
from guidang_shared.register.batches import find_batch
from guidang_shared.register.current import RECORD_COLUMNS, current_record
from guidang_shared.register.database import Register
from guidang_shared.register.intake.documents import decode_item
from guidang_shared.register.schema import bundles, documents, events, records, results
from guidang_shared.register.work.bundles import UNSEALED, Bundle


class Entry(NamedTuple):
    """A document's place in the register: its record as JSON, or the bundle that it waits in."""

    id: str
    record: bytes | None
    item: Document | Rejected | None
    bundle: Bundle | None


_JOINED = documents.outerjoin(records, records.c.id == documents.c.id)
_UNLESS_FINISHED = case((records.c.id.is_(None), documents.c.content), else_=null())
_ENTRIES = {
    with_items: select(
        documents.c.id,
        documents.c.owner,
        documents.c.rejected,
        (documents.c.content if with_items else _UNLESS_FINISHED).label("item"),
        *RECORD_COLUMNS,
    ).select_from(_JOINED)
    for with_items in (True, False)
}
_ONE = {
    with_items: entries.where(documents.c.id == bindparam("id"))
    for with_items, entries in _ENTRIES.items()
}
_COVERING = (
    select(bundles)
    .where(bundles.c.first_id.between(bindparam("start"), bindparam("id")))
    .where(bundles.c.last_id >= bindparam("id"))
    .order_by(bundles.c.first_id.desc())
    .limit(1)
)
_PAGE_ROWS = 500


def find_entry(
    register: Register, document_id: str, owner: str | None = None, with_item: bool = False
) -> Entry:
    """With `owner`, another token's document is as good as unknown."""
    with register.read() as connection:
        while True:
            row = connection.execute(_ONE[with_item], {"id": document_id}).first()
            if row is None or owner not in (None, row.owner):
                raise NotFound(f"No document {document_id}")
            record = row.content and current_record(*row[4:])
            bundle = None if record else _covering(connection, document_id)
            # With neither, the result was committed between the two statements.
            if record or bundle or not _is_finished(connection, document_id):
                item = decode_item(row.rejected, row.item) if row.item else None
                return Entry(document_id, record, item, bundle)


def owner_of(register: Register, document_id: str) -> str | None:
    with register.read() as connection:
        return connection.scalar(select(documents.c.owner).where(documents.c.id == document_id))


def has_held_documents(register: Register) -> bool:
    deleted = exists().where(events.c.action.in_(("delete_batch", "delete_record")))
    with register.read() as connection:
        return bool(connection.scalar(select(deleted | exists().select_from(documents))))


def _is_finished(connection: Connection, document_id: str) -> bool:
    return bool(connection.scalar(select(exists().where(records.c.id == document_id))))


def _covering(connection: Connection, document_id: str) -> Bundle | None:
    row = connection.execute(
        _COVERING, {"start": ids.at(document_id, 0), "id": document_id}
    ).first()
    return Bundle(*row) if row else None


def batch_entries(register: Register, batch_id: str, with_items: bool = False) -> Iterator[Entry]:
    """In input order. No connection is held while the caller sends a page on.

    Raises NotFound if the batch is deleted meanwhile, so that a part never passes for the whole.
    """
    after, last = ids.submission_range(batch_id)
    entries = _ENTRIES[with_items].order_by(documents.c.id).limit(_PAGE_ROWS)
    while True:
        with register.read() as connection:
            page = entries.where(documents.c.id > after, documents.c.id <= last)
            rows = connection.execute(page).all()
        if not rows:
            find_batch(register, batch_id)
            return
        for document_id, _, rejected, item, content, category, first_copy in rows:
            record = content and current_record(content, category, first_copy)
            yield Entry(document_id, record, decode_item(rejected, item) if item else None, None)
        after = rows[-1].id


def find_states(
    register: Register, document_ids: Sequence[str], owner: str | None = None
) -> dict[str, str | Bundle]:
    """For each known id, the final state, or the bundle that it waits in."""
    known = select(documents.c.id, results.c.state).where(documents.c.id.in_(document_ids))
    known = known.outerjoin(results, results.c.id == documents.c.id)
    if owner:
        known = known.where(documents.c.owner == owner)
    with register.read() as connection:
        found = dict(connection.execute(known).all())
        waiting = {key: _covering(connection, key) for key, state in found.items() if not state}
        if None in waiting.values():
            found = dict(connection.execute(known).all())
    return {key: state or waiting.get(key) or "queued" for key, state in found.items()}


def finished_ids(
    register: Register, state: str, span: tuple[str, str], limit: int, owner: str | None = None
) -> list[str]:
    """Ids in a final state, after `span[0]` and up to `span[1]`."""
    page = select(results.c.id).where(results.c.id > span[0], results.c.id <= span[1])
    # Written into the statement, so that the planner can pick the index of failed rows.
    page = page.where(results.c.state == bindparam("state", state, literal_execute=True))
    if owner:
        page = page.join(documents, documents.c.id == results.c.id).where(
            documents.c.owner == owner
        )
    with register.read() as connection:
        return list(connection.scalars(page.order_by(results.c.id).limit(limit)))


def bundles_after(register: Register, span: tuple[str, str]) -> Iterator[Bundle]:
    """Unfinished work that reaches into a span of ids, in id order."""
    work = select(bundles).where(bundles.c.role != UNSEALED, bundles.c.last_id > span[0])
    work = work.where(bundles.c.first_id <= span[1]).order_by(bundles.c.first_id).limit(_PAGE_ROWS)
    after = span[0] and ids.at(span[0], 0)
    while True:
        with register.read() as connection:
            page = connection.execute(work.where(bundles.c.first_id > after)).all()
        if not page:
            return
        yield from (Bundle(*row) for row in page)
        after = page[-1].first_id


def unfinished_ids(
    register: Register, bundle: Bundle, after: str, owner: str | None = None
) -> list[str]:
    found = select(documents.c.id).where(documents.c.id.between(bundle.first_id, bundle.last_id))
    found = found.where(documents.c.id > after, ~exists().where(results.c.id == documents.c.id))
    if owner:
        found = found.where(documents.c.owner == owner)
    with register.read() as connection:
        return list(connection.scalars(found.order_by(documents.c.id)))
