"""Ids that sort in input order.

An id is 18 characters that name the submission (time, then randomness, as in a ULID) and 8 hex
digits of position. Position 0 is the batch itself, and the n-th uploaded file's rows start at
`n << 20 | 1`. So a batch, a file or a run of documents is a range of ids and needs no index.
"""

import secrets
import time

ID_PATTERN = r"^[0-9A-Z]{18}[0-9A-F]{8}$"
SUBMISSION_CHARS = 18
MAX_ROWS = (1 << 20) - 1
MAX_FILES = 4_000

_CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def new_submission() -> str:
    """A fresh id at position 0."""
    number = (time.time_ns() // 1_000_000) << 40 | secrets.randbits(40)
    return "".join([_CROCKFORD[number >> shift & 31] for shift in range(85, -1, -5)]) + "00000000"


def at(any_id: str, position: int) -> str:
    return f"{any_id[:SUBMISSION_CHARS]}{position:08X}"


def position_of(any_id: str) -> int:
    return int(any_id[SUBMISSION_CHARS:], 16)


def shifted(any_id: str, offset: int) -> str:
    return at(any_id, position_of(any_id) + offset)


def run_of(first_id: str, count: int) -> list[str]:
    prefix, first = first_id[:SUBMISSION_CHARS], position_of(first_id)
    return [f"{prefix}{position:08X}" for position in range(first, first + count)]


def submission_range(any_id: str) -> tuple[str, str]:
    return at(any_id, 0), at(any_id, 0xFFFFFFFF)


def file_id(submission: str, index: int) -> str:
    """The id of an uploaded file, which is also the id of its first row."""
    return at(submission, index << 20 | 1)


def file_of(document_id: str) -> str:
    return file_id(document_id, position_of(document_id) >> 20)


def file_range(document_id: str) -> tuple[str, str]:
    first = file_of(document_id)
    return first, shifted(first, MAX_ROWS - 1)
