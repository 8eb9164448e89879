"""Which files make an item, in what roles, and with what period."""

import io

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

import guidang
from guidang_reader.items.grouping import groups, named_role
from guidang_reader.items.stacks import ParsedFile
from guidang_reader.ocr.separator_sheet import separator_sheet
from guidang_reader.zips import File
from guidang_shared.pages import Line, Page
from tests.sample_files import notice, pdf, read, typeset, zipped

HOLIDAY = pdf([notice(1, "关于春节放假安排的通知")])


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("a/正文.DOCX", "main"), ("01_正文（1）.pdf", "main"), ("附件一：名单.xlsx", "attachment"),
        ("a/附件/名单.xlsx", "attachment"), ("底稿2.wps", "draft"), ("文件處理單.pdf", "slip"),
        ("元数据.xml", "other"), ("关于修改审批单的通知.pdf", None), ("办法及附件/1.jpg", None),
        ("0194-WS·2016-D30-0001.jpg", None),
    ],
)  # fmt: skip
def test_a_name_tells_a_role(name, role):
    assert named_role(name) == role


_NAMES = st.lists(
    st.sampled_from(["a", "b", "附件", "2.jpg", "10.JPG", "x.pdf", "z.zip"]), min_size=1, max_size=3
).map("/".join)


@given(st.lists(_NAMES, max_size=12), st.sampled_from(["file", "split", "join"]))
def test_every_file_is_in_one_group_and_grouping_again_changes_nothing(names, grouping):
    found = list(groups(names, str, grouping))
    assert sorted(name for group in found for name in group) == sorted(names)
    assert all(list(groups(group, str, grouping)) == [group] for group in found)


def test_only_images_of_one_folder_are_a_stack():
    names = ["a/10.jpg", "a/1.pdf", "a/2.jpg", "b/1.png"]
    assert list(groups(names, str, "split")) == [["a/2.jpg", "a/10.jpg"], ["a/1.pdf"], ["b/1.png"]]


def test_a_reply_is_the_text_whatever_the_files_are_called():
    asking, reply = (notice(1, f"关于购车的{kind}") for kind in ("请示", "批复"))
    (item,) = read(
        "z.zip", zipped({"1.pdf": pdf([asking]), "2.pdf": pdf([reply])}), grouping="join"
    )
    assert [(part.file, part.role) for part in item.parts] == [
        ("z.zip/2.pdf", "main"), ("z.zip/1.pdf", "request"),
    ]  # fmt: skip


def test_catalogues_that_lie_together_are_still_read():
    members = {f"{year}.csv": f"题名\n{year}年总结" for year in (2014, 2015)}
    found = read("z.zip", zipped(members), grouping="join")
    assert [one.title for one in found] == ["2014年总结", "2015年总结"]


def joined(tmp_path, **files):
    for name, content in {"正文": HOLIDAY, **files}.items():
        (tmp_path / f"{name}.pdf").write_bytes(content)
    (record,) = guidang.classify_files(tmp_path, join=True)
    return record, {doubt.code for doubt in record.review}


def test_a_damaged_attachment_marks_its_item_and_a_damaged_draft_does_not(tmp_path):
    assert "unread_part" not in joined(tmp_path, 底稿=HOLIDAY[:-200])[1]
    record, marks = joined(tmp_path, 附件=HOLIDAY[:-200])
    assert "unread_part" in marks and len(record.parts) == 3


def test_a_secrecy_mark_on_the_slip_is_the_items(tmp_path):
    record, marks = joined(tmp_path, 处理单=pdf([typeset(["文件处理单", "密级：机密"])]))
    assert record.secrecy == "机密" and "secrecy_mark" in marks


def test_an_attachment_without_a_title_goes_with_its_text(tmp_path):
    record, _ = joined(tmp_path, 附件1=pdf([typeset(["甲班，一月一日。", "乙班，一月二日。"])]))
    assert record.retention.period == "D10"


def test_a_text_layer_fills_in_what_ocr_skimmed_over():
    def page(origin, *texts):
        lines = [Line(text, 0.1, at / 9, 0.9, at / 9 + 0.03, 16) for at, text in enumerate(texts)]
        return Page(lines, origin)

    file = ParsedFile(File("a.pdf", None), pages={0: page("scan", "通矢口", "现通知如下。")})
    file.fill_in({0: page("skimmed", "通知", "现…", "…")})
    assert file.pages[0].text == "通知\n现通知如下。\n…"


def test_a_separator_sheet_that_was_never_printed_belongs_to_no_item():
    joined = pypdfium2.PdfDocument.new()
    for one in (separator_sheet(), HOLIDAY, separator_sheet(), HOLIDAY):
        joined.import_pages(pypdfium2.PdfDocument(one))
    joined.save(stack := io.BytesIO())
    items = read("一摞.pdf", stack.getvalue(), grouping="split")
    assert [(one.parts[0].first_page, one.pages) for one in items] == [(2, 1), (4, 1)]
