"""The trainer's jobs: training a candidate, trying one, reclassifying and numbering."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Any, TypeVar

from msgspec.structs import replace

from guidang_shared.documents import Document
from guidang_shared.errors import Unavailable
from guidang_shared.queue.job_runner import JobRunner, Running
from guidang_shared.queue.worker import Service
from guidang_shared.records import decode_record
from guidang_shared.register import snapshots
from guidang_shared.register.review import forecasts, search
from guidang_shared.register.review.loading import entry_pages, spans
from guidang_shared.register.review.numbering import assign_codes
from guidang_shared.register.review.search import RECLASSIFIABLE, Filter
from guidang_shared.register.work.reopening import reopen
from guidang_shared.review.archival_codes import CodePattern
from guidang_shared.review.job_kinds import (
    AskEncoder,
    Candidate,
    DryRun,
    DryRunReport,
    Number,
    Reclassify,
    Tally,
    Train,
    Try,
)
from guidang_shared.runtime.sandbox import Crashed, Sandbox
from guidang_trainer.jobs import sources, trials
from guidang_trainer.jobs.teaching import Material, Taught, encoder_offer, teach
from guidang_trainer.jobs.trials import NotLoaded, Stored

T = TypeVar("T")

_TRAINING_SECONDS = 4 * 3600
_STEP_SECONDS = 900

# Titles are tried in a child of their own, which keeps its snapshots while a training runs.
_trying = Sandbox(retire_bytes=2 * 1024**3)
_working = Sandbox(retire_bytes=2 * 1024**3)


def perform(job: Running) -> object:
    request = job.claim.request
    if isinstance(request, Try):
        return _with_snapshot(job, _trying, trials.try_document, request.version, request.document)
    if isinstance(request, AskEncoder):
        return encoder_offer(job.worker.settings.encoder_path)
    with closing(_working):
        match request:
            case Train():
                return _train(job, request)
            case DryRun():
                return _dry_run(job, request)
            case Reclassify():
                return _reclassify(job, request)
            case Number():
                return _number(job, request)


def _train(job: Running, request: Train) -> Candidate:
    uploaded, notes = sources.read_uploads(request, lambda: job.report("Reading the files", 0))
    base, active = _stored(job, request.base), _stored(job, _active_version(job))
    material = Material(
        replace(request, files=()), base, active, uploaded, _reviewed(job), _own_prefix(job),
        job.worker.settings.encoder_path,
    )  # fmt: skip
    deadline = time.monotonic() + _TRAINING_SECONDS
    for step in _working.stream(teach, material, seconds=_STEP_SECONDS):
        if isinstance(step, Taught):
            candidate, content = step
        elif time.monotonic() > deadline:
            raise Crashed(f"Training was stopped after {_TRAINING_SECONDS // 3600} hours")
        else:
            job.report(*step)
    snapshots.store_snapshot(
        job.register, candidate.version, candidate.summary, content, job.claim.owner
    )
    return replace(candidate, notes=notes + candidate.notes)


def _dry_run(job: Running, request: DryRun) -> DryRunReport:
    which = RECLASSIFIABLE & Filter(batch=request.batch).condition()
    with job.register.read() as connection:
        total = search.count(connection, which)
    forecasts.clear_forecasts(job.register, job.claim.id)
    report = DryRunReport(request.version)
    for documents, records in _pages(job, which):
        job.report("Classifying", report.records / max(total, report.records + 1))
        page = _with_snapshot(job, _working, trials.forecast, request.version, documents, records)
        forecasts.add_forecasts(job.register, job.claim.id, page.changed)
        page.add_to(report)
    if (active := _active_version(job)) != request.version and (reviewed := _reviewed(job)):
        both = _stored(job, request.version), _stored(job, active)
        report.comparison = _working.call(
            trials.compare_stored, *both, reviewed, seconds=_TRAINING_SECONDS
        )
    return report


def _reclassify(job: Running, request: Reclassify) -> Tally:
    which, reopened = RECLASSIFIABLE & Filter(batch=request.batch).condition(), 0
    with job.register.read() as connection:
        total = search.count(connection, which)
    for span in spans(job.register, which):
        job.report("Queueing", reopened / max(total, reopened + 1))
        reopened += reopen(job.register, which & span)
        with suppress(Unavailable):  # The sweep finds them too.
            job.worker.broker.wake("segmenter")
    return Tally(reopened)


def _number(job: Running, request: Number) -> Tally:
    scheme = _with_snapshot(job, _working, trials.scheme_of, _active_version(job))
    pattern, numbered = CodePattern(request.pattern, request.fonds, scheme), 0
    which = Filter(batch=request.batch, year=request.year)
    for numbered, total in assign_codes(job.register, pattern, which):
        job.report("Numbering", numbered / total)
    return Tally(numbered)


def _with_snapshot(
    job: Running, sandbox: Sandbox, function: Callable[..., T], version: str, *args: object
) -> T:
    try:
        return sandbox.call(function, Stored(version), *args, seconds=_STEP_SECONDS)
    except NotLoaded:
        return sandbox.call(function, _stored(job, version), *args, seconds=_STEP_SECONDS)


def _stored(job: Running, version: str) -> Stored:
    return Stored(version, snapshots.snapshot_content(job.register, version))


def _active_version(job: Running) -> str:
    return snapshots.active_version(job.register) or ""


def _own_prefix(job: Running) -> str:
    """Marks the examples that came from this register's records."""
    return f"{job.worker.register_id}:"


def _reviewed(job: Running) -> list[Document]:
    prefix = _own_prefix(job)
    return [
        sources.as_example(prefix, document, decode_record(record))
        for page in _pages(job, search.STATUSES["reviewed"])
        for document, record in zip(*page, strict=True)
    ]


def _pages(job: Running, which: Any) -> Iterator[tuple[list[Document], list[bytes]]]:
    """Documents, and their records as stored."""
    for entries in entry_pages(job.register, which):
        whole = [(e.item, e.record) for e in entries if isinstance(e.item, Document) and e.record]
        yield [item for item, _ in whole], [record for _, record in whole]


SERVICE = Service("trainer", JobRunner(perform).work, threads=4)
