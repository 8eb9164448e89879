"""How alike two titles are, once what varies within a series of documents is set aside."""

import re

# From here a title is offered for a group, and from here it is in the group unless taken out.
ALIKE = 0.5
CLOSE = 0.8

_PROBES = 6
_NUMERALS = "〇零一二三四五六七八九十百"
# The issuer before 关于, numbers, asides, people's names, and words that any title may have.
# Units such as 年 and 月 stay, and so does the kind of document: both can decide a period.
_VARYING = re.compile(
    rf"^\w{{0,30}}?关于|\d+|[{_NUMERALS}]+(?=[年月日届次号期季批册名位人])|（[^（）]{{0,12}}）"
    r"|(?:(?<=关于)|(?<=给予)|(?<=同意)|(?<=任命)|(?<=免去)|^)(?!关于|给予|同意|任命|免去)"
    r"[^\W\d]{2,3}?(?:、[^\W\d]{2,3}?)*(?=等?\w{0,3}同志)"
    r"|关于|进一步|做好|开展|加强|印发|转发|有关|若干|工作|问题|的|等|\W"
)


class Shape:
    def __init__(self, title: str) -> None:
        self._pieces = [piece for piece in _VARYING.split(title) if piece] or [title]
        self.key = "".join(self._pieces)
        self._pairs = _pairs(self.key)

    def likeness(self, other: "Shape") -> float:
        """From 0 to 1: the Dice coefficient of the pairs of characters."""
        return 2 * len(self._pairs & other._pairs) / (len(self._pairs) + len(other._pairs))

    def probes(self) -> list[str]:
        """A few short parts of the title. A title that is alike holds about half or more."""
        parts = [piece[at : at + 2] for piece in self._pieces for at in range(0, len(piece), 2)]
        parts = list(dict.fromkeys([part for part in parts if len(part) > 1] or parts))
        count = min(_PROBES, len(parts))
        return [parts[step * len(parts) // count] for step in range(count)]


def _pairs(text: str) -> frozenset[str]:
    return frozenset(text[at : at + 2] for at in range(max(len(text) - 1, 1)))
