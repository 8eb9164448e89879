"""Deleting batches and records."""

from flask import Response
from flask_smorest import Blueprint
from msgspec.structs import replace

from guidang_gateway.access import caller
from guidang_gateway.context import gateway
from guidang_gateway.openapi import returns
from guidang_gateway.progress import is_batch, visible_batch
from guidang_gateway.views import as_json
from guidang_gateway.workbench import schemas
from guidang_reader.repacking import without_member
from guidang_shared.documents import Source
from guidang_shared.errors import NotFound
from guidang_shared.register import deletion, ids
from guidang_shared.register.deletion import Deletion, FileFate, Leftover
from guidang_shared.register.intake.originals import Original, original_of
from guidang_shared.register.lookup import find_entry

blueprint = Blueprint("deletions", __name__, url_prefix="/v1", description="Deleting")

_PLANNED = {200: returns(Deletion, "Nothing is deleted")}
_DELETED = {204: {"description": "Deleted, and logged"}, 409: schemas.REFUSED}


@blueprint.get("/batches/<batch_id>/deletion")
@blueprint.doc(responses=_PLANNED)
def plan_batch_deletion(batch_id: str) -> Response:
    """See what deleting a batch would take"""
    return as_json(_planned(*ids.submission_range(visible_batch(batch_id).id)))


@blueprint.delete("/batches/<batch_id>")
@blueprint.arguments(schemas.DeletionQuery, location="query", as_kwargs=True)
@blueprint.doc(responses=_DELETED)
def delete_batch(batch_id: str, confirm_numbered: bool) -> Response:
    """Delete a batch, with its files, records and their history"""
    batch = visible_batch(batch_id)
    deletion.delete_batch(gateway().register, batch.id, caller().name, confirm_numbered)
    return Response(status=204)


@blueprint.get("/records/<record_id>/deletion")
@blueprint.doc(responses=_PLANNED)
def plan_record_deletion(record_id: str) -> Response:
    """See what deleting a record would take"""
    fate, _, _ = _file_of(record_id)
    return as_json(replace(_planned(record_id, record_id), file=fate))


@blueprint.delete("/records/<record_id>")
@blueprint.arguments(schemas.DeletionQuery, location="query", as_kwargs=True)
@blueprint.doc(responses=_DELETED)
def delete_record(record_id: str, confirm_numbered: bool) -> Response:
    """Delete a record, with its history and the file that holds its text"""
    fate, original, member = _file_of(record_id)
    file = None
    if original and fate:
        before = original.content
        rest = without_member(original.name, before, member) if fate == "repacked" else None
        file = Leftover(member, before, rest)
    deletion.delete_record(gateway().register, record_id, caller().name, confirm_numbered, file)
    return Response(status=204)


def _planned(first_id: str, last_id: str) -> Deletion:
    with gateway().register.read() as connection:
        return deletion.plan_deletion(connection, first_id, last_id)


def _file_of(record_id: str) -> tuple[FileFate | None, Original | None, str]:
    """What becomes of a record's upload, and the name of the file in it that holds the record."""
    register = gateway().register
    if is_batch(record_id):
        raise NotFound(f"No document {record_id}")
    item = find_entry(register, record_id, with_item=True).item
    source = (item and item.source) or Source()
    try:
        original = original_of(register, record_id)
    except NotFound:
        return None, None, ""
    member = source.file or original.name
    if not deletion.shares_its_file(register, record_id):
        return "deleted", original, member
    if member != original.name:
        return "repacked", original, member
    # A failure that stands for the unread rest of a file holds none of its text.
    return "deleted" if source.row or source.sheet else None, original, member
