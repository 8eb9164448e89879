import pytest
from hypothesis import given
from hypothesis import strategies as st

from guidang_shared.scheme.parts import Period
from guidang_shared.scheme.periods import Periods, due_date, period_code, standard_period

SPELLINGS = {
    "Y": ["永久", "永", "Y", "y", "YJ", "永 久", "永久保存", "Ｙ", "永久（Y）"],
    "C": ["长期", "C", "長期"],
    "D": ["短期", "D"],
    "D30": [
        "定期30年",
        "30年",
        "三十年",
        "30",
        "30.0",
        "D30",
        "Y30",
        "d-30",
        "定期（30年）",
        "３０年",
    ],
    "D10": ["10年", "十年", "定期10", "短期10年"],
    "D25": ["二十五年", "廿五年"],
    "D2": ["两年"],
    "D100": ["一百年"],
    "D3": ["3年", "D3"],
    None: [
        "",
        "001",
        "010",
        "1",
        "3",
        "2006",
        "定期",
        "0年",
        "30天",
        "永久(30年)",
        "10-30年",
        "1-5",
    ],
}


@pytest.mark.parametrize(("code", "spellings"), SPELLINGS.items())
def test_spellings_give_their_code(code, spellings):
    assert [period_code(spelling) for spelling in spellings] == [code] * len(spellings)


@given(st.text("0123.一三十百廿年定期永久YD() ", max_size=8))
def test_any_text_gives_no_code_or_one_that_reads_as_itself(text):
    code = period_code(text)
    assert code is None or period_code(standard_period(code).name) == code


@pytest.mark.parametrize(
    ("code", "date", "due"),
    [
        ("D10", "20060305", "2017-01-01"),
        ("D30", "20060000", "2037-01-01"),
        ("D10", None, None),
        ("D10", "00000305", None),
        ("Y", "20060305", None),
        ("C", "20060305", None),
    ],
)
def test_years_count_from_the_next_new_year(code, date, due):
    assert due_date(standard_period(code), date) == due


OWN = Periods([Period("A", "永久", 3, None, ("001",)), Period("B", "定期", 2, 30, ("长期", "002"))])


def test_the_users_mapping_comes_before_the_standard_meaning():
    codes = [OWN.read(spelling).code for spelling in ("001", "Y", "长期", "三十年", "10年")]
    assert codes == ["A", "A", "B", "B", "D10"]
    assert OWN.read("003") is None


def test_a_period_outside_the_scheme_is_compared_by_its_length():
    assert OWN.is_shorter(OWN["B"], OWN["D50"])
    assert not OWN.is_shorter(OWN["B"], OWN["D10"])
    assert not OWN.is_shorter(OWN["A"], OWN["D50"])


def test_periods_from_labels_are_ranked_among_the_schemes_own():
    ranked = [(period.code, period.rank) for period in OWN.including(["D10", "D50", "B"])]
    assert ranked == [("A", 4), ("D50", 3), ("B", 2), ("D10", 1)]
