"""Where the documents of a stack begin and end."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from guidang_reader.items.cut_odds import reasons
from guidang_reader.items.open_item import HEADS, OpenItem
from guidang_reader.items.page_frames import frames_of
from guidang_reader.items.page_signs import Signs, Top, signs_of
from guidang_reader.ocr.separator_sheet import is_separator_text
from guidang_shared.messages import Message, one_or_all, say
from guidang_shared.pages import Page

# Odds nearer to even than this are doubtful.
_SURE = 3
# A file that nobody called a stack is most likely one document.
_SURE_IN_ONE_FILE = 6
_PAGES_AHEAD = 12


class Cut(NamedTuple):
    """One item's pages. `doubt` says why a person should look at where it begins or ends."""

    pages: range
    doubt: Message | None = None


def cut(pages: Sequence[Page], is_stack: bool = True) -> list[Cut]:
    """In order. Only separator sheets and their blank backs belong to no item.

    Unless the pages are known to be a stack, they are cut only where the signs are strong.
    """
    signs = list(map(signs_of, frames_of(pages)))
    runs = list(_between_sheets(signs))
    least = 0 if is_stack else _SURE_IN_ONE_FILE
    odds = {at: value for run in runs for at, value in _odds(signs, run, least)}
    sure = sum(value >= _SURE for value in odds.values())
    # Sheets may lie before every document, or only where someone expected trouble.
    trusts_sheets = sure < (len(runs) - 1) / 2
    cuts = []
    for run in runs:
        found = [
            at for at in run[1:]
            if pages[at].begins_document or (odds[at] > least and not trusts_sheets)
        ]  # fmt: skip
        for ends in pairwise([run.start, *found, run.stop]):
            cuts.append(Cut(range(*ends), _doubt(range(*ends), odds, trusts_sheets)))
    return cuts


def _between_sheets(signs: Sequence[Signs]) -> Iterator[range]:
    start = 0
    for at, one in enumerate(signs):
        if _is_sheet(one):
            if start < at:
                yield range(start, at)
            start = at + 1
        elif at and one.top is Top.BLANK and _is_sheet(signs[at - 1]):
            start = at + 1
    if start < len(signs):
        yield range(start, len(signs))


def _is_sheet(signs: Signs) -> bool:
    page = signs.frame.inside
    return page.is_separator or is_separator_text(page.text)


def _odds(signs: Sequence[Signs], run: range, least: float) -> Iterator[tuple[int, float]]:
    """For each page that may or may not begin an item."""
    item = OpenItem()
    for at in run:
        if at == run.start or signs[at].frame.inside.begins_document:
            item = OpenItem()
        else:
            ahead = signs[at + 1 : min(at + 1 + _PAGES_AHEAD, run.stop)]
            odds = sum(weight for _, weight in reasons(item, signs[at], ahead))
            if signs[at].top not in (*HEADS, Top.SLIP):
                odds = min(odds, _SURE - 1)  # Without a head of its own, it may yet be a part.
            if least and signs[at].top is not Top.OFFICIAL and not item.is_closed:
                odds = min(odds, least)  # The parts of one file may look quite unlike.
            yield at, odds
            if odds > least:
                item = OpenItem()
        item.add(signs[at])


def _doubt(pages: range, odds: dict[int, float], trusts_sheets: bool) -> Message | None:
    doubts = []
    if not trusts_sheets and odds.get(pages.start, _SURE) < _SURE:
        doubts.append(say("cut_may_continue", "it may belong to the item before it"))
    least = 0 if trusts_sheets else -_SURE
    if inner := [at for at in pages[1:] if odds[at] > least]:
        page = max(inner, key=odds.__getitem__) - pages.start + 1
        doubts.append(
            say("cut_may_be_missed", "another document may begin on its page {page}", page=page)
        )
    if not trusts_sheets and odds.get(pages.stop, _SURE) < _SURE:
        doubts.append(say("cut_may_be_early", "the next item may belong to it"))
    if not doubts:
        return None
    return say("doubtful_cut", "Check where it begins and ends: {cause}", cause=one_or_all(doubts))
