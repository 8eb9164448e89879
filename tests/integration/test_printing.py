"""The printed forms say what the register says, and a page that is printed stays as it is."""

import io
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

import pikepdf
import pytest
from PIL import ImageChops

from guidang_filing import boxes
from guidang_filing.printing.pages import wrap
from guidang_filing.printing.typeface import open_typeface
from guidang_filing.volumes import list_extents, list_volumes, volume_lines
from guidang_shared.errors import Conflict, NotFound, Unavailable
from guidang_shared.jobs import job_store
from guidang_shared.jobs.requests import LANE_OF, Number
from guidang_shared.register.database import Register
from guidang_shared.register.fonds import rename_fonds
from guidang_shared.register.migrate import migrate, upgrade
from guidang_shared.register.scope import Scope
from guidang_trainer.build import starter_snapshot
from harness.stepped import SteppedStack
from tests.integration.test_upgrading import STORED, put_in_place
from tests.printed import alter, catalogue_sheet, delete, file_items, pictures, printed, texts
from tests.registers import add, decide, listed, number, one, row
from tests.sample_files import notice, pdf, typeset

PIXELS_PER_MM = 4
AT_THAT_SCALE = PIXELS_PER_MM * 25.4 / 72


@pytest.fixture
def archive(tmp_path):
    """One database is enough where only the drawing is tested."""
    with closing(Register(f"sqlite:///{tmp_path}/register.sqlite")) as opened:
        migrate(opened)
        yield opened


def box_up(register, capacity=100):
    boxes.fill_boxes(Scope(register), "2006", boxes.Rules(capacity), None, "li")


def serials(register):
    (volume,) = list_volumes(Scope(register))
    return {
        line.serial: line.entry and line.entry.item.title
        for line in volume_lines(Scope(register), volume)
    }


def sheet_pages(sheet):
    rows = [
        (sheet.row_dimensions[at].height, *cells)
        for at, cells in enumerate(sheet.iter_rows(min_row=4, values_only=True), 4)
    ]
    edges = [0, *(one.id - 3 for one in sheet.row_breaks.brk), len(rows)]
    return [rows[start:end] for start, end in pairwise(edges)]


def changed(before, after):
    return {at for at, page in enumerate(before) if page != after[at]}


@pytest.mark.parametrize("seed", range(2))
def test_a_late_record_changes_only_the_last_page_and_a_deleted_one_only_its_own(register, seed):
    draw, made = random.Random(seed), iter(range(1000))

    def arrive(count, categories):
        titles = (f"{next(made)}号" + "文" * draw.choice([5, 40, 120]) for _ in range(count))
        dates = (f"2006{draw.randint(1, 12):02}01" for _ in range(count))
        add(register, *(
            row(title, date, category=draw.choice(categories))
            for title, date in zip(titles, dates, strict=True)
        ))  # fmt: skip
        number(register)

    def on_paper():
        cover, *pages = pictures(printed(register, "catalogue"))
        sheet = sheet_pages(catalogue_sheet(register))
        assert len(pages) == len(sheet)
        return cover, pages, sheet

    arrive(draw.randint(21, 35), ["行政", "生产"])
    cover, pages, sheet = on_paper()
    for act in ("late", "deleted", "last deleted", "late"):
        by_title = {title: serial for serial, title in serials(register).items() if title}
        if act == "late":
            # 党群 sorts before the others.
            arrive(draw.randint(2, 14), ["党群", "党群", "行政"])
            may_change = {len(pages) - 1}
        else:
            title = draw.choice(list(by_title)) if act == "deleted" else list(by_title)[-1]
            delete(register, next(it for it in listed(register) if it.fields.title == title))
            may_change = {(by_title[title] - 1) // 10}
        new_cover, new_pages, new_sheet = on_paper()
        assert new_cover == cover and (new_pages, new_sheet) != (pages, sheet)
        assert changed(pages, new_pages) == changed(sheet, new_sheet) <= may_change
        pages, sheet = new_pages, new_sheet
    assert "&N" not in catalogue_sheet(register).oddFooter.center.text


def test_records_stand_in_the_order_of_their_codes_until_the_first_printing(register):
    file_items(register, {"行政": 1})
    file_items(register, {"党群": 1}, "党群")
    assert serials(register) == {1: "党群", 2: "行政"}
    delete(register, one(register, "行政"))
    file_items(register, {"生产": 1}, "生产")
    file_items(register, {"党务": 1}, "党群")
    (extent,) = list_extents(Scope(register), "2006")
    assert (extent.added_from, extent.last, extent.unlisted) == (3, 4, 2)
    with ThreadPoolExecutor(3) as pool:
        seen = list(pool.map(serials, [register] * 3))
    assert seen == [{1: "党群", 2: None, 3: "党务", 4: "生产"}] * 3


def test_a_catalogue_whose_every_record_was_deleted_begins_afresh(register):
    file_items(register, {"误": 1})
    serials(register)
    delete(register, one(register, "误"))
    file_items(register, {"正": 1})
    assert serials(register) == {1: "正"}


def test_no_order_is_fixed_while_a_numbering_is_half_done(register):
    file_items(register, {"甲": 1})
    job_store.add_job(Scope(register), Number(""), "admin")
    running = job_store.claim_job(register, LANE_OF["number"])
    with pytest.raises(Conflict, match="being numbered"):
        serials(register)
    job_store.finish_job(register, running, None)
    assert serials(register) == {1: "甲"}


def test_an_upgraded_register_keeps_the_order_that_it_has_printed(register_url, tmp_path):
    put_in_place(STORED, tmp_path, register_url)
    with closing(Register(register_url)) as register:
        upgrade(register, "0008")
        # Its volumes are tiny, so they are made one.
        with register.write() as connection:
            connection.exec_driver_sql(
                "UPDATE numbers SET fonds_number = '0194', year = '2006', period = 'Y'"
            )
        migrate(register)
        scope = Scope(register)
        assert not any(extent.unlisted for extent in list_extents(scope, "2006"))
        (volume,) = list_volumes(scope)
        lines = list(volume_lines(scope, volume))
        records = {record.id: record for record in listed(register, status="numbered")}
    codes = [records[line.entry.id].archival_code for line in lines]
    assert len(codes) == volume.records > 1 and codes == sorted(codes)
    assert [line.category for line in lines] == [
        records[line.entry.id].category.name for line in lines
    ]


def test_a_range_gives_the_same_whole_pages_and_only_its_boxes_and_stamps(archive):
    file_items(archive, {f"早{at}": 10 for at in range(13)})
    box_up(archive)
    printed(archive, "stamps")
    file_items(archive, {f"晚{at}": 10 for at in range(9)})
    box_up(archive)
    first = list_extents(Scope(archive), "2006")[0].added_from
    whole = pictures(printed(archive, "catalogue"))
    assert pictures(printed(archive, "catalogue", first=first)) == whole[2:]
    assert pictures(printed(archive, "catalogue", first=3, last=3)) == whole[1:2]
    second, third = texts(printed(archive, "box-notes", first=first))
    assert "盒号：2" in second and "10件，共100页" in second and "盒号：3" in third
    (stamps,) = texts(printed(archive, "stamps", first=first))
    assert "0014行政" in stamps and "0013行政" not in stamps
    with pytest.raises(NotFound, match="nothing to print"):
        printed(archive, "catalogue", first=31)


def test_each_form_shows_the_item_as_it_was_numbered_and_what_has_become_of_it(archive):
    rename_fonds(Scope(archive), "0194", "青川机械厂", "admin")
    file_items(archive, {"甲文": 7, "乙文": None, "丙文": 5})
    box_up(archive)
    decide(
        archive,
        [one(archive, "甲文")],
        category="党群",
        period="Y",
        remarks="缺附件",
        secrecy="秘密",
    )
    alter(archive, one(archive, "丙文"), destroyed_at=1_800_000_000 + 4 * 3600)
    cover, page = texts(printed(archive, "catalogue"))
    assert "全宗号0194全宗名称青川机械厂年度2006保管期限30年" in cover
    assert "10194-WS·2006-D30-XZ-0001甲文20060305秘密7缺附件；保管期限已改为永久" in page
    assert "XZ-0003丙文200603055已销毁（2027011" in page
    assert catalogue_sheet(archive)["I6"].value.startswith("已销毁")
    assert texts(printed(archive, "spines")) == [
        "全宗号0194年度2006保管期限30年机构(问题)行政起止件号00010003盒号1"
    ]
    (notes,) = texts(printed(archive, "box-notes"))
    assert (
        "3件，已著录页数的合计12页" in notes and "页数未著录的件号：0002。件号0003已销毁" in notes
    )
    assert texts(printed(archive, "stamps"))[0].startswith(
        "019420060001行政30年7019420060002行政30年归档章"
    )


def test_labels_have_their_true_size(archive):
    file_items(archive, {"甲": 1})
    box_up(archive)

    def size(mask):
        left, top, right, bottom = mask.point(lambda value: value > 140 and 255).getbbox()
        return pytest.approx(
            ((right - left) / PIXELS_PER_MM, (bottom - top) / PIXELS_PER_MM), abs=0.8
        )

    (stamp,) = pictures(printed(archive, "stamps"), AT_THAT_SCALE)
    assert size(ImageChops.subtract(*stamp.split()[:2])) == (45, 16)
    for thickness in (20, 50):
        (spine,) = pictures(printed(archive, "spines", thickness=thickness), AT_THAT_SCALE)
        # The frame lies a millimetre inside the cuts, whose marks are grey.
        assert size(ImageChops.invert(spine.convert("L"))) == (thickness - 2, 258)


def test_rare_characters_are_embedded_and_one_that_no_font_has_shows_its_code(archive):
    file_items(archive, {"朱镕王堃刘䶮\U000f0001\u200b(a\\b)": 1})
    made = printed(archive, "catalogue", first=1)
    assert "朱镕王堃刘䶮[U+F0001](a\\b)" in texts(made)[0]
    with pikepdf.open(io.BytesIO(made)) as opened:
        fonts = list(opened.pages[0].Resources.Font.values())
        assert fonts and all("/FontFile2" in font.FontDescriptor for font in fonts)
    assert len(made) < 50_000


def test_a_text_too_long_for_its_cell_is_whole_on_an_annex_that_takes_no_page_number(archive):
    title = "".join(map(chr, range(0x4E00, 0x4E00 + 400)))
    file_items(archive, {title: 1, **{f"文{at}": 1 for at in range(10)}})
    first, annex, second = texts(printed(archive, "catalogue", first=1))
    assert title[:100] in first and "（见附页）" in first
    assert title in annex and "第1页附页1" in annex and "第2页" in second


def test_wrapping_loses_nothing_and_overruns_no_line():
    draw = random.Random(0)
    with open_typeface() as face:
        for _ in range(300):
            text = "".join(draw.choices(["档", "，", "（", "）", " ", "W", "2016", "-"], k=40))
            ems = draw.uniform(1.1, 20)
            lines = wrap(face, text, ems)
            assert "".join(lines) == text and max(map(face.width, lines)) <= ems + 1e-9


def test_without_a_chinese_font_or_with_a_damaged_one_the_error_says_so(tmp_path, monkeypatch):
    for name in ("XDG_DATA_DIRS", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(Unavailable, match="fonts-noto-cjk"), open_typeface():
        pass
    (tmp_path / "fonts").mkdir()
    (tmp_path / "fonts/simsun.ttc").write_bytes(b"cut short")
    with pytest.raises(Unavailable, match=r"simsun\.ttc cannot be read"), open_typeface():
        pass


def test_a_font_folder_that_cannot_be_read_is_passed_over(monkeypatch):
    # Root may enter any folder, but not one whose name is too long.
    monkeypatch.setenv("XDG_DATA_HOME", "/" + "a" * 300)
    with open_typeface() as typeface:
        assert typeface.width("档案") == 2


def test_a_pdfs_pages_are_counted_and_bad_requests_name_their_cause(redis_server, tmp_path):
    url = f"sqlite:///{tmp_path}/register.sqlite"
    with closing(SteppedStack(tmp_path, redis_server, url, starter_snapshot())) as stack:
        scan = pdf(
            [notice(1, "关于开展安全生产大检查的通知"), typeset(["附件"]), typeset(["名单"])]
        )
        stack.send(data={"file": (io.BytesIO(scan), "通知.pdf")})
        stack.send(json=[{"title": "食堂菜单", "date": listed(stack.register)[0].fields.date}])
        for record in listed(stack.register):
            period = "Y" if record.parts else "D30"
            decide(stack.register, [record], period=period, confirm=True)
        stack.run_job("number", json={"fonds": "7"})
        year = listed(stack.register)[0].fields.date[:4]

        def get(asked):
            return stack.request("GET", f"/v1/printing/{asked}&year={year}")

        stamps = get("stamps?period=Y")
        assert stamps.mimetype == "application/pdf" and "永久3归档章" in texts(stamps.data)[0]
        refused = {
            "catalogue?first=2": "name the period", "spines?period=Y": "in boxes yet",
            "stamps?period=Y&first=3&last=2": "before the first", "stamps?period=C": "codes yet",
            "spines?thickness=500": "thickness",
        }  # fmt: skip
        for asked, cause in refused.items():
            assert cause in get(asked).json["detail"]
