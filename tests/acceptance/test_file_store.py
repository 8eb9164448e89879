"""Originals in a folder or on an S3 server, through intake, deletion, moving and backups."""

import os
import random
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pypdfium2
import pytest

from guidang.client import Client
from guidang_shared.errors import Conflict, GuidangError, NotFound, Unavailable
from guidang_shared.runtime.blobs import MemoryBlob
from guidang_shared.runtime.stores import Store
from harness.s3 import S3Server
from harness.servers import eventually, postgres_program
from harness.stacks import GUIDANG, TOKEN, ServedStack
from tests.sample_files import notice, pdf, zipped

TITLES = "关于春节放假安排的通知", "关于开展安全生产大检查的通知"
STACK = pdf([notice(at, title) for at, title in enumerate(TITLES, 1)])
# Longer than a piece of the register, and than a part of an upload to S3.
LARGE = zipped({"通知.txt": "关于食堂的通知", "图纸.dwg": random.Random(0).randbytes(9_000_000)})


@pytest.fixture(scope="module")
def s3():
    with closing(S3Server()) as server:
        yield server


@pytest.fixture(params=["folder", "s3"])
def url(request, tmp_path, monkeypatch):
    if request.param == "folder":
        return str(tmp_path / "原文 库")
    server = request.getfixturevalue("s3")
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    return f"{server.url}/{tmp_path.name}"


def held(url):
    """The objects' contents by key, without the marker. KeyError if one goes meanwhile."""
    store = Store(url)
    keys = [key for key in store.keys("") if not key.endswith("/register")]
    return {key: store.read(key, 0, store.size(key) or 1) for key in keys}


def send(client):
    """Returns the ids of the stack's two records and of the large item."""
    batch = client.submit_files([("一摞.pdf", STACK)], split=True)
    large = client.submit_files([("一件.zip", LARGE)], join=True)
    for one in (batch, large):
        client.wait(one)
    return [record["id"] for one in (batch, large) for record in client.results(one)]


def original(client, record_id):
    return client.request("GET", f"/v1/records/{record_id}/file").data


def text_of(content):
    with closing(pypdfium2.PdfDocument(content)) as opened:
        return "".join(page.get_textpage().get_text_range() for page in opened)


def refusal_to_start(stack, **settings):
    environment = stack.environment | {f"GUIDANG_{k.upper()}": str(v) for k, v in settings.items()}
    ended = subprocess.run(
        [*GUIDANG, "serve"], env=environment, capture_output=True, text=True, timeout=120
    )
    assert ended.returncode
    return ended.stderr


def test_files_lie_in_the_store_and_leave_it_when_they_are_deleted(url, tmp_path):
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        client = stack.client
        first, second, large = send(client)
        lone = [client.submit_file("通知.txt", "关于锅炉的通知".encode(), "key") for _ in range(2)]
        assert client.task(lone[1], wait=60)["fields"]["title"] == "关于锅炉的通知"
        eventually(lambda: len(held(url)) == 3, ignoring=(KeyError,))
        assert {STACK, LARGE} < set(held(url).values())
        with closing(sqlite3.connect(stack.data / "register.sqlite")) as register:
            inside = "SELECT content FROM file_contents UNION SELECT content FROM file_pieces"
            assert register.execute(inside).fetchall() == [(b"",)]
        assert len(original(client, large)) > 9_000_000

        for record_id in (first, lone[0]):
            client.call("DELETE", f"/v1/records/{record_id}")
        (rest,) = set(held(url).values()) - {LARGE}
        assert TITLES[0] not in text_of(rest) and TITLES[1] in text_of(original(client, second))
        for batch in client.call("GET", "/v1/batches")["batches"]:
            client.call("DELETE", f"/v1/batches/{batch['id']}")
        assert held(url) == {}


@pytest.mark.parametrize("url", ["folder"], indirect=True)
def test_a_destruction_takes_its_pages_out_of_the_store(url, tmp_path):
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        admin, (first, *_) = stack.client, send(stack.client)
        seen = {"id": first, "revision": admin.call("GET", f"/v1/records/{first}")["revision"]}
        decision = {"records": [seen | {"date": "20010101"}], "period": "D10"}
        admin.call("POST", "/v1/decisions", decision | {"confirm_shorter": True})
        token = admin.call("POST", "/v1/tokens", {"name": "li", "role": "reviewer"})["token"]
        proposal = {"action": "destroy", "reason": "期满", "records": [first]}
        Client(stack.url, token).call("POST", "/v1/disposals", proposal)
        admin.call("POST", "/v1/disposals/1/approve")
        job = admin.call("POST", "/v1/disposals/1/destroy?wait=60", {"witnesses": ["甲", "乙"]})
        (rest,) = set(held(url).values()) - {LARGE}
        assert job["state"] == "done" and [one in text_of(rest) for one in TITLES] == [False, True]


def test_one_command_moves_the_files_out_and_back_while_it_serves(url, tmp_path):
    with closing(ServedStack(tmp_path)) as stack:
        ids = send(stack.client)
        before = [original(stack.client, one) for one in ids[:2]]
        assert "GUIDANG_FILES_URL" in stack.run("files", "move").stderr
        stack.environment["GUIDANG_FILES_URL"] = url
        assert "Restart the services" in stack.run("files", "move").stderr
    size = (register := stack.data / "register.sqlite").stat().st_size
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        assert [stack.run("files", "move").stdout for _ in range(2)] == [
            "Files moved: 2\n", "Files moved: 0\n",
        ]  # fmt: skip
        assert set(held(url).values()) == {STACK, LARGE}
        assert [original(stack.client, one) for one in ids[:2]] == before
    assert register.stat().st_size < size - 8_000_000
    assert "name it in GUIDANG_FILES_URL" in refusal_to_start(stack, files_url="")
    assert "does not hold this register's files" in refusal_to_start(stack, files_url=tmp_path)
    assert stack.run("files", "move", "--back").stdout == "Files moved: 2\n"
    assert held(url) == {}
    with closing(ServedStack(tmp_path)) as stack:
        assert [original(stack.client, one) for one in ids[:2]] == before
        assert len(original(stack.client, ids[2])) > 9_000_000


def test_a_backup_holds_the_files_and_a_check_names_what_is_wrong(url, tmp_path):
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        first, second, _ = send(stack.client)
        assert "Files in the backup: 2" in stack.run("backup", tmp_path / "copy").stdout
        stack.client.call("DELETE", f"/v1/records/{first}")
    after_deletion = held(url)
    trial = stack.run("restore", tmp_path / "copy", "--data", tmp_path / "trial")
    assert "another copy" in trial.stderr and held(url) == after_deletion
    stack.environment["GUIDANG_FILES_URL"] = ""
    assert "name one for them" in stack.run("restore", tmp_path / "copy").stderr
    stack.environment["GUIDANG_FILES_URL"] = url
    assert stack.run("restore", tmp_path / "copy").returncode == 0
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        assert TITLES[0] in text_of(original(stack.client, first))
        checked = stack.run("files", "check", "--remove-strays").stdout
        assert checked == "Stray objects removed: 1\nFiles that are whole: 2\n"
        keys = {content: key for key, content in held(url).items()}
        Store(url).delete([keys[STACK]])
        Store(url).put(keys[LARGE], MemoryBlob(LARGE[::-1]))
        checked = stack.run("files", "check")
        assert checked.returncode == 1
        assert [line.split()[::2] for line in checked.stdout.splitlines()[:2]] == [
            ["Missing:", "一摞.pdf"], ["Changed:", "一件.zip"],
        ]  # fmt: skip
        with pytest.raises(GuidangError, match="no longer stored"):
            original(stack.client, second)
        assert stack.run("backup", tmp_path / "lacking").returncode == 1


def test_a_damaged_file_is_kept_until_a_whole_one_replaces_it(url, tmp_path):
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        send(stack.client)
    assert stack.run("backup", tmp_path / "good").returncode == 0
    damage = {STACK: STACK[:-1], LARGE: LARGE[::-1]}
    for key, content in held(url).items():
        Store(url).put(key, MemoryBlob(damage[content]))
    damaged = held(url)

    assert stack.run("backup", tmp_path / "bad").stdout.count("Changed: ") == 2
    assert held(str(tmp_path / "bad.files")) == damaged
    (tmp_path / "empty").mkdir()
    for folder in ("empty", "bad.files"):
        assert stack.run("files", "restore", tmp_path / folder).stdout.count("Changed: ") == 2
        assert held(url) == damaged
    assert stack.run("files", "restore", tmp_path / "good.files").returncode == 0
    assert set(held(url).values()) == {STACK, LARGE}
    assert stack.run("files", "backup", tmp_path / "bad.files").returncode == 0
    assert held(str(tmp_path / "bad.files")) == held(url)


def test_a_damaged_stack_is_not_rewritten_and_its_record_can_still_be_deleted(url, tmp_path):
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        first, second, _ = send(stack.client)
        assert stack.run("files", "backup", tmp_path / "good").returncode == 0
        (key,) = (key for key, content in held(url).items() if content == STACK)
        for damaged in (STACK[:-20] + bytes(20), STACK[:-1], b""):
            Store(url).put(key, MemoryBlob(damaged))
            refused = stack.run("delete", first, "--yes").stderr
            assert "`guidang files restore`" in refused and "add --shared" in refused
        with pytest.raises(NotFound, match="cut short"):
            original(stack.client, second)
        assert stack.run("files", "restore", tmp_path / "good").returncode == 0
        assert TITLES[1] in text_of(original(stack.client, second))

        Store(url).delete([key])
        assert "add --shared" in stack.run("delete", first, "--yes").stderr
        assert stack.run("delete", first, "--yes", "--shared").returncode == 0
        assert stack.client.task(second)["state"] == "done"
        assert stack.run("files", "check").stdout == "Files that are whole: 1\n"

        (marker,) = (key for key in Store(url).keys("") if key.endswith("/register"))
        Store(url).put(marker, MemoryBlob(b""))
        assert "guidang files claim" in stack.run("files", "check").stderr
        assert [stack.run("files", verb).returncode for verb in ("claim", "check")] == [0, 0]


def test_a_file_that_has_changed_is_not_given_out_as_the_original(url, tmp_path):
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        client, sent = stack.client, "关于食堂的通知\n\n每餐收费8元。".encode()
        (record,) = client.results(client.wait(client.submit_files([("通知.txt", sent)]))["id"])
        (key,) = held(url)
        Store(url).put(key, MemoryBlob(sent.replace(b"8", b"9")))
        with pytest.raises(Conflict, match="no longer as it was sent"):
            original(client, record["id"])
        Store(url).put(key, MemoryBlob(sent))
        assert original(client, record["id"]) == sent


def test_deleting_from_a_folder_takes_what_each_crash_has_left(tmp_path):
    for name in ("key#1", "key#2", "other#1"):
        (tmp_path / name).write_text("half")
    store = Store(str(tmp_path))
    store.put("key", MemoryBlob(b"whole"))
    store.delete(["key"])
    assert [path.name for path in tmp_path.iterdir()] == ["other#1"]


@pytest.mark.parametrize("url", ["s3"], indirect=True)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_backup_that_is_stopped_leaves_nothing(url, s3, tmp_path, number):
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        send(stack.client)
    (backups := tmp_path / "backups").mkdir()
    os.kill(s3.pid, signal.SIGSTOP)  # It holds the backup up, once the register has been copied.
    try:
        backing_up = subprocess.Popen(
            [*GUIDANG, "backup", backups / "copy"], env=stack.environment,
            # The tests may have been started with the signal ignored.
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        )  # fmt: skip
        eventually(lambda: list(backups.glob("*/copy-lock")))
        backing_up.send_signal(number)
    finally:
        os.kill(s3.pid, signal.SIGCONT)
    status = 1 if number == signal.SIGINT else -number
    assert backing_up.wait(60) == status and not list(backups.iterdir())


@pytest.mark.parametrize("url", ["folder"], indirect=True)
def test_neither_a_backup_nor_a_restore_takes_a_bare_mount_point_for_the_store(url, tmp_path):
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        send(stack.client)
    (tmp_path / "used.files").mkdir()
    assert "used.files exists" in stack.run("backup", tmp_path / "used").stderr
    (tmp_path / "copy").symlink_to("elsewhere")
    assert stack.run("backup", tmp_path / "copy").returncode == 0
    shutil.move(url, tmp_path / "away")
    Path(url).mkdir()
    assert "does not hold this register's files" in stack.run("backup", tmp_path / "next").stderr
    assert "mount or name" in stack.run("restore", tmp_path / "copy").stderr
    assert not [*tmp_path.glob("next*"), *Path(url).iterdir(), *stack.data.glob("replaced-*")]

    assert stack.run("files", "claim", "--lost").returncode == 0
    assert "Files in the store: 2" in stack.run("restore", tmp_path / "copy").stdout
    assert set(held(url).values()) == {STACK, LARGE}
    shutil.rmtree(url)
    assert "mount or name" in stack.run("restore", tmp_path / "copy").stderr


@pytest.mark.parametrize("url", ["s3"], indirect=True)
def test_a_restored_dump_keeps_off_the_store_until_it_is_told_to_take_it(url, postgres, tmp_path):
    live, trial = postgres.new_database(), postgres.new_database()
    with closing(ServedStack(tmp_path, files_url=url, database_url=live)) as stack:
        first, *_ = send(stack.client)
        subprocess.run(
            [postgres_program("pg_dump"), "-Fc", "-f", tmp_path / "dump", live], check=True
        )
        assert stack.run("files", "backup", tmp_path / "files").stdout == "Files in the backup: 2\n"
    subprocess.run([postgres_program("pg_restore"), "-d", trial, tmp_path / "dump"], check=True)
    assert "guidang files claim" in refusal_to_start(stack, database_url=trial)
    stack.environment["GUIDANG_DATABASE_URL"] = trial
    assert stack.run("files", "check", "--remove-strays").returncode
    assert stack.run("files", "claim").returncode == 0
    assert stack.run("files", "check").stdout == "Files that are whole: 2\n"

    stack.environment["GUIDANG_FILES_URL"] = own = (tmp_path / "own").as_uri()
    assert stack.run("files", "restore", tmp_path / "files").stdout == "Files in the store: 2\n"
    with closing(ServedStack(tmp_path, files_url=own, database_url=trial)) as stack:
        assert TITLES[0] in text_of(original(stack.client, first))


@pytest.mark.parametrize("url", ["folder"], indirect=True)
def test_while_its_disk_is_not_mounted_no_file_is_taken_and_a_deletion_stays_owed(url, tmp_path):
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        client = Client(stack.url, TOKEN, patience=0)
        send(client)
        assert Path(url).stat().st_mode & 0o777 == 0o700
        # These start after the stack is ready, and would refuse to without the store.
        late = {"reader", "ocr", "encoder", "trainer", "filing"}
        eventually(
            lambda: late <= {one["role"] for one in client.call("GET", "/v1/status")["workers"]}
        )
        assert _failure(client, "二.txt") is None
        shutil.move(url, tmp_path / "away")
        Path(url).mkdir()
        assert "GUIDANG_FILES_URL" in str(_failure(client, "一.txt"))
        eventually(lambda: "store does not answer" in _unreadiness(client))
        assert client.submit({"title": "通知"}, wait=60)["state"] == "done"
        for batch in client.call("GET", "/v1/batches")["batches"]:
            client.call("DELETE", f"/v1/batches/{batch['id']}")
        Path(url).rmdir()
        shutil.move(tmp_path / "away", url)
        eventually(lambda: [*held(url).values()] == [b"text"], ignoring=(KeyError,))


@pytest.mark.parametrize("url", ["folder"], indirect=True)
def test_a_bare_mount_point_does_not_become_the_store_unless_it_is_claimed(url, tmp_path):
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        pass
    shutil.move(url, tmp_path / "away")
    Path(url).mkdir()
    assert "guidang files claim" in refusal_to_start(stack)
    Path(url).rmdir()
    assert stack.run("files", "claim").returncode == 0
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        send(stack.client)
        assert set(held(url).values()) == {STACK, LARGE}
    stack.environment["GUIDANG_FILES_URL"] = str(tmp_path / "third")
    assert "does not hold this register's files" in stack.run("files", "claim").stderr
    assert stack.run("files", "claim", "--lost").returncode == 0
    assert "missing or changed: 2" in stack.run("files", "check").stderr


def test_the_store_that_the_files_have_left_is_refused(url, tmp_path):
    old = tmp_path / "old"
    with closing(ServedStack(tmp_path, files_url=old)) as stack:
        first, *_ = send(stack.client)
    assert stack.run("files", "backup", tmp_path / "between").returncode == 0
    stack.environment["GUIDANG_FILES_URL"] = url
    (tmp_path / "wrong").mkdir()
    assert stack.run("files", "restore", tmp_path / "wrong").returncode == 1
    assert "does not hold this register's files" in refusal_to_start(stack)
    assert stack.run("files", "restore", tmp_path / "between").returncode == 0
    for left in (old, tmp_path / "between"):
        assert "does not hold this register's files" in refusal_to_start(stack, files_url=left)
    with closing(ServedStack(tmp_path, files_url=url)) as stack:
        assert TITLES[0] in text_of(original(stack.client, first))


def _unreadiness(client):
    try:
        return str(client.call("GET", "/readyz"))
    except Unavailable as error:
        return str(error)


def _failure(client, name):
    try:
        client.submit_file(name, b"text")
    except Unavailable as error:
        return error
    return None


@pytest.mark.parametrize("url", ["s3"], indirect=True)
def test_a_wrong_key_is_named_at_the_start_and_never_shown(url, tmp_path):
    environment = os.environ | {"GUIDANG_FILES_URL": url, "AWS_SECRET_ACCESS_KEY": "wrong-secret"}
    command = [*GUIDANG, "serve", "--data", tmp_path]
    ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert "AWS_SECRET_ACCESS_KEY" in ended.stderr and "wrong-secret" not in ended.stderr
