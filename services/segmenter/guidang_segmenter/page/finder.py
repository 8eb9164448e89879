"""Puts together what the routing slip, the head and the signature each say."""

import re

from guidang_segmenter.page.head import HEAD_CHARS, Head, read_head
from guidang_segmenter.page.issuers import JOINT, is_damaged_copy
from guidang_segmenter.page.labels import is_routing_slip, labelled_fields
from guidang_segmenter.page.signature import Signature, find_signature
from guidang_shared.normalise import fold, normalise
from guidang_shared.records import Fields

_SLIP_HEADING_CHARS = 120
_TAIL_CHARS = 600
_SLIP_END = re.compile(r"\f|\n(?=.{2,40}文 *件 *\n)")


def find_fields(body: str) -> Fields:
    """The fields that the text shows as its own. One that it does not show is None."""
    body = body.lstrip()
    slip, start = _routing_slip(body)
    head = read_head(fold(body[start : start + HEAD_CHARS]))
    signature = _signature(body[start:], head)
    printed = Fields(
        head.title,
        head.number and str(head.number),
        _issuer(signature and signature.issuer, head.issuer),
        signature.date if signature else head.labelled.date or head.date,
    )
    sources = (printed, head.labelled, slip)
    return Fields(
        *(
            next(filter(None, (getattr(source, name) for source in sources)), None)
            for name in Fields.__struct_fields__
        )
    )


def _routing_slip(body: str) -> tuple[Fields, int]:
    """What a slip in front of the document says, and where the document begins."""
    if not is_routing_slip(normalise(body[:_SLIP_HEADING_CHARS])):
        return Fields(), 0
    found = _SLIP_END.search(body, 0, HEAD_CHARS)
    end = found.end() if found else len(body)
    return labelled_fields(normalise(body[: min(end, HEAD_CHARS)]), on_slip=True), end


def _signature(body: str, head: Head) -> Signature | None:
    """An official document may have attachments after its signature; any other ends with it."""
    if not head.is_official and len(body) > _TAIL_CHARS:
        return find_signature(fold(body[-_TAIL_CHARS:]), 0, None)
    text = fold(body)
    start = text.find(head.body_opening[:40]) if head.body_opening else 0
    return find_signature(text, max(start, 0), head.number and head.number.year)


def _issuer(signed: str | None, printed: str | None) -> str | None:
    if not signed or not printed:
        return signed or printed
    # Seals cover some of several signatures, and the masthead lists them all.
    if set(signed.split(JOINT)) <= set(printed.split(JOINT)) or is_damaged_copy(signed, printed):
        return printed
    return signed
