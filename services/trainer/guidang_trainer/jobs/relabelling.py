"""Labels that were given under one scheme, in the terms of its edited successor."""

from collections.abc import Iterable

from msgspec.structs import replace

from guidang_shared.documents import Document
from guidang_shared.learned.content import Example
from guidang_shared.scheme.parts import Scheme
from guidang_shared.scheme.periods import Periods


class Relabelling:
    """Whatever has a category that is gone is left out."""

    def __init__(self, old: Scheme, new: Scheme | None, uploaded: Iterable[Document]) -> None:
        """Without a new scheme, the categories are those of the uploaded documents."""
        self._categories: dict[str | None, str]
        if new is None:
            self._categories = {one.category: one.category for one in uploaded if one.category}
        else:
            # A category that keeps its code was renamed.
            by_code = {one.code: one.name for one in new.categories if one.code}
            self._categories = {
                c.name: by_code[c.code] for c in old.categories if c.code in by_code
            }
            self._categories.update((name, name) for name in new.category_names)
        # A period whose code has changed is found by its name.
        periods = Periods(new.periods if new else ())
        self._periods: dict[str | None, str] = {
            one.code: one.name for one in old.periods if not periods.read(one.code)
        }

    def examples(self, given: Iterable[Example]) -> list[Example]:
        return [
            replace(one, category=name, period=self._periods.get(one.period, one.period))
            for one in given
            if (name := self._categories.get(one.category))
        ]

    def documents(self, given: Iterable[Document]) -> list[Document]:
        return [
            replace(one, category=name, retention=self._periods.get(one.retention, one.retention))
            for one in given
            if (name := self._categories.get(one.category))
        ]
