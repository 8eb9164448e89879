"""Finding finished records: the review queue, counts, and titles that are alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    case,
    func,
    literal_column,
    or_,
    select,
    true,
)

from guidang_shared.archival_codes import year_of
from guidang_shared.doc_numbers import normal_doc_number
from guidang_shared.errors import BadInput
from guidang_shared.likeness import ALIKE, Shape
from guidang_shared.normalise import normalise_line
from guidang_shared.records import Record
from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.documents import decode_item
from guidang_shared.register.lookup import Entry
from guidang_shared.register.schema import documents, records, results

Status = Literal["doubtful", "accepted", "reviewed", "failed", "undecided", "numbered", "all"]

decode_record = msgspec.json.Decoder(Record).decode

_row = results.c
_UNDECIDED = _row.decision.is_(None) & _row.category.is_not(None)
# What a new snapshot may answer again.
RECLASSIFIABLE = _UNDECIDED & _row.archival_code.is_(None)
STATUSES: dict[Status, ColumnElement[bool]] = {
    "doubtful": _row.doubts.is_not(None) & _row.category.is_not(None),
    "accepted": _row.doubts.is_(None) & _UNDECIDED,
    "reviewed": _row.decision.is_not(None),
    "failed": _row.category.is_(None),
    "undecided": _UNDECIDED,
    "numbered": _row.archival_code.is_not(None),
    "all": true(),
}
# Literal, since PostgreSQL cannot see that two bound parameters in a GROUP BY are the same.
YEAR = func.substr(_row.date, literal_column("1"), literal_column("4"))
_CONFIDENCE = func.coalesce(_row.confidence, -1.0)
_CANDIDATES = 1_500
_PAGE_ROWS = 500


class Filter(Struct, frozen=True):
    """`year` 0 is an unknown year. `due` is the year of appraisal; `overdue` adds earlier ones."""

    status: Status = "all"
    batch: str | None = None
    category: str | None = None
    period: str | None = None
    year: int | None = None
    reason: str | None = None
    q: str | None = None
    due: int | None = None
    overdue: bool = False

    def condition(self) -> ColumnElement[bool]:
        parts = [STATUSES[self.status]]
        if self.batch:
            parts.append(_row.id.between(*ids.submission_range(self.batch)))
        if self.category:
            parts.append(_row.category == self.category)
        if self.period:
            parts.append(_row.period == self.period)
        if self.year is not None:
            parts.append(func.coalesce(YEAR, "0000") == f"{self.year:04}")
        if self.due:
            earliest = "0" if self.overdue else f"{self.due:04}"
            parts.append(_row.due.between(earliest, f"{self.due:04}-12-31"))
        if self.reason:
            parts.append((" " + _row.doubts + " ").contains(f" {self.reason} ", autoescape=True))
        return and_(*parts, *map(_mentions, (self.q or "").split()))


def _mentions(word: str) -> ColumnElement[bool]:
    text = normalise_line(word)
    # People type a number's brackets in any way; the register has only 〔〕.
    number = normal_doc_number(word).translate(str.maketrans("[]【】［］（）", "〔〕〔〕〔〕〔〕"))
    places = (_row.title, text), (_row.doc_number, number), (_row.archival_code, word)
    has_case = text.lower() != text.upper()
    return or_(
        *(
            (column.icontains if has_case else column.contains)(wanted, autoescape=True)
            for column, wanted in places
        )
    )


class Page(Struct, frozen=True):
    records: list[Record]
    total: int | None
    next: str | None


def find_page(register: Register, which: Filter, cursor: str | None, limit: int) -> Page:
    """The least confident first. Only the first page counts the total."""
    page = select(_row.id, _CONFIDENCE).where(which.condition())
    if cursor:
        confidence, after = _read_cursor(cursor)
        beyond = (_CONFIDENCE > confidence) | (_row.id > after)  # noqa: SIM300
        page = page.where(_CONFIDENCE >= confidence, beyond)  # noqa: SIM300
    with register.read() as connection:
        rows = connection.execute(page.order_by(_CONFIDENCE, _row.id).limit(limit + 1)).all()
        more = len(rows) > limit
        total = None if cursor else count(connection, which.condition()) if more else len(rows)
        found = load_records(connection, [row.id for row in rows[:limit]])
    last = rows[limit - 1] if more else None
    return Page(list(found.values()), total, f"{last[1]!r}_{last[0]}" if last else None)


def _read_cursor(cursor: str) -> tuple[float, str]:
    confidence, _, after = cursor.partition("_")
    try:
        return float(confidence), after
    except ValueError:
        raise BadInput("`cursor` must be `next` from the previous page") from None


def count(connection: Connection, condition: ColumnElement[bool]) -> int:
    return connection.scalar(select(func.count()).select_from(results).where(condition)) or 0


def load_records(connection: Connection, record_ids: Sequence[str]) -> dict[str, Record]:
    """In the order asked, without those that have no result at the moment."""
    wanted = select(records.c.id, records.c.content).where(records.c.id.in_(record_ids))
    found = dict(connection.execute(wanted).all())
    return {key: decode_record(found[key]) for key in record_ids if key in found}


def count_by_status(register: Register, which: Filter) -> dict[str, int]:
    named: tuple[Status, ...] = ("all", "doubtful", "reviewed", "numbered")
    totals = select(*(func.count().filter(STATUSES[name]) for name in named))
    totals = totals.add_columns(func.count(_row.category)).where(which.condition())
    with register.read() as connection:
        row: Any = connection.execute(totals).one()
    everything, doubtful, reviewed, numbered, done = row
    return {
        "doubtful": doubtful,
        "accepted": done - doubtful - reviewed,
        "reviewed": reviewed,
        "failed": everything - done,
        "numbered": numbered,
        "all": everything,
    }


def count_by(register: Register, which: Filter, facet: str) -> dict[str, int]:
    """By `category`, `period`, `year`, `due` (its year) or `reason`. Year 0 is an unknown one."""
    column: Any = {"year": YEAR, "reason": _row.doubts}.get(facet, _row.get(facet))
    present = _row.category if facet == "year" else column
    groups = select(column, func.count()).where(present.is_not(None), which.condition())
    counts: Counter[str] = Counter()
    with register.read() as connection:
        for value, size in connection.execute(groups.group_by(column)):
            keys = [year_of(value) or "0"] if facet in ("year", "due") else [value]
            for key in set(value.split()) if facet == "reason" else keys:
                counts[key] += size
    return dict(counts.most_common())


def find_alike(
    register: Register, record: Record, which: Filter, limit: int
) -> list[tuple[Record, float]]:
    """Other records with a title like this one's, the likest first."""
    if not record.fields.title:
        return []
    shape = Shape(record.fields.title)
    probes = shape.probes()
    # No key is stored for a title, so that intake pays nothing for this. A scan narrows the field.
    held = [case((_row.title.contains(probe, autoescape=True), 1), else_=0) for probe in probes]
    hits = sum(held[1:], held[0])
    needed = (len(probes) + 1) // 2
    # A title that holds enough of them holds one of these, and most titles fail here cheaply.
    sieve = [_row.title.contains(probe, autoescape=True) for probe in probes[needed - 1 :]]
    candidates = select(_row.id, _row.title).where(which.condition(), or_(*sieve), hits >= needed)
    candidates = candidates.where(_row.id != record.id).order_by(hits.desc(), _row.id)
    with register.read() as connection:
        rows = connection.execute(candidates.limit(_CANDIDATES)).all()
        likeness = {key: shape.likeness(Shape(title)) for key, title in rows}
        likest = sorted(likeness, key=lambda key: -likeness[key])[:limit]
        found = load_records(connection, [key for key in likest if likeness[key] >= ALIKE])
    return [(other, round(likeness[key], 2)) for key, other in found.items()]


def _id_pages(register: Register, condition: ColumnElement[bool]) -> Iterator[Sequence[str]]:
    matching = select(_row.id).where(condition).order_by(_row.id).limit(_PAGE_ROWS)
    after = ""
    while True:
        with register.read() as connection:
            page = connection.scalars(matching.where(_row.id > after)).all()
        if not page:
            return
        yield page
        after = page[-1]


def spans(register: Register, condition: ColumnElement[bool]) -> Iterator[ColumnElement[bool]]:
    """Ranges of ids that cut the matching records into short pieces of work."""
    return (_row.id.between(page[0], page[-1]) for page in _id_pages(register, condition))


def entry_pages(register: Register, condition: ColumnElement[bool]) -> Iterator[list[Entry]]:
    """Records with their documents, in input order. No connection is held between pages."""
    for page in _id_pages(register, condition):
        with register.read() as connection:
            entries = load_entries(connection, page)
        yield entries


def load_entries(connection: Connection, record_ids: Sequence[str]) -> list[Entry]:
    both = select(records.c.id, records.c.content, documents.c.rejected, documents.c.content)
    both = both.join(documents, documents.c.id == records.c.id).where(records.c.id.in_(record_ids))
    found = {
        key: Entry(key, record, decode_item(rejected, item), None)
        for key, record, rejected, item in connection.execute(both)
    }
    return [found[key] for key in record_ids if key in found]
