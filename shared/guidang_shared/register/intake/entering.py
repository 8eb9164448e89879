"""Entering rows in the register, whether they were posted or read from a file."""

import msgspec
from sqlalchemy import Connection, delete, select, update

from guidang_shared.documents import Document, Rejected, Source
from guidang_shared.records import failed_record
from guidang_shared.register import ids
from guidang_shared.register.database import Register, insert_rows
from guidang_shared.register.intake.documents import Chunk, in_chunks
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


def placeholder(file: str, role: str) -> Chunk:
    """Stands in for a document whose file has yet to be read."""
    return next(
        in_chunks([Rejected("The file has not been read", source=Source(file), retry_at=role)])
    )


def _insert_documents(
    connection: Connection, owner: str, first_id: str, chunk: Chunk
) -> "zip[tuple[str, Document | Rejected]]":
    row_ids = ids.run_of(first_id, len(chunk.items))
    rows = [
        (row_id, owner, isinstance(item, Rejected), content)
        for row_id, item, content in zip(row_ids, chunk.items, chunk.contents, strict=True)
    ]
    insert_rows(connection, documents, rows)
    return zip(row_ids, chunk.items, strict=True)


def add_rows_read(register: Register, token: str, chunk: Chunk) -> bool:
    """Append rows read from a batch's file. False if the lease has passed to someone else."""
    with register.write(durable=False) as connection:
        work = _advance(connection, token, len(chunk.items), "segmenter")
        if work is None:
            return False
        failed = file_chunk(connection, _owner(connection, work), chunk, work)
        count_in_batch(register, connection, work.batch_id or "", total=work.size, failed=failed)
    return True


def add_scan_read(register: Register, token: str, name: str, scan: bytes) -> bool:
    """Append a scan found in a batch's file, and queue it for OCR."""
    with register.write(durable=False) as connection:
        work = _advance(connection, token, 1, "ocr")
        if work is None:
            return False
        _insert_documents(
            connection, _owner(connection, work), work.first_id, placeholder(name, "ocr")
        )
        add_with_attachment(connection, work, scan)
        count_in_batch(register, connection, work.batch_id or "", total=1)
    return True


def _advance(connection: Connection, token: str, count: int, role: str) -> Bundle | None:
    """Move a file's bookmark on, so that reading it again adds no row twice."""
    move = update(bundles).where(bundles.c.lease == token).values(size=bundles.c.size + count)
    moved = read_bundles(connection.execute(move.returning(bundles)))
    if not moved:
        return None
    (file,) = moved
    first_id = ids.at(file.first_id, ids.position_of(file.first_id) + file.size - count)
    return file.part(first_id, count, role=role, turn=next_turn(connection, role, file.batch_id))


def finish_file(register: Register, token: str) -> None:
    with register.write() as connection:
        for file in close_lease(connection, token):
            end_reading(register, connection, file)


def end_reading(
    register: Register, connection: Connection, file: Bundle, error: str | None = None
) -> None:
    """Count a batch's file as read. An error that cut it short becomes its last row."""
    failed = 0
    if error:
        name = connection.scalar(select(originals.c.name).where(originals.c.id == file.first_id))
        (chunk,) = in_chunks([Rejected(error, source=Source(name), retry_at="reader")])
        next_id = ids.at(file.first_id, ids.position_of(file.first_id) + file.size)
        failed = file_chunk(connection, _owner(connection, file), chunk, file.part(next_id, 1))
    batch_id = file.batch_id or ""
    count_in_batch(register, connection, batch_id, total=failed, failed=failed, unread_files=-1)


def replace_placeholder(register: Register, token: str, item: Document | Rejected) -> None:
    """Put what was read from a lone file or a scan in its place, and queue it."""
    with register.write() as connection:
        for bundle in close_lease(connection, token):
            if isinstance(item, Rejected):
                item = msgspec.structs.replace(item, retry_at=bundle.role)
            (chunk,) = in_chunks([item])
            owner = _owner(connection, bundle)
            connection.execute(delete(documents).where(documents.c.id == bundle.first_id))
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
    file_id = ids.file_of(bundle.first_id)
    return str(connection.scalar(select(originals.c.owner).where(originals.c.id == file_id)))
