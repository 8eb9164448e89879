"""Every error as an RFC 9457 problem document."""

import logging
from http import HTTPStatus

import msgspec
from flask import Flask, Response, request
from werkzeug.exceptions import ClientDisconnected, HTTPException, RequestEntityTooLarge

from guidang_shared import errors

_STATUS = {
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


def _problem(status: int, detail: str, **members: object) -> Response:
    title = HTTPStatus(status).phrase
    body = {"type": "about:blank", "title": title, "status": status, "detail": detail, **members}
    response = Response(msgspec.json.encode(body), status, mimetype="application/problem+json")
    if status in _RETRY_AFTER:
        response.headers["Retry-After"] = _RETRY_AFTER[status]
    return response


def _from_own_error(error: errors.GuidangError) -> Response:
    status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 500)
    if status == 503:
        log.warning("outage", extra={"cause": str(error)})
    return _problem(status, str(error), **error.members)


def _from_http_error(error: HTTPException) -> Response:
    detail = error.description or error.name
    if invalid := getattr(error, "data", {}).get("messages"):
        detail = "; ".join(_complaints(invalid, ()))
    elif isinstance(error, ClientDisconnected):
        detail = "The request stopped before its end, so nothing of it was stored"
    elif isinstance(error, RequestEntityTooLarge):
        detail = (
            f"The request is past this route's limit of {request.max_content_length:,} bytes"
            f" or {request.max_form_parts:,} parts"
        )
    response = _problem(error.code or 500, detail)
    response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response


def _complaints(messages: object, path: tuple[str, ...]) -> list[str]:
    """Flatten marshmallow's nested messages. The first key is the location, such as `query`."""
    if isinstance(messages, dict):
        return [
            line
            for key, inner in messages.items()
            for line in _complaints(inner, (*path, str(key)))
        ]
    text = " ".join(map(str, messages)) if isinstance(messages, list) else str(messages)
    return [f"`{'.'.join(path[1:] or path)}`: {text}"]


def _from_fault(error: Exception) -> Response:
    log.exception("request failed", extra={"route": request.endpoint})
    if isinstance(error, OSError):
        return _problem(503, f"The request could not be read or stored: {error.strerror}")
    return _problem(500, "An unexpected error; the gateway's log says where")
