"""Files that have pages, and which of those pages are worth the cost of OCR."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING, Protocol

from guidang_shared.text.normalise import normalise
from guidang_shared.text.numerals import NUMERALS
from guidang_shared.text.unread_pages import unread_note

if TYPE_CHECKING:
    from PIL.Image import Image

# The longer side of a page's picture, in pixels.
PICTURE_SIDE = 1_800
# A scanner's own mark or a filing stamp on a picture of a page is shorter than this.
LEAST_LAYER_CHARS = 40

# About a minute's work, which leaves a slow machine within the time limit.
MAX_RECOGNISED_PAGES = 20

_OPENING_PAGES = _CLOSING_PAGES = 2
_ATTACHMENTS = re.compile("附件|附：|附后|[印转]发给|批转")
_DATE_LINE = re.compile(f"^[{NUMERALS}]{{4}}年.{{1,3}}月.{{1,4}}日$", re.M)
_ROUTING_SLIP = re.compile("处理[单笺签]|[阅承传][办阅]单|[拟发]文?稿[纸单]|拟办意见|领导批示")


class Pages(Protocol):
    def __len__(self) -> int: ...

    def text(self, page: int) -> str | None:
        """The text layer, or None if the page needs OCR. Pages count from 0."""

    def picture(self, page: int) -> "Image":
        """In RGB, upright as far as the file says."""


def needs_ocr(layers: list[str | None]) -> bool:
    """A signed text does not, if it announces the attachments that were scanned behind it."""
    if None not in layers:
        return False
    own = layers[: layers.index(None)]
    is_whole = any(map(_is_signed, own)) and not _is_slip(own[0] or "")
    return not (is_whole and any(_ATTACHMENTS.search(normalise(text or "")) for text in own))


def fill_in(layers: list[str | None], recognise: Callable[[int], str]) -> list[str]:
    """Recognise every page that has no text, since another document may begin on any.

    A scan with too many gets a note for the pages left out, which sends it to a person. So it is
    read only for its fields: the opening and closing pages, and on until one is signed.
    """
    texts = list(layers)
    unread = [page for page, text in enumerate(texts) if text is None]
    is_long = len(unread) > MAX_RECOGNISED_PAGES
    if is_long:
        unread = [*unread[-_CLOSING_PAGES:], *unread[: MAX_RECOGNISED_PAGES - _CLOSING_PAGES]]
    for count, page in enumerate(unread):
        if is_long and count > _CLOSING_PAGES and _has_fields(texts, page):
            break
        texts[page] = recognise(page)
    return with_notes(texts)


def _has_fields(texts: list[str | None], next_page: int) -> bool:
    """Duplex scans have blank backs, and a routing slip may lie on top."""
    opening = [text for text in texts[:next_page] if text and not _is_slip(text)]
    return len(opening) >= _OPENING_PAGES and any(map(_is_signed, opening))


def with_notes(texts: list[str | None]) -> list[str]:
    """Each run of pages that has no text gets a note, which sends the record to a person."""
    filled = [text or "" for text in texts]
    if any(filled):
        for is_unread, run in groupby(range(len(texts)), lambda page: texts[page] is None):
            if is_unread:
                pages = list(run)
                filled[pages[0]] = unread_note(pages[0] + 1, pages[-1] + 1)
    return filled


def _is_slip(text: str) -> bool:
    return bool(_ROUTING_SLIP.search(normalise(text[:400])))


def _is_signed(text: str | None) -> bool:
    return bool(text and _DATE_LINE.search(normalise(text)) and not _is_slip(text))
