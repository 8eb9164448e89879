"""An office system that sends its papers to guidang, and keeps its own table in step.

    python sender.py office.sqlite

GUIDANG_URL and GUIDANG_TOKEN name the gateway and an intake token, and GUIDANG_FONDS any fonds but
the default one. The first run makes the table `papers`; add a row with an id, title, date and
folder for each paper. Run it as often as you like: it can be stopped at any point, and neither
loses nor repeats anything. A paper that is refused says why in `state`, and is tried again.
"""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

import guidang

TABLES = """
CREATE TABLE IF NOT EXISTS papers (
    id TEXT PRIMARY KEY, title TEXT, date TEXT,
    folder TEXT,  -- holds its text, attachments and draft
    record TEXT, state TEXT, category TEXT, period TEXT, archival_code TEXT
);
CREATE TABLE IF NOT EXISTS bookmark (cursor TEXT);
"""


def send(client: guidang.Client, office: sqlite3.Connection) -> None:
    unsent = office.execute("SELECT id, title, date, folder FROM papers WHERE record IS NULL")
    for own_id, title, date, folder in unsent.fetchall():
        try:
            record = submit(client, own_id, title, date, folder)
            state = "sent" if record else "deleted"
        except (guidang.BadInput, OSError) as error:
            record, state = None, f"refused: {error}"
        with office:
            change = "UPDATE papers SET record = ?, state = ? WHERE id = ?"
            office.execute(change, (record, state, own_id))


def submit(client: guidang.Client, own_id: str, title: str, date: str, folder: str) -> str:
    """The record's id, which is empty if the archive has deleted it."""
    # An empty name would be the current folder.
    paths = sorted(path for path in Path(folder).rglob("*") if path.is_file()) if folder else []
    if not paths:
        raise FileNotFoundError(f"There are no files in the folder {folder!r}")
    files = [(path.relative_to(folder).as_posix(), path) for path in paths]
    try:
        # With the key, a paper whose answer was lost is not entered twice.
        return client.submit_item(files, own_id, {"id": own_id, "title": title, "date": date})
    except guidang.GuidangError as error:
        if error.code not in ("key_reused", "deleted_since"):
            raise
    # It was sent before, and has since been edited here or deleted there.
    found = client.call("GET", f"/v1/documents?source_id={quote(own_id)}")
    return found["records"][0]["id"] if found["records"] else ""


def follow(client: guidang.Client, office: sqlite3.Connection) -> None:
    (cursor,) = office.execute("SELECT coalesce(max(cursor), '') FROM bookmark").fetchone()
    while True:
        page = client.call("GET", f"/v1/changes?cursor={cursor}")
        cursor = page["next"]
        # The changes and the cursor are stored together, or not at all.
        with office:
            for change in page["changes"]:
                apply(office, change)
            office.execute("DELETE FROM bookmark")
            office.execute("INSERT INTO bookmark VALUES (?)", [cursor])
        if not page["changes"]:
            return


def apply(office: sqlite3.Connection, change: dict[str, Any]) -> None:
    if change["type"] == "deleted":
        office.execute("UPDATE papers SET state = 'deleted' WHERE record = ?", [change["id"]])
    elif record := change["record"]:
        state = "to review" if record["review"] else record["state"]
        category, retention = record["category"] or {}, record["retention"] or {}
        # A paper has no record if the answer was lost, or it could not be sent after a restore.
        office.execute(
            "UPDATE papers SET state = ?, category = ?, period = ?, archival_code = ?, record = ? "
            "WHERE record = ? OR (record IS NULL AND id = ?)",
            (
                "destroyed" if "destroyed_at" in record else state, category.get("name"),
                retention.get("period"), record.get("archival_code"), change["id"],
                change["id"], change["source_id"],
            ),
        )  # fmt: skip


def main() -> None:
    url, token = os.environ["GUIDANG_URL"], os.environ["GUIDANG_TOKEN"]
    client = guidang.Client(url, token, fonds=os.environ.get("GUIDANG_FONDS") or None)
    with closing(sqlite3.connect(sys.argv[1])) as office:
        office.executescript(TABLES)
        send(client, office)
        try:
            follow(client, office)
        except guidang.GuidangError as error:
            if error.code != "cursor_lapsed":
                raise
            # A restored register may lack any paper. The keys keep those that it has from doubling.
            with office:
                office.execute("UPDATE papers SET record = NULL WHERE state != 'deleted'")
                office.execute("DELETE FROM bookmark")
            send(client, office)
            follow(client, office)


if __name__ == "__main__":
    main()
