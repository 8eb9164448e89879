import pytest

from guidang_shared.documents import Rejected
from guidang_shared.records import (
    CategoryAnswer,
    Declared,
    Doubt,
    Fields,
    Record,
    RetentionAnswer,
    failed_record,
)
from guidang_shared.scheme.parts import Category, Period, Scheme
from guidang_shared.scheme.periods import Periods
from guidang_trainer.evaluation.scores import NO_ANSWER, ClassScore, CurvePoint, TooShort
from guidang_trainer.evaluation.scoring import score_records

SCHEME = Scheme(
    categories=(Category("党群", "DQ"), Category("行政"), Category("生产")),
    periods=Periods().including(["Y", "D30", "D10"]),
)


def record(category="党群", confidence=0.9, period="Y", doubt_on=None):
    review = [Doubt(doubt_on, "low_confidence", "Unsure")] if doubt_on else []
    answers = (
        CategoryAnswer(category, confidence, "learned", []),
        RetentionAnswer(period, None, 0.9, "learned", []),
    )
    return Record("1", None, "done", "v", Fields("题名"), *answers, review)


def scored(*pairs, scheme=SCHEME):
    return score_records([one for one, _ in pairs], [label for _, label in pairs], scheme)


@pytest.fixture
def five_rows():
    return scored(
        (record("党群", 0.9), Declared("党群")),
        (record("党群", 0.9), Declared("行政")),
        (record("行政", 0.8), Declared("行政")),
        (record("生产", 0.4, doubt_on="category"), Declared("行政")),
        (failed_record("5", Rejected("No text")), Declared("党群")),
    )


def test_a_failed_record_counts_as_wrong_and_not_accepted(five_rows):
    assert (five_rows.rows, five_rows.failed, five_rows.share_accepted) == (5, 1, 0.6)
    category = five_rows.category
    assert (category.accuracy, category.share_accepted, category.accepted_precision) == (
        0.4,
        0.6,
        0.666667,
    )
    assert category.accuracy_interval == pytest.approx((0.1176, 0.7693), abs=1e-4)
    assert [(one.label, one.given) for one in category.accepted_mistakes] == [("行政", "党群")]


def test_precision_recall_and_confusion_are_counted_by_class(five_rows):
    assert five_rows.category.classes == [
        ClassScore("行政", 3, 1, 1.0, 0.333333),
        ClassScore("党群", 2, 2, 0.5, 0.5),
        ClassScore("生产", 0, 1, 0.0, None),
    ]
    assert five_rows.category.confusion == {
        "党群": {"党群": 1, NO_ANSWER: 1},
        "行政": {"党群": 1, "行政": 1, "生产": 1},
    }


def test_equal_confidences_enter_the_curve_together(five_rows):
    assert five_rows.category.curve[:2] == [
        CurvePoint(0.9, 0.4, 0.5),
        CurvePoint(0.8, 0.6, 0.666667),
    ]
    assert five_rows.category.curve[-1] == CurvePoint(0.0, 1.0, 0.4)


def test_labels_may_be_spelled_in_any_way_the_scheme_reads():
    scores = scored(
        (record(period="Y"), Declared("dq", "永久")),
        (record(period="D30"), Declared(" 黨群類 ", "三十年")),
    )
    assert (scores.category.accuracy, scores.retention.accuracy) == (1, 1)


def test_permanent_records_given_less_are_counted_by_their_mark():
    scores = scored(
        (record(period="D30", doubt_on="retention"), Declared(retention="Y")),
        (record(period="D10"), Declared(retention="Y")),
        (record(period="Y"), Declared(retention="Y")),
        (record(period="D10"), Declared(retention="D30")),
        (record(period="Y"), Declared(retention="D10")),
        (record(period="D10"), Declared(retention="看不清")),
    )
    assert scores.category is None
    assert scores.permanent_given_less == TooShort(of=3, marked=1, unmarked=1)
    assert scores.given_less == TooShort(of=5, marked=1, unmarked=2)
    assert [one.marked for one in scores.permanent_mistakes] == [False, True]


def test_an_archives_own_code_for_permanent_is_recognised():
    periods = Period("001", "永久", 2), Period("002", "30年", 1, 30)
    scheme = Scheme(categories=SCHEME.categories, periods=periods)
    scores = scored((record(period="002"), Declared(retention="001")), scheme=scheme)
    assert scores.permanent_given_less.unmarked == 1


def test_no_records_give_no_scores():
    assert (scored().rows, scored().category, scored().retention) == (0, None, None)
