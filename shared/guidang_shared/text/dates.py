"""Dates in the catalogue's form: YYYYMMDD, with 00 for unknown parts."""

import datetime
import re
from functools import lru_cache

from guidang_shared.text.normalise import normalise_line
from guidang_shared.text.numerals import DIGITS, NUMERALS, full_year, read_number

# Few offices hold earlier documents.
_EARLIEST = "1912"
# What a spreadsheet shows for 0 or 1 in a date cell, and for a year: 2015 is 1905-07-07.
_ACCIDENTS = ("18991230", "18991231", "19000101", "1905")

_LONGEST = 80
_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_REPUBLIC_EPOCH = 1911
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_UNKNOWN = re.compile(r"[-—/.0 ?？×]*|无|不详|未知|无日期|日期不详|n/?a|null|none|nan|nat", re.I)

_TIME = (
    r"(?:[T ]?(?:[上下]午)?\d\d?[:：时点](?:\d\d?[:：分]?){0,2}秒?(?:\.\d+)?"
    r"(?: ?[AP]M)?(?: ?(?:Z|UTC|GMT|CST)?(?:[-+]\d\d:?(?:\d\d)?)?))?"
)
_WEEKDAY = r"(?:（?(?:星期|周)[一二三四五六日天]）?)?"
_SEPARATOR = "(?: ?[-—–./·、。,，_] ?| )"
_MONTH = f"[{NUMERALS}]{{1,2}}"
_DAY = f"[{NUMERALS}]{{1,3}}"
_CHINESE = re.compile(
    f"(?:公元|((?:中华)?民国))?([{NUMERALS}]{{1,4}}|元)年"
    f"(?:度|({_MONTH}|[元正])月份?(?:({_DAY})[日号]?)?)?{_WEEKDAY}{_TIME}"
)
_YEAR_FIRST = re.compile(
    f"([{DIGITS}]{{4}})(?:{_SEPARATOR}({_MONTH})(?:{_SEPARATOR}({_DAY})日?{_WEEKDAY}{_TIME})?)?\\.?"
)
_COMPACT = re.compile(rf"(\d{{4}})(\d\d)(?:(\d\d)(?:T?\d{{6}}Z?|{_TIME}))?(?:\.0+)?")
_YEAR_LAST = re.compile(rf"(\d\d?){_SEPARATOR}(\d\d?){_SEPARATOR}(\d{{4}}){_TIME}")
_ENGLISH = re.compile(r"(?:(\d\d?)[- ])?([A-Za-z]{3})[a-z]*\.?[- ](?:(\d\d?),? )?(\d{4})")
_EXCEL_SERIAL = re.compile(r"([1-6]\d{4})(?:\.\d+)?")
_UTC_EVENING = re.compile(
    r"([0-9]{4}-(?!00)[0-9]{2}-(?!00)[0-9]{2})[T ](?:1[6-9]|2[0-3]):\d\d(?::\d\d(?:\.\d+)?)?"
    r" ?(?:Z|UTC|GMT|(?:UTC|GMT)?\+00:?(?:00)?)"
)
_RANGE_MARK = re.compile("[-—–~至到]+")


def parse_date(text: str | None) -> str | None:
    """The date that `text` spells, or None if it spells none or more than one.

    01/02/2024 is None, since it may be January or February. A range gives its end, because a
    period counted from the later date is never too short.
    """
    return _parse_text(text) if text and len(text) <= _LONGEST else None


def says_unknown(text: str) -> bool:
    """Whether `text` is a way of writing that there is no date, such as 不详 or 00000000."""
    return bool(_UNKNOWN.fullmatch(normalise_line(text)))


def is_plausible(date: str, today: datetime.date | None = None) -> bool:
    """Whether a document could bear this YYYYMMDD date by `today`, by default the clock's."""
    return _EARLIEST <= date <= _latest(today or datetime.date.today())


def is_accident(date: str) -> bool:
    return date.startswith(_ACCIDENTS)


@lru_cache(maxsize=1)
def _latest(today: datetime.date) -> str:
    # The sender's time zone may be a day ahead.
    return f"{today + datetime.timedelta(days=1):%Y%m%d}"


@lru_cache(maxsize=32_768)
def _parse_text(text: str) -> str | None:
    # Cataloguers bracket a date that they inferred, and Excel users quote one to keep it text.
    text = normalise_line(text).strip("[]〔〕'")
    if date := _parse_one(text):
        return date
    for mark in _RANGE_MARK.finditer(text):
        start, end = (
            _parse_one(text[: mark.start()].strip()),
            _parse_one(text[mark.end() :].strip()),
        )
        if start and end and start[:4] <= end[:4]:
            return end
    return None


def _parse_one(text: str) -> str | None:
    # Programs write a day's start in China as 16:00 UTC of the day before.
    if (found := _UTC_EVENING.fullmatch(text)) and (in_utc := _parse_one(found[1])):
        return f"{datetime.date.fromisoformat(in_utc) + datetime.timedelta(1):%Y%m%d}"
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return _from_parts(full_year(found[1]), found[2], found[3])
    if found := _CHINESE.fullmatch(text):
        return _from_chinese(*found.groups())
    if found := _EXCEL_SERIAL.fullmatch(text):
        day = _EXCEL_EPOCH + datetime.timedelta(int(found[1]))
        return _checked(day.year, day.month, day.day)
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, found.groups())
        readings = {_checked(year, first, second), _checked(year, second, first)} - {None}
        return readings.pop() if len(readings) == 1 else None
    if (found := _ENGLISH.fullmatch(text)) and found[2].lower() in _MONTH_NAMES:
        month = _MONTH_NAMES.index(found[2].lower()) + 1
        return _checked(int(found[4]), month, int(found[1] or found[3] or 0))
    return None


def _from_chinese(
    republic: str | None, year: str, month: str | None, day: str | None
) -> str | None:
    month = "1" if month in ("元", "正") else month
    if republic:
        count = 1 if year == "元" else read_number(year)
        return _from_parts(_REPUBLIC_EPOCH + count, month, day) if count else None
    if "十" in year or (len(year) < 4 and not month):
        return None  # 30年 and 十年 are lengths of time.
    return _from_parts(full_year(year), month, day)


def _from_parts(year: int | None, month: str | None, day: str | None) -> str | None:
    return _checked(year, read_number(month or "0"), read_number(day or "0"))


def _checked(year: int | None, month: int | None, day: int | None) -> str | None:
    if year is None or month is None or day is None or not 1800 <= year < 2100:
        return None
    try:
        datetime.date(year, month or 1, day or 1)
    except ValueError:
        return None
    return None if day and not month else f"{year}{month:02}{day:02}"
