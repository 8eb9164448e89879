"""What the examples say of a document: a label, the evidence for it, and any doubt."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from guidang_shared.evidence import Evidence, ExampleEvidence, RunnerUpEvidence, WordEvidence
from guidang_shared.learned.model import Head, Vocabulary
from guidang_shared.learned.scoring import Scorer, Scores
from guidang_shared.learned.sparse import Rows
from guidang_shared.learned.tiers import revise
from guidang_shared.lots import ClassifiedLot
from guidang_shared.records import Doubt
from guidang_shared.snapshot import Snapshot

UNFAMILIAR = "unfamiliar"
SHOWN_WORDS = 3
SHOWN_EXAMPLES = 3
# A period less likely than this is out of the running.
_PLAUSIBLE = 0.1

Subject = Literal["category", "retention"]


class Opinion(Struct, frozen=True, gc=False):
    """`plausible` holds the label and, in doubt about a period, the others still in the running."""

    label: str
    confidence: float
    decided_by: str
    evidence: list[Evidence]
    doubt: Doubt | None
    plausible: tuple[str, ...]


def category_scorer(snapshot: Snapshot) -> Scorer:
    assert snapshot.model
    return Scorer(snapshot.model.category)


def _period_scorer(snapshot: Snapshot) -> Scorer:
    assert snapshot.model and snapshot.model.period
    return Scorer(snapshot.model.period)


def period_opinions(
    lot: ClassifiedLot, snapshot: Snapshot, rows: Sequence[int]
) -> list[Opinion | None]:
    """For each of these rows the period inside its category, or None if the examples are silent."""
    if not (rows and lot.features and snapshot.model and snapshot.model.period):
        return [None] * len(rows)
    places = {name: place for place, name in enumerate(snapshot.model.category.labels)}
    answers = [lot.categories[row] for row in rows]
    contexts = np.array([places[answer.name] if answer else 0 for answer in answers])
    scorer = snapshot.cached(_period_scorer)
    features = lot.features.take(rows)
    scores = revise(scorer.head, scorer.score(features, contexts, {}), features)
    heard = (scores.nearest.similarities[:, 0] > 0) & scorer.has_examples[contexts]
    found = form_opinions(scorer, scores, snapshot.model.vocabulary, "retention")
    return [opinion if spoke else None for opinion, spoke in zip(found, heard, strict=True)]


def form_opinions(
    scorer: Scorer, scores: Scores, vocabulary: Vocabulary, on: Subject
) -> list[Opinion]:
    head, labels = scorer.head, scorer.head.labels
    rows = np.arange(len(scores.probabilities))
    best = scores.probabilities.argmax(axis=1)
    confidences = head.acceptance.shown(scores.probabilities[rows, best])
    # A margin on strange text says little.
    familiar = head.acceptance.is_familiar(scores.familiarity, scores.nearest.similarities[:, 0])
    confidences = np.where(familiar, confidences, np.minimum(confidences, 0.5))
    others = scores.probabilities.copy()
    others[rows, best] = -1
    second = others.argmax(axis=1)

    evidence = _word_evidence(scorer, scores.scaled, best, vocabulary)
    if len(labels) > 1:
        runners_up = zip(
            evidence,
            second.tolist(),
            _rounded(np.minimum(others[rows, second], confidences)),
            strict=True,
        )
        for found, label, score in runners_up:
            found.append(RunnerUpEvidence(labels[label], score))
    for found, examples in zip(evidence, example_evidence(head, scores), strict=True):
        found += examples

    names = [labels[label] for label in best.tolist()]
    doubts = find_doubts(head, scores, on)
    plausible: list[tuple[str, ...]] = [(name,) for name in names]
    if on == "retention":
        for row, label in np.argwhere(others >= _PLAUSIBLE).tolist():
            if doubts[row]:
                plausible[row] += (labels[label],)
    first = "embeddings" if head.cheap_tier else "neighbours" if head.weights is None else "learned"
    decided_by = [first] * len(names)
    for row in np.flatnonzero(scores.by_encoder).tolist():
        decided_by[row] = "encoder"
    return list(map(Opinion, names, _rounded(confidences), decided_by, evidence, doubts, plausible))


def example_evidence(head: Head, scores: Scores) -> list[list[Evidence]]:
    examples = scores.nearest.examples[:, :SHOWN_EXAMPLES]
    similarities = scores.nearest.similarities[:, :SHOWN_EXAMPLES].round(3)
    shown = similarities > 0
    chosen = examples[shown]
    found: list[Evidence] = list(
        map(
            ExampleEvidence,
            map(head.labels.__getitem__, head.answers[chosen].tolist()),
            _rounded(similarities[shown]),
            map(head.titles.__getitem__, chosen.tolist()),
        )
    )
    return _split(found, np.cumsum(shown.sum(axis=1)))


def find_doubts(head: Head, scores: Scores, on: Subject) -> list[Doubt | None]:
    acceptance = head.acceptance
    if acceptance.confidence is None and acceptance.encoder_confidence is None:
        unsure = Doubt(on, "uncalibrated", "The examples are too few to vouch for this answer")
    else:
        unsure = Doubt(on, "low_confidence", "The confidence is too low for the wanted precision")
    choices = (None, unsure, Doubt(on, UNFAMILIAR, "The text is unlike any of the examples"))
    confident = acceptance.is_confident(scores.probabilities.max(axis=1), scores.by_encoder)
    familiar = acceptance.is_familiar(scores.familiarity, scores.nearest.similarities[:, 0])
    return [choices[choice] for choice in np.where(familiar, ~confident, 2).tolist()]


def _word_evidence(
    scorer: Scorer, scaled: Rows, best: np.ndarray, vocabulary: Vocabulary
) -> list[list[Evidence]]:
    if scorer.weights is None:
        return [[] for _ in best]
    spelled = scaled.keep(vocabulary.readable[scaled.columns])
    shares = spelled.values * scorer.weights[spelled.columns, np.repeat(best, spelled.lengths())]
    top = spelled.with_values(shares).keep(shares >= 0.001).largest(SHOWN_WORDS)
    spellings = map(vocabulary.words.__getitem__, top.columns.tolist())
    return _split(list(map(WordEvidence, spellings, _rounded(top.values))), top.starts[1:])


def _split(evidence: list[Evidence], ends: np.ndarray) -> list[list[Evidence]]:
    stops = ends.tolist()
    return [evidence[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def _rounded(values: np.ndarray) -> list[float]:
    rounded: list[float] = values.astype(np.float64).round(3).tolist()
    return rounded
