"""A result sheet that was reviewed in Excel, to rulings."""

import sys
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from guidang_shared.errors import BadInput
from guidang_shared.records import Decided, Record, revision_of
from guidang_shared.register.database import Register
from guidang_shared.register.review.changing import Actor
from guidang_shared.register.review.decisions import Ruling
from guidang_shared.register.review.loading import load_records
from guidang_shared.register.review.rewriting import CHUNK
from guidang_shared.review.concerns import Concerns
from guidang_shared.review.verdicts import Verdict, verdict_of
from guidang_shared.tables.reviewed_sheet import Reviewed

_PROBLEMS_LISTED = 200


class RowProblem(Struct, frozen=True):
    """`code` is `unknown`, `stale`, `repeated` or `invalid`."""

    sheet: str | None
    row: int | None
    code: str
    detail: str


class ImportReport(Struct):
    """`refused` counts the rows that cannot be used, and `problems` lists the first of them."""

    corrected: int = 0
    accepted: int = 0
    unchanged: int = 0
    shorter: int = 0
    replace: int = 0
    unusual: int = 0
    refused: int = 0
    problems: list[RowProblem] = []
    decision: int | None = None


class SheetImport:
    def __init__(self, actor: Actor, accept_unchanged: bool) -> None:
        self._reviewing = actor.reviewing
        # Stands for the decision that the import would be, which is newer than all others.
        self._decided = Decided(sys.maxsize, actor.name, 0)
        self.concerns = Concerns(actor.reviewing)
        self._accept_unchanged = accept_unchanged
        self.report = ImportReport()
        self.rulings: dict[str, Ruling] = {}

    def read(self, register: Register, rows: Iterator[Reviewed]) -> None:
        while chunk := list(islice(rows, CHUNK)):
            with register.read() as connection:
                found = load_records(connection, [row.id for row in chunk])
            for row in chunk:
                if not (record := found.get(row.id)):
                    self._refuse(row, "unknown", f"No finished record has the id {row.id[:40]}")
                    continue
                try:
                    self._take(row, record)
                except BadInput as error:
                    self._refuse(row, "invalid", str(error))
        for concern, count in self.concerns.counts.items():
            setattr(self.report, concern, count)

    def _take(self, row: Reviewed, record: Record) -> None:
        verdict = replace(Verdict(row.category, row.period), **row.fields)
        if verdict == Verdict():
            self.report.unchanged += 1
            return
        settled = self._reviewing.settle(record, verdict, self._decided)
        is_changed = verdict_of(settled) != verdict_of(record)
        if not is_changed and not (self._accept_unchanged and record.review):
            self.report.unchanged += 1
        elif row.id in self.rulings:
            self._refuse(row, "repeated", "An earlier row has the same id")
        elif row.revision is None:
            self._refuse(row, "invalid", "The row has lost its 修订 cell; export the sheet again")
        elif row.revision != revision_of(record):
            self._refuse(row, "stale", "The record has changed since this sheet was exported")
        else:
            self.rulings[row.id] = Ruling(row.revision, verdict)
            self.report.corrected += is_changed
            self.report.accepted += not is_changed
            self.concerns.note(record, settled)

    def _refuse(self, row: Reviewed, code: str, detail: str) -> None:
        self.report.refused += 1
        if len(self.report.problems) < _PROBLEMS_LISTED:
            self.report.problems.append(RowProblem(row.source.sheet, row.source.row, code, detail))
