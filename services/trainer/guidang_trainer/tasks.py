"""The trainer takes its jobs from the register."""

from guidang_shared.job_kinds import Try
from guidang_shared.queue.worker import Service, Worker
from guidang_shared.register import jobs
from guidang_trainer.pipeline import run


def work(worker: Worker, _: str | None) -> None:
    worker.broker.clear_wake_up("trainer")
    while claim := jobs.claim_job(worker.register, quick=True):
        assert isinstance(claim.request, Try)
        snapshot = worker.snapshots.get(claim.request.version)
        jobs.finish_job(worker.register, claim, run([claim.request.document], snapshot)[0])


SERVICE = Service("trainer", work, threads=3)
