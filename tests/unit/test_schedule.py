import pytest
from hypothesis import given
from hypothesis import strategies as st

from guidang_retention.schedule import Schedule
from guidang_shared.evidence import ClauseEvidence
from guidang_shared.scheme.parts import Category, Clause, Organisation, Scheme, Variant
from guidang_shared.scheme.periods import Periods


def schedule(*clauses):
    return Schedule(
        Scheme(
            categories=(Category("A"), Category("B")),
            periods=Periods().including(["Y", "D30", "D10"]),
            clauses=clauses,
            variants=(Variant("免职", "任免"),),
            organisations=(
                Organisation("卷烟厂", "own"),
                Organisation("省公司", "superior"),
                Organisation("银行", "other"),
            ),
        )
    )


def test_the_longest_clause_wins_and_names_its_terms():
    rules = schedule(
        Clause("1", "D10", any_of=("通知",)),
        Clause("2", "Y", all_of=("干部|领导",), any_of=("任免",)),
    )
    assert rules.longest_clause("干部免职通知", None, "A") == ClauseEvidence(
        "2", "Y", ("干部", "免职")
    )
    assert rules.longest_clause("免职通知", None, "A").clause == "1"
    assert rules.longest_clause(None, None, "A") is None


@pytest.mark.parametrize(
    ("author", "origin"),
    [
        ("省公司办公室", "superior"),
        ("省公司云岭卷烟厂", "own"),
        ("工商银行", "other"),
        ("工商银行、省公司", "superior"),
        ("人事处", "own"),
        (None, "own"),
    ],
)
def test_the_author_chooses_among_clauses_by_origin(author, origin):
    rules = schedule(
        *(Clause(name, "Y", any_of=("*",), origin=name) for name in ("own", "superior", "other"))
    )
    assert rules.longest_clause("通知", author, "A").clause == origin


TERMS = st.lists(st.text("甲乙丙", min_size=1, max_size=2), max_size=3).map(tuple)
CLAUSES = st.builds(
    Clause,
    st.just("id"),
    st.sampled_from(["Y", "D30", "D10"]),
    st.sampled_from([None, "A", "B"]),
    TERMS,
    TERMS | st.just(("*",)),
    TERMS,
)


@given(st.lists(CLAUSES, max_size=8), st.text("甲乙丙", max_size=5), st.sampled_from([None, "A"]))
def test_the_schedule_agrees_with_reading_each_clause(clauses, title, category):
    periods = [
        clause.period
        for clause in clauses
        if (category is None or clause.category in (None, category))
        and (clause.all_of or clause.any_of)
        and all(term in title for term in clause.all_of)
        and (clause.any_of in ((), ("*",)) or any(term in title for term in clause.any_of))
        and not any(term in title for term in clause.none_of)
    ]
    found = schedule(*clauses).longest_clause(title, None, category)
    assert (found and found.period) == min(periods, key=["Y", "D30", "D10"].index, default=None)
