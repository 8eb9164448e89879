"""Documents come in."""

import re
from collections.abc import Callable
from contextlib import suppress

from flask import Response, request
from flask_smorest import Blueprint
from msgspec import Struct

from guidang_gateway.access import allow, caller, location, scope
from guidang_gateway.bodies import Body
from guidang_gateway.context import gateway
from guidang_gateway.openapi import BINARY, FILE_WITH_FIELDS, FILES, returns, shape
from guidang_gateway.progress import await_batch, await_new_document
from guidang_gateway.register.batch_intake import OpenBatch, open_batch
from guidang_gateway.register.batches import Progress
from guidang_gateway.register.idempotency import scoped_key
from guidang_gateway.register.lookup import find_entry, ids_of_source
from guidang_gateway.register.resent_files import Resent, find_resent
from guidang_gateway.schemas import BatchQuery, DocumentQuery, ResentQuery, SourceQuery
from guidang_gateway.views import Accepted, as_json, visible_record
from guidang_shared.documents import Document, PostedDocument
from guidang_shared.errors import BadInput, NotFound, Unavailable
from guidang_shared.records import Record
from guidang_shared.roles import Role
from guidang_shared.uploads import grouping_for

blueprint = Blueprint("intake", __name__, url_prefix="/v1", description="Send documents")

_ACCEPTED = returns(Accepted, "Stored, and waiting for its result")


class SentRecords(Struct):
    records: list[Record]
    next: str | None


@blueprint.post("/documents")
@allow("intake", "reviewer")
@blueprint.arguments(DocumentQuery(), location="query", as_kwargs=True)
@blueprint.doc(
    requestBody={
        "required": True,
        "content": {
            "application/json": {"schema": shape(PostedDocument)},
            "multipart/form-data": FILE_WITH_FIELDS,
        },
    },
    responses={202: _ACCEPTED, 200: returns(Record, "Finished within `wait`")},
)
def post_document(wait: float, join: bool) -> Response:
    """Send one document, or the files of one item"""
    within, body = scope(), Body()
    _check_can_take(body)
    sent = body.one_document(join)
    record_id = gateway().lone_intake.accept(within, caller().name, sent, _key(), body.fingerprint)
    gateway().waker.wake(Role.SEGMENTER if isinstance(sent, Document) else Role.READER)
    return _answer(record_id, wait, await_new_document)


@blueprint.get("/documents")
@allow("intake", "reviewer")
@blueprint.arguments(SourceQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: returns(SentRecords, "Oldest first, finished or not")})
def find_documents(source_id: str, limit: int, cursor: str = "") -> Response:
    """Find records by the sender's own id"""
    found, records = ids_of_source(scope(), source_id, cursor, limit), []
    for record_id in found:
        with suppress(NotFound):  # It has been deleted meanwhile.
            records.append(visible_record(find_entry(scope(), record_id)))
    return as_json(SentRecords(records, found[-1] if len(found) == limit else None))


@blueprint.post("/batches")
@allow("intake", "reviewer")
@blueprint.arguments(BatchQuery, location="query", as_kwargs=True)
@blueprint.doc(
    requestBody={
        "required": True,
        "content": {
            "application/json": {"schema": shape(list[PostedDocument])},
            "application/x-ndjson": BINARY,
            "multipart/form-data": FILES,
        },
    },
    responses={202: _ACCEPTED, 200: returns(Progress, "Finished within `wait`")},
)
def post_batch(
    wait: float, example: bool, split: bool, join: bool, name: str | None = None
) -> Response:
    """Send many documents or files"""
    body, grouping = Body(), grouping_for(split, join)
    _check_can_take(body)
    if grouping != "file":
        if not body.is_files:
            raise BadInput(
                "grouping_needs_files", "`split` and `join` are for files, and not for rows"
            )
        body.vary(grouping)
    if example:
        body.vary("example")
    with open_batch(scope(), caller().name, _key()) as batch:
        if not isinstance(batch, OpenBatch):
            for _ in body.files() if body.is_files else body.rows():
                pass
            return _answer(batch.replay(body.fingerprint), wait)
        if body.is_files:
            batch.add_files(body.files(), grouping)
        else:
            batch.add_rows(body.rows())
        gateway().waker.wake(batch.seal(body.fingerprint, name, example))
    return _answer(batch.id, wait)


@blueprint.get("/resent-files")
@allow("intake", "reviewer")
@blueprint.arguments(ResentQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: returns(dict[str, list[Resent]], "`batches` that have any")})
def get_resent_files(batch: list[str]) -> Response:
    """Find the files of some batches that were sent before"""
    return as_json({"batches": find_resent(scope(), batch)})


def _check_can_take(body: Body) -> None:
    readiness = gateway().readiness
    readiness.check_backlog()
    try:
        readiness.check_room()
        if body.is_files:
            readiness.check_store()
    except Unavailable:
        body.discard()
        raise


def _key() -> str | None:
    # The header's draft standard puts the key in quotation marks, and most clients do not.
    key = re.sub(r'\A"(.+)"\Z', r"\1", request.headers.get("Idempotency-Key", ""))
    return scoped_key(scope(), caller().name, request.path, key) if key else None


def _answer(
    task_id: str, wait: float, outcome: Callable[[str, float], tuple[bool, object]] = await_batch
) -> Response:
    headers = location(f"/v1/tasks/{task_id}")
    if wait:
        finished, view = outcome(task_id, wait)
        return as_json(view, 200 if finished else 202, headers)
    return as_json(Accepted(task_id, "queued"), 202, headers)
