import csv
from pathlib import Path

import pytest

from guidang_shared.documents import Document
from guidang_shared.scheme.check import silenced_terms
from guidang_shared.scheme.files import starter_scheme
from guidang_trainer.build import starter_snapshot
from guidang_trainer.pipeline import run

ROOT = Path(__file__).parents[2]


def read(path):
    return list(csv.DictReader((ROOT / path).read_text("utf-8").splitlines()))


RECORDS = read("benchmarks/starter_records.csv")
TRAPS = read("benchmarks/starter_traps.csv")


def test_the_starter_says_what_it_is_and_has_no_dead_terms():
    assert "model-labelled" in starter_scheme().note
    assert silenced_terms(starter_scheme()) == []


def test_its_examples_hold_none_of_the_titles_that_it_is_shown_on():
    shown = {row["title"] for row in RECORDS + TRAPS}
    shown |= {row["题名"] for row in read("examples/catalogue.csv")}
    assert not shown & {example.title for example in starter_scheme().examples}


def test_it_meets_its_targets_on_unseen_records():
    documents = [
        Document(title=row["title"], doc_number=row["doc_number"], author=row["author"])
        for row in RECORDS
    ]
    pairs = list(zip(RECORDS, run(documents, starter_snapshot()), strict=True))
    assert sum(row["category"] == found.category.name for row, found in pairs) >= 0.9 * len(pairs)
    accepted = [(row, found) for row, found in pairs if not found.review]
    assert len(accepted) >= len(pairs) / 2
    assert {found.retention.period for row, found in accepted if row["retention"] == "Y"} == {"Y"}


def test_few_permanent_records_that_look_routine_get_less_without_a_mark():
    records = run([Document(title=row["title"]) for row in TRAPS], starter_snapshot())
    lost = [record for record in records if record.retention.period != "Y" and not record.review]
    assert len(lost) < 0.1 * len(TRAPS)


@pytest.mark.parametrize(
    "title",
    [
        "红烧肉的家常做法",
        "新款手机销售火爆，门店排起长队",
        "关于做好高考招生工作的通知",
        "关于有关事项的通知",
        "啊哦呃咦呜吁",
        "lorem ipsum",
    ],
)
def test_text_outside_its_scope_is_marked(title):
    (record,) = run([Document(title=title)], starter_snapshot())
    assert "category" in [doubt.on for doubt in record.review]
