"""The review queue, and all that a reviewer sees of one record."""

from contextlib import suppress
from itertools import chain
from typing import Any, Literal

from flask import Response
from flask_smorest import Blueprint
from msgspec import Struct

from guidang_filing.disposal.holds import has_hold
from guidang_gateway.access import allow, scope
from guidang_gateway.downloads import A_FILE, result_sheet
from guidang_gateway.openapi import returns
from guidang_gateway.register.alike import find_alike
from guidang_gateway.register.counts import count_by, count_by_status
from guidang_gateway.register.lookup import batch_of, find_entry
from guidang_gateway.register.related import find_request
from guidang_gateway.views import as_json
from guidang_gateway.workbench import schemas
from guidang_gateway.workbench.schemes import scheme_of
from guidang_shared.documents import Document, Part, Rejected
from guidang_shared.errors import NotFound
from guidang_shared.evidence import ClauseEvidence
from guidang_shared.records import Record, decode_record, revision_of
from guidang_shared.register.intake.files import parts_of
from guidang_shared.register.review import search
from guidang_shared.register.review.copies import find_original
from guidang_shared.register.review.history import Change, history_of
from guidang_shared.register.review.loading import entry_pages
from guidang_shared.register.review.search import Filter
from guidang_shared.review.likeness import CLOSE
from guidang_shared.review.verdicts import verdict_of
from guidang_shared.scheme.parts import Clause
from guidang_shared.scheme.wording import Importance, importance_of

blueprint = Blueprint("records", __name__, url_prefix="/v1", description="Finished records")

_TEXT_SHOWN = 5_000


class RecordAtRevision(Struct):
    """A decision on the record must quote its `revision`."""

    revision: str
    record: Record


def at_revision(record: Record) -> RecordAtRevision:
    return RecordAtRevision(revision_of(record), record)


class Queue(Struct):
    """`total` is given on the first page. `examples` are the ids of those for practice."""

    records: list[RecordAtRevision]
    total: int | None
    next: str | None
    examples: list[str]


class Alike(RecordAtRevision):
    """`close` is for nearly the same title, with the same category, period and clause."""

    likeness: float
    close: bool


class Detail(RecordAtRevision):
    """`text` is the opening of the document's text. `copy_of` keeps it from being numbered.

    `request` is the one that it replies to, which could be joined to it.
    """

    text: str | None
    clauses: list[Clause]
    history: list[Change]
    copy_of: RecordAtRevision | None
    batch: str | None
    parts: list[Part]
    request: RecordAtRevision | None
    held: bool


class Choice(Struct):
    """A clause as a reviewer chooses it. `terms` are those of a keyword clause."""

    id: str
    headings: tuple[str, ...]
    wording: str
    period: str
    category: str | None
    event: str | None
    importance: Importance | None
    terms: tuple[str, ...]


@blueprint.get("/clauses")
@allow("reviewer")
@blueprint.arguments(schemas.ClausesQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: returns(dict[str, list[Choice]], "`clauses`, in their order")})
def get_clauses(version: str) -> Response:
    """List the clauses that a decision may name"""
    choices = [
        Choice(
            one.id, one.headings, one.wording, one.period, one.category, one.event or None,
            importance_of(one.wording), (*one.all_of, *one.any_of),
        )
        for one in scheme_of(version).clauses
    ]  # fmt: skip
    return as_json({"clauses": choices})


@blueprint.get("/records")
@allow("reviewer")
@blueprint.arguments(schemas.RecordsQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: returns(Queue, "The least confident first")})
def get_records(limit: int, cursor: str | None = None, **which: Any) -> Response:
    """List finished records"""
    page = search.find_page(scope(), Filter(**which), cursor, limit)
    seen = list(map(at_revision, page.records))
    examples = search.examples_among(scope(), [record.id for record in page.records])
    return as_json(Queue(seen, page.total, page.next, examples))


@blueprint.get("/records/counts")
@allow("reviewer")
@blueprint.arguments(schemas.CountsQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: returns(dict[str, int], "Each value of `by`, with its count")})
def get_counts(by: str, **which: Any) -> Response:
    """Count finished records"""
    if by == "status":
        return as_json(count_by_status(scope(), Filter(**which)))
    return as_json(count_by(scope(), Filter(**which), by))


@blueprint.get("/records/export")
@allow("reviewer")
@blueprint.arguments(schemas.ExportQuery, location="query", as_kwargs=True)
@blueprint.doc(responses=A_FILE)
def export(format: Literal["xlsx", "csv"], **which: Any) -> Response:
    """Download finished records as a result sheet"""
    pages = entry_pages(scope(), Filter(**which).condition(scope()))
    return result_sheet(chain.from_iterable(pages), "复核", format)


@blueprint.get("/records/<record_id>")
@allow("reviewer")
@blueprint.doc(responses={200: returns(Detail, "With its clauses and its history")})
def get_record(record_id: str) -> Response:
    """Get a record for review"""
    record, item = finished_record(record_id, with_item=True)
    text = item.text[:_TEXT_SHOWN] if isinstance(item, Document) and item.text else None
    history = history_of(scope(), record_id)
    first = find_original(scope(), record_id)
    copy_of = at_revision(first) if first else None
    request = find_request(scope(), record, text or "")
    its_request = at_revision(request) if request else None
    place = batch_of(scope(), record_id), [part for _, part in parts_of(scope(), record_id)]
    seen = revision_of(record), record
    held = has_hold(scope(), record_id)
    return as_json(
        Detail(*seen, text, _clauses(record), history, copy_of, *place, its_request, held)
    )


@blueprint.get("/records/<record_id>/alike")
@allow("reviewer")
@blueprint.arguments(schemas.AlikeQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: returns(dict[str, list[Alike]], "`records`, the likest first")})
def get_alike(record_id: str, limit: int, **which: Any) -> Response:
    """List the records whose titles are like this one's"""
    record, _ = finished_record(record_id)
    found = [
        Alike(
            revision_of(other), other, likeness,
            close=likeness >= CLOSE and _labels(other) == _labels(record),
        )
        for other, likeness in find_alike(scope(), record, Filter(**which), limit)
    ]  # fmt: skip
    return as_json({"records": found})


def finished_record(
    record_id: str, with_item: bool = False
) -> tuple[Record, Document | Rejected | None]:
    entry = find_entry(scope(), record_id, with_item=with_item)
    if entry.record:
        return decode_record(entry.record), entry.item
    raise NotFound("no_finished_record", "No finished record {id}", id=record_id)


def _labels(record: Record) -> tuple[str | None, ...]:
    verdict = verdict_of(record)
    return verdict.category, verdict.period, verdict.clause


def _clauses(record: Record) -> list[Clause]:
    category, retention = record.category, record.retention
    evidence = (category.evidence if category else []) + (retention.evidence if retention else [])
    cited = {item.clause for item in evidence if isinstance(item, ClauseEvidence)}
    if cited and record.snapshot:
        with suppress(NotFound):  # The snapshot has been deleted.
            return [clause for clause in scheme_of(record.snapshot).clauses if clause.id in cited]
    return []
