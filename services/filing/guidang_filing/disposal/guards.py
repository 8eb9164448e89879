"""What keeps a record from being disposed of. Each act asks again, under lock."""

from collections.abc import Mapping, Sequence
from datetime import date

from sqlalchemy import ColumnElement, Connection, func, select

from guidang_filing.disposal import clock
from guidang_filing.shares import needed_catalogues
from guidang_shared.messages import Message, say
from guidang_shared.records import Record
from guidang_shared.register.database import among
from guidang_shared.register.filing.disposals import Action, Obstacle, is_held, is_proposed
from guidang_shared.register.review.copies import IS_ARCHIVAL, copy_ids
from guidang_shared.register.schema import changes, records, results
from guidang_shared.register.scope import Scope
from guidang_shared.review.verdicts import Reviewing, Verdict

PERMANENT = "Y"

CAUSES: dict[Obstacle, Message] = {
    "deleted": say("obstacle_deleted", "It has been deleted"),
    "regrouped": say("obstacle_regrouped", "Its pages were regrouped after the proposal"),
    "changed": say("obstacle_changed", "It was corrected or reclassified after the proposal"),
    "destroyed": say("obstacle_destroyed", "It has already been destroyed"),
    "not_archival": say("obstacle_not_archival", "It is an example, is not filed, or has failed"),
    "doubtful": say("obstacle_doubtful", "It still waits for review"),
    "copy": say("obstacle_copy", "It may be a copy of another record"),
    "permanent": say("obstacle_permanent", "It is kept for good"),
    "awaits_event": say("obstacle_awaits_event", "Its period runs from an event that has no date"),
    "not_due": say("obstacle_not_due", "It is not due"),
    "held": say("obstacle_held", "It is under a hold"),
    "proposed": say("obstacle_proposed", "It is in another proposal"),
    "shared_file": say(
        "obstacle_shared_file",
        "Its file would go whole, and another record needs it; destroy them together, or first "
        "lift the hold on that one, or read or delete it if it has failed",
    ),
    "rejected": say("obstacle_rejected", "The proposal was rejected"),
    "withdrawn": say("obstacle_withdrawn", "The proposal was withdrawn"),
    "restored": say("obstacle_restored", "The register was restored from a backup after approval"),
}


class Guards:
    """For one act. Copies and the catalogues that must stay are sought once, in all the fonds."""

    def __init__(self, scope: Scope, reviewing: Reviewing, action: Action) -> None:
        self.scope, self.reviewing, self.action = scope, reviewing, action
        self.today = clock.today()
        with scope.read() as connection:
            self._copies = frozenset(connection.scalars(copy_ids(scope.fonds)))
            self._needed = needed_catalogues(connection, scope) if action == "destroy" else set()

    def obstacles(
        self,
        connection: Connection,
        record_ids: Sequence[str],
        found: Mapping[str, Record],
        proposed: Mapping[str, int] | None = None,
    ) -> dict[str, Obstacle]:
        """For those that have one. `proposed` has each one's last change at its proposal."""
        row = results.c
        its_upload = select(records.c.file_id).where(records.c.id == row.id).scalar_subquery()
        facts = select(
            row.id, IS_ARCHIVAL, is_held(row.id), is_proposed(row.id), last_change(row.id),
            its_upload,
        ).where(among(connection, row.id, list(found)))  # fmt: skip
        obstacles: dict[str, Obstacle | None] = dict.fromkeys(record_ids, "deleted")
        for key, is_archival, has_hold, is_taken, latest, upload in connection.execute(facts):
            reasons: dict[Obstacle | None, bool] = {
                "destroyed": bool(found[key].destroyed_at),
                "changed": proposed is not None and proposed[key] != latest,
                "not_archival": not is_archival,
                "doubtful": bool(found[key].review),
                "copy": key in self._copies,
            }
            obstacles[key] = (
                next((name for name, holds in reasons.items() if holds), None)
                or self._unless_due(found[key])
                or ("held" if has_hold and self.action == "destroy" else None)
                or ("shared_file" if upload in self._needed else None)
                or ("proposed" if is_taken and proposed is None else None)
            )
        return {key: obstacle for key, obstacle in obstacles.items() if obstacle}

    def _unless_due(self, record: Record) -> Obstacle | None:
        if (retention := record.retention) is None:
            return "not_due"
        if is_permanent(self.reviewing, retention.period):
            return "permanent"
        if retention.event and not retention.event_date:
            return "awaits_event"
        # The active scheme may give the same period more years than when the day was stored.
        afresh = self.reviewing.settle(record, Verdict(), None).retention
        days = retention.due, afresh.due if afresh else None
        return None if all(has_come(day, self.today) for day in days) else "not_due"


def is_permanent(reviewing: Reviewing, period: str) -> bool:
    return not reviewing.is_shorter(period, PERMANENT)


def has_come(day: str | None, today: date) -> bool:
    # A misread date can give a year of five digits, which sorts before this one.
    return bool(day and len(day) == len("YYYY-MM-DD") and day <= today.isoformat())


def last_change(record_id: ColumnElement[str]) -> ColumnElement[int]:
    """Any decision, undoing or reclassification that alters a record gives it a new one."""
    newest = select(func.coalesce(func.max(changes.c.decision), 0))
    return newest.where(changes.c.record_id == record_id).scalar_subquery()
