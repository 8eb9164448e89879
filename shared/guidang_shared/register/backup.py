"""A consistent copy of a SQLite register that is in use."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import make_url

from guidang_shared.errors import BadInput, Conflict, NotFound, Unavailable


def back_up(register_url: str, target: Path) -> None:
    address = make_url(register_url)
    if address.drivername != "sqlite":
        raise BadInput("The register is on PostgreSQL: back it up with pg_dump")
    source = Path(address.database or "")
    if not source.is_file():
        raise NotFound(f"There is no register at {source}")
    if target.exists():
        raise Conflict(f"{target} exists")
    # Under another name until it is whole, so that no half-written file passes for a backup.
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        partial = Path(folder) / target.name
        partial.touch(mode=0o600)
        try:
            with (
                closing(sqlite3.connect(source)) as live,
                closing(sqlite3.connect(partial)) as copy,
            ):
                live.backup(copy)
        except sqlite3.Error as error:
            raise Unavailable(f"The backup failed: {error}") from None
        partial.rename(target)
