"""Accepting documents one at a time. Requests that arrive together share one disk flush."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
from sqlalchemy import Connection

from guidang_shared.documents import Document
from guidang_shared.errors import Conflict
from guidang_shared.register import ids
from guidang_shared.register.database import Register, insert_rows
from guidang_shared.register.intake.documents import Chunk, in_chunks
from guidang_shared.register.intake.entering import placeholder
from guidang_shared.register.intake.idempotency import Earlier, find_earlier
from guidang_shared.register.intake.originals import Original, add_original
from guidang_shared.register.schema import documents, idempotency_keys
from guidang_shared.register.work.bundles import add_bundles, new_bundle


@dataclass
class _Request:
    owner: str
    content: Document | Original
    key: str | None
    fingerprint: str
    answered: threading.Event = field(default_factory=threading.Event)
    outcome: Earlier | Exception | None = None


class LoneIntake:
    def __init__(self, register: Register) -> None:
        self._register = register
        self._lock = threading.Lock()
        self._waiting: list[_Request] = []
        self._writing = False

    def accept(
        self, owner: str, content: Document | Original, key: str | None, fingerprint: str
    ) -> str:
        """Returns the document's id once it is on disk."""
        request = _Request(owner, content, key, fingerprint)
        with self._lock:
            self._waiting.append(request)
            leads, self._writing = not self._writing, True
        if not leads:
            request.answered.wait()
        if request.outcome is None:
            self._write_waiting()
        assert request.outcome is not None
        if isinstance(request.outcome, Exception):
            raise request.outcome
        return request.outcome.replay(fingerprint)

    def _write_waiting(self) -> None:
        with self._lock:
            group, self._waiting = self._waiting, []
        for request, outcome in zip(group, self._outcomes(group), strict=True):
            request.outcome = outcome
            request.answered.set()
        with self._lock:
            self._writing = bool(self._waiting)
            if self._waiting:
                # Woken with no outcome, the oldest request writes the next group.
                self._waiting[0].answered.set()

    def _outcomes(self, group: list[_Request]) -> Sequence[Earlier | Exception]:
        try:
            try:
                return self._write(group)
            except Conflict:
                # Another gateway committed one of these keys first; this time it is found.
                return self._write(group)
        except Exception as error:
            return [error] * len(group)

    def _write(self, group: list[_Request]) -> list[Earlier]:
        outcomes, rows, work = [], [], []
        with self._register.write() as connection:
            for request in group:
                if request.key and (earlier := find_earlier(connection, request.key)):
                    outcomes.append(earlier)
                    continue
                document_id = ids.file_id(ids.new_submission(), 0)
                chunk, role = _enter(connection, request, document_id)
                rows.append((document_id, request.owner, role == "reader", chunk.contents[0]))
                bundle = new_bundle(document_id, role)
                work.append(msgspec.structs.replace(bundle, chars=chunk.chars))
                outcomes.append(Earlier(request.fingerprint, document_id))
            insert_rows(connection, documents, rows)
            add_bundles(connection, work)
        return outcomes


def _enter(connection: Connection, request: _Request, document_id: str) -> tuple[Chunk, str]:
    """Store the request's key and file. Returns its document, or a stand-in, and its first role."""
    if request.key:
        insert_rows(connection, idempotency_keys, [(request.key, request.fingerprint, document_id)])
    if isinstance(request.content, Document):
        return next(in_chunks([request.content])), "segmenter"
    add_original(connection, document_id, request.content)
    return placeholder(request.content.name, "reader"), "reader"
