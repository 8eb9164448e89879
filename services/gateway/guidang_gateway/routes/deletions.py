"""Deleting batches and records."""

from collections.abc import Iterator

from flask import Response
from flask_smorest import Blueprint
from msgspec.structs import replace
from sqlalchemy import ColumnElement

from guidang_filing.shared_files import Removal, count_regroupings, plan_removals, stored, take_out
from guidang_gateway.access import caller, scope
from guidang_gateway.openapi import returns
from guidang_gateway.progress import visible_batch
from guidang_gateway.register import deletion
from guidang_gateway.register.deletion import Deletion
from guidang_gateway.register.lookup import find_entry
from guidang_gateway.views import as_json
from guidang_gateway.workbench import schemas, uploads

blueprint = Blueprint("deletions", __name__, url_prefix="/v1", description="Deleting")

_PLANNED = {200: returns(Deletion, "Nothing is deleted")}
_DELETED = {204: {"description": "Deleted, and logged"}, 409: schemas.REFUSED}


@blueprint.get("/batches/<batch_id>/deletion")
@blueprint.doc(responses=_PLANNED)
def plan_batch_deletion(batch_id: str) -> Response:
    """See what deleting a batch would take"""
    return as_json(_planned(deletion.in_batch(visible_batch(batch_id).id)))


@blueprint.delete("/batches/<batch_id>")
@blueprint.arguments(schemas.DeletionQuery, location="query", as_kwargs=True)
@blueprint.doc(responses=_DELETED)
def delete_batch(batch_id: str, confirm_numbered: bool) -> Response:
    """Delete a batch, with its files, records and their history"""
    batch = visible_batch(batch_id)
    deletion.delete_batch(scope(), batch.id, caller().name, confirm_numbered)
    return Response(status=204)


@blueprint.get("/records/<record_id>/deletion")
@blueprint.doc(responses=_PLANNED)
def plan_record_deletion(record_id: str) -> Response:
    """See what deleting a record would take"""
    fate = next((one.fate for one in _removals(record_id)), None)
    return as_json(replace(_planned(deletion.is_record(record_id)), file=fate))


@blueprint.delete("/records/<record_id>")
@blueprint.arguments(schemas.RecordDeletionQuery, location="query", as_kwargs=True)
@blueprint.doc(responses=_DELETED)
def delete_record(record_id: str, confirm_numbered: bool, confirm_shared: bool) -> Response:
    """Delete a record, with its history and the file that holds its text"""
    with scope().read() as connection:
        regroupings = count_regroupings(connection)
    with uploads.blaming_the_file():
        leftovers = [take_out(one) for one in _removals(record_id)]
    by = caller().name
    with stored(scope(), leftovers) as ready:
        deletion.delete_record(
            scope(), record_id, by, confirm_numbered, confirm_shared, ready, regroupings
        )
    return Response(status=204)


def _planned(which: ColumnElement[bool]) -> Deletion:
    with scope().read() as connection:
        return deletion.plan_deletion(connection, scope(), which)


def _removals(record_id: str) -> Iterator[Removal]:
    return plan_removals(scope(), [find_entry(scope(), record_id).id])
