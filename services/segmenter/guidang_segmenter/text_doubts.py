"""Whether a text is one whole document, as its record supposes."""

from guidang_segmenter.page.further_documents import find_further
from guidang_segmenter.page.title_lists import is_title_list
from guidang_shared.records import Doubt
from guidang_shared.text.unread_pages import unread_count

_LIST_OF_TITLES = Doubt(
    "fields",
    "list_of_titles",
    "The text looks like a list of titles; for a record of each, send it as a text file with the "
    "line 题名 on top and a title on each line below",
)


def first_document(body: str, has_title: bool) -> tuple[str, list[Doubt]]:
    """The text of the document that it opens with. A list that was given a title is a document."""
    if not has_title and is_title_list(body):
        return body, [_LIST_OF_TITLES]
    if further := find_further(body):
        reason = (
            f"The text seems to hold several documents, of which the second is “{further.name}”; "
            "send each as a file of its own, or give this the longest of their periods"
        )
        return body[: further.start], [Doubt("fields", "several_documents", reason)]
    if count := unread_count(body):
        reason = f"{count} pages of the scan were not read, and may hold other documents"
        return body, [Doubt("fields", "unread_pages", reason)]
    return body, []
