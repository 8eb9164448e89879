"""The three stages, one after another in this process."""

from collections.abc import Iterator, Sequence

from guidang_classifier.stage import classify
from guidang_retention.stage import appraise
from guidang_segmenter.stage import segment
from guidang_shared.content import BODY_CHARS
from guidang_shared.documents import Document
from guidang_shared.records import Record
from guidang_shared.snapshot import Snapshot

LOT_SIZE = 1_000
# Arrays for more text than this fall out of the processor's cache.
_LOT_CHARS = 100_000


def run(
    documents: Sequence[Document], snapshot: Snapshot, ids: Sequence[str] | None = None
) -> list[Record]:
    """One record for each document, in order. Without `ids` they are numbered from 1."""
    if ids is None:
        ids = [str(number) for number in range(1, len(documents) + 1)]
    records: list[Record] = []
    for lot in lots_of(documents):
        records += appraise(
            classify(segment(documents[lot], snapshot), snapshot), snapshot, ids[lot]
        )
    return records


def lots_of(documents: Sequence[Document]) -> Iterator[slice]:
    start = characters = 0
    for end, document in enumerate(documents, 1):
        if body := document.text or document.html:
            characters += min(len(body), BODY_CHARS)
        if end - start == LOT_SIZE or characters >= _LOT_CHARS or end == len(documents):
            yield slice(start, end)
            start, characters = end, 0
