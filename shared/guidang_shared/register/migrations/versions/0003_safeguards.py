"""Copies, categories with an id, fonds, sheets, deletions' traces, rollbacks and old tokens."""

import hashlib
import re
import time
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from alembic import op
from msgspec.structs import replace
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Text,
    false,
    text,
)

from guidang_shared.documents import Document
from guidang_shared.errors import BadInput
from guidang_shared.records import Fields
from guidang_shared.register import ids
from guidang_shared.register.keys import content_key, fields_key, text_key
from guidang_shared.scheme.parts import category_id

revision = "0003"
down_revision = "0002"

Id = String(26).with_variant(String(26, collation="C"), "postgresql")
SheetId = String(35).with_variant(String(35, collation="C"), "postgresql")

_PAGE_ROWS = 2_000
# How `./scripts/run` of revision 0002 sent the example catalogue: its name, and its hashed key.
_EXAMPLE_NAME = "examples/catalogue.csv"
_EXAMPLE_KEY = "9b42393fa47a51de4133ef2a9944896fcc76e1420ddcb203b8a31b3362621080"


class _Stored(msgspec.Struct):
    """Of a record."""

    fields: Fields
    duplicate_of: str | None = None


def upgrade() -> None:
    connection = op.get_bind()
    _change_tables()
    _add_tables()
    _rebuild_tokens(connection)
    _fill_categories(connection)
    _fill_results(connection)
    _fill_changes(connection)
    _fill_fingerprints(connection)
    _fill_fonds(connection)
    _fill_snapshot_examples(connection)
    marking = "UPDATE batches SET example = TRUE WHERE name = :name AND id IN"
    sent = "(SELECT task_id FROM idempotency_keys WHERE key = :key)"
    connection.execute(text(f"{marking} {sent}"), {"name": _EXAMPLE_NAME, "key": _EXAMPLE_KEY})
    if connection.scalar(text("SELECT count(*) FROM events WHERE action = 'delete_batch'")):
        _insert(connection, "erasures", [{"id": "0003", "version": None, "begun_at": 0}])
    if not connection.scalar(text("SELECT count(*) FROM snapshots")):
        _insert(connection, "facts", [{"name": "since", "value": str(time.time())}])


def _change_tables() -> None:
    def flag(name: str) -> Column[bool]:
        return Column(name, Boolean, nullable=False, server_default=false())

    op.add_column("batches", flag("example"))
    op.add_column("idempotency_keys", flag("deleted"))
    op.add_column("activations", flag("rolled_back"))
    op.drop_index("ix_originals_sha256", "originals")
    op.drop_column("originals", "duplicate_of")
    op.execute("ALTER TABLE results RENAME COLUMN category TO category_id")
    op.add_column("results", Column("fields_key", BigInteger))
    op.add_column("results", Column("is_distinct", Boolean))
    op.add_column("changes", Column("fields_key", BigInteger))
    op.create_index("ix_changes_fields_key", "changes", ["fields_key", "record_id"])
    op.add_column("numbers", Column("fonds", Text, nullable=False, server_default=""))
    op.drop_index("ix_numbers_catalogue", "numbers")
    op.create_index(
        "ix_numbers_catalogue", "numbers", ["fonds", "year", "period", "series", "item"]
    )


def _add_tables() -> None:
    op.create_table(
        "fingerprints",
        Column("id", Id, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
        Column("key", BigInteger, nullable=False),
        Index("ix_fingerprints_key", "key", "id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "categories",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("renamed", Boolean, nullable=False),
        Column("active_id", Text),
    )
    op.create_table(
        "snapshot_examples",
        Column(
            "version", Text, ForeignKey("snapshots.version", ondelete="CASCADE"), primary_key=True
        ),
        Column("record_id", Id, primary_key=True),
        Column("title_key", BigInteger, nullable=False),
        Column("deleted", Boolean, nullable=False),
        Index("ix_snapshot_examples_deleted", "version", "deleted"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "erasures",
        Column("id", Text, primary_key=True),
        Column("version", Text),
        Column("begun_at", Double, nullable=False),
    )
    op.create_table(
        "fonds",
        Column("code", Text, primary_key=True),
        Column("pattern", Text, nullable=False),
        Column("numbered_at", Double, nullable=False),
    )
    op.create_table(
        "sheets",
        Column("id", SheetId, primary_key=True),
        Column(
            "file_id", Id, ForeignKey("originals.id", ondelete="CASCADE"), nullable=False,
            index=True,
        ),
        Column("start", Integer, nullable=False),
        Column("stop", Integer),
        Column("ids_used", Integer, nullable=False),
        Column("choice", LargeBinary),
        Column("report", LargeBinary, nullable=False),
    )  # fmt: skip
    op.create_table(
        "form_fields",
        Column("file_id", Id, ForeignKey("originals.id", ondelete="CASCADE"), primary_key=True),
        Column("content", LargeBinary, nullable=False),
    )


def _rebuild_tokens(connection: Connection) -> None:
    rows = connection.execute(text("SELECT * FROM tokens")).mappings().all()
    op.drop_table("tokens")
    op.create_table(
        "tokens",
        Column("name", Text, nullable=False),
        Column("role", Text, nullable=False),
        Column("sha256", Text, primary_key=True),
        Column("created_at", Double, nullable=False),
        Column("revoked_at", Double),
    )
    live = text("revoked_at IS NULL")
    op.create_index(
        "ix_tokens_live", "tokens", ["name"], unique=True, sqlite_where=live, postgresql_where=live
    )
    _insert(connection, "tokens", [dict(row) for row in rows])


def _fill_categories(connection: Connection) -> None:
    """`results.category_id` still holds names."""
    summaries = "SELECT summary FROM snapshots JOIN activations USING (version) ORDER BY id DESC"
    schemes = [
        msgspec.json.decode(one)["categories"] for one in connection.scalars(text(summaries))
    ]
    used = connection.scalars(text("SELECT DISTINCT category_id FROM results"))
    active = schemes[0] if schemes else []
    rows = [
        {"id": (key := category_id(name)), "name": name, "renamed": False}
        | {"active_id": key if name in active else None}
        for name in set(filter(None, used)).union(*schemes)
    ]
    _insert(connection, "categories", rows)


def _fill_results(connection: Connection) -> None:
    query = "SELECT id, category_id, content FROM results LEFT JOIN records USING (id)"
    change = text("UPDATE results SET category_id = :category, fields_key = :key WHERE id = :id")
    decode = msgspec.json.Decoder(_Stored).decode
    for page in _pages(connection, query, "id"):
        rows, unmarked = [], []
        for key, name, content in page:
            stored = decode(content) if content else _Stored(Fields())
            category = name and category_id(name)
            rows.append({"id": key, "category": category, "key": fields_key(stored.fields)})
            if stored.duplicate_of:  # It is now worked out on reading.
                whole = msgspec.json.decode(content, type=dict[str, msgspec.Raw])
                del whole["duplicate_of"]
                unmarked.append({"id": key, "content": msgspec.json.encode(whole)})
        connection.execute(change, rows)
        if unmarked:
            connection.execute(
                text("UPDATE records SET content = :content WHERE id = :id"), unmarked
            )


def _fill_changes(connection: Connection) -> None:
    corrections = "(SELECT id FROM decisions WHERE kind != 'undo') AS made ON made.id = decision"
    query = f"SELECT record_id, decision, record_before, verdict FROM changes JOIN {corrections}"
    change = "UPDATE changes SET fields_key = :key WHERE record_id = :id AND decision = :decision"
    for page in _pages(connection, query, "record_id", "decision"):
        rows = [
            {"id": key, "decision": decision, "key": fields_key(before)}
            for key, decision, record, verdict in page
            if (before := msgspec.json.decode(record, type=_Stored).fields)
            != msgspec.json.decode(verdict, type=Fields)
        ]
        if rows:
            connection.execute(text(change), rows)


def _fill_fingerprints(connection: Connection) -> None:
    files = connection.execute(text("SELECT id, name, sha256 FROM originals"))
    uploads = {key: (name, sha256) for key, name, sha256 in files}
    decode = msgspec.json.Decoder(Document).decode
    for page in _pages(connection, "SELECT id, rejected, content FROM documents", "id"):
        rows = []
        for key, document in ((key, decode(content)) for key, bad, content in page if not bad):
            if (upload := uploads.get(ids.file_of(key))) and document.source:
                name, digest = upload
                # A ZIP file's member is known by its place in it, which spares unpacking it.
                if member := (document.source.file or name).removeprefix(name):
                    digest = hashlib.sha256(f"{digest}{member}".encode()).hexdigest()
                document = replace(document, file_digest=digest[:24])
            if (found := content_key(document)) is not None:
                rows.append({"id": key, "key": found})
        _insert(connection, "fingerprints", rows)


def _fill_fonds(connection: Connection) -> None:
    """The fonds of a series was only in the log, with the pattern that it was filled into."""
    asked = text("SELECT done_at, details FROM events WHERE action = 'number' ORDER BY id")
    unplaced = set(connection.scalars(text("SELECT name FROM series")))
    used, shapes, placed = {}, [], []
    for at, stored in connection.execute(asked).all():
        details = msgspec.json.decode(stored)
        code, pattern = details["fonds"].strip(), details["pattern"].strip()
        filled = re.sub(r"\{item:\d+\}", "{item}", pattern).replace("{fonds}", code)
        shape = ".*".join(map(re.escape, re.split(r"\{(?:year|period|category)\}", filled)))
        shapes.append((code, {name for name in unplaced if re.fullmatch(shape, name)}))
        if shapes[-1][1]:
            used[code] = {"code": code, "pattern": pattern, "numbered_at": at}
    # The longer code first, since 19 also fits a series of 194 under some patterns.
    for code, names in sorted(shapes, key=lambda shape: -len(shape[0])):
        placed += [{"fonds": code, "series": name} for name in names & unplaced]
        unplaced -= names
    _insert(connection, "fonds", list(used.values()))
    if placed:
        op.create_index("ix_numbers_series", "numbers", ["series"])
        connection.execute(text("UPDATE numbers SET fonds = :fonds WHERE series = :series"), placed)
        op.drop_index("ix_numbers_series", "numbers")


def _fill_snapshot_examples(connection: Connection) -> None:
    from guidang_shared.snapshot import Snapshot

    register_id = connection.scalar(text("SELECT value FROM facts WHERE name = 'register_id'"))
    for version in connection.scalars(text("SELECT version FROM snapshots")).all():
        one = text("SELECT content FROM snapshots WHERE version = :version")
        try:
            snapshot = Snapshot.from_bytes(connection.scalar(one, {"version": version}))
        except BadInput:
            continue  # A damaged one gives no evidence, and must not keep the register shut.
        titles = {
            example.id.removeprefix(f"{register_id}:"): text_key(example.content.caption())
            for example in snapshot.examples
            if example.id and example.id.startswith(f"{register_id}:")
        }
        rows = [
            {"version": version, "record_id": key, "title_key": title, "deleted": False}
            for key, title in titles.items()
        ]
        _insert(connection, "snapshot_examples", rows)


def _pages(connection: Connection, query: str, *key: str) -> Iterator[Sequence[Any]]:
    """The query's first columns are the `key`."""
    columns, after = ", ".join(key), ", ".join(f":{name}" for name in key)
    order = f"ORDER BY {columns} LIMIT {_PAGE_ROWS}"
    page = connection.execute(text(f"{query} {order}")).all()
    while page:
        yield page
        last = dict(zip(key, page[-1], strict=False))
        page = connection.execute(
            text(f"{query} WHERE ({columns}) > ({after}) {order}"), last
        ).all()


def _insert(connection: Connection, table: str, rows: list[dict[str, Any]]) -> None:
    if rows:
        names, values = ", ".join(rows[0]), ", ".join(f":{name}" for name in rows[0])
        connection.execute(text(f"INSERT INTO {table} ({names}) VALUES ({values})"), rows)
