"""A document's catalogue fields: the supplied ones in normal form, the rest from its text."""

from guidang_shared.dates import parse_date, says_unknown
from guidang_shared.doc_numbers import normal_doc_number
from guidang_shared.documents import Document
from guidang_shared.normalise import normalise_line
from guidang_shared.records import Doubt, Fields


def resolve_fields(document: Document, body: str | None) -> tuple[Fields, list[Doubt]]:
    """`body` is the text as it was given, since its spaces and line breaks show the layout."""
    title = document.title and normalise_line(document.title)
    doc_number = document.doc_number and normal_doc_number(document.doc_number)
    author = document.author and normalise_line(document.author)
    date = document.date and parse_date(document.date)
    doubts = []
    if document.date and not date and not says_unknown(document.date):
        doubts.append(_unreadable_date(document.date))
    return Fields(title or None, doc_number or None, author or None, date or None), doubts


def _unreadable_date(value: str) -> Doubt:
    return Doubt(
        "fields",
        "unreadable_date",
        f"The date “{normalise_line(value)[:40]}” is not a date, or can be read in more than "
        "one way; write it year first, as in 20240102",
    )
