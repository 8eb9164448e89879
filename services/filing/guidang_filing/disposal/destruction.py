"""Carrying out an approved destruction, in the filing worker.

Each transaction destroys some records, rewrites their uploads and adds their lines to the list. So
the list is true wherever the work stops, and the work goes on with the records that are still open.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import msgspec
from sqlalchemy import Connection, insert, select

from guidang_filing.disposal.guards import Guards
from guidang_filing.disposal.lookup import disposal_row, open_ids
from guidang_filing.disposal.proposals import close_each, lock_free
from guidang_filing.disposal.remains import DestroyedLine, strip_records
from guidang_filing.shared_files import (
    Leftover,
    check_at_rest,
    collision,
    count_regroupings,
    plan_removal,
    replace_file,
    stored,
    take_out,
)
from guidang_filing.shares import Share, shares_by_upload
from guidang_shared.errors import Conflict, NotFound
from guidang_shared.jobs.job_store import Claim
from guidang_shared.jobs.requests import Destroy
from guidang_shared.records import Record
from guidang_shared.register.database import among, insert_rows
from guidang_shared.register.erasing import erase, owe_erasure
from guidang_shared.register.events import add_to_event, log_event
from guidang_shared.register.facts import lock_register
from guidang_shared.register.filing.disposals import (
    IS_OPEN,
    destroyed_records,
    destructions,
    disposal_items,
)
from guidang_shared.register.restoring import check_not_restored
from guidang_shared.register.review.changes import CHUNK, chunks
from guidang_shared.register.scope import Scope

_UPLOADS_AT_ONCE = 50
# How often other people's acts may overtake the work before it gives up.
_ATTEMPTS = 10


class _Overtaken(Exception):
    """A record or an upload is no longer as it was when the work was planned."""


@dataclass
class _Step:
    """One transaction's records, with what is left of their uploads."""

    record_ids: list[str] = field(default_factory=list)
    leftovers: list[Leftover] = field(default_factory=list)

    def is_full(self) -> bool:
        # What is left of an upload may be large, so no second one is kept waiting beside it.
        is_heavy = any(file.after for file in self.leftovers)
        return is_heavy or len(self.record_ids) >= CHUNK or len(self.leftovers) >= _UPLOADS_AT_ONCE


def check_approved(connection: Connection, scope: Scope, disposal_id: int) -> None:
    """It is asked when the job runs, too."""
    row = disposal_row(connection, scope, disposal_id)
    check_not_restored(connection)
    if (row.action, row.state) != ("destroy", "approved"):
        raise Conflict(
            "not_approved", "Disposal {id} is not an approved destruction that is still to be done",
            id=disposal_id,
        )  # fmt: skip


class Destroying:
    """One job's work. `still_wanted` may raise in each transaction, before it destroys anything."""

    def __init__(
        self, guards: Guards, claim: Claim, still_wanted: Callable[[Connection], None]
    ) -> None:
        assert isinstance(claim.request, Destroy)
        self._guards, self._scope, self._still_wanted = guards, guards.scope, still_wanted
        self._claim, self._request = claim, claim.request

    def run(self) -> Iterator[float]:
        """Yields the share that is done."""
        event = self._begin()
        total, done = len(open_ids(self._scope, self._request.disposal)), 0
        for _ in range(_ATTEMPTS):
            try:
                for size in self._go_through(event):
                    done += size
                    yield done / total
            except _Overtaken:
                continue
            erase(self._scope.register)
            return
        raise collision()

    def _begin(self) -> int:
        """Returns its event in the log. After a crash the same job has begun already."""
        request, by = self._request, self._claim.owner
        begun = select(destructions.c.event_id).where(destructions.c.job_id == self._claim.id)
        with self._scope.write() as connection:
            lock_register(connection)
            self._still_wanted(connection)
            if event := connection.scalar(begun):
                return int(event)
            check_approved(connection, self._scope, request.disposal)
            event = log_event(
                connection, self._scope.fonds, "destroy", by, disposal=request.disposal,
                witnesses=request.witnesses, records=0,
            )  # fmt: skip
            row = self._claim.id, request.disposal, event, by, time.time(), *request.witnesses
            connection.execute(insert(destructions).values(row))
        return event

    def _go_through(self, event: int) -> Iterator[int]:
        disposal, free = self._request.disposal, []
        # Before any upload is taken apart for a record that is to stay.
        for chunk in chunks(open_ids(self._scope, disposal)):
            with self._scope.write() as connection:
                free += [one.id for one in lock_free(connection, self._guards, disposal, chunk)]
            yield 0
        with self._scope.read() as connection:
            regroupings = count_regroupings(connection)
        step = _Step()
        for part in self._plan(free):
            step.record_ids += part.record_ids
            step.leftovers += part.leftovers
            if step.is_full():
                yield self._destroy(step, event, regroupings)
                step = _Step()
        if step.record_ids:
            yield self._destroy(step, event, regroupings)

    def _plan(self, record_ids: Sequence[str]) -> Iterator[_Step]:
        """Each upload is rewritten once, however many of its records go."""
        shares = shares_by_upload(self._scope, record_ids)
        uploaded = {one.record_id for own in shares.values() for one in own}
        for chunk in chunks([key for key in record_ids if key not in uploaded]):
            yield _Step(list(chunk))
        for group in _joined(shares):
            leftovers, going = self._take_out(group)
            # A row keeps all that it has in the register, so rows can follow their file.
            rows = chunks([one.record_id for one in going if one.is_row])
            paged = dict.fromkeys(one.record_id for one in going if not one.is_row)
            yield _Step([*paged, *(rows[0] if rows else ())], leftovers)
            yield from (_Step(list(chunk)) for chunk in rows[1:])

    def _take_out(self, group: dict[str, list[Share]]) -> tuple[list[Leftover], list[Share]]:
        """Leaves out the records that would take another's pages along."""
        while True:
            removals = (plan_removal(self._scope, key, own) for key, own in group.items() if own)
            try:
                leftovers = [take_out(removal) for removal in removals if removal]
            except NotFound:  # A deletion has rewritten the upload.
                raise _Overtaken from None
            if not (stuck := {key for file in leftovers for key in file.inseparable}):
                return leftovers, [one for own in group.values() for one in own]
            with self._scope.write() as connection:
                lock_register(connection)
                close_each(connection, self._request.disposal, dict.fromkeys(stuck, "shared_file"))
            group = {
                key: [one for one in own if one.record_id not in stuck]
                for key, own in group.items()
            }

    def _destroy(self, step: _Step, event: int, regroupings: int) -> int:
        with stored(self._scope, step.leftovers) as leftovers, self._scope.write() as connection:
            lock_register(connection)
            self._still_wanted(connection)
            check_not_restored(connection)
            doomed = [
                lock_free(connection, self._guards, self._request.disposal, chunk)
                for chunk in chunks(step.record_ids)
            ]
            size = sum(map(len, doomed))
            is_as_planned = size == len(step.record_ids) and (
                not step.leftovers or count_regroupings(connection) == regroupings
            )
            if is_as_planned:
                for own in doomed:
                    self._strike_off(connection, own)
                for file in leftovers:
                    _replace(connection, file)
                add_to_event(connection, event, records=size)
                owe_erasure(connection, now=True)
        if not is_as_planned:
            raise _Overtaken
        return size

    def _strike_off(self, connection: Connection, doomed: Sequence[Record]) -> None:
        ids, item = [one.id for one in doomed], disposal_items.c
        check_at_rest(connection, ids)
        own = select(item.record_id, item.position).where(among(connection, item.record_id, ids))
        positions = dict(connection.execute(own.where(IS_OPEN)).all())
        lines = [DestroyedLine.of(one, self._guards.today) for one in doomed]
        rows = [
            (line.id, self._claim.id, positions[line.id], msgspec.json.encode(line))
            for line in lines
        ]
        insert_rows(connection, destroyed_records, rows)
        strip_records(connection, doomed, time.time())
        close_each(connection, self._request.disposal, dict.fromkeys(ids, "done"))


def _replace(connection: Connection, file: Leftover) -> None:
    try:
        replace_file(connection, file)
    except Conflict:
        raise _Overtaken from None


def _joined(shares: dict[str, list[Share]]) -> Iterator[dict[str, list[Share]]]:
    """The uploads in groups, so that no record has pages in two groups."""
    uploads_of = defaultdict(set)
    for file_id, own in shares.items():
        for one in own:
            uploads_of[one.record_id].add(file_id)
    seen = set()
    for first in shares:
        group, waiting = {}, [first]
        while waiting:
            if (file_id := waiting.pop()) not in seen:
                seen.add(file_id)
                group[file_id] = shares[file_id]
                waiting += {key for one in shares[file_id] for key in uploads_of[one.record_id]}
        if group:
            yield group
