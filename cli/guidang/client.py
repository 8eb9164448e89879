"""The HTTP client."""

import io
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlencode

import msgspec
import urllib3

from guidang.forms import Form, Value
from guidang.urls import path_segment
from guidang_shared import errors
from guidang_shared.messages import Message, say

_ERRORS: dict[int, type[errors.GuidangError]] = {
    **dict.fromkeys((400, 415, 422), errors.BadInput),
    404: errors.NotFound,
    409: errors.Conflict,
    410: errors.Gone,
    413: errors.TooLarge,
    429: errors.Overloaded,
    **dict.fromkeys((500, 502, 503, 504), errors.Unavailable),
}
_FINAL_STATES = ("done", "failed", "cancelled")
_IN_EVERY_PROBLEM = {"type", "title", "status", "detail"}
_JSON = "application/json"


class Client:
    """Talks to a gateway, about the `fonds` with that code or else the default one.

    Reads and submissions ride out an outage of up to `patience` seconds. A submission carries an
    Idempotency-Key, so retrying it never doubles a document.
    """

    def __init__(
        self, url: str, token: str, patience: float = 30, fonds: str | None = None
    ) -> None:
        if not url.startswith(("http://", "https://")):
            raise errors.BadInput(
                "bad_address", "The address must begin with http:// or https://, not {url}",
                url=repr(url),
            )  # fmt: skip
        token = token.strip()
        if not (token.isascii() and token.isprintable()):
            raise errors.BadInput("bad_token", "The token holds characters that no token has")
        self.url = url.rstrip("/")
        self.patience = patience
        self.fonds = fonds
        self._headers = {"Authorization": f"Bearer {token}"}
        timeout = urllib3.Timeout(connect=10, read=600)
        self._http = urllib3.PoolManager(retries=False, timeout=timeout, maxsize=8)

    def submit(
        self, document: Mapping[str, Any], wait: float = 0, key: str | None = None
    ) -> dict[str, Any]:
        """Send one document. Returns its record if it finishes within `wait`, else its `id`."""
        path = f"/v1/documents?wait={wait}" if wait else "/v1/documents"
        return self._submit(path, msgspec.json.encode(document), _JSON, key)

    def submit_file(
        self,
        name: str,
        content: bytes,
        key: str | None = None,
        fields: Mapping[str, Any] | None = None,
    ) -> str:
        """Send a file that is one document, with any of its fields. Returns the document's id."""
        return self.submit_item([(name, content)], key, fields)

    def submit_item(
        self,
        files: Iterable[tuple[str, bytes | Path]],
        key: str | None = None,
        fields: Mapping[str, Any] | None = None,
    ) -> str:
        """As `submit_file`, for the files of one item: pairs of a name and a content or path."""
        parts: list[tuple[str, Value]] = [("file", file) for file in files]
        for field, value in (fields or {}).items():
            if value is not None:
                parts.append(
                    (
                        field,
                        msgspec.json.encode(value) if field == "metadata" else str(value),
                    )
                )
        form = Form(parts)
        return self._submit("/v1/documents", form, form.media, key)["id"]

    def submit_batch(self, documents: Iterable[Mapping[str, Any]], key: str | None = None) -> str:
        """Send many documents. Returns the batch's id."""
        body = msgspec.json.Encoder().encode_lines(documents)
        return self._submit("/v1/batches", body, "application/x-ndjson", key)["id"]

    def submit_files(
        self,
        files: Iterable[tuple[str, bytes | Path]],
        columns: Mapping[str, str] | None = None,
        key: str | None = None,
        example: bool = False,
        *,
        split: bool = False,
        join: bool = False,
        name: str | None = None,
    ) -> str:
        """Send pairs of a name and a content or path. Returns the batch's id.

        An `example` is never numbered. With `split` a file may hold several documents, and with
        `join` the files of a folder, as their names show it, are one item. Without a `name`, the
        batch is named after its files.
        """
        fields: list[tuple[str, Value]] = [("file", file) for file in files]
        if columns:
            fields.append(("columns", msgspec.json.encode(columns)))
        path, form = f"/v1/batches?example={example}&split={split}&join={join}", Form(fields)
        if name:
            path += f"&{urlencode({'name': name})}"
        return self._submit(path, form, form.media, key)["id"]

    def task(self, task_id: str, wait: float = 0) -> dict[str, Any]:
        """A document's record or a batch's progress."""
        return self.call("GET", f"/v1/tasks/{path_segment(task_id)}?wait={wait}")

    def follow(self, task_id: str, every: float = 30) -> Iterator[dict[str, Any]]:
        """The task as it stands every so many seconds; the last one has finished."""
        while True:
            asked_at = time.monotonic()
            yield (task := self.task(task_id, every))
            if task["state"] in _FINAL_STATES:
                return
            # A busy gateway answers at once instead of waiting.
            time.sleep(max(0, asked_at + min(every, 1) - time.monotonic()))

    def wait(self, task_id: str) -> dict[str, Any]:
        """The task once it has finished, however long that takes."""
        *_, finished = self.follow(task_id)
        return finished

    def results(self, batch_id: str, with_input: bool = False) -> Iterator[dict[str, Any]]:
        """A batch's records, in input order."""
        return map(msgspec.json.decode, self.result_lines(batch_id, with_input))

    def result_lines(self, batch_id: str, with_input: bool = False) -> Iterator[bytes]:
        """The same, as undecoded lines of JSON."""
        path = f"/v1/batches/{path_segment(batch_id)}/results?with_input={with_input}"
        try:
            yield from self.request("GET", path, preload_content=False)
        except urllib3.exceptions.HTTPError as error:
            raise errors.Unavailable(
                "results_cut_short", "The results of {batch} were cut short: {cause}",
                batch=batch_id, cause=error,
            ) from None  # fmt: skip

    def publish(self, snapshot: bytes, activate: bool = True) -> dict[str, Any]:
        """Upload the content of a snapshot file."""
        path, media = f"/v1/snapshots?activate={activate}", "application/octet-stream"
        return self._decode(self.request("POST", path, snapshot, {"Content-Type": media}))

    def call(
        self, method: str, path: str, value: object = None, *, is_repeatable: bool = False
    ) -> Any:
        """Any route that takes and gives JSON."""
        body = None if value is None else msgspec.json.encode(value)
        headers = {"Content-Type": _JSON}
        return self._decode(self.request(method, path, body, headers, is_repeatable=is_repeatable))

    @contextmanager
    def stream(self, path: str) -> Iterator[IO[bytes]]:
        """A long answer, to be read as it comes."""
        answer = self.request("GET", path, preload_content=False)
        answer.auto_close = False  # type: ignore[attr-defined]
        try:
            with io.BufferedReader(answer) as reader:
                yield reader
        except urllib3.exceptions.HTTPError:
            raise errors.Unavailable(
                "answer_cut_short", "The answer from {url} was cut short; try again", url=self.url
            ) from None

    def request(
        self,
        method: str,
        path: str,
        body: bytes | Form | None = None,
        headers: Mapping[str, str] | None = None,
        preload_content: bool = True,
        *,
        is_repeatable: bool = False,
    ) -> urllib3.BaseHTTPResponse:
        """Any route. Only a request that is safe to repeat is tried again."""
        headers = {**self._headers, **(headers or {})}
        if self.fonds is not None:
            path += ("&" if "?" in path else "?") + urlencode({"fonds": self.fonds})
        keyed = "Idempotency-Key" in headers
        # Under a key, a conflict means that an earlier try is still being uploaded.
        passing = (errors.Unavailable, errors.Conflict) if keyed else (errors.Unavailable,)
        patience = self.patience if keyed or is_repeatable or method == "GET" else 0
        deadline, delay = None, 0.1
        while True:
            try:
                return self._request_once(method, path, body, headers, preload_content)
            except passing:
                deadline = deadline or time.monotonic() + patience
                if time.monotonic() + delay > deadline:
                    raise
                time.sleep(delay)
                delay = min(delay * 2, 2)

    def _submit(self, path: str, body: bytes | Form, media: str, key: str | None) -> dict[str, Any]:
        if key and ("\n" in key or "\r" in key):
            raise errors.BadInput("bad_key", "A key cannot hold a line break")
        key = key or secrets.token_hex(16)
        if max(key) > "\xff":  # A header is sent as Latin-1. This sends its UTF-8, as curl does.
            key = key.encode().decode("latin-1")
        headers = {"Content-Type": media, "Idempotency-Key": key}
        headers["Content-Length"] = str(len(body))
        return self._decode(self.request("POST", path, body, headers))

    def _request_once(
        self,
        method: str,
        path: str,
        body: bytes | Form | None,
        headers: dict[str, str],
        preload: bool,
    ) -> urllib3.BaseHTTPResponse:
        try:
            answer = self._http.urlopen(
                method, self.url + path, False, body=body, headers=headers, preload_content=preload
            )
        except urllib3.exceptions.HTTPError as error:
            cause = error.__cause__ or error
            raise errors.Unavailable(
                "no_answer", "No answer from {url}: {cause}", url=self.url, cause=cause
            ) from None
        if answer.status < 300:
            return answer
        if answer.status == 401:
            raise errors.GuidangError(
                "token_refused", "{url} does not accept the token", url=self.url
            )
        kind = _ERRORS.get(answer.status, errors.GuidangError)
        if answer.headers.get("Content-Type") != "application/problem+json":
            raise kind(
                say("bad_answer", "{url} answered {status}", url=self.url, status=answer.status)
            )
        problem = answer.json()
        members = {key: problem[key] for key in problem.keys() - _IN_EVERY_PROBLEM}
        told = {"code": "uncoded", **members, "text": problem["detail"]}
        raise kind(msgspec.convert(told, Message)).with_members(**members)

    def _decode(self, answer: urllib3.BaseHTTPResponse) -> Any:
        try:
            return msgspec.json.decode(answer.data) if answer.data else None
        except msgspec.DecodeError:
            raise errors.GuidangError(
                "not_json", "{url} did not answer with JSON", url=self.url
            ) from None
