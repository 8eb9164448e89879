"""The retention stage: give each classified document its period, and build the records."""

from collections.abc import Sequence

from guidang_retention.caution import Caution
from guidang_retention.declared import DeclaredCheck
from guidang_retention.schedule import Schedule
from guidang_shared.evidence import ClauseEvidence, Evidence, RunnerUpEvidence
from guidang_shared.learned.opinions import Opinion, period_opinions
from guidang_shared.lots import ClassifiedLot
from guidang_shared.records import CategoryAnswer, Doubt, Fields, Record, RetentionAnswer
from guidang_shared.scheme.periods import Periods, due_date
from guidang_shared.snapshot import Snapshot

# A clause is the archivist's own word; what remains uncertain is whether its terms mean it here.
CLAUSE_CONFIDENCE = 0.95

_NO_CLAUSE = Doubt(
    "retention", "no_clause", "No clause or example fits, so the longest period stands for now"
)
_FOLLOWS_CATEGORY = Doubt(
    "retention", "follows_category", "The category is in doubt, so the longer period stands"
)

_Appraisal = tuple[RetentionAnswer | None, Doubt | None]


def appraise(lot: ClassifiedLot, snapshot: Snapshot, ids: Sequence[str]) -> list[Record]:
    """One record for each entry of the lot, in order."""
    appraiser = snapshot.cached(_Appraiser)
    version = snapshot.version
    records = []
    for record_id, entry, category, review, (retention, doubt) in zip(
        ids, lot.entries, lot.categories, lot.doubts, appraiser.periods(lot, snapshot), strict=True
    ):
        if doubt:
            review = [*review, doubt]
        if entry.declared and category:
            review = [*review, *appraiser.declared.doubts(entry.declared, category, retention)]
        records.append(
            Record(
                record_id, entry.source_id, "done" if category else "failed", version,
                entry.fields, category, retention, review,
                entry.error, entry.source, entry.declared, entry.metadata,
            )
        )  # fmt: skip
    return records


class _Appraiser:
    def __init__(self, snapshot: Snapshot) -> None:
        scheme = snapshot.scheme
        self.declared = DeclaredCheck(scheme)
        self._schedule = Schedule(scheme)
        self._caution = Caution(scheme)
        self._periods = Periods(scheme.periods)
        self._ranks = {period.code: period.rank for period in scheme.periods}
        self._longest = max(self._ranks, key=self._ranks.__getitem__, default="")
        # The paper asks the examples only where no clause applies. A clause is a minimum, though,
        # so the other methods let an archive's own practice, not the scheme's samples, lengthen it.
        self._may_lengthen = snapshot.method != "archive-knn" and any(
            example.period for example in snapshot.examples
        )

    def periods(self, lot: ClassifiedLot, snapshot: Snapshot) -> list[_Appraisal]:
        if not self._ranks:
            return [(None, None)] * len(lot.entries)
        clauses = [
            self._clause(entry.fields, category, doubts) if category else (None, None)
            for entry, category, doubts in zip(lot.entries, lot.categories, lot.doubts, strict=True)
        ]
        rows = [
            row
            for row, (clause, _) in enumerate(clauses)
            if lot.categories[row]
            and (clause is None or (self._may_lengthen and clause.period != self._longest))
            and not (lot.doubts[row] and _is_guess(lot.doubts[row]))
        ]
        opinions: dict[int, Opinion | None] = {}
        if rows and snapshot.learns_periods:
            opinions = dict(zip(rows, period_opinions(lot, snapshot, rows), strict=True))
        return [
            self._answer(clause, doubt, opinions.get(row), entry.fields)
            if lot.categories[row]
            else (None, None)
            for row, (entry, (clause, doubt)) in enumerate(zip(lot.entries, clauses, strict=True))
        ]

    def _clause(
        self, fields: Fields, category: CategoryAnswer, doubts: list[Doubt]
    ) -> tuple[ClauseEvidence | None, Doubt | None]:
        """The clause that applies, or a longer one from elsewhere if the category may be wrong."""
        clause = self._schedule.longest_clause(fields.title, fields.author, category.name)
        if doubts and clause and clause.period != self._longest and _on_category(doubts):
            rival = self._schedule.longest_clause(fields.title, fields.author, None)
            if rival and rival.period != clause.period:
                return rival, _FOLLOWS_CATEGORY
        return clause, None

    def _answer(
        self,
        clause: ClauseEvidence | None,
        doubt: Doubt | None,
        opinion: Opinion | None,
        fields: Fields,
    ) -> _Appraisal:
        """The proposed period, unless it is short and the title gives reason to distrust it."""
        answer, doubt = self._propose(clause, doubt, opinion, fields.date)
        # Examples that can vouch for a period know the archive better than a list of words does.
        if answer.period == self._longest or (opinion and not opinion.doubt):
            return answer, doubt
        if caution := self._caution.doubt(fields.title or ""):
            return self._by_default(answer.evidence, fields.date), caution
        return answer, doubt

    def _propose(
        self,
        clause: ClauseEvidence | None,
        doubt: Doubt | None,
        opinion: Opinion | None,
        date: str | None,
    ) -> tuple[RetentionAnswer, Doubt | None]:
        if opinion and (not clause or self._ranks[opinion.label] > self._ranks[clause.period]):
            period = self._periods.longest(_in_the_running(opinion))
            confidence = opinion.confidence
            if period.code != opinion.label:
                confidence = round(min(confidence, 1 - confidence), 3)
            evidence = [*opinion.evidence, clause] if clause else opinion.evidence
            answer = RetentionAnswer(
                period.code, due_date(period, date), confidence, opinion.decided_by, evidence
            )
            return answer, opinion.doubt or doubt
        if clause:
            due = due_date(self._periods[clause.period], date)
            confidence = 0.5 if doubt else CLAUSE_CONFIDENCE
            return RetentionAnswer(clause.period, due, confidence, "schedule", [clause]), doubt
        return self._by_default([], date), _NO_CLAUSE

    def _by_default(self, evidence: list[Evidence], date: str | None) -> RetentionAnswer:
        due = due_date(self._periods[self._longest], date)
        return RetentionAnswer(self._longest, due, 0.0, "default", evidence)


def _in_the_running(opinion: Opinion) -> list[str]:
    if not opinion.doubt:
        return [opinion.label]
    runners_up = (found for found in opinion.evidence if isinstance(found, RunnerUpEvidence))
    return [
        opinion.label,
        *opinion.plausible,
        *(found.label for found in runners_up if found.score),
    ]


def _is_guess(doubts: list[Doubt]) -> bool:
    """Whether the category rests on so little that its examples say nothing of the period."""
    return any(doubt.code in ("no_evidence", "outside_scheme") for doubt in doubts)


def _on_category(doubts: list[Doubt]) -> bool:
    return any(doubt.on == "category" for doubt in doubts)
