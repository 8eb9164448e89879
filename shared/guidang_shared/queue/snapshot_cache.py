"""Snapshots by version: from memory, else from Redis, else from the register."""

import hashlib
import threading
import time
from collections.abc import Callable, Container
from typing import TYPE_CHECKING, NamedTuple

from guidang_shared.errors import BadInput, Unavailable
from guidang_shared.queue.broker import Broker
from guidang_shared.register.database import Register
from guidang_shared.register.snapshots import snapshot_content
from guidang_shared.runtime.memory import return_freed_memory

if TYPE_CHECKING:
    import numpy as np

    from guidang_shared.snapshot import Snapshot

_IDLE_SECONDS = 3
# However many fonds there are, a worker holds more than this many snapshots only while they fit
# into MAX_BYTES. The others are loaded again when their next lot comes.
ALWAYS_ROOM_FOR = 6
MAX_BYTES = 128 * 1024 * 1024
# About what the stages build from even the smallest.
_LEAST_BYTES = 1024 * 1024
_REDIS_SECONDS = 30
# Past this, Redis would stall while it copies the value; workers then read the register.
_MAX_REDIS_BYTES = 64 * 1024 * 1024


class _Loaded(NamedTuple):
    used_at: float
    snapshot: "Snapshot"
    # By their content. Those of schedules are mostly the same in every fonds, and are held once.
    arrays: dict[tuple, "np.ndarray"]
    other_bytes: int


class SnapshotCache:
    def __init__(
        self, register: Register, broker: Broker, prepare: Callable[["Snapshot"], object] | None
    ) -> None:
        self._register = register
        self._broker = broker
        self._prepare = prepare
        self._locks: dict[str, threading.Lock] = {}
        self._loaded: dict[str, _Loaded] = {}
        self._too_large: set[str] = set()

    def get(self, version: str) -> "Snapshot":
        # A lock for each version, so that loading the next one never holds up the present one.
        with self._locks.setdefault(version, threading.Lock()):
            is_new = (loaded := self._loaded.get(version)) is None
            loaded = loaded or self._load(version)
            self._loaded[version] = loaded._replace(used_at=time.monotonic())
        if is_new:
            self._forget(self._without_room())
        return loaded.snapshot

    def forget_idle(self, active: Container[str]) -> None:
        """Drop the replaced versions that no lot has asked for lately."""
        cutoff = time.monotonic() - _IDLE_SECONDS
        idle = [version for version, one in self._loaded.copy().items() if one.used_at < cutoff]
        self._forget([version for version in idle if version not in active])

    def _without_room(self) -> list[str]:
        loaded = self._loaded.copy()
        newest_first = sorted(loaded, key=lambda version: -loaded[version].used_at)
        counted: set[tuple] = set()
        size = 0
        for count, version in enumerate(newest_first):
            _, _, arrays, other_bytes = loaded[version]
            size += other_bytes + sum(arrays[key].nbytes for key in arrays.keys() - counted)
            counted.update(arrays)
            if size > MAX_BYTES and count >= ALWAYS_ROOM_FOR:
                return newest_first[count:]
        return []

    def _forget(self, versions: list[str]) -> None:
        for version in versions:
            self._loaded.pop(version, None)
        if versions:
            return_freed_memory()

    def keep_in_redis(self, version: str) -> None:
        with self._broker.redis() as client:
            present = client.expire(self._broker.key("snapshot", version), _REDIS_SECONDS)
        if not present and version not in self._too_large:
            self._copy_to_redis(version)

    def _load(self, version: str) -> _Loaded:
        with self._broker.redis() as client:
            content = client.get(self._broker.key("snapshot", version))
        try:
            loaded = self._unpack(content) if content else None
        except BadInput:
            loaded = None
        if loaded is None or loaded.snapshot.version != version:
            try:
                loaded = self._unpack(self._copy_to_redis(version))
            except BadInput as error:
                # Not the documents' fault: this worker is older than the snapshot.
                raise Unavailable(
                    "snapshot_unloadable", "Snapshot {version} cannot be loaded: {cause}",
                    version=version, cause=error.message,
                ) from None  # fmt: skip
        if self._prepare:
            self._prepare(loaded.snapshot)
        return loaded

    def _unpack(self, content: bytes) -> _Loaded:
        from guidang_shared.snapshot import Snapshot

        held = {key: one for old in self._loaded.copy().values() for key, one in old.arrays.items()}
        arrays: dict[tuple, np.ndarray] = {}

        def keep(view: "np.ndarray") -> "np.ndarray":
            key = view.dtype.str, view.shape, hashlib.sha256(view.data).digest()
            arrays[key] = array = held[key] if key in held else view.copy()
            array.flags.writeable = False
            return array

        snapshot = Snapshot.from_bytes(content, keep)
        other_bytes = len(content) - sum(array.nbytes for array in arrays.values())
        return _Loaded(time.monotonic(), snapshot, arrays, other_bytes + _LEAST_BYTES)

    def _copy_to_redis(self, version: str) -> bytes:
        content = snapshot_content(self._register, version)
        if len(content) > _MAX_REDIS_BYTES:
            self._too_large.add(version)
        else:
            with self._broker.redis() as client:
                client.set(self._broker.key("snapshot", version), content, ex=_REDIS_SECONDS)
        return content
