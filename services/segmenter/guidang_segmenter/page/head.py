"""The head of a page: everything above the addressees or the first sentence."""

import re
from dataclasses import dataclass, field

from guidang_segmenter.page import titles
from guidang_segmenter.page.date_lines import DATE
from guidang_segmenter.page.issuers import begins_name, best_reading, joined, names_in
from guidang_segmenter.page.labels import is_labelled, labelled_fields
from guidang_segmenter.page.lines import (
    ends_head,
    head_lines,
    is_addressee,
    is_co_signer,
    is_furniture,
)
from guidang_segmenter.page.number_lines import is_blank_number, number_on
from guidang_segmenter.page.series import Series, is_issue, series_named
from guidang_shared.records import Fields
from guidang_shared.text.dates import parse_date
from guidang_shared.text.doc_numbers import DocNumber
from guidang_shared.text.normalise import normalise_line

HEAD_CHARS = 1_500
_MAX_LINES = 60
_LONGEST_CODE = 8

_MASTHEAD = re.compile(
    "(?!.*关于)(.{0,60}?)(?:文件|企业标准|（(?:[函令]|通知|批复|报告|请示|决定)）"
    "|便[函笺]|[信用]笺|[发传]真?电报?)"
)
_DATELINE = re.compile(
    f"（?(.{{0,30}}?)(?:编印|编)?({DATE})(?:[^，。0-9]{{0,50}}(?:通过|批准|发布|公布))?）?"
    f"(?:(?:{DATE})实施)?"
)
_RECEIPT = re.compile("收文|收字|收到|归档|档案章")
_AFTER_CITATION = re.compile("文[件，]|通知|精神|要求|收悉|的")


@dataclass(slots=True)
class Head:
    title: str | None = None
    # A first line that looks like a heading but names no kind of document.
    heading: str | None = None
    number: DocNumber | None = None
    issuer: str | None = None
    # The date under a title or in the masthead of minutes, for a document that is not signed.
    date: str | None = None
    labelled: Fields = field(default_factory=Fields)
    # Whether the page has a number, a masthead or a title of the form 关于…的通知.
    is_official: bool = False
    body_opening: str = ""


def read_head(top: str) -> Head:
    """`top` is the folded text from the start of the document's first page."""
    reader = _Reader(top)
    lines = head_lines(top)[:_MAX_LINES]
    for index, line in enumerate(lines):
        if not reader.take(line):
            return reader.finish(lines[index:])
    return reader.finish([])


class _Reader:
    """Sorts lines into masthead, number, labels, and runs of lines that may hold the title."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.head = Head()
        self.masthead: list[str] = []
        self.series: Series | None = None
        self.labels: list[str] = []
        self.earlier_run: list[str] = []
        self.run: list[str] = []
        self.last_line = ""

    def take(self, line: str) -> bool:
        """False at the first line of the body."""
        if len(line) > titles.MAX_CHARS:
            return False
        tight = normalise_line(line)
        above, self.last_line = self.last_line, tight
        if is_co_signer(tight, above):
            return True
        if is_labelled(tight) or (self.labels and self.labels[-1].endswith("：")):
            self.labels.append(tight)
        elif titles.continues(self.run, tight):
            self.run.append(line)
        elif self._take_number(tight) or self._take_masthead(line, tight) or self._take_date(tight):
            pass
        elif is_furniture(tight):
            if _RECEIPT.search(tight) and names_in(" ".join(self.run[-1:])):
                self.run.pop()  # The stamp's owner received the document.
        elif ends_head(tight, after_title=bool(self.run or self.head.number)):
            return False
        else:
            self.run.append(line)
        return True

    def _take_number(self, tight: str) -> bool:
        if is_issue(tight) or is_blank_number(tight):
            if not self._take_series():
                self._close_masthead()
            return True
        number = number_on(tight)
        if not number or self.head.number:
            return bool(number)
        if number.code:
            self.series = series_named(number.code)
            self._take_series()
        elif series := self._take_series():
            number = number._replace(code=series.code)
        elif number.year and self._ends_with_code():
            number = number._replace(code=normalise_line(self.run.pop()))
        if number.code or number.year:
            self.head.number = number
            self._close_masthead()
        return True

    def _ends_with_code(self) -> bool:
        last = normalise_line("".join(self.run[-1:]))
        return 2 <= len(last) <= _LONGEST_CODE and bool(
            self.masthead or len(last) <= 4 or not names_in(last)
        )

    def _take_series(self) -> Series | None:
        series = series_named("".join(self.run[-1:]))
        if not (series and series.is_masthead) or titles.continues(self.run[:-1], series.name):
            return None
        line = self.run.pop()
        # 公告 or 令 alone names no series without the issuer above it.
        if len(series.name) <= 2 and self.run and names_in(self.run[-1]):
            line = f"{self.run.pop()} {line}"
            series = series_named(line) or series
        self.series = series
        if names_in(series.owner):
            self.run.append(_first_characters(line, len(series.owner)))
        self._close_masthead()
        return series

    def _take_masthead(self, line: str, tight: str) -> bool:
        masthead = _MASTHEAD.fullmatch(tight)
        if (
            not masthead
            or (self.head.number and self.run)
            or (masthead[1] and not names_in(masthead[1]))
        ):
            return False
        if masthead[1]:
            self.run.append(_first_characters(line, len(masthead[1])))
        self._close_masthead()
        self.head.is_official = True
        return True

    def _close_masthead(self) -> None:
        """The names just above a number or the word 文件 are the issuers."""
        names: list[str] = []
        while self.run and names_in(self.run[-1]):
            names.insert(0, self.run.pop())
            wraps = self.run and begins_name(self.run[-1], names[0])
            if wraps and not titles.title_in(self.run):
                names[0] = normalise_line(self.run.pop() + names[0])
        self.masthead += names_in(" ".join(names))
        self.earlier_run, self.run = self.run or self.earlier_run, []

    def _take_date(self, tight: str) -> bool:
        dateline = _DATELINE.fullmatch(tight)
        if not dateline or (dateline[1] and not names_in(dateline[1])):
            return False
        if dateline[1] and not self.series:
            self._take_series()
        # Higher up, a date is a receipt stamp's.
        if self.series or titles.title_in(self.run or self.earlier_run):
            self.head.date = self.head.date or parse_date(dateline[2])
            self.masthead = self.masthead or names_in(dateline[1])
        return True

    def finish(self, body: list[str]) -> Head:
        head = self.head
        head.body_opening = body[0] if body else ""
        if self.labels:
            head.labelled = labelled_fields("\n".join(self.labels), on_slip=False)
        if not (self.run or self.earlier_run or self.masthead or self.series or head.number):
            return head
        addressed = is_addressee(normalise_line(head.body_opening[: titles.MAX_CHARS]))
        run = self.run or self.earlier_run
        if self.earlier_run and not titles.title_in(run) and titles.title_in(self.earlier_run):
            run = self.earlier_run
        self._take_names_around_title(run)
        lines = titles.title_in(run) or self._title_by_position(addressed)
        if not lines and self._number_is_cited(body, addressed):
            head.number = None
        head.title = titles.unwrapped(lines) or (
            self.series.title(self.top) if self.series else None
        )
        head.heading = titles.heading_in(self.run)
        head.issuer = best_reading(joined(self.masthead), joined(titles.issuers_in_title(lines)))
        if not head.issuer and self.series:
            head.issuer = joined(names_in(self.series.owner))
        head.is_official |= bool(head.number or self.series or titles.is_formal(head.title or ""))
        return head

    def _title_by_position(self, addressed: bool) -> list[str]:
        """A title that names no kind of document is known only by where it stands."""
        if self.head.labelled.title:
            return []
        if self.series:
            return titles.headline_in(self.run) if self.series.is_bulletin else []
        if not self.head.number:
            return []
        if self.masthead:
            return titles.whole_run(self.run, addressed)
        return titles.whole_run(self.run or self.earlier_run, addressed) if addressed else []

    def _take_names_around_title(self, run: list[str]) -> None:
        """Plain papers have no masthead, but may name their author above or below the title."""
        if self.masthead or len(run) < 2:
            return
        if names_in(run[0]) and not titles.is_formal(titles.unwrapped(titles.title_in(run))):
            self.masthead = names_in(run.pop(0))
        elif len(titles.title_in(run) or run[:1]) == len(run) - 1 and names_in(run[-1]):
            self.masthead = names_in(run.pop())

    def _number_is_cited(self, body: list[str], addressed: bool) -> bool:
        """A page from the middle of a document may wrap a cited number onto a line of its own."""
        if _AFTER_CITATION.match("".join(self.run or body[:1])):
            return True
        return bool(self.earlier_run) and not (self.masthead or self.series or addressed)


def _first_characters(line: str, count: int) -> str:
    """The start of `line` that holds `count` characters other than spaces."""
    ends = [index + 1 for index, character in enumerate(line) if character != " "]
    return line[: ends[min(count, len(ends)) - 1]]
