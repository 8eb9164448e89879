"""Named bearer tokens. Only their hashes are stored."""

import hashlib
import secrets
import time
from typing import Literal

from msgspec import Struct
from sqlalchemy import bindparam, delete, insert, select, update

from guidang_shared.errors import Conflict, NotFound
from guidang_shared.register.database import Register
from guidang_shared.register.schema import tokens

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
_BY_HASH = select(tokens.c.name, tokens.c.role).where(
    tokens.c.sha256 == bindparam("sha256"), _IS_LIVE
)


def new_secret() -> str:
    return "gd_" + secrets.token_urlsafe(32)


def token_hash(secret: str) -> str:
    # The secrets are 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(register: Register, name: str, role: Role) -> str:
    """Returns the secret. A revoked name may be issued again, and still owns its documents."""
    secret = new_secret()
    named = tokens.c.name == name
    with register.write() as connection:
        if name == ADMIN.name or connection.scalar(select(tokens.c.name).where(named, _IS_LIVE)):
            raise Conflict(f"A token named {name} exists")
        connection.execute(delete(tokens).where(named))
        connection.execute(insert(tokens).values((name, role, token_hash(secret), time.time())))
    return secret


def revoke_token(register: Register, name: str) -> None:
    with register.write() as connection:
        revoke = update(tokens).where(tokens.c.name == name, _IS_LIVE)
        if not connection.execute(revoke.values(revoked_at=time.time())).rowcount:
            raise NotFound(f"No live token named {name}")


def find_caller(register: Register, sha256: str) -> Caller | None:
    with register.read() as connection:
        row = connection.execute(_BY_HASH, {"sha256": sha256}).first()
    return Caller(*row) if row else None


def list_tokens(register: Register) -> list[Token]:
    columns = [column for column in tokens.c if column.name != "sha256"]
    with register.read() as connection:
        return [Token(*row) for row in connection.execute(select(*columns).order_by("name"))]
