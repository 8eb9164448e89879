"""Serves the application with gunicorn."""

import gc
import resource
import signal
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from guidang_gateway.app import create_app
from guidang_gateway.waiting import MAX_WAITERS
from guidang_shared.settings import Settings

_WORKING_THREADS = 64


class GatewayServer(BaseApplication):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        super().__init__()

    def load_config(self) -> None:
        host = self._settings.host
        options = {
            "bind": f"{f'[{host}]' if ':' in host else host}:{self._settings.port}",
            "workers": self._settings.gateway_processes,
            "worker_class": "gthread",
            "threads": MAX_WAITERS + _WORKING_THREADS,
            "worker_connections": 4_000,
            "keepalive": 75,
            # How long a frozen process goes unnoticed; it does not limit a request.
            "timeout": 10,
            "graceful_timeout": 20,
            "control_socket_disable": True,
            "post_worker_init": _release_waiters_on_sigterm,
            "logconfig_dict": _own_log_format(),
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


def _own_log_format() -> dict[str, Any]:
    passed_up = {"level": "WARNING", "handlers": [], "propagate": True}
    return {"root": {}, "loggers": {"gunicorn.error": passed_up, "gunicorn.access": passed_up}}


def _release_waiters_on_sigterm(worker: Any) -> None:
    def stop(number: int, frame: object) -> None:
        worker.wsgi.extensions["guidang"].stopping.set()
        worker.handle_exit(number, frame)

    signal.signal(signal.SIGTERM, stop)
