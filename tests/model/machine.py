"""Everyday second steps, taken through the API and checked against `archive.Archive`."""

import csv
import io
import json
import re
import shutil
import tempfile
import zipfile
from collections import Counter
from copy import deepcopy
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
)

from guidang_shared.scheme.sheets import scheme_from_sheets
from guidang_trainer.build import build_snapshot
from harness.stacks import TOKEN
from harness.stepped import SteppedStack
from tests.model.archive import (
    FIRST_SCHEME,
    KINDS,
    RANKS,
    VOID,
    WORDS,
    Answer,
    Archive,
    Item,
    Job,
    Paper,
    Scheme,
    concern,
)

PEOPLE = st.sampled_from(["admin", "li", "wang"])
SHAPES = st.sampled_from(["json", "csv", "zip", "lone"])
DATES = st.sampled_from(["20060301", "20061201", "20160101"])
PERIODS = st.sampled_from(["Y", "D30", "D10"])
# Chooses among whatever there is at the time.
PICK = st.integers(0, 99)
MOSTLY = st.sampled_from([True, True, True, False])
EDITS = st.lists(
    st.tuples(PICK, st.none() | PICK, st.none() | PERIODS, st.none() | DATES),
    min_size=1,
    max_size=3,
)
CONFIRMED = {"confirm_shorter": True, "confirm_replace": True}
TITLE = re.compile(r"..第\d+号..")
SECRET = re.compile(r"附言\d+完")


def pick(choices, number):
    choices = list(choices)
    return choices[number % len(choices)]


class ArchiveMachine(RuleBasedStateMachine):
    def __init__(self, redis, postgres):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        first = build_snapshot(scheme_from_sheets(FIRST_SCHEME.sheets({})), ()).snapshot
        url = postgres.new_database() if postgres else f"sqlite:///{self.folder}/register.sqlite"
        self.stack = SteppedStack(self.folder, redis, url, first)
        self.lone_ids = set()
        self.on_sqlite = postgres is None
        self.model = Archive(
            schemes={first.version: FIRST_SCHEME},
            learned={first.version: {}},
            activations=[first.version],
            log=[("store_snapshot", "guidang"), ("activate", "guidang")],
        )
        self.model.follow_active()
        self.tokens = {"admin": TOKEN}
        for name in ("li", "wang"):
            asked = {"name": name, "role": "reviewer"}
            self.tokens[name] = self.call("POST", "/v1/tokens", json=asked)["token"]
            self.model.log.append(("issue_token", "admin"))
        # What no restore takes back: the senders' files, the stamps on paper, and the backups.
        self.uploads = []
        self.stamped = Counter()
        self.revoked = []
        self.backups = []
        self.codes_are_lost = False
        self.serial = 0
        # What another system has learned from the feed alone.
        self.cursor, self.mirror = "", {}
        # So that a test can tell which of the rarer roads it has taken.
        self.happened = set()

    def teardown(self):
        self.stack.close()
        shutil.rmtree(self.folder)

    def request(self, method, path, by="admin", **options):
        # Nobody else gets in until the admin has confirmed a restore.
        if self.model.restored and by != "admin":
            refused = self.stack.request("GET", "/v1/me", self.tokens[by])
            assert (refused.status_code, refused.json["code"]) == (503, "restored")
            self.confirm_restore()
        return self.stack.request(method, path, self.tokens[by], **options)

    def call(self, method, path, by="admin", **options):
        response = self.request(method, path, by, **options)
        assert response.status_code < 300, response.json
        return response.json if response.is_json else response.data

    def seen(self, status="all"):
        found = self.call("GET", f"/v1/records?limit=1000&status={status}")["records"]
        return {one["record"]["id"]: one for one in found}

    def next_serial(self):
        self.serial += 1
        return self.serial

    # Sending

    @initialize(dates=st.lists(DATES, min_size=4, max_size=4))
    def begin(self, dates):
        self.send(list(zip(WORDS * 2, KINDS * 2, dates, strict=False)), "csv", False, True)

    @rule(
        rows=st.lists(
            st.tuples(st.sampled_from(WORDS), st.sampled_from(KINDS), DATES), min_size=1, max_size=3
        ),
        shape=SHAPES,
        example=MOSTLY.map(lambda usual: not usual),
        wait=MOSTLY,
    )
    def send(self, rows, shape, example, wait):
        papers = [Paper(f"{word}第{self.next_serial()}号{kind}", date) for word, kind, date in rows]
        self.upload(papers, shape, example, f"key-{self.next_serial()}", wait)

    @rule(which=PICK, shape=SHAPES, wait=MOSTLY)
    def send_again(self, which, shape, wait):
        papers, *_ = pick(self.uploads, which)
        self.upload(papers, shape, False, f"key-{self.next_serial()}", wait)

    @rule(which=PICK)
    def replay(self, which):
        self.upload(*pick(self.uploads, which), wait=True)

    def upload(self, papers, shape, example, key, wait):
        papers, example = (papers[:1], False) if shape == "lone" else (papers, example)
        path = "/v1/documents" if shape == "lone" else f"/v1/batches?example={example}"
        headers = {"Idempotency-Key": key}
        response = self.request("POST", path, headers=headers, **body_of(papers, shape))
        if key in self.model.keys:
            task = self.model.keys[key]
            assert (response.status_code, response.json.get("id")) == (202 if task else 410, task)
            return
        assert response.status_code == 202, response.json
        self.uploads.append((papers, shape, example, key))
        task = self.model.keys[key] = response.json["id"]
        if shape == "lone":
            self.lone_ids.add(task)
        elif shape != "json":
            self.model.catalogues[task] = shape
        self.model.items += [Item(paper, task, example) for paper in papers]
        self.stack.read_files()
        if wait:
            self.stack.finish_documents()
        self.take_answers()

    @rule()
    def work(self):
        self.stack.classify_a_lot()
        self.take_answers()

    def results(self, task):
        if not self.is_batch(task):
            return [self.call("GET", f"/v1/tasks/{task}")]
        return list(map(json.loads, self.call("GET", f"/v1/batches/{task}/results").splitlines()))

    def take_answers(self):
        """The first answer is the classifier's to give. From then on, the model says."""
        for task in self.tasks():
            for item, record in zip(self.items_of(task), self.results(task), strict=True):
                item.id = record["id"]
                if record["state"] == "done" and not item.answer:
                    item.answer = self.machine_answer(item, record)

    def machine_answer(self, item, record):
        word = self.model.scheme.word_of(record["category"]["name"])
        retention = record["retention"] or {}
        likeliest = [one["clause"] for one in retention.get("candidates", ())][:1]
        item.offered = likeliest[0] if likeliest == [retention.get("clause")] else None
        return Answer(item.sent, word, retention.get("period"), bool(record["review"]))

    def tasks(self):
        return list(dict.fromkeys(item.task for item in self.model.items))

    def items_of(self, task):
        return [item for item in self.model.items if item.task == task]

    def is_unfinished(self, task):
        return self.call("GET", f"/v1/tasks/{task}")["state"] not in ("done", "cancelled")

    def is_batch(self, task):
        return task not in self.lone_ids

    def batches(self):
        return list(filter(self.is_batch, self.tasks()))

    @rule(which=PICK, shape=st.sampled_from(["json", "csv"]), by=PEOPLE, send_first=MOSTLY)
    def cancel(self, which, shape, by, send_first):
        if send_first or not self.batches():
            self.send_again(which, shape, wait=False)
        batch = self.batches()[-1]
        running = self.is_unfinished(batch)
        state = self.call("POST", f"/v1/batches/{batch}/cancel", by)["state"]
        if running:
            self.happened.add("cancelled a batch")
            assert state == "cancelled"
            self.model.log.append(("cancel_batch", by))

    @precondition(lambda self: self.batches())
    @rule(which=PICK)
    def retry(self, which):
        batch = pick(self.batches(), which)
        failed = self.call("GET", f"/v1/tasks/{batch}")["failed"]
        assert self.request("POST", f"/v1/tasks/{batch}/retry").status_code == (
            202 if failed else 409
        )
        self.model.log += [("retry", "admin")] * bool(failed)

    # Deleting

    @precondition(lambda self: self.model.items)
    @rule(which=PICK, whole_batch=st.booleans(), confirm=MOSTLY)
    def delete(self, which, whole_batch, confirm):
        item = pick(self.model.items, which)
        whole_batch = whole_batch and self.is_batch(item.task)
        doomed = self.items_of(item.task) if whole_batch else [item]
        path = f"/v1/batches/{item.task}" if whole_batch else f"/v1/records/{item.id}"
        numbered = sum(bool(one.code) for one in doomed)
        planned = self.call("GET", f"{path}/deletion")
        assert (planned["records"], planned["numbered"]) == (len(doomed), numbered)
        waits = not whole_batch and self.is_batch(item.task) and self.is_unfinished(item.task)
        response = self.request("DELETE", f"{path}?confirm_numbered={confirm}")
        is_held = any(map(self.model.is_held, doomed)) or self.model.shares_with_held(item)
        if waits or (numbered and not confirm) or is_held:
            assert response.status_code == 409
            return
        assert response.status_code == 204, response.json
        self.model.catalogues.pop(item.task, None)
        self.happened.add(
            "deleted what a snapshot had learned" if planned["snapshots"] else "deleted"
        )
        if any(one.destroyed for one in doomed):
            self.happened.add("deleted what was destroyed")
        self.model.items = [one for one in self.model.items if all(one is not it for it in doomed)]
        self.model.take_out({one.id for one in doomed})
        self.model.log.append(("delete_batch" if whole_batch else "delete_record", "admin"))
        if not self.items_of(item.task):
            keys = self.model.keys
            keys.update({key: None for key, task in keys.items() if task == item.task})
        self.check_gone_from_disk()

    @rule(which=PICK)
    def delete_snapshot(self, which):
        model = self.model
        version = pick(model.schemes, which)
        response = self.request("DELETE", f"/v1/snapshots/{version}")
        assert response.status_code == (409 if version == model.active else 204)
        if version != model.active:
            del model.schemes[version], model.learned[version]
            model.activations = [one for one in model.activations if one != version]
            model.log.append(("delete_snapshot", "admin"))

    def check_gone_from_disk(self):
        if self.on_sqlite:
            files = (one for one in self.folder.glob("register*") if "reserve" not in one.name)
            self.check_gone(b"".join(map(Path.read_bytes, files)))

    def check_gone(self, stored):
        model, text = self.model, stored.decode(errors="replace")
        kept = {item.sent.title for item in model.items}
        kept.update(*(titles.values() for titles in model.learned.values()))
        kept.update(*(disposal.destroyed for disposal in model.disposals.values()))
        assert set(TITLE.findall(text)) & self.all_titles() <= kept
        secrets = {item.sent.secret for item in model.items if not item.destroyed}
        assert set(SECRET.findall(text)) <= secrets

    def all_titles(self):
        return {paper.title for papers, *_ in self.uploads for paper in papers}

    # Reviewing

    def edited(self, edits, by):
        """By record's id, the item and the answer that it is to have."""
        found = {}
        listed = [one["code"] for one in self.call("GET", "/v1/schemes/active")["periods"]]
        for which, category, period, date in edits:
            item = pick(self.model.editable(), which)
            period = period if period in listed or not listed else None
            found[item.id] = item, self.decided(item.answer, by, category, period, date)
        return found

    def decided(self, old, by, category=None, period=None, date=None):
        # A category that is gone is taken for the one that has its name now.
        word = self.model.scheme.word_of(self.model.names[old.category]) or old.category
        word = word if category is None else pick(self.model.scheme.categories, category)
        paper = old.paper._replace(date=date or old.paper.date)
        period = period or old.period
        # No clause here has a category, but nothing is known of one that the scheme has lost.
        is_refiled = self.model.names[word] != self.model.names[old.category]
        holds = old.clause in self.model.scheme.clauses or not is_refiled
        clause = old.clause if holds and period == old.period else None
        return Answer(paper, word, period, False, by, None, old.distinct, clause, old.extended)

    def settle(self, changes, by, response, confirm, by_clause=False):
        """Check that the server asked for what the model would, and apply what it accepted."""
        asked = concern([(item.answer, new) for item, new in changes], by, by_clause)
        if asked and not confirm:
            self.happened.add(f"asked to confirm: {asked}")
            assert (response.status_code, response.json["code"]) == (409, asked)
            return
        assert response.status_code in (200, 201), response.json
        assert bool(response.json["decision"]) == bool(changes)
        for item, new in changes:
            decision = response.json["decision"]
            self.model.decisions[decision] = by
            item.before[decision] = item.answer, item.code
            item.corrected |= {item.answer.paper} - {new.paper}
            item.change(new._replace(decision=decision))

    @precondition(lambda self: self.model.editable())
    @rule(edits=EDITS, by=PEOPLE, confirm=st.booleans(), distinct=MOSTLY.map(lambda x: not x))
    def decide(self, edits, by, confirm, distinct):
        _, category, period, _ = edits[0]
        changes = self.edited([(which, category, period, date) for which, *_, date in edits], by)
        seen = self.seen()
        records = [
            {"id": key, "revision": seen[key]["revision"], "date": new.paper.date}
            for key, (_, new) in changes.items()
        ]
        body = {"records": records, **(CONFIRMED if confirm else {})}
        if category is not None:
            body["category"] = pick(self.model.scheme.categories.values(), category)[0]
        if period and all(new.period == period for _, new in changes.values()):
            body["period"] = period
        body |= {"distinct": True} if distinct else {}
        response = self.request("POST", "/v1/decisions", by, json=body)
        marked = [
            (item, new._replace(distinct=new.distinct or distinct))
            for item, new in changes.values()
        ]
        self.settle(marked, by, response, confirm)
        if response.status_code == 201:
            assert self.request("POST", "/v1/decisions", by, json=body).json["code"] == "stale"

    @precondition(lambda self: self.model.editable())
    @rule(
        picks=st.lists(PICK, min_size=1, max_size=2),
        clause=st.sampled_from([*KINDS, VOID]),
        by=PEOPLE,
        confirm=st.booleans(),
    )
    def choose_clause(self, picks, clause, by, confirm):
        changes = self.edited([(which, None, None, None) for which in picks], by)
        seen, period = self.seen(), self.model.scheme.clauses.get(clause)
        records = [{"id": key, "revision": seen[key]["revision"]} for key in changes]
        body = {"records": records, "clause": clause, **(CONFIRMED if confirm else {})}
        response = self.request("POST", "/v1/decisions", by, json=body)
        is_filed = any(item.code or item.answer.extended for item, _ in changes.values())
        if not period or (period == "N" and is_filed):
            self.happened.add("refused to unfile" if period else "refused an unknown clause")
            assert response.status_code == 422
            return
        chosen = [
            (item, new._replace(period=period, clause=clause)) for item, new in changes.values()
        ]
        self.settle(chosen, by, response, confirm, by_clause=True)

    @rule(by=PEOPLE)
    def spot_check(self, by):
        accepted = {
            item.id: item.answer
            for item in self.model.answered()
            if not (item.example or item.destroyed or item.answer.doubtful or item.answer.by)
        }
        # All of them, since a run that is to be repeated can leave nothing to chance.
        response = self.request("POST", "/v1/spot-checks", by, json={"size": 500})
        assert response.status_code == (201 if accepted else 409)
        if accepted:
            self.happened.add("drew a spot check")
            self.model.spot_checks[response.json["id"]] = accepted

    @precondition(lambda self: self.model.editable())
    @rule(edits=EDITS, by=PEOPLE, confirm=st.booleans())
    def import_sheet(self, edits, by, confirm):
        changes = self.edited(edits, by)
        exported = self.call("GET", "/v1/records/export?format=csv", by).decode("utf-8-sig")
        rows = list(csv.DictReader(io.StringIO(exported)))
        for row in rows:
            if row["记录ID"] in changes:
                item, new = changes[row["记录ID"]]
                row["判定类别"], row["判定期限"] = self.model.names[new.category], new.period or ""
                if new.paper != item.answer.paper:
                    # Where a corrected date is shown, that is the cell to change.
                    row[next(name for name in ("识别日期", "日期", "date") if row.get(name))] = (
                        new.paper.date
                    )
        sheet = io.StringIO()
        writer = csv.DictWriter(sheet, rows[0])
        writer.writeheader()
        writer.writerows(rows)
        response = self.request(
            "POST", "/v1/decisions/import", by, query_string=CONFIRMED if confirm else {},
            data={"file": (io.BytesIO(sheet.getvalue().encode()), "复核.csv")},
        )  # fmt: skip
        assert not response.json.get("refused"), response.json
        edited = [(item, new) for item, new in changes.values() if new[:3] != item.answer[:3]]
        self.settle([(item, self.agreed(item, new)) for item, new in edited], by, response, confirm)

    def agreed(self, item, new):
        """A row that is settled as its likeliest clause says keeps that clause."""
        fits = new.period == item.answer.period == self.model.scheme.clauses.get(item.offered)
        return new._replace(clause=item.offered) if fits and not item.answer.by else new

    @precondition(lambda self: self.model.decisions)
    @rule(which=PICK, confirm=st.booleans())
    def undo(self, which, confirm):
        decision, by = pick(reversed(self.model.decisions.items()), which)
        standing = [
            (item, item.before[decision][0])
            for item in self.model.editable()
            if item.answer.decision == decision and item.before[decision][1] == item.code
        ]
        body = {"confirm_shorter": confirm}
        response = self.request("POST", f"/v1/decisions/{decision}/undo", by, json=body)
        if not standing:
            assert response.json["code"] == "stale"
        elif not confirm and any(old.is_sooner_than(item.answer) for item, old in standing):
            self.happened.add("asked to confirm an undoing")
            assert response.json["code"] == "shorter"
        else:
            assert response.json["records"] == len(standing)
            for item, old in standing:
                item.change(old)

    # Teaching

    def teach(self, path, scheme, learned, **options):
        self.run_jobs()
        job = self.call("POST", path, "li", **options)["id"]
        self.stack.run_jobs()
        job = self.call("GET", f"/v1/jobs/{job}")
        assert job["state"] == "done", job["error"]
        version, summary = job["result"]["version"], job["result"]["summary"]
        expected = Counter(scheme.categories[item.answer.category][0] for item in learned)
        assert +Counter(summary["own_examples"]) == expected
        if version not in self.model.schemes:
            self.model.log.append(("store_snapshot", "li"))
        self.model.schemes[version] = scheme
        self.model.learned[version] = {item.id: item.sent.title for item in learned}
        return version

    def teachable(self, scheme):
        """The reviewed items, but for those whose category is gone."""
        words = scheme.categories.keys() & self.model.scheme.categories.keys()
        reviewed = [
            one
            for one in self.model.answered()
            if not one.example and one.answer.by and not one.destroyed
        ]
        return [one for one in reviewed if one.answer.category in words]

    @precondition(lambda self: self.teachable(self.model.scheme))
    @rule()
    def train(self):
        scheme = self.model.scheme
        self.activate_version(self.teach("/v1/jobs/train", scheme, self.teachable(scheme)))

    @rule(
        edit=st.sampled_from(["rename", "recode", "swap", "remove", "shorten", "drop periods"]),
        which=PICK,
        period=PERIODS,
        activate=MOSTLY,
    )
    def edit_scheme(self, edit, which, period, activate):
        old = self.model.scheme
        categories, periods = dict(old.categories), dict(old.periods)
        word, other = pick(categories, which), pick(categories, which + 1)
        (name, code), (other_name, other_code) = categories[word], categories[other]
        if edit == "rename":
            categories[word] = f"新{self.next_serial()}类", code
        elif edit == "recode":
            categories[word] = name, f"N{self.next_serial()}"
        elif edit == "swap":
            categories |= {word: (other_name, code), other: (name, other_code)}
        elif edit == "remove" and len(categories) > 2:
            categories[other] = other_name, categories.pop(word)[1]
        elif edit == "shorten":
            periods[pick(KINDS, which)] = period
        elif edit == "drop periods":
            periods = {}
        scheme = Scheme(categories, periods)
        active = self.call("GET", "/v1/schemes/active")["categories"]
        sheets = scheme.sheets({old.word_of(one["name"]): one["id"] for one in active})
        known = self.model.learned[self.model.active]
        learned = [item for item in self.teachable(scheme) if item.id in known]
        version = self.teach("/v1/jobs/scheme", scheme, learned, json={"sheets": sheets})
        if activate:
            self.activate_version(version)

    @rule(which=PICK)
    def activate(self, which):
        self.activate_version(pick(self.model.schemes, which))

    def activate_version(self, version):
        self.call("POST", f"/v1/snapshots/{version}/activate")
        if version != self.model.active:
            self.model.activations.append(version)
            self.model.follow_active()
            self.model.log.append(("activate", "admin"))

    @rule()
    def roll_back(self):
        previous = self.model.previous
        response = self.request("POST", "/v1/snapshots/rollback")
        assert response.json.get("version") == previous
        if previous:
            while self.model.active != previous:
                self.model.activations.pop()
            self.model.follow_active()
            self.model.log.append(("roll_back", "admin"))

    # Jobs, which may wait while other things happen

    @precondition(lambda self: all(job.kind != "reclassify" for job in self.model.jobs))
    @rule(confirm=st.booleans(), wait=MOSTLY)
    def reclassify(self, confirm, wait):
        job = self.call("POST", "/v1/jobs/reclassify", json={"confirm_shorter": confirm})
        self.model.jobs.append(Job(job["id"], "reclassify", self.model.active, confirm))
        if wait:
            self.run_jobs()

    @rule(fonds=st.sampled_from(["0194", "0196"]), wait=MOSTLY)
    def number(self, fonds, wait):
        may_number = self.may_number()
        plan = self.call("GET", f"/v1/numbering/plan?fonds_number={fonds}")
        assert plan["ready"] == len(self.model.ready())
        response = self.request("POST", "/v1/jobs/number", json={"fonds": fonds})
        assert response.status_code == (202 if may_number else 409)
        if may_number:
            self.model.jobs.append(
                Job(response.json["id"], "number", self.model.active, fonds=fonds)
            )
        if wait:
            self.run_jobs()

    def may_number(self):
        # Whether a lone document holds numbering up depends on how long it has waited.
        if any(self.is_unfinished(task) for task in self.tasks() if not self.is_batch(task)):
            self.stack.finish_documents()
            self.take_answers()
        return not self.model.restored and not any(map(self.is_unfinished, self.batches()))

    @precondition(lambda self: self.model.jobs)
    @rule()
    def run_jobs(self):
        may_number = self.may_number()
        self.stack.run_jobs()
        jobs, self.model.jobs = self.model.jobs, []
        for job in jobs:
            may_run = self.may_run(job) and (job.kind != "number" or may_number)
            state = self.call("GET", f"/v1/jobs/{job.id}")["state"]
            assert state == ("done" if may_run else "failed")
            self.happened.add(f"{job.kind} {state}")
            if may_run:
                self.model.log.append((job.kind, "admin"))
                self.take_outcome(job)

    def may_run(self, job):
        return job.version == self.model.active

    def take_outcome(self, job):
        (self.take_codes if job.kind == "number" else self.take_new_answers)(job)

    def take_codes(self, job):
        for item in self.model.ready():
            paper, word, period, *_ = item.answer
            series = (
                f"{job.fonds}-WS·{paper.date[:4]}-{period}-{self.model.scheme.categories[word][1]}"
            )
            self.stamped[series] += 1
            item.code = f"{series}-{self.stamped[series]:04}"

    def take_new_answers(self, job):
        seen = self.seen()
        for item in self.model.answered():
            if item.answer.by or item.code or item.destroyed:
                continue
            old, record = item.answer, seen[item.id]["record"]
            item.change(self.machine_answer(item, record))
            assert job.confirm or not item.answer.is_sooner_than(old)
            if "shorter_than_before" in [doubt["code"] for doubt in record["review"]]:
                self.happened.add("held a shorter period for review")
            if item.answer != old:
                change = self.call("GET", f"/v1/records/{item.id}")["history"][0]
                trace = change["kind"], change["by"], change["before"].get("period")
                assert trace == ("reclassify", "admin", old.period)

    # Operations

    @rule()
    def issue_or_revoke(self):
        if self.model.scanner:
            self.call("DELETE", "/v1/tokens/scanner")
            self.revoked.append(self.model.scanner)
            self.model.scanner = None
        else:
            asked = {"name": "scanner", "role": "intake"}
            self.model.scanner = self.call("POST", "/v1/tokens", json=asked)["token"]
        self.model.log.append(("issue_token" if self.model.scanner else "revoke_token", "admin"))

    @rule()
    def restart(self):
        with self.stack.stopped():
            if self.on_sqlite:
                assert not list(self.folder.glob("*-wal"))
                self.check_gone((self.folder / "register.sqlite").read_bytes())

    @rule()
    def back_up(self):
        self.backups.append((self.stack.back_up(), deepcopy(self.model)))
        self.check_gone(self.backups[-1][0].read_bytes())

    @precondition(lambda self: self.backups)
    @rule(which=PICK, by_hand=st.booleans())
    def restore(self, which, by_hand):
        saved, model = pick(self.backups, which)
        with self.stack.stopped():
            self.stack.restore(saved, by_hand)
        self.model = deepcopy(model)
        self.model.restored = True
        self.model.void_approvals()
        self.model.log.append(("restore", "guidang"))
        self.codes_are_lost |= by_hand or not self.on_sqlite
        if self.model.scanner in self.revoked and not self.has_live_scanner():
            self.model.scanner = None

    def has_live_scanner(self):
        return "scanner" in [token["name"] for token in self.call("GET", "/v1/restore")["tokens"]]

    @precondition(lambda self: self.model.restored)
    @rule()
    def confirm_restore(self):
        """The admin reads the last codes off the boxes, unless `guidang restore` has kept them."""
        last = [f"{series}-{item:04}" for series, item in self.stamped.items()]
        revoke = ["scanner"] * (self.model.scanner in self.revoked)
        asked = {"last_codes": last if self.codes_are_lost else [], "revoke": revoke}
        asked["confirm_new_series"] = True
        assert sorted(self.call("POST", "/v1/restore/confirm", json=asked)["last_codes"]) == sorted(
            last
        )
        self.model.log += [("revoke_token", "admin")] * len(revoke) + [("confirm_restore", "admin")]
        self.model.scanner = None if revoke else self.model.scanner
        self.model.restored = self.codes_are_lost = False

    # What always holds

    @invariant()
    def check_everything(self):
        self.everything_sent_is_accounted_for()
        self.records_are_as_the_model_has_them()
        self.one_document_has_one_code()
        self.what_is_not_filed_stands_apart()
        self.spot_checks_count_the_decisions_that_stand()
        self.a_follower_of_the_feed_is_in_step()
        self.every_act_is_logged()
        self.a_revoked_token_stays_out()

    def everything_sent_is_accounted_for(self):
        listed = self.call("GET", "/v1/batches")["batches"]
        assert {batch["id"] for batch in listed} == set(self.batches())
        for batch in listed:
            items = self.items_of(batch["id"])
            assert (batch["total"], batch["done"]) == (
                len(items),
                sum(bool(one.answer) for one in items),
            )
            assert not batch["finished_at"] or batch["total"] == batch["done"] + batch["failed"]

    def records_are_as_the_model_has_them(self):
        found = {
            key: one["record"] for key, one in self.seen().items() if one["record"]["category"]
        }
        assert {key: shown(record) for key, record in found.items()} == {
            item.id: (
                *item.answer.paper, self.model.names[item.answer.category], item.answer.period,
                item.answer.due, item.answer.doubtful, item.answer.by, item.code,
                item.answer.clause, item.destroyed,
            )
            for item in self.model.answered()
        }  # fmt: skip
        cited = set(TITLE.findall(json.dumps(found, ensure_ascii=False)))
        assert cited <= {item.sent.title for item in self.model.items}
        assert all(record.get("duplicate_of", key) in found for key, record in found.items())

    def one_document_has_one_code(self):
        assert self.seen("copy").keys() == {item.id for item in self.model.copies()}
        numbered = [item for item in self.model.items if item.code]
        assert not any(item.example for item in numbered)
        unmarked = Counter(item.sent for item in numbered if not item.answer.distinct)
        assert max(unmarked.values(), default=1) == 1
        volumes = Counter()
        for volume in self.call("GET", "/v1/numbering")["volumes"]:
            volumes[volume["fonds_number"]] += volume["records"]
        assert volumes == Counter(item.code[:4] for item in numbered)

    def what_is_not_filed_stands_apart(self):
        unfiled = [item for item in self.model.answered() if item.answer.period == "N"]
        assert self.seen("not_filed").keys() == {item.id for item in unfiled}
        assert not any(item.code for item in unfiled)

    def spot_checks_count_the_decisions_that_stand(self):
        found = {
            one["id"]: one for one in self.call("GET", "/v1/spot-checks?limit=1000")["spot_checks"]
        }
        assert found.keys() == self.model.spot_checks.keys()
        kept = [item for item in self.model.answered() if not item.destroyed]
        settled = {item.id: item.answer for item in kept if item.answer.by}
        for number, drawn in self.model.spot_checks.items():
            pairs = [(drawn[key], settled[key]) for key in drawn.keys() & settled.keys()]
            short = [RANKS[old.period] < RANKS[new.period] for old, new in pairs if old.period]
            measured = found[number]["precision"]["too_short"] or {"count": 0, "total": 0}
            assert (found[number]["drawn"], found[number]["checked"]) == (len(drawn), len(pairs))
            assert (measured["count"], measured["total"]) == (sum(short), len(short))

    def a_follower_of_the_feed_is_in_step(self):
        page = self.request("GET", f"/v1/changes?limit=1000&cursor={self.cursor}").json
        if page.get("code") == "cursor_lapsed":
            assert ("restore", "guidang") in self.model.log
            page, self.mirror = self.call("GET", "/v1/changes?limit=1000"), {}
        self.cursor = page["next"]
        self.mirror |= {one["id"]: one["record"] for one in page["changes"]}
        assert {key: shown(one) for key, one in self.mirror.items() if one and one["category"]} == {
            key: shown(one["record"])
            for key, one in self.seen().items()
            if one["record"]["category"]
        }

    def every_act_is_logged(self):
        events = self.call("GET", "/v1/events?limit=1000")["events"]
        assert [(one["action"], one["by"]) for one in reversed(events)] == self.model.log

    def a_revoked_token_stays_out(self):
        assert all(
            self.stack.request("GET", "/v1/me", one).status_code > 400 for one in self.revoked
        )


def shown(record):
    fields, retention = record["fields"], record["retention"] or {}
    return (
        fields["title"], fields["date"], record["category"]["name"], retention.get("period"),
        retention.get("due"), bool(record["review"]), record.get("decided", {}).get("by"),
        record.get("archival_code"), retention.get("clause") if "decided" in record else None,
        "destroyed_at" in record,
    )  # fmt: skip


def body_of(papers, shape):
    if shape in ("json", "lone"):
        documents = [paper._asdict() | {"metadata": {"附言": paper.secret}} for paper in papers]
        return {"json": documents if shape == "json" else documents[0]}
    rows = (",".join([*paper, paper.secret]) for paper in papers)
    content = "\n".join(["题名,日期,附言", *rows]).encode()
    if shape == "zip":
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(zipfile.ZipInfo("目录.csv"), content)
        content = packed.getvalue()
    return {"data": {"file": (io.BytesIO(content), f"目录.{shape}")}}
