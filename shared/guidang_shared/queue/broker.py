"""The Redis connection and the Celery queues on it."""

import secrets
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, urlsplit

import msgspec
import redis
from celery import Celery
from kombu.exceptions import OperationalError
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

from guidang_shared.errors import BadInput, Unavailable

TASK = "guidang.work"

_TIMEOUT_SECONDS = 2
_WAKE_FLAG_MILLISECONDS = 2_000
_CLEAR_IF_SENT = "if redis.call('GET', KEYS[1]) == 'sent' then redis.call('DEL', KEYS[1]) end"


class Broker:
    def __init__(self, url: str | None, register_id: str) -> None:
        if url is None:
            raise BadInput("Set GUIDANG_REDIS_URL, or use `guidang serve`, which starts a Redis")
        # Named for the register, so that two installations can share a Redis.
        self._prefix = f"guidang:{register_id}"
        self.client: Any = redis.Redis.from_url(
            url,
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
        )
        self.celery = _celery_app(url)

    def key(self, *parts: str) -> str:
        return ":".join((self._prefix, *parts))

    @contextmanager
    def redis(self) -> Iterator[Any]:
        try:
            yield self.client
        except (redis.RedisError, OperationalError, OSError) as error:
            raise Unavailable(f"Redis is unavailable: {error}") from None

    def send(self, role: str, token: str | None) -> None:
        """Queue a task: a lot's token, or None to have the role claim work from the register."""
        # Version 1 of Celery's message protocol; `send_task` takes twice as long to say the same.
        task_id = token or secrets.token_hex(8)
        with self.redis(), self.celery.producer_or_acquire() as producer:
            producer.publish(
                {"task": TASK, "id": task_id, "args": [token]},
                routing_key=self.key("queue", role),
                correlation_id=task_id,
            )

    def wake(self, role: str) -> None:
        """One pending wake-up serves any amount of waiting work."""
        with self.redis() as client:
            first = client.set(self.key("awake", role), "sent", nx=True, px=_WAKE_FLAG_MILLISECONDS)
        if first:
            self.send(role, None)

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
            messages = client.lrange(self.key("queue", role), 0, -1)
        return {
            msgspec.json.decode(message)["properties"]["correlation_id"] for message in messages
        }


def _celery_app(url: str) -> Celery:
    app = Celery("guidang", set_as_current=False, fixups=())
    app.conf.update(
        **_broker_address(url),
        # Recovery comes from the register, so Celery keeps no results and redelivers nothing.
        task_ignore_result=True,
        accept_content=["json"],
        broker_transport_options={
            "ack_emulation": False,
            "priority_steps": [0],
            "max_retries": 0,
            "socket_timeout": 5,
            "socket_connect_timeout": _TIMEOUT_SECONDS,
            "health_check_interval": 5,
        },
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_prefetch_count_reduction=False,
        worker_redirect_stdouts=False,
    )
    return app


def _broker_address(url: str) -> dict[str, object]:
    """One redis-py URL serves both clients; Celery spells sockets and TLS differently."""
    options = parse_url(url)
    parts = urlsplit(url)
    if parts.scheme == "unix":
        login = f":{quote(options['password'], safe='')}@" if "password" in options else ""
        database = options.get("db", 0)
        return {"broker_url": f"redis+socket://{login}{options['path']}?virtual_host={database}"}
    address: dict[str, object] = {"broker_url": f"redis://{parts.netloc}/{options.get('db', 0)}"}
    if parts.scheme == "rediss":
        verified = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
        given = {name: value for name, value in options.items() if name.startswith("ssl_")}
        address["broker_use_ssl"] = verified | given
    return address
