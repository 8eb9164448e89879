"""The register: documents, work, results, snapshots and tokens."""

import secrets

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Text,
    text,
)

revision = "0001"
down_revision = None

Id = String(26).with_variant(String(26, collation="C"), "postgresql")
Serial = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    facts = op.create_table(
        "facts",
        Column("name", Text, primary_key=True),
        Column("value", Text, nullable=False),
    )
    op.create_table(
        "batches",
        Column("id", Id, primary_key=True),
        Column("owner", Text, nullable=False),
        Column("name", Text),
        Column("created_at", Double, nullable=False),
        Column("open_until", Double, index=True),
        Column("finished_at", Double),
        Column("cancelled", Boolean, nullable=False),
        Column("unread_files", Integer, nullable=False),
        Column("total", Integer, nullable=False),
        Column("done", Integer, nullable=False),
        Column("failed", Integer, nullable=False),
    )
    op.create_table(
        "documents",
        Column("id", Id, primary_key=True),
        Column("owner", Text, nullable=False),
        Column("rejected", Boolean, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "originals",
        Column("id", Id, primary_key=True),
        Column("owner", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("sha256", Text, nullable=False, index=True),
        Column("duplicate_of", Id),
        Column("column_mapping", LargeBinary, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "bundles",
        Column("id", Serial, primary_key=True),
        Column("first_id", Id, nullable=False, index=True),
        Column("last_id", Id, nullable=False),
        Column("batch_id", Id, index=True),
        Column("role", Text, nullable=False),
        Column("turn", BigInteger, nullable=False),
        Column("size", Integer, nullable=False),
        Column("chars", Integer, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("alone", Boolean, nullable=False),
        Column("crashes", Integer, nullable=False),
        Column("snapshot", Text),
        Column("lease", Text),
    )
    op.create_table(
        "attachments",
        Column("bundle_id", Serial, ForeignKey("bundles.id", ondelete="CASCADE"), primary_key=True),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "results",
        Column("id", Id, primary_key=True),
        Column("state", Text, nullable=False),
        Column("category", Text),
        Column("period", Text),
        Column("due", Text),
        Column("confidence", Double),
        Column("doubts", Text),
        Column("date", Text),
        Column("title", Text),
        Column("doc_number", Text),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "records",
        Column("id", Id, primary_key=True),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "idempotency_keys",
        Column("key", Text, primary_key=True),
        Column("fingerprint", Text),
        Column("task_id", Id, nullable=False, index=True),
    )
    op.create_table(
        "snapshots",
        Column("version", Text, primary_key=True),
        Column("published_at", Double, nullable=False),
        Column("published_by", Text, nullable=False),
        Column("summary", LargeBinary, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "activations",
        Column("id", Serial, primary_key=True),
        Column("version", Text, ForeignKey("snapshots.version"), nullable=False),
        Column("activated_at", Double, nullable=False),
        Column("activated_by", Text, nullable=False),
    )
    op.create_table(
        "tokens",
        Column("name", Text, primary_key=True),
        Column("role", Text, nullable=False),
        Column("sha256", Text, nullable=False, unique=True),
        Column("created_at", Double, nullable=False),
        Column("revoked_at", Double),
    )
    op.create_table(
        "notices",
        Column("id", Text, primary_key=True),
        Column("url", Text, nullable=False),
        Column("content", LargeBinary, nullable=False),
        Column("attempts", Integer, nullable=False),
        Column("next_at", Double, nullable=False, index=True),
    )
    op.create_index("ix_bundles_queue", "bundles", ["lease", "role", "turn", "id"])
    failed = text("state = 'failed'")
    op.create_index(
        "ix_results_failed", "results", ["id"], sqlite_where=failed, postgresql_where=failed
    )
    op.bulk_insert(facts, [{"name": "register_id", "value": secrets.token_hex(4)}])
