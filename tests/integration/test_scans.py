import sys

import pytest
from PIL import Image

from guidang_reader import parsing
from guidang_reader.formats import Format
from guidang_reader.ocr import engine
from guidang_reader.pages.choosing import fill_in
from guidang_reader.pages.layout import text_document
from guidang_reader.paths import read_paths
from guidang_reader.reading import read_scan
from guidang_reader.scans import Scan
from guidang_segmenter.fields import resolve_fields
from guidang_shared.documents import Source
from guidang_shared.errors import Unavailable
from guidang_shared.records import Fields
from tests.sample_files import NOTICE, SEALED_PAGE, image, pdf, read, typeset


def fields_of(document):
    return resolve_fields(document, document.text)[0]


@pytest.mark.parametrize(
    ("kind", "degrees"), [("PNG", 0), ("JPEG", 88), ("PDF", 180), ("TIFF", 270)]
)
def test_a_sealed_page_gives_its_fields_whichever_way_it_was_fed(kind, degrees):
    page = Image.open(SEALED_PAGE).convert("RGB")
    page = page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    pages = [Image.new("RGB", (300, 400), "white"), page] if kind == "TIFF" else [page]
    (scan,) = read("scan", image(kind, pages))
    document = read_scan(scan)
    assert document.text.startswith(NOTICE[0])
    assert fields_of(document) == Fields(NOTICE[2], NOTICE[1], "岚溪卷烟厂", "20150422")


@pytest.mark.parametrize("size", [(300, 400), (1, 1), (4000, 2)])
def test_a_blank_scan_is_rejected(size):
    (scan,) = read("a.png", image("PNG", [Image.new("RGBA", size)]))
    assert read_scan(scan).error == "No text was found in the file"


def test_without_the_extra_a_scan_names_it_and_a_text_page_is_still_used(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    engine._engine.cache_clear()
    with pytest.raises(Unavailable, match="the `ocr` extra"):
        parsing.recognise_scan(Format.IMAGE, "a.png", SEALED_PAGE.read_bytes())
    mixed = pdf([typeset(NOTICE[:5]), None])
    assert NOTICE[2] in parsing.recognise_scan(Format.PDF, "a.pdf", mixed).text


def test_real_ocr_output_never_gives_the_printing_date(reference_data):
    files = (reference_data / "files/ocr-output").iterdir()
    documents = list(read_paths(file for file in files if file.suffix != ".png"))
    assert len(documents) == 12
    for document in documents:
        assert fields_of(document) == Fields(
            "云岭卷烟厂关于报送2005年度安全生产工作总结的报告",
            "云烟办〔2006〕12号",
            "云岭卷烟厂",
            "20060305" if "rapidocr" in document.source.file else None,
        )


@pytest.mark.parametrize(
    ("name", "title", "number", "date"),
    [
        (
            "notice.pdf",
            "关于加强个人所得税纳税信用建设的通知",
            "发改办财金规〔2019〕860号",
            "20190820",
        ),
        ("han_letter.ofd", "关于加快南货场铁路涵洞下穿建设的函", None, "20230712"),
        ("pifu_signed.ofd", "关于同意张阿三同志辞职的批复", "路卫发〔2011〕76号", "20110310"),
    ],
)
def test_real_documents(reference_data, name, title, number, date):
    (document,) = read_paths([reference_data / "files" / name])
    found = fields_of(document)
    assert (found.title, found.doc_number, found.date) == (title, number, date)


def pages_read(scanned):
    asked = []
    texts = fill_in([None] * len(scanned), lambda page: asked.append(page) or scanned[page])
    document = text_document(texts, Source("a.pdf"))
    fields, doubts = resolve_fields(document, document.text)
    return sorted(asked), fields, [doubt.code for doubt in doubts]


def test_a_document_in_the_middle_of_a_scanned_stack_is_seen():
    decision = "岚烟投〔2015〕3号\n关于收购股权的决定\n决定收购。"
    asked, _, codes = pages_read(["\n".join(NOTICE), "值班表", "续表", decision, "续表", "续表"])
    assert (asked, codes) == ([0, 1, 2, 3, 4, 5], ["several_documents"])


@pytest.mark.parametrize(
    ("attached", "recognised", "codes"),
    [(4, list(range(8)), []), (96, [0, 1, 2, 3, 98, 99], ["unread_pages"])],
)
def test_a_signature_before_a_long_attachment_is_found(attached, recognised, codes):
    pages = ["\n".join(NOTICE[:5]), "正文。", "正文。", "\n".join(NOTICE[5:]), *["附表"] * attached]
    asked, fields, found = pages_read(pages)
    assert (asked, fields.date, found) == (recognised, "20150422", codes)


def test_a_long_scan_costs_twenty_pages_at_most():
    asked, _, codes = pages_read(["正文。"] * 500)
    assert (asked, codes) == ([*range(18), 498, 499], ["unread_pages"])


def test_pictures_behind_a_text_are_recognised_unless_it_announces_them():
    assert isinstance(read("a.pdf", pdf([typeset(NOTICE), None]))[0], Scan)
    attaching = [*NOTICE[:5], "附件：检查表", *NOTICE[5:]]
    assert read("a.pdf", pdf([typeset(attaching), None]))[0].text == "\n".join(attaching)
