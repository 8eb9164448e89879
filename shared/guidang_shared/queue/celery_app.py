"""Celery's settings, for a worker."""

import ssl
from urllib.parse import quote, urlsplit

from celery import Celery
from redis.connection import parse_url

from guidang_shared.queue.broker import TIMEOUT_SECONDS


def celery_app(url: str) -> Celery:
    app = Celery("guidang", set_as_current=False, fixups=())
    app.conf.update(
        **_broker_address(url),
        # Recovery comes from the register, so Celery keeps no results and redelivers nothing.
        task_ignore_result=True,
        accept_content=["json"],
        broker_transport_options={
            "ack_emulation": False,
            "priority_steps": [0],
            "max_retries": 0,
            "socket_timeout": 5,
            "socket_connect_timeout": TIMEOUT_SECONDS,
            "health_check_interval": 5,
        },
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_prefetch_count_reduction=False,
        worker_redirect_stdouts=False,
    )
    return app


def _broker_address(url: str) -> dict[str, object]:
    """One redis-py URL serves both clients; Celery spells sockets and TLS differently."""
    options = parse_url(url)
    parts = urlsplit(url)
    if parts.scheme == "unix":
        login = f":{quote(options['password'], safe='')}@" if "password" in options else ""
        database = options.get("db", 0)
        return {"broker_url": f"redis+socket://{login}{options['path']}?virtual_host={database}"}
    address: dict[str, object] = {"broker_url": f"redis://{parts.netloc}/{options.get('db', 0)}"}
    if parts.scheme == "rediss":
        verified = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
        given = {name: value for name, value in options.items() if name.startswith("ssl_")}
        address["broker_use_ssl"] = verified | given
    return address
