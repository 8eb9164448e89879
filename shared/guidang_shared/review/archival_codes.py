"""档号: the pattern that archival codes follow."""

import re
from functools import cache
from typing import NamedTuple, Self

from guidang_shared.errors import BadInput
from guidang_shared.scheme.parts import Scheme

# The form of DA/T 22-2015.
STANDARD_PATTERN = "{fonds}-WS·{year}-{period}-{category}-{item}"

_ITEM = re.compile(r"\{item(?::0?([1-9]))?\}")
_PART = re.compile(r"\{(fonds|year|period|category)\}")
_ITEM_DIGITS = 4


class Place(NamedTuple):
    """What a record's series follows from. What is unknown is empty."""

    year: str
    period: str
    category: str

    @classmethod
    def of(cls, date: str | None, period: str | None, category: str | None) -> Self:
        return cls(year_of(date), period or "", category or "")


class CodePattern:
    """A series is the pattern filled in but for its item, and has one run of item numbers."""

    def __init__(self, pattern: str, fonds: str, scheme: Scheme) -> None:
        items = _ITEM.findall(pattern)
        if len(items) != 1:
            raise BadInput("The pattern needs {item} exactly once")
        if re.search("[{}]", _PART.sub("", _ITEM.sub("", pattern)) + fonds):
            raise BadInput(
                "Braces may hold only fonds, year, period, category, and item or item:DIGITS"
            )
        self.parts = set(_PART.findall(pattern))
        if "fonds" in self.parts and not fonds.strip():
            raise BadInput("The pattern uses {fonds}; give the fonds number (全宗号)")
        self._template = _ITEM.sub("{item}", pattern.strip())
        self._digits = int(items[0] or _ITEM_DIGITS)
        self._fonds = fonds.strip()
        self._codes = {category.name: category.code for category in scheme.categories}
        self.series = cache(self._series)

    def _series(self, place: Place) -> str:
        category = self._codes.get(place.category) or place.category
        values = {**place._asdict(), "fonds": self._fonds, "category": category}
        return _PART.sub(lambda part: values[part[1]], self._template)

    def code(self, series: str, item: int) -> str:
        return series.replace("{item}", str(item).zfill(self._digits))


def year_of(date: str | None) -> str:
    """Of a YYYYMMDD date; empty if unknown."""
    return date[:4] if date and not date.startswith("0000") else ""
