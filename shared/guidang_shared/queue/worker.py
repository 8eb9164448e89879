"""What every worker process has: connections, a heartbeat, snapshots and the sweep."""

import logging
import os
import secrets
import signal
import socket
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from guidang_shared.errors import Conflict, GuidangError, Unavailable
from guidang_shared.queue import flight, heartbeats
from guidang_shared.queue.broker import Broker
from guidang_shared.queue.snapshot_cache import SnapshotCache
from guidang_shared.queue.sweep import SWEEP_SECONDS, Sweeper, recover
from guidang_shared.register.database import Register
from guidang_shared.register.migrate import migrate
from guidang_shared.register.scope import Scope
from guidang_shared.register.snapshots import active_version, active_versions
from guidang_shared.register.work import leases
from guidang_shared.roles import Role
from guidang_shared.runtime.periodic import repeat
from guidang_shared.settings import Settings

if TYPE_CHECKING:
    from guidang_shared.snapshot import Snapshot

log = logging.getLogger("guidang.worker")


class Service(NamedTuple):
    """A role, as its `tasks.py` describes it.

    A role either claims its work from the register when woken, or is handed lots by the stage
    before it. `prepare` readies a new snapshot before its first lot; a role without it loads no
    snapshot in advance.
    """

    role: Role
    on_wake_up: Callable[["Worker"], None] | None = None
    on_lot: Callable[["Worker", str, flight.Payload], None] | None = None
    prepare: Callable[["Snapshot"], object] | None = None
    threads: int = 1


class Worker:
    def __init__(self, service: Service, settings: Settings) -> None:
        self.id = secrets.token_hex(6)
        self.service = service
        self.settings = settings
        self.register = Register.of(settings)
        self.broker = Broker(settings.redis_url, migrate(self.register))
        self.snapshots = SnapshotCache(self.register, self.broker, service.prepare)
        self.stopping = threading.Event()
        # How many workers each role has, as of the last heartbeat.
        self.colleagues: Counter[str] = Counter()
        self._holding: set[str] = set()
        self._snapshot: str | None = None
        self._stopped = threading.Event()

    def start(self) -> None:
        # Separate threads: a register that hangs must not stop the heartbeat.
        repeat(self.beat, heartbeats.BEAT_SECONDS, self._stopped)
        sweeper = Sweeper(self.register, self.broker, self.id, self.settings.stage_seconds)
        repeat(sweeper.sweep, SWEEP_SECONDS, self._stopped)
        repeat(self.follow_active_snapshot, 0.5 if self.service.prepare else 1, self._stopped)
        repeat(self.forget_idle_snapshots, 5, self._stopped)
        log.info("worker started", extra={"worker": self.id})

    def stop(self) -> None:
        self._stopped.set()
        with suppress(Unavailable):
            heartbeats.leave(self.broker, self.id, self.service.role)

    def beat(self) -> None:
        role, holding = self.service.role, list(self._holding)
        own = heartbeats.Heartbeat(
            self.id, role, socket.gethostname(), os.getpid(), self._snapshot, holding
        )
        self.colleagues = heartbeats.beat(self.broker, own)

    def follow_active_snapshot(self) -> None:
        """The default fonds' is kept ready. Another's is loaded with its first lot."""
        try:
            version = active_version(Scope(self.register))
        except Unavailable:
            self._snapshot = None
            raise
        if version:
            if self.service.prepare:
                self.snapshots.get(version)
                self.snapshots.keep_in_redis(version)
            if version != self._snapshot:
                self._snapshot = version
                self.beat()
                log.info("snapshot ready", extra={"snapshot": version})

    def forget_idle_snapshots(self) -> None:
        self.snapshots.forget_idle(active_versions(self.register))

    def run_task(self, token: str | None) -> None:
        """A task carries a lot's token, or None for a wake-up."""
        role, on_wake_up, on_lot = self.service.role, self.service.on_wake_up, self.service.on_lot
        try:
            if on_wake_up:
                on_wake_up(self)
            elif on_lot and token and (payload := flight.take(self.broker, token, role, self.id)):
                with self.holding(token):
                    on_lot(self, token, payload)
        except Unavailable as error:
            log.warning("outage", extra={"cause": str(error)})

    def claim(self, lone_lots: int, batch_lots: int) -> leases.Lease | None:
        role = self.service.role
        self.broker.clear_wake_up(role)
        lease = leases.claim(self.register, role, lone_lots, batch_lots)
        if lease is None:
            return None
        with self.broker.in_one_trip() as broker:
            flight.begin(broker, lease.token, role, self.id)
            if lease.more_waiting:
                broker.wake(role)
            elif lease.last_lone_lot and role == Role.SEGMENTER:
                # No claim could succeed before this lot's commit, which looks for waiting work.
                broker.hold_wake_ups(role)
        return lease

    def claims(self, batch_lots_each: int = 1) -> Iterator[leases.Lease]:
        """For roles that finish their own lots: all that waits, one lot after another."""
        while not self.stopping.is_set():
            workers = self.colleagues[self.service.role] or 1
            lease = self.claim(workers * self.service.threads, workers * batch_lots_each)
            if lease is None:
                return
            yield lease
            flight.end(self.broker, lease.token)

    def hand_on(self, token: str, role: Role, payload: flight.Payload) -> None:
        own = self.service.role
        flight.hand_on(self.broker, token, flight.Position(own, self.id), own.to(role), payload)

    @contextmanager
    def holding(self, token: str) -> Iterator[None]:
        """Work on a lot. A fault inside ends the block, and the lot is recovered."""
        self._holding.add(token)
        try:
            yield
        except (Unavailable, Conflict) as error:
            # Nobody holds the lot now, so the sweep frees it without blame.
            log.warning("outage", extra={"lot": token, "cause": str(error)})
        except Exception as error:
            log.exception("lot failed", extra={"lot": token})
            cause = error.message if isinstance(error, GuidangError) else None
            recover(self.register, self.broker, token, "raised", cause)
        finally:
            self._holding.discard(token)

    @contextmanager
    def time_limit(self) -> Iterator[None]:
        """End the process if a stage hangs. SIGALRM's default action needs no GIL to do that."""
        signal.alarm(self.settings.stage_seconds)
        try:
            yield
        finally:
            signal.alarm(0)
