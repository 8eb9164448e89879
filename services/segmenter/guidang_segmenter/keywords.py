"""A body's top TF-IDF words (Huang et al., 2014, equation 1)."""

import functools
import importlib.util
import statistics
from collections import Counter
from pathlib import Path

import numpy as np

from guidang_segmenter.features import cut, word_keys
from guidang_shared.learned.model import Vocabulary

KEYWORDS = 20


def top_words(body: str, vocabulary: Vocabulary | None) -> list[str]:
    """The IDF is that of the examples once they have bodies, and jieba's until then."""
    times = Counter(word for word in cut(body.lower()) if len(word) > 1 and word.isalpha())
    words = list(times)
    if not words:
        return []
    if vocabulary and vocabulary.reads_bodies:
        columns, known = vocabulary.find(word_keys(words))
        idf = np.where(known, vocabulary.idf[columns], vocabulary.unknown_idf)
    else:
        table, usual = _jieba_idf()
        idf = np.array([float(table.get(word, usual)) for word in words])
    weights = idf * np.fromiter(times.values(), float)
    return [words[place] for place in np.argsort(-weights, kind="stable")[:KEYWORDS]]


@functools.cache
def _jieba_idf() -> tuple[dict[str, str], float]:
    """Read from jieba's file, since importing jieba.analyse takes over a second."""
    package = importlib.util.find_spec("jieba")
    assert package and package.origin
    cells = (Path(package.origin).parent / "analyse" / "idf.txt").read_text("utf-8").split()
    usual = statistics.median(map(float, cells[1::200]))
    return dict(zip(cells[::2], cells[1::2], strict=True)), usual
