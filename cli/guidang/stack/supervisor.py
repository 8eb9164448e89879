"""`guidang serve`: every service on this machine, restarted when it dies or freezes."""

import fcntl
import importlib.util
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import msgspec

from guidang.stack.children import Child, stop_all
from guidang.stack.private_redis import private_redis
from guidang.stack.start import await_register
from guidang_shared.errors import Conflict, Unavailable
from guidang_shared.queue.broker import Broker
from guidang_shared.queue.heartbeats import live_workers
from guidang_shared.roles import MAIN_ROLES, ROLES
from guidang_shared.settings import Settings

_TICK_SECONDS = 0.1
_DRAIN_SECONDS = 10
# Beyond the life of a heartbeat. A frozen worker may hold SQLite's write lock, so it has to go.
_FROZEN_SECONDS = 4
_START_SECONDS = 60

log = logging.getLogger("guidang.serve")


def supervise(settings: Settings, on_ready: Callable[[], None]) -> None:
    """Run until SIGINT, SIGTERM or SIGHUP, and leave nothing behind."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    with ExitStack() as cleanup:
        _claim_data_folder(Path(settings.data), cleanup)
        _check_port(settings)
        servers: list[Child] = []
        if settings.redis_url is None:
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="guidang-"))
            command, url = private_redis(Path(folder))
            settings = msgspec.structs.replace(settings, redis_url=url)
            servers.append(Child("redis", command, os.environ))
            cleanup.callback(stop_all, servers, _DRAIN_SECONDS)
        watch = _Watch(Broker(settings.redis_url, await_register(settings)))
        services = [
            _service("gateway", settings),
            *(_service(role, settings) for role in MAIN_ROLES),
        ]
        cleanup.callback(stop_all, services, _DRAIN_SECONDS)
        ready = False
        while not stop.wait(_TICK_SECONDS):
            for child in (*servers, *services):
                child.revive()
            working = watch.kill_frozen(services[1:])
            if not ready and working >= set(MAIN_ROLES) and _listens(settings):
                ready = True
                # Last, so that they do not slow the start of the main stages.
                services += [_service(role, settings) for role in _side_roles()]
                on_ready()


def _service(name: str, settings: Settings) -> Child:
    arguments = ["gateway"] if name == "gateway" else ["worker", name]
    command = [sys.executable, "-P", "-m", "guidang", *arguments]
    return Child(name, command, {**os.environ, **settings.as_environment()})


def _side_roles() -> list[str]:
    semantic = importlib.util.find_spec("onnx") is not None
    return [role for role in ROLES if role not in MAIN_ROLES and (role != "encoder" or semantic)]


class _Watch:
    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._silent_ticks: dict[int, int] = {}

    def kill_frozen(self, workers: list[Child]) -> set[str]:
        """Returns the roles whose worker has a snapshot loaded."""
        try:
            beats = {beat.pid: beat for beat in live_workers(self._broker)}
        except Unavailable:
            self._silent_ticks = dict.fromkeys(self._silent_ticks, 0)
            return set()
        # Counted in ticks, not by the clock: a machine that slept has no frozen workers.
        ticks, self._silent_ticks = self._silent_ticks, {}
        for worker in workers:
            if worker.pid in beats:
                self._silent_ticks[worker.pid] = 0
            elif worker.pid in ticks or time.monotonic() - worker.started_at > _START_SECONDS:
                self._silent_ticks[worker.pid] = ticks.get(worker.pid, 0) + 1
                if self._silent_ticks[worker.pid] == round(_FROZEN_SECONDS / _TICK_SECONDS):
                    log.warning("child frozen", extra={"child": worker.name})
                    worker.kill()
        return {
            worker.name for worker in workers if (beat := beats.get(worker.pid)) and beat.snapshot
        }


def _claim_data_folder(folder: Path, cleanup: ExitStack) -> None:
    lock = cleanup.enter_context((folder / "serve.lock").open("a"))
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Conflict(f"Another `guidang serve` is using {folder}") from None


def _check_port(settings: Settings) -> None:
    if _listens(settings):
        raise Conflict(f"Port {settings.port} is in use; choose another with --port")


def _listens(settings: Settings) -> bool:
    try:
        socket.create_connection((settings.host, settings.port), timeout=1).close()
    except OSError:
        return False
    return True
