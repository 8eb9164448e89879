"""What senders are told of their batches, and how people get and lose their tokens."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.parse import quote

import pytest

from guidang_shared.chinese.catalogue import in_chinese
from guidang_shared.errors import Conflict
from guidang_shared.register.tokens import Caller, create_token, list_tokens
from guidang_trainer.build import starter_snapshot
from harness.stepped import SteppedStack
from tests.sample_files import docx, ofd, read, workbook, zipped

LIST, NOTE = "题名\n党委会会议记录".encode(), "关于防汛的通知\n2016年3月1日".encode()
ZH = {"Accept-Language": "zh"}


@pytest.fixture
def stack(register_url, redis_server, tmp_path):
    with closing(SteppedStack(tmp_path, redis_server, register_url, starter_snapshot())) as stepped:
        yield stepped


def post(stack, files, path="/v1/batches", **options):
    form = {"file": [(io.BytesIO(content), name) for name, content in files.items()]}
    return stack.request("POST", path, data=form, **options).json["id"]


def issue(stack, name, role="reviewer"):
    return stack.request("POST", "/v1/tokens", json={"name": name, "role": role})


def resent(stack, *batches, **options):
    query = {"batch": batches}
    found = stack.request("GET", "/v1/resent-files", query_string=query, **options).json["batches"]
    return {
        one["batch"]: (one["total"], [(file["name"], file["first_batch"]) for file in one["files"]])
        for one in found
    }


def test_a_batch_without_a_name_takes_that_of_the_folder_that_holds_all_of_it(stack):
    expected = {
        ("D/2016年文书/甲.txt", "D/2016年文书/收文/乙.txt"): "2016年文书",
        ("文书/2016/甲.txt", "文书/2017/甲.txt"): "文书",
        ("../甲.txt", "../乙.txt"): "../甲.txt",
        ("甲1.txt", "甲2.txt"): "甲1.txt",
        ("文书/甲.txt",): "文书/甲.txt",
    }
    for paths, name in expected.items():
        assert stack.get(f"/v1/tasks/{post(stack, dict.fromkeys(paths, NOTE))}")["name"] == name


def test_a_file_counts_as_sent_before_under_any_name_for_as_long_as_the_first_is_kept(stack):
    first = post(stack, {"甲.csv": LIST, "甲的副本.csv": LIST})
    second = post(stack, {"乙.csv": LIST, "新.txt": NOTE})
    third = post(stack, {"丙.csv": LIST})
    stack.finish_documents()
    assert resent(stack, first, second, third) == {
        second: (2, [("乙.csv", first)]),
        third: (1, [("丙.csv", first)]),
    }
    stack.request("DELETE", f"/v1/batches/{first}")
    assert resent(stack, second, third) == {third: (1, [("丙.csv", second)])}


def test_examples_cancelled_files_and_other_senders_files_were_not_sent_before(stack):
    post(stack, {"示例.csv": LIST}, "/v1/batches?example=true")
    stack.request("POST", f"/v1/batches/{post(stack, {'取消.csv': LIST})}/cancel")
    post(stack, {"单件.txt": NOTE}, "/v1/documents")
    scanner = issue(stack, "scanner", "intake").json["token"]
    batch = post(stack, {"甲.csv": LIST, "乙.txt": NOTE}, token=scanner)
    assert resent(stack, batch) == {batch: (2, [("乙.txt", None)])}
    assert resent(stack, batch, token=scanner) == {}


def test_a_cancelled_document_keeps_its_id_and_metadata(stack):
    sent = {"id": "OA-17", "title": "关于防汛的通知", "metadata": {"flow": 7}}
    batch = stack.request("POST", "/v1/batches", json=[sent]).json["id"]
    stack.request("POST", f"/v1/batches/{batch}/cancel")
    (record,) = stack.get("/v1/documents?source_id=OA-17")["records"]
    assert (record["state"], record["metadata"]) == ("failed", {"flow": 7})


def test_a_batch_is_no_longer_cancelled_once_each_of_its_records_has_been_retried(stack):
    batch = stack.request("POST", "/v1/batches", json=[{"title": "甲"}, {"title": "乙"}]).json["id"]
    stack.request("POST", f"/v1/batches/{batch}/cancel")
    states = []
    for task in stack.get("/v1/tasks?state=failed")["tasks"]:
        stack.request("POST", f"/v1/tasks/{task['id']}/retry")
        stack.finish_documents()
        states.append(stack.get(f"/v1/tasks/{batch}")["state"])
    assert states == ["cancelled", "done"]


def test_a_retry_may_help_what_was_stopped_and_not_what_is_broken(stack):
    def may_help(*tasks):
        return [stack.get(f"/v1/tasks/{task}/retry")["may_help"] for task in tasks]

    broken = post(stack, {"残.pdf": b"%PDF-1.7", "行.jsonl": b"{oops\n", "好.csv": LIST})
    lone = post(stack, {"残.ofd": b"PK\x03\x04"}, "/v1/documents")
    stack.finish_documents()
    failed = [task["id"] for task in stack.get("/v1/tasks?state=failed")["tasks"]]
    assert may_help(broken, lone, *failed) == [False] * 5

    unread = post(stack, {"甲.csv": LIST})
    rows = stack.request("POST", "/v1/batches", json=[{"title": "会议记录"}]).json["id"]
    for batch in (unread, rows):
        stack.request("POST", f"/v1/batches/{batch}/cancel")
    [stopped] = stack.get(f"/v1/tasks?state=failed&batch={unread}")["tasks"]
    assert may_help(unread, rows, stopped["id"]) == [True] * 3
    stack.request("POST", f"/v1/tasks/{unread}/retry")
    assert may_help(unread) == [False]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("截断.ofd", ofd("")[:-30]),
        ("截断.docx", docx("")[:-30]),
        ("截断.xlsx", workbook({"一": [["题名"]]})[:-30]),
        ("截断.zip", zipped({"甲.txt": NOTE})[:-30]),
        ("坏字节.zip", zipped({"甲.txt": NOTE}, 0).replace(b"2016", b"2017")),
        ("坏部件.ofd", zipped({"OFD.xml": "<OFD><DocBody>"})),
        ("坏部件.docx", zipped({"word/document.xml": "<document>"})),
        ("坏部件.xlsx", zipped({"xl/workbook.xml": "<workbook"})),
    ],
    ids=lambda value: value.rpartition(".")[2] if isinstance(value, str) else "",
)
def test_a_broken_package_is_called_damaged_with_none_of_a_librarys_english(name, content):
    [rejected] = read(name, content)
    told = in_chinese(rejected.message)
    assert "损坏" in told and not re.search("[a-z]{2}", told)


def test_a_name_with_a_dot_or_a_space_signs_in_and_is_told_when_it_is_revoked(stack):
    for name in ("买买提·艾力", "Anne O'Neil"):
        token = issue(stack, name).json["token"]
        assert stack.request("GET", "/v1/me", token).json["name"] == name
        assert stack.request("DELETE", f"/v1/tokens/{quote(name)}").status_code == 204
        refused = stack.request("GET", "/v1/me", token, ZH)
        assert (refused.status_code, refused.json["code"]) == (401, "token_revoked")
        assert "已被管理员停用" in refused.json["detail"]
    assert stack.request("GET", "/v1/me", "gd_unknown").json["code"] == "unauthorized"


def test_a_person_gets_no_second_token_under_another_spelling_but_programs_may_be_alike(stack):
    issue(stack, "买买提·艾力")
    for name, role in (("买买提•艾力", "reviewer"), ("買買提 艾力", "admin"), ("Admin", "admin")):
        assert issue(stack, name, role).json["code"] == "name_alike"
    assert issue(stack, "买买提·艾力（二科）").status_code == 201
    assert [issue(stack, name, "intake").status_code for name in ("s1-1", "s11")] == [201, 201]


def test_of_two_spellings_that_are_issued_at_once_only_one_gets_a_token(register):
    def attempt(name):
        with suppress(Conflict):
            create_token(register, Caller(name, "reviewer"), "admin")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(attempt, ["张三", "張三", "张 三", "张三"]))
    assert len(list_tokens(register)) == 1
