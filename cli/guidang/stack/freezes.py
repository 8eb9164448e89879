"""Finds the workers that have frozen. One may hold SQLite's write lock, so it has to go."""

import logging
import time
from collections.abc import Container, Iterable

from guidang.stack.children import Child

TICK_SECONDS = 0.1
# Counted in ticks, not by the clock: a machine that slept has no frozen workers.
_FROZEN_TICKS = round(4 / TICK_SECONDS)
_START_SECONDS = 60

log = logging.getLogger("guidang.serve")


class Freezes:
    def __init__(self) -> None:
        # By process id, for the workers that have had a heartbeat or the time to get one.
        self._silent_ticks: dict[int, int] = {}

    def tick(self, workers: Iterable[Child], beating: Container[int]) -> None:
        """Kill each worker whose heartbeat has been gone for too long."""
        before, self._silent_ticks = self._silent_ticks, {}
        for worker in workers:
            if worker.pid in beating:
                self._silent_ticks[worker.pid] = 0
            elif worker.pid in before or time.monotonic() - worker.started_at > _START_SECONDS:
                self._silent_ticks[worker.pid] = before.get(worker.pid, 0) + 1
                if self._silent_ticks[worker.pid] == _FROZEN_TICKS:
                    log.warning("child frozen", extra={"child": worker.name})
                    worker.kill()

    def excuse(self) -> None:
        """Silence says nothing of the workers while Redis is down."""
        self._silent_ticks = dict.fromkeys(self._silent_ticks, 0)
