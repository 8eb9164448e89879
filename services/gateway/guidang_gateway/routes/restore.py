"""Going on with a register that was restored from a backup."""

from flask import Response
from flask_smorest import Blueprint

from guidang_gateway.access import any_role, caller, whole_server
from guidang_gateway.context import gateway
from guidang_gateway.openapi import returns
from guidang_gateway.schemas import RestoreRequest
from guidang_gateway.views import as_json
from guidang_shared.register.restoring import Restore, confirm_restore, find_restore, history_since

blueprint = Blueprint("restore", __name__, url_prefix="/v1", description="After a restore")


@blueprint.get("/register")
@any_role
@blueprint.doc(responses={200: returns(dict[str, float | None], "`since`, a time")})
def get_register() -> Response:
    """Find out when the register was made or last restored, which may have lost what was sent"""
    return as_json({"since": history_since(gateway().register)})


@blueprint.get("/restore")
@whole_server
@blueprint.doc(responses={200: returns(Restore, "As the register knows them")})
def get_restore() -> Response:
    """Get the last archival codes and the live tokens"""
    return as_json(find_restore(gateway().register))


@blueprint.post("/restore/confirm")
@whole_server
@blueprint.arguments(RestoreRequest, as_kwargs=True)
@blueprint.doc(responses={200: returns(Restore, "Numbering and named tokens work again")})
def confirm(last_codes: list[str], revoke: list[str], confirm_new_series: bool) -> Response:
    """Confirm them, adding the codes given and the tokens revoked since the backup"""
    confirm_restore(gateway().register, last_codes, revoke, caller().name, confirm_new_series)
    return get_restore()
