"""Runs a worker as a Celery process."""

import gc
import logging
import signal
from typing import Any

from celery.app import trace
from celery.worker import state
from celery.worker.consumer import Consumer

from guidang_shared.queue.celery_app import celery_app
from guidang_shared.queue.messages import TASK
from guidang_shared.queue.worker import Worker


class _PromptConsumer(Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own back-off grows to half a minute; work must resume sooner than that."""
        self.first_connection_attempt = False
        return conn.ensure_connection(
            max_retries=None, interval_start=0.5, interval_step=0, interval_max=0.5,
            callback=state.maybe_shutdown,
        )  # fmt: skip


def consume(worker: Worker) -> int:
    """Take the role's tasks until SIGTERM or SIGINT. Returns the exit status."""
    app, service = celery_app(worker.broker.url), worker.service

    @app.task(name=TASK, shared=False, lazy=False)
    def work(token: str | None) -> None:
        worker.run_task(token)

    def drain(*_: object) -> None:
        worker.stopping.set()
        state.should_stop = 0

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, drain)
    logging.getLogger("celery").setLevel(logging.ERROR)
    process = app.WorkController(
        hostname=f"{service.role}@{worker.id}",
        queues=[worker.broker.queue(service.role)],
        pool_cls="solo" if service.threads == 1 else "threads",
        concurrency=service.threads,
        prefetch_multiplier=1 if service.threads == 1 else 8,
        consumer_cls=_PromptConsumer,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    trace.setup_worker_optimizations(app)
    # Lots make many short-lived objects and few cycles.
    gc.freeze()
    gc.set_threshold(50_000)
    worker.start()
    try:
        process.start()
    finally:
        worker.stop()
    return process.exitcode or 0
