"""Sending finished documents through the pipeline again."""

from collections import Counter
from itertools import groupby

from sqlalchemy import ColumnElement, Connection, delete, func, select

from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.schema import batches, documents, records, results
from guidang_shared.register.work.bundles import (
    LOT_CHARS,
    LOT_DOCUMENTS,
    Bundle,
    add_bundles,
    new_bundle,
    next_turn,
)
from guidang_shared.register.work.results import count_in_batch


def reopen(register: Register, which: ColumnElement[bool]) -> int:
    """Drop the results that meet a condition and queue their documents. Returns how many.

    A finished batch stays so: it sends no second notice, and can no longer be cancelled.
    """
    candidates = select(results.c.id).where(which).order_by(results.c.id).limit(LOT_DOCUMENTS)
    reopened, after = 0, ""
    while True:
        with register.read() as connection:
            page = connection.scalars(candidates.where(results.c.id > after)).all()
            sizes = _readable_sizes(connection, list(page))
        if not page:
            return reopened
        after = page[-1]
        with register.write() as connection:
            drop = delete(results).where(results.c.id.in_(sizes), which)
            states = {row.id: row.state for row in connection.execute(drop.returning(results))}
            connection.execute(delete(records).where(records.c.id.in_(states)))
            for submission, same in groupby(sorted(states), lambda found: ids.at(found, 0)):
                own = {document_id: sizes[document_id] for document_id in same}
                _queue(register, connection, submission, own, Counter(map(states.get, own)))
        reopened += len(states)


def live_batch(connection: Connection, submission: str) -> bool | None:
    """Lock a batch's row. False if it is being deleted, and None for a lone document."""
    sealed = select(batches.c.open_until.is_(None)).where(batches.c.id == submission)
    return connection.scalar(sealed.with_for_update())


def _readable_sizes(connection: Connection, page: list[str]) -> dict[str, int]:
    """Characters by id, leaving out rejected rows and files that were never read."""
    sizes = select(documents.c.id, func.length(documents.c.content) // 3)
    return dict(
        connection.execute(sizes.where(documents.c.id.in_(page), ~documents.c.rejected)).all()
    )


def _queue(
    register: Register,
    connection: Connection,
    submission: str,
    sizes: dict[str, int],
    states: Counter[str | None],
) -> None:
    in_batch = live_batch(connection, submission)
    if in_batch is False:
        return
    batch_id = submission if in_batch else None
    turn = next_turn(connection, "segmenter", batch_id)
    runs: list[Bundle] = []
    for document_id, chars in sizes.items():
        follows = runs and ids.position_of(runs[-1].last_id) + 1 == ids.position_of(document_id)
        if follows and runs[-1].chars + chars <= LOT_CHARS:
            last = runs.pop()
            runs.append(last.part(last.first_id, last.size + 1, chars=last.chars + chars))
        else:
            fresh = new_bundle(document_id, "segmenter", batch_id, turn)
            runs.append(fresh.part(document_id, 1, chars=chars))
    add_bundles(connection, runs)
    if batch_id:
        count_in_batch(
            register, connection, batch_id, done=-states["done"], failed=-states["failed"]
        )
