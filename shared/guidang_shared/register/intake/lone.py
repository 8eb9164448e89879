"""Accepting documents one at a time."""

from typing import NamedTuple

import msgspec
from sqlalchemy import Connection

from guidang_shared.documents import Document
from guidang_shared.errors import Conflict
from guidang_shared.register import ids
from guidang_shared.register.database import Register, insert_rows
from guidang_shared.register.intake.documents import Chunk, in_chunks
from guidang_shared.register.intake.entering import placeholder
from guidang_shared.register.intake.group_commit import GroupCommit
from guidang_shared.register.intake.idempotency import Earlier, find_earlier
from guidang_shared.register.intake.originals import Original, add_original
from guidang_shared.register.schema import documents, idempotency_keys
from guidang_shared.register.work.bundles import add_bundles, new_bundle


class _Request(NamedTuple):
    owner: str
    content: Document | Original
    key: str | None
    fingerprint: str


class LoneIntake:
    def __init__(self, register: Register) -> None:
        self._register = register
        self._groups = GroupCommit(self._write_despite_races)

    def accept(
        self, owner: str, content: Document | Original, key: str | None, fingerprint: str
    ) -> str:
        """Returns the document's id once it is on disk."""
        return self._groups.commit(_Request(owner, content, key, fingerprint)).replay(fingerprint)

    def _write_despite_races(self, group: list[_Request]) -> list[Earlier]:
        try:
            return self._write(group)
        except Conflict:
            # Another gateway committed one of these keys first; this time it is found.
            return self._write(group)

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
