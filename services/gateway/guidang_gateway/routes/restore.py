"""Going on with a register that was restored from a backup."""

from flask import Response
from flask_smorest import Blueprint

from guidang_gateway.access import caller
from guidang_gateway.context import gateway
from guidang_gateway.openapi import returns
from guidang_gateway.schemas import RestoreRequest
from guidang_gateway.views import as_json
from guidang_shared.register.restoring import Restore, confirm_restore, find_restore

blueprint = Blueprint("restore", __name__, url_prefix="/v1/restore", description="After a restore")


@blueprint.get("")
@blueprint.doc(responses={200: returns(Restore, "As the register knows them")})
def get_restore() -> Response:
    """Get the last archival codes and the live tokens"""
    return as_json(find_restore(gateway().register))


@blueprint.post("/confirm")
@blueprint.arguments(RestoreRequest, as_kwargs=True)
@blueprint.doc(responses={200: returns(Restore, "Numbering and named tokens work again")})
def confirm(last_codes: list[str], revoke: list[str]) -> Response:
    """Confirm them, adding the codes given and the tokens revoked since the backup"""
    confirm_restore(gateway().register, last_codes, revoke, caller().name)
    return get_restore()
