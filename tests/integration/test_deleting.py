"""Deleted means gone, and nothing else goes with it."""

import io
import random
import zipfile
from contextlib import closing
from itertools import islice
from unittest import mock

import pytest
from sqlalchemy import update

from guidang_gateway.register import decisions, deletion, lookup
from guidang_gateway.register.decisions import Ruling
from guidang_reader import tasks as reader
from guidang_reader.items.stacks import Stack
from guidang_shared.documents import Document
from guidang_shared.errors import NotFound
from guidang_shared.jobs import job_store
from guidang_shared.jobs.requests import Try
from guidang_shared.records import revision_of
from guidang_shared.register import erasing, schema
from guidang_shared.register.database import Register
from guidang_shared.register.intake.files import file_of_record
from guidang_shared.register.intake.records import chunk_of
from guidang_shared.register.migrate import migrate
from guidang_shared.register.scope import Scope
from guidang_shared.review.verdicts import Verdict
from harness.samples import scanned_page
from harness.stepped import SteppedStack
from tests.archives import SUBJECTS, plain_snapshot, titles
from tests.registers import actor, add, listed, row

SECRET = "误传的密件"


@pytest.fixture
def stack(register_url, redis_server, tmp_path):
    with closing(SteppedStack(tmp_path, redis_server, register_url, plain_snapshot())) as started:
        yield started


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def ids_of(stack, batch):
    return [task["id"] for task in stack.get(f"/v1/tasks?state=done&batch={batch}")["tasks"]]


def test_a_record_is_taken_out_of_its_zip_file_and_the_others_keep_theirs(stack):
    inner = zipped({"甲.csv": f"题名\n{SECRET}", "乙.txt": "关于食堂的通知"})
    outer = zipped({"内.zip": inner, "外.txt": "关于锅炉的通知"})
    batch = stack.send(data={"file": (io.BytesIO(outer), "来文.zip")})
    kept, secret, _ = ids_of(stack, batch)
    assert stack.get(f"/v1/records/{secret}/deletion")["file"] == "repacked"
    assert stack.request("DELETE", f"/v1/records/{secret}").status_code == 204

    assert stack.request("GET", f"/v1/records/{kept}/file").text == "关于食堂的通知"
    left = zipfile.ZipFile(file_of_record(Scope(stack.register), kept).original.content.open())
    assert left.read("外.txt").decode() == "关于锅炉的通知"
    assert zipfile.ZipFile(io.BytesIO(left.read("内.zip"))).namelist() == ["乙.txt"]
    assert stack.get(f"/v1/batches/{batch}/sheets")["sheets"] == []
    progress = stack.get(f"/v1/tasks/{batch}")
    assert (progress["state"], progress["total"], progress["done"]) == ("done", 2, 2)


def test_a_deletion_asks_before_it_takes_another_records_file_along(stack):
    damaged = zipped({"a.txt": "关于食堂的通知", "b.txt": "damaged"}).replace(b"aged", b"AGED")
    batch = stack.send(data={"file": (io.BytesIO(damaged), "来文.zip")})
    (going,) = ids_of(stack, batch)
    (failed,) = stack.get(f"/v1/tasks?state=failed&batch={batch}")["tasks"]
    refusal = stack.request("DELETE", f"/v1/records/{going}").json
    assert (refusal["code"], refusal["ids"]) == ("shared_original", [failed["id"]])
    assert file_of_record(Scope(stack.register), going).original.content.whole() == damaged
    assert stack.request("DELETE", f"/v1/records/{going}?confirm_shared=true").status_code == 204


def four_papers(kind):
    if kind == "png":
        return zipped({f"{name}.png": scanned_page() for name in "甲乙丙丁"})
    return zipped({f"{at}.txt": f"关于食堂第{at}号的通知" for at in range(4)})


def cancelled_half_way(stack, packed):
    """The batch, its first two records, and the failure that stands for the rest."""

    def steps(worker, files):
        for item in islice(files[0].items(), 2):
            file_id = files[0].id
            yield (file_id, item) if isinstance(item, Stack) else [(file_id, chunk_of(item))]
        (batch,) = stack.get("/v1/batches")["batches"]
        stack.request("POST", f"/v1/batches/{batch['id']}/cancel")

    with mock.patch.object(reader, "_steps", steps):
        batch = stack.send(data={"file": (io.BytesIO(packed), "来文.zip")})
    return batch, [one["id"] for one in stack.get(f"/v1/tasks?state=failed&batch={batch}")["tasks"]]


@pytest.mark.parametrize("kind", ["txt", "png"])
def test_and_before_it_keeps_the_rest_of_a_file_from_being_read(stack, kind):
    batch, (first, _, rest) = cancelled_half_way(stack, four_papers(kind))
    assert stack.request("DELETE", f"/v1/records/{first}").json["ids"] == [rest]
    stack.request("POST", f"/v1/tasks/{batch}/retry")
    stack.finish_documents()
    assert len(ids_of(stack, batch)) == 4


def test_once_the_unread_rest_is_deleted_the_records_that_were_read_can_be_joined(stack):
    batch, (*read, rest) = cancelled_half_way(stack, four_papers("txt"))
    assert stack.request("DELETE", f"/v1/records/{rest}").status_code == 204
    stack.request("POST", f"/v1/tasks/{batch}/retry")
    stack.finish_documents()
    seen = [{"id": one, "revision": stack.get(f"/v1/records/{one}")["revision"]} for one in read]
    joined = {"pages": [{"record": one, "page": 1} for one in read]}
    answer = stack.request("POST", "/v1/regroupings", json={"records": seen, "items": [joined]})
    assert answer.json["records"] == read[:1]


def cancelled_second_reading(stack):
    """The batch, the records of its text and of the failure, and a way to read a sheet again."""

    def read_again(at):
        sheet = stack.get(f"/v1/batches/{batch}/sheets")["sheets"][at]["id"]
        path = f"/v1/batches/{batch}/sheets/{sheet}/read"
        return stack.request("POST", path, json={"columns": {"title": "事项"}})

    packed = zipped(
        {"1.txt": "关于食堂的通知"} | dict.fromkeys(("2.csv", "3.csv"), "题名,事项\n甲,乙")
    )
    batch = stack.send(data={"file": (io.BytesIO(packed), "来文.zip")})
    read_again(0)
    stack.request("POST", f"/v1/batches/{batch}/cancel")
    (failure,) = stack.get(f"/v1/tasks?state=failed&batch={batch}")["tasks"]
    return batch, ids_of(stack, batch)[0], failure["id"], read_again


def test_a_sheets_second_reading_goes_on_after_another_member_is_deleted(stack):
    batch, text, _, _ = cancelled_second_reading(stack)
    assert stack.request("DELETE", f"/v1/records/{text}").status_code == 204
    stack.request("POST", f"/v1/tasks/{batch}/retry")
    stack.finish_documents()
    found = [stack.get(f"/v1/tasks/{one}")["fields"]["title"] for one in ids_of(stack, batch)]
    assert found == ["甲", "乙"]


def test_once_its_failure_is_deleted_it_keeps_no_other_sheet_from_being_read(stack):
    _, _, failure, read_again = cancelled_second_reading(stack)
    assert read_again(1).json["code"] == "cut_short"
    stack.request("DELETE", f"/v1/records/{failure}")
    assert read_again(1).status_code == 202


@pytest.mark.parametrize("kind", ["txt", "png"])
@pytest.mark.parametrize("going", [0, 1])
def test_a_retry_after_such_a_deletion_names_the_cause_and_skips_nothing(stack, kind, going):
    batch, (*read, _) = cancelled_half_way(stack, four_papers(kind))
    deleted = stack.request("DELETE", f"/v1/records/{read.pop(going)}?confirm_shared=true")
    assert deleted.status_code == 204
    stack.request("POST", f"/v1/tasks/{batch}/retry")
    stack.finish_documents()
    assert ids_of(stack, batch) == read
    (rest,) = stack.get(f"/v1/tasks?state=failed&batch={batch}")["tasks"]
    assert stack.get(f"/v1/tasks/{rest['id']}")["error_message"]["code"] == "read_differently"


def test_members_of_one_name_stay_apart_from_one_that_is_named_like_their_number(stack):
    packed = io.BytesIO()
    names, texts = (
        ("1.txt", "1.txt", "1 (2).txt", "z.txt"),
        [f"关于{one}的通知" for one in "甲乙丙丁"],
    )
    with zipfile.ZipFile(packed, "w") as archive, pytest.warns(UserWarning, match="Duplicate"):
        for name, text in zip(names, texts, strict=True):
            archive.writestr(name, text)
    *kept, last = ids_of(stack, stack.send(data={"file": (io.BytesIO(packed.getvalue()), "a.zip")}))

    def files():
        return [stack.request("GET", f"/v1/records/{one}/file").text for one in kept]

    before = files()
    assert stack.request("DELETE", f"/v1/records/{last}").status_code == 204
    assert files() == before and sorted(before) == sorted(texts[:3])


def test_a_row_takes_its_catalogue_file_along_and_the_last_record_its_batch(stack):
    batch = stack.send(data={"file": (io.BytesIO(f"题名\n{SECRET}\n食堂".encode()), "目录.csv")})
    secret, other = ids_of(stack, batch)
    assert stack.get(f"/v1/records/{secret}/deletion")["file"] == "deleted"
    stack.request("DELETE", f"/v1/records/{secret}")
    assert stack.request("GET", f"/v1/records/{other}/file").status_code == 404
    assert stack.get(f"/v1/records/{other}")["record"]["fields"]["title"] == "食堂"
    stack.request("DELETE", f"/v1/records/{other}")
    assert stack.get("/v1/batches")["batches"] == []
    assert stack.request("DELETE", f"/v1/records/{other}").status_code == 404


def test_a_lone_file_can_be_deleted_before_it_has_been_read(stack):
    file = {"file": (io.BytesIO(SECRET.encode()), "扫描.txt")}
    lone = stack.request("POST", "/v1/documents", data=file).json["id"]
    assert stack.request("DELETE", f"/v1/records/{lone}").status_code == 204
    stack.finish_documents()
    assert stack.get("/v1/records")["total"] == 0
    assert sum(stage["backlog"] for stage in stack.get("/v1/status")["stages"]) == 0


def learn_from_a_mistake(stack):
    """Returns its batch, the snapshot that has learned it, and a record that cites it."""
    sent = [{"title": f"{SECRET}{one.title}"} for one in titles(8)]
    batch = stack.send(json=sent)
    for seen, category in zip(stack.get("/v1/records")["records"], [*SUBJECTS] * 2, strict=True):
        record = {"id": seen["record"]["id"], "revision": seen["revision"]}
        stack.request("POST", "/v1/decisions", json={"records": [record], "category": category})
    version = stack.run_job("train")["version"]
    stack.request("POST", f"/v1/snapshots/{version}/activate")
    (citing,) = ids_of(stack, stack.send(json=[{"title": titles(1)[0].title}]))
    assert SECRET in stack.request("GET", f"/v1/tasks/{citing}").text
    return batch, version, citing


def test_deleted_titles_leave_the_evidence_of_old_records_new_ones_undoings_and_tries(stack):
    batch, version, citing = learn_from_a_mistake(stack)
    record = {"id": citing, "revision": stack.get(f"/v1/records/{citing}")["revision"]}
    decided = stack.request("POST", "/v1/decisions", json={"records": [record]}).json["decision"]
    assert stack.get(f"/v1/batches/{batch}/deletion")["snapshots"] == [version]
    stack.request("DELETE", f"/v1/batches/{batch}")

    stack.request("POST", f"/v1/decisions/{decided}/undo")
    stack.send(json=[{"title": titles(2)[1].title}])
    stack.run_job("reclassify", json={})
    tried = job_store.add_job(
        Scope(stack.register), Try(version, Document(title=titles(1)[0].title)), "li"
    )
    stack.run_jobs()
    for path in ("records", "records/export?format=csv", "jobs", "events", f"jobs/{tried}"):
        assert SECRET not in stack.request("GET", f"/v1/{path}").text, path
    assert "similarity" in str(stack.get(f"/v1/jobs/{tried}")["result"])
    assert stack.get("/v1/snapshots")["snapshots"][0]["deleted_examples"] == 8


def test_a_snapshot_that_comes_back_from_a_file_still_withholds_them(stack):
    batch, version, _ = learn_from_a_mistake(stack)
    saved = stack.request("GET", f"/v1/snapshots/{version}").data
    assert stack.request("DELETE", f"/v1/snapshots/{version}").status_code == 409
    stack.request("POST", "/v1/snapshots/rollback")
    assert stack.request("DELETE", f"/v1/snapshots/{version}").status_code == 204
    assert stack.request("GET", f"/v1/schemes/{version}").status_code == 404
    stack.request("DELETE", f"/v1/batches/{batch}")
    stack.request("POST", "/v1/snapshots?activate=true", data=saved)
    stack.send(json=[{"title": titles(1)[0].title}])
    assert SECRET not in stack.request("GET", "/v1/records").text


def test_an_erasure_that_a_crash_cut_short_is_finished(stack, monkeypatch):
    batch, _, citing = learn_from_a_mistake(stack)
    monkeypatch.setattr(deletion, "erase", lambda _: None)
    stack.request("DELETE", f"/v1/batches/{batch}")
    assert SECRET in stack.request("GET", f"/v1/tasks/{citing}").text
    with stack.register.write() as connection:
        connection.execute(update(schema.erasures).values(begun_at=0))
    erasing.erase_overdue(stack.register)
    assert SECRET not in stack.request("GET", f"/v1/tasks/{citing}").text


def test_results_that_are_deleted_while_they_are_read_do_not_end_cleanly(register):
    batch = add(register, *(row(f"文件{number}") for number in range(600)))
    entries = lookup.batch_entries(Scope(register), batch)
    next(entries)
    deletion.delete_batch(Scope(register), batch, "admin", confirm_numbered=False)
    with pytest.raises(NotFound):
        list(entries)


@pytest.mark.parametrize("is_large", [False, True])
def test_no_deleted_title_stays_in_sqlites_files(tmp_path, monkeypatch, is_large):
    """Rows that grow are moved between pages, which leaves copies that deleting does not reach."""
    chance = random.Random(1)
    with closing(Register(f"sqlite:///{tmp_path}/register.sqlite")) as register:
        migrate(register)
        add(register, *(row(f"{'保留' if place % 2 else SECRET}{place}") for place in range(1000)))
        for _ in range(3):
            found = listed(register)
            chance.shuffle(found)
            longer = [one.fields.title + "长" * chance.randrange(100) for one in found[:500]]
            rulings = {
                one.id: Ruling(revision_of(one), Verdict(title=title))
                for one, title in zip(found, longer, strict=False)
            }
            decisions.decide(Scope(register), actor("li"), rulings)
        if is_large:
            monkeypatch.setattr(erasing, "_REBUILT_AT_ONCE_BYTES", 0)
        with register.write() as connection:
            for record in listed(register, q=SECRET):
                deletion.remove_records(register, connection, None, deletion.is_record(record.id))
        erasing.erase(register)
        if is_large:
            erasing.rebuild_if_owed(register)
            register.empty_journal()
        stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
        assert (stored.count(SECRET.encode()), len(listed(register))) == (0, 500)
