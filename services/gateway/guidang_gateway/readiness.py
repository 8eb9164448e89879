"""What intake and the probes need to be so. What was so is trusted for a second."""

import threading
import time
from collections.abc import Callable

from guidang_gateway.register.room import check_room, check_writable
from guidang_shared.errors import GuidangError, Overloaded, Unavailable
from guidang_shared.messages import Message
from guidang_shared.queue.broker import Broker
from guidang_shared.queue.heartbeats import live_workers
from guidang_shared.queue.requirements import check_redis
from guidang_shared.register.database import Register
from guidang_shared.register.own_store import check_store
from guidang_shared.register.work.bundles import backlog
from guidang_shared.roles import MAIN_ROLES

_FRESH_SECONDS = 1


class _Recent:
    """Raises what its check last raised. While one caller checks anew, the others do not wait."""

    def __init__(self, check: Callable[[], None]) -> None:
        self._check, self._lock, self._checked_at = check, threading.Lock(), -float("inf")
        self._failure: tuple[type[GuidangError], Message] | None = None

    def __call__(self) -> None:
        is_stale = time.monotonic() - self._checked_at > _FRESH_SECONDS
        # A failure is not trusted, so that the first request after a cure is accepted.
        if (is_stale or self._failure) and self._lock.acquire(blocking=False):
            try:
                self._check()
                self._failure = None
            except GuidangError as error:
                self._failure = type(error), error.message
            finally:
                self._checked_at = time.monotonic()
                self._lock.release()
        if failure := self._failure:
            raise failure[0](failure[1])


class Readiness:
    def __init__(self, register: Register, broker: Broker, max_backlog: int) -> None:
        self._register, self._broker, self._max_backlog = register, broker, max_backlog
        self.check_room = _Recent(lambda: check_room(register))
        self.check_writable = _Recent(lambda: check_writable(register))
        self.check_store = _Recent(lambda: check_store(register))
        self.check_backlog = _Recent(self._check_backlog)
        self._check_redis = _Recent(lambda: check_redis(broker))

    def _check_backlog(self) -> None:
        waiting = sum(one.documents for one in backlog(self._register))
        if waiting >= self._max_backlog:
            raise Overloaded(
                "backlog", "{waiting:,} documents are waiting; the limit is {limit:,}",
                waiting=waiting, limit=self._max_backlog,
            )  # fmt: skip

    def check_workers(self) -> None:
        """The cause is not told, since anyone may ask and it names Redis's host."""
        try:
            self._check_redis()
            ready = {worker.role for worker in live_workers(self._broker) if worker.snapshot}
        except GuidangError:
            raise Unavailable("redis_silent", "Redis does not answer, or refuses") from None
        if missing := [role for role in MAIN_ROLES if role not in ready]:
            raise Unavailable(
                "workers_missing", "No worker is ready for: {roles}", roles=", ".join(missing)
            )
