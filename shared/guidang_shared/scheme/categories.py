"""The ways in which people write a category."""

from collections.abc import Sequence
from functools import lru_cache

from guidang_shared.scheme.parts import Category
from guidang_shared.text.normalise import normalise_line


class Categories:
    """A scheme's categories by name or code, in any case and width: 党群, 党群类, DQ, ｄｑ."""

    def __init__(self, categories: Sequence[Category]) -> None:
        self._names = {one.name for one in categories}
        self._spellings = (
            {_plain(f"{one.name}类"): one.name for one in categories}
            | {_plain(one.code): one.name for one in categories if one.code}
            | {_plain(one.name): one.name for one in categories}
        )
        # A catalogue repeats a handful of spellings.
        self.read = lru_cache(maxsize=4096)(self._read)

    def _read(self, spelling: str) -> str | None:
        """The name of the category that a spelling means."""
        return spelling if spelling in self._names else self._spellings.get(_plain(spelling))


def _plain(spelling: str) -> str:
    return normalise_line(spelling).casefold()
