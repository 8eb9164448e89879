"""Making people's decisions on records, and undoing them."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, insert, select

from guidang_shared.errors import Conflict
from guidang_shared.records import Decided, Record, decode_record, revision_of
from guidang_shared.register.database import Register, insert_rows
from guidang_shared.register.review.history import Kind
from guidang_shared.register.review.loading import load_records
from guidang_shared.register.review.rewriting import chunks, lock_records, rewrite
from guidang_shared.register.schema import changes, decisions
from guidang_shared.review.verdicts import Reviewing, Unconfirmed, Verdict, verdict_of


class Stale(Conflict):
    """Records are no longer as the reviewer saw them."""

    def __init__(self, message: str, record_ids: Sequence[str]) -> None:
        super().__init__(message)
        self.members = {"code": "stale", "ids": list(record_ids[:100])}


class Ruling(NamedTuple):
    """A verdict on a record as it stood at `revision`."""

    revision: str
    verdict: Verdict


class Outcome(Struct, frozen=True):
    """`skipped` counts the records left alone because someone else had changed them."""

    decision: int | None
    records: int
    skipped: int = 0


def decide(
    register: Register,
    reviewing: Reviewing,
    rulings: Mapping[str, Ruling],
    by: str,
    confirm_shorter: bool,
) -> Outcome:
    """All of the rulings or none."""
    with register.write() as connection:
        decided = _open(connection, "review", by)
        pairs = _settled(connection, reviewing, rulings, list(rulings), decided)
        if stale := sorted(rulings.keys() - {before.id for before, _ in pairs}):
            raise Stale(
                f"{len(stale)} of the records changed since they were read, or are being "
                f"reclassified, such as {stale[0]}; nothing was decided",
                stale,
            )
        _check_confirmed(sum(reviewing.shortens(*pair) for pair in pairs), confirm_shorter)
        _store(connection, decided.id, pairs)
    return Outcome(decided.id, len(pairs))


def decide_in_chunks(
    register: Register, reviewing: Reviewing, rulings: Mapping[str, Ruling], by: str
) -> Outcome:
    """Any number of rulings that the caller has checked, as one decision."""
    if not rulings:
        return Outcome(None, 0)
    with register.write() as connection:
        decided = _open(connection, "import", by)
    stored = 0
    for chunk in chunks(sorted(rulings)):
        with register.write() as connection:
            pairs = _settled(connection, reviewing, rulings, chunk, decided)
            _store(connection, decided.id, pairs)
        stored += len(pairs)
    return Outcome(decided.id, stored, len(rulings) - stored)


def undo(
    register: Register, reviewing: Reviewing, decision: int, by: str, confirm_shorter: bool
) -> Outcome:
    """Put records back as they were, except those decided again or numbered since."""
    touched = select(changes.c.record_id).where(changes.c.decision == decision)
    restorable: list[str] = []
    shortened = 0
    with register.read() as connection:
        record_ids = connection.scalars(touched.order_by(changes.c.record_id)).all()
        for chunk in chunks(record_ids):
            for now, then in _reversals(connection, decision, load_records(connection, chunk)):
                restorable.append(now.id)
                shortened += reviewing.is_shorter(verdict_of(then).period, verdict_of(now).period)
    if not restorable:
        raise Stale("Nothing to undo: the records have been changed or numbered since", record_ids)
    _check_confirmed(shortened, confirm_shorter)
    with register.write() as connection:
        undoing = _open(connection, "undo", by)
    restored = 0
    for chunk in chunks(restorable):
        with register.write() as connection:
            pairs = _reversals(connection, decision, lock_records(connection, chunk))
            _store(connection, undoing.id, pairs)
        restored += len(pairs)
    return Outcome(undoing.id, restored, len(record_ids) - restored)


def _open(connection: Connection, kind: Kind, by: str) -> Decided:
    now = time.time()
    new = insert(decisions).values(kind=kind, decided_by=by, decided_at=now)
    return Decided(connection.execute(new.returning(decisions.c.id)).scalar_one(), by, now)


def _settled(
    connection: Connection,
    reviewing: Reviewing,
    rulings: Mapping[str, Ruling],
    record_ids: Sequence[str],
    decided: Decided,
) -> list[tuple[Record, Record]]:
    """Before and after, for those records that are still at their ruling's revision."""
    return [
        (record, reviewing.settle(record, rulings[key].verdict, decided))
        for key, record in lock_records(connection, record_ids).items()
        if revision_of(record) == rulings[key].revision
    ]


def _reversals(
    connection: Connection, decision: int, present: dict[str, Record]
) -> list[tuple[Record, Record]]:
    """As they are and as they were, for those records on which the decision is the last word."""
    standing = [key for key, now in present.items() if now.decided and now.decided.id == decision]
    if not standing:
        return []
    # A range, since for a list PostgreSQL may go through all of a large decision each time.
    among = changes.c.record_id.between(min(standing), max(standing))
    earlier = select(changes.c.record_id, changes.c.record_before)
    before = dict(connection.execute(earlier.where(changes.c.decision == decision, among)).all())
    pairs = [(present[key], decode_record(before[key])) for key in standing]
    return [(now, then) for now, then in pairs if now.archival_code == then.archival_code]


def _check_confirmed(shortened: int, confirmed: bool) -> None:
    if shortened and not confirmed:
        raise Unconfirmed(shortened)


def _store(connection: Connection, decision: int, pairs: list[tuple[Record, Record]]) -> None:
    encode = msgspec.json.encode
    rewrite(connection, [after for _, after in pairs])
    rows = [(old.id, decision, encode(old), encode(verdict_of(new))) for old, new in pairs]
    insert_rows(connection, changes, rows)
