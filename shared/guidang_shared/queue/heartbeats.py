"""Which workers are alive."""

import msgspec
from msgspec import Struct

from guidang_shared.queue.broker import Broker

BEAT_SECONDS = 0.5
_LIFE_MILLISECONDS = 3_000


class Heartbeat(Struct, frozen=True):
    id: str
    role: str
    host: str
    pid: int
    snapshot: str | None
    holding: list[str]


def beat(broker: Broker, heartbeat: Heartbeat) -> None:
    with broker.redis() as client, client.pipeline() as pipeline:
        key = broker.key("worker", heartbeat.id)
        pipeline.set(key, msgspec.json.encode(heartbeat), px=_LIFE_MILLISECONDS)
        pipeline.sadd(broker.key("workers"), key).execute()


def leave(broker: Broker, worker_id: str) -> None:
    with broker.redis() as client:
        client.delete(broker.key("worker", worker_id))


def live_workers(broker: Broker) -> list[Heartbeat]:
    with broker.redis() as client:
        keys = sorted(client.smembers(broker.key("workers")))
        beats = client.mget(keys) if keys else []
        if gone := [key for key, found in zip(keys, beats, strict=True) if found is None]:
            client.srem(broker.key("workers"), *gone)
    return [msgspec.json.decode(found, type=Heartbeat) for found in beats if found]
