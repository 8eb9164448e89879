"""Dates that can be read but are probably wrong. They decide the due date and the 档号."""

import datetime

from guidang_shared.records import Doubt, Fields
from guidang_shared.text.dates import is_plausible
from guidang_shared.text.doc_numbers import parse_doc_number


def date_doubt(fields: Fields, today: datetime.date) -> Doubt | None:
    date, number = fields.date, fields.doc_number
    if not date:
        return None
    if not is_plausible(date, today):
        return implausible_date(date)
    if number and f"〔{date[:4]}〕" not in number and _contradicts(date, number):
        reason = f"The date {date} does not fit the year of the number {number}"
        return Doubt("fields", "date_against_number", reason)
    return None


def implausible_date(date: str) -> Doubt:
    reason = f"The date {date} is in the future, or too early for a document"
    return Doubt("fields", "implausible_date", reason)


def _contradicts(date: str, doc_number: str) -> bool:
    """A document may be dated in the year after its number's, or in the December before it."""
    number = parse_doc_number(doc_number)
    if not (number and number.year):
        return False
    years_later = int(date[:4]) - number.year
    return years_later not in (0, 1) and not (years_later == -1 and date[4:6] in ("12", "00"))
