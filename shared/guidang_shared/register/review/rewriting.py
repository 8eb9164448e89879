"""Changing finished records in place."""

from collections.abc import Sequence

import msgspec
from sqlalchemy import ColumnElement, Connection, bindparam, select, true, update

from guidang_shared.records import Record
from guidang_shared.register.review.loading import load_records
from guidang_shared.register.schema import records, results
from guidang_shared.register.work.results import result_row

# Few enough that intake never waits long for SQLite's write lock.
CHUNK = 500

_COLUMNS = ["key", *results.c.keys()[1:]]
_REWRITE_RESULT = update(results).where(results.c.id == bindparam("key"))
_REWRITE_RECORD = update(records).where(records.c.id == bindparam("key"))


def lock_records(
    connection: Connection, record_ids: Sequence[str], condition: ColumnElement[bool] | None = None
) -> dict[str, Record]:
    """Keep these records from other writers until the transaction ends, reclassifying included."""
    rows = select(results.c.id).where(results.c.id.in_(record_ids))
    rows = rows.where(true() if condition is None else condition).order_by(results.c.id)
    locked = set(connection.scalars(rows.with_for_update()))
    return load_records(connection, [key for key in record_ids if key in locked])


def rewrite(connection: Connection, changed: Sequence[Record]) -> None:
    if not changed:
        return
    rows = [
        (*result_row(record), record.decided.id if record.decided else None, record.archival_code)
        for record in changed
    ]
    connection.execute(_REWRITE_RESULT, [dict(zip(_COLUMNS, row, strict=True)) for row in rows])
    contents = [{"key": record.id, "content": msgspec.json.encode(record)} for record in changed]
    connection.execute(_REWRITE_RECORD, contents)


def chunks(record_ids: Sequence[str]) -> list[Sequence[str]]:
    return [record_ids[start : start + CHUNK] for start in range(0, len(record_ids), CHUNK)]
