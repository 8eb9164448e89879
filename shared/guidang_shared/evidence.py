"""The reasons behind an answer. In JSON each carries its `kind`."""

from msgspec import Struct


class _Evidence(Struct, frozen=True, omit_defaults=True, gc=False, tag_field="kind"):
    pass


class TermEvidence(_Evidence, frozen=True, tag="term"):
    """A dictionary entry found at `start:end` of a field of the record."""

    term: str
    field: str
    start: int
    end: int
    category: str
    weight: int
    decisive: bool = False


class WordEvidence(_Evidence, frozen=True, tag="word"):
    """A word whose learned weight spoke for the answer."""

    word: str
    weight: float


class ExampleEvidence(_Evidence, frozen=True, tag="example"):
    """A similar example. `title` is withheld from intake tokens."""

    label: str
    similarity: float
    title: str | None = None


class RunnerUpEvidence(_Evidence, frozen=True, tag="runner_up"):
    """The second-best category or period."""

    label: str
    score: float


class ClauseEvidence(_Evidence, frozen=True, tag="clause"):
    """A clause of the schedule, with the terms that made it apply."""

    clause: str
    period: str
    terms: tuple[str, ...] = ()


Evidence = TermEvidence | WordEvidence | ExampleEvidence | RunnerUpEvidence | ClauseEvidence
