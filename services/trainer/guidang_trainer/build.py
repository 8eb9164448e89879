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
from guidang_shared.scheme.parts import Matches, Scheme, Term
from guidang_shared.snapshot import Contents, Snapshot
from guidang_trainer.learning import advice, lessons, papers
from guidang_trainer.learning.corpus import has_bodies, read_corpus
from guidang_trainer.learning.encoding import Encoded, EncoderChoice, encode_examples
from guidang_trainer.learning.examples import prepare
from guidang_trainer.learning.heads import Trained, fit_head
from guidang_trainer.learning.task import Learner, Task
from guidang_trainer.written import judge_rules, written_expert

METHODS: tuple[Method, ...] = get_args(Method)
DEFAULT_PRECISION = 0.98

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
    choice = EncoderChoice(str(encoder)) if isinstance(encoder, str | Path) else encoder
    method = _checked(method, precision, choice)
    encoding_share = 0 if choice is None else 0.1 if choice.cheap_only else 3
    steps = _Steps(progress, 1 + encoding_share)
    steps.begin("Reading the examples", 0)
    scheme, own, places, notes = prepare(scheme, examples)
    notes += advice.notes_on_scheme(scheme)

    def pack(examples: list[Example], model: Model | None) -> Snapshot:
        return Snapshot(
            Contents(scheme, method, precision, examples, model, implicit_catch_alls=False)
        )

    if not own:
        notes.append(advice.RULES_ALONE)
    if not own and not scheme.examples:
        notes += ["With no examples, the encoder is not used."] if choice else []
        return Training(pack([], None), notes)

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
    categories = lessons.category_task(corpus, scheme, taught, len(distinct))
    periods = lessons.period_task(categories, scheme, taught)
    matches = []
    if method == "blend" and (dictionary := dictionary_of(scheme)):
        matches = match_terms(contents, dictionary, corpus.vocabulary)
        categories.experts["written"] = written_expert(matches, categories.labels)

    advance = steps.begin("Learning categories", 0.55 if periods else 0.85)
    category, period = _learn(categories, scheme, matches, encoded, precision, advance), None
    if periods:
        advance = steps.begin("Learning periods", 0.3)
        period = _learn(periods, scheme, [], encoded, precision, advance)
    pretrained = encoded.pretrained if encoded else None
    model = Model(corpus.vocabulary, category.head, period.head if period else None, pretrained)
    snapshot = pack(own, model)
    if not own:
        return Training(snapshot, notes)

    suspects = []
    for on, trained in (("category", category), ("retention", period)):
        if trained:
            notes += advice.notes_on(trained, on, precision)
            suspects += advice.suspects(trained, on, taught, [places[row] for row in distinct])
    return Training(snapshot, notes, suspects, advice.suggest_terms(categories, scheme))


@functools.cache
def starter_snapshot() -> Snapshot:
    """The built-in scheme under the archive paper's method."""
    from guidang_shared.scheme.files import starter_scheme

    return build_snapshot(starter_scheme(), (), "archive-knn").snapshot


def _checked(method: str, precision: float, encoder: EncoderChoice | None) -> Method:
    if method not in METHODS:
        raise BadInput(f"There is no method {method}; choose from {', '.join(METHODS)}")
    if not 0.5 <= precision < 1:
        raise BadInput(f"The precision must be at least 0.5 and under 1, not {precision}")
    if encoder and method != "blend":
        raise BadInput(f"An encoder serves the method blend only, not {method}")
    return method


def _learn(
    task: Task, scheme: Scheme, matches: list[Matches], encoded: Encoded | None, precision: float,
    advance: Callable[[float], None],
) -> Trained:  # fmt: skip
    trained = fit_head(task, _readings(task.corpus.method), precision, advance)
    if encoded is None:
        return judge_rules(trained, scheme, matches, precision)
    from guidang_trainer.learning.cascade import add_cheap_tier, add_full_tier

    # The rules must hold in the first pass, which may be the only one, and again in the second.
    for add, vectors in ((add_cheap_tier, encoded.embedded), (add_full_tier, encoded.by_encoder)):
        if vectors is not None:
            trained = add(trained, task, vectors, precision)
            trained = judge_rules(trained, scheme, matches, precision)
    return trained


def _readings(method: Method) -> dict[str, Learner]:
    """A method's ways of learning, named where it has several."""
    if method == "archive-knn":
        return {"": papers.fit_class_means}
    if method != "blend":
        return papers.web_readings(improved=method == "web-vsm")
    # Late, since every command that classifies builds the starter, which needs no SciPy.
    from guidang_trainer.learning.blend import fit_blend

    return {"": fit_blend}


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
