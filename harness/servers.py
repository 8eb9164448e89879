"""Redis and PostgreSQL, each on a port and in a folder of its own."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import TypeVar

import psycopg
import redis

from guidang.stack.private_redis import find_redis_server

T = TypeVar("T")

# Below those that the system picks from. It may pick one twice, or lend it to a client
# while the server is still starting or is down for a restart.
PORTS = range(20_000, 32_768)
# From a random place, so that two runs on one machine keep apart.
_ports_in_turn = islice(cycle(PORTS), secrets.randbelow(len(PORTS)), None)


def free_port() -> int:
    """A port that nothing is bound to, and that this process has not just given out."""
    for port in islice(_ports_in_turn, len(PORTS)):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise OSError(f"Every port from {PORTS[0]} to {PORTS[-1]} is in use")


def eventually(look: Callable[[], T], seconds: float = 90, ignoring: tuple = ()) -> T:
    """The first true value of `look`."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if found := look():
                return found
        except ignoring:
            if time.monotonic() > deadline:
                raise
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still not so after {seconds} s")
        time.sleep(0.05)


class ServerProcess:
    """A server that is one process, with a folder of its own."""

    _process: subprocess.Popen
    _folder: tempfile.TemporaryDirectory

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.stop()
        self._folder.cleanup()


class RedisServer(ServerProcess):
    def __init__(self, password: str = "test-password", tls: bool = False) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="redis-")
        folder, port = Path(self._folder.name), free_port()
        self.url = f"redis://:{password}@127.0.0.1:{port}/0"
        self._options = ["--bind", "127.0.0.1", "--save", "", "--requirepass", password]
        if not tls:
            self._options += ["--port", str(port)]
        else:
            certificate, key = _self_signed(folder)
            self.url = f"rediss://:{password}@127.0.0.1:{port}/0?ssl_ca_certs={certificate}"
            self._options += ["--port", "0", "--tls-port", str(port), "--tls-auth-clients", "no"]
            self._options += ["--tls-cert-file", certificate, "--tls-key-file", key]
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self) -> None:
        command = [find_redis_server(), *self._options]
        self._process = subprocess.Popen(command, cwd=self._folder.name, stdout=subprocess.DEVNULL)
        self.pid = self._process.pid
        eventually(self.client.ping, ignoring=(redis.ConnectionError,))


def _self_signed(folder: Path) -> tuple[str, str]:
    certificate, key = str(folder / "certificate.pem"), str(folder / "key.pem")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    return certificate, key


def postgres_program(name: str) -> str:
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (debian[-1] if debian else None)
    if initdb is None:
        raise FileNotFoundError("PostgreSQL is not installed; ./scripts/test installs it")
    return str(Path(initdb).resolve().with_name(name))


class PostgresServer:
    def __init__(self, durable: bool = False, library: str = "") -> None:
        self._library = library
        self._folder = tempfile.mkdtemp(prefix="postgres-")
        self._port = free_port()
        self._durable = durable
        self._databases = 0
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        command = [
            postgres_program("initdb"),
            *["-D", ".", "-U", "guidang", "-A", "trust", "-E", "UTF8", "-N"],
        ]
        subprocess.run(
            [*command, "--locale=C"],
            cwd=self._folder,
            user=self._user,
            check=True,
            capture_output=True,
        )
        self.start()

    def start(self) -> None:
        options = f"-D . -h 127.0.0.1 -p {self._port} -N 300 -c unix_socket_directories="
        options += f" -c shared_preload_libraries={self._library}"
        self._process = subprocess.Popen(
            [postgres_program("postgres"), *options.split(), *([] if self._durable else ["-F"])],
            cwd=self._folder,
            user=self._user,
            stderr=subprocess.DEVNULL,
        )
        self.pid = self._process.pid
        eventually(lambda: self._execute("SELECT 1"), ignoring=(psycopg.OperationalError,))

    def new_database(self) -> str:
        self._databases += 1
        self._execute(f"CREATE DATABASE register{self._databases}")
        return self._url(f"register{self._databases}")

    def stop(self) -> None:
        """An immediate shutdown: the next start goes through crash recovery."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    def _url(self, database: str) -> str:
        return f"postgresql://guidang@127.0.0.1:{self._port}/{database}"

    def _execute(self, statement: str) -> bool:
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)
        return True
