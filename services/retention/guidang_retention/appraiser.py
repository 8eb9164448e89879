"""Choose a period from the schedule's clause and the examples. In doubt the longer one stands."""

from msgspec.structs import replace

from guidang_retention.caution import Caution
from guidang_retention.events import own_event
from guidang_retention.precedents import Precedent, Precedents
from guidang_retention.schedule import Match, Schedule
from guidang_shared.evidence import ClauseEvidence, Evidence
from guidang_shared.lots import ClassifiedLot
from guidang_shared.records import Doubt, Fields, RetentionAnswer
from guidang_shared.scheme.parts import EVERY_TITLE
from guidang_shared.scheme.periods import due_date
from guidang_shared.snapshot import Snapshot

# A clause is the archivist's own word; what remains uncertain is whether its terms mean it here.
_CLAUSE_CONFIDENCE = 0.95

_NO_CLAUSE = Doubt(
    "retention", "no_clause", "No clause or example fits, so the longest period stands for now"
)
_NO_TERMS = Doubt(
    "retention",
    "clause_without_terms",
    "A clause without terms may be meant for every title, so its longer period stands for now",
)


class Appraiser:
    def __init__(self, snapshot: Snapshot) -> None:
        scheme, model = snapshot.scheme, snapshot.model
        self._schedule = Schedule(scheme)
        self._catch_alls = _implicit_catch_alls(snapshot)
        self._precedents = Precedents(model, model.period) if model and model.period else None
        self._periods = {period.code: period for period in scheme.periods}
        self._longest = max(self._periods, key=self._rank, default="")
        self._caution = Caution(snapshot, self._longest)
        self._fewest_years = min((one.years for one in scheme.periods if one.years), default=None)
        # The paper asks the examples only where no clause applies. A clause is a minimum, though,
        # so the other methods let an archive's own practice, not the scheme's samples, lengthen it.
        self._may_lengthen = snapshot.method != "archive-knn" and any(
            example.period for example in snapshot.examples
        )

    def appraise(self, lot: ClassifiedLot) -> list[tuple[RetentionAnswer | None, Doubt | None]]:
        """Nothing for a failed document, or under a scheme without periods."""
        if not self._periods:
            return [(None, None)] * len(lot.entries)
        matches, open_rows = {}, {}
        for row, category in enumerate(lot.categories):
            if category:
                fields, doubts = lot.entries[row].fields, lot.doubts[row]
                in_doubt = bool(doubts) and _on_category(doubts)
                match = self._schedule.match(fields.title, fields.author, category.name, in_doubt)
                matches[row], clause = match, match.clause
                is_open = not clause or (self._may_lengthen and clause.period != self._longest)
                if is_open and not _is_guess(doubts):
                    open_rows[row] = category.name
        precedents = {}
        if open_rows and self._precedents and lot.features:
            features = lot.features.take(list(open_rows))
            found = self._precedents.find(features, list(open_rows.values()))
            precedents = dict(zip(open_rows, found, strict=True))
        return [
            self._appraise(entry.fields, category.name, matches[row], precedents.get(row))
            if category
            else (None, None)
            for row, (entry, category) in enumerate(zip(lot.entries, lot.categories, strict=True))
        ]

    def _appraise(
        self, fields: Fields, category: str, match: Match, precedent: Precedent | None
    ) -> tuple[RetentionAnswer, Doubt | None]:
        answer, doubt = self._choose(fields, match.clause, match.doubt, precedent)
        if self._catch_alls:
            rival = self._catch_alls.match(fields.title, fields.author, category).clause
            if rival and self._rank(rival.period) > self._rank(answer.period):
                answer, doubt = self._choose(fields, rival, _NO_TERMS, None)
        period = self._periods[answer.period]
        # A period without years keeps the event too, since a person may yet shorten it.
        years = period.years or self._fewest_years
        if event := match.event or (years and own_event(fields, years)):
            return replace(answer, event=event), doubt
        due = due_date(period, fields.date)
        return replace(answer, due=due) if due else answer, doubt

    def _choose(
        self,
        fields: Fields,
        clause: ClauseEvidence | None,
        doubt: Doubt | None,
        precedent: Precedent | None,
    ) -> tuple[RetentionAnswer, Doubt | None]:
        """The longer proposal, unless it is short and the title gives reason to distrust it."""
        if precedent and (
            not clause or self._rank(precedent.opinion.label) > self._rank(clause.period)
        ):
            answer = self._by_precedent(precedent, clause)
            doubt = precedent.opinion.doubt or doubt
        elif clause:
            confidence = 0.5 if doubt else _CLAUSE_CONFIDENCE
            answer = RetentionAnswer(clause.period, None, confidence, "schedule", [clause])
        else:
            return self._by_default([]), _NO_CLAUSE
        # Examples that can vouch for a period know the archive better than a list of words does.
        if answer.period == self._longest or (precedent and not precedent.opinion.doubt):
            return answer, doubt
        if caution := self._caution.doubt(fields.title or ""):
            return self._by_default(answer.evidence), caution
        return answer, doubt

    def _by_precedent(self, precedent: Precedent, clause: ClauseEvidence | None) -> RetentionAnswer:
        opinion, period = precedent.opinion, max(precedent.in_the_running, key=self._rank)
        confidence = opinion.confidence
        if period != opinion.label:
            confidence = round(min(confidence, 1 - confidence), 3)
        evidence = [*opinion.evidence, clause] if clause else opinion.evidence
        return RetentionAnswer(period, None, confidence, opinion.decided_by, evidence)

    def _by_default(self, evidence: list[Evidence]) -> RetentionAnswer:
        return RetentionAnswer(self._longest, None, 0.0, "default", evidence)

    def _rank(self, code: str) -> int:
        return self._periods[code].rank


def _implicit_catch_alls(snapshot: Snapshot) -> Schedule | None:
    """The clauses without terms that an older snapshot may rely on to keep records longer."""
    scheme = snapshot.scheme
    clauses = tuple(replace(one, any_of=EVERY_TITLE) for one in scheme.clauses if not one.has_terms)
    if clauses and snapshot.contents.implicit_catch_alls:
        return Schedule(replace(scheme, clauses=clauses))
    return None


def _is_guess(doubts: list[Doubt]) -> bool:
    """Whether the category rests on so little that its examples say nothing of the period."""
    return any(doubt.code in ("no_evidence", "outside_scheme") for doubt in doubts)


def _on_category(doubts: list[Doubt]) -> bool:
    return any(doubt.on == "category" for doubt in doubts)
