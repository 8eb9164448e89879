"""A document as it was given, to the normalised content that the methods read."""

from guidang_segmenter.fields import resolve_fields
from guidang_shared.documents import Document
from guidang_shared.learned.content import BODY_CHARS, Content
from guidang_shared.records import Doubt
from guidang_shared.text.normalise import normalise


def read_content(document: Document) -> tuple[Content, list[Doubt]]:
    """Raises BadInput for HTML past its limits."""
    if not document.html:
        fields, doubts = resolve_fields(document, document.text)
        return Content(fields, _opening(document.text) if document.text else ""), doubts

    from guidang_segmenter.html_parts import parse_html

    page = parse_html(document.html)
    body = document.text if document.text and not document.text.isspace() else page.text
    fields, doubts = resolve_fields(document, body, page.title)
    headings = _opening("\n".join([*page.headings, page.summary]))
    weighted = tuple((_opening(text), weight) for text, weight in page.weighted)
    return Content(fields, _opening(body), headings, weighted), doubts


def _opening(text: str) -> str:
    # OCR may put a space after every character, and normalising takes them out.
    text = text.lstrip()
    opening = normalise(text[:BODY_CHARS])
    if len(text) > BODY_CHARS and len(opening) < 0.9 * BODY_CHARS:
        opening = normalise(text[: 4 * BODY_CHARS])
    return opening[:BODY_CHARS].strip()
