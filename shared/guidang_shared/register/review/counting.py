"""How many finished records there are of each kind."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from sqlalchemy import ColumnElement, func, select

from guidang_shared.register.database import Register
from guidang_shared.register.review.search import STATUSES, YEAR, Filter, Status
from guidang_shared.register.schema import results
from guidang_shared.review.archival_codes import year_of

_row = results.c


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


def _year(date: str | None) -> list[str]:
    return [year_of(date) or "0"]


# What each facet is grouped by, which records have it, and the keys that a value counts under.
FACETS: dict[str, tuple[ColumnElement[Any], ColumnElement[Any], Callable[[str], Iterable[str]]]] = {
    "category": (_row.category, _row.category, lambda name: [name]),
    "period": (_row.period, _row.period, lambda code: [code]),
    "year": (YEAR, _row.category, _year),
    "due": (_row.due, _row.due, _year),
    "reason": (_row.doubts, _row.doubts, lambda codes: set(codes.split())),
}


def count_by(register: Register, which: Filter, facet: str) -> dict[str, int]:
    """The most frequent first. Year 0 is an unknown one."""
    column, present, keys_of = FACETS[facet]
    groups = select(column, func.count()).where(present.is_not(None), which.condition())
    counts: Counter[str] = Counter()
    with register.read() as connection:
        for value, size in connection.execute(groups.group_by(column)):
            counts.update(dict.fromkeys(keys_of(value), size))
    return dict(counts.most_common())
