"""Files through the running stack: both POST routes, `submit` and `watch`."""

import io
import json
import os
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import openpyxl
import pytest

from guidang_shared.errors import BadInput
from harness.samples import PAGE, scanned_page
from harness.servers import eventually
from harness.stacks import GUIDANG, SplitStack

CATALOGUE = Path(__file__).parents[2] / "examples/catalogue.csv"
FIELDS = {
    "title": "关于开展安全生产大检查的通知",
    "doc_number": "岚烟安〔2015〕12号",
    "author": "岚溪卷烟厂",
    "date": "20150422",
}


def answers(lines):
    records = map(json.loads, lines.splitlines())
    return [
        (record["fields"], record["category"], record["retention"], record["review"])
        for record in records
    ]


def test_submit_gives_what_classify_gives(stack):
    submitted, classified = stack.run("submit", CATALOGUE), stack.run("classify", CATALOGUE)
    assert answers(submitted.stdout) == answers(classified.stdout) != []


def test_submit_and_the_gateway_write_the_users_columns_beside_the_results(stack, tmp_path):
    sheet = tmp_path / "目录.csv"
    sheet.write_text("名目;柜号\n党费收缴情况;007\n", encoding="gb18030")
    submitted = stack.run("submit", sheet, "--column", "title=名目", "-o", tmp_path / "out.xlsx")
    batch_id = submitted.stderr.split()[3]
    downloaded = stack.client.request("GET", f"/v1/batches/{batch_id}/results?format=xlsx").data
    for workbook in (tmp_path / "out.xlsx", io.BytesIO(downloaded)):
        _, row = openpyxl.load_workbook(workbook).active.values
        assert row[:3] == ("党费收缴情况", "007", "党群")


def test_submit_names_a_batch_after_its_folder_and_says_what_was_sent_before(stack, tmp_path):
    (folder := tmp_path / "2016 年&文书").mkdir()
    (folder / "甲.csv").write_text("题名\n鳐鲼札的来文")
    first, second = stack.run("submit", folder), stack.run("submit", folder / "甲.csv")
    batch_id = first.stderr.split()[3]
    assert stack.client.task(batch_id)["name"] == folder.name
    assert "Sent before" not in first.stderr
    assert f"甲.csv, by admin, in batch {batch_id}" in second.stderr


def test_submit_sends_nothing_if_one_of_its_files_cannot_be_read(stack, tmp_path):
    (tmp_path / "a.txt").write_text(PAGE)
    (tmp_path / "b.txt").symlink_to("gone")
    before = stack.client.call("GET", "/v1/batches?limit=1")["next"]
    refused = stack.run("submit", tmp_path)
    assert (refused.returncode, "b.txt cannot be opened" in refused.stderr) == (2, True)
    assert stack.client.call("GET", "/v1/batches?limit=1")["next"] == before


@pytest.mark.parametrize("command", ["submit", "classify"])
def test_an_item_has_its_files_once_though_its_folder_is_named_twice(stack, tmp_path, command):
    (item := tmp_path / "甲").mkdir()
    for name in ("正文.txt", "附件1.txt"):
        (item / name).write_text(PAGE)
    ended = stack.run(command, "--join", tmp_path, item)
    assert len(json.loads(ended.stdout)["parts"]) == 2 and "named twice" in ended.stderr


def test_submit_says_that_its_batch_was_cancelled(redis_server, tmp_path):
    with closing(SplitStack(tmp_path, [], redis_url=redis_server.url)) as stack:
        stack.add("gateway")
        stack.client.call("GET", "/v1/batches")
        with ThreadPoolExecutor() as pool:
            submitting = pool.submit(stack.run, "submit", CATALOGUE)
            (batch,) = eventually(lambda: stack.client.call("GET", "/v1/batches")["batches"])
            stack.client.call("POST", f"/v1/batches/{batch['id']}/cancel")
    assert f"Batch {batch['id']} was cancelled" in submitting.result().stderr


@pytest.mark.parametrize("command", ["watch", "transfer --year 2015 -o", "files backup"])
def test_an_empty_argument_is_not_taken_for_the_current_folder(stack, command):
    refused = stack.run(*command.split(), "")
    assert (refused.returncode, "it is empty" in refused.stderr) == (2, True)


def test_an_argument_in_another_encoding_is_refused_in_a_sentence(stack):
    refused = stack.run("submit", CATALOGUE, "--key", os.fsdecode("档案馆".encode("gbk")))
    assert (refused.returncode, "system's encoding" in refused.stderr) == (2, True)


def test_a_lone_scan_is_read_by_ocr(stack):
    record = stack.client.wait(stack.client.submit_file("扫描.png", scanned_page()))
    assert (record["fields"], record["category"]["name"]) == (FIELDS, "生产")


def test_each_file_of_a_batch_is_accounted_for_in_order(stack):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as folder:
        folder.writestr("a.png", scanned_page())
        folder.writestr("b.txt", PAGE)
    files = [
        ("empty.pdf", b""),
        ("both.zip", archive.getvalue()),
        ("rows.csv", "题名\n一\n二\n".encode()),
    ]
    batch = stack.client.wait(stack.client.submit_files(files))
    assert (batch["total"], batch["done"], batch["failed"]) == (5, 4, 1)
    assert [record["source"]["file"] for record in stack.client.results(batch["id"])] == [
        "empty.pdf", "both.zip/a.png", "both.zip/b.txt", "rows.csv", "rows.csv",
    ]  # fmt: skip


def test_small_files_read_together_keep_their_order_around_a_catalogue(stack):
    pages = [(f"{number}.txt", f"关于第{number}次检查的通知".encode()) for number in range(150)]
    catalogue = ("rows.csv", ("题名\n" + "通知\n" * 2_500).encode())
    batch = stack.client.wait(stack.client.submit_files([*pages[:9], catalogue, *pages[9:]]))
    assert (batch["name"], batch["total"], batch["done"]) == ("0.txt", 2_650, 2_650)
    names = [name for name, _ in pages]
    files = [record["source"]["file"] for record in stack.client.results(batch["id"])]
    assert files == names[:9] + ["rows.csv"] * 2_500 + names[9:]


def test_a_file_of_many_records_is_pointed_to_the_batch_route(stack):
    with pytest.raises(BadInput, match="/v1/batches"):
        stack.client.submit_file("rows.csv", CATALOGUE.read_bytes())
    many = json.dumps([{"title": "一"}, {"title": "二"}]).encode()
    record = stack.client.wait(stack.client.submit_file("rows.json", many))
    assert "/v1/batches" in record["error"]


@contextmanager
def watching(stack, folder, journal):
    """Yields a function that waits for the next file to be sent."""
    options = ["--url", stack.url, "--settle", "0.2", "--journal", journal]
    command = [*GUIDANG, "watch", folder, *options]
    with subprocess.Popen(command, env=stack.environment, stdout=subprocess.PIPE) as watcher:
        try:
            yield lambda: next(event for event in map(json.loads, watcher.stdout) if "id" in event)
        finally:
            watcher.kill()


def test_a_hot_folder_sends_each_complete_file_once(stack, tmp_path):
    folder, journal = tmp_path / "hot", tmp_path / "journal"
    folder.mkdir()
    page = f"<p>{PAGE}{tmp_path.name}</p>".replace("\n", "<br>")
    with (folder / "slow.html").open("w") as slow, watching(stack, folder, journal) as next_sent:
        slow.write(page[:20])
        slow.flush()
        (folder / "half.png").write_bytes(scanned_page()[:500])
        (folder / "first.html").write_text(page)
        first = next_sent()
        assert first["file"] == "first.html"
        stack.client.wait(first["id"])
        slow.write(page[20:])
        slow.close()
        second = next_sent()
    assert stack.client.wait(second["id"])["duplicate_of"] == first["id"]

    journal.unlink()
    with watching(stack, folder, journal) as next_sent:
        assert [next_sent(), next_sent()] == [first, second]
        eventually(lambda: journal.read_text().count("\n") == 2)
    (folder / "third.txt").write_text(PAGE)
    with watching(stack, folder, journal) as next_sent:
        assert next_sent()["file"] == "third.txt"
    assert len(list(folder.iterdir())) == 4


def test_a_hot_folder_sends_a_page_as_a_document_and_a_catalogue_as_a_batch(stack, tmp_path):
    (tmp_path / "hot/三月").mkdir(parents=True)
    (tmp_path / "hot/三月" / os.fsdecode("安全生产通知.txt".encode("gbk"))).write_text(PAGE)
    (tmp_path / "hot/目录.txt").write_text("题名\t日期\n党费收缴情况\t2015\n锅炉年检\t2016\n")
    with watching(stack, tmp_path / "hot", tmp_path / "journal") as next_sent:
        sent = {event["file"]: event["id"] for event in (next_sent(), next_sent())}
    assert stack.client.wait(sent["三月/安全生产通知.txt"])["fields"] == FIELDS
    assert stack.client.wait(sent["目录.txt"])["done"] == 2


def test_a_hot_folder_passes_over_its_own_output(stack, tmp_path):
    (folder := tmp_path / "hot").mkdir()
    options = ["--url", stack.url, "--settle", "0", "--journal", tmp_path / "journal"]
    with (log := folder / "nohup.out").open("w") as output:
        watcher = subprocess.Popen(
            [*GUIDANG, "watch", folder, *options], env=stack.environment, stderr=output
        )
    try:
        eventually(lambda: "nohup.out: This command's own output" in log.read_text())
    finally:
        watcher.kill()
        watcher.wait()


def test_a_hot_folder_outlasts_a_gateway_outage(redis_server, tmp_path):
    (tmp_path / "hot").mkdir()
    (tmp_path / "hot/page.html").write_text(PAGE)
    with (
        closing(SplitStack(tmp_path, [], redis_url=redis_server.url)) as stack,
        watching(stack, tmp_path / "hot", tmp_path / "journal") as next_sent,
    ):
        eventually((tmp_path / "journal").exists)
        stack.add("gateway")
        assert stack.client.task(next_sent()["id"])["source"] == {"file": "page.html"}
