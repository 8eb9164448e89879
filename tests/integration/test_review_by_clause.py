"""Clauses, records that are not filed, and spot checks, through the API and Excel."""

import csv
import io
from collections import Counter
from contextlib import closing

import openpyxl
import pytest
from msgspec.structs import replace

from guidang_gateway.register import decisions
from guidang_gateway.register.decisions import Outcome, Ruling
from guidang_shared.register import snapshots
from guidang_shared.register.review.changes import Actor
from guidang_shared.register.scope import Scope
from guidang_shared.review.concerns import CONCERNS
from guidang_shared.review.verdicts import Reviewing, Verdict
from harness.stepped import SteppedStack
from tests.clauses import SCHEME, offer, snapshot_of

SHORTER = {"confirm_shorter": True}


@pytest.fixture
def stack(register_url, redis_server, tmp_path):
    with closing(SteppedStack(tmp_path, redis_server, register_url, snapshot_of())) as stepped:
        yield stepped


def add(stack, titles, example=False, **how):
    documents = [{"title": title, "date": "20060305"} for title in titles]
    batch = stack.send(json=documents, query_string={"example": example})
    return offer(stack.register, batch, **how)


def decide(stack, *ids, **body):
    records = [{"id": key, "revision": stack.get(f"/v1/records/{key}")["revision"]} for key in ids]
    return stack.request("POST", "/v1/decisions", json={"records": records, **body})


def undo(stack, response):
    path = f"/v1/decisions/{response.json['decision']}/undo"
    assert stack.request("POST", path, json=SHORTER).status_code == 201


def labels(stack, key):
    record = stack.get(f"/v1/records/{key}")["record"]
    retention = record["retention"]
    return record["category"]["name"], retention["period"], retention.get("clause")


def listed(stack, query):
    return [one["record"]["id"] for one in stack.get(f"/v1/records?{query}")["records"]]


def activate(stack, scheme):
    options = {"data": snapshot_of(scheme).to_bytes(), "query_string": {"activate": True}}
    assert stack.request("POST", "/v1/snapshots", **options).status_code < 300


def rows_of(response, header_row=1):
    sheet = openpyxl.load_workbook(io.BytesIO(response.data)).active
    header, *rows = sheet.iter_rows(header_row, values_only=True)
    return [dict(zip(header, row, strict=True)) for row in rows]


def exported(stack, query=""):
    return rows_of(stack.request("GET", f"/v1/records/export?{query}"))


def imported(stack, rows, kind="xlsx", **query):
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    if kind == "xlsx":
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        book.save(file := io.BytesIO())
    else:
        csv.writer(text := io.StringIO()).writerows(table)
        file = io.BytesIO(text.getvalue().encode())
    data = {"file": (io.BytesIO(file.getvalue()), f"复核.{kind}")}
    return stack.request("POST", "/v1/decisions/import", data=data, query_string=query).json


def test_a_clause_is_decided_unasked_kept_in_the_history_and_undone(stack):
    first, *others = add(stack, "甲乙丙")
    before = stack.get(f"/v1/records/{first}")
    decided = decide(stack, first, clause="2.10")
    assert labels(stack, first) == ("经营", "D10", "2.10")
    (change,) = stack.get(f"/v1/records/{first}")["history"]
    assert (change["before"]["clause"], change["after"]["clause"]) == ("1.1", "2.10")
    undo(stack, decided)
    assert stack.get(f"/v1/records/{first}")["record"] == before["record"]

    assert decide(stack, first, clause="8").json["detail"] == "The schedule has no clause 8"
    assert decide(stack, *others, clause="1.2").json["code"] == "shorter"
    assert decide(stack, *others, clause="1.2", **SHORTER).json["records"] == 2
    assert {labels(stack, key) for key in others} == {("行政", "D10", "1.2")}


def test_the_clauses_are_listed_and_the_new_fields_described(stack):
    clauses = stack.get("/v1/clauses")["clauses"]
    assert [one["importance"] for one in clauses[:3]] == ["important", "ordinary", None]
    shapes = stack.get("/openapi.json")["components"]["schemas"]
    assert {"likeliest", "clause", "candidates"} <= shapes["RetentionAnswer"]["properties"].keys()
    assert "clause" in shapes["DecisionRequest"]["properties"]


@pytest.mark.parametrize("typed", ["１．２", "1。2", "1. 2"])
def test_a_clause_may_be_typed_as_a_chinese_keyboard_writes_it(stack, typed):
    (key,) = add(stack, "甲")
    assert imported(stack, [exported(stack)[0] | {"判定条款": typed}], **SHORTER)["corrected"] == 1
    assert labels(stack, key) == ("行政", "D10", "1.2")


def test_a_sheet_shows_the_clauses_and_takes_one_that_is_typed(stack):
    ids = add(stack, "甲乙丙丁戊己庚")
    rows = exported(stack)
    shown = [rows[0][name] for name in ("判定期限", "最可能期限", "判定条款", "条款内容")]
    assert shown == ["永久", "10年", None, None]
    likeliest = rows[0]["候选条款"].splitlines()[0]
    assert likeliest == "【1.2】行政管理 > 会议文件 > 一般的（10年，行政，60%）"
    edits = [
        {"判定条款": 3}, {"判定条款": likeliest}, {"判定期限": "30年"},
        {"判定条款": "3", "判定期限": "10年"}, {"判定条款": 2.1}, {"判定条款": "4"}, {},
    ]  # fmt: skip
    rows = [row | edit for row, edit in zip(rows, edits, strict=True)]
    assert imported(stack, rows)["code"] == "shorter"
    report = imported(stack, rows, **SHORTER)
    assert (report["corrected"], report["unchanged"]) == (3, 1)
    assert [one["detail"] for one in report["problems"]] == [
        "Clause 3 gives the period 30年, not 10年",
        "2.1 may be clause 2.1 or 2.10; type it in 【】",
        "The schedule has no clause 4",
    ]
    assert [labels(stack, key) for key in ids[:3]] == [
        ("生产", "D30", "3"), ("行政", "D10", "1.2"), ("行政", "D30", None),
    ]  # fmt: skip
    assert exported(stack)[0]["条款内容"] == "设备检修记录"


@pytest.mark.parametrize("kind", ["xlsx", "csv"])
def test_accepting_a_row_keeps_its_clause_only_if_it_is_the_likeliest_and_shown(stack, kind):
    (likeliest,) = add(stack, "甲", names=("1.1", "1.2"))
    (cautious,) = add(stack, "乙")
    assert imported(stack, exported(stack), kind, accept_unchanged=True)["accepted"] == 2
    (hidden,) = add(stack, "丙", names=("1.1", "1.2"))
    (row,) = exported(stack, "status=doubtful")
    assert (row["判定条款"], row["条款内容"]) == ("1.1", "行政管理 > 会议文件 > 重要的")
    del row["判定条款"]
    assert imported(stack, [row], kind, accept_unchanged=True)["accepted"] == 1
    assert [labels(stack, key)[2] for key in (likeliest, cautious, hidden)] == ["1.1", None, None]


def test_a_csv_tells_a_clause_that_was_saved_again_from_one_that_was_typed(stack):
    add(stack, "甲", names=("2.10",))
    (typed,) = add(stack, "乙", names=("2.1",))
    saved, edited = exported(stack)
    rows = [saved | {"判定条款": "2.1"}, edited | {"判定条款": "2.10"}]
    report = imported(stack, rows, "csv", **SHORTER)
    assert (report["unchanged"], report["corrected"]) == (1, 1)
    assert labels(stack, typed) == ("经营", "D10", "2.10")


def test_a_sheet_cannot_choose_a_candidate_whose_number_now_means_something_else(stack):
    add(stack, "甲")
    (row,) = exported(stack)
    activate(stack, replace(SCHEME, clauses=(replace(SCHEME.clauses[4], id="1.2"),)))
    (problem,) = imported(stack, [row | {"判定条款": "1.2"}], **SHORTER)["problems"]
    assert "1.2 has been changed" in problem["detail"]


def test_what_is_not_filed_is_listed_apart_and_never_numbered_whatever_the_pattern(stack):
    original, repeat, _ = add(stack, "甲甲乙", names=("1.2",), doubt=None)
    (proposed,) = add(stack, "丙", names=("9",), doubt="not_filed")
    decided = decide(stack, repeat, clause="9", **SHORTER)
    assert listed(stack, "status=not_filed") == [repeat]
    assert listed(stack, "status=copy") == listed(stack, "status=without_period") == []
    (row,) = rows_of(stack.request("GET", "/v1/not-filed-list"), 3)
    assert (row["题名"], row["条款"], row["复核人"]) == ("甲", "9", "admin")
    assert len(rows_of(stack.request("GET", "/v1/appraisal-list?year=9999&overdue=true"), 3)) == 2

    plan = stack.get("/v1/numbering/plan?pattern={item}")
    assert {name: size for name, size in plan.items() if type(size) is int and size} == {
        "ready": 2, "doubtful": 1,
    }  # fmt: skip
    assert stack.run_job("number", json={"pattern": "{item}"}) == {"records": 2}
    assert {repeat, proposed}.isdisjoint(listed(stack, "status=numbered"))
    assert "archival code 0001" in decide(stack, original, period="N", **SHORTER).json["detail"]
    undo(stack, decided)
    assert (listed(stack, "status=not_filed"), listed(stack, "status=copy")) == ([], [repeat])


def test_a_document_that_came_as_not_filed_waits_for_a_person(stack):
    keyword = replace(SCHEME.clauses[4], any_of=("检修",))
    activate(stack, replace(SCHEME, clauses=(keyword,)))
    stack.send(
        json=[{"title": "检修", "retention": "不予归档"}, {"title": "检修", "retention": "10年"}]
    )
    (key,) = listed(stack, "reason=declared_not_filed")
    assert listed(stack, "reason=declared_unreadable") == []
    decide(stack, key, period="不归档", **SHORTER)
    assert listed(stack, "status=not_filed") == [key]


def test_an_import_passes_over_a_record_that_was_numbered_before_it_could_be_left_unfiled(stack):
    (key,) = add(stack, "甲", doubt=None)
    ruling = Ruling(stack.get(f"/v1/records/{key}")["revision"], Verdict(period="N"))
    stack.run_job("number", json={"fonds": "1"})
    actor = Actor("li", Reviewing(SCHEME), CONCERNS)
    assert decisions.decide_in_chunks(Scope(stack.register), actor, {key: ruling}) == Outcome(
        1, 0, 1
    )


def draw(stack, **body):
    return stack.request("POST", "/v1/spot-checks", json=body).json


def counts(stack, check):
    found = stack.get(f"/v1/spot-checks/{check['id']}")
    shares = {name: one and one["count"] for name, one in found["precision"].items()}
    return found["checked"], shares


def test_a_spot_check_draws_evenly_from_what_was_accepted_and_nobody_has_seen(stack):
    (example,) = add(stack, "例", example=True, doubt=None)
    assert "no accepted record" in draw(stack)["detail"]
    seen, *accepted = add(stack, "甲乙丙丁戊", doubt=None)
    add(stack, "己")
    decide(stack, seen)
    stack.run_job("number", json={"fonds": "1"})
    check = draw(stack)
    assert (check["accepted"], check["drawn"], check["checked"]) == (4, 4, 0)
    assert check["snapshots"] == {snapshots.active_version(Scope(stack.register)): 4}
    own = draw(stack, batch=example[:18] + "0" * 8)
    assert listed(stack, f"spot_check={own['id']}") == [example]
    assert draw(stack, size=501)["status"] == 422

    # The chance that one of them never comes first is below one in a million.
    firsts = Counter(listed(stack, f"spot_check={draw(stack, size=2)['id']}")[0] for _ in range(60))
    assert firsts.keys() == set(accepted)
    page = stack.get(f"/v1/records?spot_check={check['id']}&limit=3")
    rest = listed(stack, f"spot_check={check['id']}&cursor={page['next']}")
    assert rest == listed(stack, f"spot_check={check['id']}")[3:]


def test_a_spot_check_measures_the_answers_as_drawn_through_undoing_and_deleting(stack):
    right, short, long, misfiled, gone, _ = add(stack, "甲乙丙丁戊己", names=("3",), doubt=None)
    check = draw(stack)
    assert counts(stack, check) == (0, dict.fromkeys(("period", "category", "both", "too_short")))
    decide(stack, right, gone)
    lengthened = decide(stack, short, period="Y")
    decide(stack, long, clause="9", **SHORTER)
    decide(stack, misfiled, category="行政")
    assert counts(stack, check) == (5, {"period": 3, "category": 4, "both": 2, "too_short": 1})
    undo(stack, lengthened)
    stack.request("DELETE", f"/v1/records/{gone}")
    assert counts(stack, check) == (3, {"period": 2, "category": 2, "both": 1, "too_short": 0})

    renamed = replace(SCHEME.categories[2], name="技术")
    activate(stack, replace(SCHEME, categories=(*SCHEME.categories[:2], renamed), clauses=()))
    stack.run_job("reclassify", json={})
    assert labels(stack, short)[1] == "Y"
    decide(stack, short, category="技术")
    assert counts(stack, check) == (4, {"period": 2, "category": 3, "both": 1, "too_short": 1})
    stack.request("DELETE", f"/v1/batches/{right[:18]}00000000")
    (left,) = stack.get("/v1/spot-checks")["spot_checks"]
    assert (left["drawn"], left["deleted"], left["checked"]) == (6, 6, 0)


def test_a_spot_check_is_settled_in_excel_only_by_a_sheet_that_is_imported_for_it(stack):
    add(stack, "甲乙丙", doubt=None)
    check = draw(stack, size=2)
    assert imported(stack, exported(stack), accept_unchanged=True)["accepted"] == 0
    report = imported(stack, exported(stack), accept_unchanged=True, spot_check=check["id"])
    assert (report["accepted"], counts(stack, check)[0]) == (2, 2)
