"""A scheme and labelled documents to a snapshot."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from guidang_segmenter.stage import dictionary_of, match_terms
from guidang_shared.documents import Document
from guidang_shared.errors import BadInput
from guidang_shared.learned.content import Example
from guidang_shared.learned.model import Method, Model
from guidang_shared.scheme.parts import Scheme, Term
from guidang_shared.snapshot import Contents, Snapshot
from guidang_trainer import advice, experts, lessons, papers
from guidang_trainer.cascade import add_cheap_tier, add_full_tier
from guidang_trainer.corpus import has_bodies, read_corpus
from guidang_trainer.encoding import EncoderChoice, encode_examples
from guidang_trainer.examples import prepare
from guidang_trainer.heads import fit_head
from guidang_trainer.task import Learner
from guidang_trainer.written import judge_rules, written_expert

METHODS: tuple[Method, ...] = get_args(Method)
DEFAULT_PRECISION = 0.98

_READINGS: dict[Method, dict[str, Learner]] = {
    "blend": {"": experts.fit_blend},
    "archive-knn": {"": papers.fit_class_means},
    "web-vsm": papers.web_readings(improved=True),
    "web-vsm-plain": papers.web_readings(improved=False),
}
# Told the step in hand, and the share of all the work that is done.
Progress = Callable[[str, float], None]


@dataclass(frozen=True)
class Training:
    snapshot: Snapshot
    notes: list[str]
    suspects: list[advice.Suspect] = field(default_factory=list)
    suggested_terms: list[Term] = field(default_factory=list)


def build_snapshot(
    scheme: Scheme | None,
    examples: Sequence[Document | Example],
    method: str = "blend",
    precision: float = DEFAULT_PRECISION,
    progress: Progress | None = None,
    encoder: str | Path | EncoderChoice | None = None,
) -> Training:
    """The same input gives the same snapshot. An earlier snapshot's `examples` may be given."""
    if method not in METHODS:
        raise BadInput(f"There is no method {method}; choose from {', '.join(METHODS)}")
    if not 0.5 <= precision < 1:
        raise BadInput(f"The precision must be at least 0.5 and under 1, not {precision}")
    if encoder and method != "blend":
        raise BadInput(f"An encoder serves the method blend only, not {method}")
    choice = EncoderChoice(str(encoder)) if isinstance(encoder, str | Path) else encoder
    encoding_share = 0 if choice is None else 0.1 if choice.cheap_only else 3
    steps = _Steps(progress, 1 + encoding_share)
    steps.begin("Reading the examples", 0)
    scheme, own, places, notes = prepare(scheme, examples)
    if not own:
        notes.append(advice.RULES_ALONE)
    if not own and not scheme.examples:
        notes += ["With no examples, the encoder is not used."] if choice else []
        return Training(Snapshot(Contents(scheme, method, precision, [], None)), notes)

    distinct = lessons.distinct(own)
    taught = [own[place] for place in distinct] + lessons.scheme_examples(scheme, method, own)
    contents = [example.content for example in taught]
    encoded = None
    if choice:
        encoded = encode_examples(choice, taught, steps.begin("Encoding", encoding_share))
        notes += encoded.notes
    reads_bodies = has_bodies(contents[: len(distinct)])
    advance = steps.begin("Cutting words", 0.15)
    corpus = read_corpus(contents, method, len(scheme.categories), reads_bodies, advance)
    task = lessons.category_task(corpus, scheme, taught, len(distinct))
    period_task = lessons.period_task(task, scheme, taught)
    share = 0.55 if period_task else 0.85

    matches = []
    if method == "blend" and (dictionary := dictionary_of(scheme)):
        matches = match_terms(contents, dictionary, corpus.vocabulary)
        task.experts["written"] = written_expert(matches, task.labels)
    readings = _READINGS[method]
    category = fit_head(task, readings, precision, steps.begin("Learning categories", share))
    category = add_cheap_tier(category, task, encoded, precision)
    # The rules must hold in the first pass, which may be the only one, and again in the second.
    category = judge_rules(category, scheme, matches, precision)
    if encoded and encoded.by_encoder is not None:
        category = add_full_tier(category, task, encoded, precision)
        category = judge_rules(category, scheme, matches, precision)
    period = None
    if period_task:
        period = fit_head(period_task, readings, precision, steps.begin("Learning periods", 0.3))
        period = add_cheap_tier(period, period_task, encoded, precision)
        period = add_full_tier(period, period_task, encoded, precision)

    pretrained = encoded.pretrained if encoded else None
    model = Model(corpus.vocabulary, category.head, period.head if period else None, pretrained)
    snapshot = Snapshot(Contents(scheme, method, precision, own, model))
    if not own:
        return Training(snapshot, notes)
    suspects = []
    for on, trained in (("category", category), ("retention", period)):
        if trained:
            notes += advice.notes_on(trained, on, precision)
            suspects += advice.suspects(trained, on, taught, [places[row] for row in distinct])
    return Training(snapshot, notes, suspects, advice.suggest_terms(task, scheme))


@functools.cache
def starter_snapshot() -> Snapshot:
    """The built-in scheme under the archive paper's method."""
    from guidang_shared.scheme.files import starter_scheme

    return build_snapshot(starter_scheme(), (), "archive-knn").snapshot


class _Steps:
    def __init__(self, progress: Progress | None, total: float) -> None:
        self._progress = progress or (lambda step, done: None)
        self._total = total
        self._done = 0.0

    def begin(self, step: str, share: float) -> Callable[[float], None]:
        """Start a step that is `share` of the total. It reports parts of itself to the result."""

        def advance(part: float) -> None:
            self._done = min(1.0, self._done + share * part / self._total)
            self._progress(step, self._done)

        advance(0)
        return advance
