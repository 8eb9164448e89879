"""Wakes workers from a thread of its own, so that no request waits for Redis."""

import queue
import threading
from contextlib import suppress

from guidang_shared.queue.broker import Broker
from guidang_shared.runtime.periodic import repeat


class Waker:
    def __init__(self, broker: Broker, stop: threading.Event) -> None:
        self._broker = broker
        self._roles: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._pending: set[str] = set()
        repeat(self.send_wake_up, 0, stop)

    def wake(self, role: str) -> None:
        """A wake-up that is lost only delays the work until the next sweep."""
        if role not in self._pending:
            self._pending.add(role)
            self._roles.put(role)

    def send_wake_up(self) -> None:
        with suppress(queue.Empty):
            role = self._roles.get(timeout=1)
            self._pending.discard(role)
            self._broker.wake(role)
