"""Snapshots by version: from memory, else from Redis, else from the register."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from guidang_shared.errors import BadInput, Unavailable
from guidang_shared.queue.broker import Broker
from guidang_shared.register.database import Register
from guidang_shared.register.snapshots import snapshot_content
from guidang_shared.runtime.memory import return_freed_memory

if TYPE_CHECKING:
    from guidang_shared.snapshot import Snapshot

_IDLE_SECONDS = 3
_REDIS_SECONDS = 30
# Past this, Redis would stall while it copies the value; workers then read the register.
_MAX_REDIS_BYTES = 64 * 1024 * 1024


class SnapshotCache:
    def __init__(
        self, register: Register, broker: Broker, prepare: Callable[["Snapshot"], object] | None
    ) -> None:
        self._register = register
        self._broker = broker
        self._prepare = prepare
        self._locks: dict[str, threading.Lock] = {}
        self._loaded: dict[str, Snapshot] = {}
        self._used_at: dict[str, float] = {}
        self._too_large: set[str] = set()

    def get(self, version: str) -> "Snapshot":
        # A lock for each version, so that loading the next one never holds up the present one.
        with self._locks.setdefault(version, threading.Lock()):
            snapshot = self._loaded.get(version) or self._load(version)
            self._used_at[version] = time.monotonic()
            self._loaded[version] = snapshot
            return snapshot

    def forget_idle(self, active: str) -> None:
        """Drop the versions that no lot has asked for lately; a late lot loads its own again."""
        cutoff = time.monotonic() - _IDLE_SECONDS
        idle = [old for old in list(self._loaded) if old != active and self._used_at[old] < cutoff]
        for version in idle:
            del self._loaded[version]
        if idle:
            return_freed_memory()

    def keep_in_redis(self, version: str) -> None:
        with self._broker.redis() as client:
            present = client.expire(self._broker.key("snapshot", version), _REDIS_SECONDS)
        if not present and version not in self._too_large:
            self._copy_to_redis(version)

    def _load(self, version: str) -> "Snapshot":
        from guidang_shared.snapshot import Snapshot

        with self._broker.redis() as client:
            content = client.get(self._broker.key("snapshot", version))
        try:
            snapshot = Snapshot.from_bytes(content) if content else None
        except BadInput:
            snapshot = None
        if snapshot is None or snapshot.version != version:
            try:
                snapshot = Snapshot.from_bytes(self._copy_to_redis(version))
            except BadInput as error:
                # Not the documents' fault: this worker is older than the snapshot.
                raise Unavailable(f"Snapshot {version} cannot be loaded: {error}") from None
        if self._prepare:
            self._prepare(snapshot)
        return snapshot

    def _copy_to_redis(self, version: str) -> bytes:
        content = snapshot_content(self._register, version)
        if len(content) > _MAX_REDIS_BYTES:
            self._too_large.add(version)
        else:
            with self._broker.redis() as client:
                client.set(self._broker.key("snapshot", version), content, ex=_REDIS_SECONDS)
        return content
