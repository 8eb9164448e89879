"""Issuing and revoking tokens."""

from flask import Response
from flask_smorest import Blueprint

from guidang_gateway.access import any_role, caller
from guidang_gateway.context import gateway
from guidang_gateway.openapi import returns
from guidang_gateway.schemas import TokenRequest
from guidang_gateway.views import as_json
from guidang_shared.register import tokens

blueprint = Blueprint("tokens", __name__, url_prefix="/v1", description="Access")


@blueprint.get("/me")
@any_role
@blueprint.doc(responses={200: returns(tokens.Caller, "The token's name and role")})
def who_am_i() -> Response:
    """Check a token"""
    return as_json(caller())


@blueprint.get("/tokens")
@blueprint.doc(responses={200: returns(dict[str, list[tokens.Token]], "`tokens`, by name")})
def get_tokens() -> Response:
    """List tokens"""
    return as_json({"tokens": tokens.list_tokens(gateway().register)})


@blueprint.post("/tokens")
@blueprint.arguments(TokenRequest, as_kwargs=True)
@blueprint.doc(responses={201: returns(dict[str, str], "`token` is shown this once")})
def create(name: str, role: tokens.Role) -> Response:
    """Issue a token"""
    secret = tokens.create_token(gateway().register, name, role, caller().name)
    return as_json({"name": name, "role": role, "token": secret}, 201)


@blueprint.delete("/tokens/<name>")
@blueprint.doc(responses={204: {"description": "Revoked"}})
def revoke(name: str) -> Response:
    """Revoke a token"""
    with gateway().register.write() as connection:
        tokens.revoke_token(connection, name, caller().name)
    return Response(status=204)
