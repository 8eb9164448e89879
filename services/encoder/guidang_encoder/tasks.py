"""The encoder reads doubtful documents and sends them round again with their vectors."""

import logging
from pathlib import Path

from guidang_encoder.stage import encode
from guidang_shared.errors import Unavailable
from guidang_shared.learned import second_opinion
from guidang_shared.queue.vectors import pack_vectors
from guidang_shared.queue.worker import Service, Worker
from guidang_shared.register.intake.documents import unfinished_documents
from guidang_shared.register.work.bundles import attachment
from guidang_shared.register.work.finishing import commit_lot, first_pass_records, queue_second_pass
from guidang_shared.register.work.leases import Lease

log = logging.getLogger("guidang.encoder")


def work(worker: Worker) -> None:
    for lease in worker.claims():
        with worker.holding(lease.token):
            _encode_lot(worker, lease)


def _encode_lot(worker: Worker, lease: Lease) -> None:
    records = first_pass_records(attachment(worker.register, lease.bundles[0]) or b"[]")
    if not records:
        return
    with worker.register.read() as connection:
        documents = unfinished_documents(connection, lease.bundles)
    texts = [second_opinion.text_for(documents[record.id], record) for record in records]
    snapshot = worker.snapshots.get(lease.snapshot)
    folder = worker.settings.encoder_path
    try:
        vectors = encode(texts, snapshot, Path(folder) if folder else None)
    except Unavailable as error:
        log.error("no second opinion", extra={"lot": lease.token, "cause": str(error)})
        commit_lot(worker.register, lease.token, records)
        return
    packed = pack_vectors([record.id for record in records], vectors)
    queue_second_pass(worker.register, lease.token, packed)
    worker.broker.wake("segmenter")


SERVICE = Service("encoder", work)
