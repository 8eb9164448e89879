import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guidang_segmenter.contents import read_content, read_with_secrecy
from guidang_shared.documents import Document
from tests.sample_files import docx, read

PAGE = "青岚水泥厂文件\n青水投〔2015〕8号\n关于收购股权的决定\n各车间：\n决定收购。\n2015年6月2日"


def secrecy(**given):
    return read_with_secrecy(Document(**given))[2]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("机密★10年", "机密★10年"),
        ("绝密", "绝密"),
        ("秘密★", "秘密★"),
        ("機 密 ★ １０ 年", "机密★10年"),
        ("秘\u3000密", "秘密"),
        ("机密*1O年", "机密★10年"),
        ("秘密 女 10 年", "秘密★10年"),
        ("机密☆二十年", "机密★20年"),
        ("机密十年", "机密★10年"),
        ("秘密★6个月", "秘密★6个月"),
        ("绝密★长期", "绝密★长期"),
        ("绝密★启用前", "绝密★启用前"),
        ("000012 机密★1年 特急", "机密★1年"),
        ("No.003\n特急 机密", "机密"),
        ("★机密★", "机密★"),
        ("【机密】", "机密"),
        ("**机密**", "机密"),
        ("密级：秘密", "秘密"),
        ("密 级: 机密 保密期限: 5年", "机密★5年"),
        ("编号：A-17 密级：机密 版本：2", "机密"),
        ("密级：□绝密 ☑机密 □秘密", "机密"),
        ("核心商密★3年", "核心商密★3年"),
        ("普通商密▲1年", "普通商密★1年"),
        ("商密二级", "商密"),
        ("商业秘密，注意保密", "商密"),
        ("工作秘密", "工作秘密"),
        ("内部资料 注意保存", "内部"),
        ("内部\n机密", "机密"),
    ],
)
def test_a_mark_above_the_masthead_is_put_in_normal_form(line, expected):
    content, [doubt], found = read_with_secrecy(Document(text=f"{line}\n{PAGE}"))
    assert found == expected
    assert (doubt.on, doubt.code) == ("fields", "secrecy_mark")
    assert expected in doubt.reason
    assert (content.fields.title, content.fields.author) == ("关于收购股权的决定", "青岚水泥厂")


@pytest.mark.parametrize(
    "text",
    [
        PAGE.replace("青水投", "机密 青水投"),
        PAGE.replace("8号", "8号 机密"),
        PAGE.replace("文件\n", "文件\n机密\n"),
        PAGE.replace("的决定", "的决定（机密）"),
        f"机密 {PAGE}",
        f"机密 {PAGE}".replace("\n", " ") + "其余事项另行通知。" * 20,
        f"收文处理单\n密级 机密 紧急程度 特急\n拟办意见 请阅。\f{PAGE}",
        f"收文处理单\n拟办意见 请阅。\n机密\n{PAGE}",
        f"{PAGE}\f附件\n机密\n估值报告\n估值一亿元。",
        f"{PAGE}\n{'正文。' * 5_000}\n密级：机密",
    ],
    ids=range(10),
)
def test_a_mark_is_found_wherever_offices_put_it(text):
    assert secrecy(text=text) == "机密"


@pytest.mark.parametrize(
    "text",
    [
        "中华人民共和国保守国家秘密法\n第一条 为了保守国家秘密，制定本法。",
        "机密文件管理办法\n第一条 机密文件由专人保管。",
        "机 密 文 件 管 理 办 法\n第一条 专人保管。",
        "内部控制制度\n一、总则。",
        "保密制度\n密级分为三级。\n绝密\n机密\n秘密",
        "保密制度\n绝密 30年\n机密 20年\n秘密 10年",
        "保密制度\n标志写作“机密★10年”，印在左上角。",
        "保密制度\n密级：绝密、机密、秘密",
        "关于确定国家秘密（绝密级除外）的通知\n请执行。",
        f"密级：□绝密 □机密 □秘密\n{PAGE}",
        f"密级：公开\n{PAGE}",
        f"密级：\n{PAGE}",
        "成功的秘密\n他很勤奋。",
    ],
)
def test_a_mention_of_secrets_is_no_mark(text):
    assert secrecy(text=text) is None


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("（机密）关于收购股权的决定", "机密"),
        ("关于收购股权的决定[秘密★5年]", "秘密★5年"),
        ("【核心商密】收购方案", "核心商密"),
        ("机密★10年 收购方案", "机密★10年"),
        ("收购方案 机密★10年", "机密★10年"),
        ("绝密 关于收购股权的决定", "绝密"),
        ("收购方案（内部）", "内部"),
        ("机密文件管理办法", None),
        ("关于保护商业秘密的通知", None),
        ("审计报告（内部控制）", None),
        ("关于规范“机密★10年”标志的通知", None),
    ],
)
def test_a_catalogue_title_may_carry_the_mark(title, expected):
    assert secrecy(title=title) == expected


def test_supplied_fields_and_html_do_not_hide_a_mark():
    given = {"title": "收购", "doc_number": "8号", "author": "厂办", "date": "2015"}
    assert secrecy(text=f"秘密★1年\n{PAGE}", **given) == "秘密★1年"
    assert secrecy(html="<div><b>秘密</b>★1年</div><p>决定收购。</p>", **given) == "秘密★1年"
    assert secrecy(html="<title>（秘密）收购</title><p>决定收购。</p>", **given) == "秘密"


def paragraphs(text):
    return "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in text.splitlines())


@pytest.mark.parametrize(
    ("margins", "expected"),
    [
        ({"header1": paragraphs("青岚水泥厂\n核心商密▲3年")}, "核心商密★3年"),
        ({"header1": paragraphs("第1页"), "footer2": paragraphs("内部资料 注意保存")}, "内部"),
        ({"header2": '<w:p><w:pict><w:textpath string="机密"/></w:pict></w:p>'}, "机密"),
        ({"header1": paragraphs("内部审计管理办法"), "footer1": paragraphs("密云分厂")}, None),
    ],
)
def test_a_word_file_may_bear_the_mark_in_its_margins(margins, expected):
    (plain,) = read("a.docx", docx(paragraphs(PAGE)))
    (marked,) = read("a.docx", docx(paragraphs(PAGE), **margins))
    assert secrecy(text=marked.text) == expected
    assert read_content(marked)[0].fields == read_content(plain)[0].fields


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("绝机秘商密级★*：（）10十百年月 \n\f。", max_size=16))
def test_a_mark_in_normal_form_reads_as_itself(text):
    mark = secrecy(text=text)
    assert mark is None or secrecy(text=mark) == mark
