"""Serves the application with gunicorn's threaded worker."""

import gc
import logging
import os
import resource
import signal
import threading
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from guidang_gateway import connections
from guidang_gateway.app import create_app
from guidang_shared.settings import Settings, host_and_port

# Each waiting request and each slow client holds one. They are started only as they are needed.
_THREADS = 1_024


class GatewayServer(BaseApplication):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": host_and_port(self._settings.host, self._settings.port),
            "workers": self._settings.gateway_processes,
            "worker_class": connections.Worker,
            "threads": _THREADS,
            "worker_connections": 4_000,
            "keepalive": 75,
            # How long a frozen process goes unnoticed; it does not limit a request.
            "timeout": 10,
            "graceful_timeout": 20,
            "limit_request_line": connections.MAX_LINE_BYTES,
            "limit_request_field_size": connections.MAX_LINE_BYTES,
            "limit_request_fields": connections.MAX_HEADERS,
            "control_socket_disable": True,
            "loglevel": "warning",
            "errorlog": os.devnull,
            "on_starting": _use_own_log,
            "when_ready": connections.limit_stalls,
            "post_request": connections.hang_up_if_done,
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
        _set_on_sigterm(app.extensions["guidang"].stopping)
        gc.freeze()
        gc.set_threshold(20_000)
        return app


def _use_own_log(_arbiter: object) -> None:
    logging.getLogger("gunicorn.error").propagate = True


def _set_on_sigterm(stopping: threading.Event) -> None:
    """gunicorn waits for open requests, so those that wait for a result must be told to end."""
    stop_serving: Any = signal.getsignal(signal.SIGTERM)

    def stop(*arguments: object) -> None:
        stop_serving(*arguments)
        stopping.set()

    signal.signal(signal.SIGTERM, stop)
