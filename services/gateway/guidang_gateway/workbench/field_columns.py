"""Which of the user's own columns gave which of a document's fields."""

from collections.abc import Iterable
from contextlib import suppress

from guidang_reader.catalogues.headers import Headers
from guidang_reader.catalogues.rows import STAND_INS
from guidang_shared.documents import Document
from guidang_shared.errors import BadInput
from guidang_shared.tables.own_columns import header_of, restore_cell
from guidang_shared.tables.reading import cell_text
from guidang_shared.tables.result_sheet import own_columns

_FIELDS = ("title", "doc_number", "author", "date", "category", "retention")
_DATE_PARTS = ["年", "月", "日"]

# Keys of `own_columns`: one, or three for a date in 年, 月 and 日.
Keys = tuple[str, ...]


class FieldColumns:
    """Any header may have been mapped, so the rows are asked: a field's column holds its value.

    Rows of one table answer together, since a row says nothing of a column that it leaves empty.
    """

    def __init__(self, documents: Iterable[Document]) -> None:
        self._documents = list(documents)
        self._known: dict[object, dict[str, Keys]] = {}

    def of(self, document: Document) -> dict[str, Keys]:
        if (table := _table_of(document)) not in self._known:
            rows = [other for other in self._documents if _table_of(other) == table]
            self._known[table] = _find_columns(rows)
        return self._known[table]


def _table_of(document: Document) -> object:
    source = document.source
    return source and (source.file, source.sheet), *own_columns(document)


def _find_columns(documents: list[Document]) -> dict[str, Keys]:
    keys = list(own_columns(documents[0]))
    headers = list(map(header_of, keys))
    usual: dict[str, int] = {}
    with suppress(BadInput):  # Two columns could be one field; the values will tell.
        usual = Headers().locate(headers)
    columns = list(zip(*map(_texts, documents), strict=True))
    ranked = []
    for field in _FIELDS:
        values = [getattr(document, field) for document in documents]
        scores = [_score(texts, values, at == usual.get(field)) for at, texts in enumerate(columns)]
        if scores and any(best := max(scores)) and scores.count(best) == 1:
            ranked.append((best, field, scores.index(best)))
    fields = {at: field for _, field, at in sorted(ranked)}
    return {
        field: tuple(keys[at : at + (3 if headers[at : at + 3] == _DATE_PARTS else 1)])
        for at, field in fields.items()
    }


def _texts(document: Document) -> list[str]:
    cells = map(restore_cell, own_columns(document).values())
    return ["" if cell is None else cell_text(cell) for cell in cells]


def _score(texts: tuple[str, ...], values: list[str | None], is_usual: bool) -> tuple[int, bool]:
    """In how many rows a column holds the field. A tie goes to the field's usual header."""
    held = sum(
        text == value.strip() or (is_usual and text in STAND_INS)
        for text, value in zip(texts, values, strict=True)
        if value and text
    )
    return held, is_usual
