"""A scheme as sheets of rows, and back, with every mistake located."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from guidang_shared.errors import BadInput
from guidang_shared.scheme import entries
from guidang_shared.scheme.categories import Categories
from guidang_shared.scheme.check import find_faults
from guidang_shared.scheme.layout import LAYOUTS, Mistake, Row, Rows, find_layout, labelled_rows
from guidang_shared.scheme.parts import Category, Period, Scheme
from guidang_shared.scheme.periods import Periods, period_code

Sheets = Mapping[str, Rows]
_Entry = TypeVar("_Entry")


class SchemeMistakes(BadInput):
    """All that is wrong with a scheme's sheets."""

    def __init__(self, mistakes: Sequence[Mistake]) -> None:
        count = f"{len(mistakes)} mistake{'s' if len(mistakes) > 1 else ''}"
        super().__init__("\n  ".join([f"The scheme has {count}:", *map(str, mistakes)]))
        self.mistakes = list(mistakes)


def scheme_to_sheets(scheme: Scheme) -> dict[str, list[list[str | int]]]:
    """Each sheet under its Chinese name, the header first."""
    rows = entries.cells_of(scheme)
    return {
        layout.names[0]: [[column.headers[0] for column in layout.columns], *rows[layout.part]]
        for layout in LAYOUTS
    }


def scheme_from_sheets(
    sheets: Sheets, found: Sequence[Mistake] = (), base: Sequence[Category] = ()
) -> Scheme:
    """Read and check the sheets. Raises SchemeMistakes with all that is wrong, `found` included.

    `base` holds the categories of the scheme that the sheets are an edit of.
    """
    reader = _Reader(sheets)
    reader.mistakes += found
    scheme = reader.scheme(base)
    for fault in find_faults(scheme):
        sheet = reader.sheet_names[fault.part]
        row = None if fault.index is None else reader.row_numbers[fault.part][fault.index]
        reader.mistakes.append(Mistake(sheet, row, fault.message))
    if reader.mistakes:
        raise SchemeMistakes(sorted(reader.mistakes, key=lambda m: (m.sheet, m.row or 0)))
    return scheme


class _Reader:
    def __init__(self, sheets: Sheets) -> None:
        self.mistakes: list[Mistake] = []
        self.sheet_names = {layout.part: layout.names[0] for layout in LAYOUTS}
        self.row_numbers: dict[str, list[int]] = {}
        self._rows: dict[str, list[tuple[int, Row]]] = {}
        for name, rows in sheets.items():
            layout = find_layout(name)
            if layout and layout.part not in self._rows:
                self.sheet_names[layout.part] = name
                self._rows[layout.part] = list(labelled_rows(layout, name, rows, self.mistakes))
            elif layout:
                message = f"the sheet repeats {self.sheet_names[layout.part]}"
                self.mistakes.append(Mistake(name, None, message))
            elif not name.startswith("_") and any(map(any, rows)):
                known = ", ".join(layout.names[0] for layout in LAYOUTS)
                message = f"not one of {known}; begin its name with _ to have it skipped"
                self.mistakes.append(Mistake(name, None, message))

    def scheme(self, base: Sequence[Category]) -> Scheme:
        categories = entries.categories(self._read("categories", Row), base)
        periods = self._read("periods", entries.period) or self._periods_in_use()
        references = entries.References(Categories(categories, base), periods)
        about: dict[str, Any] = dict(self._read("about", entries.about))
        return Scheme(
            **about,
            categories=categories,
            periods=periods,
            terms=self._read("terms", partial(references.term, "term")),
            authors=self._read("authors", partial(references.term, "author")),
            number_codes=self._read("number_codes", partial(references.term, "code")),
            variants=self._read("variants", entries.variant),
            stop_words=self._read("stop_words", entries.word),
            outside_terms=self._read("outside_terms", entries.word),
            clauses=self._read("clauses", references.clause),
            lasting_terms=self._read("lasting_terms", entries.word),
            organisations=self._read("organisations", entries.organisation),
            examples=self._read("examples", references.example),
        )

    def _read(self, part: str, parse: Callable[[Row], _Entry]) -> tuple[_Entry, ...]:
        found, self.row_numbers[part] = [], []
        for number, row in self._rows.get(part, ()):
            try:
                found.append(parse(row))
                self.row_numbers[part].append(number)
            except BadInput as error:
                self.mistakes.append(Mistake(self.sheet_names[part], number, str(error)))
        return tuple(found)

    def _periods_in_use(self) -> tuple[Period, ...]:
        """Without a sheet of periods, the standard ones that clauses and examples name."""
        rows = (*self._rows.get("clauses", ()), *self._rows.get("examples", ()))
        return Periods().including(filter(None, (period_code(row["period"]) for _, row in rows)))
