"""Reading, comparing and editing the scheme inside a snapshot."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from flask import Response, request
from flask_smorest import Blueprint
from msgspec import Struct

from guidang_gateway.access import allow
from guidang_gateway.bodies import whole_body
from guidang_gateway.downloads import A_FILE, ANY_MEDIA, download
from guidang_gateway.job_requests import A_JOB, answer_with_job, ask_the_trainer
from guidang_gateway.openapi import FILE, returns, shape
from guidang_gateway.views import as_json
from guidang_gateway.workbench import schemas, uploads
from guidang_gateway.workbench.schemes import SheetChanges, differences, resolve, scheme_of
from guidang_shared.documents import parse_document
from guidang_shared.errors import BadInput
from guidang_shared.jobs.requests import Train, Try
from guidang_shared.records import Record
from guidang_shared.scheme.files import (
    MAX_SCHEME_BYTES,
    scheme_to_bytes,
    sheets_to_bytes,
    starter_scheme,
    workbook_sheets,
)
from guidang_shared.scheme.former_categories import Moves
from guidang_shared.scheme.layout import LAYOUTS, Rows
from guidang_shared.scheme.parts import Category, Period, Scheme
from guidang_shared.scheme.sheets import scheme_from_sheets, scheme_to_sheets

blueprint = Blueprint("schemes", __name__, url_prefix="/v1", description="Schemes")


class SchemeLabels(Struct):
    version: str
    name: str
    categories: tuple[Category, ...]
    periods: tuple[Period, ...]


class Sheets(Struct):
    """Each sheet of the scheme's workbook by name, its header first."""

    sheets: dict[str, list[list[str | int]]]


class TryUnsaved(Sheets):
    document: dict[str, str]


T = TypeVar("T", bound=Sheets)


def _json_of(kind: type[Sheets]) -> dict[str, Any]:
    return {"application/json": {"schema": shape(kind)}}


_A_SCHEME = {"required": True, "content": {**_json_of(Sheets), "multipart/form-data": FILE}}


@blueprint.get("/schemes/<version>")
@allow("reviewer")
@blueprint.arguments(schemas.SchemeQuery, location="query", as_kwargs=True)
@blueprint.doc(
    responses={
        200: {
            "description": "Its labels, its sheets or its workbook, by `format`",
            "content": {
                "application/json": {"schema": {"anyOf": [shape(SchemeLabels), shape(Sheets)]}},
                **ANY_MEDIA,
            },
        }
    }
)
def get_scheme(version: str, format: str) -> Response:
    """Get a snapshot's scheme; the version may be `active`"""
    version = resolve(version)
    scheme = scheme_of(version)
    if format == "xlsx":
        return download(
            f"分类方案-{version}.xlsx", lambda file: file.write(scheme_to_bytes(scheme))
        )
    if format == "sheets":
        return as_json(Sheets(scheme_to_sheets(scheme)))
    return as_json(SchemeLabels(version, scheme.name, scheme.categories, scheme.periods))


@blueprint.get("/schemes/<version>/changes")
@allow("reviewer")
@blueprint.arguments(schemas.VersionQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: returns(dict[str, list[SheetChanges]], "`sheets` that differ")})
def get_changes(version: str, base: str) -> Response:
    """Compare a snapshot's scheme with that of `base`"""
    return as_json({"sheets": differences(scheme_of(base), scheme_of(version))})


@blueprint.post("/jobs/scheme")
@allow("reviewer")
@blueprint.arguments(schemas.SchemeJobQuery, location="query", as_kwargs=True)
@blueprint.doc(requestBody=_A_SCHEME, responses={**A_JOB, 422: schemas.REFUSED})
def edit_scheme(wait: float, base: str, **options: Any) -> Response:
    """Make a candidate from an edited or imported scheme and the examples of `base`"""
    base = resolve(base)
    return answer_with_job(Train(base, _checked(_sent_sheets(), base), **options), wait)


@blueprint.post("/schemes/check")
@allow("reviewer")
@blueprint.arguments(schemas.SchemeCheckQuery, location="query", as_kwargs=True)
@blueprint.doc(
    requestBody=_A_SCHEME,
    responses={200: returns(Sheets, "The scheme as it was understood"), 422: schemas.REFUSED},
)
def check_scheme(base: str, moves: Moves) -> Response:
    """Check an edit of `base`, moving or dropping the rows of categories that are gone"""
    return as_json(Sheets(scheme_to_sheets(_checked(_sent_sheets(), base, moves))))


@blueprint.post("/schemes/try")
@allow("reviewer")
@blueprint.arguments(schemas.VersionQuery, location="query", as_kwargs=True)
@blueprint.doc(
    requestBody={"required": True, "content": _json_of(TryUnsaved)},
    responses={200: returns(Record, "It does not enter the register"), 422: schemas.REFUSED},
)
def try_unsaved(base: str) -> Response:
    """Classify a title under an edit of `base` that is not saved"""
    base, sent = resolve(base), _sent_json(TryUnsaved)
    return ask_the_trainer(Try(base, parse_document(sent.document), _checked(sent.sheets, base)))


@blueprint.post("/schemes/workbook")
@allow("reviewer")
@blueprint.doc(requestBody={"required": True, "content": _json_of(Sheets)}, responses=A_FILE)
def make_workbook() -> Response:
    """Get sheets as a workbook, with any mistakes that they have"""
    sheets = _sent_json(Sheets).sheets
    if len(sheets) > len(LAYOUTS):
        raise BadInput("scheme_sheets", "A scheme has at most {limit} sheets", limit=len(LAYOUTS))
    return download("分类方案.xlsx", lambda file: file.write(sheets_to_bytes(sheets)))


@blueprint.get("/starters/<kind>")
@allow("reviewer")
@blueprint.doc(responses={200: returns(Sheets, "Send it to /v1/jobs/scheme")})
def get_starter(kind: str) -> Response:
    """Get a built-in scheme: `enterprise` or `agency`"""
    return as_json(Sheets(scheme_to_sheets(starter_scheme(kind))))


def _sent_sheets() -> Mapping[str, Rows]:
    if request.mimetype == "multipart/form-data":
        return uploads.parse(workbook_sheets)
    return _sent_json(Sheets).sheets


def _sent_json(kind: type[T]) -> T:
    try:
        return msgspec.json.decode(whole_body(MAX_SCHEME_BYTES), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput("expected_sheets", "Send JSON with `sheets`: {cause}", cause=error) from None


def _checked(sheets: Mapping[str, Rows], base: str, moves: Moves | None = None) -> Scheme:
    return scheme_from_sheets(sheets, base=scheme_of(base).categories, moves=moves)
