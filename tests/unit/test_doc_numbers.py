import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guidang_shared.text.doc_numbers import DocNumber, normal_doc_number, parse_doc_number


@pytest.mark.parametrize(
    ("written", "normal"),
    [
        ("豫政办 〔 2008 〕97 号", "豫政办〔2008〕97号"),
        ("（85）财税油政字第26号", "财税油政字〔1985〕26号"),
        ("[84]财政65号", "财政〔1984〕65号"),
        ("国烟办综［2016]401号", "国烟办综〔2016〕401号"),
        ("雲煙辦【２００６] 第012號", "云烟办〔2006〕12号"),
        ("云烟办(2006)12", "云烟办〔2006〕12号"),
        ("云烟办200612号", "云烟办〔2006〕12号"),
        ("省政府令 第5号", "省政府令第5号"),
        ("主席令第四十七号", "主席令第47号"),
        ("国务院令第一百零三号", "国务院令第103号"),
        ("税务总局公告2019年第7号", "税务总局公告〔2019〕7号"),
    ],
)
def test_every_spelling_has_one_normal_form(written, normal):
    assert normal_doc_number(written) == normal
    assert str(parse_doc_number(written)) == normal


@pytest.mark.parametrize(
    "text", ["HT-2006-01", "无", "云烟办〔2006〕12号、云烟党〔2006〕3号", "云烟办〔2006〕12-1号"]
)
def test_what_is_not_understood_is_kept(text):
    assert normal_doc_number(text) == text


@given(
    st.text("云烟办发函", min_size=1, max_size=6),
    st.integers(1949, 2030),
    st.integers(1, 99_999),
    st.sampled_from("〔[［(（【<"),
    st.sampled_from("〕]］)）】>"),
)
def test_any_pair_of_brackets_will_do(code, year, serial, opening, closing):
    assert parse_doc_number(f"{code}{opening}{year}{closing}{serial}号") == DocNumber(
        code, year, serial
    )


def test_every_real_number_gives_its_serial_and_year(reference_data):
    for line in (reference_data / "catalogue.jsonl").read_bytes().splitlines():
        if written := json.loads(line).get("doc_number"):
            *year, serial = map(int, re.findall(r"\d+", written))
            assert parse_doc_number(written)[1:] == (year[0] if year else None, serial)
