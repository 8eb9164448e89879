"""Making other items of records' pages."""

from collections import Counter
from itertools import islice
from typing import Any

from flask import Response
from flask_smorest import Blueprint
from msgspec import Struct

from guidang_gateway.access import allow, caller, scope
from guidang_gateway.context import gateway
from guidang_gateway.openapi import returns
from guidang_gateway.record_pages import RecordPages, StoredPage
from guidang_gateway.register.regrouping import NewItem, check_unchanged, regroup
from guidang_gateway.register.related import replies_with_requests
from guidang_gateway.routes.records import RecordAtRevision, at_revision
from guidang_gateway.schemas import PageQuery
from guidang_gateway.views import as_json
from guidang_gateway.workbench import schemas
from guidang_shared.documents import PartRole
from guidang_shared.errors import BadInput
from guidang_shared.roles import Role

blueprint = Blueprint("regrouping", __name__, url_prefix="/v1", description="Splitting and joining")

# By each record's id.
Present = dict[str, list[StoredPage]]


class PageOfRecord(Struct):
    record: str
    page: int
    role: PartRole


class FormerItem(Struct):
    id: str
    pages: list[PageOfRecord]


class Regrouped(Struct):
    """The items' ids, in order. To undo it, send `undo` as the `items` for these records."""

    records: list[str]
    undo: list[FormerItem]


class Reply(Struct):
    reply: RecordAtRevision
    request: RecordAtRevision


class Replies(Struct):
    replies: list[Reply]
    next: str | None


@blueprint.post("/regroupings")
@allow("reviewer")
@blueprint.arguments(schemas.RegroupingRequest, as_kwargs=True)
@blueprint.doc(responses={202: returns(Regrouped, "Each item is a task"), 409: schemas.REFUSED})
def post_regrouping(
    records: list[dict[str, str]], items: list[dict[str, Any]], confirm_reviewed: bool
) -> Response:
    """Split, join or reorder records"""
    revisions = {one["id"]: one["revision"] for one in records}
    check_unchanged(scope(), revisions)
    present = {key: RecordPages(scope(), key).pages for key in revisions}
    _check_accounted(present, items)
    new_items = [_new_item(present, item) for item in items]
    new_ids = regroup(scope(), revisions, new_items, caller().name, confirm_reviewed)
    gateway().waker.wake(Role.OCR)
    return as_json(
        Regrouped(new_ids, _undoing(present, dict(zip(new_ids, items, strict=True)))), 202
    )


@blueprint.get("/replies")
@allow("reviewer")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: returns(Replies, "Neither of a pair is numbered yet")})
def list_replies(limit: int, cursor: str = "") -> Response:
    """List the replies that could be joined to the requests that they cite"""
    pairs = list(islice(replies_with_requests(scope(), cursor), limit))
    replies = [Reply(at_revision(reply), at_revision(request)) for reply, request in pairs]
    return as_json(Replies(replies, pairs[-1][0].id if len(pairs) == limit else None))


def _check_accounted(present: Present, items: list[dict[str, Any]]) -> None:
    if not all(present.values()):
        raise BadInput(
            "regrouping_rows", "A row of a catalogue, or a posted document, has no pages to regroup"
        )
    named = Counter((one["record"], one["page"]) for item in items for one in item["pages"])
    if named != Counter((key, at + 1) for key in present for at in range(len(present[key]))):
        raise BadInput(
            "pages_unaccounted", "`items` must have each page of the `records` exactly once"
        )


def _new_item(present: Present, item: dict[str, Any]) -> NewItem:
    pages = []
    for named in item["pages"]:
        page = present[named["record"]][named["page"] - 1]
        pages.append(page._replace(role=named.get("role", page.role)))
    if all(page.role != "main" for page in pages):  # As when an attachment is split off.
        pages = [one._replace(role="main") if one.role == pages[0].role else one for one in pages]
    # A record's id stays with its first page.
    heirs = [named["record"] for named in item["pages"] if named["page"] == 1]
    return NewItem(pages, item.get("id"), heirs)


def _undoing(present: Present, items: dict[str, dict[str, Any]]) -> list[FormerItem]:
    moved = {
        (named["record"], named["page"]): (new_id, at)
        for new_id, item in items.items()
        for at, named in enumerate(item["pages"], 1)
    }
    return [
        FormerItem(
            key, [PageOfRecord(*moved[key, at], one.role) for at, one in enumerate(pages, 1)]
        )
        for key, pages in present.items()
    ]
