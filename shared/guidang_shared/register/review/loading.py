"""Loading finished records as they stand now, by id or a page at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy import Column, ColumnElement, Connection, select

from guidang_shared.documents import Document, Rejected
from guidang_shared.records import Record, decode_record, under_name
from guidang_shared.register.database import among
from guidang_shared.register.intake.records import decode_item
from guidang_shared.register.schema import categories, fingerprints, records, result_json, results
from guidang_shared.register.scope import Scope
from guidang_shared.register.work.bundles import Bundle

PAGE_ROWS = 500
# Many pages, since a condition such as being a copy takes a scan of all the results.
_IDS_AT_ONCE = 50_000


class Entry(NamedTuple):
    """A record as the register has it: its result as JSON, or the bundle that it waits in."""

    id: str
    record: bytes | None
    item: Document | Rejected | None
    bundle: Bundle | None


def _finished(
    connection: Connection, scope: Scope, record_ids: Sequence[str], *columns: Column[Any]
) -> Sequence[Any]:
    """Rows of an id, these columns of `records`, and the arguments of `current_record`."""

    # Not joins, for which PostgreSQL would read the whole of each table.
    def its(column: Column[Any]) -> ColumnElement[Any]:
        return select(column).where(column.table.c.id == result_json.c.id).scalar_subquery()

    wanted = select(result_json.c.id, *map(its, columns), *RECORD_COLUMNS).where(
        among(connection, result_json.c.id, record_ids), its(results.c.fonds_id) == scope.fonds
    )
    return connection.execute(wanted).all()


def load_records(
    connection: Connection, scope: Scope, record_ids: Sequence[str]
) -> dict[str, Record]:
    """In the order asked, without those that have no result at the moment."""
    rows = _finished(connection, scope, record_ids)
    found = {key: current_record(*stored) for key, *stored in rows}
    return {key: decode_record(found[key]) for key in record_ids if key in found}


def load_entries(connection: Connection, scope: Scope, record_ids: Sequence[str]) -> list[Entry]:
    """As `load_records`, with each one's document."""
    rows = _finished(connection, scope, record_ids, records.c.rejected, records.c.content)
    found = {
        key: Entry(key, current_record(*stored), decode_item(rejected, content), None)
        for key, rejected, content, *stored in rows
    }
    return [found[key] for key in record_ids if key in found]


def title_or_id(connection: Connection, record_id: str) -> str:
    """What a message calls a record."""
    return connection.scalar(select(results.c.title).where(results.c.id == record_id)) or record_id


def id_pages(
    scope: Scope, condition: ColumnElement[bool], size: int = PAGE_ROWS
) -> Iterator[Sequence[str]]:
    """The results that meet a condition, in input order. No connection is held between pages."""
    matching = select(results.c.id).where(scope.holds(results), condition)
    matching = matching.order_by(results.c.id).limit(_IDS_AT_ONCE)
    after = ""
    while True:
        with scope.read() as connection:
            found = connection.scalars(matching.where(results.c.id > after)).all()
        yield from (found[start : start + size] for start in range(0, len(found), size))
        if len(found) < _IDS_AT_ONCE:
            return
        after = found[-1]


def entry_pages(scope: Scope, condition: ColumnElement[bool]) -> Iterator[list[Entry]]:
    for page in id_pages(scope, condition):
        with scope.read() as connection:
            entries = load_entries(connection, scope, page)
        yield entries


_earlier, _its_result = fingerprints.alias(), results.c.id == result_json.c.id
_NEW_NAME = select(categories.c.name).where(
    categories.c.renamed,
    categories.c.fonds_id == results.c.fonds_id,
    categories.c.id == results.c.category_id,
    _its_result,
)
_SAME_KEY = [
    _earlier.c[name]
    == select(fingerprints.c[name])
    .where(fingerprints.c.id == result_json.c.id)
    .correlate(result_json)
    .scalar_subquery()
    for name in ("fonds_id", "key")
]
_HAS_ANSWER = select(results.c.category_id).where(results.c.id == _earlier.c.id)
_FIRST_COPY = (
    select(_earlier.c.id)
    .where(*_SAME_KEY, _earlier.c.id < result_json.c.id)
    .where(_HAS_ANSWER.scalar_subquery().is_not(None))
    .order_by(_earlier.c.id)
    .limit(1)
)

# The arguments of `current_record`, to be selected from `result_json`.
RECORD_COLUMNS = (
    result_json.c.content,
    _NEW_NAME.correlate(result_json).scalar_subquery(),
    _FIRST_COPY.correlate(result_json).scalar_subquery(),
)


def current_record(content: bytes, category: str | None, first_copy: str | None) -> bytes:
    """The stored JSON, under its category's present name and with its `duplicate_of`."""
    if not (category or first_copy) or (record := decode_record(content)).category is None:
        return content
    answer = record.category
    if category:
        answer = under_name(answer, category, answer.category_id)
    return msgspec.json.encode(replace(record, category=answer, duplicate_of=first_copy))
