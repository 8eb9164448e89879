"""The clients that drive guidang and Annif: four processes of two connections each."""

import http.client
import json
import multiprocessing
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from urllib.parse import urlencode
from uuid import uuid4

import jieba

from benchmarks.peers import segmented
from harness.stacks import TOKEN

_PROCESSES = 4
ANNIF_BATCH = 32  # the most that suggest-batch takes

# A path, a body and headers.
Post = tuple[str, bytes, dict[str, str]]
Request = Callable[[object], Post]

_JSON = {"Content-Type": "application/json"}


def post_document(document: object, query: str = "") -> Post:
    body = json.dumps(document, ensure_ascii=False).encode()
    return f"/v1/documents{query}", body, _JSON | {"Authorization": f"Bearer {TOKEN}"}


def post_once(token: str, document: object) -> Post:
    """As a scanner should: under a token of its own, and safe to repeat."""
    path, body, _ = post_document(document)
    return path, body, _JSON | {"Authorization": f"Bearer {token}", "Idempotency-Key": uuid4().hex}


def annif_suggest(project: str, document: dict) -> Post:
    form = urlencode({"text": segmented(document), "limit": 1}).encode()
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    return f"/v1/projects/{project}/suggest", form, headers


def annif_suggest_batch(project: str, documents: list[dict]) -> Post:
    value = {"documents": [{"text": segmented(document)} for document in documents]}
    body = json.dumps(value, ensure_ascii=False).encode()
    return f"/v1/projects/{project}/suggest-batch?limit=1", body, _JSON


def send_each(port: int, request: Request, items: Sequence, pause: float = 0) -> list[float]:
    """One request after another on one connection. Returns the seconds that each took."""
    times = []
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        for item in items:
            started = time.perf_counter()
            path, body, headers = request(item)
            connection.request("POST", path, body, headers)
            answer = connection.getresponse()
            content = answer.read()
            if answer.status != (200 if "wait" in path or "suggest" in path else 202):
                raise RuntimeError(f"{path}: {answer.status} {content[:200]!r}")
            times.append(time.perf_counter() - started)
            if pause:
                time.sleep(pause)
    return times


def _send_share(port: int, request: Request, items: Sequence) -> None:
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(partial(send_each, port, request), (items[::2], items[1::2])))


@contextmanager
def eight_clients() -> Iterator[Callable[[int, Request, Sequence], object]]:
    jieba.setLogLevel("ERROR")
    jieba.initialize()
    with multiprocessing.get_context("fork").Pool(_PROCESSES) as pool:

        def send(port: int, request: Request, items: Sequence) -> object:
            shares = [items[start::_PROCESSES] for start in range(_PROCESSES)]
            return pool.map(partial(_send_share, port, request), shares, chunksize=1)

        yield send
