"""Batches as a whole."""

from collections.abc import Iterator
from typing import Literal

import msgspec
from flask import Response, stream_with_context
from flask_smorest import Blueprint
from msgspec import Struct

from guidang_gateway.access import allow, any_role, caller, only_owner
from guidang_gateway.context import gateway
from guidang_gateway.downloads import result_sheet
from guidang_gateway.openapi import returns
from guidang_gateway.progress import visible_batch
from guidang_gateway.schemas import PageQuery, ResultsQuery
from guidang_gateway.views import as_json, record_json, visible_progress
from guidang_gateway.workbench import schemas
from guidang_shared.documents import Document
from guidang_shared.errors import Conflict
from guidang_shared.records import Record
from guidang_shared.register.batch_removal import cancel_batch, delete_batch
from guidang_shared.register.batches import Progress, list_batches
from guidang_shared.register.lookup import Entry, batch_entries
from guidang_shared.register.review.counting import count_by_status
from guidang_shared.register.review.events import log_event
from guidang_shared.register.review.search import Filter

blueprint = Blueprint("batches", __name__, url_prefix="/v1/batches", description="Batches")

_SEND_BYTES = 1 << 16


class Batches(Struct):
    batches: list[Progress]
    next: str | None


class _HasNumbers(Conflict):
    def __init__(self, count: int) -> None:
        super().__init__(
            f"{count:,} of the batch's records have archival codes; to delete it all the same, "
            "send `confirm_numbered`. Their codes are not given again"
        )
        self.members = {"code": "numbered", "records": count}


@blueprint.get("")
@any_role
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: returns(Batches, "Newest first")})
def get_batches(limit: int, cursor: str | None = None) -> Response:
    """List batches"""
    listed = list_batches(gateway().register, cursor, limit, only_owner())
    found = list(map(visible_progress, listed))
    return as_json(Batches(found, found[-1].id if len(found) == limit else None))


@blueprint.get("/<batch_id>/results")
@allow("intake", "reviewer")
@blueprint.arguments(ResultsQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: returns(Record, "One on each line", "application/x-ndjson")})
def get_results(
    batch_id: str, format: Literal["jsonl", "xlsx", "csv"], with_input: bool
) -> Response:
    """Get a batch's records in input order, those still unfinished included"""
    batch = visible_batch(batch_id)
    entries = batch_entries(gateway().register, batch_id, with_input or format != "jsonl")
    if format != "jsonl":
        return result_sheet(entries, batch.name or batch.id, format)
    lines = map(_with_input if with_input else record_json, entries)
    return Response(stream_with_context(_in_blocks(lines)), mimetype="application/x-ndjson")


@blueprint.post("/<batch_id>/cancel")
@allow("intake", "reviewer")
@blueprint.doc(responses={200: returns(Progress, "Its unfinished documents have failed")})
def cancel(batch_id: str) -> Response:
    """Cancel a batch"""
    cancel_batch(gateway().register, visible_batch(batch_id).id)
    return as_json(visible_batch(batch_id))


@blueprint.delete("/<batch_id>")
@blueprint.arguments(schemas.DeletionQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={204: {"description": "Deleted, and logged"}, 409: schemas.REFUSED})
def delete(batch_id: str, confirm_numbered: bool) -> Response:
    """Delete a batch that was sent by mistake, with its files, records and their history"""
    register, batch = gateway().register, visible_batch(batch_id)
    counts = count_by_status(register, Filter(batch=batch.id))
    if counts["numbered"] and not confirm_numbered:
        raise _HasNumbers(counts["numbered"])
    log_event(
        register, "delete_batch", caller().name, batch=batch.id, name=batch.name,
        owner=batch.owner, records=batch.total, reviewed=counts["reviewed"],
        numbered=counts["numbered"],
    )  # fmt: skip
    delete_batch(register, batch.id)
    return Response(status=204)


def _with_input(entry: Entry) -> bytes:
    kind = "document" if isinstance(entry.item, Document) else "rejected"
    return msgspec.json.encode({kind: entry.item, "record": msgspec.Raw(record_json(entry))})


def _in_blocks(lines: Iterator[bytes]) -> Iterator[bytes]:
    block = bytearray()
    for line in lines:
        block += line + b"\n"
        if len(block) > _SEND_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)
