"""档号: the pattern that archival codes follow."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import NamedTuple, Self

from guidang_shared.errors import BadInput
from guidang_shared.records import Record, year_of_record
from guidang_shared.scheme.parts import Scheme

# The form of DA/T 22-2015.
STANDARD_PATTERN = "{fonds}-WS·{year}-{period}-{category}-{item}"

_ITEM = re.compile(r"\{item(?::0?([1-9]))?\}")
_PART = re.compile(r"\{(fonds|year|period|category)\}")
_ITEM_DIGITS = 4
_DOTS = re.compile("[•・･‧]")


class Place(NamedTuple):
    """What a record's series follows from. What is unknown is empty."""

    year: str
    period: str
    category: str

    @classmethod
    def of(cls, record: Record) -> Self:
        period = record.retention.period if record.retention else ""
        return cls(year_of_record(record), period, record.category.name if record.category else "")


class CodePattern:
    """A series is the pattern filled in but for its item, and has one run of item numbers."""

    def __init__(self, pattern: str, fonds_number: str, scheme: Scheme) -> None:
        items = _ITEM.findall(pattern)
        if len(items) != 1:
            raise BadInput("pattern_item", "The pattern needs {{item}} exactly once")
        if re.search("[{}]", _PART.sub("", _ITEM.sub("", pattern)) + fonds_number):
            raise BadInput(
                "pattern_braces",
                "Braces may hold only fonds, year, period, category, and item or item:DIGITS",
            )
        self.parts = set(_PART.findall(pattern))
        if "fonds" in self.parts and not fonds_number.strip():
            raise BadInput(
                "pattern_needs_fonds", "The pattern uses {{fonds}}; give the fonds number (全宗号)"
            )
        self.pattern = pattern.strip()
        self._template = _ITEM.sub("{item}", self.pattern)
        self._digits = int(items[0] or _ITEM_DIGITS)
        self.fonds_number = fonds_number.strip()
        self._codes = {category.name: category.code for category in scheme.categories}
        self.series = cache(self._series)

    def _series(self, place: Place) -> str:
        category = self._codes.get(place.category) or place.category
        values = {**place._asdict(), "fonds": self.fonds_number, "category": category}
        return _PART.sub(lambda part: values[part[1]], self._template)

    def code(self, series: str, item: int) -> str:
        return code_of(series, item, self._digits)


def code_of(series: str, item: int, digits: int = _ITEM_DIGITS) -> str:
    return series.replace("{item}", str(item).zfill(digits))


def read_code(code: str, known: Iterable[str]) -> tuple[str, int]:
    """A code's series and item. Outside the known series, the item is its last number."""
    code = _with_one_dot(code.strip())
    for written, series in product((_with_one_dot, _with_one_separator), known):
        before, _, after = (re.escape(written(part)) for part in series.partition("{item}"))
        if found := re.fullmatch(rf"{before}([0-9]{{1,9}}){after}", written(code), re.I):
            return series, int(found[1])
    if found := re.fullmatch(r"(.*[^0-9])([0-9]{1,9})([^0-9]*)", code):
        return f"{found[1]}{{item}}{found[3]}", int(found[2])
    raise BadInput(
        "bad_archival_code", "{code} is not an archival code: it has no item number", code=code
    )


def _with_one_dot(text: str) -> str:
    """The dot is hard to type, and is often given as another."""
    return _DOTS.sub("·", text)


def _with_one_separator(text: str) -> str:
    return re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", text))


def is_same_fonds(code: str, other: str) -> bool:
    """194 is 0194 as a spreadsheet or a hurried hand writes it."""
    first, second = (
        re.sub(r"\s|(?<![0-9])0+(?=[0-9])", "", unicodedata.normalize("NFKC", one)).casefold()
        for one in (code, other)
    )
    return first == second
