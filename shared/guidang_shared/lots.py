"""What one stage hands to the next. Every list has one element per document, in order."""

from typing import Any

import numpy as np
from msgspec import Struct

from guidang_shared.documents import Source
from guidang_shared.evidence import TermEvidence
from guidang_shared.packing import pack, unpack
from guidang_shared.records import CategoryAnswer, Declared, Doubt, Fields
from guidang_shared.sparse import Rows

__all__ = ["ClassifiedLot", "Entry", "Features", "SegmentedLot", "pack", "unpack"]


class Entry(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """What the record repeats of its document. With `error`, the record is a failed one."""

    fields: Fields
    source_id: str | None = None
    source: Source | None = None
    declared: Declared | None = None
    metadata: dict[str, Any] | None = None
    error: str | None = None


class Features(Struct, frozen=True, eq=False):
    """The documents as the snapshot's model reads them."""

    vectors: Rows
    # The share of each document, from 0 to 1, that occurs in the examples.
    familiarity: np.ndarray
    # A pretrained encoder's vectors, where the caller supplied them.
    encoded: np.ndarray | None = None


class SegmentedLot(Struct, frozen=True, eq=False):
    entries: list[Entry]
    doubts: list[list[Doubt]]
    # The dictionaries' matches: subject terms first, then the author's.
    terms: list[list[TermEvidence]]
    features: Features | None


class ClassifiedLot(Struct, frozen=True, eq=False):
    entries: list[Entry]
    doubts: list[list[Doubt]]
    # None only for an entry with an error.
    categories: list[CategoryAnswer | None]
    # None when no example has a period, since nothing would read them.
    features: Features | None
