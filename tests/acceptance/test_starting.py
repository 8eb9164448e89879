"""What start-up and the probes say of a Redis, a database or a disk that will not do."""

import json
import os
import pty
import random
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest
import redis
import urllib3

from guidang.stack.private_redis import find_redis_server
from guidang.stack.start import await_register
from guidang_shared.errors import BadInput, GuidangError
from guidang_shared.queue.broker import Broker
from guidang_shared.queue.requirements import check_redis
from guidang_shared.register import requirements
from guidang_shared.register.database import Register
from guidang_shared.register.migrate import migrate, upgrade
from guidang_shared.roles import MAIN_ROLES
from guidang_shared.settings import Settings
from harness.servers import eventually, free_port, postgres_program
from harness.stacks import GUIDANG, TOKEN, ServedStack, SplitStack, clean_environment

NOTICE = {"title": "关于镕炉检修的通知"}


def refusal(tmp_path, *command, **settings):
    environment = clean_environment(data=tmp_path, port=free_port(), token=TOKEN, **settings)
    ended = subprocess.run(
        [*GUIDANG, *command], env=environment, capture_output=True, text=True, timeout=120
    )
    assert ended.returncode and "Traceback" not in ended.stderr
    return ended.stderr.splitlines()[-1]


def sql(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        return [connection.execute(one) for one in statements][-1]


def ask(stack, path, method="GET", **options):
    headers = {"Authorization": f"Bearer {TOKEN}"} | options.pop("headers", {})
    return urllib3.request(method, stack.url + path, headers=headers, retries=False, **options)


@pytest.mark.parametrize("command", [["serve"], ["gateway"], ["worker", "classifier"]])
def test_each_service_names_a_wrong_password_and_does_not_show_it(command, redis_server, tmp_path):
    said = refusal(tmp_path, *command, redis_url=redis_server.url.replace("test-password", "guess"))
    assert "correct the user and password in GUIDANG_REDIS_URL" in said and "guess" not in said


def test_serve_does_not_wait_for_ever_for_a_redis_that_is_not_there(redis_server, tmp_path):
    redis_server.stop()
    assert "start it, or correct GUIDANG_REDIS_URL" in refusal(
        tmp_path, "serve", redis_url=redis_server.url
    )


@pytest.mark.parametrize(
    ("command", "code"),
    [("ACL SETUSER default resetkeys ~other:*", "redis_rights"),
     ("ACL SETUSER default resetchannels", "redis_rights"),
     ("ACL SETUSER default -@scripting", "redis_rights"),
     ("ACL SETUSER default -@list", "redis_rights"),
     ("REPLICAOF 127.0.0.1 {port}", "redis_replica"),
     ("CONFIG SET maxmemory 1", "redis_full")],
)  # fmt: skip
def test_a_redis_that_refuses_something_is_told_by_cause(redis_server, command, code):
    broker = Broker(redis_server.url, "test")
    check_redis(broker)
    assert redis_server.client.keys() == []
    redis_server.client.execute_command(
        *command.format(port=urlsplit(redis_server.url).port).split()
    )
    with pytest.raises(GuidangError) as caught:
        check_redis(broker)
    assert caught.value.code == code


@pytest.mark.parametrize(("database", "has_slots"), [(0, True), (0, False), (1, True)])
def test_a_cluster_is_refused(tmp_path, database, has_slots):
    port = free_port()
    options = f"--bind 127.0.0.1 --port {port} --cluster-enabled yes --cluster-port {free_port()}"
    with subprocess.Popen(
        [find_redis_server(), *options.split()], cwd=tmp_path, stdout=subprocess.DEVNULL
    ) as server:
        try:
            with closing(redis.Redis("127.0.0.1", port)) as client:
                eventually(client.ping, ignoring=(redis.ConnectionError,))
                if has_slots:
                    client.execute_command("CLUSTER ADDSLOTS", *range(16384))
            with pytest.raises(GuidangError, match="is a cluster"):
                check_redis(Broker(f"redis://127.0.0.1:{port}/{database}", "test"))
        finally:
            server.kill()


@pytest.mark.parametrize("encoding", ["EUC_CN", "SQL_ASCII"])
def test_a_database_in_another_encoding_is_refused(postgres, tmp_path, encoding):
    url = postgres.new_database()
    name = f"{url.rpartition('/')[2]}_other"
    sql(url, f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
    said = refusal(tmp_path, "serve", database_url=f"{url}_other")
    assert encoding in said and "createdb -E UTF8" in said


def test_a_database_that_is_too_old_is_refused_with_both_versions(postgres, tmp_path, monkeypatch):
    monkeypatch.setattr(requirements, "OLDEST_SQLITE", (3, 999))
    monkeypatch.setattr(requirements, "OLDEST_POSTGRES", 99)
    with pytest.raises(BadInput, match=rf"SQLite {sqlite3.sqlite_version}, and 3\.999 or later"):
        await_register(Settings(data=tmp_path))
    assert not list(tmp_path.iterdir())
    with pytest.raises(BadInput, match=r"PostgreSQL \d\d; upgrade it to 99 or later"):
        await_register(Settings(data=tmp_path, database_url=postgres.new_database()))


def test_a_roles_missing_rights_are_named_with_the_statement_that_gives_them(postgres, tmp_path):
    url = postgres.new_database()
    role = f"clerk_{url.rpartition('/')[2]}"
    own = url.replace("guidang@", f"{role}@")
    assert "create that role and database" in refusal(tmp_path, "serve", database_url=own)
    sql(url, f"CREATE ROLE {role} LOGIN", "REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    sql(url, refusal(tmp_path, "serve", database_url=own).split("`")[1])
    with closing(ServedStack(tmp_path, database_url=own)) as stack:
        assert stack.client.submit(NOTICE, wait=60)["fields"]["title"] == NOTICE["title"]
    sql(url, f"CREATE ROLE {role}_2 LOGIN")
    other = url.replace("guidang@", f"{role}_2@")
    assert f"GRANT {role} TO {role}_2" in refusal(tmp_path, "serve", database_url=other)
    sql(url, f"ALTER ROLE {role} SET default_transaction_read_only = on")
    assert "read-only" in refusal(tmp_path, "serve", database_url=own)


def test_the_tables_follow_the_search_path_and_never_hide_an_older_register(postgres, tmp_path):
    url, path = postgres.new_database(), "?options=-csearch_path%3Darch"
    assert "CREATE SCHEMA" in refusal(tmp_path, "serve", database_url=url + path)
    sql(url, "CREATE SCHEMA arch")
    with closing(Register(url)) as register:
        upgrade(register, "0002")
        assert "lies in the schema `public`" in refusal(tmp_path, "serve", database_url=url + path)
        in_public = migrate(register)
    with closing(ServedStack(tmp_path, database_url=url + path)) as stack:
        assert stack.client.submit(NOTICE, wait=60)["state"] == "done"
    with closing(Register(url + path)) as register, register.read() as connection:
        counts = "SELECT (SELECT count(*) FROM arch.records), (SELECT count(*) FROM public.records)"
        assert connection.exec_driver_sql(counts).one() == (1, 0)
        assert migrate(register) != in_public


def test_a_restored_copy_on_the_same_redis_takes_none_of_the_live_ones_work(
    postgres, redis_server, tmp_path
):
    def started(name, url):
        return closing(SplitStack(tmp_path / name, database_url=url, redis_url=redis_server.url))

    live, copy, dump = postgres.new_database(), postgres.new_database(), tmp_path / "dump"
    with started("live", live) as stack:
        subprocess.run([postgres_program("pg_dump"), "-Fc", "-f", dump, live], check=True)
        subprocess.run([postgres_program("pg_restore"), "-d", copy, dump], check=True)
        with started("copy", copy) as other:
            for one in (stack, other) * 3:
                assert one.client.submit(NOTICE, wait=60)["state"] == "done"
                assert len(one.client.call("GET", "/v1/status")["workers"]) == len(MAIN_ROLES)
            assert "lot recovered" not in stack.log.read_text() + other.log.read_text()


def test_it_is_not_ready_while_anything_on_a_documents_way_refuses(
    postgres, redis_server, tmp_path
):
    url = postgres.new_database()
    role = f"worker_{url.rpartition('/')[2]}"
    sql(url, f"CREATE ROLE {role} LOGIN IN ROLE guidang")
    services = "gateway", *MAIN_ROLES[:-1]
    settings = {"database_url": url, "redis_url": redis_server.url, "gateway_processes": 1}
    with closing(SplitStack(tmp_path, services, **settings)) as stack:

        def becomes(code):
            eventually(lambda: ask(stack, "/readyz").json().get("code") == code)

        stack.client.call("GET", "/healthz")
        stack.add(MAIN_ROLES[-1], database_url=url.replace("guidang@", f"{role}@"))
        becomes(None)
        redis_server.client.execute_command("ACL", "SETUSER", "default", "-lpush")
        becomes("redis_silent")
        redis_server.client.execute_command("ACL", "SETUSER", "default", "+lpush")
        becomes(None)
        stack.client.submit(NOTICE, wait=60)
        eventually(lambda: b'outcome="review"} 1' in ask(stack, "/metrics").data)
        os.kill(redis_server.pid, signal.SIGSTOP)
        paused = ask(stack, "/metrics", timeout=60).data
        os.kill(redis_server.pid, signal.SIGCONT)
        assert b"guidang_redis_up 0" in paused and b"_total" not in paused
        becomes(None)
        ending = f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '{role}'"
        sql(url, f"ALTER ROLE {role} NOLOGIN", ending)
        becomes("workers_missing")


def test_a_key_is_the_same_in_quotation_marks(stack):
    ids = {
        ask(stack, "/v1/documents", "POST", json=NOTICE, headers={"Idempotency-Key": key}).json()[
            "id"
        ]
        for key in ('"quoted"', "quoted")
    }
    assert len(ids) == 1


def test_on_a_terminal_serve_prints_a_few_plain_lines_and_logs_the_rest(tmp_path):
    screen, terminal = pty.openpty()
    environment, shown = clean_environment(data=tmp_path, port=free_port()), b""
    with subprocess.Popen(
        [*GUIDANG, "serve"], env=environment, stdout=terminal, stderr=terminal
    ) as serving:
        try:
            os.close(terminal)
            while b"admin-token" not in shown:
                shown += os.read(screen, 4096)
            eventually(lambda: '"filing"' in (tmp_path / "serve.log").read_text())
        finally:
            serving.terminate()
    os.close(screen)
    assert len(shown.splitlines()) <= 4 and b"{" not in shown and b"serve.log" in shown
    assert all(
        json.loads(line)["event"] for line in (tmp_path / "serve.log").read_text().splitlines()
    )


def fill_the_disk(folder):
    """It runs where `folder` is a small disk of its own."""
    chance, disk = random.Random(0), Path(folder) / "data"
    with closing(ServedStack(Path(folder), gateway_processes=1)) as stack:

        def probes():
            return [ask(stack, path).status for path in ("/healthz", "/readyz")]

        def send():
            fields = {"file": ("图纸.bin", chance.randbytes(3_000_000))}
            return ask(stack, "/v1/batches?wait=30", "POST", fields=fields)

        batches = [send().json()["id"] for _ in range(15)]
        with pytest.raises(OSError), (disk / "another program's").open("wb", 0) as file:
            while True:
                file.write(bytes(1 << 16))
        eventually(lambda: probes() == [503, 503])
        assert "disk is full" in send().json()["detail"]
        for batch in batches:
            assert ask(stack, f"/v1/batches/{batch}", "DELETE").status == 204
        eventually(lambda: probes() == [200, 200])
        assert stack.client.submit(NOTICE, wait=60)["state"] == "done"


def test_on_a_full_disk_the_probes_fail_and_deleting_makes_room(tmp_path):
    (tmp_path / "data").mkdir()
    apart = ["unshare", "--mount", "--map-root-user"]
    if sys.platform != "linux" or subprocess.run([*apart, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    mounting = 'mount -t tmpfs -o size=160m small "$1/data" && exec "$0" -c "$2" "$1"'
    code = "import sys, tests.acceptance.test_starting as this; this.fill_the_disk(sys.argv[1])"
    command = [*apart, "sh", "-c", mounting, sys.executable, tmp_path, code]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True, timeout=300)


def test_a_gateway_that_is_stopped_while_it_waits_for_its_database_leaves_no_child():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        environment = clean_environment(
            token="t", redis_url=f"redis://{address}", database_url=f"postgresql://u@{address}/x"
        )
        with psutil.Popen([*GUIDANG, "gateway"], env=environment) as gateway:
            (child,) = eventually(gateway.children)
            gateway.terminate()
        with suppress(psutil.NoSuchProcess):
            assert eventually(lambda: child.status() == psutil.STATUS_ZOMBIE, 30)
