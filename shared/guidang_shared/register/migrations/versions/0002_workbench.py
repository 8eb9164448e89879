"""The workbench: decisions, archival codes, the trainer's jobs and the log."""

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Text,
)

revision = "0002"
down_revision = "0001"

Id = String(26).with_variant(String(26, collation="C"), "postgresql")
Serial = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    op.add_column("results", Column("decision", BigInteger))
    op.add_column("results", Column("archival_code", Text))
    op.create_table(
        "decisions",
        Column("id", Serial, primary_key=True),
        Column("kind", Text, nullable=False),
        Column("decided_by", Text, nullable=False),
        Column("decided_at", Double, nullable=False),
    )
    op.create_table(
        "changes",
        Column("record_id", Id, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
        Column("decision", Serial, ForeignKey("decisions.id"), primary_key=True),
        Column("record_before", LargeBinary, nullable=False),
        Column("verdict", LargeBinary, nullable=False),
        Index("ix_changes_decision", "decision", "record_id"),
    )
    op.create_table(
        "series",
        Column("name", Text, primary_key=True),
        Column("last_item", Integer, nullable=False),
    )
    op.create_table(
        "numbers",
        Column("record_id", Id, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
        Column("archival_code", Text, nullable=False, unique=True),
        Column("year", Text, nullable=False),
        Column("period", Text, nullable=False),
        Column("series", Text, nullable=False),
        Column("item", Integer, nullable=False),
        Index("ix_numbers_catalogue", "year", "period", "series", "item"),
    )
    op.create_table(
        "jobs",
        Column("id", Id, primary_key=True),
        Column("kind", Text, nullable=False),
        Column("owner", Text, nullable=False),
        Column("state", Text, nullable=False, index=True),
        Column("created_at", Double, nullable=False),
        Column("finished_at", Double),
        Column("step", Text),
        Column("done", Double, nullable=False),
        Column("error", Text),
        Column("result", LargeBinary),
        Column("lease", Text),
        Column("leased_until", Double, nullable=False),
        Column("attempts", Integer, nullable=False),
        Column("request", LargeBinary),
    )
    op.create_table(
        "forecasts",
        Column("job_id", Id, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        Column("record_id", Id, ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True),
        Column("shorter", Boolean, nullable=False),
        Column("content", LargeBinary, nullable=False),
        Index("ix_forecasts_record", "record_id"),
    )
    op.create_table(
        "events",
        Column("id", Serial, primary_key=True),
        Column("action", Text, nullable=False),
        Column("done_by", Text, nullable=False),
        Column("done_at", Double, nullable=False),
        Column("details", LargeBinary, nullable=False),
    )
