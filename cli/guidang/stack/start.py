"""Starts the gateway, or one worker, in this process."""

import importlib
import logging
import multiprocessing
import os
import socket
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from typing import TypeVar

from guidang.forks import exit_with_parent
from guidang_gateway.register.lookup import has_held_documents
from guidang_shared.errors import BadInput, Conflict, GuidangError, Unavailable
from guidang_shared.queue.broker import Broker
from guidang_shared.queue.heartbeats import Heartbeat, live_workers
from guidang_shared.queue.requirements import check_redis
from guidang_shared.register import snapshots
from guidang_shared.register.database import Register
from guidang_shared.register.erasing import rebuild_if_owed
from guidang_shared.register.migrate import migrate
from guidang_shared.register.own_store import open_store
from guidang_shared.register.restoring import leave_copies_behind, notice_restore
from guidang_shared.roles import Role
from guidang_shared.runtime.logs import start_logging
from guidang_shared.settings import Settings

T = TypeVar("T")

_PATIENCE_SECONDS = 60
# Slow work yields the processor to the main stages.
_BACKGROUND_ROLES = (Role.OCR, Role.ENCODER, Role.TRAINER, Role.FILING)

log = logging.getLogger("guidang.start")


def run_gateway(settings: Settings) -> None:
    from guidang_gateway.server import GatewayServer

    for name, value in ("GUIDANG_TOKEN", settings.token), ("GUIDANG_REDIS_URL", settings.redis_url):
        if not value:
            raise BadInput("setting_missing", "Set {name}, or use `guidang serve`", name=name)
    start_logging("gateway", settings.log_level)
    # In a child, so that the gateway does not keep the segmenter's dictionary in memory, and forks
    # no threads of the store's library, which would then hang.
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), exit_with_parent) as child:
        child.submit(_prepare_gateway, settings).result()
    master = os.getpid()
    try:
        GatewayServer(settings).run()
    except SystemExit as ended:
        if ended.code and os.getpid() == master:
            check_port(settings)  # gunicorn names no cure.
        raise
    finally:
        if os.getpid() == master:  # gunicorn's children leave by the same way.
            _leave_one_file(settings)


def check_port(settings: Settings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        raise Conflict(
            "port_in_use", "{cause}; change the port or GUIDANG_HOST", cause=error.strerror
        ) from None


def _prepare_gateway(settings: Settings) -> None:
    history = await_register(settings)
    try:
        await_redis(settings, history, seconds=0)
    except Unavailable as error:  # It can accept documents meanwhile.
        log.warning("outage", extra={"cause": str(error)})
    with closing(Register(settings.register_url)) as register:
        leave_copies_behind(register)
        if not snapshots.has_starter(register):
            from guidang_trainer.build import starter_snapshot

            snapshots.store_starter(register, starter_snapshot())


def run_worker(role: Role, settings: Settings) -> int:
    # Scale comes from more workers; threads inside NumPy would only fight them for cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if role in _BACKGROUND_ROLES:
        os.nice(10)
    from guidang_shared.queue.consumer import consume
    from guidang_shared.queue.worker import Worker

    start_logging(role, settings.log_level)
    module = "guidang_reader.ocr_tasks" if role == Role.OCR else f"guidang_{role}.tasks"
    service = importlib.import_module(module).SERVICE
    await_redis(settings, await_register(settings))
    try:
        return consume(Worker(service, settings))
    finally:
        _leave_one_file(settings)


def is_unused(settings: Settings) -> bool:
    with closing(Register(settings.register_url)) as register:
        return not has_held_documents(register)


def tidy_register(settings: Settings) -> None:
    """For when no service is running: before the first starts, and after the last has stopped."""
    with suppress(Unavailable), closing(Register(settings.register_url)) as register:
        if register.path:
            leave_copies_behind(register)
            rebuild_if_owed(register)
            register.empty_journal()


def _leave_one_file(settings: Settings) -> None:
    """Any service may be the last to stop."""
    with suppress(Unavailable), closing(Register(settings.register_url)) as register:
        register.empty_journal()


def check_worker(role: Role, settings: Settings) -> None:
    with closing(Register(settings.register_url)) as register:
        broker = Broker(settings.redis_url, migrate(register))
    if role not in (beat.role for beat in heartbeats_here(broker)):
        raise Unavailable("no_heartbeat", "No {role} on this host has a heartbeat", role=role)


def heartbeats_here(broker: Broker) -> list[Heartbeat]:
    return [beat for beat in live_workers(broker) if beat.host == socket.gethostname()]


def await_register(settings: Settings) -> str:
    """Migrate the register, waiting up to a minute for its server. Returns its history's name."""
    with closing(Register.of(settings)) as register:

        def opened() -> str:
            was_listening = not register.path and register.is_listening()
            try:
                with register.read():
                    pass
            except Unavailable as error:
                raise _with_cure(register, error, was_listening) from None
            migrate(register)
            notice_restore(register)
            open_store(register)
            return migrate(register)

        return _patiently(opened, _PATIENCE_SECONDS)


def _with_cure(register: Register, error: Unavailable, is_listening: bool) -> GuidangError:
    cause = error.message.params.get("cause", error.message)
    if register.path:
        return error
    if is_listening:
        return BadInput(
            "database_login",
            "PostgreSQL refuses the connection ({cause}); correct GUIDANG_DATABASE_URL, or create "
            "that role and database", cause=cause,
        )  # fmt: skip
    return Unavailable(
        "database_unreachable",
        "PostgreSQL does not answer ({cause}); start it, or correct GUIDANG_DATABASE_URL",
        cause=cause,
    )


def await_redis(settings: Settings, history: str, seconds: float = _PATIENCE_SECONDS) -> None:
    broker = Broker(settings.redis_url, history)
    with closing(broker.client):
        _patiently(lambda: check_redis(broker), seconds)


def _patiently(attempt: Callable[[], T], seconds: float) -> T:
    """Services may be started in any order."""
    deadline, told = time.monotonic() + seconds, None
    while True:
        try:
            return attempt()
        except Unavailable as error:
            if time.monotonic() >= deadline:
                raise
            if told != error.code:
                log.warning("waiting", extra={"cause": str(error)})
            told = error.code
            time.sleep(0.5)
