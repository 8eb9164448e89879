"""Reasons to distrust a short period.

A clause sees only its own words, so 食堂 would give ten years to a canteen's menu and to its sale
alike. The rest of the title has to be harmless too.
"""

import re

from ahocorasick_rs import AhoCorasick, MatchKind

from guidang_shared.records import Doubt
from guidang_shared.scheme.parts import FULL_VOCABULARY, Scheme
from guidang_shared.text.normalise import HAN, in_either_case

# A lone character between known words is nearly always an affix.
_WORD = re.compile(f"[{HAN}]{{2,}}")


class Caution:
    def __init__(self, scheme: Scheme) -> None:
        lasting = {cased for term in scheme.lasting_terms for cased in in_either_case(term)}
        self._lasting = AhoCorasick(lasting, MatchKind.LeftmostLongest)
        self._known = None
        # To a small dictionary most words are unknown, which says nothing of the document.
        if scheme.vocabulary_size >= FULL_VOCABULARY:
            self._known = AhoCorasick(_known_words(scheme), store_patterns=False)

    def doubt(self, title: str) -> Doubt | None:
        """Why this title should not get less than the longest period unless a person agrees."""
        if words := self._lasting.find_matches_as_strings(title):
            return _doubt("lasting_value", "may mean lasting value", words)
        if words := self._unknown_words(title):
            return _doubt("unknown_words", "is unknown to the scheme", words)
        return None

    def _unknown_words(self, title: str) -> list[str]:
        if self._known is None:
            return []
        rest = list(title)
        for _, start, end in self._known.find_matches_as_indexes(title, overlapping=True):
            rest[start:end] = " " * (end - start)
        return _WORD.findall("".join(rest))


def _known_words(scheme: Scheme) -> set[str]:
    entries = (entry for clause in scheme.clauses for entry in clause.all_of + clause.any_of)
    return {
        *(word.text for word in scheme.terms + scheme.authors),
        *(variant.text for variant in scheme.variants),
        *scheme.stop_words,
        *(organisation.name for organisation in scheme.organisations),
        *(word for entry in entries for word in entry.split("|")),
    }


def _doubt(code: str, finding: str, words: list[str]) -> Doubt:
    return Doubt("retention", code, f"{words[0]} {finding}, so the longest period stands for now")
