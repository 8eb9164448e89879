"""A whole guidang in this process, whose workers move only when they are told to.

The routes, the register, Redis and the services' tasks are the real ones. Without Celery and the
supervisor between them, a test decides what has and has not been done when a request arrives.
"""

import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from guidang import backup
from guidang.stack.start import await_register, tidy_register
from guidang_classifier import tasks as classifier
from guidang_filing import tasks as filing
from guidang_gateway.app import create_app
from guidang_reader import ocr_tasks
from guidang_reader import tasks as reader
from guidang_retention import tasks as retention
from guidang_segmenter import tasks as segmenter
from guidang_shared.jobs import job_store
from guidang_shared.queue.worker import Worker
from guidang_shared.register import snapshots
from guidang_shared.register.work import leases
from guidang_shared.settings import Settings
from guidang_shared.snapshot import Snapshot
from guidang_trainer import tasks as trainer
from harness.servers import RedisServer, postgres_program
from harness.stacks import TOKEN

_SERVICES = [
    tasks.SERVICE
    for tasks in (reader, ocr_tasks, segmenter, classifier, retention, trainer, filing)
]
# These threads of the gateway take a second to end, and never touch the register.
_WAITING_FOR_REDIS = ("listen", "send_wake_up")


class _NoSandbox:
    """Starting the trainer's child takes a hundred times as long as these small jobs."""

    def call(self, function, *arguments, seconds):
        return function(*arguments)

    stream = call

    def close(self):
        pass


class SteppedStack:
    def __init__(
        self, folder: Path, redis: RedisServer, register_url: str, first: Snapshot | None = None
    ) -> None:
        self._folder, self._redis, self._url = folder, redis, register_url
        self._backups = 0
        self.start()
        if first:
            snapshots.store_starter(self.register, first)

    @property
    def _settings(self) -> Settings:
        return Settings(str(self._folder), self._url, self._redis.url, TOKEN)

    def start(self) -> None:
        await_register(self._settings)
        tidy_register(self._settings)
        others = set(threading.enumerate())
        app = create_app(self._settings)
        self._upkeep = set(threading.enumerate()) - others
        self._gateway, self._client = app.extensions["guidang"], app.test_client()
        self.register = self._gateway.register
        self._workers = {service.role: Worker(service, self._settings) for service in _SERVICES}

    def close(self) -> None:
        self._gateway.stopping.set()
        for thread in self._upkeep:
            if thread.name not in _WAITING_FOR_REDIS:
                thread.join()
        for service in (self._gateway, *self._workers.values()):
            service.register.close()
        tidy_register(self._settings)
        self._redis.client.flushall()

    @contextmanager
    def stopped(self):
        self.close()
        try:
            yield
        finally:
            self.start()

    def request(self, method: str, path: str, token: str = TOKEN, headers=None, **options):
        headers = {"Authorization": f"Bearer {token}", **(headers or {})}
        # A full collection after each activation would walk all of pytest's memory.
        with mock.patch("guidang_gateway.routes.snapshots.return_freed_memory"):
            return self._client.open(path, method=method, headers=headers, **options)

    def get(self, path: str):
        response = self.request("GET", path)
        assert response.status_code == 200, response.json
        return response.json

    def send(self, **options) -> str:
        """Post a batch and classify it. Returns its id."""
        batch = self.request("POST", "/v1/batches", **options).json["id"]
        self.finish_documents()
        return batch

    def run_job(self, name: str, **options):
        """Ask for a job and do it. Returns its result."""
        job_id = self.request("POST", f"/v1/jobs/{name}", **options).json["id"]
        self.run_jobs()
        job = self.get(f"/v1/jobs/{job_id}")
        assert job["state"] == "done", job["error"]
        return job["result"]

    def step(self, role: str) -> None:
        self._workers[role].run_task(None)

    def read_files(self) -> None:
        self.step("reader")
        self.step("ocr")

    def classify_a_lot(self) -> None:
        self._workers["segmenter"].run_task(None)
        for token in leases.leased_tokens(self.register):
            self._workers["classifier"].run_task(token)
            self._workers["retention"].run_task(token)

    def finish_documents(self) -> None:
        self.read_files()
        while leases.any_waiting(self.register, "segmenter"):
            self.classify_a_lot()

    def run_jobs(self) -> None:
        with mock.patch.multiple(trainer, Sandbox=lambda **_: _NoSandbox(), _trying=_NoSandbox()):
            while lanes := job_store.waiting_lanes(self.register):
                for lane in lanes:
                    self._workers[lane.role].run_task(None)

    def back_up(self) -> Path:
        self._backups += 1
        target = self._folder / f"backup-{self._backups}"
        if self.register.path:
            backup.back_up(self._url, target)
        else:
            dump = [postgres_program("pg_dump"), "-Fc", "-Z0", "-f", target, self._url]
            subprocess.run(dump, check=True)
        return target

    def restore(self, saved: Path, by_hand: bool) -> None:
        """While stopped. `by_hand` copies the file, where `guidang restore` would do more."""
        if self.register.path is None:
            restoring = [postgres_program("pg_restore"), "--clean", "-d", self._url, saved]
            subprocess.run(restoring, check=True)
        elif by_hand:
            self.register.path.write_bytes(saved.read_bytes())
        else:
            backup.restore(Settings(database_url=self._url), saved)
