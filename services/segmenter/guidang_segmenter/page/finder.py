"""Puts together what the routing slip, the head and the signature each say."""

import re

from msgspec.structs import astuple

from guidang_segmenter.page.head import HEAD_CHARS, Head, read_head
from guidang_segmenter.page.issuers import best_reading, may_be_same
from guidang_segmenter.page.labels import is_routing_slip, labelled_fields
from guidang_segmenter.page.signature import Signature, find_signature, may_have_date_line
from guidang_shared.normalise import fold, normalise
from guidang_shared.records import Fields

_SLIP_TOP_CHARS = 200
_PAST_FIRST_SENTENCE_CHARS = 100
_TAIL_CHARS = 600
_SIGNATURE_WITHIN_CHARS = 300_000
# The next page, a masthead, or a letterhead above a number and a title.
_SLIP_END = re.compile(
    r"\f|\n(?=.{2,40}文 *件\s*\n"
    r"|[^\n号]{2,30}\n\s*+.{1,12}\d{4}.{2,8}号\s++[^\n题]{0,30}关于)"
)
_FORWARDS = re.compile("转发|批转")
_UNSIGNED = Signature(None, None)


def find_fields(body: str) -> Fields:
    """The fields that the text shows as its own. One that it does not show is None."""
    body = body.lstrip()
    slip, start = _routing_slip(body)
    top, stop, rest = body[start : start + HEAD_CHARS].partition("。")
    head = read_head(fold(top + stop + rest[:_PAST_FIRST_SENTENCE_CHARS]))
    if not (
        head.is_official or head.title or head.issuer or may_have_date_line(body[-_TAIL_CHARS:])
    ):
        # Most news and other running text ends here, having cost little.
        return _merged(head.labelled, slip)
    signature = _signature(body[start:], head)
    if not signature or _signs_forwarded_paper(signature, head):
        signature = _UNSIGNED
    issuer = best_reading(signature.issuer, head.issuer)
    # A bare first line or a bare date may be anything; with an author they make a document.
    title = head.title or (head.heading if issuer else None)
    is_document = head.is_official or title or (issuer and signature.date)
    if not is_document:
        signature, issuer = _UNSIGNED, None
    number = str(head.number) if head.number else None
    printed = Fields(title, number, issuer, signature.date)
    return _merged(printed, head.labelled, Fields(date=head.date), slip)


def _merged(*sources: Fields) -> Fields:
    """Each field from the first source that has it."""
    by_field = zip(*map(astuple, sources), strict=True)
    return Fields(*(next(filter(None, values), None) for values in by_field))


def _routing_slip(body: str) -> tuple[Fields, int]:
    """What a slip in front of the document says, and where the document begins."""
    if not is_routing_slip(normalise(body[:_SLIP_TOP_CHARS])):
        return Fields(), 0
    found = _SLIP_END.search(body, 0, HEAD_CHARS)
    end = found.end() if found else len(body)
    return labelled_fields(normalise(body[: min(end, HEAD_CHARS)]), on_slip=True), end


def _signature(body: str, head: Head) -> Signature | None:
    """An official document may have attachments after its signature; any other ends with it."""
    if not head.is_official and len(body) > _TAIL_CHARS:
        return find_signature(fold(body[-_TAIL_CHARS:]), 0, None, head.issuer)
    text = fold(body[:_SIGNATURE_WITHIN_CHARS])
    start = max(text.find(head.body_opening[:40]), 0)
    return find_signature(text, start, head.number.year if head.number else None, head.issuer)


def _signs_forwarded_paper(signature: Signature, head: Head) -> bool:
    """With its own signature unreadable, a forwarding notice shows only the original's."""
    if not (signature.issuer and head.issuer and _FORWARDS.search(head.title or "")):
        return False
    return not may_be_same(signature.issuer, head.issuer)
