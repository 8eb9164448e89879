"""Reading, comparing and editing the scheme inside a snapshot."""

from typing import Any

import msgspec
from flask import Response, request
from flask_smorest import Blueprint
from msgspec import Struct

from guidang_gateway.access import allow
from guidang_gateway.bodies import whole_body
from guidang_gateway.downloads import download
from guidang_gateway.openapi import FILE, returns, shape
from guidang_gateway.views import as_json
from guidang_gateway.workbench import schemas, uploads
from guidang_gateway.workbench.job_desk import A_JOB, answer_with_job
from guidang_gateway.workbench.schemes import SheetChanges, differences, resolve, scheme_of
from guidang_shared.errors import BadInput
from guidang_shared.review.job_kinds import Train
from guidang_shared.scheme.files import MAX_SCHEME_BYTES, scheme_to_bytes, workbook_sheets
from guidang_shared.scheme.parts import Category, Period, Scheme
from guidang_shared.scheme.sheets import SchemeMistakes, scheme_from_sheets, scheme_to_sheets

blueprint = Blueprint("schemes", __name__, url_prefix="/v1", description="Schemes")


class Labels(Struct):
    version: str
    name: str
    categories: tuple[Category, ...]
    periods: tuple[Period, ...]


class Sheets(Struct):
    """Each sheet of the scheme's workbook by name, its header first."""

    sheets: dict[str, list[list[str | int]]]


@blueprint.get("/schemes/<version>")
@allow("reviewer")
@blueprint.arguments(schemas.SchemeQuery, location="query", as_kwargs=True)
@blueprint.doc(
    responses={
        200: {
            "description": "Its labels, its sheets or its workbook, by `format`",
            "content": {"application/json": {"schema": {"anyOf": [shape(Labels), shape(Sheets)]}}},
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
    return as_json(Labels(version, scheme.name, scheme.categories, scheme.periods))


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
@blueprint.doc(
    requestBody={
        "required": True,
        "content": {"application/json": {"schema": shape(Sheets)}, "multipart/form-data": FILE},
    },
    responses={**A_JOB, 422: schemas.REFUSED},
)
def edit_scheme(wait: float, base: str) -> Response:
    """Make a candidate from an edited scheme and the examples of `base`"""
    base = resolve(base)
    return answer_with_job(Train(base, _sent_scheme(scheme_of(base))), wait)


def _sent_scheme(base: Scheme) -> Scheme:
    sheets: Any
    if request.mimetype == "multipart/form-data":
        sheets = uploads.parse(workbook_sheets)
    else:
        try:
            sheets = msgspec.json.decode(whole_body(MAX_SCHEME_BYTES), type=Sheets).sheets
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise BadInput(f"Send a workbook, or JSON with `sheets`: {error}") from None
    try:
        return scheme_from_sheets(sheets, base=base.categories)
    except SchemeMistakes as error:
        raise BadInput(str(error), code="scheme", mistakes=error.mistakes) from None
