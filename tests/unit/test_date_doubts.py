import datetime

import pytest

from guidang_segmenter.stage import segment
from guidang_shared.documents import Document
from guidang_trainer.build import starter_snapshot

TODAY = datetime.date(2026, 6, 30)


@pytest.fixture(scope="module")
def starter():
    return starter_snapshot()


@pytest.fixture
def read(starter):
    def read(**given):
        lot = segment([Document(title="关于防汛的通知", **given)], starter, today=TODAY)
        return lot.entries[0].fields.date, [doubt.code for doubt in lot.doubts[0]]

    return read


def test_a_date_in_the_future_is_kept_and_marked(read):
    assert read(date="2096-03-05") == ("20960305", ["implausible_date"])
    assert read(date="2026-06-30") == ("20260630", [])
    signed = "关于防汛的通知\n请自查。\n青岚水泥厂\n2096年3月5日"
    assert read(text=signed) == ("20960305", ["implausible_date"])


def test_a_date_of_the_qing_is_kept_and_marked(read):
    assert read(date="1908-03-05") == ("19080305", ["implausible_date"])


@pytest.mark.parametrize("date", ["1905-07-07", "1900/1/1", "1899-12-30 00:00:00"])
def test_a_spreadsheets_accident_gives_no_date_to_fall_due_from(read, date):
    assert read(date=date) == (None, ["implausible_date"])


@pytest.mark.parametrize("date", ["20060305", "20140000", "20150110", "20180305"])
def test_a_date_that_contradicts_the_number_is_marked(read, date):
    assert read(date=date, doc_number="青水安[2016]8号") == (date, ["date_against_number"])


@pytest.mark.parametrize(
    ("number", "date"),
    [
        ("青水安〔2016〕8号", "20160305"),
        ("青水安〔2016〕98号", "20170105"),
        ("青水安〔2016〕1号", "20151228"),
        ("青水安〔2016〕1号", "20150000"),
        ("主席令第47号", "20060305"),
        ("HT-2016-003", "20060305"),
    ],
)
def test_the_turn_of_the_year_and_numbers_without_one_are_not(read, number, date):
    assert read(date=date, doc_number=number) == (date, [])


def test_the_entry_carries_the_secrecy_mark(starter):
    lot = segment([Document(title="（机密）关于收购股权的决定")], starter)
    assert lot.entries[0].secrecy == "机密"
