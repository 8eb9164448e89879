import pytest
from hypothesis import given
from hypothesis import strategies as st

from guidang_segmenter.html_parts import MAIN_BLOCKS, parse_html
from guidang_shared.errors import TooLarge
from guidang_shared.text.html_limits import MAX_DEPTH, MAX_TAGS

PAGE = """<html><head><title>题目</title><style>p {color: red}</style>
<META NAME="Keywords" CONTENT="关键"><meta name=description content=摘要><meta name=keywords>
<script>var 脚本</script></head><body><div><a href="/">首页</a> | <a href="/n">新闻</a></div>
<h1>大标</h1><h2>中标</h2><!-- 注释 --><p>第一
段<strong>加重</strong><br>第二行<font size=7>特大<font size=2>小字</font></font>
<table><tr><td>文号</td><td><font size="+1">较大</font></td></tr></table><pre>甲\n乙</pre>"""


def weight_of(word, parts):
    return sum(text.count(word) * weight for text, weight in parts.weighted)


def test_text_keeps_the_lines_and_drops_code_and_menus():
    parts = parse_html(PAGE)
    assert (parts.title, parts.summary, parts.headings) == ("题目", "关键\n摘要", ["大标", "中标"])
    lines = ["大标", "中标", "第一 段加重", "第二行特大小字", "文号 较大", "甲", "乙"]
    assert parts.text.split("\n") == lines


@pytest.mark.parametrize(
    ("word", "weight"),
    [("题目", 5), ("关键", 4), ("首页", 1), ("脚本", 0), ("注释", 0), ("小字", 1),
     ("大标", 4 + 1), ("中标", 3 + 1), ("加重", 3 + 1), ("特大", 4 + 1), ("较大", 2 + 1)],
)  # fmt: skip
def test_a_word_counts_for_its_tag_and_once_more_in_a_main_block(word, weight):
    assert weight_of(word, parse_html(PAGE)) == weight


def test_only_the_longest_blocks_are_main_text():
    parts = parse_html("<p>短句" + "<p>这是很长的段落" * MAIN_BLOCKS)
    assert (weight_of("短句", parts), weight_of("段落", parts)) == (0, MAIN_BLOCKS)


def test_a_page_of_links_still_has_text():
    assert parse_html("<li><a>体育</a><li><a>财经</a>").text == "体育\n财经"


def test_the_declared_charset_of_decoded_text_is_ignored():
    assert parse_html('<meta charset="gb2312"><p>正文\ud800').text == "正文"


@pytest.mark.parametrize(
    "html",
    [
        "<table>" + "<tr><td><font size=2>格<td><b>格" * 4000,
        "<table>" + "<tr><td><font size=2>格</td></tr>" * 4000,
        "<p><font size=2>格" * 4000,
        "<svg>" + "<path d='M0 0'/>" * 4000 + "</svg>格",
        "<p><b><i>格</b></i></p>" * 4000,
    ],
    ids=["open cells", "open fonts", "open paragraphs", "drawing", "crossed tags"],
)
def test_long_sloppy_pages_are_read(html):
    assert "格" in parse_html(html).text


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<div>" * (MAX_DEPTH + 1), "nested"),
        ("<span><div></span>" * MAX_DEPTH, "nested"),
        ("<br>" * (MAX_TAGS + 1), "tags"),
        ("<p>" + "".join(f"<b id={n}>" for n in range(900)) + "<p>字" * 2000, "unclosed"),
    ],
    ids=["deep", "crossed", "long", "reopened"],
)
def test_a_page_past_a_limit_is_refused(html, cause):
    with pytest.raises(TooLarge, match=cause):
        parse_html(html)


@given(
    st.lists(st.sampled_from(["<p>", "</p>", "<b>", "<a>", "<td>", "<h1>", "<font size>", "字"]))
)
def test_no_tag_soup_adds_text(pieces):
    assert parse_html("".join(pieces)).text.count("字") <= pieces.count("字")
