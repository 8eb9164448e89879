"""The head of a page: everything above the addressees or the first sentence."""

import re
from dataclasses import dataclass, field

from guidang_segmenter.page import titles
from guidang_segmenter.page.issuers import joined, names_in
from guidang_segmenter.page.labels import label_starting, labelled_fields
from guidang_segmenter.page.lines import head_lines
from guidang_segmenter.page.signature import DATE
from guidang_shared.dates import parse_date
from guidang_shared.doc_numbers import DocNumber, parse_doc_number
from guidang_shared.normalise import HAN, normalise_line
from guidang_shared.records import Fields

HEAD_CHARS = 1_500
_MAX_LINES = 60

_MARKS = (
    r"[绝机秘]密(?:★?(?:\d+个?[年月]|长期))?|[特加紧平]急|急件|特提|内部(?:资料|文件|刊物|事项)?|注意保[存密管]"
    r"|(?:主动|依申请|不予?)公开"
)
_STAMP = (
    "归档章?|已归档|全宗号?|年度|[室馆]编|件号|机构|问题|保管|期限|页数|档号|目录号|案卷号|盒号|份号|永久|长期|短期"
    r"|定期|\d+年|副本|正本|复印件|存档|已阅|附件|第.{1,3}[页期]|总第.{1,4}期|共.{1,3}页|办公室|综合|党群|行政|经营|生产"
)
_FURNITURE = re.compile(
    f"(?:{_MARKS}|{_STAMP}|[^{HAN}])*+|.|(?:签发人?|会签人?|收文|编号|份号|档号|全宗号|保管期限|归档).{{0,30}}"
    "|.{0,20}(?:收文|归档|档案|专用)章.{0,20}"
)
_BESIDE_NUMBER = re.compile(
    f"^(?:{_MARKS}|\\d{{6}}|[^\\w〔（\\[【])+|(?:签发人?：?.*|{_MARKS}|[^\\w）])+$"
)
_CODE = re.compile(f"(?!收|根据|按照|依据|转发|关于|见)[{HAN}A-Za-z（）]{{0,14}}")
_MISREAD_ONE = re.compile(r"[lI|](?=[\dO]*[号〕\]）])")
_MASTHEAD = re.compile(
    "(?!.*关于)(.{0,60}?)(?:文件|（(?:[函令]|通知|批复|报告|请示|决定)）|便函|[发传]真?电报?|公文)"
)
_SERIES = re.compile(
    "(?!.*关于)(.{0,40}?)(命令|令|公告|通告|(?:办公|常务|专题)?(?:会议)?纪要|(?:工作)?简报)"
)
_ISSUE = re.compile(r"（?(?:[〔\[（]?\d{4}[〕\]）年]?)?第?.{1,4}期.{0,10}")
_DATELINE = re.compile(
    f"（?(.{{0,30}}?)[编印]?({DATE})(?:[^，。0-9]{{0,50}}(?:通过|批准|发布|公布))?）?"
)
_PROSE = re.compile(
    "[。；：]|，.{12}|^.{16,}，|，$|^(?:[一1][、.]|第一[章条节]|（一）|根据|按照|依据|为了|为[进加深贯规切做]|现将|兹)"
)
_AFTER_CITATION = re.compile("文[件，]|通知|精神|要求|收悉|的")
_PROMULGATED = re.compile("《(.{2,100}?)》(?:（[^（）]*）)?[已业]|现[予将]?[公发]布《(.{2,100}?)》")


@dataclass(slots=True)
class Head:
    title: str | None = None
    number: DocNumber | None = None
    issuer: str | None = None
    # The date under a title or in the masthead of minutes, for a document that is not signed.
    date: str | None = None
    labelled: Fields = field(default_factory=Fields)
    # Whether the page has a number, a masthead or a title of the form 关于…的通知.
    is_official: bool = False
    # The first line of the body, with the spaces that it has in the text.
    body_opening: str = ""


def read_head(top: str) -> Head:
    """`top` is the folded text from the start of the document's first page."""
    reader = _Reader()
    lines = head_lines(top[:HEAD_CHARS])[:_MAX_LINES]
    for index, line in enumerate(lines):
        if not reader.take(line):
            return reader.finish(lines[index:])
    return reader.finish([])


class _Reader:
    """Sorts lines into masthead, number, labels and runs of lines that may be the title."""

    def __init__(self) -> None:
        self.head = Head()
        self.masthead: list[str] = []
        self.series: re.Match[str] | None = None
        self.labels: list[str] = []
        self.earlier_run: list[str] = []
        self.run: list[str] = []

    def take(self, line: str) -> bool:
        """False at the first line of the body."""
        tight = normalise_line(line)
        if label_starting(tight) or (self.labels and self.labels[-1].endswith("：")):
            self.labels.append(tight)
        elif titles.is_unfinished(self.run) and not any(mark in tight for mark in "。："):
            self.run.append(line)
        elif not (
            self._take_number(tight) or self._take_masthead(line, tight) or self._take_date(tight)
        ):
            if _FURNITURE.fullmatch(tight) and not self._is_in_title(tight):
                return True
            if _PROSE.search(tight) and not titles.is_formal(tight.rstrip("。：")[:200]):
                return False
            if "。" in tight or "：" in tight[-1:]:
                return False
            self.run.append(line)
        return True

    def _is_in_title(self, tight: str) -> bool:
        return bool(self.run) and bool(re.fullmatch(r"\d{4}年度?|（.+）", tight))

    def _take_number(self, tight: str) -> bool:
        if _ISSUE.fullmatch(tight) and self._take_series():
            return True
        text = _MISREAD_ONE.sub("1", _BESIDE_NUMBER.sub("", tight[:80].replace(" ", "")))
        if text.startswith("（") and text.endswith("号）"):
            text = text[1:-1]
        number = parse_doc_number(text) if text.endswith("号") or "〕" in text[-6:] else None
        if not number or text.count("号") > 1 or not _CODE.fullmatch(number.code):
            return False
        if self.head.number:
            return True
        if not number.code and self._take_series() and self.series:
            number = number._replace(code="" if "纪要" in self.series[0] else self.series[0])
        elif not number.code and not number.year:
            return True
        elif series := _SERIES.fullmatch(number.code):
            self.series = series
        else:
            self._take_series()
        self.head.number = number
        self._close_masthead()
        return True

    def _take_series(self) -> bool:
        """An order, an announcement or minutes has a masthead that names its kind."""
        for count in (2, 1):
            lines = self.run[-count:]
            series = _SERIES.fullmatch(normalise_line(" ".join(lines)))
            if series and (count == 1 or names_in(lines[0])):
                self.series = series
                del self.run[-count:]
                if names_in(series[1]):
                    self.run.append(series[1])
                self._close_masthead()
                return True
        return False

    def _take_masthead(self, line: str, tight: str) -> bool:
        masthead = _MASTHEAD.fullmatch(tight)
        if not masthead or self.head.number or (masthead[1] and not names_in(masthead[1])):
            return False
        self.run.append(_first_characters(line, len(masthead[1])))
        self._close_masthead()
        self.head.is_official = True
        return True

    def _close_masthead(self) -> None:
        """The names just above a number or the word 文件 are the issuers."""
        names: list[str] = []
        lines = [line for line in self.run if line]
        if not titles.title_in(lines, enclosed=False):
            while lines and names_in(lines[-1]):
                names.insert(0, lines.pop())
        self.masthead += names_in(" ".join(names))
        self.earlier_run, self.run = lines or self.earlier_run, []

    def _take_date(self, tight: str) -> bool:
        dateline = _DATELINE.fullmatch(tight)
        if not dateline or (dateline[1] and not names_in(dateline[1])):
            return False
        # Higher up, a date is a receipt stamp's.
        if self.series or titles.title_in(self.run or self.earlier_run, enclosed=False):
            self.head.date = self.head.date or parse_date(dateline[2])
            self.masthead = self.masthead or names_in(dateline[1])
        return True

    def finish(self, body: list[str]) -> Head:
        head = self.head
        head.body_opening = body[0] if body else ""
        addressed = head.body_opening.endswith(("：", ":"))
        lines = titles.title_in(self.run, enclosed=False) or titles.title_in(
            self.earlier_run, enclosed=False
        )
        lines = lines or titles.title_in(self.run, enclosed=addressed and bool(head.number))
        head.title = normalise_line(" ".join(lines)) or self._series_title(body)
        is_alone = not (head.title or self.masthead or addressed)
        if not lines and (
            is_alone
            and (self.earlier_run or body)
            or _AFTER_CITATION.match("".join(self.run or body[:1]))
        ):
            head.number = None
        head.issuer = joined(self.masthead or titles.issuers_in_title(lines))
        if not head.issuer and self.series:
            head.issuer = joined(names_in(self.series[1]))
        head.labelled = labelled_fields("\n".join(self.labels), on_slip=False)
        head.is_official |= bool(head.number or self.series or titles.is_formal(head.title or ""))
        return head

    def _series_title(self, body: list[str]) -> str | None:
        """An order is catalogued under what it promulgates; minutes, under their masthead."""
        if not self.series:
            return None
        if self.series[2].endswith("令"):
            found = _PROMULGATED.search(normalise_line(" ".join(body[:4])))
            if found:
                return found[1] or found[2]
        return self.series[0]


def _first_characters(line: str, count: int) -> str:
    """The start of `line` that holds `count` characters other than spaces."""
    found = re.match(rf"(?:\s*\S){{{count}}}", line)
    return found[0] if found else line
