import random

import pytest
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from guidang_shared.documents import Document
from guidang_shared.errors import BadInput
from guidang_trainer.build import build_snapshot
from guidang_trainer.evaluation import splits
from guidang_trainer.evaluation.comparing import evaluate_methods, evaluate_snapshots
from guidang_trainer.evaluation.page import render_page
from guidang_trainer.learning.examples import prepare

WORDS = {
    ("党群", "永久"): "党员 支部 工会 团委 党课 纪检 宣传 统战",
    ("生产", "10年"): "锅炉 检修 设备 调度 质量 能耗 工艺 计量",
}


def catalogue(rows, seed=0):
    chance = random.Random(seed)
    return [
        Document(
            title="".join(chance.sample(words.split(), 4)),
            date=str(2020 + row % 3),
            category=category,
            retention=period,
        )
        for row in range(rows // 2)
        for (category, period), words in WORDS.items()
    ]


def three_folds(examples):
    return splits.cross_validation(examples, 3)


@pytest.fixture(scope="module")
def snapshot():
    return build_snapshot(None, catalogue(400)).snapshot


def test_a_wrong_answer_is_not_marked_because_its_label_disagrees(snapshot):
    rows = catalogue(40, seed=1)
    swapped = [replace(one, category="党群" if one.category == "生产" else "生产") for one in rows]
    true, false = (
        evaluate_snapshots(documents, {"s": snapshot}).results[0].scores.category
        for documents in (rows, swapped)
    )
    assert (true.accuracy, false.accuracy) == (1, 0)
    assert false.share_accepted == true.share_accepted > 0


def test_rows_that_the_snapshot_learned_from_draw_a_warning(snapshot):
    new = Document(title="锅炉大修方案", category="生产")
    assert evaluate_snapshots([new], {"s": snapshot}).notes == []
    [note] = evaluate_snapshots([*catalogue(4), new], {"s": snapshot}).notes
    assert note.startswith("4 of the 5 rows are among the examples")


def test_unknown_and_missing_labels_are_named(snapshot):
    rows = [Document(title="报销", category="财务", retention="007"), Document(title="锅炉")]
    evaluation = evaluate_snapshots(rows, {"s": snapshot})
    assert evaluation.results[0].scores.category.accuracy == 0
    for cause in ("no label: 1", "财务", "007"):
        assert any(cause in note for note in evaluation.notes)
    with pytest.raises(BadInput, match="No row has a category"):
        evaluate_snapshots(rows[1:], {"s": snapshot})


def test_two_snapshots_are_compared_row_by_row(snapshot):
    one_sided = build_snapshot(None, catalogue(20)[::2]).snapshot
    first, second = evaluate_snapshots(catalogue(20, 1), {"a": snapshot, "b": one_sided}).results
    assert first.against_first is None
    difference = second.against_first
    assert (difference.gained, difference.lost) == (0, 10)
    assert difference.p_value == pytest.approx(2 / 2**10, abs=1e-4)


def test_cross_validation_tests_each_row_once_with_each_method():
    evaluation = evaluate_methods(catalogue(60), ["blend", "archive-knn"], three_folds)
    assert [result.name for result in evaluation.results] == ["blend", "archive-knn"]
    for result in evaluation.results:
        assert result.scores.rows == 60
        assert result.scores.category.accuracy > 0.9
        assert result.scores.retention.accuracy > 0.9


def test_repeats_cannot_make_random_labels_look_learnable():
    chance = random.Random(0)
    rows = [
        Document(
            title="".join(map(chr, chance.sample(range(0x4E00, 0x5200), 10))),
            category=chance.choice("甲乙"),
        )
        for _ in range(60)
    ]
    copies = [
        replace(one, title=f"{year}年{one.title}") for one in rows for year in (2020, 2020, 2021)
    ]
    [result] = evaluate_methods(copies, ["blend"], three_folds).results
    assert result.scores.category.accuracy < 0.75


def test_the_latest_year_is_tested_and_undated_rows_are_left_out():
    rows = [*catalogue(12), Document(title="党课", category="党群")]
    plan = splits.latest_year(prepare(None, rows).examples)
    [(train, test)] = plan.parts
    assert {rows[row].date for row in train} == {"2020", "2021"}
    assert [rows[row].date for row in test] == ["2022"] * 4
    assert "no date: 1" in plan.notes[0]


@pytest.mark.parametrize(
    ("split", "cause"), [(splits.latest_year, "are of 2020"), (three_folds, "at least two rows")]
)
def test_rows_that_cannot_be_parted_are_refused(split, cause):
    with pytest.raises(BadInput, match=cause):
        evaluate_methods(catalogue(2)[:1] * 5, ["blend"], split)


def test_the_report_keeps_users_text_as_text_and_loads_nothing(snapshot):
    markup = "<img src=x>"
    rows = [*catalogue(10, 1), Document(title=f"锅炉检修{markup}", category=markup, retention="Y")]
    page = LexborHTMLParser(render_page(evaluate_snapshots(rows, {markup: snapshot})))
    assert not page.css("img, script, link, [src], [href]")
    assert f"锅炉检修{markup}" in page.body.text()
    assert len(page.css("svg polyline")) == 2
