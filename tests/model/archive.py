"""What an archive should hold, in the plainest terms, for the state machine to compare with."""

from dataclasses import dataclass, field
from typing import NamedTuple

RANKS = {None: 0, "N": 1, "D10": 2, "D30": 3, "Y": 4}
YEARS = {"D10": 10, "D30": 30}
# A category is known here by the word that decides it.
WORDS = ("苹果", "香蕉", "葡萄")
KINDS = ("决议", "通知")
# Each kind is a clause's id too. No title has this one, so only a person can choose it.
VOID = "作废"
FOR_GOOD = "9999"


class Paper(NamedTuple):
    title: str
    date: str

    @property
    def secret(self):
        """It stands for the text: it is sent with the paper, and is no part of its entry."""
        return f"附言{self.title[3:-3]}完"


class Answer(NamedTuple):
    """`category` is its word, `by` the person whose decision stands, and `clause` their choice.

    An appraisal has `extended` it to that day, or FOR_GOOD.
    """

    paper: Paper
    category: str
    period: str | None
    doubtful: bool
    by: str | None = None
    decision: int | None = None
    distinct: bool = False
    clause: str | None = None
    extended: str | None = None

    @property
    def due(self):
        years = YEARS.get(self.period)
        return years and max(f"{int(self.paper.date[:4]) + years + 1}-01-01", self.extended or "")

    def is_sooner_than(self, other):
        earlier = self.due and other.due and self.due < other.due
        return RANKS[self.period] < RANKS[other.period] or bool(earlier)


@dataclass
class Item:
    """A row that was sent. `answer` is None until it is classified, and if it was cancelled."""

    sent: Paper
    task: str
    example: bool
    id: str | None = None
    answer: Answer | None = None
    code: str | None = None
    # The classifier's clause, if that is its likeliest too.
    offered: str | None = None
    # What it was before each correction, and its answer and code before each decision.
    corrected: set[Paper] = field(default_factory=set)
    before: dict[int, tuple[Answer, str | None]] = field(default_factory=dict)
    changes: int = 0
    destroyed: bool = False

    def change(self, answer):
        self.changes += answer != self.answer
        self.answer = answer

    @property
    def papers(self):
        return self.corrected | {self.answer.paper}


class Job(NamedTuple):
    """One that waits for the trainer. `version` was active when it was asked for."""

    id: str
    kind: str
    version: str
    confirm: bool = False
    fonds: str = ""
    disposal: int = 0


@dataclass
class Disposal:
    """`open` has, for each record that is still in it, its changes when it was proposed."""

    action: str
    until: str | None
    by: str
    open: dict[str, int]
    is_approved: bool = False
    # The titles on its destruction list.
    destroyed: list[str] = field(default_factory=list)


class Scheme(NamedTuple):
    """Each category's name and code by its word, and each kind's period."""

    categories: dict[str, tuple[str, str]]
    periods: dict[str, str]

    def word_of(self, name):
        return next((word for word, (own, _) in self.categories.items() if own == name), None)

    @property
    def clauses(self):
        """Each one's period."""
        return self.periods and self.periods | {VOID: "N"}

    def sheets(self, ids):
        """`ids` are by word."""
        rows = [[*own, ids.get(word, "")] for word, own in self.categories.items()]
        terms = [[word, name, "决定"] for word, (name, _) in self.categories.items()]
        sheets = {
            "类别": [["类别", "代码", "标识"], *rows],
            "主题词": [["主题词", "类别", "权重"], *terms],
        }
        if self.periods:
            periods = [["Y", "永久", 3, ""], ["D30", "30年", 2, 30], ["D10", "10年", 1, 10]]
            periods.append(["N", "不归档", "", ""])
            clauses = [[kind, period, kind] for kind, period in self.clauses.items()]
            sheets["期限"] = [["代码", "名称", "等级", "年限"], *periods]
            sheets["保管期限表"] = [["条款号", "保管期限", "任一包含"], *clauses]
        return sheets


FIRST_SCHEME = Scheme(
    {word: (f"{word}类", f"C{place}") for place, word in enumerate(WORDS)},
    {"决议": "Y", "通知": "D30"},
)


@dataclass
class Archive:
    """All that a backup holds."""

    items: list[Item] = field(default_factory=list)
    # Each snapshot's scheme, and the titles that it has learned by their records' ids.
    schemes: dict[str, Scheme] = field(default_factory=dict)
    learned: dict[str, dict[str, str]] = field(default_factory=dict)
    activations: list[str] = field(default_factory=list)
    # The last name of each category that has been active.
    names: dict[str, str] = field(default_factory=dict)
    # Who made each decision that can be undone.
    decisions: dict[int, str] = field(default_factory=dict)
    # Each key's task, or None once that is deleted.
    keys: dict[str, str | None] = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    # The answer of each record in each spot check, as it was drawn.
    spot_checks: dict[int, dict[str, Answer]] = field(default_factory=dict)
    disposals: dict[int, Disposal] = field(default_factory=dict)
    # Who placed each hold that stands, and on which records.
    holds: dict[int, tuple[str, set[str]]] = field(default_factory=dict)
    # The shape of each task's uploaded catalogue, while that is stored.
    catalogues: dict[str, str] = field(default_factory=dict)
    log: list[tuple[str, str]] = field(default_factory=list)
    # The secret of the scanner's token.
    scanner: str | None = None
    restored: bool = False

    @property
    def active(self):
        return self.activations[-1]

    @property
    def scheme(self):
        return self.schemes[self.active]

    @property
    def previous(self):
        return next((one for one in reversed(self.activations) if one != self.active), None)

    def answered(self):
        return [item for item in self.items if item.answer]

    def editable(self):
        return [
            item
            for item in self.answered()
            if not item.destroyed and item.answer.extended != FOR_GOOD
        ]

    def is_held(self, item):
        return any(item.id in held for _, held in self.holds.values())

    def shares_with_held(self, item):
        rows = (one for one in self.items if one.task == item.task)
        return item.task in self.catalogues and any(map(self.is_held, rows))

    def is_free(self, item, action, today):
        """Whether it may be disposed of in this way."""
        due, is_copy = item.answer.due, any(item is one for one in self.copies())
        is_real = not (item.destroyed or item.example or item.answer.doubtful or is_copy)
        is_bound = self.catalogues.get(item.task) == "csv" and self.shares_with_held(item)
        must_stay = action == "destroy" and (self.is_held(item) or is_bound)
        return is_real and due and due <= today and not must_stay

    def take_out(self, record_ids, which=lambda disposal: True):
        for disposal in filter(which, self.disposals.values()):
            disposal.open = {key: at for key, at in disposal.open.items() if key not in record_ids}

    def void_approvals(self):
        for disposal in self.disposals.values():
            if disposal.is_approved:
                disposal.open = {}

    def follow_active(self):
        self.names |= {word: name for word, (name, _) in self.scheme.categories.items()}

    def copies(self):
        """The items that numbering holds back, since one before them is the same document."""

        def standing(item):
            tier = 0 if item.code or item.destroyed else 1 if item.answer.by else 2
            return 2 if item.answer.distinct else tier, item.id

        real = [item for item in self.answered() if not item.example and item.answer.period != "N"]
        return [
            item
            for item in real
            if not (item.code or item.destroyed or item.answer.distinct)
            and any(one.papers & item.papers and standing(one) < standing(item) for one in real)
        ]

    def ready(self):
        """Those that numbering would give a code, in its order."""
        held = {item.id for item in self.copies()}
        found = [
            item
            for item in self.answered()
            if not (item.code or item.example or item.answer.doubtful or item.id in held)
            and not item.destroyed
            and item.answer.period not in (None, "N")
            and item.answer.category in self.scheme.categories
        ]
        return sorted(found, key=lambda item: (item.answer.paper.date, item.id))


def concern(changes, by, by_clause):
    """What must be confirmed first in these (before, after) answers, if anything."""
    if any(before.by not in (None, by) for before, _ in changes):
        return "replace"
    if by_clause and len(changes) == 1 and changes[0][0].doubtful:
        return None
    return "shorter" if any(after.is_sooner_than(before) for before, after in changes) else None
