"""The classifier takes a segmented lot and hands it on with its categories."""

import msgspec

from guidang_classifier.stage import classify
from guidang_shared import lots
from guidang_shared.queue.worker import Service, Worker


def work(worker: Worker, token: str | None) -> None:
    if not token or not (cargo := worker.take(token)):
        return
    with worker.holding(token):
        snapshot = worker.snapshots.get(cargo.snapshot)
        with worker.time_limit():
            lot = classify(lots.unpack(cargo.lot, lots.SegmentedLot), snapshot)
        cargo = msgspec.structs.replace(cargo, lot=lots.pack(lot))
        worker.hand_on(token, "retention", cargo)


SERVICE = Service("classifier", work, prepare=lambda snapshot: None)
