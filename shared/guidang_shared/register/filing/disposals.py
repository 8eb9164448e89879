"""Disposals, holds and the lists of what was destroyed. All change under `lock_register`."""

from typing import Literal

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    case,
    exists,
    select,
    update,
)

from guidang_shared.errors import Conflict
from guidang_shared.register.review.loading import title_or_id
from guidang_shared.register.schema import Id, Serial, metadata, records

Action = Literal["extend", "keep", "destroy"]
# Why a record cannot be disposed of, or was left out.
Obstacle = Literal[
    "deleted", "regrouped", "changed", "destroyed", "not_archival", "doubtful", "copy",
    "permanent", "awaits_event", "not_due", "held", "proposed", "shared_file", "rejected",
    "withdrawn", "restored",
]  # fmt: skip

# What is proposed for some records that are due, and what has come of it.
disposals = Table(
    "disposals",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("fonds_id", Integer, nullable=False),
    Column("action", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("until", Text),
    Column("state", Text, nullable=False),
    Column("proposed_by", Text, nullable=False),
    Column("proposed_at", Double, nullable=False),
    Column("approved_by", Text),
    Column("approved_at", Double),
    # Who rejected or withdrew it, and why.
    Column("stopped_by", Text),
    Column("stopped_at", Double),
    Column("remark", Text),
)

# They outlive their records, so they hold none of their text.
disposal_items = Table(
    "disposal_items",
    metadata,
    Column("disposal_id", Serial, ForeignKey("disposals.id"), primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("record_id", Id, nullable=False),
    Column("archival_code", Text),
    # The newest decision in the record's history when it was proposed, or 0.
    Column("last_change", BigInteger, nullable=False),
    # `open`, `done` or an Obstacle. A record has at most one open item.
    Column("outcome", Text, nullable=False),
    Index("ix_disposal_items_record", "record_id", "outcome"),
)

# One witnessed act. A disposal has another if the first was cancelled half way.
destructions = Table(
    "destructions",
    metadata,
    Column("job_id", Id, primary_key=True),
    Column("disposal_id", Serial, ForeignKey("disposals.id"), nullable=False),
    Column("event_id", BigInteger, nullable=False),
    Column("done_by", Text, nullable=False),
    Column("done_at", Double, nullable=False),
    Column("first_witness", Text, nullable=False),
    Column("second_witness", Text, nullable=False),
)

# The lines of the destruction lists (销毁清册). Nothing ever deletes or changes one.
destroyed_records = Table(
    "destroyed_records",
    metadata,
    Column("record_id", Id, primary_key=True),
    Column("job_id", Id, ForeignKey("destructions.job_id"), nullable=False),
    Column("position", Integer, nullable=False),
    Column("line", LargeBinary, nullable=False),
    Index("ix_destroyed_records_list", "job_id", "position"),
)

holds = Table(
    "holds",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("fonds_id", Integer, nullable=False),
    Column("reason", Text, nullable=False),
    Column("placed_by", Text, nullable=False),
    Column("placed_at", Double, nullable=False),
    Column("lifted_by", Text),
    Column("lifted_at", Double),
    Column("remark", Text),
)

held_records = Table(
    "held_records",
    metadata,
    Column("hold_id", Serial, ForeignKey("holds.id"), primary_key=True),
    Column("record_id", Id, ForeignKey("records.id", ondelete="CASCADE"), primary_key=True),
    Index("ix_held_records_record", "record_id"),
)

_item = disposal_items.c
IS_OPEN = _item.outcome == "open"
TO_BE_DESTROYED = _item.disposal_id.in_(
    select(disposals.c.id).where(disposals.c.action == "destroy")
)


def is_destroyed(record_id: ColumnElement[str]) -> ColumnElement[bool]:
    return exists().where(destroyed_records.c.record_id == record_id)


def is_held(record_id: ColumnElement[str]) -> ColumnElement[bool]:
    stands = holds.c.id == held_records.c.hold_id, holds.c.lifted_at.is_(None)
    return exists().where(held_records.c.record_id == record_id, *stands)


def is_proposed(record_id: ColumnElement[str]) -> ColumnElement[bool]:
    return exists().where(_item.record_id == record_id, IS_OPEN)


def close_items(
    connection: Connection, outcome: Obstacle | Literal["done"], *which: ColumnElement[bool]
) -> int:
    """Give open items their outcome, and end each disposal that has no other. Returns how many."""
    closing = update(disposal_items).where(IS_OPEN, *which).values(outcome=outcome)
    touched = connection.scalars(closing.returning(_item.disposal_id)).all()
    if touched:
        own = _item.disposal_id == disposals.c.id
        ending = update(disposals).where(disposals.c.id.in_(set(touched)))
        state = case((exists().where(own, _item.outcome == "done"), "done"), else_="void")
        connection.execute(ending.where(~exists().where(own, IS_OPEN)).values(state=state))
    return len(touched)


def check_unheld(connection: Connection, which: ColumnElement[bool]) -> None:
    """Before records are deleted or replaced. `which` is a condition on `records`."""
    if held := connection.scalars(select(records.c.id).where(which, is_held(records.c.id))).all():
        raise Conflict(
            "held",
            "It would remove what belongs to records under a hold: {records:,}, such as {name}. "
            "Lift the hold first", records=len(held), name=title_or_id(connection, held[0]),
        ).with_members(records=len(held), ids=held[:100])  # fmt: skip


def check_unappraised(connection: Connection, which: ColumnElement[bool]) -> None:
    """Before records are read anew, which would forget what two people have settled."""
    is_settled = exists().where(_item.record_id == records.c.id, _item.outcome == "done")
    if settled := connection.scalars(select(records.c.id).where(which, is_settled)).all():
        raise Conflict(
            "appraised",
            "{records:,} of the records, such as {id}, have been extended, kept for good or "
            "destroyed, so they cannot be read anew", records=len(settled), id=settled[0],
        ).with_members(records=len(settled), ids=settled[:100])  # fmt: skip


def void_approvals(connection: Connection) -> None:
    """A backup knows nothing of the holds and withdrawals that came after it."""
    approved = select(disposals.c.id).where(disposals.c.state == "approved")
    close_items(connection, "restored", TO_BE_DESTROYED, _item.disposal_id.in_(approved))
