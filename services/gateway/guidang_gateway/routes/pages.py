"""A record's pages: seeing and downloading them."""

from flask import Response
from flask_smorest import Blueprint
from msgspec import Struct

from guidang_gateway.access import allow, scope
from guidang_gateway.downloads import A_FILE, copy_original, download
from guidang_gateway.openapi import BINARY, returns
from guidang_gateway.record_pages import RecordPages
from guidang_gateway.register.lookup import find_entry
from guidang_gateway.register.related import find_neighbours
from guidang_gateway.routes.records import RecordAtRevision, at_revision, finished_record
from guidang_gateway.views import as_json
from guidang_gateway.workbench import schemas, uploads
from guidang_reader.containers import Upload
from guidang_reader.ocr.separator_sheet import separator_sheet
from guidang_shared.documents import PartRole
from guidang_shared.errors import Gone
from guidang_shared.fields.sources import find_sources
from guidang_shared.records import Record, decode_record
from guidang_shared.register.intake.files import file_of_record
from guidang_shared.runtime.blobs import Blob

blueprint = Blueprint("pages", __name__, url_prefix="/v1", description="Pages and parts")

# Fields are looked for no further into a record than this.
_SEARCHED_PAGES = 40


class ShownPage(Struct):
    """`number` is its number in the file, or null for all of a file that has no fixed pages."""

    file: str
    number: int | None
    role: PartRole


class Highlight(Struct):
    """Where a field stands. A box is its left, top, right and bottom, as shares of the picture."""

    field: str
    page: int
    boxes: list[tuple[float, float, float, float]]


class Pages(Struct):
    """Pages count from 1. `before` and `after` are the records whose pages lie next to these."""

    revision: str
    pages: list[ShownPage]
    highlights: list[Highlight]
    before: RecordAtRevision | None
    after: RecordAtRevision | None


@blueprint.get("/records/<record_id>/pages")
@allow("reviewer")
@blueprint.doc(responses={200: returns(Pages, "None for a row of a catalogue")})
def list_pages(record_id: str) -> Response:
    """List a record's pages, with the places of its fields"""
    record, _ = finished_record(record_id)
    _check_kept(record)
    own = RecordPages(scope(), record_id)
    sources = find_sources(record.fields, record.secrecy, own.layouts(_SEARCHED_PAGES))
    before, after = (
        at_revision(one) if one else None for one in find_neighbours(scope(), record_id)
    )
    pages = [ShownPage(page.file, page.number, page.role) for page in own.pages]
    highlights = [Highlight(one.field, one.page + 1, one.boxes) for one in sources]
    return as_json(Pages(at_revision(record).revision, pages, highlights, before, after))


@blueprint.get("/records/<record_id>/pages/<int(min=1,max=100000):page>")
@allow("reviewer")
@blueprint.arguments(schemas.PictureQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: {"description": "The page", "content": {"image/jpeg": BINARY}}})
def get_page(record_id: str, page: int, side: int) -> Response:
    """Get a picture of one of the record's pages, upright"""
    if stored := find_entry(scope(), record_id).record:
        _check_kept(decode_record(stored))
    file_of_record(scope(), record_id)
    with uploads.blaming_the_file():
        return Response(RecordPages(scope(), record_id).picture(page, side), mimetype="image/jpeg")


@blueprint.get("/records/<record_id>/file")
@allow("reviewer")
@blueprint.doc(responses=A_FILE)
def get_file(record_id: str) -> Response:
    """Download the record's own pages or files; several come as a ZIP file"""
    record, _ = finished_record(record_id)
    _check_kept(record)
    own = RecordPages(scope(), record_id)
    with uploads.blaming_the_file():
        if len(own.files) > 1:
            response = download(
                f"{record.archival_code or record.fields.title or record.id}.zip", own.write_zip
            )
        elif own.files:
            response = _saved(*own.content(own.files[0]))
        else:
            original = file_of_record(scope(), record_id).original
            table = Upload(original.name, original.content).file(
                record.source.file if record.source else None
            )
            response = _saved(table.name.rpartition("/")[2], table.open())
    response.mimetype = "application/octet-stream"
    return response


@blueprint.get("/separator-sheet")
@allow("intake", "reviewer")
@blueprint.doc(responses={200: {"description": "A4", "content": {"application/pdf": BINARY}}})
def get_separator_sheet() -> Response:
    """Get the sheet to print and lay between the documents of a stack"""
    return download("分隔页.pdf", lambda file: file.write(separator_sheet()))


def _check_kept(record: Record) -> None:
    if record.destroyed_at:
        raise Gone(
            "files_destroyed",
            "The record was destroyed after appraisal; only its entry in the catalogue is left",
        )


def _saved(name: str, content: Blob) -> Response:
    return download(name, lambda file: copy_original(content, file))
