"""A result sheet read back, after a person has gone through it."""

from collections.abc import Iterator
from typing import NamedTuple

from guidang_shared.documents import Source
from guidang_shared.errors import BadInput
from guidang_shared.tables.reading import cell_text, read_sheets
from guidang_shared.tables.result_sheet import CATEGORY, FOUND, PERIOD, RECORD_ID, REVISION

_NEEDED = (RECORD_ID, CATEGORY, PERIOD)


class Reviewed(NamedTuple):
    """One row, spelt as it was typed. `fields` has the 识别 columns that are filled in."""

    id: str
    category: str | None
    period: str | None
    revision: str | None
    fields: dict[str, str]
    source: Source


def read_reviewed(data: bytes) -> Iterator[Reviewed]:
    """Columns may have been moved, and rows sorted or deleted. Rows with no id are passed over."""
    is_result_sheet = False
    for sheet in read_sheets(data, _NEEDED.__contains__):
        header: list[str] = []
        for number, cells in sheet.rows:
            texts = list(map(cell_text, cells))
            if all(name in texts for name in _NEEDED):
                header, is_result_sheet = texts, True
                continue
            # The last column of a name counts, in case the input was itself a result sheet.
            row = dict(zip(header, texts, strict=False))
            if row.get(RECORD_ID):
                yield Reviewed(
                    row[RECORD_ID],
                    row.get(CATEGORY) or None,
                    row.get(PERIOD) or None,
                    row.get(REVISION) or None,
                    {field: row[name] for name, field in FOUND.items() if row.get(name)},
                    Source(None, sheet.name, number),
                )
    if not is_result_sheet:
        raise BadInput(f"This is not a result sheet: it needs the columns {', '.join(_NEEDED)}")
