"""Loading finished records, by id or a page at a time."""

from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, Connection, select

from guidang_shared.records import Record, decode_record
from guidang_shared.register.current import RECORD_COLUMNS, current_record
from guidang_shared.register.database import Register
from guidang_shared.register.intake.documents import decode_item
from guidang_shared.register.lookup import Entry
from guidang_shared.register.review.id_lists import among
from guidang_shared.register.schema import documents, records, results

PAGE_ROWS = 500
# Many pages, since a condition such as being a copy takes a scan of all the results.
_IDS_AT_ONCE = 50_000


def load_records(connection: Connection, record_ids: Sequence[str]) -> dict[str, Record]:
    """In the order asked, without those that have no result at the moment."""
    wanted = select(records.c.id, *RECORD_COLUMNS)
    wanted = wanted.where(among(connection, records.c.id, record_ids))
    found = {key: current_record(*stored) for key, *stored in connection.execute(wanted).all()}
    return {key: decode_record(found[key]) for key in record_ids if key in found}


def load_entries(connection: Connection, record_ids: Sequence[str]) -> list[Entry]:
    """As `load_records`, with each one's document."""
    # Not a join, for which PostgreSQL would read every document.
    its_own = documents.c.id == records.c.id
    item = [
        select(column).where(its_own).scalar_subquery()
        for column in (documents.c.rejected, documents.c.content)
    ]
    wanted = select(records.c.id, *item, *RECORD_COLUMNS).where(
        among(connection, records.c.id, record_ids)
    )
    found = {
        key: Entry(key, current_record(*stored), decode_item(rejected, content), None)
        for key, rejected, content, *stored in connection.execute(wanted).all()
    }
    return [found[key] for key in record_ids if key in found]


def id_pages(
    register: Register, condition: ColumnElement[bool], size: int = PAGE_ROWS
) -> Iterator[Sequence[str]]:
    """The results that meet a condition, in input order. No connection is held between pages."""
    matching = select(results.c.id).where(condition).order_by(results.c.id).limit(_IDS_AT_ONCE)
    after = ""
    while True:
        with register.read() as connection:
            found = connection.scalars(matching.where(results.c.id > after)).all()
        yield from (found[start : start + size] for start in range(0, len(found), size))
        if len(found) < _IDS_AT_ONCE:
            return
        after = found[-1]


def entry_pages(register: Register, condition: ColumnElement[bool]) -> Iterator[list[Entry]]:
    for page in id_pages(register, condition):
        with register.read() as connection:
            entries = load_entries(connection, page)
        yield entries
