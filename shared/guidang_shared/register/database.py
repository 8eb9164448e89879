"""Connections and transactions. What differs between SQLite and PostgreSQL stays in this file."""

import fcntl
import functools
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import (
    ARRAY,
    Column,
    ColumnElement,
    Connection,
    LargeBinary,
    Table,
    Text,
    any_,
    create_engine,
    event,
    exc,
    func,
    literal,
    make_url,
)

from guidang_shared.errors import BadInput, Conflict, Unavailable
from guidang_shared.register.requirements import check_postgres_version, check_sqlite_version
from guidang_shared.runtime.stores import Store
from guidang_shared.settings import Settings

WAIT_SECONDS = 10
# A frozen process must not keep its row locks.
_POSTGRES_OPTIONS = "-c idle_in_transaction_session_timeout=5000 -c lock_timeout=10000"

# Without an adapter of their own, the driver searches for one for each value of these types.
sqlite3.register_adapter(bytes, bytes)
sqlite3.register_adapter(bool, int)
sqlite3.register_adapter(type(None), lambda _: None)


class Register:
    def __init__(
        self, url: str, webhooks: Sequence[str] = (), files_url: str | None = None
    ) -> None:
        self.webhooks = webhooks
        self.store = Store(files_url) if files_url else None
        address = make_url(url)
        self.path = Path(address.database or "") if address.drivername == "sqlite" else None
        options: dict[str, Any] = {"hide_parameters": True, "pool_timeout": WAIT_SECONDS}
        if self.path:
            self._open_sqlite(self.path, options)
            return
        own_options = address.normalized_query.get("options", ())
        try:
            self.engine = create_engine(
                address.set(drivername="postgresql+psycopg"),
                pool_pre_ping=True,
                connect_args={
                    "connect_timeout": 3,
                    "tcp_user_timeout": WAIT_SECONDS * 1000,
                    "client_encoding": "utf8",
                    "options": " ".join((_POSTGRES_OPTIONS, *own_options)),
                },
                **options,
            )
        except ImportError:
            raise BadInput(
                "no_postgres_extra", "PostgreSQL needs guidang's `postgres` extra"
            ) from None
        event.listen(self.engine, "connect", _configure_postgres)

    @classmethod
    def of(cls, settings: Settings) -> "Register":
        return cls(settings.register_url, settings.webhooks, settings.files_url)

    def _open_sqlite(self, path: Path, options: dict[str, Any]) -> None:
        check_sqlite_version()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        self._thread_lock = threading.Lock()
        self._lock_file = path.with_name(path.name + "-lock").open("a")
        self.engine = create_engine(
            f"sqlite:///{path}",
            connect_args={"isolation_level": None, "timeout": WAIT_SECONDS},
            pool_size=10,
            max_overflow=-1,
            pool_use_lifo=True,
            **options,
        )
        event.listen(self.engine, "connect", _configure_sqlite)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection on which each statement sees all that was committed before it."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except (exc.DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            raise self._translated(getattr(error, "orig", error)) from None
        except exc.TimeoutError:
            raise Unavailable("register_busy", "The register is too busy") from None

    @contextmanager
    def write(self, durable: bool = True) -> Iterator[Connection]:
        """One transaction. Work that can be redone skips the disk flush with `durable=False`."""
        if self.path is None:
            with self.read() as connection, connection.begin():
                if not durable:
                    connection.exec_driver_sql("SET LOCAL synchronous_commit = off")
                yield connection
            return
        with self.read() as connection, self._sole_writer(), connection.begin():
            driver: Any = connection.connection.driver_connection
            flush = "FULL" if durable else "NORMAL"
            driver.executescript(f"PRAGMA synchronous = {flush}; BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _sole_writer(self) -> Iterator[None]:
        # SQLite's own waiting sleeps in steps of up to 100 ms; a kernel lock hands over at once.
        if not self._thread_lock.acquire(timeout=WAIT_SECONDS):
            raise Unavailable("register_locked", "The register is locked")
        try:
            fcntl.flock(self._lock_file, fcntl.LOCK_EX)
            yield
        finally:
            fcntl.flock(self._lock_file, fcntl.LOCK_UN)
            self._thread_lock.release()

    def empty_journal(self) -> bool:
        """Move all of SQLite's journal into the main file. False if a reader was in the way."""
        if self.path is None:
            return True
        with self.read() as connection, self._sole_writer():
            # Every writer waits meanwhile, so a long read, such as a backup, is not waited for.
            connection.exec_driver_sql("PRAGMA busy_timeout = 1000")
            try:
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")

    def rebuild(self, most_bytes: float) -> bool:
        """Write SQLite's file afresh, unless it holds more than that. Writers wait for it.

        Deleted rows are overwritten with zeros, but not the copies that moving a row left behind.
        """
        if self.path is None:
            return True
        with self.read() as connection, self._sole_writer():
            used = _bytes(connection, "page_count") - _bytes(connection, "freelist_count")
            if used > most_bytes:
                return False
            connection.exec_driver_sql("VACUUM")
        return True

    def unused_bytes(self) -> int:
        """Inside SQLite's file."""
        with self.read() as connection:
            return _bytes(connection, "freelist_count")

    def is_listening(self) -> bool:
        """Whether PostgreSQL takes connections, be it only to refuse this login."""
        from psycopg import conninfo, pq

        given = self.engine.dialect.create_connect_args(self.engine.url)[1]
        texts = {name: str(value) for name, value in given.items() if isinstance(value, str | int)}
        address = conninfo.make_conninfo("connect_timeout=3", **texts)
        return pq.PGconn.ping(address.encode()) == pq.Ping.OK

    def _translated(self, error: Exception) -> Exception:
        driver = self.engine.dialect.loaded_dbapi
        if isinstance(error, driver.IntegrityError):
            return Conflict("collision", "Another request changed the same thing; try again")
        if isinstance(error, driver.DataError):
            return BadInput(
                "unstorable", "A value cannot be stored, such as text with a NUL character"
            )
        if isinstance(error, driver.ProgrammingError):
            return error
        return Unavailable(
            "register_unavailable", "The register is unavailable: {cause}",
            cause=str(error).partition(chr(10))[0],
        )  # fmt: skip

    def close(self) -> None:
        self.engine.dispose()
        if self.path:
            self._lock_file.close()


def _bytes(connection: Connection, count_of_pages: str) -> int:
    count, size = (
        connection.exec_driver_sql(f"PRAGMA {name}").scalar_one()
        for name in (count_of_pages, "page_size")
    )
    return int(count * size)


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.executescript(
        "PRAGMA page_size = 8192; PRAGMA foreign_keys = ON; PRAGMA wal_autocheckpoint = 4000;"
        "PRAGMA journal_size_limit = 67108864; PRAGMA secure_delete = ON;"
    )


def _configure_postgres(connection: Any, _: object) -> None:
    check_postgres_version(connection.info.server_version // 10_000)
    # No query here runs as long as compiling it takes.
    connection.execute("SET jit = off")
    connection.commit()


def holds_bytes(connection: Connection, column: Column[bytes], part: bytes) -> ColumnElement[bool]:
    find = func.instr if connection.dialect.name == "sqlite" else func.pg_catalog.position
    return find(column, literal(part, LargeBinary)) > 0


def insert_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert tuples without SQLAlchemy's per-row work.

    They give the table's first columns, leaving out an id that the database counts up.
    """
    if not rows:
        return
    driver: Any = connection.connection.driver_connection
    width = len(rows[0])
    target = _target(table, width)
    if connection.dialect.name == "sqlite":
        driver.executemany(f"INSERT INTO {target} VALUES ({','.join('?' * width)})", rows)
        return
    with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


@functools.cache
def _target(table: Table, width: int) -> str:
    given = [column for column in table.columns if column is not table.autoincrement_column]
    names = ", ".join(f'"{column.name}"' for column in given[:width])
    return f"{table.name} ({names})"


def among(connection: Connection, column: Column[str], ids: Sequence[str]) -> ColumnElement[bool]:
    if connection.dialect.name == "sqlite":
        return column.in_(ids)
    return column == any_(literal(list(ids), ARRAY(Text)))


def update_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Overwrite the table's last columns, without SQLAlchemy's per-row work. Ids come first."""
    if not rows:
        return
    changed = list(table.c)[1 - len(rows[0]) :]
    names = [f'"{column.name}"' for column in changed]
    change = f"UPDATE {table.name} SET ({', '.join(names)})"
    if connection.dialect.name == "sqlite":
        statement = f"{change} = ({', '.join('?' * len(names))}) WHERE id = ?"
        connection.exec_driver_sql(statement, [(*values, key) for key, *values in rows])
        return
    kinds = [column.type.compile(connection.dialect) for column in changed]
    arrays = ", ".join(f"%b::{kind}[]" for kind in ("text", *kinds))
    columns = [list(column) for column in zip(*rows, strict=True)]
    # The ids are given a second time, since for the join alone it may scan the whole table.
    connection.exec_driver_sql(
        f"{change} = ROW({', '.join(f'given.{name}' for name in names)}) "
        f"FROM unnest({arrays}) AS given(key, {', '.join(names)}) "
        "WHERE id = given.key AND id = ANY(%b::text[])",
        (*columns, columns[0]),
    )
