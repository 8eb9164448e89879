"""How many finished records there are of each kind."""

from collections import Counter
from typing import Any

from sqlalchemy import func, select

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
