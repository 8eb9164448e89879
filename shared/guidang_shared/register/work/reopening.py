"""Sending failed documents through the pipeline again."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, Integer, delete, func, select

from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.review.loading import id_pages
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


def reopen(register: Register, failed: ColumnElement[bool]) -> int:
    """Drop these failed results and queue their documents. Returns how many."""
    reopened = 0
    for page in id_pages(register, failed, LOT_DOCUMENTS):
        sizes = _readable_sizes(register, page)
        with register.write() as connection:
            dropped = drop_results(connection, failed & results.c.id.in_(sizes))
            for batch_id, keys in dropped.items():
                _queue(connection, batch_id, {key: sizes[key] for key in keys})
                if batch_id:
                    count_in_batch(register, connection, batch_id, failed=-len(keys))
                reopened += len(keys)
    return reopened


def drop_results(connection: Connection, which: ColumnElement[bool]) -> dict[str | None, list[str]]:
    """Delete results with their records, and lock their batches.

    Returns their ids in order, by batch or under None for lone documents. Those of a batch that is
    being deleted are left out, since nothing of it may be queued again.
    """
    keys = sorted(connection.scalars(delete(results).where(which).returning(results.c.id)))
    connection.execute(delete(records).where(records.c.id.in_(keys)))
    theirs = select(batches.c.id, batches.c.open_until.is_(None)).order_by(batches.c.id)
    theirs = theirs.where(batches.c.id.in_({ids.at(key, 0) for key in keys}))
    is_sealed = dict(connection.execute(theirs.with_for_update()).all())
    dropped: dict[str | None, list[str]] = defaultdict(list)
    for key in keys:
        submission = ids.at(key, 0)
        if submission not in is_sealed:
            dropped[None].append(key)
        elif is_sealed[submission]:
            dropped[submission].append(key)
    return dropped


def _readable_sizes(register: Register, page: Sequence[str]) -> dict[str, int]:
    """Characters by id, leaving out rejected rows and files that were never read."""
    sizes = select(documents.c.id, func.length(documents.c.content, type_=Integer) // 3)
    sizes = sizes.where(documents.c.id.in_(page), ~documents.c.rejected)
    with register.read() as connection:
        return dict(connection.execute(sizes).all())


def _queue(connection: Connection, batch_id: str | None, sizes: dict[str, int]) -> None:
    """One bundle for each run of consecutive documents that fits a lot."""
    turn = next_turn(connection, "segmenter", batch_id)
    runs: list[Bundle] = []
    for key, chars in sizes.items():
        follows = runs and runs[-1].last_id == ids.shifted(key, -1)
        if follows and runs[-1].chars + chars <= LOT_CHARS:
            last = runs.pop()
            runs.append(last.part(last.first_id, last.size + 1, chars=last.chars + chars))
        else:
            runs.append(new_bundle(key, "segmenter", batch_id, turn).part(key, 1, chars=chars))
    add_bundles(connection, runs)
