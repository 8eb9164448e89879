"""What each record has of an upload, and which of them need a catalogue to stay."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, select, union

from guidang_shared.documents import Source
from guidang_shared.register.database import among
from guidang_shared.register.filing.disposals import held_records, is_held
from guidang_shared.register.intake.records import decode_item
from guidang_shared.register.review.changes import chunks
from guidang_shared.register.schema import files, parts, records, results
from guidang_shared.register.scope import Scope


class Share(NamedTuple):
    """What a record has of one of an upload's files: these pages, counted from 0, or all.

    A row of a catalogue has no name if it was read from the upload itself.
    """

    record_id: str
    name: str | None
    pages: range | None
    is_row: bool = False
    is_failure: bool = False
    # Of a sheet that could not be read.
    is_unread: bool = False


def shares_by_upload(scope: Scope, record_ids: Sequence[str]) -> dict[str, list[Share]]:
    found = defaultdict(list)
    for chunk in chunks(record_ids):
        with scope.read() as connection:
            these = scope.holds(records), among(connection, records.c.id, chunk)
            own = select(parts, records.c.rejected).join(records).where(*these)
            for row in connection.execute(own.order_by(parts.c.record_id, parts.c.position)):
                pages = _pages(row.first_page, row.last_page)
                found[row.file_id].append(
                    Share(row.record_id, row.name, pages, False, row.rejected)
                )
            for file_id, share in _rows(connection, *these):
                found[file_id].append(share)
    return found


def parts_in(connection: Connection, file_id: str) -> list[Share]:
    return [
        Share(row.record_id, row.name, _pages(row.first_page, row.last_page))
        for row in connection.execute(select(parts).where(parts.c.file_id == file_id))
    ]


def _rows(connection: Connection, *which: ColumnElement[bool]) -> Iterator[tuple[str, Share]]:
    """Those of these records that stand for a row or a sheet, each after its upload's id."""
    has_parts = exists().where(parts.c.record_id == records.c.id)
    rows = select(records).where(*which, records.c.file_id.is_not(None), ~has_parts)
    for row in connection.execute(rows).all():
        source = decode_item(row.rejected, row.content).source or Source()
        is_unread = row.rejected and not source.row
        yield row.file_id, Share(row.id, source.file, None, True, is_unread=is_unread)


def held_rows(connection: Connection, which: ColumnElement[bool]) -> Iterator[tuple[str, Share]]:
    return _rows(connection, which, is_held(records.c.id))


def needing_their_catalogue(
    connection: Connection, which: ColumnElement[bool]
) -> list[tuple[str, Share]]:
    """Held rows, and sheets that could not be read, whose rows are nowhere else."""
    failed = _rows(connection, which, records.c.rejected)
    return [
        *held_rows(connection, which),
        *((file_id, share) for file_id, share in failed if share.is_unread),
    ]


def needed_catalogues(connection: Connection, scope: Scope) -> set[str]:
    """The ids of the uploads that are one catalogue, and that a record would be bereft of."""
    # Both are few, so they spare a scan of all the records.
    failed = select(results.c.id).where(scope.holds(results), results.c.state == "failed")
    suspects = records.c.id.in_(union(select(held_records.c.record_id), failed))
    needing = needing_their_catalogue(connection, scope.holds(records) & suspects)
    names = {file_id: share.name for file_id, share in needing}
    stored = select(files.c.id, files.c.name).where(files.c.state != "deleted")
    return {
        file_id
        for chunk in chunks(list(names))
        for file_id, name in connection.execute(stored.where(among(connection, files.c.id, chunk)))
        if names[file_id] in (None, name)
    }


def _pages(first: int, last: int | None) -> range | None:
    return range(first - 1, last) if last else None
