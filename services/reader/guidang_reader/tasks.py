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
from guidang_shared.register.intake.documents import in_chunks
from guidang_shared.register.intake.originals import original_of
from guidang_shared.register.lookup import find_entry
from guidang_shared.register.work import leases
from guidang_shared.register.work.bundles import Bundle, attachment

Items = Iterator[Document | Rejected | Scan]


def read(worker: Worker) -> None:
    # Batches get two of the three threads, so that a scanner's file never waits for them.
    for lease in worker.claims(batch_lots_each=2):
        with worker.holding(lease.token):
            (file,) = lease.bundles
            original = original_of(worker.register, file.first_id)
            items = read_file(original.name, original.content, original.column_mapping or None)
            if file.batch_id:
                rest = _after_bookmark(worker, file, _within_limit(original.name, items))
                _add_to_batch(worker, lease.token, rest)
            else:
                _read_lone(worker, lease.token, original.name, items)


def _read_lone(worker: Worker, token: str, name: str, items: Items) -> None:
    item = next(items)
    if next(items, None):
        item = Rejected("A file of many records: send it to /v1/batches", source=Source(name))
    if isinstance(item, Scan):
        entering.pass_to_ocr(worker.register, token, msgspec.msgpack.encode(item))
        worker.broker.wake("ocr")
    else:
        _hand_on(worker, token, item)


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


def _add_to_batch(worker: Worker, token: str, items: Items) -> None:
    register = worker.register
    run: Any
    for are_scans, run in groupby(items, _is_scan):
        for step in run if are_scans else in_chunks(run):
            if worker.stopping.is_set():
                return leases.release(register, token)
            if isinstance(step, Scan):
                added = entering.add_scan_read(
                    register, token, step.name, msgspec.msgpack.encode(step)
                )
            else:
                added = entering.add_rows_read(register, token, step)
            if not added:
                return None
            worker.broker.wake("ocr" if are_scans else "segmenter")
    return entering.finish_file(register, token)


def _is_scan(item: object) -> bool:
    return isinstance(item, Scan)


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
