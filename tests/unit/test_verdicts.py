import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from guidang_shared.errors import BadInput
from guidang_shared.evidence import TermEvidence
from guidang_shared.records import (
    CategoryAnswer,
    Decided,
    Declared,
    Doubt,
    Fields,
    Record,
    RetentionAnswer,
    revision_of,
)
from guidang_shared.review.archival_codes import STANDARD_PATTERN, CodePattern, Place
from guidang_shared.review.concerns import Concerns
from guidang_shared.review.likeness import ALIKE, CLOSE, Shape
from guidang_shared.review.verdicts import Reviewing, Verdict
from guidang_shared.scheme.files import starter_scheme
from guidang_shared.scheme.parts import Category

DECIDED = Decided(1, "li", 0.0)
TERM = TermEvidence("食堂", "title", 0, 2, "行政", 3)
RECORD = Record(
    "1", None, "done", "v", Fields("食堂检修", None, "厂办", "20060305"),
    CategoryAnswer("行政", 0.5, "rule", [TERM]),
    RetentionAnswer("D30", "2037-01-01", 0.9, "schedule", []),
    [Doubt("category", "near_tie", "")],
)  # fmt: skip


@pytest.fixture(scope="module")
def reviewing():
    return Reviewing(starter_scheme())


def test_a_verdict_is_read_in_any_spelling_and_moves_the_due_date(reviewing):
    verdict = Verdict("sc", "十年", doc_number="岚烟[2010]3号", author="", date="2010年1月2日")
    settled = reviewing.settle(RECORD, verdict, DECIDED)
    assert settled.fields == Fields("食堂检修", "岚烟〔2010〕3号", None, "20100102")
    assert settled.category == CategoryAnswer("生产", 1.0, "person", [])
    assert (settled.retention.period, settled.retention.due) == ("D10", "2021-01-01")
    assert settled.review == []


def test_accepting_keeps_the_evidence_unless_its_field_was_rewritten(reviewing):
    assert reviewing.settle(RECORD, Verdict(), DECIDED).category.evidence == [TERM]
    assert reviewing.settle(RECORD, Verdict(title="职工食堂"), DECIDED).category.evidence == []


@pytest.mark.parametrize("verdict", [Verdict("体育"), Verdict(period="很久"), Verdict(date="昨天")])
def test_what_cannot_be_read_is_refused_by_name(reviewing, verdict):
    with pytest.raises(BadInput, match=verdict.category or verdict.period or verdict.date):
        reviewing.settle(RECORD, verdict, DECIDED)


def concerns(reviewing, before, verdict, by="li"):
    found = Concerns(reviewing)
    found.note(before, reviewing.settle(before, verdict, Decided(2, by, 0.0)))
    return set(found.counts)


@pytest.mark.parametrize(
    ("declared", "decided", "period", "shortens"),
    [
        (None, None, "D10", True),
        ("短期", None, "短期", True),
        (None, None, "D30", False),
        (None, None, "Y", False),
        ("永久", None, "D30", True),
        ("永久", DECIDED, "D30", False),
        ("三十年", None, "D30", False),
        ("不明", None, "D30", False),
    ],
)
def test_shortening_is_against_the_present_and_the_declared_period(
    reviewing, declared, decided, period, shortens
):
    before = replace(RECORD, declared=Declared(retention=declared), decided=decided)
    assert ("shorter" in concerns(reviewing, before, Verdict(period=period))) is shortens


def test_leaving_a_period_of_an_earlier_scheme_counts_as_shortening(reviewing):
    before = replace(RECORD, retention=replace(RECORD.retention, period="甲"))
    assert concerns(reviewing, before, Verdict()) == set()
    assert concerns(reviewing, before, Verdict(period="D30")) == {"shorter"}


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        (Verdict(date="1996.3.5"), {"shorter"}),
        (Verdict(date="2006.1.1"), set()),
        (Verdict(date="2016.3.5"), set()),
        (Verdict(date="2096.3.5"), {"unusual"}),
        (Verdict(date=""), {"unusual"}),
        (Verdict(title=" "), {"unusual"}),
        (Verdict(author=""), set()),
        (Verdict(period="Y", date="1996.3.5"), set()),
        (Verdict(event_date="1996"), {"shorter", "unusual"}),
    ],
)
def test_an_earlier_date_and_an_odd_edit_are_questioned(reviewing, verdict, expected):
    assert concerns(reviewing, RECORD, verdict) == expected


def test_only_someone_elses_decision_counts_as_replaced(reviewing):
    decided = replace(RECORD, decided=DECIDED)
    assert concerns(reviewing, decided, Verdict("生产")) == set()
    assert concerns(reviewing, decided, Verdict("生产"), by="wang") == {"replace"}


def test_a_period_that_the_scheme_lacks_is_refused_unless_the_document_came_with_it(reviewing):
    with pytest.raises(BadInput, match="3年 is not one of the scheme's periods: 永久, 30年, 10年"):
        reviewing.settle(RECORD, Verdict(period="3年"), DECIDED)
    old = replace(RECORD, declared=Declared(retention="长期"))
    assert reviewing.settle(old, Verdict(period="长期"), DECIDED).retention.period == "C"


def test_a_period_that_runs_from_an_event_is_due_only_once_its_date_is_given(reviewing):
    lease = replace(RECORD, retention=replace(RECORD.retention, due=None, event="合同终止"))
    for verdict in (Verdict(), Verdict(period="D10"), Verdict(date="1990")):
        assert reviewing.settle(lease, verdict, DECIDED).retention.due is None
    ended = reviewing.settle(lease, Verdict(event_date="2046.6.30"), DECIDED)
    assert ended.retention.due == "2077-01-01"
    assert concerns(reviewing, lease, Verdict(event_date="2046.6.30")) == set()
    assert concerns(reviewing, ended, Verdict(event_date="2036")) == {"shorter"}
    assert reviewing.falls_due_sooner(lease, RECORD)


def test_losing_a_period_counts_as_falling_due_sooner(reviewing):
    without = replace(RECORD, retention=None)
    assert reviewing.falls_due_sooner(RECORD, without)
    assert not reviewing.falls_due_sooner(without, RECORD)


def test_the_revision_follows_the_answer_and_not_the_snapshot(reviewing):
    assert revision_of(replace(RECORD, snapshot="other")) == revision_of(RECORD)
    assert revision_of(reviewing.settle(RECORD, Verdict(), DECIDED)) != revision_of(RECORD)


@pytest.mark.parametrize(
    ("first", "second", "least", "under"),
    [
        ("2006年3月记账凭证（第一册）", "2011年12月记账凭证（第十二册）", CLOSE, 2),
        ("关于张三同志任职的通知", "关于欧阳明、李四等同志任职的通知", CLOSE, 2),
        ("第三届职代会第一次会议纪要", "第十一届职代会第二次会议纪要", CLOSE, 2),
        ("2006年度生产统计报表", "2006年3月生产统计报表", ALIKE, CLOSE),
        ("关于做好2008年安全生产工作的通知", "关于做好2008年计划生育工作的通知", 0, ALIKE),
        ("岚溪卷烟厂办公室关于植树的通知", "岚溪卷烟厂办公室关于放假的通知", 0, ALIKE),
        ("关于张三同志任职的通知", "关于给予张三同志记过处分的决定", 0, ALIKE),
    ],
)
def test_titles_of_one_series_are_close_and_shared_boilerplate_is_not(first, second, least, under):
    assert least <= Shape(first).likeness(Shape(second)) < under


@given(st.text("关于的同志等、（）12一年通知食堂%_ ", min_size=1))
def test_any_title_is_like_itself_and_holds_its_probes(title):
    shape = Shape(title)
    assert shape.likeness(Shape(title)) == 1
    assert shape.probes() and all(probe in title for probe in shape.probes())


@pytest.mark.parametrize(
    ("pattern", "code"),
    [(STANDARD_PATTERN, "0194-WS·2016-D30-XZ-0007"), ("{year}.{item:2}号", "2016.07号")],
)
def test_a_pattern_gives_a_code(pattern, code):
    codes = CodePattern(pattern, "0194", starter_scheme())
    assert codes.code(codes.series(Place("2016", "D30", "行政")), 7) == code


@pytest.mark.parametrize(
    "pattern", ["{year}", "{item}{item}", "{yaer}-{item}", "{year.real}{item}", "{fonds}-{item}"]
)
def test_a_faulty_pattern_is_refused(pattern):
    with pytest.raises(BadInput):
        CodePattern(pattern, "", starter_scheme())


def test_a_category_whose_name_is_not_in_normal_form_can_be_chosen():
    scheme = replace(starter_scheme(), categories=(Category("行政"), Category("党群(综合)")))
    settled = Reviewing(scheme).settle(RECORD, Verdict("党群(综合)"), DECIDED)
    assert settled.category.name == "党群(综合)"
