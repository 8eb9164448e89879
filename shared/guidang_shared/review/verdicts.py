"""A person's word on a record, and what it does to the record."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from guidang_shared.errors import BadInput, Conflict
from guidang_shared.evidence import Evidence, TermEvidence
from guidang_shared.records import CategoryAnswer, Decided, Fields, Record, RetentionAnswer
from guidang_shared.scheme.categories import Categories
from guidang_shared.scheme.parts import Scheme
from guidang_shared.scheme.periods import Periods, due_date
from guidang_shared.text.dates import parse_date
from guidang_shared.text.doc_numbers import normal_doc_number
from guidang_shared.text.normalise import normalise_line

BY_PERSON = "person"


class Verdict(Struct, frozen=True, omit_defaults=True, gc=False):
    """What is None stays as the record has it. An empty field is cleared."""

    category: str | None = None
    period: str | None = None
    title: str | None = None
    doc_number: str | None = None
    author: str | None = None
    date: str | None = None
    event_date: str | None = None


class Unconfirmed(Conflict):
    """The change would let records be appraised sooner, and nobody has said that this is meant."""

    def __init__(self, count: int) -> None:
        super().__init__(
            f"This shortens the period of {count:,} record{'s' * (count > 1)}; "
            "if that is meant, send it again with `confirm_shorter`"
        )
        self.members = {"code": "shorter", "records": count}


def verdict_of(record: Record) -> Verdict:
    fields, category, retention = record.fields, record.category, record.retention
    return Verdict(
        category.name if category else None, retention.period if retention else None,
        fields.title, fields.doc_number, fields.author, fields.date,
    )  # fmt: skip


class Reviewing:
    """Applies verdicts in the terms of one scheme."""

    def __init__(self, scheme: Scheme) -> None:
        self._names = scheme.category_names
        self._categories = Categories(scheme.categories)
        self._periods = Periods(scheme.periods)

    def settle(self, record: Record, verdict: Verdict, decided: Decided | None) -> Record:
        """Raises BadInput for a category, period or date that cannot be read."""
        if record.category is None:
            raise BadInput(f"Record {record.id} has failed; retry it or send its file again")
        fields = _corrected(record.fields, verdict)
        name = self._category(verdict.category, record.category.name)
        evidence = record.category.evidence if name == record.category.name else []
        if fields != record.fields:
            evidence = [item for item in evidence if _still_there(item, record.fields, fields)]
        return replace(
            record,
            fields=fields,
            category=CategoryAnswer(name, 1.0, BY_PERSON, evidence),
            retention=self._retention(verdict.period, record.retention, fields),
            review=[],
            decided=decided,
        )

    def shortens(self, before: Record, after: Record) -> bool:
        """Against the record's period and, until a person has ruled, the one that it came with."""
        new = after.retention.period if after.retention else None
        if before.retention and self.is_shorter(new, before.retention.period):
            return True
        declared = before.declared.retention if before.declared and not before.decided else None
        return bool(declared and self._periods.read(declared)) and self.is_shorter(new, declared)

    def is_shorter(self, spelling: str | None, other: str | None) -> bool:
        """True as well for two periods that cannot be compared."""
        if spelling == other or not spelling or not other:
            return False
        first, second = self._periods.read(spelling), self._periods.read(other)
        return (
            not first or not second or (first != second and self._periods.is_shorter(first, second))
        )

    def _category(self, spelling: str | None, present: str) -> str:
        if spelling is None or spelling == present:
            return present
        if name := self._categories.read(spelling):
            return name
        raise BadInput(f"{spelling} is not a category; choose from {', '.join(self._names[:30])}")

    def _retention(
        self, spelling: str | None, present: RetentionAnswer | None, fields: Fields
    ) -> RetentionAnswer | None:
        if spelling is None:
            if present is None:
                return None
            spelling = present.period
        if period := self._periods.read(spelling):
            evidence = present.evidence if present and present.period == period.code else []
            return RetentionAnswer(
                period.code, due_date(period, fields.date), 1.0, BY_PERSON, evidence
            )
        if present and spelling == present.period:  # A code of an earlier scheme.
            return replace(present, confidence=1.0, decided_by=BY_PERSON)
        raise BadInput(f"{spelling} is not a retention period")


def _corrected(fields: Fields, verdict: Verdict) -> Fields:
    return Fields(
        _field(verdict.title, fields.title, normalise_line),
        _field(verdict.doc_number, fields.doc_number, normal_doc_number),
        _field(verdict.author, fields.author, normalise_line),
        _field(verdict.date, fields.date, _date),
    )


def _field(given: str | None, present: str | None, normal: Callable[[str], str]) -> str | None:
    if given is None or given == present:
        return present
    return normal(given) if given.strip() else None


def _date(text: str) -> str:
    if date := parse_date(text):
        return date
    raise BadInput(f"{text} is not a date; write it year first, as in 20240102")


def _still_there(item: Evidence, before: Fields, after: Fields) -> bool:
    """A term's position means nothing in a field that has been rewritten."""
    if not isinstance(item, TermEvidence):
        return True
    return getattr(before, item.field, None) == getattr(after, item.field, None)
