"""The state machine's steps of appraising, holding and destroying what is due."""

import io
from datetime import date
from unittest import mock

import openpyxl
from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from guidang_filing.disposal import clock
from tests.disposing import WITNESSES, column
from tests.model.archive import FOR_GOOD, Disposal, Job
from tests.model.machine import CONFIRMED, MOSTLY, PEOPLE, PICK, ArchiveMachine, pick

ACTIONS = st.sampled_from(["destroy", "destroy", "extend", "keep"])
PICKS = st.lists(PICK, min_size=1, max_size=2)
# By then 30 years have run out for the papers of 2006, and not for those of 2016.
FIRST_YEAR = 2040
STEP_YEARS = 6


class DisposalMachine(ArchiveMachine):
    def __init__(self, redis, postgres):
        super().__init__(redis, postgres)
        self.year = FIRST_YEAR
        self.clock = mock.patch.object(clock, "today", lambda: date(self.year, 6, 1))
        self.clock.start()

    def teardown(self):
        self.clock.stop()
        super().teardown()

    @property
    def today(self):
        return clock.today().isoformat()

    @rule()
    def years_pass(self):
        self.year += STEP_YEARS

    @precondition(lambda self: self.model.answered())
    @rule(action=ACTIONS, picks=st.none() | PICKS, by=PEOPLE)
    def propose(self, action, picks, by):
        """With no picks, for all that is due."""
        answered = self.model.answered()
        named = [pick(answered, which) for which in picks] if picks else answered
        until = f"{self.year + STEP_YEARS}-01-01" if action == "extend" else None
        body = {"action": action, "reason": "期满", **({"until": until} if until else {})}
        body |= {"records": [item.id for item in named]} if picks else {"all_due": True}
        response = self.request("POST", "/v1/disposals", by, json=body)
        taken = {key for disposal in self.model.disposals.values() for key in disposal.open}
        free = [
            item
            for item in named
            if item.id not in taken and self.model.is_free(item, action, self.today)
        ]
        if not free or (picks and len(free) < len(named)):
            self.happened.add("refused a proposal")
            assert response.status_code == 409, response.json
            return
        assert response.status_code == 201, response.json
        proposed = {item.id: item.changes for item in free}
        self.model.disposals[response.json["id"]] = Disposal(action, until, by, proposed)
        self.model.log.append(("propose_disposal", by))

    @precondition(lambda self: self.model.disposals)
    @rule(which=PICK, by=PEOPLE)
    def approve(self, which, by):
        number, disposal = pick(self.model.disposals.items(), which)
        response = self.request("POST", f"/v1/disposals/{number}/approve", by)
        is_late = disposal.is_approved or (disposal.until and disposal.until <= self.today)
        if not disposal.open or by == disposal.by or is_late or self.model.restored:
            self.happened.add("refused an approval")
            assert response.status_code == 409, response.json
            return
        assert response.status_code == 200, response.json
        self.happened.add(f"{disposal.action} approved")
        self.model.log.append(("approve_disposal", by))
        disposal.is_approved, free = True, self.leave_out_the_unfit(disposal)
        if disposal.action != "destroy":
            disposal.open, period = {}, None if disposal.until else "Y"
            for item in free:
                kept = self.decided(item.answer, by, period=period)
                item.change(kept._replace(extended=disposal.until or FOR_GOOD))

    def leave_out_the_unfit(self, disposal):
        """Returns the others."""
        free = [
            item
            for item in self.model.answered()
            if disposal.open.get(item.id) == item.changes
            and self.model.is_free(item, disposal.action, self.today)
        ]
        if len(free) < len(disposal.open):
            self.happened.add("left a record out")
        disposal.open = {item.id: item.changes for item in free}
        return free

    @precondition(lambda self: self.model.disposals)
    @rule(which=PICK, how=st.sampled_from(["reject", "withdraw"]), by=PEOPLE)
    def stop(self, which, how, by):
        number, disposal = pick(self.model.disposals.items(), which)
        response = self.request("POST", f"/v1/disposals/{number}/{how}", by, json={})
        may_stop = by != disposal.by if how == "reject" else by in (disposal.by, "admin")
        if not (may_stop and disposal.open):
            assert response.status_code in (403, 409), response.json
            return
        assert response.status_code == 200, response.json
        disposal.open = {}
        self.model.log.append((f"{how}_disposal", by))

    @precondition(lambda self: self.model.disposals)
    @rule(which=PICK, wait=MOSTLY)
    def carry_out(self, which, wait):
        number, _ = pick(self.model.disposals.items(), which)
        path, body = f"/v1/disposals/{number}/destroy", {"witnesses": WITNESSES}
        response = self.request("POST", path, json=body)
        if not self.may_destroy(number):
            self.happened.add("refused a destruction")
            assert response.status_code == 409, response.json
            return
        assert response.status_code == 202, response.json
        self.model.jobs.append(Job(response.json["id"], "destroy", "", disposal=number))
        if wait:
            self.run_jobs()

    @precondition(lambda self: self.model.answered())
    @rule(action=ACTIONS, picks=st.none() | PICKS)
    def dispose(self, action, picks):
        """The whole road at once, which single steps seldom find."""
        known = len(self.model.disposals)
        self.propose(action, picks, "li")
        if len(self.model.disposals) > known:
            self.approve(-1, "wang")
            self.carry_out(-1, wait=True)

    def may_destroy(self, number):
        disposal = self.model.disposals[number]
        return disposal.is_approved and disposal.open and not self.model.restored

    def may_number(self):
        # A batch that is being read holds a destruction up, so it is finished first.
        if any(job.kind == "destroy" for job in self.model.jobs):
            self.stack.finish_documents()
            self.take_answers()
        return super().may_number()

    def may_run(self, job):
        return self.may_destroy(job.disposal) if job.disposal else super().may_run(job)

    def take_outcome(self, job):
        if job.disposal:
            self.take_destruction(self.model.disposals[job.disposal])
        else:
            super().take_outcome(job)

    def take_destruction(self, disposal):
        for item in self.leave_out_the_unfit(disposal):
            if self.model.shares_with_held(item):
                continue
            self.happened.add("destroyed")
            self.model.catalogues.pop(item.task, None)
            item.destroyed = True
            disposal.destroyed.append(item.sent.title)
        disposal.open = {}
        self.check_gone_from_disk()

    def appraised(self):
        editable = {item.id for item in self.model.editable()}
        return [item for item in self.model.answered() if item.id not in editable]

    @precondition(lambda self: self.appraised())
    @rule(which=PICK, by=PEOPLE)
    def overrule(self, which, by):
        """One person can change neither what is destroyed nor what is kept for good."""
        item = pick(self.appraised(), which)
        seen = self.seen()[item.id]
        records = [{"id": item.id, "revision": seen["revision"]}]
        body = {"records": records, "period": "D10", **CONFIRMED}
        refusal = self.request("POST", "/v1/decisions", by, json=body).json["code"]
        assert refusal == ("record_destroyed" if item.destroyed else "kept_by_appraisal")
        if not item.destroyed:
            undoing = f"/v1/decisions/{seen['record']['decided']['id']}/undo"
            assert self.request("POST", undoing, json={}).json["code"] == "undo_disposal"
        self.happened.add("refused to overrule")

    @precondition(lambda self: self.model.answered())
    @rule(picks=PICKS, by=PEOPLE)
    def hold(self, picks, by):
        items = [pick(self.model.answered(), which) for which in picks]
        held = {item.id for item in items}
        response = self.request(
            "POST", "/v1/holds", by, json={"records": [*held], "reason": "涉诉"}
        )
        if any(item.destroyed for item in items):
            assert response.json["code"] == "not_holdable"
            return
        self.model.holds[response.json["id"]] = by, held
        self.model.take_out(held, lambda disposal: disposal.action == "destroy")
        self.model.log.append(("place_hold", by))

    @precondition(lambda self: self.model.holds)
    @rule(which=PICK, by=PEOPLE)
    def lift(self, which, by):
        number, (placed_by, _) = pick(self.model.holds.items(), which)
        response = self.request("POST", f"/v1/holds/{number}/lift", by, json={})
        assert response.status_code == (200 if by in (placed_by, "admin") else 403)
        if response.status_code == 200:
            del self.model.holds[number]
            self.model.log.append(("lift_hold", by))

    @invariant()
    def check_disposals(self):
        listed = self.call("GET", "/v1/disposals?limit=1000")["disposals"]
        assert {one["id"]: one["state"] in ("proposed", "approved") for one in listed} == {
            number: bool(disposal.open) for number, disposal in self.model.disposals.items()
        }
        for one in listed:
            destroyed = self.model.disposals[one["id"]].destroyed
            assert sum(act["records"] for act in one["destructions"]) == len(destroyed)
            if destroyed:
                content = self.call("GET", f"/v1/disposals/{one['id']}/destruction-list")
                sheet = openpyxl.load_workbook(io.BytesIO(content))["已销毁"]
                assert sorted(column(sheet, "题名")) == sorted(destroyed)
