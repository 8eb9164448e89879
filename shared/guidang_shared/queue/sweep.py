"""Recovery. One worker sweeps for all, and any other takes over when it stops."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from guidang_shared.errors import Unavailable
from guidang_shared.messages import Message, say
from guidang_shared.queue import counters, flight
from guidang_shared.queue.broker import Broker
from guidang_shared.queue.heartbeats import Heartbeat, live_workers
from guidang_shared.register.database import Register
from guidang_shared.register.work import leases
from guidang_shared.register.work.finishing import give_up, skip_second_opinions
from guidang_shared.roles import MAIN_ROLES, Role

SWEEP_SECONDS = 1.0

# A lot is in nobody's hands for a moment at each hand-over, and heartbeats take a moment to return
# after an outage. So the sweep acts only on what it has seen unchanged for this long.
_PATIENCE_SECONDS = 2.5
_SIDE_ROLE_SECONDS = 4 * 3600
_CLAIMING_ROLES = Role.READER, Role.OCR, Role.SEGMENTER, Role.ENCODER
# Shorter than a heartbeat's life, so that the sweeper's own death is noticed as soon as another's.
_TURN_MILLISECONDS = 2_500
_TAKE_TURN = """
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
if not holder or ARGV[3] == '1' then redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
return 1
"""

log = logging.getLogger("guidang.sweep")


class _Sighting(NamedTuple):
    token: str
    position: flight.Position | None
    trouble: str | None


class Sweeper:
    def __init__(
        self,
        register: Register,
        broker: Broker,
        worker_id: str,
        stage_seconds: int,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._register = register
        self._broker = broker
        self._worker_id = worker_id
        self._stage_seconds = stage_seconds
        self._clock = clock
        self._since: dict[_Sighting | str, float] = {}
        self._swept_at = 0.0

    def sweep(self) -> None:
        # An outage, or a pause of this process, makes everything seen before it worthless.
        seen, self._since = self._since, {}
        if not self._take_turn(renew=False):
            return
        tokens = leases.leased_tokens(self._register)
        # Only now, so that a worker which cannot reach the register loses its turn.
        self._take_turn(renew=True)
        workers = {worker.id: worker for worker in live_workers(self._broker)}
        positions = flight.positions(self._broker, tokens)
        self._resend_lost_tasks(positions)
        now = self._clock()
        if now - self._swept_at > 5 * SWEEP_SECONDS:
            seen = {}
        self._swept_at = now

        def lasted(fact: _Sighting | str) -> float:
            return now - self._since.setdefault(fact, seen.get(fact, now))

        for token in tokens:
            sighting = _sighting(token, positions.get(token), workers)
            if sighting and lasted(sighting) > self._patience(sighting):
                trouble = sighting.trouble or "overdue"
                recover(self._register, self._broker, token, trouble)
        no_encoder = all(worker.role != Role.ENCODER for worker in workers.values())
        if no_encoder and lasted("no encoder") > _PATIENCE_SECONDS:
            skip_second_opinions(self._register)
        for role in _CLAIMING_ROLES:
            if leases.any_waiting(self._register, role) and not self._broker.queued_tasks(role):
                self._broker.wake(role)

    def _take_turn(self, renew: bool) -> bool:
        own = self._broker.key("sweeper"), self._worker_id, _TURN_MILLISECONDS, int(renew)
        with self._broker.redis() as client:
            return bool(client.eval(_TAKE_TURN, 1, *own))

    def _resend_lost_tasks(self, positions: dict[str, flight.Position]) -> None:
        """A queue with fewer tasks than lots has lost one. A repeat does nothing, so all go."""
        waiting = defaultdict(list)
        for token, position in positions.items():
            if not position.holder:
                waiting[position.role].append(token)
        for role, tokens in waiting.items():
            if self._broker.queued_tasks(role) < len(tokens):
                for token in tokens:
                    self._broker.send(role, token)

    def _patience(self, sighting: _Sighting) -> float:
        if sighting.trouble or sighting.position is None:
            return _PATIENCE_SECONDS
        return self._stage_seconds if sighting.position.role in MAIN_ROLES else _SIDE_ROLE_SECONDS


def _sighting(
    token: str, position: flight.Position | None, workers: dict[str, Heartbeat]
) -> _Sighting | None:
    """None for a lot that waits in a queue, which it may do for any length of time."""
    if position is None:
        return _Sighting(token, None, "lost")
    if not position.holder:
        return None
    if position.holder not in workers:
        return _Sighting(token, position, "died")
    return _Sighting(token, position, None if token in workers[position.holder].holding else "lost")


def recover(
    register: Register, broker: Broker, token: str, trouble: str, cause: Message | None = None
) -> None:
    """Have a lot claimed again. Any trouble but "lost" may be its documents' doing.

    `cause`, where it is known, is what a document that is given up fails with.
    """
    log.warning("lot recovered", extra={"lot": token, "trouble": trouble})
    if trouble == "lost":
        leases.release(register, token)
    elif hopeless := leases.blame(register, token):
        error = cause or say(
            "crashed_workers", "It crashed or hung a worker {count} times", count=leases.MAX_CRASHES
        )
        if give_up(register, hopeless, error):
            log.error("document given up", extra={"id": hopeless.first_id})
            counters.count(broker, "failed")
    with suppress(Unavailable):
        flight.end(broker, token)
        counters.count(broker, f"recovered:{trouble}")
        broker.wake(Role.SEGMENTER)
