"""Batches as a whole."""

from collections.abc import Iterator
from typing import Literal

import msgspec
from flask import Response, stream_with_context
from flask_smorest import Blueprint
from msgspec import Struct
from msgspec.structs import replace

from guidang_gateway.access import allow, any_role, caller, scope
from guidang_gateway.downloads import ANY_MEDIA, result_sheet
from guidang_gateway.openapi import returns
from guidang_gateway.progress import visible_batch
from guidang_gateway.register.batches import Progress, cancel_batch, list_batches
from guidang_gateway.register.lookup import batch_entries
from guidang_gateway.schemas import PageQuery, ResultsQuery
from guidang_gateway.views import as_json, record_json, visible_progress
from guidang_shared.documents import Rejected
from guidang_shared.records import Record
from guidang_shared.register.review.loading import Entry

blueprint = Blueprint("batches", __name__, url_prefix="/v1/batches", description="Batches")

_SEND_BYTES = 1 << 16


class Batches(Struct):
    batches: list[Progress]
    next: str | None


@blueprint.get("")
@any_role
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: returns(Batches, "Newest first")})
def get_batches(limit: int, cursor: str | None = None) -> Response:
    """List batches"""
    listed = list_batches(scope(), cursor, limit)
    found = list(map(visible_progress, listed))
    return as_json(Batches(found, found[-1].id if len(found) == limit else None))


_RESULTS = returns(
    Record, "One on each line, or a workbook by `format`. `with_input` wraps each line",
    "application/x-ndjson",
)  # fmt: skip
_RESULTS["content"] |= ANY_MEDIA


@blueprint.get("/<batch_id>/results")
@allow("intake", "reviewer")
@blueprint.arguments(ResultsQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: _RESULTS})
def get_results(
    batch_id: str, format: Literal["jsonl", "xlsx", "csv"], with_input: bool
) -> Response:
    """Get a batch's records in input order, those still unfinished included"""
    batch = visible_batch(batch_id)
    entries = batch_entries(scope(), batch_id, with_input or format != "jsonl")
    if format != "jsonl":
        return result_sheet(entries, batch.name or batch.id, format)
    lines = map(_with_input if with_input else record_json, entries)
    return Response(stream_with_context(_in_blocks(lines)), mimetype="application/x-ndjson")


@blueprint.post("/<batch_id>/cancel")
@allow("intake", "reviewer")
@blueprint.doc(responses={200: returns(Progress, "Its unfinished documents have failed")})
def cancel(batch_id: str) -> Response:
    """Cancel a batch"""
    cancel_batch(scope(), visible_batch(batch_id).id, caller().name)
    return as_json(visible_batch(batch_id))


def _with_input(entry: Entry) -> bytes:
    item, record = entry.item, msgspec.Raw(record_json(entry))
    if isinstance(item, Rejected):
        # Programs read its `error` as English, and the record has the message.
        return msgspec.json.encode({"rejected": replace(item, cause=item.error), "record": record})
    return msgspec.json.encode({"document": item, "record": record})


def _in_blocks(lines: Iterator[bytes]) -> Iterator[bytes]:
    block = bytearray()
    for line in lines:
        block += line + b"\n"
        if len(block) > _SEND_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)
