"""The clause that a row of a result sheet stands for: one that was typed, or one agreed to."""

import re
import unicodedata
from collections import defaultdict

from msgspec.structs import replace

from guidang_gateway.workbench.reviewed_sheet import ReviewedRow
from guidang_shared.errors import BadInput
from guidang_shared.records import Record
from guidang_shared.review.verdicts import Reviewing, Verdict, verdict_of
from guidang_shared.scheme.parts import Clause
from guidang_shared.tables.result_sheet import CLAUSE

# As 候选条款 writes it, whose whole line may be pasted.
_BRACKETED = re.compile(r"【(.+?)】.*")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")


class SheetClauses:
    def __init__(self, reviewing: Reviewing) -> None:
        self._clauses = reviewing.clauses
        self._by_spelling = defaultdict(list)
        for name in self._clauses:
            self._by_spelling[_spelling(name)].append(name)
        self._by_number = defaultdict(list)
        for name in filter(_NUMBER.fullmatch, self._clauses):
            self._by_number[float(name)].append(name)

    def typed(self, verdict: Verdict, row: ReviewedRow, record: Record) -> Verdict:
        """Raises BadInput where the cell may mean another clause than it names."""
        if not (name := verdict.clause):
            return verdict
        is_kept_as_typed = row.source.sheet is not None and isinstance(row.under(CLAUSE), str)
        if name not in self._clauses and (found := _BRACKETED.fullmatch(name)):
            name = found[1]
        elif _NUMBER.fullmatch(name) and not is_kept_as_typed:
            # A spreadsheet program makes 3.1 of 3.10.
            same = [one for one in self._by_number.get(float(name), ()) if len(one) >= len(name)]
            if len(same) > 1:
                raise BadInput(
                    "ambiguous_clause", "{name} may be clause {first} or {second}; type it in 【】",
                    name=name, first=same[0], second=same[1],
                )  # fmt: skip
            name = same[0] if same else name
        if (
            name not in self._clauses
            and len(same := self._by_spelling.get(_spelling(name), [])) == 1
        ):
            name = same[0]
        if (clause := self._clauses.get(name)) and _was_offered_otherwise(clause, record):
            raise BadInput(
                "clause_changed",
                "Clause {clause} has been changed since the record was classified", clause=name,
            )  # fmt: skip
        return replace(verdict, clause=name)

    def agreed(self, row: ReviewedRow, before: Record, after: Record) -> str | None:
        """The likeliest clause, if the row shows it and is settled as that clause says."""
        if before.decided or not before.retention or CLAUSE not in row.header:
            return None
        likeliest = next(iter(before.retention.candidates), None)
        clause = self._clauses.get(before.retention.clause or "")
        if not (clause and likeliest and likeliest.clause == clause.id):
            return None
        settled = verdict_of(after)
        fits = settled.period == clause.period and clause.category in (None, settled.category)
        return clause.id if fits and not _was_offered_otherwise(clause, before) else None


def _spelling(name: str) -> str:
    """A Chinese keyboard gives （2） for (2), and 。 for a full stop."""
    return "".join(unicodedata.normalize("NFKC", name).split()).replace("。", ".").casefold()


def _was_offered_otherwise(clause: Clause, record: Record) -> bool:
    """An earlier schedule may have had something else under the same number."""
    return any(
        one.clause == clause.id
        and (one.wording, one.period) != (clause.full_wording, clause.period)
        for one in (record.retention.candidates if record.retention else ())
    )
