"""Giving records their archival codes."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Text,
    and_,
    delete,
    exists,
    false,
    func,
    or_,
    select,
    true,
)

from guidang_shared.register.database import Register, insert_rows
from guidang_shared.register.review.rewriting import chunks, lock_records, rewrite
from guidang_shared.register.review.search import STATUSES, Filter
from guidang_shared.register.schema import facts, numbers, originals, results, series
from guidang_shared.review.archival_codes import CodePattern, Place
from guidang_shared.review.verdicts import verdict_of

_row = results.c
_UNNUMBERED = _row.archival_code.is_(None) & _row.category.is_not(None)
_BY_DATE = func.coalesce(_row.date, "9"), _row.id
_SAMPLES = 3
# The part of an id that all rows of one uploaded file share.
_FILE_CHARS = 21


class Plan(Struct, frozen=True):
    """What numbering would do. The other counts are of records that it would pass over."""

    ready: int
    doubtful: int
    duplicates: int
    without_year: int
    without_period: int
    first_codes: list[str]


def _copies() -> Select[str]:
    """The files of which an earlier upload gave records. One that could not be read is no rival."""
    earlier, its = originals.alias(), results.alias()
    end = func.substr(earlier.c.id, 1, _FILE_CHARS, type_=Text) + "FFFFF"
    gave_records = exists().where(its.c.id.between(earlier.c.id, end), its.c.category.is_not(None))
    same = exists().where(earlier.c.sha256 == originals.c.sha256, earlier.c.id < originals.c.id)
    copies = select(func.substr(originals.c.id, 1, _FILE_CHARS, type_=Text))
    return copies.where(originals.c.duplicate_of.is_not(None), same.where(gave_records))


def _obstacles(pattern: CodePattern) -> list[ColumnElement[bool]]:
    """In the order of Plan's counts."""
    # A file sent twice would be numbered twice, unless a person has said that it is wanted.
    duplicate = _row.decision.is_(None) & func.substr(_row.id, 1, _FILE_CHARS).in_(_copies())
    return [
        STATUSES["doubtful"],
        duplicate,
        func.coalesce(_row.date, "") < "0001" if "year" in pattern.parts else false(),
        _row.period.is_(None) if "period" in pattern.parts else false(),
    ]


def _ready(pattern: CodePattern, which: Filter) -> ColumnElement[bool]:
    return and_(which.condition(), _UNNUMBERED, ~or_(*_obstacles(pattern)))


def plan_numbering(register: Register, pattern: CodePattern, which: Filter) -> Plan:
    counted, clear = [], and_(true())
    for obstacle in _obstacles(pattern):
        counted.append(func.count().filter(clear & obstacle))
        clear &= ~obstacle
    totals = select(func.count(), *counted).where(which.condition(), _UNNUMBERED)
    first = select(_row.date, _row.period, _row.category).where(_ready(pattern, which))
    with register.read() as connection:
        row: Any = connection.execute(totals).one()
        samples = connection.execute(first.order_by(*_BY_DATE).limit(_SAMPLES))
        names = [pattern.series(Place.of(*sample)) for sample in samples]
        codes = list(map(pattern.code, names, _next_items(connection, names)))
    total, doubtful, duplicates, no_year, no_period = row
    ready = total - doubtful - duplicates - no_year - no_period
    return Plan(ready, doubtful, duplicates, no_year, no_period, codes)


def assign_codes(
    register: Register, pattern: CodePattern, which: Filter
) -> Iterator[tuple[int, int]]:
    """Number what is ready, by date, after each series' last item. Yields (numbered, of)."""
    ready = _ready(pattern, which)
    with register.read() as connection:
        record_ids = connection.scalars(select(_row.id).where(ready).order_by(*_BY_DATE)).all()
    numbered = 0
    for chunk in chunks(record_ids):
        with register.write() as connection:
            numbered += _number(connection, pattern, chunk, ready)
        yield numbered, len(record_ids)


def _number(
    connection: Connection, pattern: CodePattern, chunk: Sequence[str], ready: ColumnElement[bool]
) -> int:
    # One numbering at a time: a series that does not exist yet has no row to lock.
    connection.execute(select(facts).where(facts.c.name == "register_id").with_for_update())
    found = list(lock_records(connection, chunk, ready).values())
    places = [Place.of(one.date, one.period, one.category) for one in map(verdict_of, found)]
    names = [pattern.series(place) for place in places]
    items = _next_items(connection, names)
    rows, numbered = [], []
    for record, place, name, item in zip(found, places, names, items, strict=True):
        code = pattern.code(name, item)
        rows.append((record.id, code, place.year, place.period, name, item))
        numbered.append(replace(record, archival_code=code))
    insert_rows(connection, numbers, rows)
    rewrite(connection, numbered)
    connection.execute(delete(series).where(series.c.name.in_(set(names))))
    insert_rows(connection, series, list(dict(zip(names, items, strict=True)).items()))
    return len(found)


def _next_items(connection: Connection, names: list[str]) -> list[int]:
    known = select(series.c.name, series.c.last_item).where(series.c.name.in_(set(names)))
    last = dict(connection.execute(known).all())
    items = []
    for name in names:
        last[name] = last.get(name, 0) + 1
        items.append(last[name])
    return items
