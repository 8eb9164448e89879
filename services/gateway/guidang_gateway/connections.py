"""How the gateway's connections end: when they stall, are done, or bring what is not HTTP.

gunicorn waits up to 2 s for a client to hang up, in the loop that serves everyone. So each
connection that is not reused is shut down here, in its own thread.
"""

import socket
import struct
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from gunicorn.http.errors import LimitRequestHeaders, LimitRequestLine, ParseException
from gunicorn.workers.gthread import ThreadWorker

from guidang_gateway.problems import PROBLEM_TYPE, problem_body
from guidang_shared.messages import Message, say

# gunicorn's largest limit, for the first line and for each header.
MAX_LINE_BYTES = 8190
MAX_HEADERS = 100
_STALL_SECONDS = 60
_UNREAD_BYTES = 64 * 1024
_UNREAD_SECONDS = 2


class Worker(ThreadWorker):
    """gunicorn's own answers in HTML, and no hook is called for a request that it cannot parse."""

    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: Exception) -> None:
        if req is not None or not isinstance(exc, ParseException):
            super().handle_error(req, client, addr, exc)
            return
        status, message = _refusal(exc)
        body = problem_body(status, message)
        head = (
            f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\n"
            f"Content-Type: {PROBLEM_TYPE}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        with suppress(OSError):
            client.sendall(head.encode() + body)
            client.shutdown(socket.SHUT_WR)
            client.settimeout(_UNREAD_SECONDS)
            until = time.monotonic() + _UNREAD_SECONDS
            # To close on unread bytes would reset the connection, and might lose the answer.
            while client.recv(_UNREAD_BYTES) and time.monotonic() < until:
                pass
        _hang_up(client)


def _refusal(error: ParseException) -> tuple[HTTPStatus, Message]:
    if isinstance(error, LimitRequestLine):
        return HTTPStatus.REQUEST_URI_TOO_LONG, say(
            "url_too_long", "The URL is past the limit of {bytes:,} bytes", bytes=MAX_LINE_BYTES
        )
    if isinstance(error, LimitRequestHeaders):
        return HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, say(
            "headers_too_large", "The request is past the limit of {count} headers of {bytes:,} "
            "bytes each", count=MAX_HEADERS, bytes=MAX_LINE_BYTES,
        )  # fmt: skip
    return HTTPStatus.BAD_REQUEST, say(
        "not_http", "The request is not valid HTTP: {cause}", cause=str(error)[:200]
    )


def limit_stalls(arbiter: Any) -> None:
    """A client that stops in mid-request must not keep its thread. gunicorn sets no limit.

    Each connection inherits the options of the socket that accepts it.
    """
    limit = struct.pack("ll", _STALL_SECONDS, 0)
    for listener in arbiter.LISTENERS:
        for direction in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            listener.setsockopt(socket.SOL_SOCKET, direction, limit)


def hang_up_if_done(_worker: object, _request: object, environ: dict, response: Any) -> None:
    if response is None:
        return
    connection, reusable = environ["gunicorn.socket"], False
    with suppress(Exception):  # A broken body raises errors of gunicorn's own.
        connection.settimeout(_UNREAD_SECONDS)
        unread = environ["wsgi.input"].read(_UNREAD_BYTES)
        reusable = len(unread) < _UNREAD_BYTES and not response.should_close()
    if not reusable:
        _hang_up(connection)


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
