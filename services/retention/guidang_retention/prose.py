"""What the chances of the prose clauses say of a record's period, and when a person must look."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from msgspec import Struct

from guidang_shared.evidence import ClauseEvidence
from guidang_shared.learned.matcher import Matcher
from guidang_shared.learned.outcomes import Outcomes
from guidang_shared.learned.predictions import low_confidence
from guidang_shared.lots import Matched
from guidang_shared.records import ClauseCandidate, Doubt, new_doubt
from guidang_shared.scheme.parts import NOT_FILED
from guidang_shared.scheme.wording import is_importance_pair

CANDIDATES = 3
# A doubtful record keeps a longer period while that, or a yet longer one, is this likely.
_PLAUSIBLE = 0.03
# A clause that is this likely lends its event, since no period runs before the matter has ended.
_PLAUSIBLE_EVENT = 0.15
# With this much on 重要的 and 一般的 together, nothing else is worth asking.
_ONLY_IMPORTANCE = 0.8

NOT_TO_BE_FILED = new_doubt("retention", "not_filed", "The schedule seems to list it as not filed")
_IMPORTANCE = new_doubt(
    "retention", "importance", "A person must say if it is important or ordinary"
)
_MAY_BE_PERMANENT = new_doubt(
    "retention", "may_be_permanent", "The longest period is not ruled out"
)


class Reading(Struct, frozen=True, gc=False):
    """`clause` has the period that stands, and is None if likelier than not no clause fits."""

    clause: ClauseEvidence | None
    confidence: float
    doubt: Doubt | None
    event: str | None
    likeliest: str
    candidates: list[ClauseCandidate]


class ProseSchedule:
    def __init__(self, matcher: Matcher, outcomes: Outcomes) -> None:
        self._matcher, self._outcomes = matcher, outcomes
        clauses = outcomes.clauses
        self._offer = [
            partial(ClauseCandidate, one.id, one.full_wording, one.period, one.category)
            for one in clauses
        ]
        self._evidence = [ClauseEvidence(clause.id, clause.period) for clause in clauses]
        self._in_period = outcomes.in_period[: len(clauses)].T
        self._has_event = np.array([bool(clause.event) for clause in clauses])
        self._is_importance_pair = cache(
            lambda first, second: is_importance_pair(clauses[first], clauses[second])
        )

    def read(self, matched: Matched) -> Iterator[Reading]:
        matcher, outcomes, chances = self._matcher, self._outcomes, matched.chances
        rows, of_clauses = np.arange(len(chances)), chances[:, : len(outcomes.clauses)]
        by_period = outcomes.period_chances(chances).astype(np.float64)
        likeliest = by_period.argmax(axis=1)
        confidences = matcher.period.confidence(by_period)
        is_sure = confidences[rows, likeliest] >= matcher.period.least
        is_safe = (likeliest == 0) | (matched.risks <= matcher.most_risk)
        plausible = (by_period.cumsum(axis=1) >= _PLAUSIBLE).argmax(axis=1)
        cautious = np.where(is_sure & is_safe, likeliest, np.minimum(plausible, likeliest))
        standing = ((of_clauses + 1e-30) * self._in_period[cautious]).argmax(axis=1)
        leaders, their_chances = _leaders(of_clauses)
        with_event = of_clauses * self._has_event
        events = np.where(
            with_event.max(axis=1) >= _PLAUSIBLE_EVENT, with_event.argmax(1), standing
        )
        for place, confidence, sure, safe, fits, event, period, best, its_chances in zip(
            standing.tolist(), confidences[rows, cautious].round(3).tolist(), is_sure.tolist(),
            is_safe.tolist(), (outcomes.no_clause(chances) < 0.5).tolist(), events.tolist(),
            map(outcomes.periods.__getitem__, likeliest.tolist()), leaders, their_chances,
            strict=True,
        ):  # fmt: skip
            yield Reading(
                self._evidence[place] if fits else None,
                confidence,
                self._doubt(period, sure, safe, best, its_chances),
                (fits and outcomes.clauses[event].event) or None,
                period,
                [self._offer[one](chance) for one, chance in zip(best, its_chances, strict=True)],
            )

    def _doubt(
        self, likeliest: str, is_sure: bool, is_safe: bool, best: list[int], chances: list[float]
    ) -> Doubt | None:
        if likeliest == NOT_FILED:
            return NOT_TO_BE_FILED
        if is_sure and is_safe:
            return None
        has_two_leaders = len(best) > 1 and chances[0] + chances[1] >= _ONLY_IMPORTANCE
        if has_two_leaders and self._is_importance_pair(best[0], best[1]):
            return _IMPORTANCE
        return _MAY_BE_PERMANENT if is_sure else low_confidence("retention")


def _leaders(chances: np.ndarray) -> tuple[list[list[int]], list[list[float]]]:
    """Each row's likeliest clauses. A few passes are quicker than sorting."""
    rest, rows, places = chances.copy(), np.arange(len(chances)), []
    for _ in range(min(CANDIDATES, chances.shape[1])):
        places.append(rest.argmax(axis=1))
        rest[rows, places[-1]] = -1
    leaders = np.array(places).T
    shown = np.take_along_axis(chances, leaders, axis=1).astype(np.float64).round(3)
    return leaders.tolist(), shown.tolist()
