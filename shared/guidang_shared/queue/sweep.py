"""Recovery. Every worker sweeps, so that it depends on no single process."""

import logging
import time
from contextlib import suppress
from typing import NamedTuple

from guidang_shared.errors import Unavailable
from guidang_shared.queue import counters, flight
from guidang_shared.queue.broker import Broker
from guidang_shared.queue.heartbeats import Heartbeat, live_workers
from guidang_shared.register.database import Register
from guidang_shared.register.work import leases
from guidang_shared.register.work.finishing import give_up, skip_second_opinions
from guidang_shared.roles import MAIN_ROLES

SWEEP_SECONDS = 1.0

# A lot is in nobody's hands for a moment at each hand-over, and heartbeats take a moment to return
# after an outage. So the sweep acts only on what it has seen unchanged for this long.
_PATIENCE_SECONDS = 2.5
_SIDE_ROLE_SECONDS = 4 * 3600

log = logging.getLogger("guidang.sweep")


class _Sighting(NamedTuple):
    token: str
    position: flight.Position | None
    trouble: str | None


class Sweeper:
    def __init__(self, register: Register, broker: Broker, role: str, stage_seconds: int) -> None:
        self._register = register
        self._broker = broker
        self._role = role
        self._stage_seconds = stage_seconds
        self._since: dict[_Sighting | str, float] = {}
        self._swept_at = 0.0

    def sweep(self) -> None:
        # An outage, or a pause of this process, makes everything seen before it worthless.
        seen, self._since = self._since, {}
        tokens = leases.leased_tokens(self._register)
        workers = {worker.id: worker for worker in live_workers(self._broker)}
        sightings = self._look(tokens, workers)
        now = time.monotonic()
        if now - self._swept_at > 5 * SWEEP_SECONDS:
            seen = {}
        self._swept_at = now

        def lasted(fact: _Sighting | str) -> float:
            return now - self._since.setdefault(fact, seen.get(fact, now))

        for sighting in sightings:
            if lasted(sighting) > self._patience(sighting):
                trouble = sighting.trouble or "overdue"
                recover(self._register, self._broker, sighting.token, trouble)
        no_encoder = all(worker.role != "encoder" for worker in workers.values())
        if no_encoder and lasted("no encoder") > _PATIENCE_SECONDS:
            skip_second_opinions(self._register)
        if leases.any_waiting(self._register, self._role) and not self._broker.queued_tasks(
            self._role
        ):
            self._broker.wake(self._role)

    def _look(self, tokens: list[str], workers: dict[str, Heartbeat]) -> list[_Sighting]:
        positions = flight.positions(self._broker, tokens)
        waiting_roles = {position.role for position in positions.values() if not position.holder}
        queued = {task for role in waiting_roles for task in self._broker.queued_tasks(role)}
        sightings = []
        for token in tokens:
            position = positions.get(token)
            if position and position.holder:
                holder = workers.get(position.holder)
                trouble = "died" if not holder else None if token in holder.holding else "lost"
                sightings.append(_Sighting(token, position, trouble))
            elif token not in queued:
                sightings.append(_Sighting(token, position, "lost"))
        return sightings

    def _patience(self, sighting: _Sighting) -> float:
        if sighting.trouble or sighting.position is None:
            return _PATIENCE_SECONDS
        return self._stage_seconds if sighting.position.role in MAIN_ROLES else _SIDE_ROLE_SECONDS


def recover(register: Register, broker: Broker, token: str, trouble: str) -> None:
    """Have a lot claimed again. Any trouble but "lost" may be its documents' doing."""
    log.warning("lot recovered", extra={"lot": token, "trouble": trouble})
    if trouble == "lost":
        leases.release(register, token)
    elif hopeless := leases.blame(register, token):
        error = f"It crashed or hung a worker {leases.MAX_CRASHES} times"
        if give_up(register, hopeless, error):
            log.error("document given up", extra={"id": hopeless.first_id})
            counters.count(broker, "failed")
    with suppress(Unavailable):
        flight.end(broker, token)
        counters.count(broker, f"recovered:{trouble}")
        broker.wake("segmenter")
