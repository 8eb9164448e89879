"""Other systems: the example sender, and webhooks that carry the feed."""

import base64
import json
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from standardwebhooks import Webhook

from harness.servers import eventually
from harness.stacks import ServedStack

SENDER = Path(__file__).parents[2] / "examples/sender.py"
SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
TITLES = {
    "OA-1": "党委会会议记录",
    "OA-2": "鳐鲼札",
    "OA-3": "董事会决议",
    "空": "通知",
    "办字〔2015〕1号": "党委会会议纪要",
}


def settle(client, source_id):
    (record,) = client.call("GET", f"/v1/documents?source_id={source_id}")["records"]
    seen = {
        "id": record["id"],
        "revision": client.call("GET", f"/v1/records/{record['id']}")["revision"],
    }
    decision = {"records": [seen], "category": "生产", "period": "D30", "confirm_shorter": True}
    client.call("POST", "/v1/decisions", decision)


def test_the_example_sender_keeps_its_table_in_step_even_through_a_restore(tmp_path):
    office = sqlite3.connect(tmp_path / "office.sqlite", isolation_level=None)

    def run():
        environment = stack.environment | {"GUIDANG_URL": stack.url, "GUIDANG_TOKEN": token}
        subprocess.run(
            [sys.executable, SENDER, "office.sqlite"], env=environment, cwd=tmp_path, check=True
        )
        rows = office.execute("SELECT id, state, category, period, archival_code FROM papers")
        return {key: tuple(rest) for key, *rest in rows}

    def add(key):
        (folder := tmp_path / key).mkdir()
        (folder / "正文.txt").write_text(TITLES[key])
        (folder / "底稿.txt").write_text(f"{TITLES[key]}（草稿）")
        paper = key, TITLES[key], "20060301", str(folder)
        office.execute("INSERT INTO papers (id, title, date, folder) VALUES (?, ?, ?, ?)", paper)

    def settled():
        return eventually(lambda: "sent" not in str(table := run()) and table)

    with closing(ServedStack(tmp_path / "stack")) as stack:
        admin = stack.client
        token = admin.call("POST", "/v1/tokens", {"name": "oa", "role": "intake"})["token"]
        assert run() == {}
        add("OA-1")
        add("OA-2")
        assert [row[0] for row in settled().values()] == ["done", "to review"]
        settle(admin, "OA-2")
        admin.call("POST", "/v1/jobs/number?wait=60", {"fonds": "0194"})
        numbered = run()
        assert numbered == {
            "OA-1": ("done", "党群", "Y", "0194-WS·2006-Y-DQ-0001"),
            "OA-2": ("done", "生产", "D30", "0194-WS·2006-D30-SC-0001"),
        }
        assert stack.run("backup", tmp_path / "backup").returncode == 0
        add("OA-3")
        before = settled()
    assert stack.run("restore", tmp_path / "backup").returncode == 0
    with closing(ServedStack(tmp_path / "stack")) as stack, closing(office):
        assert stack.run("resume", "--yes").returncode == 0
        # A paper that cannot be sent again just then still gets its results.
        (tmp_path / "OA-1").rename(tmp_path / "away")
        run()
        (tmp_path / "away").rename(tmp_path / "OA-1")
        assert settled() == before
        assert stack.client.call("GET", "/v1/records")["total"] == 3
        (record,) = stack.client.call("GET", "/v1/documents?source_id=OA-3")["records"]
        stack.client.call("DELETE", f"/v1/records/{record['id']}")
        assert run()["OA-3"][0] == "deleted"

        # What was deleted or edited since it was sent, when all must be sent again.
        (record,) = stack.client.call("GET", "/v1/documents?source_id=OA-2")["records"]
        stack.client.call("DELETE", f"/v1/records/{record['id']}?confirm_numbered=true")
        office.execute("UPDATE papers SET title = '党委会记录' WHERE id = 'OA-1'")
        office.execute("UPDATE bookmark SET cursor = '00000000-1'")
        assert [row[0] for row in run().values()] == ["done", "deleted", "deleted"]

        for key in ("空", "办字〔2015〕1号"):
            add(key)
        shutil.rmtree(tmp_path / "空")
        (tmp_path / key / "附件").mkdir()
        (tmp_path / key / "附件/名单.txt").write_text("名单")
        office.execute("INSERT INTO papers (id, folder) VALUES ('blank', ''), ('null', NULL)")
        table = settled()
        assert table[key][:3] == ("done", "党群", "Y")
        assert all("no files in the folder" in table[one][0] for one in ("空", "blank", "null"))


@pytest.fixture
def receiver():
    """It refuses calls while `is_down`. `calls` has the headers and body of each."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body, is_down = self.rfile.read(int(self.headers["Content-Length"])), server.is_down
            server.calls.append((dict(self.headers), body, is_down))
            self.send_response(503 if is_down else 204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.is_down = [], True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_webhook_gets_the_feed_in_order_through_its_outage_and_a_restart(receiver, tmp_path):
    settings = {
        "webhook_change_urls": f"http://oa:p%40ss@127.0.0.1:{receiver.server_port}/hook",
        "webhook_secret": SECRET,
    }

    def delivered():
        bodies = [json.loads(body) for _, body, was_down in receiver.calls if not was_down]
        return [one for body in bodies for one in body["changes"]]

    with closing(ServedStack(tmp_path, **settings)) as stack:
        rows = [{"id": str(at), "title": f"第{at}号通知"} for at in range(700)]
        stack.client.wait(stack.client.submit_batch(rows))
        eventually(lambda: "HTTP 503" in stack.log.read_text())
    receiver.is_down = False
    with closing(ServedStack(tmp_path, **settings)) as stack, ThreadPoolExecutor() as pool:
        first = stack.client.call("GET", "/v1/changes?limit=1000")
        waiting = pool.submit(
            stack.client.call, "GET", f"/v1/changes?cursor={first['next']}&wait=60"
        )
        settle(stack.client, "7")
        fed = first["changes"] + waiting.result()["changes"]
        eventually(lambda: len(delivered()) >= 701)
    assert delivered() == [
        {key: one[key] for key in ("type", "id", "source_id", "at")} | {"fonds": "default"}
        for one in fed
    ]
    for headers, body, _ in receiver.calls:
        assert Webhook(SECRET).verify(body, headers)["type"] == "records.changed"
        assert base64.b64decode(headers["authorization"].split()[1]) == b"oa:p@ss"
    for kept in (stack.log, stack.data / "register.sqlite"):
        assert b"p%40ss" not in kept.read_bytes()
