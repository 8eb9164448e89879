"""Destroyed means that only the entry is left, and that nothing else goes with it."""

import json
from contextlib import closing

import pypdfium2
import pytest
from sqlalchemy import func, select, update

from guidang_filing import shared_files
from guidang_filing.disposal import destruction
from guidang_filing.shares import shares_by_upload
from guidang_shared.errors import Unavailable
from guidang_shared.register import schema
from guidang_shared.register.intake.files import file_of_record
from guidang_shared.register.review import changes
from guidang_shared.register.scope import Scope
from harness.stepped import SteppedStack
from tests.disposing import Office, column, notices, snapshot_of
from tests.sample_files import notice, pdf, workbook, zipped

SECRET = "只在正文里的话"


@pytest.fixture
def office(register_url, redis_server, tmp_path):
    with closing(SteppedStack(tmp_path, redis_server, register_url, snapshot_of())) as stack:
        yield Office(stack)


def stored_text(office):
    """A backup and, for SQLite, the register's own files."""
    path = office.stack.register.path
    files = [office.stack.back_up(), *(path.parent.glob(f"{path.name}*") if path else ())]
    return b"".join(file.read_bytes() for file in files)


def holds(stored, text):
    # pg_dump writes bytes in hexadecimal.
    return text.encode() in stored or text.encode().hex().encode() in stored


def settle(office, ids, date="20010101"):
    for one in ids:
        office.decide(one, "DQ", date=date)
    return ids


def stack_of(office, size):
    pages = [notice(at + 1, f"关于食堂第{at}号的通知", f"{SECRET}{at}。") for at in range(size)]
    return settle(office, office.add(file=("一叠.pdf", pdf(pages)), split="true"))


def page_texts(office, record_id):
    content = file_of_record(Scope(office.stack.register), record_id).original.content
    with closing(pypdfium2.PdfDocument(content.whole())) as opened:
        return [page.get_textpage().get_text_range() for page in opened]


def test_no_word_of_the_text_stays_in_the_register_or_a_backup(office):
    posted = [
        {"title": "食堂甲通知", "text": f"{SECRET}，锅炉", "metadata": {"摘要": SECRET, "页数": 3}},
        {"title": "食堂乙通知", "html": f"<p>{SECRET}</p>"},
    ]
    rows = f"题名,日期,摘要\n食堂丙通知,20010101,{SECRET}\n食堂决议,20010101,留下的摘要"
    members = {"甲.txt": f"关于食堂的通知\n{SECRET}", "乙.txt": "关于锅炉的决议\n留下的正文"}
    row, other_row = office.add(file=("目录.csv", rows.encode()))
    other_member, member = office.add(file=("来文.zip", zipped(members, method=0)))
    lone = office.add(file=("丙.txt", f"关于食堂卫生的通知\n{SECRET}".encode()))
    doomed = settle(office, settle(office, [*office.add(posted), row, member, *lone]), "20020101")
    assert holds(stored_text(office), SECRET)
    office.destroy()

    stored = stored_text(office)
    assert not holds(stored, SECRET) and holds(stored, "留下的摘要") and holds(stored, "留下的正文")
    assert office.destroyed() == sorted(doomed)
    entry = office.stack.get(f"/v1/records/{doomed[0]}")
    assert (entry["record"]["fields"]["title"], entry["record"]["pages"]) == ("食堂甲通知", 3)
    assert (entry["text"], entry["record"]["category"]["evidence"]) == (None, [])
    assert len(entry["history"]) == 2
    asked = [
        office.request(f"records/{one}/file", method="GET") for one in (row, member, other_row)
    ]
    assert [response.status_code for response in asked] == [410, 410, 404]
    assert "留下的正文" in office.request(f"records/{other_member}/file", method="GET").text
    assert "食堂丙通知" in office.request("records/export?format=csv", method="GET").text


def test_a_stack_is_rewritten_once_and_goes_with_its_last_record(office, monkeypatch):
    *first, last = stack_of(office, 4)
    (file_id,) = shares_by_upload(Scope(office.stack.register), [last])
    with office.stack.register.write() as connection:
        recognised = [(file_id, "一叠.pdf", at, True, b'{"code":"","text":""}') for at in range(4)]
        connection.execute(schema.recognised_pages.insert().values(recognised))
    rewritten, without = [], shared_files.without
    monkeypatch.setattr(shared_files, "without", lambda *all: rewritten.append(1) or without(*all))
    office.destroy(first)
    assert [SECRET in text for text in page_texts(office, last)] == [False, False, False, True]
    assert (len(rewritten), rows_in(office, schema.recognised_pages)) == (1, 1)
    office.destroy([last])
    assert rows_in(office, schema.files) == rows_in(office, schema.recognised_pages) == 0


def rows_in(office, table):
    with office.stack.register.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def hold_once_it_is_planned(office, monkeypatch, held):
    take_out = destruction.take_out

    def hold_meanwhile(removal):
        monkeypatch.setattr(destruction, "take_out", take_out)
        office.hold([held])
        return take_out(removal)

    monkeypatch.setattr(destruction, "take_out", hold_meanwhile)


def test_a_hold_that_comes_while_the_stack_is_taken_apart_keeps_its_pages(office, monkeypatch):
    first, held, kept = stack_of(office, 3)
    hold_once_it_is_planned(office, monkeypatch, held)
    disposal = office.destroy([first, held])
    assert (office.destroyed(), office.left_out(disposal)) == ([first], {held: "held"})
    assert [SECRET in text for text in page_texts(office, kept)] == [False, True, True]


def test_a_correction_that_comes_while_the_work_runs_saves_the_record(office, monkeypatch):
    first, corrected = office.add(notices(2))
    shares = destruction.shares_by_upload

    def correct_meanwhile(*planned):
        monkeypatch.setattr(destruction, "shares_by_upload", shares)
        office.decide(corrected, "Y")
        return shares(*planned)

    monkeypatch.setattr(destruction, "shares_by_upload", correct_meanwhile)
    disposal = office.destroy()
    assert (office.destroyed(), office.left_out(disposal)) == ([first], {corrected: "changed"})


def test_regrouping_takes_a_record_out_of_its_disposal_and_is_refused_under_a_hold(office):
    first, second, held = stack_of(office, 3)
    disposal = office.approved([first, second])
    office.hold([held])

    def joining(*ids):
        seen = [office.verdict(one)["records"][0] for one in ids]
        pages = [{"record": one, "page": 1} for one in ids]
        return {"records": seen, "items": [{"pages": pages}], "confirm_reviewed": True}

    assert office.refusal("regroupings", **joining(second, held)) == "held"
    assert office.post("regroupings", **joining(first))["records"] == [first]
    job = office.finish(office.begin(disposal))
    assert (job["error_message"]["code"], office.destroyed()) == ("batch_busy", [])
    office.stack.finish_documents()
    office.finish(office.begin(disposal))
    assert (office.destroyed(), office.left_out(disposal)) == ([second], {first: "regrouped"})
    assert office.refusal("regroupings", **joining(second)) == "regrouping_rows"


def test_a_file_that_cannot_be_taken_apart_waits_for_all_its_records(office):
    pages = [
        [
            [[[x, 840 - y], [x + 300, 840 - y], [x + 300, 856 - y], [x, 856 - y]], [line, 0.99]]
            for line, x, y in notice(at, f"关于食堂第{at}号的通知")
        ]
        for at in (1, 2)
    ]
    recognised = json.dumps(pages).encode()
    first, second = settle(office, office.add(file=("一叠.json", recognised), split="true"))
    assert office.left_out(office.destroy([first])) == {first: "shared_file"}
    hold = office.hold([second])
    assert office.refusal(f"records/{first}", method="DELETE") == "held"
    assert office.request(f"records/{second}/file", method="GET").data == recognised
    office.post(f"holds/{hold}/lift")
    office.destroy([first, second])
    assert (office.destroyed(), rows_in(office, schema.files)) == ([first, second], 0)


def test_so_does_one_that_is_damaged(office):
    first, second = stack_of(office, 2)
    with office.stack.register.write() as connection:
        content = connection.scalar(select(schema.file_contents.c.content))
        damaged = content.replace(b"%PDF-1", b"%PDF-2", 1)
        connection.execute(update(schema.file_contents).values(content=damaged))
    assert office.left_out(office.destroy([first])) == {first: "shared_file"}
    office.destroy([first, second])
    assert (office.destroyed(), rows_in(office, schema.files)) == ([first, second], 0)


CATALOGUE = "题名,日期\n食堂第1号通知,20010101\n食堂第2号通知,20010101\n".encode()
OTHER = CATALOGUE.replace("食堂".encode(), "锅炉".encode())


def due(office):
    return office.stack.get("/v1/due/records")["records"]


def test_a_sheet_that_could_not_be_read_keeps_its_workbook(office):
    rows = [line.split(",") for line in CATALOGUE.decode().splitlines()]
    sheets = {"一": rows, "二": [["甲", "乙"], ["锅炉检修记录", "2001"], ["车间巡检记录", "2001"]]}
    first, _, failed = office.add(file=("目录.xlsx", workbook(sheets)))
    assert [one["obstacle"] for one in due(office)] == ["shared_file"] * 2
    assert office.request(f"records/{first}", method="DELETE").json["ids"] == [failed]
    assert office.request(f"records/{failed}", method="DELETE").status_code == 204
    office.destroy([first])
    assert office.destroyed() == [first]


@pytest.mark.parametrize(
    "upload", [("目录.csv", CATALOGUE), ("来文.zip", zipped({"一/目录.csv": CATALOGUE}))]
)
def test_a_held_row_keeps_its_catalogue_until_the_hold_is_lifted(office, upload):
    first, held = office.add(file=upload)
    hold = office.hold([held])
    if upload[0] == "目录.csv":
        assert [one["obstacle"] for one in due(office)] == ["shared_file", "held"]
        assert (
            office.request(
                "disposals", action="destroy", reason="期满", records=[first]
            ).status_code
            == 409
        )
    else:
        assert office.left_out(office.destroy([first])) == {first: "shared_file"}
    assert [office.stack.get(f"/v1/records/{one}")["held"] for one in (first, held)] == [
        False,
        True,
    ]
    refusal = office.request(f"records/{first}?confirm_shared=true", method="DELETE").json
    assert (refusal["code"], refusal["ids"]) == ("held", [held])
    assert "食堂第2号通知" in refusal["detail"]
    assert office.request(f"records/{held}/file", method="GET").status_code == 200
    office.post(f"holds/{hold}/lift")
    office.destroy([first])
    assert office.destroyed() == [first]
    assert office.request(f"records/{held}/file", method="GET").status_code == 404


def test_a_hold_keeps_no_other_catalogue_and_none_that_has_gone(office):
    both = zipped({"a.csv": CATALOGUE, "b.csv": OTHER})
    _, held, third, fourth = office.add(file=("来文.zip", both))
    office.hold([held])
    office.destroy([third])
    office.hold([fourth])
    assert office.destroyed() == [third]
    assert office.request(f"records/{third}", method="DELETE").status_code == 204
    assert office.request(f"records/{held}/file", method="GET").data == CATALOGUE


def test_a_hold_that_comes_while_a_catalogue_is_removed_keeps_it(office, monkeypatch):
    first, held = office.add(file=("目录.csv", CATALOGUE))
    hold_once_it_is_planned(office, monkeypatch, held)
    assert office.left_out(office.destroy([first])) == {first: "shared_file"}
    assert office.request(f"records/{held}/file", method="GET").data == CATALOGUE


def test_a_zip_file_is_not_packed_again_at_the_cost_of_a_member_that_nobody_has_read(office):
    members = {"a.txt": "关于食堂的通知", "b.txt": "关于锅炉的通知", "c.txt": "damaged"}
    damaged = zipped(members, method=0).replace(b"damaged", b"DAMAGED")
    first, _, failed = office.add(file=("来文.zip", damaged))
    assert office.left_out(office.destroy(settle(office, [first]))) == {first: "shared_file"}
    office.request(f"records/{failed}", method="DELETE")
    office.destroy([first])
    assert office.destroyed() == [first]


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_a_crash_half_way_leaves_a_true_list_and_the_rest_is_done_later(
    office, monkeypatch, is_cancelled
):
    lines = [f"{one['title']},{one['date']},{SECRET}" for one in notices(5)]
    ids = office.add(file=("目录.csv", "\n".join(["题名,日期,摘要", *lines]).encode()))
    disposal = office.approved()
    job, strip_records = office.begin(disposal), destruction.strip_records

    def crash_at_the_third(connection, doomed, at):
        strip_records(connection, doomed, at)
        if doomed[0].id == ids[2]:
            raise Unavailable("register_busy", "The register is too busy")

    with monkeypatch.context() as crashing:
        crashing.setattr(changes, "CHUNK", 2)
        crashing.setattr(destruction, "CHUNK", 2)
        crashing.setattr(destruction, "strip_records", crash_at_the_third)
        office.stack.step("filing")
    done, waiting = office.workbook(f"disposals/{disposal}/destruction-list").worksheets
    assert office.destroyed() == ids[:2]
    assert column(done, "题名") == ["食堂第0号通知", "食堂第1号通知"]
    assert (waiting.title, column(waiting, "序号")) == ("待销毁", [1, 2, 3])

    if is_cancelled:
        office.post(f"jobs/{job}/cancel")
        job = office.begin(disposal, ["孙七", "周八"])
    with office.stack.register.write() as connection:
        connection.execute(update(schema.jobs).values(leased_until=0))
    assert office.finish(job)["result"] == {"records": 3 if is_cancelled else 5}
    acts = office.stack.get(f"/v1/disposals/{disposal}")["destructions"]
    assert [(one["witnesses"][0], one["records"]) for one in acts] == (
        [("王五", 2), ("孙七", 3)] if is_cancelled else [("王五", 5)]
    )
    assert office.destroyed() == ids and not holds(stored_text(office), SECRET)


def test_the_list_names_everyone_and_outlives_the_batch(office):
    office.add([{"title": "=食堂通知", "date": "20010101", "metadata": {"页数": 4}}])
    office.stack.run_job("number", json={"fonds": "7"})
    path = f"disposals/{office.propose()}/destruction-list"
    assert office.workbook(path).active["A1"].value == "档案销毁清册（待批准）"
    office.finish(office.begin(office.post("disposals/1/approve", "wang")["id"]))
    assert "已销毁" in office.workbook("catalogue").active["I4"].value
    before = list(office.workbook(path).active.values)
    deleted = office.request(f"batches/{office.batch}?confirm_numbered=true", method="DELETE")
    sheet = office.workbook(path).active
    assert (deleted.status_code, list(sheet.values)) == (204, before)
    assert (column(sheet, "档号"), column(sheet, "页数")) == (["7-WS·2001-DQ-XZ-0001"], [4])
    assert (sheet["E4"].value, sheet["E4"].data_type) == ("=食堂通知", "s")
    assert [cell.split()[0] for cell in before[-1] if cell] == [
        "鉴定人：li", "批准人：wang", "销毁人：admin", "监销人：王五", "监销人：赵六",
    ]  # fmt: skip
    event = next(
        one for one in office.stack.get("/v1/events")["events"] if one["action"] == "destroy"
    )
    assert event["details"] == {"disposal": 1, "witnesses": ["王五", "赵六"], "records": 1}


def test_nothing_brings_a_destroyed_record_back_or_trips_on_it(office):
    accepted, reviewed, kept = office.add(notices(3, text=SECRET))
    decision = office.decide(reviewed, author="办公室")
    office.decide(kept, "Y")
    learned = office.stack.run_job("train")["version"]
    disposal = office.destroy([accepted, reviewed])
    assert office.stack.get(f"/v1/disposals/{disposal}")["snapshots"] == [learned]
    assert office.stack.get("/v1/snapshots")["snapshots"][0]["deleted_examples"] == 1

    assert office.refusal(f"decisions/{decision}/undo") == "stale"
    assert office.refusal("decisions", **office.verdict(accepted, "Y")) == "record_destroyed"
    assert office.refusal(f"tasks/{accepted}/retry")
    assert office.refusal("spot-checks") == "nothing_to_check"
    assert office.stack.run_job("reclassify", json={})["records"] == 0
    assert office.stack.run_job(f"train?base={learned}")["corrections"] == 1
    (again,) = office.add(notices(1, text=SECRET))
    office.decide(again)
    assert office.stack.get(f"/v1/records/{again}")["copy_of"]["record"]["id"] == accepted
    assert office.stack.run_job("number", json={"fonds": "7"}) == {"records": 1}
    assert office.request(f"records/{accepted}", method="DELETE").status_code == 204
