"""Stopping, backing up, restoring and deleting, with `guidang serve` and its commands."""

import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from guidang.client import Client
from guidang_shared.errors import Conflict, Unavailable
from harness.samples import PAGE, invented_titles
from harness.servers import eventually
from harness.stacks import GUIDANG, ServedStack, clean_environment

EXAMPLE = Path(__file__).parents[2] / "examples/catalogue.csv"


def serving(folder, *options):
    return closing(ServedStack(folder, *options))


def guidang(folder, *arguments):
    """With no stack running."""
    environment = clean_environment(data=folder / "data")
    return subprocess.run([*GUIDANG, *arguments], env=environment, capture_output=True, text=True)


def number(stack, title):
    sent = stack.client.submit({"title": title, "date": "2016"}, wait=30)
    seen = stack.client.call("GET", f"/v1/records/{sent['id']}")
    records = [{"id": sent["id"], "revision": seen["revision"]}]
    stack.client.call(
        "POST", "/v1/decisions", {"records": records, "category": "党群", "period": "Y"}
    )
    stack.client.call("POST", "/v1/jobs/number?wait=60", {"fonds": "1"})
    return stack.client.task(sent["id"]).get("archival_code")


@contextmanager
def watching(stack, folder):
    """Yields the watcher's reports of files that it has sent or given up on."""
    options = ["--url", stack.url, "--settle", "0.2", "--journal", folder / "journal"]
    command = [*GUIDANG, "watch", folder / "hot", *options]
    with subprocess.Popen(command, env=stack.environment, stdout=subprocess.PIPE) as watcher:
        try:
            yield (one for one in map(json.loads, watcher.stdout) if "retrying" not in one)
        finally:
            watcher.kill()


def test_a_stopped_register_is_one_file_and_a_copy_that_is_put_back_is_known(tmp_path):
    register, copy = tmp_path / "data/register.sqlite", tmp_path / "copy.sqlite"
    (tmp_path / "hot").mkdir()
    (tmp_path / "hot/deleted.txt").write_text(PAGE)
    with serving(tmp_path) as stack, watching(stack, tmp_path) as reports:
        secret = stack.run("tokens", "create", "scanner", "--role", "intake").stdout.strip()
        assert stack.run("delete", next(reports)["id"], "--yes").returncode == 0
        assert number(stack, "甲") == "1-WS·2016-Y-DQ-0001"
    assert not list(register.parent.glob("*-wal"))
    shutil.copy(register, copy)
    with closing(sqlite3.connect(copy)) as stopped:
        assert stopped.execute("SELECT title FROM results").fetchall() == [("甲",)]

    with serving(tmp_path) as stack, watching(stack, tmp_path) as reports:
        assert number(stack, "乙") == "1-WS·2016-Y-DQ-0002"
        stack.run("tokens", "revoke", "scanner")
        (tmp_path / "hot/late.txt").write_text("关于防汛的通知")
        assert next(reports)["file"] == "late.txt"
    shutil.copy(copy, register)

    with serving(tmp_path) as stack, watching(stack, tmp_path) as reports:
        deleted, late = next(reports), next(reports)
        assert "has been deleted" in deleted["error"]
        assert stack.client.wait(late["id"])["fields"]["title"] == "关于防汛的通知"
        with pytest.raises(Unavailable, match="restored from a backup"):
            Client(stack.url, secret, patience=0).call("GET", "/v1/me")
        with pytest.raises(Conflict, match="confirm the last archival codes"):
            number(stack, "丙")
        slip = stack.run("resume", "--last-code", "1-WS·2016-Y-QD-0002", "--yes")
        assert (slip.returncode, "--new-series" in slip.stderr) == (2, True)
        options = ["--last-code", "1－ws.2016-Y-DQ-０００２", "--revoke", "scanner", "--yes"]
        assert stack.run("resume", *options).returncode == 0
        assert number(stack, "丁") == "1-WS·2016-Y-DQ-0004"
        assert stack.run("resume", "--last-code", "1-WS·2016-Y-DQ-9", "--yes").returncode == 0
        assert number(stack, "戊") == "1-WS·2016-Y-DQ-0010"
        assert stack.client.call("GET", "/v1/restore")["tokens"] == []


def test_the_restore_command_refuses_a_running_stack_and_a_wrong_file_and_keeps_the_codes(tmp_path):
    backup = tmp_path / "backup.sqlite"
    with serving(tmp_path) as stack:
        stack.run("backup", backup)
        number(stack, "甲")
        assert "already using" in stack.run("restore", backup).stderr
    (tmp_path / "cut.sqlite").write_bytes(backup.read_bytes()[:200_000])
    for wrong in (EXAMPLE, tmp_path / "cut.sqlite"):
        refused = guidang(tmp_path, "restore", wrong)
        assert (refused.returncode, "not a whole backup" in refused.stderr) == (2, True)
    assert guidang(tmp_path, "restore", backup).returncode == 0
    assert len(list(tmp_path.glob("data/replaced-*/register.sqlite"))) == 1
    with serving(tmp_path) as stack:
        assert "1-WS·2016-Y-DQ-0001" in stack.run("resume", "--yes").stdout
        assert number(stack, "乙") == "1-WS·2016-Y-DQ-0002"


def test_the_example_is_never_numbered_and_stays_gone_once_deleted(tmp_path):
    with serving(tmp_path, "--example", EXAMPLE) as stack:
        (batch,) = eventually(lambda: stack.client.call("GET", "/v1/batches")["batches"])
        stack.client.wait(batch["id"])
        plan = stack.client.call("GET", "/v1/numbering/plan?fonds_number=1")
        assert (plan["ready"], plan["examples"]) == (0, 40)
        eventually(lambda: "guidang is ready" in stack.log.read_text())
        assert stack.run("delete", batch["id"], "--yes").returncode == 0
    with serving(tmp_path, "--example", EXAMPLE) as stack:
        eventually(lambda: stack.log.read_text().count("guidang is ready") == 2)
        assert stack.client.call("GET", "/v1/batches")["batches"] == []


def test_a_download_whose_batch_is_deleted_meanwhile_breaks_off(stack):
    batch = stack.client.submit_batch(invented_titles(30_000, random.Random(1)))
    stack.client.wait(batch)
    lines = stack.client.result_lines(batch)
    next(lines)
    stack.client.call("DELETE", f"/v1/batches/{batch}")
    with pytest.raises(Unavailable, match="cut short"):
        list(lines)
