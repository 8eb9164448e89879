"""Where a sheet's header stands, among title rows and merged cells."""

import re
from itertools import zip_longest

from guidang_reader.catalogues.headers import CONTENT_FIELDS, Headers, no_header

HEADER_WITHIN_ROWS = 50
# Further down, one known word alone is more likely a cell than a header.
_LONE_HEADER_WITHIN_ROWS = 10


def find_header(rows: list[list[str]], headers: Headers) -> tuple[list[str], int]:
    """The header, and how many of `rows` it and the title rows take up."""
    found = [headers.fields_in(row) for row in rows]
    is_mapped = any(map(headers.mapping.get, CONTENT_FIELDS))
    candidates = [
        at for at, fields in enumerate(found)
        if (fields & CONTENT_FIELDS and at < _LONE_HEADER_WITHIN_ROWS)
        or (len(fields) > 1 and (is_mapped or fields & CONTENT_FIELDS))
    ]  # fmt: skip
    if not candidates:
        if not is_mapped:
            raise no_header(likely_header(rows, headers))
        headers.locate(likely_header(rows, headers))  # Only letters can stand with no header.
        return [""] * max(map(len, rows)), 0
    # A form above the table may have a label such as 标题 too.
    at = max((at for at in candidates if at <= candidates[0] + 5), key=lambda at: len(found[at]))
    header = rows[at]
    if at and len(found[at - 1]) > 1:
        header = _overlaid(header, rows[at - 1])
    if at + 1 < len(rows) and _is_subheader(rows[at + 1], header, headers):
        return _overlaid(rows[at + 1], header), at + 2
    return header, at + 1


def likely_header(rows: list[list[str]], headers: Headers) -> list[str]:
    return max(rows, key=lambda row: (len(headers.fields_in(row)), sum(map(bool, row))))


def _is_subheader(row: list[str], header: list[str], headers: Headers) -> bool:
    """Such as 起 and 止 under 页号. The cells under the other headers are merged or empty."""
    own = [(cell, name) for cell, name in zip(row, header, strict=False) if cell and cell != name]
    return any(not name for _, name in own) and not any(
        len(cell) > 4 or re.search(r"\d", cell) or headers.field_of(name) in CONTENT_FIELDS
        for cell, name in own
    )


def _overlaid(lower: list[str], upper: list[str]) -> list[str]:
    """One header from two rows, whose merged cells fell apart when it was saved as CSV."""
    return [cell or name for cell, name in zip_longest(lower, upper, fillvalue="")]
