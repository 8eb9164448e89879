"""Serves the application with gunicorn."""

import gc
import logging
import resource
import select
import socket
import struct
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.workers.gthread import ThreadWorker

from guidang_gateway.app import create_app
from guidang_gateway.waiting import MAX_WAITERS
from guidang_shared.settings import Settings, host_and_port

_THREADS = MAX_WAITERS + 64
_LINGER_MILLISECONDS = 20
_STALL_SECONDS = 60


class GatewayServer(BaseApplication):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": host_and_port(self._settings.host, self._settings.port),
            "workers": self._settings.gateway_processes,
            "worker_class": _Worker,
            "threads": _THREADS,
            "worker_connections": 4_000,
            "keepalive": 75,
            # How long a frozen process goes unnoticed; it does not limit a request.
            "timeout": 10,
            "graceful_timeout": 20,
            "control_socket_disable": True,
            "logger_class": _OwnLog,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        # Each connection, and each file of an upload, takes a descriptor.
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (min(most, 16_384) if most > 0 else 10_240, most)
        )
        app = create_app(self._settings)
        gc.freeze()
        gc.set_threshold(20_000)
        return app


class _Worker(ThreadWorker):
    def handle(self, conn: Any) -> Any:
        """Stay a moment with a connection that is kept alive, while there are threads to spare.

        Handing it back to the poller after each request costs a third as much as the request.
        """
        if not conn.initialized:
            _limit_stalls(conn.sock)
        next_request = select.poll()
        next_request.register(conn.sock, select.POLLIN)
        while (outcome := super().handle(conn)) is True:
            spare = self.alive and self.nr_conns < _THREADS
            if not (spare and next_request.poll(_LINGER_MILLISECONDS)):
                break
        return outcome

    def handle_exit(self, number: int, frame: object) -> None:
        """On SIGTERM, requests that wait for a result are answered at once."""
        if app := getattr(self, "wsgi", None):
            app.extensions["guidang"].stopping.set()
        super().handle_exit(number, frame)


def _limit_stalls(connection: socket.socket) -> None:
    """A client that stops in mid-request must not keep its thread. gunicorn sets no limit."""
    for direction in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        connection.setsockopt(socket.SOL_SOCKET, direction, struct.pack("ll", _STALL_SECONDS, 0))


class _OwnLog(Logger):
    def setup(self, cfg: Any) -> None:
        """gunicorn's warnings go to the process's own log, in its format."""
        self.error_log.setLevel(logging.WARNING)
        self.error_log.propagate = True
