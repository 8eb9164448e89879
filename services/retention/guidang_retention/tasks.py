"""The retention worker completes a lot's records and commits them."""

import functools
import logging

from guidang_retention.stage import appraise, prepare
from guidang_shared import lots
from guidang_shared.learned import second_opinion
from guidang_shared.queue import counters, flight, news, pacing
from guidang_shared.queue.worker import Service, Worker
from guidang_shared.register.work.finishing import commit_lot
from guidang_shared.register.work.leases import any_waiting

log = logging.getLogger("guidang.retention")


def work(worker: Worker, token: str, cargo: flight.Cargo) -> None:
    snapshot = worker.snapshots.get(cargo.snapshot)
    with worker.time_limit():
        records = appraise(lots.unpack(cargo.lot, lots.ClassifiedLot), snapshot, cargo.ids)
    asks = snapshot.encoder and worker.colleagues["encoder"] and not cargo.second_pass
    put_off = functools.partial(second_opinion.wanted, snapshot=snapshot) if asks else None
    finished = commit_lot(worker.register, token, records, put_off)
    with worker.broker.in_one_trip() as broker:
        news.announce(broker, [bundle.first_id for bundle, _ in finished])
        counters.count_results(broker, finished)
        flight.end(broker, token)
    log.debug("lot committed", extra={"lot": token, "documents": len(records)})
    pacing.call_for_next_lot(worker.register, worker.broker, finished)
    if asks and any_waiting(worker.register, "encoder"):
        worker.broker.wake("encoder")


SERVICE = Service("retention", on_lot=work, prepare=prepare)
