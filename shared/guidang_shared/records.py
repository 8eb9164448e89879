"""What goes out: one record for each document."""

import hashlib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal

import msgspec
from msgspec import Struct

from guidang_shared.documents import Part, Rejected, Source
from guidang_shared.evidence import Evidence
from guidang_shared.messages import Message

State = Literal["queued", "reading", "segmenting", "classifying", "appraising", "done", "failed"]


class Fields(Struct, frozen=True, gc=False):
    """The catalogue fields in normal form; `date` is YYYYMMDD with 00 for unknown parts."""

    title: str | None = None
    doc_number: str | None = None
    author: str | None = None
    date: str | None = None


@lru_cache(maxsize=4096)
def category_id(name: str) -> str:
    """The id of a category that has had no other name."""
    # The letter keeps a spreadsheet from taking it for a number.
    return "c" + hashlib.blake2s(name.encode(), digest_size=5).hexdigest()


class CategoryAnswer(Struct, frozen=True, omit_defaults=True, gc=False):
    """`id` is the category's in the scheme, and is left out while it follows from the name."""

    name: str
    confidence: float
    decided_by: str
    evidence: list[Evidence]
    id: str | None = None

    @property
    def category_id(self) -> str:
        return self.id or category_id(self.name)


def under_name(answer: CategoryAnswer, name: str, its_id: str) -> CategoryAnswer:
    own_id = None if its_id == category_id(name) else its_id
    return msgspec.structs.replace(answer, name=name, id=own_id)


class ClauseCandidate(Struct, frozen=True, omit_defaults=True, gc=False):
    """A clause that may be the record's. `wording` has the headings above it.

    The clause that the adviser picked has its `reason`, and in `adviser` the model's name, an @
    and a digest of the schedule that it was given.
    """

    clause: str
    wording: str
    period: str
    category: str | None
    confidence: float
    reason: str | None = None
    adviser: str | None = None


# The `extended_until` of a record that an appraisal has kept for good.
FOR_GOOD = "9999-12-31"


class RetentionAnswer(Struct, frozen=True, omit_defaults=True, gc=False):
    """While a record is in doubt, `period` is the cautious one and `likeliest` the most probable.

    `clause` is the one that the period rests on, or that a person chose. A chosen one keeps its
    `wording` of that day, since it need not be among the `candidates`.
    A period that runs from an `event` has no `due` until a person gives `event_date`.
    An appraisal may have put `due` off, to `extended_until`.
    """

    period: str
    due: str | None
    confidence: float
    decided_by: str
    evidence: list[Evidence]
    event: str | None = None
    event_date: str | None = None
    likeliest: str | None = None
    clause: str | None = None
    candidates: list[ClauseCandidate] = []
    wording: str | None = None
    extended_until: str | None = None


Doubted = Literal["category", "retention", "fields"]


class Doubt(Struct, frozen=True, omit_defaults=True, gc=False):
    """Why a person should look. `code` and `params` are stable; `reason` is an English sentence."""

    on: Doubted
    code: str
    reason: str
    params: Mapping[str, int | str | Message | list[str | Message]] | None = None


def new_doubt(on: Doubted, code: str, wording: str, /, **params: str | int) -> Doubt:
    """As `say`, but flat and quick, since most records of a batch may have one."""
    return Doubt(on, code, wording.format_map(params), params or None)


def doubt_of(message: Message) -> Doubt:
    """A doubt about the fields, for what reading a file has left open."""
    return Doubt("fields", message.code, message.text, message.params or None)


class Declared(Struct, frozen=True, omit_defaults=True, gc=False):
    """The category and period that the document came with."""

    category: str | None = None
    retention: str | None = None


class Decided(Struct, frozen=True, gc=False):
    """The decision by which a person last settled a record."""

    id: int
    by: str
    at: float


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """A document's result. The keys without a default are always present in JSON."""

    id: str
    source_id: str | None
    state: State
    snapshot: str | None
    fields: Fields
    category: CategoryAnswer | None
    retention: RetentionAnswer | None
    review: list[Doubt]
    error: str | None = None
    source: Source | None = None
    declared: Declared | None = None
    metadata: dict[str, Any] | None = None
    # 密级, such as 机密★10年: the document's own mark, or what a column or a person gives.
    secrecy: str | None = None
    duplicate_of: str | None = None
    archival_code: str | None = None
    decided: Decided | None = None
    # A person has said that it is a document of its own, however like another it looks.
    distinct: bool = False
    # `error` with its code and parameters.
    error_message: Message | None = None
    # Of a record that was read from files.
    parts: tuple[Part, ...] = ()
    pages: int | None = None
    # 年度, where it was given. Otherwise the record is filed in the year of its date.
    filing_year: str | None = None
    remarks: str | None = None
    # The archival code that it came with.
    former_code: str | None = None
    # Since then only its entry in the catalogue is left.
    destroyed_at: float | None = None


decode_record = msgspec.json.Decoder(Record).decode

# Whatever else is given as a secrecy level, a code or a ditto mark too, may be one.
_NO_LEVELS = frozenset(
    {"", "无", "否", "公开", "非密", "无密", "无密级", "不涉密", "非涉密", "不保密", "普通", "一般",
     "none", "null", "no", "false", "n/a", "public", "unclassified"}
)  # fmt: skip


def is_level(secrecy: str | None) -> bool:
    return "".join((secrecy or "").split()).casefold().strip("-—/") not in _NO_LEVELS


def is_classified(record: Record) -> bool:
    return is_level(record.secrecy)


def year_of(date: str | None) -> str:
    """Of a YYYYMMDD date; empty if unknown."""
    return date[:4] if date and not date.startswith("0000") else ""


def year_of_record(record: Record) -> str:
    """The year that it is filed in; empty if unknown."""
    return record.filing_year or year_of(record.fields.date)


def revision_of(record: Record) -> str:
    """Names what a reviewer sees and decides on. It changes whenever any of that does."""
    category, retention = record.category, record.retention
    seen = record.fields, category and category.name, retention and retention.period, record.decided
    clause = [retention.clause] if retention and retention.clause else []
    packed = msgspec.json.encode([*seen, *clause, *record.parts])
    # The letter keeps a spreadsheet from taking it for a number.
    return "r" + hashlib.blake2s(packed, digest_size=6).hexdigest()


def failed_record(record_id: str, rejected: Rejected) -> Record:
    return Record(
        record_id, rejected.id, "failed", None, Fields(), None, None, [],
        error=rejected.error, error_message=rejected.message, source=rejected.source,
        metadata=rejected.metadata,
    )  # fmt: skip
