"""Whether a database can do what guidang needs of it."""

import sqlite3

from sqlalchemy import Connection, text

from guidang_shared.errors import BadInput

_FIRST_RELEASE = "0002"
# The first with RETURNING and DROP COLUMN.
OLDEST_SQLITE = (3, 35)
OLDEST_POSTGRES = 12

_FACTS = text(
    """SELECT current_setting('server_encoding') AS encoding, current_user AS role,
    current_setting('transaction_read_only') = 'on' AS is_read_only, current_schema() AS schema,
    has_schema_privilege(current_schema(), 'CREATE') AS may_create"""
)
_TABLE = text(
    """SELECT has_table_privilege(oid, 'UPDATE') AS may_write, pg_get_userbyid(relowner) AS owner,
    pg_has_role(relowner, 'USAGE') AS is_own FROM pg_class WHERE oid = to_regclass('facts')"""
)
_IN_PUBLIC = text(
    """SELECT count(*) = 3 FROM information_schema.tables
    WHERE table_schema = 'public' AND table_name IN ('alembic_version', 'facts', 'bundles')"""
)


def check_sqlite_version() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise BadInput(
            "sqlite_too_old",
            "This Python has SQLite {found}, and {needed} or later is needed; install guidang's "
            "bundle, which has its own, or name a PostgreSQL database in GUIDANG_DATABASE_URL",
            found=sqlite3.sqlite_version, needed=".".join(map(str, OLDEST_SQLITE)),
        )  # fmt: skip


def check_postgres_version(major: int) -> None:
    if major < OLDEST_POSTGRES:
        raise BadInput(
            "postgres_too_old",
            "This is PostgreSQL {found}; upgrade it to {needed} or later",
            found=major, needed=OLDEST_POSTGRES,
        )  # fmt: skip


def check_database(connection: Connection) -> None:
    found = connection.execute(_FACTS).one()
    if found.encoding != "UTF8":
        raise BadInput(
            "database_encoding",
            "The database is in {encoding}; make one with `createdb -E UTF8 -T template0`, and "
            "move any register there with pg_dump", encoding=found.encoding,
        )  # fmt: skip
    if found.is_read_only:
        raise BadInput(
            "database_read_only",
            "The database is read-only, as a standby is; name the primary in GUIDANG_DATABASE_URL",
        )
    if (table := connection.execute(_TABLE).first()) and not table.may_write:
        raise _not_owner(found.role, table.owner)


def check_may_migrate(connection: Connection) -> None:
    found, table = connection.execute(_FACTS).one(), connection.execute(_TABLE).first()
    if table and not table.is_own:
        raise _not_owner(found.role, table.owner)
    if found.schema is None:
        raise BadInput(
            "database_schema",
            "The search path names no schema that {role} can use; run `CREATE SCHEMA name "
            "AUTHORIZATION {role}`", role=found.role,
        )  # fmt: skip
    if not found.may_create:
        raise BadInput(
            "database_rights",
            "{role} may not create tables; run `GRANT CREATE ON SCHEMA {schema} TO {role}`",
            role=found.role, schema=found.schema,
        )  # fmt: skip
    # An empty register would hide the one that release 0.1.0 made in spite of the search path.
    if not table and connection.scalar(_IN_PUBLIC):
        revision = connection.scalar(text("SELECT version_num FROM public.alembic_version"))
        if revision == _FIRST_RELEASE:
            raise BadInput(
                "register_in_public",
                "The register lies in the schema `public`, which the search path leaves out; take "
                "`search_path` out of GUIDANG_DATABASE_URL",
            )


def _not_owner(role: str, owner: str) -> BadInput:
    return BadInput(
        "database_owner",
        "The register's tables belong to {owner}; connect as that role, or run `GRANT {owner} TO "
        "{role}`", role=role, owner=owner,
    )  # fmt: skip
