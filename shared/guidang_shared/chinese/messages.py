"""The server's English messages in Chinese, by the templates in `catalogue/`.

Messages are raised, stored and served in English, so a finished one is matched back to its
template. Where several fit, the one that accounts for most of the English wins.

A key is the English as the source writes it, with {} for each variable part. In the Chinese, {0}
is the first part as it stands, {0:number} matches only digits, and {0:cause}, {0:word}, {0:list}
and {0:headers} are translated by the table of that name. A cause is any whole message.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

PLACEHOLDER = re.compile(r"\{(\d)(?::(\w+))?\}")
_NUMBER = re.compile(r"[\d,]+")
_JOINT = "; "
# These bound the passes over a message, so that the time is linear in its length.
_MAX_JOINTS = 6
_MAX_DEPTH = 4


class _Template(NamedTuple):
    literals: list[str]
    chinese: str


class _Reading(NamedTuple):
    """`known` counts the characters of English that templates account for."""

    known: int
    text: str


def in_chinese(message: str) -> str:
    """An unknown message stays as it is, and so does the user's text inside a known one."""
    # A semicolon may join two messages, or belong to one.
    pieces = message.split(_JOINT, _MAX_JOINTS)
    best: list[_Reading] = []  # Of the first piece, the first two, and so on.
    for end in range(1, len(pieces) + 1):
        readings = [_read(_JOINT.join(pieces[:end]), "cause")]
        for start, head in enumerate(best, 1):
            if head.known and (tail := _read(_JOINT.join(pieces[start:end]), "cause")).known:
                text = f"{head.text.removesuffix('。')}；{tail.text}"
                readings.append(_Reading(head.known + tail.known, text))
        best.append(max(readings, key=lambda reading: reading.known))
    return best[-1].text


def read_catalogue() -> dict[str, dict[str, str]]:
    """The tables of all the files, merged."""
    catalogue: dict[str, dict[str, str]] = {}
    for file in sorted(files("guidang_shared.chinese").joinpath("catalogue").iterdir(), key=str):
        for name, entries in tomllib.loads(file.read_text("utf-8")).items():
            catalogue.setdefault(name, {}).update(entries)
    return catalogue


@cache
def _tables() -> dict[str, list[_Template]]:
    catalogue = read_catalogue()
    catalogue["cause"] |= catalogue.pop("assembled")
    return {
        name: [_Template(english.split("{}"), chinese) for english, chinese in entries.items()]
        for name, entries in catalogue.items()
    }


def _read(text: str, table: str, depth: int = 0) -> _Reading:
    best = _Reading(0, text)
    for template in _tables()[table] if depth <= _MAX_DEPTH else ():
        if (parts := _variable_parts(text, template.literals)) is not None:
            reading = _fill(template, parts, depth)
            if reading and reading.known > best.known:
                best = reading
    return best


def _variable_parts(text: str, literals: list[str]) -> list[str] | None:
    """What stands between the literals, found in one pass; None if the text does not fit."""
    if not text.startswith(literals[0]) or not text.endswith(literals[-1]):
        return None
    if len(literals) == 1:
        return [] if text == literals[0] else None
    parts, start, end = [], len(literals[0]), len(text) - len(literals[-1])
    for literal in literals[1:-1]:
        if (found := text.find(literal, start, end)) < 0:
            return None
        parts.append(text[start:found])
        start = found + len(literal)
    return [*parts, text[start:end]] if start <= end else None


def _fill(template: _Template, parts: list[str], depth: int) -> _Reading | None:
    known = sum(map(len, template.literals))
    for place, kind in PLACEHOLDER.findall(template.chinese):
        at = int(place)
        if kind == "number":
            if not _NUMBER.fullmatch(parts[at]):
                return None
        elif kind:
            more, parts[at] = _read(parts[at], kind, depth + 1)
            known += more
    return _Reading(known, PLACEHOLDER.sub(lambda found: parts[int(found[1])], template.chinese))
