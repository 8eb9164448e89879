"""The OpenAPI file. Request shapes come from marshmallow, response shapes from the Structs."""

from typing import Any

import msgspec
from flask import Flask
from flask_smorest import Api, Blueprint
from marshmallow import Schema, fields

from guidang_gateway.access import any_role
from guidang_gateway.bodies import FORM_FIELDS
from guidang_gateway.query_parameters import refuse_unknown_parameters
from guidang_gateway.views import as_json

_TEMPLATE = "#/components/schemas/{name}"
_FONDS = {
    "in": "query",
    "name": "fonds",
    "schema": {"type": "string"},
    "description": "The code of a fonds; without it, the default one",
}
_KEY = {"in": "header", "name": "Idempotency-Key", "schema": {"type": "string"}}
_NO_FONDS = ("/v1/fonds", "/v1/me", "/v1/tokens", "/v1/restore", "/v1/register")
_components: dict[str, Any] = {}


class ProblemSchema(Schema):
    type = fields.String()
    title = fields.String()
    status = fields.Integer()
    detail = fields.String(metadata={"description": "In English or Chinese, by Accept-Language"})
    code = fields.String()
    params = fields.Dict()


def shape(kind: Any) -> dict[str, Any]:
    """The JSON schema of a Struct or other type, for a route's documentation."""
    (schema,), components = msgspec.json.schema_components([kind], ref_template=_TEMPLATE)
    _components.update(_without_false_items(components))
    return schema


def _without_false_items(schema: Any) -> Any:
    """A tuple's `maxItems` says the same, and generators of clients cannot read `items: false`."""
    if isinstance(schema, list):
        return list(map(_without_false_items, schema))
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without_false_items(value)
        for key, value in schema.items()
        if not (key == "items" and value is False)
    }


def returns(kind: Any, description: str, media: str = "application/json") -> dict[str, Any]:
    return {"description": description, "content": {media: {"schema": shape(kind)}}}


BINARY = {"schema": {"type": "string", "format": "binary"}}


def _form(file: dict[str, Any], **others: dict[str, str]) -> dict[str, Any]:
    properties = {"file": file, **others}
    return {"schema": {"type": "object", "required": ["file"], "properties": properties}}


_COLUMNS = {"type": "string", "description": 'JSON, such as {"title": "题名"}'}
_SEVERAL = {"type": "array", "items": BINARY["schema"], "minItems": 1}
FILE = _form(BINARY["schema"])
FILES = _form(_SEVERAL, columns=_COLUMNS)
FILE_WITH_FIELDS = _form(
    _SEVERAL,
    columns=_COLUMNS,
    metadata={"type": "string", "description": "A JSON object"},
    **{name: {"type": "string", "description": "Wins over the file's own"} for name in FORM_FIELDS},
)


def register_api(app: Flask, version: str, blueprints: list[Blueprint]) -> None:
    app.config.update(API_TITLE="guidang", API_VERSION=version, OPENAPI_VERSION="3.1.0")
    api = _Api(app, spec_kwargs={"security": [{"token": []}]})
    api.spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    for blueprint in blueprints:
        api.register_blueprint(blueprint)
    document = api.spec.to_dict()
    for path, item in document["paths"].items():
        if path.startswith("/v1/") and not path.startswith(_NO_FONDS):
            item.setdefault("parameters", []).append(_FONDS)
    # Given to `doc`, it would take the place of the route's query parameters.
    for path in ("/v1/documents", "/v1/batches"):
        document["paths"][path]["post"]["parameters"].append(_KEY)
    document["components"]["schemas"] |= _components
    # flask-smorest would describe errors as plain JSON.
    for error in document["components"]["responses"].values():
        error["content"] = {"application/problem+json": error["content"]["application/json"]}
    refuse_unknown_parameters(app, document["paths"])
    app.add_url_rule("/openapi.json", "openapi", any_role(lambda: as_json(document)))


class _Api(Api):
    ERROR_SCHEMA = ProblemSchema
