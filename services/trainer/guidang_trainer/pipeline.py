"""The three stages, one after another in this process."""

import functools
import logging
from collections.abc import Iterator, Sequence

from guidang_classifier.stage import classify
from guidang_retention.stage import appraise
from guidang_segmenter.stage import segment
from guidang_shared.documents import Document
from guidang_shared.errors import Unavailable
from guidang_shared.learned.content import BODY_CHARS
from guidang_shared.learned.second_opinion import text_for, wanted
from guidang_shared.records import Record
from guidang_shared.snapshot import Snapshot

LOT_SIZE = 1_000
# Arrays for more text than this fall out of the processor's cache.
_LOT_CHARS = 100_000


def run(
    documents: Sequence[Document], snapshot: Snapshot, ids: Sequence[str] | None = None
) -> list[Record]:
    """One record for each document, in order. Without `ids` they are numbered from 1."""
    records = first_pass(documents, snapshot, ids)
    if snapshot.encoder:
        _second_pass(documents, snapshot, records)
    return records


def first_pass(
    documents: Sequence[Document], snapshot: Snapshot, ids: Sequence[str] | None = None
) -> list[Record]:
    """The records as they are without the full encoder."""
    if ids is None:
        ids = [str(number) for number in range(1, len(documents) + 1)]
    records: list[Record] = []
    for lot in lots_of(documents):
        records += appraise(
            classify(segment(documents[lot], snapshot), snapshot), snapshot, ids[lot]
        )
    return records


def _second_pass(documents: Sequence[Document], snapshot: Snapshot, records: list[Record]) -> None:
    """Replace the doubtful records. With no encoder to be had, they keep their review marks."""
    from guidang_encoder.stage import encode
    from guidang_trainer.learning.encoding import model_path

    doubtful = [row for row, record in enumerate(records) if wanted(record, snapshot)]
    for lot in lots_of([documents[row] for row in doubtful]):
        rows = doubtful[lot]
        texts = [text_for(documents[row], records[row]) for row in rows]
        try:
            vectors = encode(texts, snapshot, model_path())
        except Unavailable as error:
            _warn_once(f"Doubtful records get no second opinion. {error}")
            return
        segmented = segment([documents[row] for row in rows], snapshot, vectors)
        revised = appraise(classify(segmented, snapshot), snapshot, [records[r].id for r in rows])
        for row, record in zip(rows, revised, strict=True):
            records[row] = record


@functools.cache
def _warn_once(message: str) -> None:
    logging.getLogger("guidang.encoder").warning(message)


def lots_of(documents: Sequence[Document]) -> Iterator[slice]:
    start = characters = 0
    for end, document in enumerate(documents, 1):
        if body := document.text or document.html:
            characters += min(len(body), BODY_CHARS)
        if end - start == LOT_SIZE or characters >= _LOT_CHARS or end == len(documents):
            yield slice(start, end)
            start, characters = end, 0
