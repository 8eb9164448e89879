from collections import Counter

import pytest
from msgspec.structs import replace

from guidang_shared.review.job_kinds import Train
from guidang_shared.scheme.parts import Category, Period, Scheme
from guidang_shared.snapshot import Snapshot
from guidang_trainer.build import build_snapshot
from guidang_trainer.jobs.teaching import Material, teach
from guidang_trainer.jobs.trials import Stored
from tests.archives import titles

OLD = Scheme(
    categories=(Category("党群", "DQ"), Category("行政", "XZ"), Category("经营"), Category("生产")),
    periods=(Period("A", "永久", 1),),
)
PAST = [replace(one, retention="A") for one in titles(8)]
REVIEWED = [replace(one, id=f"own:{one.id}", retention="A") for one in titles(4, seed=1)]


def stored(scheme, examples):
    snapshot = build_snapshot(scheme, examples).snapshot
    return Stored(snapshot.version, snapshot.to_bytes())


def taught(base, active=None, uploaded=(), reviewed=(), deleted=(), **request):
    material = Material(
        Train(base.version, **request), base, active or base, list(uploaded), list(reviewed),
        "own:", None, frozenset(deleted),
    )  # fmt: skip
    *_, (candidate, content) = teach(material)
    return Snapshot.from_bytes(content), candidate.notes


def swapped(scheme):
    first, second, *rest = scheme.categories
    names = replace(first, name=second.name), replace(second, name=first.name)
    return replace(scheme, categories=(*names, *rest))


def test_examples_and_corrections_follow_an_edited_scheme():
    edited = Scheme(
        categories=(replace(OLD.categories[0], name="党务"), *OLD.categories[1:3]),
        periods=(Period("B", "永久", 1),),
    )
    snapshot, notes = taught(stored(OLD, PAST), reviewed=REVIEWED, scheme=edited, corrections=True)
    labels = [(one.category, one.period) for one in snapshot.examples]
    assert labels == [("党务", "B"), ("行政", "B"), ("经营", "B")] * 3
    assert "Examples left out, since their category is gone: 3." in notes
    assert "Categories renamed, whose examples and records follow: 党群 → 党务." in notes


def test_examples_are_read_under_the_base_and_records_under_the_active_scheme():
    base, active = stored(OLD, PAST), stored(swapped(OLD), ())
    snapshot, _ = taught(base, active, reviewed=REVIEWED[:1], corrections=True)
    assert Counter(one.category for one in snapshot.examples)["行政"] == 3
    assert snapshot.examples[0].category == "党群"


@pytest.mark.parametrize("asked", [{}, {"corrections": True}, {"scheme": OLD}])
def test_a_deleted_undone_or_changed_decision_is_not_learned_again(asked):
    deleted, _, changed, same = REVIEWED
    reviewed = [deleted, replace(changed, category="行政"), same]
    base = stored(OLD, PAST + REVIEWED)
    snapshot, notes = taught(base, reviewed=reviewed, deleted=[deleted.id], **asked)
    own = {one.id: one.category for one in snapshot.examples[len(PAST) :]}
    assert own == {changed.id: "行政", same.id: same.category}
    assert "Examples left out, since their record is deleted or its decision undone: 2." in notes


def test_starting_afresh_keeps_the_ids_of_known_names_and_tells_of_lost_periods():
    snapshot, notes = taught(stored(swapped(OLD), ()), uploaded=titles(8), fresh=True)
    ids = {one.name: one.id for one in snapshot.scheme.categories}
    assert ids == {one.name: one.id for one in swapped(OLD).categories}
    assert any("this one gives none" in note for note in notes)
