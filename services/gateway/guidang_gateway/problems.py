"""Every error as an RFC 9457 problem document."""

import logging
from http import HTTPStatus

import msgspec
from flask import Flask, Response, request
from werkzeug.datastructures import LanguageAccept
from werkzeug.exceptions import ClientDisconnected, HTTPException, RequestEntityTooLarge

from guidang_shared import errors
from guidang_shared.chinese.catalogue import in_chinese
from guidang_shared.messages import Message, field_name, say


class BadRequest(errors.GuidangError):
    """The body cannot be decoded."""


class Unauthorized(errors.GuidangError):
    """No token that is known."""


class Forbidden(errors.GuidangError):
    """The caller is known, and may not do this."""


class UnsupportedMediaType(errors.GuidangError):
    """The route takes another kind of body."""


PROBLEM_TYPE = "application/problem+json"
_STATUS = {
    BadRequest: 400,
    Unauthorized: 401,
    Forbidden: 403,
    UnsupportedMediaType: 415,
    errors.TooLarge: 413,
    errors.BadInput: 422,
    errors.Gone: 410,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Overloaded: 429,
    errors.Unavailable: 503,
}
_RETRY_AFTER = {429: "30", 503: "2"}

log = logging.getLogger("guidang.gateway")


def answer_errors_with_problems(app: Flask) -> None:
    app.register_error_handler(errors.GuidangError, _from_own_error)
    app.register_error_handler(HTTPException, _from_http_error)
    app.register_error_handler(Exception, _from_fault)


def problem_body(status: int, message: Message, language: str = "en", **members: object) -> bytes:
    body = {
        "type": "about:blank", "title": HTTPStatus(status).phrase, "status": status,
        "detail": in_chinese(message) if language == "zh" else message.text,
        "code": message.code, "params": message.params,
    }  # fmt: skip
    return msgspec.json.encode(body | members)


def _problem(status: int, message: Message, **members: object) -> Response:
    # Without the regions, or an exact `en` would beat a preferred `zh-CN`.
    asked = LanguageAccept([(tag.split("-")[0], rank) for tag, rank in request.accept_languages])
    body = problem_body(status, message, asked.best_match(("en", "zh"), "en"), **members)
    response = Response(body, status, mimetype=PROBLEM_TYPE)
    response.vary.add("Accept-Language")
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if status in _RETRY_AFTER:
        response.headers["Retry-After"] = _RETRY_AFTER[status]
    return response


def _from_own_error(error: errors.GuidangError) -> Response:
    status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 500)
    if status == 503:
        log.warning("outage", extra={"cause": str(error)})
    return _problem(status, error.message, **error.members)


def _from_http_error(error: HTTPException) -> Response:
    detail = Message(error.name.lower().replace(" ", "_"), error.description or error.name)
    if invalid := getattr(error, "data", {}).get("messages"):
        detail = say("invalid", "{fields:; }", fields=_complaints(invalid, ()))
    elif isinstance(error, ClientDisconnected):
        detail = say(
            "disconnected", "The request stopped before its end, so nothing of it was stored"
        )
    elif isinstance(error, RequestEntityTooLarge):
        detail = say(
            "request_too_large",
            "The request is past this route's limit of {bytes:,} bytes or {parts:,} parts",
            bytes=request.max_content_length, parts=request.max_form_parts,
        )  # fmt: skip
    response = _problem(error.code or 500, detail)
    response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response


def _complaints(messages: object, path: tuple[str, ...]) -> list[Message]:
    """Flatten marshmallow's nested messages. The first key is the location, such as `query`."""
    if isinstance(messages, dict):
        return [
            line
            for key, inner in messages.items()
            for line in _complaints(inner, (*path, str(key)))
        ]
    name = field_name(".".join(path[1:] or path))
    causes = messages if isinstance(messages, list) else [messages]
    return [say("invalid_field", "`{field}`: {causes: }", field=name, causes=causes)]


def _from_fault(error: Exception) -> Response:
    log.exception("request failed", extra={"route": request.endpoint})
    if isinstance(error, OSError):
        failure = say(
            "request_not_stored", "The request could not be read or stored: {cause}",
            cause=error.strerror,
        )  # fmt: skip
        return _problem(503, failure)
    return _problem(500, say("gateway_fault", "An unexpected error; the gateway's log says where"))
