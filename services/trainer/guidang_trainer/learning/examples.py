"""Labelled documents to examples, with a word to the user about whatever is odd in them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from guidang_segmenter.contents import read_content
from guidang_shared.documents import Document
from guidang_shared.errors import BadInput
from guidang_shared.learned.content import Content, Example
from guidang_shared.scheme.categories import Categories
from guidang_shared.scheme.category_ids import identify
from guidang_shared.scheme.check import check_scheme
from guidang_shared.scheme.parts import Category, Scheme
from guidang_shared.scheme.periods import Periods
from guidang_shared.text.normalise import normalise_line

MAX_CATEGORIES = 1_000
FEW_EXAMPLES = 5
_LISTED = 5


class Prepared(NamedTuple):
    """`places` says where each example stood among those given."""

    scheme: Scheme
    examples: list[Example]
    places: list[int]
    notes: list[str]


def prepare(scheme: Scheme | None, given: Sequence[Document | Example]) -> Prepared:
    """Without a scheme, the labels make one."""
    labels = {label: normalise_line(label) for label in {one.category or "" for one in given}}
    scheme = scheme or scheme_from_labels(given)
    names = _category_names(scheme, labels)
    periods = Periods(scheme.periods)
    examples, places = [], []
    left_out: Counter[str] = Counter()
    unread_periods: Counter[str] = Counter()
    for place, one in enumerate(given):
        if not (category := names.get(one.category or "")):
            left_out["no category"] += 1
        elif not (content := _content_of(one)):
            left_out["no text that can be read"] += 1
        else:
            spelling = ((one.period if isinstance(one, Example) else one.retention) or "").strip()
            period = periods.read(spelling) if spelling else None
            if spelling and not period:
                unread_periods[spelling] += 1
            examples.append(Example(content, category, period.code if period else None, one.id))
            places.append(place)
    if given and not examples:
        raise BadInput(f"No row can be learned from: they have {' or '.join(left_out)}")
    used = {example.period for example in examples if example.period}
    scheme = replace(scheme, periods=periods.including(used)) if used else scheme
    check_scheme(scheme)

    notes = [f"Rows left out for having {cause}: {count:,}." for cause, count in left_out.items()]
    if unread_periods:
        notes.append(
            f"Rows whose period is not understood, used for their category only: "
            f"{unread_periods.total():,} ({listed(unread_periods)}). "
            "Add these spellings to the scheme's periods."
        )
    notes += _notes_on_repeats(examples) + _notes_on_sizes(scheme, examples)
    return Prepared(scheme, examples, places, notes)


def repeats(examples: list[Example]) -> Iterable[list[int]]:
    """The examples' places, in groups that every method reads alike: dates and serials aside."""
    places: defaultdict[object, list[int]] = defaultdict(list)
    for place, example in enumerate(examples):
        fields = example.content.fields
        code = (fields.doc_number or "").partition("〔")[0]
        places[fields.title, fields.author, code, example.content.body].append(place)
    return places.values()


def listed(names: Iterable[str]) -> str:
    shown = list(names)
    more = f" and {len(shown) - _LISTED:,} more" if len(shown) > _LISTED else ""
    return ", ".join(shown[:_LISTED]) + more


def scheme_from_labels(
    given: Iterable[Document | Example], base: Sequence[Category] = ()
) -> Scheme:
    """A category that `base` has under the same name keeps its id."""
    labels = {one.category or "" for one in given}
    names: dict[str, str] = {}
    for name in sorted(set(map(normalise_line, labels)) - {""}):
        names.setdefault(name.casefold(), name)
    if not names:
        raise BadInput("There is nothing to learn from: give rows with a category, or a scheme")
    if len(names) > MAX_CATEGORIES:
        raise BadInput(
            f"The rows have {len(names):,} different categories, and the limit is "
            f"{MAX_CATEGORIES:,}; check that the right column is read as the category"
        )
    categories = list(map(Category, names.values()))
    return Scheme(categories=identify(categories, [""] * len(categories), base))


def _category_names(scheme: Scheme, labels: dict[str, str]) -> dict[str, str | None]:
    """Each label as it is written, to the scheme's name for it."""
    categories = Categories(scheme.categories)
    names = {written: categories.read(written) for written, label in labels.items() if label}
    unknown = sorted({labels[written] for written, name in names.items() if name is None})
    if unknown:
        raise BadInput(
            f"These categories are not in the scheme: {listed(unknown)}. Add them to it, or "
            "train without a scheme to take the categories from the labels"
        )
    return names


def _content_of(one: Document | Example) -> Content | None:
    try:
        content = one.content if isinstance(one, Example) else read_content(one)[0]
    except BadInput:
        return None
    return content if content.has_text() else None


def _notes_on_repeats(examples: list[Example]) -> list[str]:
    repeated = [[examples[p] for p in places] for places in repeats(examples) if len(places) > 1]
    notes = []
    if copies := sum(len(group) - 1 for group in repeated):
        notes.append(f"Rows that repeat another's text, and add no certainty: {copies:,}.")
    for label in ("category", "period"):
        conflicts = [
            group[0].content.caption()
            for group in repeated
            if len({getattr(example, label) for example in group} - {None}) > 1
        ]
        if conflicts:
            notes.append(
                f"Texts with conflicting labels for their {label}: {len(conflicts):,} "
                f"({listed(conflicts)}). Correct them, since they weaken what is learned."
            )
    return notes


def _notes_on_sizes(scheme: Scheme, examples: list[Example]) -> list[str]:
    if not examples:
        return []
    sizes = Counter(example.category for example in examples)
    if len(sizes) == 1:
        return [
            f"All examples are in a single category, {examples[0].category}, so they cannot "
            "teach what tells categories apart."
        ]
    sizes.update(example.category for example in scheme.examples)
    notes = []
    for wording, least, most in (
        ("no example", 0, 0),
        ("only one example", 1, 1),
        (f"fewer than {FEW_EXAMPLES} examples", 2, FEW_EXAMPLES - 1),
    ):
        if names := [name for name in scheme.category_names if least <= sizes[name] <= most]:
            notes.append(f"Categories with {wording}, which will often be missed: {listed(names)}.")
    return notes
