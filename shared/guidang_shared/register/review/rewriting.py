"""Changing finished records in place."""

from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Table, select

from guidang_shared.records import Record
from guidang_shared.register.review.loading import load_records
from guidang_shared.register.schema import records, results
from guidang_shared.register.work.results import result_row

# Few enough that intake never waits long for SQLite's write lock.
CHUNK = 500


def lock_records(
    connection: Connection, record_ids: Sequence[str], *conditions: ColumnElement[bool]
) -> dict[str, Record]:
    """Keep these records from other writers until the transaction ends, reclassifying included."""
    rows = select(results.c.id).where(results.c.id.in_(record_ids), *conditions)
    locked = set(connection.scalars(rows.order_by(results.c.id).with_for_update()).all())
    return load_records(connection, [key for key in record_ids if key in locked])


def rewrite(connection: Connection, changed: Sequence[Record]) -> None:
    rows = [
        (*result_row(record), record.decided.id if record.decided else None, record.archival_code)
        for record in changed
    ]
    _update_rows(connection, results, rows)
    _update_rows(connection, records, [(one.id, msgspec.json.encode(one)) for one in changed])


def _update_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Overwrite whole rows, each led by its id, without SQLAlchemy's per-row work."""
    if not rows:
        return
    mark = "?" if connection.dialect.paramstyle == "qmark" else "%s"
    columns = ", ".join(f'"{name}" = {mark}' for name in table.c.keys()[1:])
    statement = f"UPDATE {table.name} SET {columns} WHERE id = {mark}"
    connection.exec_driver_sql(statement, [(*values, key) for key, *values in rows])


def chunks(record_ids: Sequence[str]) -> list[Sequence[str]]:
    return [record_ids[start : start + CHUNK] for start in range(0, len(record_ids), CHUNK)]
