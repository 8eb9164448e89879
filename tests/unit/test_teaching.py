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


def test_examples_and_corrections_follow_an_edited_scheme():
    past = [replace(one, retention="A") for one in titles(8)]
    reviewed = [replace(one, id=f"own:{one.id}", retention="A") for one in titles(4, seed=1)]
    base = build_snapshot(OLD, past).snapshot
    edited = Scheme(
        categories=(Category("党务", "DQ"), *OLD.categories[1:3]), periods=(Period("B", "永久", 1),)
    )
    stored = Stored(base.version, base.to_bytes())
    request = Train(base.version, edited, corrections=True)
    *_, (candidate, content) = teach(Material(request, stored, stored, [], reviewed, "own:", None))
    labels = [(one.category, one.period) for one in Snapshot.from_bytes(content).examples]
    assert labels == [("党务", "B"), ("行政", "B"), ("经营", "B")] * 3
    assert "Examples left out, since their category is gone: 3." in candidate.notes
