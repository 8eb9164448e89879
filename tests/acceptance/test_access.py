"""What tokens may read, on a running stack."""

import json

import pytest


@pytest.mark.parametrize("route", ["GET /healthz", "GET /readyz"])
def test_the_probes_need_no_token(http, route):
    assert http(*route.split(), None).status == 200


def test_an_intake_token_reads_only_its_own(stack, http, tokens):
    intake, document = tokens["intake"], {"title": "党费收缴情况"}
    own = http("POST", "/v1/documents?wait=60", intake, json=document).json()["id"]
    other, batch = (
        stack.client.submit(document, wait=60)["id"],
        stack.client.submit_batch([document]),
    )
    assert http("GET", f"/v1/tasks/{own}", intake).status == 200
    for route in ("GET /v1/tasks/{0}", "POST /v1/tasks/{0}/retry", "GET /v1/tasks/{1}",
                  "GET /v1/batches/{1}/results", "POST /v1/batches/{1}/cancel"):  # fmt: skip
        assert http(*route.format(other, batch).split(), intake).status == 404
    states = http("POST", "/v1/tasks/status", intake, json={"ids": [own, other, batch]}).json()
    assert [task["state"] for task in states["tasks"]] == ["done", None, None]
    listed = http("GET", "/v1/tasks?state=done&limit=1000", intake).data.decode()
    assert own in listed and other not in listed
    assert batch not in http("GET", "/v1/batches", intake).data.decode()
    assert http("GET", f"/v1/tasks/{own}", tokens["monitor"]).status == 403


def test_an_intake_token_sees_no_examples_text(http, tokens):
    def examples(record):
        evidence = record["category"]["evidence"] + record["retention"]["evidence"]
        return [item for item in evidence if item["kind"] == "example"]

    vague = [
        {"title": title}
        for title in ("关于做好有关工作的通知", "一季度情况", "关于召开座谈会的通知")
    ]
    batch = http("POST", "/v1/batches?wait=60", tokens["intake"], json=vague).json()["id"]

    def shown_to(role):
        lines = http("GET", f"/v1/batches/{batch}/results", tokens[role]).data.splitlines()
        return [item for line in lines for item in examples(json.loads(line))]

    assert shown_to("admin") and all("title" in item for item in shown_to("admin"))
    assert shown_to("intake") and not any("title" in item for item in shown_to("intake"))


def test_a_token_is_stored_hashed_and_stops_working_when_revoked(stack, http):
    secret = stack.run("tokens", "create", "scanner-9", "--role", "intake").stdout.strip()
    me = {"name": "scanner-9", "role": "intake", "fonds": None}
    assert http("GET", "/v1/me", secret).json() == me
    assert all(secret.encode() not in file.read_bytes() for file in stack.data.iterdir())
    assert stack.run("tokens", "revoke", "scanner-9").returncode == 0
    assert http("GET", "/v1/me", secret).status == 401
    assert "scanner-9" in stack.run("tokens", "list").stdout


def test_a_typed_name_never_leads_to_another_route(stack):
    batch = stack.client.wait(stack.client.submit_batch([{"title": "关于食堂的通知"}]))["id"]
    for name in (f"../batches/{batch}", "..", ""):
        for command in ("tokens revoke", "snapshots delete --yes", "delete --yes"):
            assert "Nothing has the id or name" in stack.run(*command.split(), name).stderr
    assert stack.client.task(batch)["done"] == 1
