"""A scheme as sheets of rows, and back, with every mistake located."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from guidang_shared.errors import BadInput
from guidang_shared.scheme.check import find_faults
from guidang_shared.scheme.layout import LAYOUTS, Layout, Mistake, Rows, find_layout, labelled_rows
from guidang_shared.scheme.parts import (
    DECISIVE,
    FORMAT,
    Category,
    Clause,
    Example,
    Organisation,
    Origin,
    Period,
    Scheme,
    Term,
    Variant,
    category_spellings,
)
from guidang_shared.scheme.periods import Periods, period_code, standard_period
from guidang_shared.text.normalise import normalise_line

Sheets = Mapping[str, Rows]
_Row = dict[str, str]

_ORIGIN_NAMES: dict[Origin, str] = {"own": "本单位", "superior": "上级", "other": "其他"}
_ORIGINS = {name: origin for origin, chinese in _ORIGIN_NAMES.items() for name in (origin, chinese)}
_WEIGHTS = {"1": 1, "2": 2, "3": 3} | dict.fromkeys(("决定", "决定性", "decisive", "g"), DECISIVE)
_ABOUT = {"format": "格式版本", "name": "名称", "note": "说明"}
_ALTERNATIVE = re.compile(r"\s*[|｜]\s*")
_LIST_SEPARATOR = re.compile(r"[\s、，,；;]+")


class SchemeMistakes(BadInput):
    """All that is wrong with a scheme's sheets."""

    def __init__(self, mistakes: Sequence[Mistake]) -> None:
        count = f"{len(mistakes)} mistake{'s' if len(mistakes) > 1 else ''}"
        super().__init__("\n  ".join([f"The scheme has {count}:", *map(str, mistakes)]))
        self.mistakes = list(mistakes)


def scheme_to_sheets(scheme: Scheme) -> dict[str, list[list[str | int]]]:
    """Each sheet under its Chinese name, the header first."""

    def weighted(terms: Sequence[Term]) -> list[list[Any]]:
        return [[t.text, t.category, "决定" if t.weight == DECISIVE else t.weight] for t in terms]

    rows: dict[str, list[list[Any]]] = {
        "about": [[name, getattr(scheme, key)] for key, name in _ABOUT.items()],
        "categories": [[c.name, c.code, c.description] for c in scheme.categories],
        "periods": [
            [p.code, p.name, p.rank, p.years or "", "、".join(p.spellings)] for p in scheme.periods
        ],
        "terms": weighted(scheme.terms),
        "variants": [[variant.text, variant.standard] for variant in scheme.variants],
        "stop_words": [[word] for word in scheme.stop_words],
        "outside_terms": [[word] for word in scheme.outside_terms],
        "authors": weighted(scheme.authors),
        "number_codes": weighted(scheme.number_codes),
        "clauses": [
            [c.id, c.wording, c.period, c.category or "", "、".join(c.all_of), "、".join(c.any_of),
             "、".join(c.none_of), _ORIGIN_NAMES[c.origin] if c.origin else ""]
            for c in scheme.clauses
        ],
        "lasting_terms": [[word] for word in scheme.lasting_terms],
        "organisations": [[o.name, _ORIGIN_NAMES[o.origin]] for o in scheme.organisations],
        "examples": [[e.title, e.category, e.period or ""] for e in scheme.examples],
    }  # fmt: skip
    return {
        layout.names[0]: [[column.headers[0] for column in layout.columns], *rows[layout.part]]
        for layout in LAYOUTS
    }


def scheme_from_sheets(sheets: Sheets, found: Sequence[Mistake] = ()) -> Scheme:
    """Read and check the sheets. Raises SchemeMistakes with all that is wrong, `found` included."""
    reader = _Reader(sheets)
    reader.mistakes += found
    scheme = reader.scheme()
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
        self._rows: dict[str, list[tuple[int, _Row]]] = {}
        for name, rows in sheets.items():
            layout = find_layout(name)
            if layout and layout.part not in self._rows:
                self._take(layout, name, rows)
            elif layout:
                message = f"the sheet repeats {self.sheet_names[layout.part]}"
                self.mistakes.append(Mistake(name, None, message))
            elif not name.startswith("_") and any(map(any, rows)):
                known = ", ".join(layout.names[0] for layout in LAYOUTS)
                message = f"not one of {known}; begin its name with _ to have it skipped"
                self.mistakes.append(Mistake(name, None, message))

    def scheme(self) -> Scheme:
        categories = self._read("categories", lambda row: Category(**row))
        self._categories = category_spellings(categories)
        periods = self._read("periods", _period) or self._periods_in_use()
        self._periods = Periods(periods)
        return Scheme(
            **dict(self._read("about", _about)),
            categories=categories,
            periods=periods,
            terms=self._read("terms", lambda row: self._term(row["term"], row)),
            authors=self._read("authors", lambda row: self._term(row["author"], row)),
            number_codes=self._read("number_codes", lambda row: self._term(row["code"], row)),
            variants=self._read("variants", _variant),
            stop_words=self._read("stop_words", lambda row: _word(row["stop_word"])),
            outside_terms=self._read("outside_terms", lambda row: _word(row["outside_term"])),
            clauses=self._read("clauses", self._clause),
            lasting_terms=self._read("lasting_terms", lambda row: _word(row["lasting_term"])),
            organisations=self._read("organisations", _organisation),
            examples=self._read("examples", self._example),
        )

    def _take(self, layout: Layout, name: str, rows: Rows) -> None:
        self.sheet_names[layout.part] = name
        self._rows[layout.part] = list(labelled_rows(layout, name, rows, self.mistakes))

    def _read(self, part: str, parse: Callable[[_Row], Any]) -> tuple[Any, ...]:
        entries, self.row_numbers[part] = [], []
        for number, row in self._rows.get(part, ()):
            try:
                entries.append(parse(row))
                self.row_numbers[part].append(number)
            except BadInput as error:
                self.mistakes.append(Mistake(self.sheet_names[part], number, str(error)))
        return tuple(entries)

    def _periods_in_use(self) -> tuple[Period, ...]:
        """Without a sheet of periods, the standard ones that clauses and examples name."""
        rows = (*self._rows.get("clauses", ()), *self._rows.get("examples", ()))
        return Periods().including(filter(None, (period_code(row["period"]) for _, row in rows)))

    def _category(self, row: _Row) -> str:
        return self._categories.get(row["category"].casefold(), row["category"])

    def _period(self, row: _Row) -> str:
        period = self._periods.read(row["period"])
        return period.code if period else row["period"]

    def _term(self, text: str, row: _Row) -> Term:
        # The checker reports the 0, and the term's variants do not become mistakes as well.
        weight = _WEIGHTS.get(normalise_line(row["weight"]).casefold().removesuffix(".0"), 0)
        return Term(_word(text), self._category(row), weight)

    def _clause(self, row: _Row) -> Clause:
        all_of, any_of, none_of = (_terms(row[key]) for key in ("all_of", "any_of", "none_of"))
        origin = _origin(row["origin"]) if row["origin"] else None
        category, period = self._category(row) or None, self._period(row)
        return Clause(row["id"], period, category, all_of, any_of, none_of, origin, row["wording"])

    def _example(self, row: _Row) -> Example:
        return Example(row["title"], self._category(row), self._period(row) or None)


def _about(row: _Row) -> tuple[str, str | int]:
    for key, name in _ABOUT.items():
        if row["item"].casefold() in (key, name):
            return key, _number(row["value"] or str(FORMAT), name) if key == "format" else row[
                "value"
            ]
    raise BadInput(f"{row['item']} is not one of {', '.join(_ABOUT.values())}")


def _period(row: _Row) -> Period:
    code = period_code(row["name"]) or period_code(row["code"])
    standard = standard_period(code) if code else Period("", "", 0)
    years = _number(row["years"].removesuffix("年"), "年限") if row["years"] else standard.years
    rank = _number(row["rank"], "等级") if row["rank"] else years or standard.rank
    if not rank and not row["rank"]:
        raise BadInput(f"{row['code']} is no standard period, so it needs 等级 or 年限")
    spellings = tuple(filter(None, _LIST_SEPARATOR.split(row["spellings"])))
    return Period(row["code"], row["name"] or standard.name or row["code"], rank, years, spellings)


def _variant(row: _Row) -> Variant:
    return Variant(_word(row["variant"]), _word(row["term"]))


def _organisation(row: _Row) -> Organisation:
    return Organisation(_word(row["name"]), _origin(row["origin"]))


def _origin(text: str) -> Origin:
    if text.casefold() not in _ORIGINS:
        raise BadInput(f"来源 is {text}; it must be one of {', '.join(_ORIGINS)}")
    return _ORIGINS[text.casefold()]


def _word(text: str) -> str:
    if re.search(r"[、，,；;\t\n]", text):
        raise BadInput(f"{text!r} looks like several terms; give each a row of its own")
    return normalise_line(text)


def _terms(text: str) -> tuple[str, ...]:
    entries = _LIST_SEPARATOR.split(_ALTERNATIVE.sub("|", text))
    return tuple(normalise_line(entry) for entry in entries if entry)


def _number(text: str, column: str) -> int:
    if not re.fullmatch(r"\d{1,6}(\.0+)?", text):
        raise BadInput(f"{column} is {text}; it must be a whole number")
    return int(text.partition(".")[0])
