"""Several fonds on one server, on SQLite and on PostgreSQL. Nothing may cross between them."""

import io
import re
import zipfile
from contextlib import closing

import pytest
from msgspec.structs import replace
from sqlalchemy import update

from guidang_shared.queue import snapshot_cache
from guidang_shared.queue.broker import Broker
from guidang_shared.register import schema, snapshots
from guidang_shared.register.migrate import migrate
from guidang_shared.register.scope import Scope
from guidang_shared.register.work import leases
from guidang_shared.roles import Role
from guidang_shared.snapshot import Snapshot
from guidang_trainer.build import starter_snapshot
from harness.stacks import TOKEN
from harness.stepped import SteppedStack
from tests.clauses import SCHEME, snapshot_of

SECRET = "鳐鲼"
SHARED_ROWS = "题名,日期\n设备检修记录,20060301\n购销合同,20060401\n"


class Within:
    """Requests about one fonds."""

    def __init__(self, stack, code, token=TOKEN):
        self.stack, self.code, self.token = stack, code, token

    def request(self, method, path, **options):
        query = f"{'&' if '?' in path else '?'}fonds={self.code}" if self.code else ""
        return self.stack.request(method, path + query, self.token, **options)

    def __call__(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.status_code < 300, response.json
        return response.json

    def send(self, **files):
        form = {"file": [(io.BytesIO(text.encode()), name) for name, text in files.items()]}
        batch = self("POST", "/v1/batches", data=form)["id"]
        self.stack.finish_documents()
        return batch

    def job(self, name, **options):
        job_id = self("POST", f"/v1/jobs/{name}", **options)["id"]
        self.stack.run_jobs()
        job = self("GET", f"/v1/jobs/{job_id}")
        assert job["state"] == "done", job["error"]
        return job

    def records(self, query=""):
        return self("GET", f"/v1/records?limit=100&{query}")["records"]

    def settle(self, seen, **more):
        named = [{"id": one["record"]["id"], "revision": one["revision"]} for one in seen]
        asked = {"records": named, "category": "生产", "period": "Y", "confirm_replace": True}
        return self("POST", "/v1/decisions", json=asked | more)["decision"]

    def codes(self):
        return sorted(one["record"]["archival_code"] for one in self.records("status=numbered"))


@pytest.fixture
def stack(register_url, redis_server, tmp_path):
    with closing(SteppedStack(tmp_path, redis_server, register_url, snapshot_of())) as stepped:
        for code in ("0196", "0197"):
            asked = {"code": code, "name": f"{code}厂"}
            assert stepped.request("POST", "/v1/fonds", json=asked).status_code == 201
        yield stepped


def token_for(stack, role, *fonds):
    asked = {"name": f"{role}-{len(fonds)}", "role": role, "fonds": fonds}
    return stack.request("POST", "/v1/tokens", json=asked).json["token"]


def text_of(response):
    if not zipfile.is_zipfile(io.BytesIO(response.data)):
        return response.data.decode(errors="ignore")
    with zipfile.ZipFile(io.BytesIO(response.data)) as workbook:
        return "".join(workbook.read(name).decode() for name in workbook.namelist())


def fill(fonds):
    """Something of every kind that a route can name. Returns those names."""
    rows = f"{SHARED_ROWS}{SECRET}设备检修记录,20060501\n,\n{SECRET}大修记录,20060502\n"
    batch = fonds.send(**{f"{SECRET}.csv": rows, "空.txt": ""})
    decision = fonds.settle(fonds.records("status=undecided")[1:])
    version = fonds.job(f"train?name={SECRET}")["result"]["version"]
    job = fonds.job("dry-run", json={"version": version})["id"]
    fonds("POST", f"/v1/snapshots/{version}/activate")
    fonds.job("number", json={"fonds": fonds.code or "0194"})
    boxing = fonds("POST", "/v1/boxings", json={"year": 2006, "capacity": 100})["id"]
    transfer = fonds("POST", "/v1/transfers", json={"year": 2006, "receiver": SECRET})["id"]
    fonds.send(**{"又.txt": f"{SECRET}大修记录\n2006年6月1日"})
    with fonds.stack.register.write() as connection:
        connection.execute(update(schema.results).values(doubts=None))
    check = fonds("POST", "/v1/spot-checks", json={})["id"]
    fonds("POST", "/v1/documents", json={"title": SECRET})
    (seen,) = fonds.records(f"q={SECRET}设备")
    sheet = fonds("GET", f"/v1/batches/{batch}/sheets")["sheets"][0]["id"]
    # Not a row of the catalogue, whose other rows could then not be destroyed.
    (held,) = fonds.records("q=又.txt")
    hold = fonds("POST", "/v1/holds", json={"records": [held["record"]["id"]], "reason": SECRET})
    fonds.settle(
        fonds.records(f"q={SECRET}大修&status=numbered"), period="D10", confirm_shorter=True
    )
    proposal = {"action": "destroy", "reason": SECRET, "all_due": True}
    disposal = fonds("POST", "/v1/disposals", json=proposal)["id"]
    return {
        "hold_id": hold["id"], "disposal_id": disposal,
        "batch_id": batch, "task_id": batch, "record_id": seen["record"]["id"], "page": 1,
        "revision": seen["revision"], "decision_id": decision, "version": version, "job_id": job,
        "spot_check_id": check, "sheet_id": sheet, "kind": "agency", "name": "admin",
        "boxing_id": boxing, "transfer_id": transfer,
        "old_code": fonds.code or "default",
    }  # fmt: skip


def attempts(stack, theirs, sheet):
    """Each route plainly, and with another fonds' ids wherever it takes one."""
    batch, record, version = theirs["batch_id"], theirs["record_id"], theirs["version"]
    named = {"id": record, "revision": theirs["revision"]}
    queries = {
        "/v1/tasks": [f"state={state}{more}" for state in ("done", "failed", "queued")
                      for more in ("", f"&batch={batch}")],
        "/v1/records": [f"batch={batch}", "status=copy", f"spot_check={theirs['spot_check_id']}"],
        "/v1/records/counts": [f"by={by}" for by in ("category", "year", "reason")],
        "/v1/records/export": [f"batch={batch}", "format=csv"],
        "/v1/appraisal-list": ["year=9999&overdue=true"],
        "/v1/jobs": [f"version={version}"],
        "/v1/clauses": [f"version={version}"],
        "/v1/jobs/train": [f"base={version}"],
        "/v1/snapshots/rollback": [f"to={version}"],
        "/v1/documents": ["source_id=1"],
        "/v1/resent-files": [f"batch={batch}"],
        "/v1/transfers/plan": ["year=2006"],
        "/v1/numbering/plan": [f"batch={batch}"],
        "/v1/boxes/items": ["q=2006"],
    }  # fmt: skip
    bodies = {
        "/v1/tasks/status": {"ids": [batch, record]},
        "/v1/decisions": {"records": [named], "period": "Y", "confirm_replace": True},
        "/v1/regroupings": {
            "records": [named],
            "items": [{"pages": [{"record": record, "page": 1}]}],
        },
        "/v1/claims": {"holder": "tab", "records": [record]},
        "/v1/records/progress": {"revisions": {record: "r0"}},
        "/v1/transfers": {"year": 2006},
        "/v1/holds": {"records": [record], "reason": "涉诉"},
        "/v1/disposals": {"records": [record], "reason": "期满", "action": "keep"},
        "/v1/disposals/{disposal_id}/destroy": {"witnesses": ["王五", "赵六"]},
        "/v1/transfers/{transfer_id}/confirm": {"manifest_sha256": "0"},
        "/v1/jobs/dry-run": {"batch": batch, "version": version},
        "/v1/jobs/reclassify": {"batch": batch},
        "/v1/jobs/number": {"batch": batch},
        "/v1/spot-checks": {"batch": batch},
        "/v1/try": {"title": "大修记录", "version": version},
        "/v1/snapshots/{version}": {"name": "改名"},
        "/v1/batches/{batch_id}/sheets/{sheet_id}/read": {"columns": {"title": "B"}},
    }
    paths = stack.get("/openapi.json")["paths"]
    assert len(paths) > 50 and {*queries, *bodies} <= paths.keys()
    for path, item in paths.items():
        for method in item.keys() - {"parameters"}:
            for query in ("", *queries.get(path, ())):
                for names in (theirs, theirs | {"task_id": record}):
                    options = {"json": bodies.get(path, {})} if method != "get" else {}
                    if path == "/v1/decisions/import":
                        options = {"data": {"file": (io.BytesIO(sheet), "复核.csv")}}
                        query = "accept_unchanged=true"
                    yield path, method.upper(), f"{path.format(**names)}?{query}", options


def all_that_it_shows(fonds):
    lists = "records", "batches", "decisions", "snapshots", "jobs", "spot-checks", "numbering"
    lists += "holds", "disposals", "transfers"
    shown = {name: fonds("GET", f"/v1/{name}") for name in lists}
    shown["batches"] = [(one["id"], one["state"]) for one in shown["batches"]["batches"]]
    return shown


@pytest.mark.parametrize("owner", [None, "0196"])
def test_no_route_shows_or_changes_another_fonds(stack, owner):
    other = Within(stack, owner)
    theirs = fill(other)
    sheet = other.request("GET", "/v1/records/export?format=csv").data
    assert SECRET in sheet.decode()
    before = all_that_it_shows(other)
    token = token_for(stack, "admin", "0197")
    # An admin of all fonds gets no further from within one of them.
    for own in (Within(stack, "0197", token), Within(stack, "0197")):
        for path, method, asked, options in attempts(stack, theirs, sheet):
            is_about_server = re.match("/v1/(fonds|tokens|restore|status)|/metrics", path)
            if is_about_server and own.token == TOKEN:
                continue
            response = own.request(method, asked, **options)
            assert response.status_code < 500 or path in ("/readyz", "/v1/encoder"), asked
            if re.search(r"\{(?!kind)", path):
                assert response.status_code in (403, 404), asked
            unasked = [
                theirs[name]
                for name in ("batch_id", "record_id", "version", "job_id")
                if theirs[name] not in f"{asked}{options}" and "import" not in path
            ]
            assert not [one for one in (SECRET, *unasked) if one in text_of(response)], asked
        stack.run_jobs()
    assert own("GET", "/v1/records/counts")["all"] == 0
    states = own(
        "POST", "/v1/tasks/status", json={"ids": [theirs["batch_id"], theirs["record_id"]]}
    )
    assert [task["state"] for task in states["tasks"]] == [None, None]

    trespasser = Within(stack, owner, token)
    for path, method, asked, options in attempts(stack, theirs, sheet):
        response = trespasser.request(method, asked, **options)
        is_of_no_fonds = (
            r"/healthz|/readyz|/v1/(me|fonds|register|separator-sheet|starters/.*|.*/template)"
        )
        if not re.fullmatch(is_of_no_fonds, path):
            assert response.status_code >= 400, asked
        assert SECRET not in text_of(response), asked
    assert all_that_it_shows(other) == before


def test_copies_look_alikes_examples_and_evidence_stay_in_their_fonds(stack):
    fill(Within(stack, "0196"))
    own = Within(stack, "0197")
    own.send(**{"目录.csv": f"{SHARED_ROWS}锅炉大修记录,20060502\n"})
    own.send(**{"又.txt": "设备检修记录\n2007年6月1日"})
    assert own.records("status=copy") == []
    own.settle(own.records())
    candidate = own.job("train")["result"]
    assert candidate["corrections"] == 4
    own("POST", f"/v1/snapshots/{candidate['version']}/activate")
    own.send(**{"再.txt": "大修记录\n2008年6月1日"})
    for seen in own.records():
        shown = [own("GET", f"/v1/records/{seen['record']['id']}{more}") for more in ("", "/alike")]
        assert SECRET not in str(shown)
        assert not shown[0]["copy_of"] and "duplicate_of" not in seen["record"]


def test_each_fonds_answers_by_its_own_scheme_and_a_lot_holds_one_fonds(stack):
    own, other = Within(stack, "0196"), Within(stack, None)
    renamed = (replace(SCHEME.categories[0], name="办公"), *SCHEME.categories[1:])
    clauses = tuple(one for one in SCHEME.clauses if one.category != "行政")
    theirs = snapshot_of(replace(SCHEME, categories=renamed, clauses=clauses))
    other.send(**{"目录.csv": SHARED_ROWS})
    names = other("GET", "/v1/records/counts?by=category")
    own("POST", "/v1/snapshots?activate=true", data=theirs.to_bytes())
    sent = [
        (fonds, fonds("POST", "/v1/documents", json={"title": "通知"})["id"])
        for fonds in (own, other, own)
    ]
    lease = leases.claim(stack.register, Role.SEGMENTER, 1, 1)
    assert [bundle.first_id for bundle in lease.bundles] == [sent[0][1], sent[2][1]]
    assert other("GET", "/v1/records/counts?by=category") == names
    leases.release(stack.register, lease.token)
    stack.finish_documents()
    versions = [fonds("GET", f"/v1/tasks/{key}")["snapshot"] for fonds, key in sent]
    assert versions == [theirs.version, snapshot_of().version, theirs.version]


def test_deleting_a_snapshot_leaves_it_to_the_fonds_that_share_it(stack):
    own, starter = Within(stack, "0196"), snapshot_of().version
    own(
        "POST",
        "/v1/snapshots?activate=true",
        data=snapshot_of(replace(SCHEME, name="新")).to_bytes(),
    )
    own("DELETE", f"/v1/snapshots/{starter}")
    assert own.request("GET", f"/v1/snapshots/{starter}").status_code == 404
    assert stack.request("GET", f"/v1/snapshots/{starter}").status_code == 200
    stack.request("POST", "/v1/fonds", json={"code": "9", "name": "又一厂"})
    assert Within(stack, "9")("GET", "/v1/schemes/active")["version"] == starter


def test_each_fonds_counts_its_own_items_under_its_own_number(stack):
    first, second, default = (Within(stack, code) for code in ("0196", "0197", None))
    for fonds in (first, second, default):
        fonds.send(**{"目录.csv": SHARED_ROWS})
        fonds.settle(fonds.records())
    for fonds, asked in [
        (default, {"fonds": "196"}), (first, {"fonds": "0197"}), (first, {"pattern": "{item}"}),
    ]:  # fmt: skip
        assert fonds.request("POST", "/v1/jobs/number", json=asked).status_code == 409
    first.job("number", json={})
    assert (second.codes(), second.request("GET", "/v1/catalogue").status_code) == ([], 404)
    second.job("number", json={})
    assert first.codes() == ["0196-WS·2006-Y-SC-0001", "0196-WS·2006-Y-SC-0002"]
    assert second.codes() == ["0197-WS·2006-Y-SC-0001", "0197-WS·2006-Y-SC-0002"]
    assert stack.request("PATCH", "/v1/fonds/0196", json={"code": "0198"}).status_code == 409


def test_a_fonds_goes_on_after_the_codes_that_the_default_one_gave_under_its_number(stack):
    default = Within(stack, None)
    default.send(**{"目录.csv": SHARED_ROWS})
    default.settle(default.records())
    default.job("number", json={"fonds": "5"})
    default("POST", "/v1/fonds", json={"code": "5", "name": "五厂"})
    own = Within(stack, "5")
    own.send(**{"目录.csv": SHARED_ROWS})
    own.settle(own.records())
    own.job("number", json={})
    assert own.codes() == ["5-WS·2006-Y-SC-0003", "5-WS·2006-Y-SC-0004"]


def test_a_limited_token_follows_its_fonds_and_learns_of_no_other(stack):
    token = token_for(stack, "intake", "0196")
    stack.request("PATCH", "/v1/fonds/0196", json={"code": "J7"})
    sender = Within(stack, "J7", token)
    assert sender("GET", "/v1/fonds")["fonds"] == [
        {"code": "J7", "name": "0196厂", "default": False}
    ]
    answer = sender.request("POST", "/v1/documents", json={"title": "通知"})
    assert stack.request("GET", answer.headers["Location"], token).json["state"] == "queued"
    refusals = [
        Within(stack, code, token).request("POST", "/v1/documents", json={"title": "通知"})
        for code in (None, "0197", "none")
    ]
    assert {(one.status_code, one.json["detail"]) for one in refusals} == {
        (403, "The token is limited to some fonds; name one of these: J7")
    }


def test_one_key_is_a_request_of_its_own_in_each_fonds(stack):
    def post(code):
        options = {"json": {"title": "通知"}, "headers": {"Idempotency-Key": "1"}}
        return Within(stack, code)("POST", "/v1/documents", **options)["id"]

    assert post(None) == post("default") != post("0196") == post("0196") != post("0197")


@pytest.mark.parametrize(
    ("method", "path", "asked", "status"),
    [
        ("POST", "/v1/fonds", {"code": "196", "name": "同一个"}, 409),
        ("POST", "/v1/fonds", {"code": "a/b", "name": "斜线"}, 422),
        ("PATCH", "/v1/fonds/0196", {"code": "0197"}, 409),
        ("POST", "/v1/tokens", {"name": "a", "role": "intake", "fonds": []}, 422),
        ("POST", "/v1/tokens", {"name": "a", "role": "intake", "fonds": ["0196", "9"]}, 404),
        ("POST", "/v1/documents?fonds=196", {"title": "通知"}, 404),
        ("POST", "/v1/documents?fonds=", {"title": "通知"}, 404),
    ],
)
def test_a_wrong_code_is_refused_and_nothing_is_stored(stack, method, path, asked, status):
    assert stack.request(method, path, json=asked).status_code == status
    assert [one["code"] for one in stack.get("/v1/fonds")["fonds"]] == ["default", "0196", "0197"]
    assert (stack.get("/v1/tokens")["tokens"], stack.get("/v1/tasks?state=queued")["tasks"]) == (
        [], [],
    )  # fmt: skip


@pytest.mark.parametrize(("megabytes", "kept"), [(0, snapshot_cache.ALWAYS_ROOM_FOR), (10.9, 10)])
def test_a_worker_keeps_only_the_snapshots_that_it_used_last(
    register, redis_server, monkeypatch, megabytes, kept
):
    monkeypatch.setattr(snapshot_cache, "MAX_BYTES", megabytes * 2**20)
    monkeypatch.setattr(snapshot_cache, "return_freed_memory", lambda: None)
    made = [snapshot_of(replace(SCHEME, name=str(number))) for number in range(20)]
    for snapshot in made:
        snapshots.store_snapshot(Scope(register), snapshot, "admin")
    loads: list[Snapshot] = []
    broker = Broker(redis_server.url, migrate(register))
    cache = snapshot_cache.SnapshotCache(register, broker, loads.append)
    for snapshot in made:
        assert cache.get(snapshot.version).version == snapshot.version
        cache.get(made[0].version)
    assert len(loads) == len(made)
    for snapshot in (*made[1 - kept :], made[-kept]):
        cache.get(snapshot.version)
    assert len(loads) == len(made) + 1


def test_a_worker_holds_what_the_snapshots_of_schedules_share_once(register, redis_server):
    starter = starter_snapshot().contents
    renamed = [replace(starter, scheme=replace(starter.scheme, name=name)) for name in "甲乙"]
    made = [Snapshot(contents) for contents in renamed]
    for snapshot in made:
        snapshots.store_snapshot(Scope(register), snapshot, "admin")
    cache = snapshot_cache.SnapshotCache(
        register, Broker(redis_server.url, migrate(register)), None
    )
    first, second = (cache.get(snapshot.version) for snapshot in made)
    assert first.matcher.meanings.codes is second.matcher.meanings.codes
    assert first.matcher.meanings.codes.base is None
    assert [first.to_bytes(), second.to_bytes()] == [snapshot.to_bytes() for snapshot in made]
