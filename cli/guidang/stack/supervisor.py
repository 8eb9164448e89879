"""`guidang serve`: every service on this machine, restarted when it dies or freezes."""

import fcntl
import importlib.util
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import msgspec

from guidang.stack.children import Child, stop_all
from guidang.stack.freezes import TICK_SECONDS, Freezes
from guidang.stack.private_redis import private_redis
from guidang.stack.start import (
    await_redis,
    await_register,
    check_port,
    heartbeats_here,
    tidy_register,
)
from guidang_shared.errors import Conflict, Unavailable
from guidang_shared.queue.broker import Broker
from guidang_shared.roles import MAIN_ROLES, Role
from guidang_shared.settings import Settings

GUIDANG = (sys.executable, "-P", "-m", "guidang")
_MOST_FAILED_STARTS = 3
_REDIS_SECONDS = 10


def supervise(
    settings: Settings, log: IO[str], on_start: Callable[[], None], on_ready: Callable[[], None]
) -> None:
    """Run until SIGINT, SIGTERM or SIGHUP, and leave nothing behind. Children write to `log`."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    with sole_use_of(Path(settings.data)), ExitStack() as cleanup:
        check_port(settings)  # Whatever else listens there would be taken for the gateway.
        on_start()
        servers: list[Child] = []
        if settings.redis_url is None:
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="guidang-"))
            command, url = private_redis(Path(folder))
            settings = msgspec.structs.replace(settings, redis_url=url)
            servers.append(Child("redis", command, os.environ, log))
            cleanup.callback(stop_all, servers)
        history = await_register(settings)
        if not servers:
            await_redis(settings, history, _REDIS_SECONDS)
        broker, freezes = Broker(settings.redis_url, history), Freezes()
        tidy_register(settings)
        cleanup.callback(tidy_register, settings)
        gateway = _service(settings, log, "gateway")
        # With an adviser the first documents are to get its pick too, so its worker starts now.
        first = (*MAIN_ROLES, Role.ENCODER) if settings.adviser_url else MAIN_ROLES
        workers = [_service(settings, log, "worker", role) for role in first]
        cleanup.callback(lambda: stop_all([gateway, *workers]))
        ready = False
        while not stop.wait(TICK_SECONDS):
            for child in (*servers, gateway, *workers):
                child.revive()
            if not ready:
                _check_starts([*servers, gateway], log)
            try:
                snapshots = {beat.pid: beat.snapshot for beat in heartbeats_here(broker)}
            except Unavailable:
                freezes.excuse()
                continue
            freezes.tick(workers, beating=snapshots)
            if not ready and all(snapshots.get(one.pid) for one in workers) and _listens(settings):
                ready = True
                # Last, so that they do not slow the start of the main stages.
                workers += [_service(settings, log, "worker", role) for role in _side_roles(first)]
                on_ready()


def _check_starts(children: list[Child], log: IO[str]) -> None:
    """Not for workers: a waiting document may be what kills one, and that ends by itself."""
    for child in children:
        if child.deaths >= _MOST_FAILED_STARTS:
            raise Unavailable(
                "does_not_start", "The {name} process does not start; see its messages in {log}",
                name=child.name, log=log.name,
            )  # fmt: skip


def _service(settings: Settings, log: IO[str], *arguments: str) -> Child:
    return Child(arguments[-1], [*GUIDANG, *arguments], os.environ | settings.as_environment(), log)


def _side_roles(started: Container[str]) -> list[Role]:
    semantic = importlib.util.find_spec("onnx") is not None
    return [role for role in Role if role not in started and (role != Role.ENCODER or semantic)]


@contextmanager
def sole_use_of(folder: Path) -> Iterator[None]:
    with (folder / "serve.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(
                "already_serving", "A `guidang serve` is already using {folder}", folder=folder
            ) from None
        yield


def _listens(settings: Settings) -> bool:
    try:
        socket.create_connection((settings.host, settings.port), timeout=1).close()
    except OSError:
        return False
    return True
