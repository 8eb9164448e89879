"""Filters on finished records, and the review queue."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    and_,
    cast,
    func,
    literal_column,
    null,
    or_,
    select,
    true,
    tuple_,
)

from guidang_shared.errors import BadInput
from guidang_shared.fields.catalogue_columns import read_year
from guidang_shared.records import Record
from guidang_shared.register.database import among
from guidang_shared.register.review.copies import IS_ARCHIVAL, IS_DESTROYED, TO_BE_FILED, copy_ids
from guidang_shared.register.review.loading import load_records
from guidang_shared.register.schema import batches, categories, drawn_records, records, results
from guidang_shared.register.scope import Scope
from guidang_shared.text.doc_numbers import normal_doc_number
from guidang_shared.text.normalise import normalise_line

Status = Literal[
    "doubtful",
    "accepted",
    "reviewed",
    "failed",
    "undecided",
    "numbered",
    "copy",
    "uncategorised",
    "without_period",
    "not_filed",
    "all",
]


_row, _drawn = results.c, drawn_records.c


def _in_categories(scope: Scope, which: ColumnElement[bool]) -> ColumnElement[bool]:
    return _row.category_id.in_(select(categories.c.id).where(scope.holds(categories), which))


def has_status(scope: Scope, status: Status) -> ColumnElement[bool]:
    if status == "copy":
        return _row.id.in_(copy_ids(scope.fonds))
    if status == "uncategorised":
        return _in_categories(scope, categories.c.active_id.is_(None))
    return _STATUSES[status]


def _in_batch(batch_id: str) -> ColumnElement[bool]:
    """A batch's ids lie together, so its first and last spare an index of `results`."""
    first, last = (
        select(end(records.c.id)).where(records.c.batch_id == batch_id).correlate(None)
        for end in (func.min, func.max)
    )
    is_between = _row.id.between(first.scalar_subquery(), last.scalar_subquery())
    return is_between & (_row.batch_id == batch_id)


IS_NO_EXAMPLE = func.coalesce(_row.batch_id, "").not_in(
    select(batches.c.id).where(batches.c.example)
)
_UNDECIDED = _row.decision.is_(None) & _row.category_id.is_not(None)
# What a new snapshot may answer again.
RECLASSIFIABLE = _UNDECIDED & _row.archival_code.is_(None) & ~IS_DESTROYED
_STATUSES: dict[Status, ColumnElement[bool]] = {
    "doubtful": _row.doubts.is_not(None) & _row.category_id.is_not(None),
    "accepted": _row.doubts.is_(None) & _UNDECIDED,
    "reviewed": _row.decision.is_not(None),
    "failed": _row.category_id.is_(None),
    "undecided": _UNDECIDED,
    "numbered": _row.archival_code.is_not(None),
    "without_period": _row.period.is_(None) & _row.category_id.is_not(None),
    "not_filed": ~TO_BE_FILED & _row.decision.is_not(None),
    "all": true(),
}
# Literal, since PostgreSQL cannot see that two bound parameters in a GROUP BY are the same.
_DATE_YEAR = func.substr(_row.date, literal_column("1"), literal_column("4"))
YEAR = func.coalesce(_row.filing_year, _DATE_YEAR)
# The dot of an archival code is hard to type, so any of these finds any other.
_SEPARATORS = re.compile("[-.·•・･‧]")
_WILDCARDS = re.compile(r"[%_/]")
_CONFIDENCE = func.coalesce(_row.confidence, -1.0)


class Filter(Struct, frozen=True):
    """`year` is the filing year, or 0 for an unknown one.

    `due` is the year of appraisal; `overdue` adds earlier ones.
    """

    status: Status = "all"
    batch: str | None = None
    category: str | None = None
    period: str | None = None
    year: int | None = None
    reason: str | None = None
    q: str | None = None
    due: int | None = None
    overdue: bool = False
    spot_check: int | None = None
    without_examples: bool = False

    def condition(self, scope: Scope) -> ColumnElement[bool]:
        parts = [scope.holds(results), has_status(scope, self.status)]
        if self.batch:
            parts.append(_in_batch(self.batch))
        elif self.without_examples:
            parts.append(IS_NO_EXAMPLE)
        if self.category:
            parts.append(_in_categories(scope, categories.c.name == self.category))
        if self.period:
            parts.append(_row.period == self.period)
        if self.year is not None:
            parts.append(func.coalesce(YEAR, "0000") == f"{self.year:04}")
        if self.due:
            earliest = "0" if self.overdue else f"{self.due:04}"
            parts += _row.due.between(earliest, f"{self.due:04}-12-31"), IS_ARCHIVAL
        if self.spot_check:
            drawn = select(_drawn.record_id).where(_drawn.spot_check == self.spot_check)
            parts.append(_row.id.in_(drawn))
        if self.reason:
            parts.append((" " + _row.doubts + " ").contains(f" {self.reason} ", autoescape=True))
        return and_(*parts, *map(_mentions, (self.q or "").split()))


def _mentions(word: str) -> ColumnElement[bool]:
    text = normalise_line(word)
    # People type a number's brackets in any way; the register has only 〔〕.
    number = normal_doc_number(word).translate(str.maketrans("[]【】［］（）", "〔〕〔〕〔〕〔〕"))
    places = {("title", text), ("doc_number", number)}
    places |= {(column, one) for column in ("archival_code", "names") for one in (word, text)}
    found = [_holds(_row[column], wanted) for column, wanted in sorted(places) if wanted]
    if year := read_year(word):
        found += [column == year for column in (_row.filing_year, _DATE_YEAR)]
    return or_(_row.id == word.upper(), *found)


def _holds(column: ColumnElement[str], wanted: str) -> ColumnElement[bool]:
    pattern = _WILDCARDS.sub(r"/\g<0>", wanted)
    if column.key in ("archival_code", "names") and any(map(str.isdigit, wanted)):
        pattern = _SEPARATORS.sub("_", pattern)
    has_case = wanted.lower() != wanted.upper()
    return (column.icontains if has_case else column.contains)(pattern, escape="/")


class Page(Struct, frozen=True):
    records: list[Record]
    total: int | None
    next: str | None


def find_page(scope: Scope, which: Filter, cursor: str | None, limit: int) -> Page:
    """The least confident first. Only the first page counts the total."""
    matching, order = which.condition(scope), _order(which)
    # These are costly to test and match few rows, so they are counted in the same scan.
    counted = func.count().over() if which.q or which.status == "copy" else null()
    page = select(_row.id, order, counted.label("total")).where(matching)
    if cursor:
        page = page.where(tuple_(order, _row.id) > _read_cursor(cursor))
    with scope.read() as connection:
        rows = connection.execute(page.order_by(order, _row.id).limit(limit + 1)).all()
        found = list(load_records(connection, scope, [row.id for row in rows[:limit]]).values())
        if len(rows) <= limit:
            return Page(found, None if cursor else len(rows), None)
        last_id, place, total = rows[limit - 1]
        total = None if cursor else total or count(connection, matching)
    return Page(found, total, f"{place!r}_{last_id}")


def examples_among(scope: Scope, record_ids: Sequence[str]) -> list[str]:
    with scope.read() as connection:
        these = scope.holds(results), among(connection, _row.id, record_ids)
        return list(connection.scalars(select(_row.id).where(*these, ~IS_NO_EXAMPLE)))


def _order(which: Filter) -> ColumnElement[float]:
    """A spot check comes as it was drawn, so that its first records are a fair sample too."""
    if not which.spot_check:
        return _CONFIDENCE
    its_row = _drawn.spot_check == which.spot_check, _drawn.record_id == _row.id
    return select(cast(_drawn.position, Double)).where(*its_row).scalar_subquery()


def _read_cursor(cursor: str) -> tuple[float, str]:
    place, _, after = cursor.partition("_")
    try:
        return float(place), after
    except ValueError:
        raise BadInput("bad_cursor", "`cursor` must be `next` from the previous page") from None


def count(connection: Connection, condition: ColumnElement[bool]) -> int:
    return connection.scalar(select(func.count()).select_from(results).where(condition)) or 0
