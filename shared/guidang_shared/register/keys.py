"""Numbers that stand for texts in the register. They are stored, so they never change."""

import hashlib
from functools import lru_cache

from guidang_shared.documents import Document
from guidang_shared.records import Fields


def text_key(*parts: str | None) -> int:
    """62 bits, which leaves room in a BIGINT to add a row's number."""
    joined = "\x1f".join([part or "" for part in parts]).encode()
    return int.from_bytes(hashlib.blake2b(joined, digest_size=8).digest()) >> 2


def fields_key(fields: Fields) -> int | None:
    """None without a title or a number, since an author and a date name no document."""
    if fields.title or fields.doc_number:
        return text_key(fields.title, fields.doc_number, fields.author, fields.date)
    return None


def content_key(document: Document) -> int | None:
    """For the same place in the same file, or the same posted text under the same fields."""
    if document.file_digest and (source := document.source):
        # A sheet's keys run in order, which keeps their index as cheap to write as its table.
        return _sheet_key(document.file_digest, source.sheet) + (source.row or 0)
    if document.text or document.html:
        given = document.title, document.doc_number, document.author, document.date
        return text_key(*given, document.text, document.html)
    return None


_sheet_key = lru_cache(maxsize=64)(text_key)
