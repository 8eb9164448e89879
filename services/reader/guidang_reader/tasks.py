"""The reader turns uploaded files into documents. Scans go to the OCR role's own queue."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

import msgspec

from guidang_reader.reading import read_file, read_scan, scan_within
from guidang_reader.scans import Scan
from guidang_shared.documents import Document, Rejected, Source
from guidang_shared.errors import BadInput
from guidang_shared.queue.worker import Service, Worker
from guidang_shared.register import ids
from guidang_shared.register.intake import entering
from guidang_shared.register.intake.documents import Chunk, in_chunks
from guidang_shared.register.intake.originals import original_of
from guidang_shared.register.lookup import find_entry
from guidang_shared.register.work import leases
from guidang_shared.register.work.bundles import LOT_CHARS, LOT_DOCUMENTS, Bundle, attachment

Items = Iterator[Document | Rejected | Scan]
# Each chunk with the id of its file.
Rows = list[tuple[str, Chunk]]


def read(worker: Worker) -> None:
    # Batches get two of the three threads, so that a scanner's file never waits for them.
    for lease in worker.claims(batch_lots_each=2):
        with worker.holding(lease.token):
            if lease.bundles[0].batch_id:
                _read_for_batch(worker, lease)
            else:
                _read_lone(worker, lease.token, *_open(worker, lease.bundles[0]))


def _open(worker: Worker, file: Bundle) -> tuple[str, Items]:
    original = original_of(worker.register, file.first_id)
    items = read_file(original.name, original.content, original.column_mapping or None)
    return original.name, items


def _read_lone(worker: Worker, token: str, name: str, items: Items) -> None:
    item = next(items)
    if next(items, None):
        item = Rejected("A file of many records: send it to /v1/batches", source=Source(name))
    if isinstance(item, Scan):
        entering.pass_to_ocr(worker.register, token, msgspec.msgpack.encode(item))
        worker.broker.wake("ocr")
    else:
        _hand_on(worker, token, item)


def _read_for_batch(worker: Worker, lease: leases.Lease) -> None:
    register, token = worker.register, lease.token
    for step in _steps(worker, lease.bundles):
        if worker.stopping.is_set():
            return leases.release(register, token)
        if isinstance(step, list):
            added, role = entering.add_rows_read(register, token, step), "segmenter"
        else:
            file_id, scan = step
            packed = msgspec.msgpack.encode(scan)
            added, role = entering.add_scan_read(register, token, file_id, scan.name, packed), "ocr"
        if not added:
            return None
        worker.broker.wake(role)
    return entering.finish_files(register, token)


def _steps(worker: Worker, files: list[Bundle]) -> Iterator[Rows | tuple[str, Scan]]:
    """What each transaction stores, in order: about a lot of rows, or one scan."""
    rows: Rows = []
    for file in files:
        for part in _parts(worker, file):
            if isinstance(part, Chunk):
                rows.append((file.first_id, part))
            if rows and (isinstance(part, Scan) or _fill_a_lot(rows)):
                yield rows
                rows = []
            if isinstance(part, Scan):
                yield file.first_id, part
    if rows:
        yield rows


def _fill_a_lot(rows: Rows) -> bool:
    return (
        sum(len(chunk.items) for _, chunk in rows) >= LOT_DOCUMENTS
        or sum(chunk.chars for _, chunk in rows) >= LOT_CHARS
    )


def _parts(worker: Worker, file: Bundle) -> Iterator[Chunk | Scan]:
    unread = _after_bookmark(worker, file, _within_limit(*_open(worker, file)))
    run: Any
    for are_scans, run in groupby(unread, lambda item: isinstance(item, Scan)):
        if are_scans:
            yield from run
        else:
            yield from in_chunks(run)


def _after_bookmark(worker: Worker, file: Bundle, items: Items) -> Items:
    """Skip the rows stored before. If a parser failed in one pass only, they no longer line up."""
    if file.size:
        item = next(islice(items, file.size - 1, None), None)
        source = Source(item.name) if isinstance(item, Scan) else item and item.source
        last_id = ids.at(file.first_id, ids.position_of(file.first_id) + file.size - 1)
        if source != _source_of(worker, last_id):
            raise BadInput("The file did not read as it did before")
    return items


def _source_of(worker: Worker, document_id: str) -> Source | None:
    item = find_entry(worker.register, document_id, with_item=True).item
    return item.source if item else None


def _within_limit(name: str, items: Items) -> Items:
    most = ids.MAX_ROWS - 1
    yield from islice(items, most)
    if next(items, None):
        yield Rejected(f"Only the first {most:,} rows of a file are read", source=Source(name))


def recognise(worker: Worker) -> None:
    for lease in worker.claims():
        with worker.holding(lease.token):
            _hand_on(worker, lease.token, read_scan(_scan_of(worker, lease.bundles[0])))


def _scan_of(worker: Worker, bundle: Bundle) -> Scan:
    """A retried scan has lost its attachment, and is found in the uploaded file again."""
    if packed := attachment(worker.register, bundle):
        return msgspec.msgpack.decode(packed, type=Scan)
    original = original_of(worker.register, bundle.first_id)
    source = _source_of(worker, bundle.first_id)
    return scan_within(original.name, original.content, source.file if source else None)


def _hand_on(worker: Worker, token: str, item: Document | Rejected) -> None:
    entering.replace_placeholder(worker.register, token, item)
    worker.broker.wake("segmenter")


SERVICE = Service("reader", read, threads=3)
OCR_SERVICE = Service("ocr", recognise)
