"""Files that have pages, and which of those pages are worth the cost of OCR."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from guidang_shared.text.normalise import normalise
from guidang_shared.text.numerals import NUMERALS

if TYPE_CHECKING:
    from PIL.Image import Image

# The longer side of a page's picture, in pixels.
PICTURE_SIDE = 1_800
# A scanner's own mark or a filing stamp on a picture of a page is shorter than this.
LEAST_LAYER_CHARS = 40

_MAX_PAGES_IN_ROW = 5
_DATE_LINE = re.compile(f"^[{NUMERALS}]{{4}}年.{{1,3}}月.{{1,4}}日$", re.M)
_ROUTING_SLIP = re.compile("处理[单笺签]|[阅承传][办阅]单|[拟发]文?稿[纸单]|拟办意见|领导批示")


class Pages(Protocol):
    def __len__(self) -> int: ...

    def text(self, page: int) -> str | None:
        """The text layer, or None if the page needs OCR. Pages count from 0."""

    def picture(self, page: int) -> "Image":
        """In RGB, upright as far as the file says."""


def needs_ocr(layers: list[str | None]) -> bool:
    """A text document with a scanned attachment does not."""
    if all(text is not None for text in layers):
        return False
    if layers[0] and not _is_slip(layers[0]) and any(map(_is_signed, layers)):
        return False
    asked: list[int] = []

    def note(page: int) -> str:
        asked.append(page)
        return ""

    fill_in(layers, note)
    return bool(asked) or not any(layers)


def fill_in(layers: list[str | None], recognise: Callable[[int], str]) -> list[str]:
    """Recognise two opening pages, then two closing pages and one more until one is signed."""
    texts = list(layers)

    def text_of(page: int) -> str:
        if (text := texts[page]) is None:
            text = texts[page] = recognise(page)
        return text

    def read_some(pages: range, wanted: int, until_signed: bool) -> None:
        for page in pages[:_MAX_PAGES_IN_ROW]:
            if wanted == 0 or (until_signed and any(map(_is_signed, texts))):
                return
            # Duplex scans have blank backs, and a routing slip may lie on top.
            wanted -= bool(text_of(page).strip()) and not _is_slip(text_of(page))

    pages = range(len(texts))
    read_some(pages, 2, until_signed=False)
    read_some(pages[::-1], 2, until_signed=True)
    if None in texts:  # Attachments may follow the signature.
        read_some(pages[texts.index(None) :], 1, until_signed=True)
    return [text or "" for text in texts]


def _is_slip(text: str) -> bool:
    return bool(_ROUTING_SLIP.search(normalise(text[:400])))


def _is_signed(text: str | None) -> bool:
    return bool(text and _DATE_LINE.search(normalise(text)) and not _is_slip(text))
