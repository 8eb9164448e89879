"""What people have decided: the log of decisions, and each record's history."""

from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import func, select

from guidang_shared.errors import NotFound
from guidang_shared.records import decode_record
from guidang_shared.register.database import Register
from guidang_shared.register.schema import changes, decisions, results
from guidang_shared.review.verdicts import Verdict, verdict_of

Kind = Literal["review", "import", "undo", "reclassify"]


class Decision(Struct, frozen=True):
    """`title` is that of one of its records."""

    id: int
    kind: Kind
    by: str
    at: float
    records: int
    title: str | None


class Change(Struct, frozen=True):
    decision: int
    kind: Kind
    by: str
    at: float
    before: Verdict
    after: Verdict


_ITS_OWN = changes.c.decision == decisions.c.id
_ITS_FIRST = select(func.min(changes.c.record_id)).where(_ITS_OWN).correlate(decisions)
_DECISIONS = select(
    decisions,
    select(func.count()).where(_ITS_OWN).scalar_subquery(),
    select(results.c.title).where(results.c.id == _ITS_FIRST.scalar_subquery()).scalar_subquery(),
).order_by(decisions.c.id.desc())


def find_decision(register: Register, decision: int) -> Decision:
    with register.read() as connection:
        row = connection.execute(_DECISIONS.where(decisions.c.id == decision)).first()
    if row is None:
        raise NotFound(f"No decision {decision}")
    return Decision(*row)


def list_decisions(register: Register, before: int | None, limit: int) -> list[Decision]:
    """Newest first."""
    page = _DECISIONS.where(decisions.c.id < before) if before else _DECISIONS
    with register.read() as connection:
        return [Decision(*row) for row in connection.execute(page.limit(limit))]


def history_of(register: Register, record_id: str) -> list[Change]:
    """Newest first."""
    history = select(decisions, changes.c.record_before, changes.c.verdict).join(changes)
    history = history.where(changes.c.record_id == record_id).order_by(decisions.c.id.desc())
    with register.read() as connection:
        return [
            Change(
                number, kind, by, at,
                verdict_of(decode_record(before)), msgspec.json.decode(after, type=Verdict),
            )
            for number, kind, by, at, before, after in connection.execute(history)
        ]  # fmt: skip
