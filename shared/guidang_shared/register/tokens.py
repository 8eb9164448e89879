"""Named bearer tokens. Only their hashes are stored."""

import hashlib
import secrets
import time
from typing import Literal

from msgspec import Struct
from sqlalchemy import Connection, bindparam, exists, insert, select, update

from guidang_shared.errors import Conflict, NotFound, Unavailable
from guidang_shared.register.database import Register
from guidang_shared.register.review.events import log_event
from guidang_shared.register.schema import facts, tokens

Role = Literal["intake", "reviewer", "monitor", "admin"]


class Caller(Struct, frozen=True):
    name: str
    role: Role


class Token(Caller, frozen=True):
    created_at: float
    revoked_at: float | None


# Whoever holds GUIDANG_TOKEN.
ADMIN = Caller("admin", "admin")

_IS_LIVE = tokens.c.revoked_at.is_(None)
_IS_RESTORED = exists().where(facts.c.name == "restored")
_BY_HASH = select(tokens.c.name, tokens.c.role, _IS_RESTORED).where(
    tokens.c.sha256 == bindparam("sha256"), _IS_LIVE
)


def new_secret() -> str:
    return "gd_" + secrets.token_urlsafe(32)


def token_hash(secret: str) -> str:
    # The secrets are 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(register: Register, name: str, role: Role, by: str) -> str:
    """Returns the secret. A revoked name may be issued again, and still owns its documents."""
    secret = new_secret()
    taken = select(tokens.c.name).where(tokens.c.name == name, _IS_LIVE)
    with register.write() as connection:
        if name == ADMIN.name or connection.scalar(taken):
            raise Conflict(f"A token named {name} exists")
        connection.execute(insert(tokens).values((name, role, token_hash(secret), time.time())))
        log_event(connection, "issue_token", by, name=name, role=role)
    return secret


def revoke_token(connection: Connection, name: str, by: str) -> None:
    revoke = update(tokens).where(tokens.c.name == name, _IS_LIVE).values(revoked_at=time.time())
    if (role := connection.scalar(revoke.returning(tokens.c.role))) is None:
        raise NotFound(f"No live token named {name}")
    log_event(connection, "revoke_token", by, name=name, role=role)


def find_caller(register: Register, sha256: str) -> Caller | None:
    with register.read() as connection:
        row = connection.execute(_BY_HASH, {"sha256": sha256}).first()
    if row is None:
        return None
    name, role, is_restored = row
    if is_restored:
        # It may have been revoked since the backup. A sender waits, as in any outage.
        raise Unavailable(
            "The register was restored from a backup, and waits for its admin", code="restored"
        )
    return Caller(name, role)


def list_tokens(register: Register) -> list[Token]:
    columns = [column for column in tokens.c if column.name != "sha256"]
    listed = select(*columns).order_by(tokens.c.name, tokens.c.created_at)
    with register.read() as connection:
        return [Token(*row) for row in connection.execute(listed)]
