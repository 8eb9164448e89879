"""A running guidang: under `guidang serve`, or as separate processes as on several machines."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from guidang.client import Client
from guidang_shared.errors import Unavailable
from guidang_shared.roles import MAIN_ROLES
from harness.servers import eventually, free_port

TOKEN = "admin-token-for-tests"
GUIDANG = (sys.executable, "-m", "guidang")


def clean_environment(**settings: object) -> dict[str, str]:
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("GUIDANG_")
    }
    return inherited | {f"GUIDANG_{name.upper()}": str(value) for name, value in settings.items()}


class _Stack:
    def __init__(self, folder: Path, settings: Mapping[str, object]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.data = folder / "data"
        self.log = folder / "log.txt"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = Client(self.url, TOKEN, patience=90)
        self.environment = clean_environment(
            **{"token": TOKEN, "data": self.data, "port": self.port, **settings}
        )

    def _launch(self, command: Sequence[str], environment: Mapping[str, str]) -> subprocess.Popen:
        with self.log.open("a") as log:
            return subprocess.Popen(
                command, env=environment, stdout=log, stderr=log, process_group=0
            )

    def wait_until_ready(self) -> None:
        probe = Client(self.url, TOKEN, patience=0)
        try:
            eventually(lambda: probe.call("GET", "/readyz"), ignoring=(Unavailable,))
        except Unavailable:
            self.close()
            raise AssertionError(self.log.read_text()) from None

    def workers(self, role: str) -> list[dict]:
        workers = self.client.call("GET", "/v1/status")["workers"]
        return [worker for worker in workers if worker["role"] == role]

    def run(self, *arguments: object) -> subprocess.CompletedProcess:
        """A command, pointed at this stack."""
        return subprocess.run(
            [*GUIDANG, *map(str, arguments)],
            env=self.environment | {"GUIDANG_URL": self.url},
            capture_output=True,
            text=True,
            timeout=300,
        )

    def close(self) -> None:
        raise NotImplementedError


class ServedStack(_Stack):
    def __init__(self, folder: Path, *options: object, **settings: object) -> None:
        super().__init__(folder, settings)
        self.process = self._launch([*GUIDANG, "serve", *map(str, options)], self.environment)
        self.wait_until_ready()

    def processes(self) -> list[psutil.Process]:
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def child(self, name: str) -> psutil.Process:
        """A role, "gateway" or "redis"."""

        def named() -> list[psutil.Process]:
            children = psutil.Process(self.process.pid).children()
            if name == "redis":
                return [child for child in children if child.name().endswith("-server")]
            return [child for child in children if child.cmdline()[-1:] == [name]]

        return eventually(named, ignoring=(psutil.Error,))[0]

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()


class SplitStack(_Stack):
    """Processes that share only a database and a Redis. Any that dies is started again."""

    def __init__(
        self,
        folder: Path,
        services: Sequence[str] = ("gateway", *MAIN_ROLES),
        command: Sequence[str] = GUIDANG,
        **settings: object,
    ) -> None:
        super().__init__(folder, settings)
        self._command = command
        self._running: dict[subprocess.Popen, tuple[str, dict]] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        for name in services:
            self.add(name)
        threading.Thread(target=self._restart_the_dead, daemon=True).start()
        if set(services) >= set(MAIN_ROLES):
            self.wait_until_ready()

    def add(self, name: str, **settings: object) -> subprocess.Popen:
        arguments = ["gateway"] if name == "gateway" else ["worker", name]
        changed = {f"GUIDANG_{key.upper()}": str(value) for key, value in settings.items()}
        process = self._launch([*self._command, *arguments], self.environment | changed)
        self._running[process] = name, settings
        return process

    def remove(self, process: subprocess.Popen) -> int:
        """Stop a process with SIGTERM, for good. Returns its exit status."""
        with self._lock:
            del self._running[process]
        process.terminate()
        return process.wait(60)

    def processes(self, name: str) -> list[subprocess.Popen]:
        """Those that run with the stack's own settings."""
        return [process for process, how in self._running.copy().items() if how == (name, {})]

    def _restart_the_dead(self) -> None:
        while not self._closed.wait(0.1):
            with self._lock:
                for process in self._running.copy():
                    if process.poll() is not None and not self._closed.is_set():
                        kill_group(process)
                        name, settings = self._running.pop(process)
                        self.add(name, **settings)

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            for process in self._running:
                kill_group(process)
                process.wait()


def kill_group(process: subprocess.Popen, number: int = 9) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, number)
