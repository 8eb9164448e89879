"""How each sheet was read, and the fields that were sent beside a file."""

from alembic import op
from sqlalchemy import Column, ForeignKey, Integer, LargeBinary, String

revision = "0004"
down_revision = "0003"

Id = String(26).with_variant(String(26, collation="C"), "postgresql")
SheetId = String(35).with_variant(String(35, collation="C"), "postgresql")


def upgrade() -> None:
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
