import pytest
from hypothesis import given
from hypothesis import strategies as st

from guidang_shared.text.normalise import normalise, normalise_line


@pytest.mark.parametrize(
    ("given_text", "expected"),
    [
        ("ＩＳＯ９００１认证率１００％", "ISO9001认证率100%"),
        ("關於舉辦職工運動會的通知", "关于举办职工运动会的通知"),
        ("关于 安全\u3000生产 的\xa0通 知", "关于安全生产的通知"),
        ("2 0 0 6 年 计划", "2006年计划"),
        ("\ufeff安\u200b全\x00生\ud800产\xad", "安全生产"),
        ("办法(试行):安全第一,预防为主!", "办法（试行）：安全第一，预防为主！"),
        ("⼈⼒资源部⻔", "人力资源部门"),
        ("云烟办﹝2006﹞12号", "云烟办〔2006〕12号"),
        (" 第一行 \r\n 第二行\r第三行\f第二页 ", "第一行\n第二行\n第三行\f第二页"),
    ],
)
def test_variants_of_a_text_get_one_spelling(given_text, expected):
    assert normalise(given_text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "关于印发《办法（试行）》的通知：“甲”、乙——丙……",
        "国Ⅵ标准①号线120㎡",
        "10:30支付1,200元",
        "Annual report (draft), 2006",
        "朱镕基视察乾照光电",
    ],
)
def test_text_that_reads_well_is_left_alone(text):
    assert normalise(text) == text


def test_a_wrapped_value_is_put_on_one_line():
    assert normalise_line("关于安全\n生产的 annual\nreport") == "关于安全生产的annual report"


@given(st.text(st.sampled_from("安關於 \n\t(),:１1aＡ年\u200b") | st.characters(), max_size=30))
def test_the_result_can_be_stored_and_is_stable(text):
    once = normalise(text)
    once.encode()
    assert "\x00" not in once
    assert normalise(once) == once
