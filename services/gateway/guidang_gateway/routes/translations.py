"""The server's messages in Chinese, for the pages."""

from flask import Response
from flask_smorest import Blueprint

from guidang_gateway.access import any_role
from guidang_gateway.openapi import returns
from guidang_gateway.views import as_json
from guidang_gateway.workbench.schemas import Messages
from guidang_shared.chinese.messages import in_chinese

blueprint = Blueprint("translations", __name__, url_prefix="/v1", description="Messages in Chinese")


@blueprint.post("/translations")
@any_role
@blueprint.arguments(Messages, as_kwargs=True)
@blueprint.doc(responses={200: returns(dict[str, list[str]], "`messages`, in the same order")})
def translate(messages: list[str]) -> Response:
    """Put errors, notes and steps into Chinese"""
    return as_json({"messages": [in_chinese(message) for message in messages]})
