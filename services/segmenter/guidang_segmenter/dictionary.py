"""Find a scheme's terms in a document by longest match (section 4 of the archive paper)."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ahocorasick_rs import AhoCorasick, MatchKind

from guidang_shared.evidence import TermEvidence
from guidang_shared.records import Fields
from guidang_shared.scheme import DECISIVE, Matches, Scheme, Term, Variant

# The 代字 is all that stands before the year or serial, less endings such as 字 and 发.
_NUMBER_CODE = re.compile(r"([^〔\[(\d]+?)(?:[字发函文第 ]|通知|明电)*(?:[〔\[(\d]|$)")
_NOT_CHINESE = re.compile(r"[^一-鿿]+")
_CACHED_NAMES = 4096


class _Vocabulary:
    """Words to look for, each with the dictionary entries that it stands for."""

    def __init__(
        self, terms: Iterable[Term], variants: Iterable[Variant], stop_words: Iterable[str]
    ) -> None:
        entries: dict[str, tuple[Term, ...]] = {}
        for term in terms:
            entries[term.text] = (*entries.get(term.text, ()), term)
        entries |= {variant.text: entries[variant.standard] for variant in variants}
        # Added last, so that a stop word wins against a term of the same length.
        entries |= dict.fromkeys(stop_words, ())
        # Latin letters come in either case (ISO, iso); folding the text could shift positions.
        self.entries = {
            cased: found
            for word, found in entries.items()
            for cased in (word.lower(), word.upper())
        } | entries
        self._found = [
            (found, len(_NOT_CHINESE.sub("", word))) for word, found in self.entries.items()
        ]
        self._matcher = AhoCorasick(self.entries, MatchKind.LeftmostLongest, store_patterns=False)

    def scan(self, text: str, field: str, offset: int = 0) -> tuple[list[TermEvidence], int]:
        """The entries in the text, and how many Chinese characters all known words cover."""
        evidence = []
        covered = 0
        for word, start, end in self._matcher.find_matches_as_indexes(text):
            found, characters = self._found[word]
            covered += characters
            for term in found:
                evidence.append(_evidence(term, field, offset + start, offset + end))
        return evidence, covered


class Dictionary:
    """A scheme's dictionaries, ready for matching. Make one for each snapshot."""

    def __init__(self, scheme: Scheme) -> None:
        self._subjects = _Vocabulary(scheme.terms, scheme.variants, scheme.stop_words)
        self._authors = _Vocabulary(scheme.authors, (), scheme.stop_words)
        self._codes = _Vocabulary(scheme.number_codes, (), scheme.stop_words)
        # A catalogue repeats a few authors and 代字 many times.
        self._match_author = lru_cache(_CACHED_NAMES)(self._scan_author)
        self._match_code = lru_cache(_CACHED_NAMES)(self._scan_code)

    def match(self, fields: Fields) -> Matches:
        """The entries in the title, the document number and the author, in that order."""
        terms: list[TermEvidence] = []
        coverage = 0.0
        if fields.title:
            terms, covered = self._subjects.scan(fields.title, "title")
            if covered:
                coverage = covered / len(_NOT_CHINESE.sub("", fields.title))
        if fields.doc_number and (code := _NUMBER_CODE.match(fields.doc_number)):
            terms += self._match_code(code[1])
        if fields.author:
            terms += self._match_author(fields.author)
        return Matches(terms, coverage)

    def with_keywords(self, matches: Matches, keywords: Sequence[str], body: str) -> Matches:
        """Add the entries among a body's keywords, each placed where it first occurs."""
        found = [
            term
            for keyword in keywords
            if (start := body.find(keyword)) >= 0
            for term in self._subjects.scan(keyword, "text", start)[0]
        ]
        return Matches(found + matches.terms, matches.coverage)

    def _scan_author(self, author: str) -> list[TermEvidence]:
        return self._authors.scan(author, "author")[0]

    def _scan_code(self, code: str) -> list[TermEvidence]:
        """A department's code ends the 代字; before it stands the organisation, as 安 in 安钢财."""
        for start in range(len(code)):
            found = self._codes.entries.get(code[start:])
            if found:
                return [_evidence(term, "doc_number", start, len(code)) for term in found]
            if found is not None:
                break
        return self._subjects.scan(code, "doc_number")[0]


def needs_keywords(matches: Matches) -> bool:
    """Whether the body has to be read. A 文号 names a department, which is not yet a subject."""
    return not matches.terms or matches.terms[0].field != "title"


def _evidence(term: Term, field: str, start: int, end: int) -> TermEvidence:
    return TermEvidence(
        term.text, field, start, end, term.category, term.weight, term.weight == DECISIVE
    )
