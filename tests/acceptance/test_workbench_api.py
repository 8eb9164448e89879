"""Reviewing, teaching and filing through the API, on a stack of its own."""

import io
import random
import signal
from contextlib import closing

import openpyxl
import pytest

from harness.samples import invented_titles
from harness.servers import eventually
from harness.stacks import ServedStack

# The starter scheme knows nothing of these, so only corrections can teach where they belong.
ODD = [
    {"title": f"{place}{thing}鳐鲼{kind}", "date": "20060305"}
    for place in ("东岭", "西坪", "南湾", "北塬")
    for thing in ("甲乙", "丙丁", "戊己", "庚辛", "壬癸")
    for kind in ("札", "笺", "牍")
]


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgres):
    """On PostgreSQL, since the pages' tests cover the same routes on SQLite."""
    folder = tmp_path_factory.mktemp("workbench")
    with closing(ServedStack(folder, database_url=postgres.new_database())) as served:
        eventually(lambda: served.workers("trainer"))
        yield served


@pytest.fixture(autouse=True)
def clean_slate(stack):
    call = stack.client.call
    starter = call("GET", "/v1/schemes/active")["version"]
    yield
    call("POST", f"/v1/snapshots/{starter}/activate")
    for batch in call("GET", "/v1/batches")["batches"]:
        call("DELETE", f"/v1/batches/{batch['id']}?confirm_numbered=true")


def send(stack, documents):
    return stack.client.wait(stack.client.submit_batch(documents))["id"]


def listed(http, **which):
    seen = http("GET", "/v1/records", fields={"limit": 1000, **which}).json()["records"]
    return sorted(seen, key=lambda one: one["record"]["id"])


def decide(http, seen, **body):
    records = [{"id": one["record"]["id"], "revision": one["revision"]} for one in seen]
    return http("POST", "/v1/decisions", json={"records": records, **body})


def finished(http, started):
    assert started.status in (200, 202), started.json()
    path = started.headers["Location"] + "?wait=5"
    return eventually(lambda: (job := http("GET", path).json())["finished_at"] and job, 180)


def run(http, name, **options):
    job = finished(http, http("POST", f"/v1/jobs/{name}", **options))
    assert job["state"] == "done", job["error"]
    return job["result"] | {"job": job["id"]}


def workbook(response):
    assert response.status == 200, response.data
    return openpyxl.load_workbook(io.BytesIO(response.data))


def upload(book):
    content = io.BytesIO()
    book.save(content)
    return {"file": ("表.xlsx", content.getvalue())}


def test_corrections_teach_a_candidate_and_reclassifying_spares_what_people_settled(stack, http):
    batch = send(stack, [*ODD, {"title": "东岭鳐鲼", "date": "19990101"}])
    *odd, old = listed(http)
    wrong = old["record"]["category"]["name"]
    taught = "经营" if wrong != "经营" else "生产"
    assert decide(http, odd[:45], category=taught).status == 201

    candidate = run(http, "train")
    assert candidate["corrections"] == 45 and candidate["summary"]["own_examples"][taught] == 45
    comparison = candidate["comparison"]
    assert 0 < comparison["records"] < 45
    assert comparison["candidate"]["category"] > comparison["active"]["category"]
    assert http("GET", "/v1/schemes/active").json()["version"] == candidate["base"]

    decide(http, [old])
    before = listed(http)
    report = run(http, "dry-run", json={"version": candidate["version"]})
    assert listed(http) == before and report["records"] == 15
    changes = http("GET", f"/v1/jobs/{report['job']}/changes").json()["changes"]
    assert len(changes) == report["changed"] > 0
    shorter = http("GET", f"/v1/jobs/{report['job']}/changes?shorter=true").json()["changes"]
    assert shorter == [change for change in changes if change["shorter"]]

    http("POST", f"/v1/snapshots/{candidate['version']}/activate")
    assert run(http, "reclassify", json={})["records"] == 15
    stack.client.wait(batch)
    after = listed(http)
    assert after[:45] == before[:45] and after[-1] == before[-1]
    moved = {
        new["record"]["id"]: new["record"]["category"]["name"]
        for new, was in zip(after, before, strict=True)
        if new["revision"] != was["revision"]
    }
    assert moved == {change["id"]: change["after"]["category"] for change in changes}

    # What a deleted batch taught is forgotten at the next training.
    http("DELETE", f"/v1/batches/{batch}")
    assert run(http, "train")["summary"]["own_examples"][taught] == 0


def test_practice_on_an_example_teaches_nothing(stack, http):
    practice = stack.client.submit_files([("示例.csv", "题名\n东岭鳐鲼札".encode())], example=True)
    stack.client.wait(practice)
    send(stack, ODD[:2])
    decide(http, listed(http), category="经营", confirm_shorter=True)
    assert (len(listed(http)), len(listed(http, without_examples="true"))) == (3, 2)
    assert run(http, "train")["corrections"] == 2


def test_a_result_sheet_or_a_scan_sent_to_the_wrong_place_is_told_so(stack, http):
    batch = send(stack, ODD[:2])
    sheet = http("GET", f"/v1/batches/{batch}/results?format=xlsx").data
    again = stack.client.wait(stack.client.submit_files([("结果.xlsx", sheet)]))["id"]
    assert b"result_sheet_sent" in http("GET", f"/v1/batches/{again}/sheets").data
    scan = {"file": ("表.pdf", b"%PDF-1.4\n\xff\x81\xfe\x00")}
    assert http("POST", "/v1/decisions/import", fields=scan).json()["code"] == "not_a_result_sheet"


def test_past_years_train_a_scheme_of_their_own_and_a_renamed_category_keeps_its_examples(http):
    lines = [f"{name}第{n}号记录,{name}" for name in ("花卉", "鸟类") for n in range(12)]
    past = {"file": ("往年.csv", "\n".join(["题名,类别", *lines]).encode("gb18030"))}
    refused = finished(http, http("POST", "/v1/jobs/train", fields=past))
    assert refused["state"] == "failed" and "花卉" in refused["error"]
    version = run(http, "train?fresh=true", fields=past)["version"]

    for rows in ([["花卉", "HH"], ["鸟类", "NL"]], [["植物", "HH"], ["鸟类", "NL"]]):
        sheets = {"类别": [["类别", "代码"], *rows]}
        version = run(http, f"scheme?base={version}", json={"sheets": sheets})["version"]
    tried = http("POST", "/v1/try", json={"title": "花卉记录", "version": version}).json()
    assert tried["category"]["name"] == "植物"
    assert listed(http) == []


def test_files_of_a_dropped_folder_take_their_category_from_its_subfolders(http):
    names = [f"往年/{name}/{n}.txt" for name in ("花卉", "鸟类") for n in range(3)]
    files = [("file", (name, f"关于{name[3:5]}的第{name[6]}号通知".encode())) for name in names]
    summary = run(http, "train?fresh=true", fields=files)["summary"]
    assert summary["own_examples"] == {"花卉": 3, "鸟类": 3}


def test_a_scheme_goes_out_as_a_workbook_and_comes_back_edited(http):
    book = workbook(http("GET", "/v1/schemes/active?format=xlsx"))
    book["主题词"].append(["鳐鲼", "体育", "决定"])
    problem = http("POST", "/v1/jobs/scheme", fields=upload(book)).json()
    line = book["主题词"].max_row
    assert [(one["sheet"], one["row"]) for one in problem["mistakes"]] == [("主题词", line)]

    book["主题词"].cell(line, 2, "经营")
    version = run(http, "scheme", fields=upload(book))["version"]
    (changed,) = http("GET", f"/v1/schemes/{version}/changes").json()["sheets"]
    assert (changed["added"], changed["removed"]) == ([["鳐鲼", "经营", "决定"]], [])


def test_a_job_is_done_although_its_trainer_is_killed(stack, http):
    send(stack, invented_titles(3000, random.Random(1)))
    started = http("POST", "/v1/jobs/dry-run", json={})
    eventually(lambda: http("GET", started.headers["Location"]).json()["state"] == "running")
    stack.child("trainer").send_signal(signal.SIGKILL)
    job = finished(http, started)
    assert (job["result"]["records"], job["result"]["changed"]) == (3000, 0)


def test_a_reviewed_workbook_applies_its_edits_but_not_over_a_newer_decision(stack, http):
    batch = send(stack, ODD[:5])
    seen = listed(http)
    book = workbook(http("GET", f"/v1/batches/{batch}/results?format=xlsx"))
    header = [cell.value for cell in book.active[1]]
    for line, column, value in [
        (2, "判定期限", "十年"),
        (3, "判定类别", "JY"),
        (4, "判定类别", "体育"),
    ]:
        book.active.cell(line, header.index(column) + 1, value)
    decide(http, seen[1:2], category="党群")

    def import_sheet(query=""):
        return http("POST", f"/v1/decisions/import{query}", fields=upload(book)).json()

    assert import_sheet()["code"] == "shorter"
    planned = import_sheet("?dry_run=true")
    assert [(one["row"], one["code"]) for one in planned["problems"]] == [
        (3, "stale"),
        (4, "invalid"),
    ]
    assert len(listed(http, status="reviewed")) == 1

    done = import_sheet("?confirm_shorter=true&accept_unchanged=true")
    assert (done["corrected"], done["accepted"], done["refused"]) == (1, 2, 2)
    first, second, *_ = (one["record"] for one in listed(http))
    assert (first["retention"]["period"], second["category"]["name"]) == ("D10", "党群")
    assert import_sheet("?accept_unchanged=true")["decision"] is None

    assert http("POST", f"/v1/decisions/{done['decision']}/undo").json()["records"] == 3
    assert listed(http)[0] == seen[0]


def test_a_reviewer_cannot_undo_anothers_decision(stack, http):
    token = http("POST", "/v1/tokens", json={"name": "小王", "role": "reviewer"}).json()["token"]
    send(stack, ODD[:1])
    decision = decide(http, listed(http)).json()["decision"]
    assert http("POST", f"/v1/decisions/{decision}/undo", token).status == 403


def test_the_catalogue_is_ready_to_print_and_a_file_sent_twice_is_numbered_once(stack, http):
    table = "档号,题名,责任者,文号,日期,密级,页数\n"
    table += "旧-7,=1+1 党费收缴情况,党办,党字[2006]2号,2006.6.1,秘密,3\n"
    table += ",发展党员工作总结,党办,,2006.3.1,,12\n"
    first, _ = (
        stack.client.wait(stack.client.submit_files([("目录.csv", table.encode())]))["id"]
        for _ in range(2)
    )
    decide(http, listed(http, batch=first), category="党群", period="D30", confirm_shorter=True)
    assert http("GET", "/v1/catalogue").status == 404
    assert http("GET", "/v1/numbering/plan?fonds_number=7").json()["duplicates"] > 0
    assert run(http, "number", json={"fonds": "7"})["records"] == 2

    formula = listed(http)[0]["record"]["fields"]["title"]
    sheet = workbook(http("GET", "/v1/catalogue?year=2006"))["2006 30年"]
    assert [[cell or "" for cell in row] for row in sheet.iter_rows(3, values_only=True)] == [
        ["序号", "档号", "文号", "责任者", "题名", "日期", "密级", "页数", "备注"],
        [1, "7-WS·2006-D30-DQ-0001", "", "党办", "发展党员工作总结", "20060301", "", "12", ""],
        [2, "7-WS·2006-D30-DQ-0002", "党字〔2006〕2号", "党办", formula,
         "20060601", "秘密", "3", "原档号：旧-7"],
    ]  # fmt: skip
    assert sheet["E5"].value.startswith("=") and sheet["E5"].data_type == "s"
    assert (sheet.page_setup.orientation, sheet.print_title_rows) == ("landscape", "$1:$3")
    assert sheet.print_area.endswith("$A$1:$I$5") and sheet.row_dimensions[5].height
    due = {
        year: workbook(http("GET", f"/v1/appraisal-list?year={year}&batch={first}")).active.max_row
        for year in (2036, 2037)
    }
    assert due == {2036: 3, 2037: 5}

    assert http("DELETE", f"/v1/batches/{first}").json()["code"] == "numbered"
    assert http("DELETE", f"/v1/batches/{first}?confirm_numbered=true").status == 204
    assert listed(http, batch=first) == []
    event = http("GET", "/v1/events").json()["events"][0]
    assert (event["action"], event["by"], event["details"]["batch"]) == (
        "delete_batch",
        "admin",
        first,
    )


@pytest.mark.parametrize("route", ["decisions/import", "jobs/scheme"])
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", "题名\n甲".encode()])
def test_a_file_of_the_wrong_kind_is_refused_with_its_cause(http, route, content):
    response = http("POST", f"/v1/{route}", fields={"file": ("表.xlsx", content)})
    assert response.status == 422 and response.json()["detail"]


@pytest.mark.parametrize(
    ("language", "detail"),
    [
        ("", "No job {7}"),
        ("fr", "No job {7}"),
        ("en-GB,zh;q=0.5", "No job {7}"),
        ("zh-CN,en;q=0.8", "找不到任务 {7}"),
    ],
)
def test_a_problem_has_its_code_and_a_detail_in_the_language_asked(http, language, detail):
    problem = http("GET", "/v1/jobs/{7}", headers={"Accept-Language": language}).json()
    assert (problem["code"], problem["params"]) == ("no_job", {"id": "{7}"})
    assert problem["detail"] == detail


def test_an_invalid_field_is_named_in_chinese(http):
    sent = {"json": {"name": "a/b", "role": "intake"}, "headers": {"Accept-Language": "zh"}}
    detail = http("POST", "/v1/tokens", **sent).json()["detail"]
    assert detail.startswith("名称：最多 64 个字符，可用文字、数字、空格")
