"""Stacks and items on a server: cutting, joining, regrouping, downloading and deleting."""

import io
import zipfile
from contextlib import closing
from unittest import mock

import msgspec
import pypdfium2
import pytest
from sqlalchemy import func, select

from guidang_reader import ocr_tasks
from guidang_shared.messages import say
from guidang_shared.pages import Line, Page
from guidang_shared.register import ids, schema
from guidang_shared.register.intake import files, stacks
from guidang_shared.register.work import leases
from guidang_trainer.build import starter_snapshot
from harness.stepped import SteppedStack
from tests.sample_files import image, notice, pdf, typeset, zipped

HOLIDAY, SHARES = "关于春节放假安排的通知", "关于收购岚溪包装公司股权的决定"
SAFETY = "关于开展安全生产大检查的通知"
THREE = pdf([notice(1, HOLIDAY), notice(2, SHARES), notice(3, SAFETY)])


@pytest.fixture
def stack(register_url, redis_server, tmp_path):
    started = SteppedStack(tmp_path, redis_server, register_url, starter_snapshot())
    with closing(started):
        yield started


class Scanner:
    """Stands in for OCR: each fourth page opens a notice, numbered by its place."""

    def __init__(self):
        self.read, self.fails_on = [], set()

    def pages(self, file_named, requests):
        for request in requests:
            self.read.append(request.index)
            yield self._page(request.index)

    def _page(self, index):
        if index in self.fails_on:
            return say("image_damaged", "The image is cut short or damaged")
        texts = [text for text, _, _ in notice(index + 1, SAFETY)] if index % 4 == 0 else []
        lines = [Line(one, 0.2, at / 10, 0.8, at / 10 + 0.02, 16) for at, one in enumerate(texts)]
        return Page(lines, "recognised")


@pytest.fixture
def scanner(monkeypatch):
    monkeypatch.setattr(ocr_tasks, "_recogniser", lambda: stand_in)
    return (stand_in := Scanner())


def form(**sent):
    return {"file": [(io.BytesIO(data), name.replace("_", ".")) for name, data in sent.items()]}


def send(stack, sent, **query):
    data = {"file": [(io.BytesIO(content), name) for name, content in sent.items()]}
    return stack.send(data=data, query_string=query)


def results(stack, batch):
    lines = stack.request("GET", f"/v1/batches/{batch}/results").data.splitlines()
    return list(map(msgspec.json.decode, lines))


def spans(record):
    return [(part["file"], part["first_page"], part["last_page"]) for part in record["parts"]]


def marks(record):
    return {doubt["code"] for doubt in record["review"]}


def downloaded(stack, record_id):
    return stack.request("GET", f"/v1/records/{record_id}/file").data


def page_texts(data):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]


def regroup(stack, items, **more):
    named = dict.fromkeys(page["record"] for item in items for page in item["pages"])
    seen = [{"id": key, "revision": stack.get(f"/v1/records/{key}")["revision"]} for key in named]
    answer = stack.request("POST", "/v1/regroupings", json={"records": seen, "items": items} | more)
    stack.finish_documents()
    return answer


def item(*pages):
    return {"pages": [dict(zip(("record", "page", "role"), one, strict=False)) for one in pages]}


def count(stack, table):
    with stack.register.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_a_stack_is_one_marked_record_of_the_longest_period_unless_it_is_split(stack):
    (whole,) = results(stack, send(stack, {"叠.pdf": THREE}))
    assert (whole["fields"]["title"], whole["pages"]) == (HOLIDAY, 3)
    assert "several_documents" in marks(whole) and whole["retention"]["period"] == "Y"

    batch = send(stack, {"叠.pdf": THREE}, split=True)
    cut = results(stack, batch)
    assert [one["fields"]["title"] for one in cut] == [HOLIDAY, SHARES, SAFETY]
    assert [spans(one) for one in cut] == [[("叠.pdf", page, page)] for page in (1, 2, 3)]
    assert cut[0]["retention"]["period"] == "D10"
    assert not any("duplicate_of" in one for one in cut)
    (text,) = page_texts(downloaded(stack, cut[1]["id"]))
    assert SHARES in text
    again = results(stack, send(stack, {"又.pdf": THREE}, split=True))
    assert [one["duplicate_of"] for one in again] == [one["id"] for one in cut]


def test_split_and_join_are_refused_together_and_for_rows(stack):
    both = stack.request("POST", "/v1/batches?split=true&join=true", data=form(a_pdf=THREE))
    rows = stack.request("POST", "/v1/batches?split=true", json=[{"title": SAFETY}])
    assert [one.json["code"] for one in (both, rows)] == ["split_and_join", "grouping_needs_files"]


def test_a_long_scan_is_shared_out_and_resumed_without_reading_a_page_twice(stack, scanner):
    data = form(scan_pdf=pdf([None] * 20), after_txt="关于食堂的通知".encode())
    batch = stack.request("POST", "/v1/batches?split=true", data=data).json["id"]
    stack.step("reader")
    first, second = (leases.claim(stack.register, "ocr", 1, 5) for _ in range(2))
    assert [one.bundles[0].size for one in (first, second)] == [stacks.RUN_PAGES] * 2
    leases.release(stack.register, first.token)
    stack.finish_documents()
    progress = stack.get(f"/v1/tasks/{batch}")
    assert [progress[key] for key in ("state", "total", "pages", "pages_read")] == [
        "reading", None, 20, 12,
    ]  # fmt: skip

    assert leases.blame(stack.register, second.token) is None  # As when its worker is killed.
    assert not stacks.store_pages(stack.register, second.token, {})
    stack.finish_documents()
    *cut, after = results(stack, batch)
    assert [spans(one) for one in cut] == [[("scan.pdf", n, n + 3)] for n in range(1, 20, 4)]
    assert after["source"]["file"] == "after.txt" and sorted(scanner.read) == list(range(20))
    progress = stack.get(f"/v1/tasks/{batch}")
    assert (progress["state"], progress["total"], progress["done"]) == ("done", 6, 6)


def test_a_cancelled_stack_keeps_its_pages_for_the_retry(stack, scanner):
    data = form(scan_pdf=pdf([None] * 20))
    batch = stack.request("POST", "/v1/batches?split=true", data=data).json["id"]
    stack.step("reader")
    leases.claim(stack.register, "ocr", 1, 5)
    stack.step("ocr")
    stack.request("POST", f"/v1/batches/{batch}/cancel")
    assert [one["state"] for one in results(stack, batch)] == ["failed"]
    assert stack.request("POST", f"/v1/tasks/{batch}/retry").status_code == 202
    stack.finish_documents()
    assert len(results(stack, batch)) == 5 and sorted(scanner.read) == list(range(20))


def test_a_page_that_cannot_be_read_marks_its_record_and_a_whole_scan_can_be_retried(
    stack, scanner
):
    scanner.fails_on = {0, 5}
    lone = stack.request("POST", "/v1/documents", data=form(a_pdf=pdf([None])) | {"id": "A-1"})
    batch = send(stack, {"b.pdf": pdf([notice(9, HOLIDAY), *[None] * 7])}, split=True)
    (marked,) = (one for one in results(stack, batch) if "unread_pages" in marks(one))
    assert marked["parts"][0]["first_page"] <= 6 <= marked["parts"][0]["last_page"]
    task = f"/v1/tasks/{lone.json['id']}"
    assert "damaged" in stack.get(task)["error"]
    scanner.fails_on = set()
    stack.request("POST", f"{task}/retry")
    stack.finish_documents()
    assert (stack.get(task)["source_id"], stack.get(task)["fields"]["title"]) == ("A-1", SAFETY)


def test_each_folder_is_one_item_with_the_longest_period_of_its_parts(stack, scanner):
    sent = {
        "收/甲/底稿.pdf": pdf([notice(1, "关于职工代表大会决议的通知")]),
        "收/甲/正文.pdf": pdf([notice(1, HOLIDAY)]),
        "收/乙/10.png": image("PNG"),
        "收/乙/9.png": image("PNG"),
        "收/丙/正文.pdf": pdf([notice(4, HOLIDAY)]),
        "收/丙/附件/1.pdf": pdf([notice(5, SHARES)]),
        "收/目录.csv": f"题名\n{SAFETY}".encode(),
    }
    for batch in send(stack, sent, join=True), send(stack, {"z.zip": zipped(sent)}, join=True):
        by_folder = {one["source"]["file"].split("收/")[1][0]: one for one in results(stack, batch)}
        drafted, images, attached, row = map(by_folder.pop, "甲乙丙目")
        assert [part["role"] for part in drafted["parts"]] == ["main", "draft"]
        assert [part["role"] for part in attached["parts"]] == ["main", "attachment"]
        assert [one["retention"]["period"] for one in (drafted, attached)] == ["D10", "Y"]
        assert attached["fields"]["title"] == HOLIDAY and attached["retention"]["due"] is None
        assert [part["file"][-6:] for part in images["parts"]] == ["/9.png", "10.png"]
        assert images["pages"] == 2 and "parts" not in row and not by_folder
        archive = zipfile.ZipFile(io.BytesIO(downloaded(stack, attached["id"])))
        assert archive.read("1.pdf") == sent["收/丙/附件/1.pdf"] and len(archive.namelist()) == 2


def test_pages_are_split_reordered_and_put_back(stack):
    batch = send(stack, {"叠.pdf": THREE})
    (whole,) = results(stack, batch)
    key = whole["id"]
    lost = regroup(stack, [item((key, 1), (key, 3))])
    assert lost.json["code"] == "pages_unaccounted"

    done = regroup(stack, [item((key, 1)), item((key, 3), (key, 2, "attachment"))]).json
    first, second = results(stack, batch)
    late = {
        "records": [{"id": key, "revision": "r0"}],
        "items": [item((key, 1), (key, 2), (key, 3))],
    }
    assert stack.request("POST", "/v1/regroupings", json=late).json["code"] == "stale"
    assert done["records"] == [key, second["id"]] and spans(first) == [("叠.pdf", 1, 1)]
    assert (second["fields"]["title"], second["retention"]["period"]) == (SAFETY, "Y")
    assert "regrouped" in marks(first) and first["retention"]["period"] == "D10"
    assert [SHARES in text for text in page_texts(downloaded(stack, second["id"]))] == [False, True]
    shown = stack.get(f"/v1/records/{second['id']}/pages")
    assert [page["number"] for page in shown["pages"]] == [3, 2]
    assert shown["before"]["record"]["id"] == key and shown["after"] is None
    assert {one["field"] for one in shown["highlights"]} == set(second["fields"])
    assert stack.request("GET", f"/v1/records/{key}/pages/1?side=200").data[:2] == b"\xff\xd8"
    assert stack.request("GET", f"/v1/records/{key}/pages/2").status_code == 404

    assert regroup(stack, done["undo"]).json["records"] == [key]
    (restored,) = results(stack, batch)
    assert spans(restored) == spans(whole) and downloaded(stack, key) == THREE
    assert stack.get(f"/v1/tasks/{batch}")["total"] == 1


def test_regrouping_heeds_colleagues_decisions_and_numbers(stack):
    first, second, _ = (one["id"] for one in results(stack, send(stack, {"a": THREE}, split=True)))
    items = [item((first, 1), (second, 1))]
    seen = [
        {"id": key, "revision": stack.get(f"/v1/records/{key}")["revision"]}
        for key in (first, second)
    ]
    stack.request("POST", "/v1/decisions", json={"records": seen[:1]})
    stale = stack.request("POST", "/v1/regroupings", json={"records": seen, "items": items})
    assert (stale.json["code"], regroup(stack, items).json["code"]) == ("stale", "reviewed")
    stack.run_job("number", json={"fonds": "0194", "year": 2015})
    assert regroup(stack, items, confirm_reviewed=True).json["code"] == "numbered"


def test_a_replay_never_answers_with_the_id_of_a_record_that_was_joined_to_another(stack):
    def post(title):
        sent = {
            "data": form(a_pdf=pdf([notice(1, title)])),
            "headers": {"Idempotency-Key": title.encode().hex()},
        }
        return stack.request("POST", "/v1/documents", **sent)

    first, second = (post(title).json["id"] for title in (HOLIDAY, SHARES))
    stack.finish_documents()
    undo = regroup(stack, [item((first, 1), (second, 1))]).json["undo"]
    assert (post(HOLIDAY).json["id"], post(SHARES).status_code) == (first, 410)
    regroup(stack, undo)
    assert post(SHARES).json["id"] == second


def test_what_was_sent_with_a_file_outlasts_a_split_and_a_join_in_another_order(stack):
    sent = form(a_pdf=pdf([notice(1, HOLIDAY), notice(2, SHARES)]))
    sent |= {"id": "OA-1", "metadata": '{"flow": 7}'}
    lone = stack.request("POST", "/v1/documents", data=sent).json["id"]
    stack.finish_documents()
    with mock.patch.object(stack, "finish_documents"):
        first, second = regroup(stack, [item((lone, 1)), item((lone, 2))]).json["records"]
    (waiting,) = stack.get("/v1/documents?source_id=OA-1")["records"]
    assert (waiting["id"], waiting["state"]) == (lone, "reading")
    stack.finish_documents()
    regroup(stack, [item((second, 1), (first, 1))])
    stack.finish_documents()
    (joined,) = stack.get("/v1/documents?source_id=OA-1")["records"]
    assert (joined["id"], joined["pages"], joined["metadata"]) == (lone, 2, {"flow": 7})


def test_a_reply_is_joined_to_its_request_from_another_batch_and_deleted_with_it(stack):
    asked = "关于购置消防车的请示"
    earlier = send(stack, {"请示.pdf": pdf([notice(7, asked), notice(8, SAFETY)])}, split=True)
    cites = f"你厂《{asked}》（岚烟办〔2015〕7号）收悉。"
    lines = ["岚溪市烟草公司文件", "岚司〔2015〕3号", "关于购置消防车的批复", "岚溪卷烟厂："]
    answer = pdf([typeset([*lines, cites, "岚溪市烟草公司", "2015年5月6日"])])
    later = send(stack, {"批复.pdf": answer})
    (request, other), (reply,) = (
        [one["id"] for one in results(stack, b)] for b in (earlier, later)
    )
    assert stack.get(f"/v1/records/{reply}")["request"]["record"]["id"] == request
    (pair,) = stack.get("/v1/replies")["replies"]
    assert pair["reply"]["record"]["id"] == reply

    joining = [item((reply, 1), (request, 1, "request"))]
    undo = regroup(stack, joining).json["undo"]
    assert regroup(stack, undo).json["records"] == [reply, request]
    assert regroup(stack, joining).json["records"] == [reply]
    assert spans(results(stack, later)[0]) == [("批复.pdf", 1, 1), ("请示.pdf", 1, 1)]
    assert stack.get("/v1/replies")["replies"] == []
    for batch in (earlier, later):
        assert stack.request("DELETE", f"/v1/batches/{batch}").json["code"] == "joined"

    assert stack.request("DELETE", f"/v1/records/{reply}").status_code == 204
    left = files.load_file(stack.register, ids.file_id(earlier, 0)).original.content.whole()
    assert [bool(text) for text in page_texts(left)] == [False, True]
    assert SAFETY in page_texts(downloaded(stack, other))[0]
    assert stack.request("DELETE", f"/v1/batches/{earlier}").status_code == 204
    assert count(stack, schema.files) == 0


def test_deleting_a_record_takes_its_recognised_pages(stack, scanner):
    first, _ = results(stack, send(stack, {"a.pdf": pdf([None] * 8)}, split=True))
    assert stack.get(f"/v1/records/{first['id']}/deletion")["file"] == "blanked"
    stack.request("DELETE", f"/v1/records/{first['id']}")
    assert count(stack, schema.recognised_pages) == 4


def test_a_file_of_many_pieces_comes_back_whole(stack):
    padded = THREE.replace(b"xref\n0", b"%" + bytes(range(33, 127)) * 30_000 + b"\nxref\n0")
    sent = zipped({"a.pdf": padded}, zipfile.ZIP_STORED)
    (record,) = results(stack, send(stack, {"a.zip": sent}))
    lone = stack.request("POST", "/v1/documents", data=form(a_pdf=padded)).json["id"]
    stack.finish_documents()
    assert count(stack, schema.file_pieces) == 4
    assert downloaded(stack, record["id"]) == downloaded(stack, lone) == padded
    assert stack.get(f"/v1/tasks/{lone}")["fields"]["title"] == HOLIDAY
