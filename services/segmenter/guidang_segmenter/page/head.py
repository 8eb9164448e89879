"""The head of a page: everything above the addressees or the first sentence."""

import re
from dataclasses import dataclass, field

from guidang_segmenter.page import titles
from guidang_segmenter.page.issuers import best_reading, joined, names_in
from guidang_segmenter.page.labels import is_labelled, labelled_fields
from guidang_segmenter.page.lines import ends_head, head_lines, is_addressee, is_furniture
from guidang_segmenter.page.number_lines import number_on
from guidang_segmenter.page.signature import DATE
from guidang_shared.dates import parse_date
from guidang_shared.doc_numbers import DocNumber
from guidang_shared.normalise import normalise_line
from guidang_shared.records import Fields

HEAD_CHARS = 1_500
_MAX_LINES = 60
_LONGEST_CODE = 8

_MASTHEAD = re.compile(
    "(?!.*关于)(.{0,60}?)(?:文件|（(?:[函令]|通知|批复|报告|请示|决定)）|便[函笺]|[信用]笺|[发传]真?电报?)"
)
# Orders, announcements, minutes and bulletins are numbered in a series named by the masthead.
_SERIES = re.compile(
    "(?!.*关于)(.{0,40}?)(命令|令|公告|通告|(?:办公|常务|专题)?(?:会议)?纪要|(?:工作)?简报)"
)
_ISSUE = re.compile(
    r"（?(?:[〔\[（]?\d{4}[〕\]）年]?)?第?[\d一二三四五六七八九十]{1,4}[期次](?:（.*)?）?"
)
_DATELINE = re.compile(
    f"（?(.{{0,30}}?)(?:编印|编)?({DATE})(?:[^，。0-9]{{0,50}}(?:通过|批准|发布|公布))?）?"
)
_RECEIPT = re.compile("收文|收字|收到|归档|档案章")
_AFTER_CITATION = re.compile("文[件，]|通知|精神|要求|收悉|的")
_PROMULGATED = re.compile(
    "《(.{2,100}?)》(?:（[^（）]*）)?[已业]|[公发]布(?:修订后的)?《(.{2,100}?)》"
)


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
    reader = _Reader()
    lines = head_lines(top)[:_MAX_LINES]
    for index, line in enumerate(lines):
        if not reader.take(line):
            return reader.finish(lines[index:])
    return reader.finish([])


class _Reader:
    """Sorts lines into masthead, number, labels, and runs of lines that may hold the title."""

    def __init__(self) -> None:
        self.head = Head()
        self.masthead: list[str] = []
        self.series: re.Match[str] | None = None
        self.labels: list[str] = []
        self.earlier_run: list[str] = []
        self.run: list[str] = []

    def take(self, line: str) -> bool:
        """False at the first line of the body."""
        if len(line) > titles.MAX_CHARS:
            return False
        tight = normalise_line(line)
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
        if _ISSUE.fullmatch(tight):
            if not self._take_series():
                self._close_masthead()
            return True
        number = number_on(tight)
        if not number or self.head.number:
            return bool(number)
        if number.code:
            self.series = _SERIES.fullmatch(number.code)
            self._take_series()
        elif self._take_series() and self.series:
            is_minutes = self.series[2].endswith(("纪要", "简报"))
            number = number._replace(code="" if is_minutes else self.series[0])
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

    def _take_series(self) -> bool:
        series = _SERIES.fullmatch(normalise_line("".join(self.run[-1:])))
        if not series or titles.is_formal(normalise_line(" ".join(self.run))):
            return False
        if series[1] and not names_in(series[1]) and not series[1].endswith(("主席", "长")):
            return False
        line = self.run.pop()
        if not series[1] and self.run and names_in(self.run[-1]):
            line = f"{self.run.pop()} {line}"
            series = _SERIES.fullmatch(normalise_line(line)) or series
        self.series = series
        if names_in(series[1]):
            self.run.append(_first_characters(line, len(series[1])))
        self._close_masthead()
        return True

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
        self.masthead += names_in(" ".join(names))
        self.earlier_run, self.run = self.run or self.earlier_run, []

    def _take_date(self, tight: str) -> bool:
        dateline = _DATELINE.fullmatch(tight)
        if not dateline or (dateline[1] and not names_in(dateline[1])):
            return False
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
        self._take_names_around_title(self.run or self.earlier_run)
        lines = titles.title_in(self.run) or titles.title_in(self.earlier_run)
        if not lines and head.number and (addressed or self.masthead) and not self.series:
            lines = titles.whole_run(self.run, addressed)
        if not lines and self._number_is_cited(body, addressed):
            head.number = None
        head.title = normalise_line(" ".join(lines)) or self._series_title(body)
        head.heading = titles.heading_in(self.run)
        head.issuer = best_reading(joined(self.masthead), joined(titles.issuers_in_title(lines)))
        if not head.issuer and self.series:
            head.issuer = joined(names_in(self.series[1]))
        head.is_official |= bool(head.number or self.series or titles.is_formal(head.title or ""))
        return head

    def _take_names_around_title(self, run: list[str]) -> None:
        """Plain papers have no masthead, but may name their author above or below the title."""
        if self.masthead or len(run) < 2:
            return
        if names_in(run[0]) and not titles.is_formal(normalise_line(" ".join(run))):
            self.masthead = names_in(run.pop(0))
        elif len(titles.title_in(run) or run[:1]) == len(run) - 1 and names_in(run[-1]):
            self.masthead = names_in(run.pop())

    def _number_is_cited(self, body: list[str], addressed: bool) -> bool:
        """A page from the middle of a document may wrap a cited number onto a line of its own."""
        if _AFTER_CITATION.match("".join(self.run or body[:1])):
            return True
        return bool(self.earlier_run) and not (self.masthead or self.series or addressed)

    def _series_title(self, body: list[str]) -> str | None:
        """An order is catalogued under what it promulgates; minutes, under their masthead."""
        if not self.series:
            return None
        if self.series[2].endswith("令") and (
            found := _PROMULGATED.search(normalise_line(" ".join([*self.run, *body[:4]])))
        ):
            return found[1] or found[2]
        return self.series[0]


def _first_characters(line: str, count: int) -> str:
    """The start of `line` that holds `count` characters other than spaces."""
    ends = [index + 1 for index, character in enumerate(line) if character != " "]
    return line[: ends[min(count, len(ends)) - 1]]
