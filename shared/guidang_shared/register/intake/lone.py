"""Accepting documents one at a time."""

from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection

from guidang_shared.documents import Document
from guidang_shared.errors import Conflict
from guidang_shared.register import ids
from guidang_shared.register.database import Register, insert_rows
from guidang_shared.register.intake.documents import Arrival, Chunk, in_chunks, insert_documents
from guidang_shared.register.intake.entering import placeholder
from guidang_shared.register.intake.form_fields import add_form_fields
from guidang_shared.register.intake.group_commit import GroupCommit
from guidang_shared.register.intake.idempotency import Earlier, find_earlier
from guidang_shared.register.intake.originals import Original, add_original
from guidang_shared.register.schema import idempotency_keys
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
        outcomes, keys, rows, work = [], [], [], []
        with self._register.write() as connection:
            earlier = find_earlier(connection, [request.key for request in group if request.key])
            for request in group:
                if request.key in earlier:
                    outcomes.append(earlier[request.key])
                    continue
                document_id = ids.file_id(ids.new_submission(), 0)
                outcomes.append(Earlier(request.fingerprint, document_id))
                if request.key:
                    earlier[request.key] = outcomes[-1]
                    keys.append((request.key, *outcomes[-1]))
                chunk, role = _enter(connection, request.content, document_id)
                rows.append(Arrival(document_id, request.owner, chunk.items[0], chunk.contents[0]))
                work.append(replace(new_bundle(document_id, role), chars=chunk.chars))
            insert_rows(connection, idempotency_keys, keys)
            insert_documents(connection, rows)
            add_bundles(connection, work)
        return outcomes


def _enter(
    connection: Connection, content: Document | Original, document_id: str
) -> tuple[Chunk, str]:
    """The document and its first role. A file is stored, and a stand-in takes its place."""
    if isinstance(content, Document):
        return next(in_chunks([content])), "segmenter"
    add_original(connection, document_id, content)
    if content.fields:
        add_form_fields(connection, document_id, content.fields)
    own_id = content.fields.id if content.fields else None
    return placeholder(content.name, "reader", own_id), "reader"
