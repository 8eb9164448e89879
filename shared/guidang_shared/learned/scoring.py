"""From vectors to a probability for each label. Training and serving both score through here."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from guidang_shared.learned.model import Head, NeighbourRule
from guidang_shared.learned.neighbours import Index, Nearest, class_means, gist, nearest_of
from guidang_shared.learned.sparse import Rows
from guidang_shared.lots import Features

VOTERS = 15
NEAREST = 4


class Scores(NamedTuple):
    """Arrays with one row for each document."""

    probabilities: np.ndarray
    # What the neighbours alone say of each label.
    neighbours: np.ndarray
    nearest: Nearest
    # Which rows are enough like the examples for their confidence to mean something.
    familiar: np.ndarray
    scaled: Rows
    # Which rows the full encoder has had its say on.
    by_encoder: np.ndarray


def rescale(vectors: Rows, scale: np.ndarray) -> Rows:
    """Weigh the features for one head, and bring each vector back to unit length."""
    values = vectors.values * scale.take(vectors.columns)
    scaled = vectors.with_values(values)
    return (scaled if values.all() else scaled.keep(values > 0)).unit()


def softmax(logits: np.ndarray) -> np.ndarray:
    powers: np.ndarray = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


class Neighbourhood:
    """Labelled examples, and the rule by which they speak for a document."""

    def __init__(
        self, examples: Rows, answers: np.ndarray, contexts: np.ndarray, rule: NeighbourRule
    ) -> None:
        self._index = Index(examples)
        self._answers = answers
        self._contexts = contexts
        self._rule = rule

    def score(self, queries: Rows, contexts: np.ndarray, labels: int) -> tuple[np.ndarray, Nearest]:
        """The papers' rules hear only the examples of the document's own context."""
        if self._rule == "nearest":
            nearest = self._index.quick_nearest(gist(queries), NEAREST)
            return self._votes(nearest, nearest.similarities**2, labels), nearest
        scores = np.zeros((len(queries), labels), np.float32)
        count = VOTERS if self._rule == "vote" else NEAREST
        nearest = Nearest(
            np.zeros((len(queries), count), np.intp), np.zeros((len(queries), count), np.float32)
        )
        for block, cosines in self._index.cosines(queries):
            for context in set(contexts[block].tolist()):
                inside = contexts[block] == context
                rows, heard = block[inside], cosines[inside] * (self._contexts == context)
                nearest.examples[rows], nearest.similarities[rows] = nearest_of(heard, count)
                if self._rule == "class-mean":
                    scores[rows] = class_means(heard, self._members(context, labels))
        if self._rule == "vote":
            # One vote each; the small share of similarity only breaks ties.
            votes = (nearest.similarities > 0) + nearest.similarities / (2 * VOTERS)
            scores = self._votes(nearest, votes / VOTERS, labels)
        return scores, nearest

    def _members(self, context: int, labels: int) -> list[np.ndarray]:
        inside = self._contexts == context
        return [(inside & (self._answers == label)).nonzero()[0] for label in range(labels)]

    def _votes(self, nearest: Nearest, votes: np.ndarray, labels: int) -> np.ndarray:
        cells = self._answers[nearest.examples] + labels * np.arange(len(votes))[:, None]
        return np.bincount(cells.ravel(), votes.ravel(), len(votes) * labels).reshape(-1, labels)


class Scorer:
    def __init__(self, head: Head) -> None:
        self.head = head
        self._neighbourhood = Neighbourhood(
            head.examples, head.answers, head.contexts, head.neighbours
        )
        self.weights = None if head.weights is None else head.weights.astype(np.float32)

    def score(
        self, features: Features, contexts: np.ndarray, experts: Mapping[str, np.ndarray]
    ) -> Scores:
        """`experts` holds the scores, by label, of the experts that read more than the features."""
        head = self.head
        scaled = rescale(features.vectors, head.scale)
        neighbours, nearest = self._neighbourhood.score(scaled, contexts, len(head.labels))
        logits = head.bias[contexts].astype(np.float64)
        if self.weights is not None:
            logits += scaled.matrix() @ self.weights
        for name, scores in {"neighbours": neighbours, **experts}.items():
            logits += head.mix.get(name, 0.0) * scores
        known = features.vectors.squares()
        familiar = head.acceptance.is_familiar(known, nearest.similarities[:, 0])
        by_encoder = np.zeros(len(scaled), bool)
        return Scores(softmax(logits), neighbours, nearest, familiar, scaled, by_encoder)
