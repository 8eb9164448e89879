"""The experts of `blend`: a linear SVM, complement naive Bayes, neighbours and label shares."""

import warnings

import numpy as np

from guidang_shared.model import CHARACTER, HASH_BITS, PAIR
from guidang_shared.scoring import rescale
from guidang_shared.sparse import Rows
from guidang_trainer.task import Fit, Linear, Task

USUAL_MIX = {"svm": 5.0, "bayes": 0.5, "shares": 0.2, "neighbours": 0.5, "written": 2.0}
_SVM_COST = 1.0
_BAYES_SMOOTHING = 0.1
_CONCENTRATION_SMOOTHING = 0.5
_LONG_TEXT_FEATURES = 200


def fit_blend(task: Task, rows: np.ndarray) -> Fit:
    vectors = task.corpus.vectors.take(rows)
    concentrations, examples = concentration(task, vectors, rows)
    # A long text has many features that say nothing, and gains from muting them harder.
    power = 1.0 if np.median(vectors.lengths()) > _LONG_TEXT_FEATURES else 0.5
    scale = (concentrations**power * _kind_weights(task, len(rows))).astype(np.float32)
    unknown_scale = float(np.median(scale[examples == examples[examples > 0].min()]))
    scaled = rescale(vectors, scale, unknown_scale)[0]
    linear = {
        "svm": _svm(task, scaled, rows),
        "bayes": _complement_bayes(task, scaled, rows),
        "shares": _label_shares(task, rows),
    }
    heard = {"neighbours", *linear, *task.experts}
    mix = {name: usual for name, usual in USUAL_MIX.items() if name in heard}
    return Fit(scale, unknown_scale, scaled, "nearest", mix, linear)


def concentration(task: Task, vectors: Rows, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each feature keeps to one label, from 0 to 1, and how many of the rows have it.

    It is one less the feature's entropy over the labels, taken as if they were of one size.
    """
    present = task.sums_by_label(vectors.with_values(np.ones_like(vectors.values)), rows)
    examples, sizes = present.sum(axis=0), task.sizes(rows)
    present, sizes = present[sizes > 0], sizes[sizes > 0]
    if len(sizes) < 2:
        return np.ones(vectors.width, np.float32), examples
    present *= (sizes.mean() / sizes)[:, None]
    present += _CONCENTRATION_SMOOTHING / len(sizes)
    present /= present.sum(axis=0)
    return 1.01 + (present * np.log(present)).sum(axis=0) / np.log(len(sizes)), examples


def _kind_weights(task: Task, examples: int) -> np.ndarray:
    """A few examples share little but characters; many can afford words and pairs."""
    scarcity = np.interp(np.log10(examples), [2.7, 4.3], [1.0, 0.0])
    weights = np.ones(4)
    weights[CHARACTER], weights[PAIR] = 0.8 + 0.6 * scarcity, 1 - 0.25 * scarcity
    return weights[(task.corpus.vocabulary.keys >> np.uint64(HASH_BITS)) & np.uint64(3)]


def _svm(task: Task, scaled: Rows, rows: np.ndarray) -> Linear:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    weights = np.zeros((scaled.width, len(task.labels)), np.float32)
    bias = np.full((task.context_count, len(task.labels)), -1.0)
    if np.count_nonzero(task.sizes(rows)) > 1:
        svm = LinearSVC(C=_SVM_COST, class_weight="balanced", dual=True, tol=0.1, random_state=0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            svm.fit(scaled.matrix(), task.answers[rows])
        # For two labels scikit-learn gives only the second's side.
        sides = np.array([-1.0, 1.0]) if len(svm.classes_) == 2 else 1.0
        weights[:, svm.classes_] = svm.coef_.T * sides
        bias[:, svm.classes_] = svm.intercept_ * sides
    return Linear(weights, bias)


def _complement_bayes(task: Task, scaled: Rows, rows: np.ndarray) -> Linear:
    sums = task.sums_by_label(scaled, rows)
    seen = sums.any(axis=0)
    others = sums.sum(axis=0) - sums + _BAYES_SMOOTHING
    weights = np.log(others.sum(axis=1, where=seen, keepdims=True) / others)
    weights = (weights - weights.mean(axis=0)) * seen
    return Linear(weights.T, np.zeros((task.context_count, len(task.labels))))


def _label_shares(task: Task, rows: np.ndarray) -> Linear:
    """How common each label is in each context, such as each period in each category."""
    counts = np.ones((task.context_count, len(task.labels)))
    np.add.at(counts, (task.contexts[rows], task.answers[rows]), 1)
    return Linear(None, np.log(counts / counts.sum(axis=1, keepdims=True)))
