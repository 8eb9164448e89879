"""Entering rows in the register, whether they were posted or read from a file."""

from collections.abc import Mapping, Sequence
from itertools import repeat

import msgspec
from sqlalchemy import Connection, bindparam, delete, select, update

from guidang_shared.documents import Document, Rejected, Source
from guidang_shared.records import failed_record
from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.intake.documents import Arrival, Chunk, in_chunks, insert_documents
from guidang_shared.register.intake.form_fields import with_form_fields
from guidang_shared.register.intake.sheets import PlacedReport, store_reports
from guidang_shared.register.schema import bundles, documents, originals
from guidang_shared.register.work.bundles import (
    Bundle,
    add_bundles,
    add_with_attachment,
    next_turn,
    read_bundles,
)
from guidang_shared.register.work.leases import close_lease
from guidang_shared.register.work.results import count_in_batch, count_results, insert_results

_OWNER = select(originals.c.owner).where(originals.c.id == bindparam("id"))
_DROP_DOCUMENT = delete(documents).where(documents.c.id == bindparam("id"))
_ADVANCE = (
    update(bundles)
    .where(bundles.c.lease == bindparam("token"), bundles.c.first_id == bindparam("file_id"))
    .values(size=bundles.c.size + bindparam("count"))
    .returning(bundles)
)


def file_chunk(connection: Connection, owner: str, chunk: Chunk, work: Bundle) -> int:
    """Store rows from `work.first_id` on, and queue them as `work`. Returns how many failed."""
    failed = [
        failed_record(row_id, item)
        for row_id, item in _insert_documents(connection, owner, work.first_id, chunk)
        if isinstance(item, Rejected)
    ]
    insert_results(connection, failed)
    if len(failed) < len(chunk.items):
        add_bundles(connection, [work.part(work.first_id, len(chunk.items), chars=chunk.chars)])
    return len(failed)


def placeholder(file: str, role: str, own_id: str | None = None) -> Chunk:
    """Stands in for a document whose file has yet to be read."""
    unread = Rejected("The file has not been read", own_id, Source(file), retry_at=role)
    return next(in_chunks([unread]))


def _insert_documents(
    connection: Connection, owner: str, first_id: str, chunk: Chunk
) -> "zip[tuple[str, Document | Rejected]]":
    row_ids = ids.run_of(first_id, len(chunk.items))
    arrivals = map(Arrival, row_ids, repeat(owner), chunk.items, chunk.contents)
    insert_documents(connection, list(arrivals))
    return zip(row_ids, chunk.items, strict=True)


def add_rows_read(register: Register, token: str, read: Sequence[tuple[str, Chunk]]) -> bool:
    """Append rows to files of one batch, by their ids. False if the lease has passed on."""
    with register.write(durable=False) as connection:
        places = [_advance(connection, token, file_id, len(chunk.items)) for file_id, chunk in read]
        kept = [(place, chunk) for place, (_, chunk) in zip(places, read, strict=True) if place]
        if not kept:
            return False
        owner, batch_id = _owner(connection, kept[0][0]), kept[0][0].batch_id or ""
        turn = next_turn(connection, "segmenter", batch_id)
        total = failed = 0
        for place, chunk in kept:
            total += place.size
            work = msgspec.structs.replace(place, role="segmenter", turn=turn)
            failed += file_chunk(connection, owner, chunk, work)
        count_in_batch(register, connection, batch_id, total=total, failed=failed)
    return len(kept) == len(read)


def add_scan_read(register: Register, token: str, file_id: str, name: str, scan: bytes) -> bool:
    """Append a scan found in a batch's file, and queue it for OCR."""
    with register.write(durable=False) as connection:
        place = _advance(connection, token, file_id, 1)
        if place is None:
            return False
        owner, turn = _owner(connection, place), next_turn(connection, "ocr", place.batch_id)
        _insert_documents(connection, owner, place.first_id, placeholder(name, "ocr"))
        add_with_attachment(connection, msgspec.structs.replace(place, role="ocr", turn=turn), scan)
        count_in_batch(register, connection, place.batch_id or "", total=1)
    return True


def _advance(connection: Connection, token: str, file_id: str, count: int) -> Bundle | None:
    """Move a file's bookmark on, so that reading it again adds no row twice.

    Returns the place of the next `count` rows, or None if the lease no longer holds the file.
    """
    moved = connection.execute(_ADVANCE, {"token": token, "file_id": file_id, "count": count})
    for file in read_bundles(moved):
        return file.part(ids.shifted(file_id, file.size - count), count)
    return None


def finish_files(
    register: Register, token: str, reports: Mapping[str, Sequence[PlacedReport]] = {}
) -> None:
    """Count a lot's files, all of one batch, as read. `reports` are by the file's id."""
    with register.write() as connection:
        if files := close_lease(connection, token):
            for file in files:
                if file.first_id in reports:
                    store_reports(connection, file, reports[file.first_id])
            count_in_batch(register, connection, files[0].batch_id or "", unread_files=-len(files))


def end_reading(register: Register, connection: Connection, file: Bundle, error: str) -> None:
    """Give up on a batch's file. The error that cut it short becomes its last row."""
    name = connection.scalar(select(originals.c.name).where(originals.c.id == file.first_id))
    (chunk,) = in_chunks([Rejected(error, source=Source(name), retry_at="reader")])
    next_id = ids.shifted(file.first_id, file.size)
    file_chunk(connection, _owner(connection, file), chunk, file.part(next_id, 1))
    count_in_batch(register, connection, file.batch_id or "", total=1, failed=1, unread_files=-1)


def replace_placeholder(register: Register, token: str, item: Document | Rejected) -> None:
    """Put what was read from a lone file or a scan in its place, and queue it."""
    # A failure is a result. A document can be read again until its result is flushed.
    with register.write(durable=isinstance(item, Rejected)) as connection:
        for bundle in close_lease(connection, token):
            item = with_form_fields(connection, bundle.first_id, item)
            if isinstance(item, Rejected):
                item = msgspec.structs.replace(item, retry_at=bundle.role)
            (chunk,) = in_chunks([item])
            owner = _owner(connection, bundle)
            connection.execute(_DROP_DOCUMENT, {"id": bundle.first_id})
            turn = next_turn(connection, "segmenter", bundle.batch_id) if bundle.turn else 0
            work = bundle.part(bundle.first_id, 1, role="segmenter", turn=turn)
            file_chunk(connection, owner, chunk, work)
            if isinstance(item, Rejected):
                failed = [failed_record(bundle.first_id, item)]
                count_results(register, connection, bundle.batch_id, failed)


def pass_to_ocr(register: Register, token: str, scan: bytes) -> None:
    with register.write(durable=False) as connection:
        for file in close_lease(connection, token):
            add_with_attachment(connection, file.part(file.first_id, 1, role="ocr"), scan)


def _owner(connection: Connection, bundle: Bundle) -> str:
    return str(connection.scalar(_OWNER, {"id": ids.file_of(bundle.first_id)}))
