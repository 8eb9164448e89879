"""How the sheets of a catalogue are read."""

from flask import Response
from flask_smorest import Blueprint

from guidang_gateway.access import allow
from guidang_gateway.openapi import FILES, returns
from guidang_gateway.views import as_json
from guidang_gateway.workbench import uploads
from guidang_reader.reading import table_header

blueprint = Blueprint("sheets", __name__, url_prefix="/v1", description="How tables were read")


@blueprint.post("/columns")
@allow("reviewer")
@blueprint.doc(
    requestBody={"required": True, "content": {"multipart/form-data": FILES}},
    responses={200: returns(dict[str, list[str]], "`columns`; nothing is stored")},
)
def list_columns() -> Response:
    """Get a table's headers, to map them to fields"""
    file = uploads.uploaded_file()
    with uploads.blaming_the_file():
        return as_json({"columns": table_header(file.name, file.content)})
