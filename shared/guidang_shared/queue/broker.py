"""The Redis connection and the Celery queues on it."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from guidang_shared.errors import BadInput, Unavailable
from guidang_shared.queue.messages import task_id_of, task_message

TIMEOUT_SECONDS = 2

_WAKE_FLAG_MILLISECONDS = 2_000
_WAKE = """
if redis.call('SET', KEYS[1], 'sent', 'NX', 'PX', ARGV[1]) then
  redis.call('LPUSH', KEYS[2], ARGV[2])
end
"""
_CLEAR_IF_SENT = "if redis.call('GET', KEYS[1]) == 'sent' then redis.call('DEL', KEYS[1]) end"


class Broker:
    def __init__(self, url: str | None, register_id: str) -> None:
        if url is None:
            raise BadInput("Set GUIDANG_REDIS_URL, or use `guidang serve`, which starts a Redis")
        # Named for the register, so that two installations can share a Redis.
        self._prefix = f"guidang:{register_id}"
        self.url = url
        self.client: Any = redis.Redis.from_url(
            url,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
        )

    def key(self, *parts: str) -> str:
        return ":".join((self._prefix, *parts))

    @contextmanager
    def redis(self) -> Iterator[Any]:
        try:
            yield self.client
        except (redis.RedisError, OSError) as error:
            raise Unavailable(f"Redis is unavailable: {error}") from None

    @contextmanager
    def in_one_trip(self) -> Iterator["Broker"]:
        """A broker whose commands are sent together at the end, and so give no answers."""
        together = copy.copy(self)
        with self.redis() as client, client.pipeline(transaction=False) as together.client:
            yield together
            together.client.execute()

    def queue(self, role: str) -> str:
        return self.key("queue", role)

    def wake(self, role: str) -> None:
        """One pending wake-up serves any amount of waiting work."""
        flag, queue = self.key("awake", role), self.queue(role)
        with self.redis() as client:
            client.eval(_WAKE, 2, flag, queue, _WAKE_FLAG_MILLISECONDS, task_message(queue, None))

    def clear_wake_up(self, role: str) -> None:
        """Before a claim, so that work which arrives after it sends a wake-up of its own."""
        with self.redis() as client:
            client.eval(_CLEAR_IF_SENT, 1, self.key("awake", role))

    def hold_wake_ups(self, role: str, milliseconds: int = _WAKE_FLAG_MILLISECONDS) -> None:
        with self.redis() as client:
            client.set(self.key("awake", role), "held", px=milliseconds)

    def resume_wake_ups(self, role: str) -> None:
        with self.redis() as client:
            client.delete(self.key("awake", role))

    def queued_tasks(self, role: str) -> set[str]:
        with self.redis() as client:
            return set(map(task_id_of, client.lrange(self.queue(role), 0, -1)))
