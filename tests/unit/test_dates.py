import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guidang_shared.text.dates import is_plausible, parse_date

FIFTH_OF_MARCH = [
    "20060305", "2006-03-05", "2006/3/5", "2006.3.5", "2006年3月5日", "2006 年 03 月 05 日",
    "２００６．３．５", "二〇〇六年三月五日", "二○○六年三月五日", "二OO六年三月五日",
    "二零零六年三月五号",
    "贰零零陆年叁月伍日",
    "06年3月5日", "38781", "38781.75", "20060305.0", "2006-03-05T23:10:00+08:00",
    "2006-03-05 00:00:00", "2006年3月5日 星期日 10时30分", "20060305103000", "5 Mar 2006",
    "March 5, 2006", "[20060305]", "2005.12.1-2006.3.5", "民国95年3月5日",
]  # fmt: skip


@pytest.mark.parametrize("value", FIFTH_OF_MARCH)
def test_every_spelling_gives_the_same_date(value):
    assert parse_date(value) == "20060305"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("20250000", "20250000"),
        ("2006", "20060000"),
        ("2006年度", "20060000"),
        ("2006-03", "20060300"),
        ("200603", "20060300"),
        ("一九八五年元月廿八日", "19850128"),
        ("一九九九年十二月卅一日", "19991231"),
        ("13/02/2024", "20240213"),
        ("02/13/2024", "20240213"),
        ("02/02/2024", "20240202"),
    ],
)
def test_partial_and_old_dates_keep_what_is_known(value, expected):
    assert parse_date(value) == expected


@pytest.mark.parametrize(
    "value",
    ["01/02/2024", "06.3.5", "060305", "20060230", "20061301", "20060005", "30年", "永久", "", None,
     "9" * 5000],
    ids=lambda value: str(value)[:12],
)  # fmt: skip
def test_an_ambiguous_or_impossible_date_is_not_guessed(value):
    assert parse_date(value) is None


@given(st.dates(datetime.date(1930, 1, 1), datetime.date(2090, 1, 1)))
def test_any_day_survives_its_spellings(day):
    serial = (day - datetime.date(1899, 12, 30)).days
    for value in (day.isoformat(), f"{day.year}年{day.month}月{day.day}日", str(serial)):
        assert parse_date(value) == day.strftime("%Y%m%d")


@given(st.text("0129〇二十廿百元年月日-./:T民国 ", max_size=14))
def test_whatever_is_read_is_in_normal_form(text):
    date = parse_date(text)
    assert date is None or (len(date) == 8 and parse_date(date) == date)


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("20260630", True),
        ("20260701", True),
        ("20260000", True),
        ("19120000", True),
        ("20260702", False),
        ("20260800", False),
        ("20960305", False),
        ("19050707", False),
    ],
)
def test_a_date_is_plausible_from_1912_until_tomorrow(date, expected):
    assert is_plausible(date, datetime.date(2026, 6, 30)) is expected


def test_without_a_day_the_clock_decides_what_is_in_the_future():
    today = datetime.date.today()
    assert is_plausible(f"{today:%Y%m%d}")
    assert not is_plausible(f"{today + datetime.timedelta(days=5):%Y%m%d}")


@pytest.mark.parametrize(
    ("text", "date"),
    [("2015-12-31T16:00:00.000Z", "20160101"), ("2015-12-31T16:00:00.000+00:00", "20160101"),
     ("2015-12-31 23:30 UTC", "20160101"), ("2015-12-31T15:59:59Z", "20151231"),
     ("2015-12-31T16:00:00+08:00", "20151231"), ("2015-12-31T16:00:00", "20151231"),
     ("2015-02-30T16:00:00Z", None)],
)  # fmt: skip
def test_a_time_in_utc_gives_its_day_in_china(text, date):
    assert parse_date(text) == date
