"""The reader turns uploaded files into documents. Scans go to the OCR role's own queue."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

import msgspec

from guidang_reader.reading import read_file, read_scan
from guidang_reader.scans import Scan
from guidang_shared.documents import Document, Rejected, Source
from guidang_shared.queue.worker import Service, Worker
from guidang_shared.register import filing, ids, leases
from guidang_shared.register.bundles import attachment
from guidang_shared.register.documents import in_chunks
from guidang_shared.register.originals import original_of

Items = Iterator[Document | Rejected | Scan]


def read(worker: Worker, _: str | None) -> None:
    # Batches get two of the three threads, so that a scanner's file never waits for them.
    for lease in worker.claims(batch_lots_each=2):
        with worker.holding(lease.token):
            (file,) = lease.bundles
            original = original_of(worker.register, file.first_id)
            items = read_file(original.name, original.content, original.column_mapping or None)
            if file.batch_id:
                _add_to_batch(worker, lease.token, original.name, items, file.size)
            else:
                _read_lone(worker, lease.token, original.name, items)


def _read_lone(worker: Worker, token: str, name: str, items: Items) -> None:
    item = next(items)
    if next(items, None):
        item = Rejected("A file of many records: send it to /v1/batches", source=Source(name))
    if isinstance(item, Scan):
        filing.pass_to_ocr(worker.register, token, msgspec.msgpack.encode(item))
        worker.broker.wake("ocr")
    else:
        _hand_on(worker, token, item)


def _add_to_batch(worker: Worker, token: str, name: str, items: Items, already: int) -> None:
    register = worker.register
    run: Any
    for are_scans, run in groupby(islice(_within_limit(name, items), already, None), _is_scan):
        for step in run if are_scans else in_chunks(run):
            if worker.stopping.is_set():
                return leases.release(register, token)
            if isinstance(step, Scan):
                added = filing.add_scan_read(
                    register, token, step.name, msgspec.msgpack.encode(step)
                )
            else:
                added = filing.add_rows_read(register, token, step)
            if not added:
                return None
            worker.broker.wake("ocr" if are_scans else "segmenter")
    return filing.finish_file(register, token)


def _is_scan(item: object) -> bool:
    return isinstance(item, Scan)


def _within_limit(name: str, items: Items) -> Items:
    most = ids.MAX_ROWS - 1
    yield from islice(items, most)
    if next(items, None):
        yield Rejected(f"Only the first {most:,} rows of a file are read", source=Source(name))


def recognise(worker: Worker, _: str | None) -> None:
    for lease in worker.claims():
        with worker.holding(lease.token):
            if packed := attachment(worker.register, lease.bundles[0]):
                _hand_on(worker, lease.token, read_scan(msgspec.msgpack.decode(packed, type=Scan)))


def _hand_on(worker: Worker, token: str, item: Document | Rejected) -> None:
    filing.replace_placeholder(worker.register, token, item)
    worker.broker.wake("segmenter")


SERVICE = Service("reader", read, threads=3)
OCR_SERVICE = Service("ocr", recognise)
