"""The fields that were sent beside a lone file. They win over what is read from it."""

import msgspec
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, bindparam, insert, select

from guidang_shared.documents import Document, Rejected
from guidang_shared.register.schema import form_fields

_OF_FILE = select(form_fields.c.content).where(form_fields.c.file_id == bindparam("file_id"))


def add_form_fields(connection: Connection, file_id: str, fields: Document) -> None:
    row = {"file_id": file_id, "content": msgspec.json.encode(fields)}
    connection.execute(insert(form_fields), row)


def with_form_fields(
    connection: Connection, file_id: str, item: Document | Rejected
) -> Document | Rejected:
    if not (content := connection.scalar(_OF_FILE, {"file_id": file_id})):
        return item
    given = msgspec.json.decode(content, type=Document)
    if isinstance(item, Rejected):
        return replace(item, id=given.id or item.id)
    fields = {name: value for name, value in asdict(given).items() if value is not None}
    if item.metadata and given.metadata:
        fields["metadata"] = item.metadata | given.metadata
    return replace(item, **fields)
