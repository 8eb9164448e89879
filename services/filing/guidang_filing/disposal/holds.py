"""Holds: while one stands, its records are neither destroyed nor deleted."""

import time
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import ColumnElement, func, insert, literal, select, update

from guidang_filing.disposal.due import ListedRecord, in_code_order, listed
from guidang_shared.errors import Conflict, NotFound
from guidang_shared.register.database import among, insert_rows
from guidang_shared.register.events import log_event
from guidang_shared.register.facts import lock_register
from guidang_shared.register.filing.disposals import (
    TO_BE_DESTROYED,
    close_items,
    disposal_items,
    held_records,
    holds,
    is_held,
)
from guidang_shared.register.review.copies import IS_DESTROYED
from guidang_shared.register.review.loading import load_records
from guidang_shared.register.schema import batches, results
from guidang_shared.register.scope import Scope

_SIZE = select(func.count()).where(held_records.c.hold_id == holds.c.id).scalar_subquery()
_BEING_DELETED = select(batches.c.id).where(batches.c.state != "sealed")
_CAN_BE_HELD = (
    results.c.category_id.is_not(None)
    & ~IS_DESTROYED
    & func.coalesce(results.c.batch_id, "").not_in(_BEING_DELETED)
)


class Hold(Struct, frozen=True):
    """It stands until `lifted_at`. `remark` says why it was lifted."""

    id: int
    reason: str
    placed_by: str
    placed_at: float
    lifted_by: str | None
    lifted_at: float | None
    remark: str | None
    records: int


_HOLDS = select(*(holds.c[name] for name in Hold.__struct_fields__[:-1]), _SIZE.label("records"))


def place_hold(scope: Scope, by: str, reason: str, record_ids: Sequence[str]) -> int:
    """It takes them out of any proposal to destroy them, so that no signed list ever grows."""
    with scope.write() as connection:
        lock_register(connection)
        these = scope.holds(results), among(connection, results.c.id, record_ids), _CAN_BE_HELD
        found = set(connection.scalars(select(results.c.id).where(*these)))
        if missing := sorted(set(record_ids) - found):
            raise Conflict(
                "not_holdable",
                "{records:,} of the records, such as {id}, are unfinished, failed, deleted or "
                "destroyed, so none is held", records=len(missing), id=missing[0],
            ).with_members(records=len(missing), ids=missing[:100])  # fmt: skip
        new = insert(holds).values(fonds_id=scope.fonds, reason=reason, placed_by=by)
        key = int(connection.scalars(new.values(placed_at=time.time()).returning(holds.c.id)).one())
        insert_rows(connection, held_records, [(key, one) for one in sorted(found)])
        close_items(connection, "held", _in_hold(disposal_items.c.record_id, key), TO_BE_DESTROYED)
        log_event(connection, scope.fonds, "place_hold", by, hold=key, records=len(found))
    return key


def lift_hold(scope: Scope, hold: Hold, by: str, remark: str | None) -> None:
    lifting = update(holds).where(holds.c.id == hold.id, holds.c.lifted_at.is_(None))
    lifting = lifting.values(lifted_by=by, lifted_at=time.time(), remark=remark)
    with scope.write() as connection:
        lock_register(connection)
        if not connection.execute(lifting).rowcount:
            raise Conflict("hold_lifted", "Hold {id} has already been lifted", id=hold.id)
        log_event(connection, scope.fonds, "lift_hold", by, hold=hold.id, records=hold.records)


def find_hold(scope: Scope, hold_id: int) -> Hold:
    with scope.read() as connection:
        row = connection.execute(_HOLDS.where(scope.holds(holds), holds.c.id == hold_id)).first()
    if row is None:
        raise NotFound("no_hold", "No hold {id}", id=hold_id)
    return Hold(**row._asdict())


def list_holds(scope: Scope, lifted: bool | None, before: int | None, limit: int) -> list[Hold]:
    """Newest first."""
    page = _HOLDS.where(scope.holds(holds)).order_by(holds.c.id.desc())
    if lifted is not None:
        page = page.where(holds.c.lifted_at.is_not(None) if lifted else holds.c.lifted_at.is_(None))
    if before:
        page = page.where(holds.c.id < before)
    with scope.read() as connection:
        return [Hold(**row._asdict()) for row in connection.execute(page.limit(limit))]


def list_held(scope: Scope, hold: Hold, start: int, limit: int) -> list[ListedRecord]:
    page = in_code_order(scope, _in_hold(results.c.id, hold.id)).offset(start).limit(limit)
    with scope.read() as connection:
        found = load_records(connection, scope, connection.scalars(page).all())
    return list(map(listed, found.values()))


def has_hold(scope: Scope, record_id: str) -> bool:
    with scope.read() as connection:
        return bool(connection.scalar(select(is_held(literal(record_id)))))


def _in_hold(record_id: ColumnElement[str], hold_id: int) -> ColumnElement[bool]:
    return record_id.in_(select(held_records.c.record_id).where(held_records.c.hold_id == hold_id))
