"""Which examples are taught, and the two choices that are learned from them."""

from collections import Counter

import numpy as np

from guidang_shared.learned.content import Content, Example
from guidang_shared.learned.model import Method
from guidang_shared.records import Fields
from guidang_shared.scheme.parts import Scheme
from guidang_shared.text.normalise import normalise_line
from guidang_trainer.learning.corpus import Corpus
from guidang_trainer.learning.examples import repeats
from guidang_trainer.learning.task import Task

# With this many periods of an archive's own, those of the scheme's examples are not taught.
_OWN_PERIODS = 100
# Among copies of one text, a category is taken for a slip if another is this much more common.
_OUTVOTED = 3


def distinct(examples: list[Example]) -> list[int]:
    """The places of the examples to teach: one for each text and labelling."""
    places = []
    for copies in repeats(examples):
        if len(copies) == 1:
            places += copies
            continue
        votes = Counter(examples[place].category for place in copies)
        firsts = {(examples[p].category, examples[p].period): p for p in reversed(copies)}
        most = max(votes.values())
        places += [p for (category, _), p in firsts.items() if votes[category] * _OUTVOTED > most]
    return sorted(places)


def scheme_examples(scheme: Scheme, method: Method, own: list[Example]) -> list[Example]:
    """The scheme's titles and then, under `blend`, each category's own name."""
    own_practice = sum(bool(example.period) for example in own) >= _OWN_PERIODS
    titles = [(e.title, e.category, None if own_practice else e.period) for e in scheme.examples]
    if method == "blend":
        titles += [(f"{one.name} {one.description}", one.name, None) for one in scheme.categories]
    return [
        Example(Content(Fields(normalise_line(title))), category, period)
        for title, category, period in titles
    ]


def category_task(corpus: Corpus, scheme: Scheme, taught: list[Example], own: int) -> Task:
    labels, rows = scheme.category_names, np.arange(len(taught))
    places = {name: place for place, name in enumerate(labels)}
    answers = np.array([places[example.category] for example in taught])
    titles = [example.content.caption() for example in taught[: own + len(scheme.examples)]]
    titles += [""] * (len(taught) - len(titles))
    return Task(corpus, labels, answers, np.zeros_like(rows), 1, titles, rows < own)


def period_task(categories: Task, scheme: Scheme, taught: list[Example]) -> Task | None:
    used = {example.period for example in taught}
    # The longest comes first, so that it wins a tie.
    periods = sorted(scheme.periods, key=lambda period: -period.rank)
    if not (labels := [period.code for period in periods if period.code in used]):
        return None
    answers = np.array([labels.index(one.period) if one.period else -1 for one in taught])
    return Task(
        categories.corpus, labels, answers, categories.answers, len(categories.labels),
        categories.titles, categories.own,
    )  # fmt: skip
