"""Clients that are slow, or stop halfway, harm nobody else."""

import json
import socket
from contextlib import ExitStack, closing
from http.client import HTTPResponse

import pytest

from guidang.client import Client
from harness.servers import RedisServer
from harness.stacks import TOKEN, SplitStack

LINE = '{"title": "notice"}\n'
BATCH = "POST /v1/batches HTTP/1.1\r\nHost: x\r\nContent-Type: application/x-ndjson\r\n"
SIGNED = f"{BATCH}Authorization: Bearer {TOKEN}\r\n"
PROBE = "GET /healthz HTTP/1.1\r\nHost: x\r\n"


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with closing(RedisServer()) as redis:
        settings = {"redis_url": redis.url, "gateway_processes": 1}
        with closing(SplitStack(tmp_path_factory.mktemp("slow"), ["gateway"], **settings)) as stack:
            stack.client.call("GET", "/healthz")
            yield stack


@pytest.fixture
def connect(gateway):
    with ExitStack() as connections:

        def connected(text):
            connection = socket.create_connection(("127.0.0.1", gateway.port), timeout=30)
            connections.enter_context(connection).sendall(text.encode())
            return connection

        yield connected


def status(connection):
    with closing(HTTPResponse(connection)) as answer:
        answer.begin()
        answer.read()
        return answer.status


def assert_others_are_served(gateway):
    client = Client(gateway.url, TOKEN, patience=0)
    assert client.call("GET", "/healthz") == {"status": "ok"}
    assert client.submit({"title": "通知"})["state"] == "queued"
    assert "WORKER TIMEOUT" not in gateway.log.read_text()


@pytest.mark.parametrize(
    ("count", "first", "rest", "expected"),
    [(450, f"{PROBE}X-Slow: a", "b\r\n\r\n", 200),
     (16, f"{SIGNED}Content-Length: {2 * len(LINE)}\r\n\r\n{LINE}", LINE, 202)],
    ids=["headers", "body"],
)  # fmt: skip
def test_others_are_served_while_slow_clients_finish(
    gateway, connect, count, first, rest, expected
):
    slow = [connect(first) for _ in range(count)]
    assert_others_are_served(gateway)
    for connection in slow:
        connection.sendall(rest.encode())
        assert status(connection) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [(f"{PROBE}Connection: close\r\n\r\n", 200), (f"{BATCH}Content-Length: 99\r\n\r\n", 401),
     ("hello\r\n", 400)],
    ids=["close", "refused", "malformed"],
)  # fmt: skip
def test_clients_that_never_hang_up_hold_up_nobody(gateway, connect, text, expected):
    for connection in [connect(text) for _ in range(32)]:
        assert (status(connection), connection.recv(1)) == (expected, b"")
    assert_others_are_served(gateway)


@pytest.mark.parametrize(
    ("text", "expected"),
    [(f"GET /v1/records?q={'a' * 9_000} HTTP/1.1\r\n\r\n", (414, "url_too_long")),
     (f"GET /v1/records?q={'a' * 5_000_000} HTTP/1.1\r\n\r\n", (414, "url_too_long")),
     (f"{PROBE}Cookie: {'a' * 9_000}\r\n\r\n", (431, "headers_too_large")),
     (f"{PROBE}Content-Length: 1\r\nContent-Length: 2\r\n\r\n", (400, "not_http")),
     ("GET /v1/records?q=安 全 HTTP/1.1\r\n\r\n", (400, "not_http"))],
    ids=["long", "very long", "cookie", "two lengths", "space"],
)  # fmt: skip
def test_a_request_that_cannot_be_parsed_gets_a_problem_document(connect, text, expected):
    with closing(HTTPResponse(connect(text))) as answer:
        answer.begin()
        assert answer.headers["Content-Type"] == "application/problem+json"
        assert (answer.status, json.load(answer)["code"]) == expected


def test_a_refused_request_leaves_its_connection_usable(connect):
    connection = connect(f"{BATCH}Content-Length: {len(LINE)}\r\n\r\n{LINE}")
    assert status(connection) == 401
    connection.sendall(f"{PROBE}\r\n".encode())
    assert status(connection) == 200


def test_a_chunked_batch_that_is_cut_short_is_refused(connect):
    chunks = f"{SIGNED}Transfer-Encoding: chunked\r\n\r\n{len(LINE):x}\r\n{LINE}\r\n"
    whole, cut = connect(f"{chunks}0\r\n\r\n"), connect(chunks)
    cut.shutdown(socket.SHUT_WR)
    assert (status(whole), status(cut)) == (202, 400)
