"""CSV and TSV text to rows, whichever separator it was saved with."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from guidang_shared.errors import BadInput

_SEPARATORS = ",\t;|，；"
_NO_SEPARATOR = "\x1f"
_EXCEL_HINT = re.compile(r"sep=([^\r\n\"])\r?\n", re.I)
_SAMPLE_ROWS = 60
_SAMPLE_CHARS = 200_000

# A cell may hold a whole document; the limit on a document's size is checked later, by row.
csv.field_size_limit(2**31 - 1)


def split_rows(text: str, is_header: Callable[[str], bool] | None = None) -> Iterator[list[str]]:
    """Every row, empty ones too. `is_header` tells a known column name, to settle the separator."""
    if hint := _EXCEL_HINT.match(text):
        return _rows(text[hint.end() :], hint[1])
    samples = {
        separator: list(islice(_rows(text[:_SAMPLE_CHARS], separator), _SAMPLE_ROWS))
        for separator in _NO_SEPARATOR + _SEPARATORS
    }
    if is_header:
        known = {
            separator: max((sum(map(is_header, row)) for row in rows), default=0)
            for separator, rows in samples.items()
        }
        best = max(known, key=known.__getitem__)
        if known[best]:
            return _rows(text, best if known[best] > 1 else _beside_one_header(samples, is_header))
    return _rows(text, max(_SEPARATORS, key=lambda separator: _regularity(samples[separator])))


def _beside_one_header(
    samples: dict[str, list[list[str]]], is_header: Callable[[str], bool]
) -> str:
    """In a file of one column, a comma is part of the title."""

    def header_width(separator: str) -> int:
        return next((len(row) for row in samples[separator] if any(map(is_header, row))), 0)

    return max(samples, key=header_width)


def _regularity(rows: list[list[str]]) -> int:
    """How many rows agree on a width of two cells or more."""
    agreeing = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
    return agreeing if agreeing * 3 > sum(map(bool, rows)) else 0


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    """A stray quotation mark is taken as text, so that it cannot swallow the rows below it."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, strict=True)
    start = read_twice = 0
    while True:
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            read_twice += lines.tell() - start
            if read_twice > 20 * len(text):
                raise BadInput("The file's quotation marks do not pair up") from None
            lines.seek(start)
            row = [_unquoted(cell) for cell in lines.readline().rstrip("\r\n").split(separator)]
        start = lines.tell()
        yield row


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
