"""Where a sheet's header stands, among title rows and merged cells."""

import re
from itertools import zip_longest
from typing import NamedTuple

from guidang_reader.catalogues.cells import (
    heads_figures,
    is_date,
    is_like_a_header,
    is_like_a_heading,
    is_like_a_record,
    is_like_data,
    names_a_document,
)
from guidang_reader.catalogues.headers import CONTENT_FIELDS, Headers, no_header

HEADER_WITHIN_ROWS = 50
# Further down, one known word alone is more likely a cell than a header.
_LONE_HEADER_WITHIN_ROWS = 10

Rows = list[list[str]]


class Header(NamedTuple):
    """`rows` are those that it takes up: none, one or two. `fields` gives each field's column."""

    names: list[str]
    fields: dict[str, int]
    rows: range


def find_header(rows: Rows, headers: Headers) -> Header:
    rows = rows[:HEADER_WITHIN_ROWS]
    is_mapped = any(map(headers.mapping.get, CONTENT_FIELDS))
    at = _known_header(rows, headers, is_mapped)
    if at is None:
        likely = likely_header(rows, headers)
        if not is_mapped:
            raise no_header(likely)
        at = rows.index(likely)
        if not is_like_a_header(likely, rows[at + 1 :]):
            return without_header(rows, headers)
    return header_at(rows, at, headers)


def has_header(rows: Rows, headers: Headers) -> bool:
    return _known_header(rows[:HEADER_WITHIN_ROWS], headers, is_mapped=False) is not None


def header_at(rows: Rows, at: int, headers: Headers) -> Header:
    names, start, stop = rows[at], at, at + 1
    if at and len(headers.fields_in(rows[at - 1])) > 1:
        names, start = _overlaid(names, rows[at - 1]), at - 1
    if stop < len(rows) and _is_subheader(rows[stop], names, headers):
        names, stop = _overlaid(rows[stop], names), stop + 1
    return Header(names, headers.locate(names), range(start, stop))


def without_header(rows: Rows, headers: Headers) -> Header:
    """A column is then named by its letter, or by the cell that tops it."""
    blank = [""] * max(map(len, rows))
    likely = likely_header(rows, headers)
    top = likely + blank[len(likely) :]
    return Header(blank, headers.locate_in_data(top), range(0))


def likely_header(rows: Rows, headers: Headers) -> list[str]:
    return max(rows, key=lambda row: (len(headers.fields_in(row)), sum(map(bool, row))))


def _known_header(rows: Rows, headers: Headers, is_mapped: bool) -> int | None:
    found = [headers.fields_in(row) for row in rows]
    candidates = [
        at for at, fields in enumerate(found)
        if (len(fields) > 1 and (is_mapped or fields & CONTENT_FIELDS))
        or (fields & CONTENT_FIELDS and at < _LONE_HEADER_WITHIN_ROWS)
        if _can_be_header(rows, at, headers)
    ]  # fmt: skip
    if not candidates:
        return None
    # A form above the table may have a label such as 标题 too.
    first = last = candidates[0]
    while last < min(first + 5, len(rows) - 1) and not is_like_a_record(rows[last + 1]):
        last += 1
    return max((at for at in candidates if at <= last), key=lambda at: len(found[at]))


def _can_be_header(rows: Rows, at: int, headers: Headers) -> bool:
    """Not a document with a cell such as 正文, nor a form whose labels run down a column."""
    row, standard = rows[at], Headers()
    if len(standard.fields_in(row)) > 1:
        return True
    if any(map(names_a_document, row)):
        return False
    column, cell = next(pair for pair in enumerate(row) if headers.is_header(pair[1]))
    if not standard.fields_in(row):
        has_data = any(map(is_like_data, row))
        return not has_data or is_like_a_heading(cell) or heads_figures(row, rows[at + 1 :])
    if "title" not in standard.fields_in(row) and any(map(is_date, row)):
        return False
    near = [other[column] for other in rows[max(at - 3, 0) : at + 4] if column < len(other)]
    return len(standard.fields_in(near)) < 3


def _is_subheader(row: list[str], header: list[str], headers: Headers) -> bool:
    """Such as 起 and 止 under 页号. The cells under the other headers are merged or empty."""
    mapped = headers.lettered_columns(header)
    own = [
        (cell, name, column in mapped)
        for column, (cell, name) in enumerate(zip(row, header, strict=False))
        if cell and cell != name
    ]
    return any(not name for _, name, _ in own) and not any(
        is_mapped or len(cell) > 4 or re.search(r"\d", cell)
        or headers.field_of(name) in CONTENT_FIELDS
        for cell, name, is_mapped in own
    )  # fmt: skip


def _overlaid(lower: list[str], upper: list[str]) -> list[str]:
    """One header from two rows, whose merged cells fell apart when it was saved as CSV."""
    return [cell or name for cell, name in zip_longest(lower, upper, fillvalue="")]
