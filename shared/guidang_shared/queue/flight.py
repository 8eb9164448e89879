"""Lots in flight: which stage each is at, who holds it, and what the last stage made of it."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from guidang_shared.queue.broker import Broker

# Lots that nobody closed, as when their batch was deleted, must not stay for ever.
_KEEP_SECONDS = 6 * 3600

_TAKE = """
local role, holder, cargo = unpack(redis.call('HMGET', KEYS[1], 'role', 'holder', 'cargo'))
if role ~= ARGV[1] or holder ~= '' then return false end
redis.call('HSET', KEYS[1], 'holder', ARGV[2])
return cargo
"""
_HAND_ON = """
if redis.call('HGET', KEYS[1], 'holder') ~= ARGV[1] then return 0 end
redis.call('HSET', KEYS[1], 'role', ARGV[2], 'holder', '', 'cargo', ARGV[3])
return 1
"""


class Cargo(Struct, frozen=True, array_like=True):
    """What passes from stage to stage."""

    snapshot: str
    ids: list[str]
    second_pass: bool
    lot: bytes


class Position(NamedTuple):
    """`holder` is empty while the lot waits in its role's queue."""

    role: str
    holder: str


def begin(broker: Broker, token: str, role: str, holder: str) -> None:
    key = broker.key("lot", token)
    with broker.redis() as client, client.pipeline() as pipeline:
        pipeline.hset(key, mapping={"role": role, "holder": holder}).expire(key, _KEEP_SECONDS)
        pipeline.execute()


def take(broker: Broker, token: str, role: str, holder: str) -> Cargo | None:
    """None for a repeated or stale task."""
    with broker.redis() as client:
        cargo = client.eval(_TAKE, 1, broker.key("lot", token), role, holder)
    return msgspec.msgpack.decode(cargo, type=Cargo) if cargo else None


def hand_on(broker: Broker, token: str, holder: str, role: str, cargo: Cargo) -> None:
    with broker.redis() as client:
        packed = msgspec.msgpack.encode(cargo)
        still_held = client.eval(_HAND_ON, 1, broker.key("lot", token), holder, role, packed)
    if still_held:
        broker.send(role, token)


def end(broker: Broker, token: str) -> None:
    with broker.redis() as client:
        client.delete(broker.key("lot", token))


def positions(broker: Broker, tokens: Sequence[str]) -> dict[str, Position]:
    """Lots that Redis does not know are left out."""
    with broker.redis() as client, client.pipeline(transaction=False) as pipeline:
        for token in tokens:
            pipeline.hmget(broker.key("lot", token), "role", "holder")
        found = pipeline.execute()
    return {
        token: Position(role.decode(), holder.decode())
        for token, (role, holder) in zip(tokens, found, strict=True)
        if role
    }
