"""The trainer's jobs: training a candidate, trying one, and reclassifying."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from guidang_shared.documents import Document
from guidang_shared.jobs import forecasts
from guidang_shared.jobs.reclassifying import reclassify
from guidang_shared.jobs.requests import (
    AskEncoder,
    Candidate,
    DryRun,
    DryRunReport,
    ReadSchedule,
    Reclassified,
    Reclassify,
    Train,
    Try,
)
from guidang_shared.jobs.runner import Running, job_service
from guidang_shared.messages import say
from guidang_shared.records import Record, decode_record
from guidang_shared.register import snapshots
from guidang_shared.register.categories import gone_categories
from guidang_shared.register.deleted_titles import without_deleted_titles
from guidang_shared.register.review import search
from guidang_shared.register.review.changes import Actor
from guidang_shared.register.review.copies import IS_DESTROYED
from guidang_shared.register.review.loading import PAGE_ROWS, Entry, entry_pages
from guidang_shared.register.review.search import RECLASSIFIABLE, Filter
from guidang_shared.review.verdicts import Reviewing
from guidang_shared.roles import Role
from guidang_shared.runtime.sandbox import Crashed, Sandbox
from guidang_shared.settings import MAX_ADVISER_SECONDS
from guidang_shared.snapshot import Snapshot
from guidang_trainer.importing.importer import import_schedule
from guidang_trainer.jobs import sources, trials
from guidang_trainer.jobs.adviser_trust import Judged, judge
from guidang_trainer.jobs.relabelling import ReviewedExamples
from guidang_trainer.jobs.teaching import Material, Taught, encoder_offer, teach
from guidang_trainer.jobs.trials import NotLoaded, Stored

T = TypeVar("T")

_TRAINING_SECONDS = 4 * 3600
_STEP_SECONDS = 900
_RETIRE_BYTES = 2 * 1024**3

# Titles are tried in a child of their own, which keeps its snapshots while a training runs.
_trying = Sandbox(retire_bytes=_RETIRE_BYTES)


def perform(job: Running) -> object:
    request = job.claim.request
    if isinstance(request, Try):
        return _try(job, request)
    if isinstance(request, AskEncoder):
        return encoder_offer(job.worker.settings.encoder_path)
    if isinstance(request, ReadSchedule):
        names = request.own, request.superior, request.subordinate
        return import_schedule(request.file.name, request.file.content, *names).reading()
    with closing(Sandbox(retire_bytes=_RETIRE_BYTES)) as sandbox:
        match request:
            case Train():
                return _train(job, sandbox, request)
            case DryRun():
                return _dry_run(job, sandbox, request)
            case Reclassify():
                return _reclassify(job, sandbox, request)
    raise ValueError(f"Not a trainer's job: {type(request).__name__}")


def _try(job: Running, request: Try) -> Record:
    asked = request.version, request.document, request.scheme
    record = _with_snapshot(job, _trying, trials.try_document, *asked)
    with job.register.read() as connection:
        return without_deleted_titles(connection, [record])[0]


def _train(job: Running, sandbox: Sandbox, request: Train) -> Candidate:
    uploaded, notes = sources.read_uploads(
        request, lambda: job.report(say("reading_files", "Reading the files"), 0)
    )
    base, active = _stored(job, request.base), _stored(job, _active_version(job))
    material = Material(
        replace(request, files=()), base, active, uploaded, _reviewed(job), _own_prefix(job),
        job.worker.settings.encoder_path, snapshots.deleted_examples(job.register, request.base),
        _judged(job),
    )  # fmt: skip
    deadline = time.monotonic() + _TRAINING_SECONDS
    for step in sandbox.stream(teach, material, seconds=_STEP_SECONDS):
        if isinstance(step, Taught):
            candidate, content = step
        elif time.monotonic() > deadline:
            raise Crashed(
                "training_stopped", "Training was stopped after {hours} hours",
                hours=_TRAINING_SECONDS // 3600,
            )  # fmt: skip
        else:
            job.report(*step)
    snapshot = Snapshot.from_bytes(content)
    is_new = snapshots.store_snapshot(job.scope, snapshot, job.claim.owner, request.name)
    notes += candidate.note_messages
    return replace(candidate, notes=list(map(str, notes)), note_messages=notes, is_new=is_new)


def _dry_run(job: Running, sandbox: Sandbox, request: DryRun) -> DryRunReport:
    forecasts.clear_forecasts(job.scope, job.claim.id)
    report = DryRunReport(request.version)
    for page in _undecided(job, request.batch):
        documents, records = [one.item for one in page], [one.record for one in page]
        found = _with_snapshot(job, sandbox, trials.forecast, request.version, documents, records)
        forecasts.add_forecasts(job.scope, job.claim.id, found.changed)
        found.add_to(report)
    active = _active_version(job)
    if active != request.version and (reviewed := _reviewed(job).documents):
        both = _stored(job, request.version), _stored(job, active)
        report.comparison = sandbox.call(
            trials.compare_stored, *both, reviewed, seconds=_TRAINING_SECONDS
        )
    return report


def _reclassify(job: Running, sandbox: Sandbox, request: Reclassify) -> Reclassified:
    version = request.version or _active_version(job)

    def answers() -> Iterator[list[Record]]:
        for page in _undecided(job, request.batch):
            documents, ids = [one.item for one in page], [one.id for one in page]
            found = _with_snapshot(job, sandbox, trials.answer_again, version, documents, ids)
            yield msgspec.json.decode(found, type=list[Record])

    reviewing = Reviewing(_with_snapshot(job, sandbox, trials.scheme_of, version))
    actor = Actor(job.claim.owner, reviewing, ["shorter"] if request.confirm_shorter else [])
    still_wanted = partial(job.confirm, version=version)
    return reclassify(
        job.scope, actor, answers(), still_wanted, batch=request.batch, snapshot=version
    )


def _undecided(job: Running, batch: str | None) -> Iterator[list[Entry]]:
    """The records that a new snapshot may answer again, a page at a time."""
    which, done = RECLASSIFIABLE & Filter(batch=batch).condition(job.scope), 0
    with job.register.read() as connection:
        total = search.count(connection, which)
    settings, size = job.worker.settings, PAGE_ROWS
    if settings.adviser_url:
        # A step must end in time even if the adviser uses up its timeout on every record.
        size = min(size, int(MAX_ADVISER_SECONDS / settings.adviser_seconds))
    pages = entry_pages(job.scope, which)
    for page in (rows[at : at + size] for rows in pages for at in range(0, len(rows), size)):
        job.report(say("classifying", "Classifying"), done / max(total, done + 1))
        yield page
        done += len(page)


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
    return snapshots.active_version(job.scope) or ""


def _own_prefix(job: Running) -> str:
    with job.register.read() as connection:
        return snapshots.example_prefix(connection)


def _reviewed_entries(job: Running) -> Iterator[Entry]:
    which = search.has_status(job.scope, "reviewed") & ~IS_DESTROYED & search.IS_NO_EXAMPLE
    return chain.from_iterable(entry_pages(job.scope, which))


def _reviewed(job: Running) -> ReviewedExamples:
    with job.register.read() as connection:
        gone = gone_categories(connection, job.scope)
    decided = (
        (entry.item, decode_record(entry.record or b""))
        for entry in _reviewed_entries(job)
        if isinstance(entry.item, Document)
    )
    return sources.as_reviewed(_own_prefix(job), decided, gone)


def _judged(job: Running) -> list[Judged]:
    entries = _reviewed_entries(job)
    return list(filter(None, (judge(decode_record(entry.record or b"")) for entry in entries)))


SERVICE = job_service(Role.TRAINER, perform)
