"""Every route with every role, on Flask's test client."""

import re
from contextlib import closing

import pytest

from harness.servers import RedisServer
from harness.stepped import SteppedStack
from tests.archives import plain_snapshot

EVERYONE = "intake reviewer monitor admin"
SENDERS = "intake reviewer admin"
STAFF = "reviewer monitor admin"
REVIEWERS = "reviewer admin"
OPEN = {"GET /healthz", "GET /readyz", "GET /v1/transfers/{transfer_id}/zip"}
ROLES = {
    "POST /v1/documents": SENDERS,
    "GET /v1/documents": SENDERS,
    "GET /v1/changes": SENDERS,
    "POST /v1/batches": SENDERS,
    "GET /v1/batches": EVERYONE,
    "GET /v1/batches/{batch_id}/results": SENDERS,
    "POST /v1/batches/{batch_id}/cancel": SENDERS,
    "GET /v1/batches/{batch_id}/sheets": SENDERS,
    "GET /v1/batches/{batch_id}/sheets/{sheet_id}/rows": SENDERS,
    "POST /v1/batches/{batch_id}/sheets/{sheet_id}/read": SENDERS,
    "GET /v1/tasks": EVERYONE,
    "GET /v1/tasks/{task_id}": EVERYONE,
    "POST /v1/tasks/status": EVERYONE,
    "POST /v1/tasks/{task_id}/retry": SENDERS,
    "GET /v1/tasks/{task_id}/retry": SENDERS,
    "GET /v1/resent-files": SENDERS,
    "GET /v1/snapshots": STAFF,
    "POST /v1/snapshots": "admin",
    "GET /v1/snapshots/{version}": "admin",
    "POST /v1/snapshots/{version}/activate": "admin",
    "POST /v1/snapshots/rollback": "admin",
    "GET /v1/me": EVERYONE,
    "GET /v1/tokens": "admin",
    "POST /v1/tokens": "admin",
    "DELETE /v1/tokens/{name}": "admin",
    "GET /v1/status": STAFF,
    "GET /metrics": "monitor admin",
    "GET /v1/records": REVIEWERS,
    "GET /v1/records/counts": REVIEWERS,
    "POST /v1/records/progress": REVIEWERS,
    "POST /v1/claims": REVIEWERS,
    "GET /v1/records/export": REVIEWERS,
    "GET /v1/records/{record_id}": REVIEWERS,
    "GET /v1/records/{record_id}/alike": REVIEWERS,
    "GET /v1/records/{record_id}/pages/{page}": REVIEWERS,
    "GET /v1/records/{record_id}/pages": REVIEWERS,
    "POST /v1/regroupings": REVIEWERS,
    "GET /v1/replies": REVIEWERS,
    "GET /v1/separator-sheet": SENDERS,
    "GET /v1/records/{record_id}/file": REVIEWERS,
    "POST /v1/columns": REVIEWERS,
    "GET /v1/decisions": REVIEWERS,
    "POST /v1/decisions": REVIEWERS,
    "POST /v1/decisions/{decision_id}/undo": REVIEWERS,
    "POST /v1/decisions/import": REVIEWERS,
    "GET /v1/schemes/{version}": REVIEWERS,
    "GET /v1/schemes/{version}/changes": REVIEWERS,
    "POST /v1/schemes/check": REVIEWERS,
    "POST /v1/schemes/try": REVIEWERS,
    "POST /v1/schemes/workbook": REVIEWERS,
    "GET /v1/starters/{kind}": REVIEWERS,
    "PATCH /v1/snapshots/{version}": REVIEWERS,
    "GET /v1/snapshots/{version}/examples": REVIEWERS,
    "GET /v1/jobs": REVIEWERS,
    "GET /v1/jobs/{job_id}": REVIEWERS,
    "POST /v1/jobs/{job_id}/cancel": REVIEWERS,
    "GET /v1/jobs/{job_id}/changes": REVIEWERS,
    "POST /v1/jobs/train": REVIEWERS,
    "POST /v1/jobs/scheme": REVIEWERS,
    "POST /v1/jobs/dry-run": REVIEWERS,
    "POST /v1/try": REVIEWERS,
    "GET /v1/encoder": REVIEWERS,
    "GET /v1/numbering": REVIEWERS,
    "GET /v1/numbering/plan": REVIEWERS,
    "GET /v1/catalogue": REVIEWERS,
    "GET /v1/boxes": REVIEWERS,
    "GET /v1/boxes/plan": REVIEWERS,
    "GET /v1/boxes/items": REVIEWERS,
    "POST /v1/boxings": REVIEWERS,
    "DELETE /v1/boxings/{boxing_id}": REVIEWERS,
    "GET /v1/printing": REVIEWERS,
    "GET /v1/printing/catalogue": REVIEWERS,
    "GET /v1/printing/spines": REVIEWERS,
    "GET /v1/printing/box-notes": REVIEWERS,
    "GET /v1/printing/stamps": REVIEWERS,
    "GET /v1/transfers": REVIEWERS,
    "POST /v1/transfers": REVIEWERS,
    "GET /v1/transfers/plan": REVIEWERS,
    "GET /v1/transfers/template": REVIEWERS,
    "POST /v1/transfers/template": REVIEWERS,
    "GET /v1/transfers/{transfer_id}": REVIEWERS,
    "GET /v1/transfers/{transfer_id}/records": REVIEWERS,
    "GET /v1/transfers/{transfer_id}/package": REVIEWERS,
    "POST /v1/transfers/{transfer_id}/link": REVIEWERS,
    "POST /v1/transfers/{transfer_id}/confirm": REVIEWERS,
    "GET /v1/appraisal-list": REVIEWERS,
    "GET /v1/due": REVIEWERS,
    "GET /v1/due/records": REVIEWERS,
    "GET /v1/disposals": REVIEWERS,
    "POST /v1/disposals": REVIEWERS,
    "GET /v1/disposals/{disposal_id}": REVIEWERS,
    "GET /v1/disposals/{disposal_id}/records": REVIEWERS,
    "GET /v1/disposals/{disposal_id}/destruction-list": REVIEWERS,
    "POST /v1/disposals/{disposal_id}/approve": REVIEWERS,
    "POST /v1/disposals/{disposal_id}/reject": REVIEWERS,
    "POST /v1/disposals/{disposal_id}/withdraw": REVIEWERS,
    "GET /v1/holds": REVIEWERS,
    "POST /v1/holds": REVIEWERS,
    "GET /v1/holds/{hold_id}/records": REVIEWERS,
    "POST /v1/holds/{hold_id}/lift": REVIEWERS,
    "POST /v1/disposals/{disposal_id}/destroy": "admin",
    "GET /v1/not-filed-list": REVIEWERS,
    "GET /v1/clauses": REVIEWERS,
    "POST /v1/schedules/read": REVIEWERS,
    "POST /v1/spot-checks": REVIEWERS,
    "GET /v1/spot-checks": REVIEWERS,
    "GET /v1/spot-checks/{spot_check_id}": REVIEWERS,
    "GET /v1/events": REVIEWERS,
    "POST /v1/jobs/reclassify": "admin",
    "POST /v1/jobs/number": "admin",
    "GET /v1/batches/{batch_id}/deletion": "admin",
    "DELETE /v1/batches/{batch_id}": "admin",
    "GET /v1/records/{record_id}/deletion": "admin",
    "DELETE /v1/records/{record_id}": "admin",
    "DELETE /v1/snapshots/{version}": "admin",
    "GET /v1/fonds": EVERYONE,
    "POST /v1/fonds": "admin",
    "PATCH /v1/fonds/{old_code}": "admin",
    "GET /v1/register": EVERYONE,
    "GET /v1/restore": "admin",
    "POST /v1/restore/confirm": "admin",
}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("routes")
    url = f"sqlite:///{folder}/register.sqlite"
    with (
        closing(RedisServer()) as redis,
        closing(SteppedStack(folder, redis, url, plain_snapshot())) as stepped,
    ):
        yield stepped


@pytest.fixture(scope="module")
def tokens(stack):
    def issue(role):
        return stack.request("POST", "/v1/tokens", json={"name": f"a-{role}", "role": role})

    return {role: issue(role).json["token"] for role in EVERYONE.split()}


def test_the_table_above_names_every_route(stack):
    paths = stack.get("/openapi.json")["paths"]
    routes = {
        f"{verb.upper()} {path}" for path in paths for verb in paths[path] if verb != "parameters"
    }
    assert routes == OPEN | set(ROLES)


@pytest.mark.parametrize(("route", "allowed"), [*ROLES.items(), ("GET /openapi.json", EVERYONE)])
def test_a_route_admits_its_roles_and_no_other(stack, tokens, route, allowed):
    numbered = re.sub(r"\{(page|decision_id|spot_check_id)\}", "1", route)
    asked = re.sub(r"\{\w+\}", "0" * 26, numbered).split()
    statuses = {role: stack.request(*asked, token).status_code for role, token in tokens.items()}
    assert {role for role, status in statuses.items() if status != 403} == set(allowed.split())
    assert not {401, 500} & set(statuses.values())
    assert [stack.request(*asked, token).status_code for token in ("", "wrong")] == [401, 401]


def test_the_openapi_file_has_the_senders_parameters_beside_their_key(stack):
    paths = stack.get("/openapi.json")["paths"]
    named = {
        path: {one["name"] for one in paths[f"/v1/{path}"]["post"]["parameters"]}
        for path in ("documents", "batches")
    }
    assert named == {
        "documents": {"wait", "join", "Idempotency-Key"},
        "batches": {"wait", "join", "split", "example", "name", "Idempotency-Key"},
    }


@pytest.mark.parametrize(
    ("name", "meant"),
    [("fond", "fonds"), ("Fonds", "fonds"), ("spilt", "split"), ("examples", "example"),
     ("wiat", "wait")],
)  # fmt: skip
def test_a_misspelt_parameter_is_refused_before_anything_is_stored(stack, name, meant):
    before = stack.get("/v1/batches")
    response = stack.request("POST", f"/v1/batches?{name}=1", json=[{"title": "通知"}])
    assert (response.status_code, response.json["params"]) == (422, {"name": name, "meant": meant})
    assert stack.get("/v1/batches") == before
    assert stack.request("POST", f"/v1/batches?{name}=1", "wrong").status_code == 401


def test_that_holds_where_the_path_has_an_id_and_other_names_are_ignored(stack):
    assert stack.request("GET", f"/v1/tasks/{'0' * 26}?wiat=1").status_code == 422
    assert stack.request("GET", "/v1/batches?_=17&utm_source=oa").status_code == 200


@pytest.mark.parametrize(
    "path", ["jobs/number?year=2018", "batches?fondsCode=0197", "documents?example=true"]
)
def test_a_request_that_writes_takes_no_unknown_parameter(stack, path):
    assert stack.request("POST", f"/v1/{path}", json={}).json["code"] == "unknown_parameter"


def post_form(stack, field, head, value, file=b"%PDF-1.7 damaged"):
    parts = [(f'name="{field}"{head}', value), ('name="file"; filename="a.pdf"', file)]
    body = b"".join(
        f"--edge\r\nContent-Disposition: form-data; {about}\r\n\r\n".encode() + content + b"\r\n"
        for about, content in parts
    )
    media = "multipart/form-data; boundary=edge"
    return stack.request("POST", "/v1/documents", data=body + b"--edge--", content_type=media).json


def test_a_form_field_is_read_as_it_was_meant_or_refused(stack):
    assert post_form(stack, "title", "", "关于食堂的通知".encode("gbk"))["code"] == "form_encoding"
    assert post_form(stack, "metadata", '; filename="blob"', b"{}")["code"] == "field_as_file"


def test_a_file_that_fails_keeps_its_metadata(stack):
    sent = post_form(stack, "metadata", "", b'{"flow": 7}')["id"]
    stack.finish_documents()
    record = stack.get(f"/v1/tasks/{sent}")
    assert (record["state"], record["metadata"]) == ("failed", {"flow": 7})


def test_a_practice_batchs_key_does_not_stand_for_the_real_one(stack):
    request = {"json": [{"title": "通知"}], "headers": {"Idempotency-Key": "practice"}}
    assert stack.request("POST", "/v1/batches?example=true", **request).status_code == 202
    assert stack.request("POST", "/v1/batches", **request).json["code"] == "key_reused"


def test_the_openapi_file_lets_a_generated_client_send_several_files(stack):
    response = stack.request("GET", "/openapi.json")
    form = response.json["paths"]["/v1/documents"]["post"]["requestBody"]["content"]
    assert form["multipart/form-data"]["schema"]["properties"]["file"]["type"] == "array"
    assert '"items":false' not in response.text
