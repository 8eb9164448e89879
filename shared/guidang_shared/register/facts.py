"""What a register knows about itself."""

import re
from typing import Literal

from sqlalchemy import Connection, delete, insert, select

from guidang_shared.register.schema import facts

# `feed` is only ever locked, and `probed` written. `own_store`, `snapshots`, `erasing` and
# `restoring` explain those after them.
Fact = Literal[
    "register_id", "feed", "probed", "store", "store_history", "starter", "rebuild_owed", "home",
    "since", "restored",
]  # fmt: skip


def read_fact(connection: Connection, name: Fact) -> str | None:
    return connection.scalar(select(facts.c.value).where(facts.c.name == name))


def read_history(connection: Connection) -> str:
    """Differs between registers, and between one and a restored copy of it."""
    since = re.sub(r"\D", "", read_fact(connection, "since") or "")
    return f"{read_fact(connection, 'register_id')}{since and '-'}{since}"


def write_fact(connection: Connection, name: Fact, value: object) -> None:
    """None removes it."""
    connection.execute(delete(facts).where(facts.c.name == name))
    if value is not None:
        connection.execute(insert(facts).values(name=name, value=str(value)))


def lock_register(connection: Connection) -> None:
    """One such transaction at a time, for acts that have no row of their own to lock."""
    connection.execute(select(facts).where(facts.c.name == "register_id").with_for_update())
