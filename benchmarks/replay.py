"""Reviews `headlines` through the API, with its labels as the reviewer, until 97% are right."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import urllib3

from benchmarks.measures import print_table, read_lines, unlabelled
from guidang.client import Client

EXAMPLES = 500
TARGET = 0.97
RETRAIN_EVERY = 500


def await_job(client: Client, job: dict) -> dict:
    while not job["finished_at"]:
        job = client.call("GET", f"/v1/jobs/{job['id']}?wait=30")
    if job["error"]:
        raise RuntimeError(job["error"])
    return job["result"]


def run_job(client: Client, name: str, body: dict | None = None) -> dict:
    return await_job(client, client.call("POST", f"/v1/jobs/{name}", body))


class Review:
    """One pass over a fresh batch. A decision is one request, whether or not it corrects."""

    def __init__(self, client: Client, version: str, rows: list[dict]) -> None:
        self.client = client
        client.call("POST", f"/v1/snapshots/{version}/activate")
        self.batch = client.submit_batch(unlabelled(rows))
        self.right = self._read_answers(rows)
        self.rows = rows
        self.start = self.accuracy()
        self.decisions = 0
        self.settled: set[str] = set()

    def _read_answers(self, rows: list[dict]) -> set[str]:
        self.client.wait(self.batch)
        records = list(self.client.results(self.batch))
        self.labels = {one["id"]: row["category"] for one, row in zip(records, rows, strict=True)}
        return {one["id"] for one in records if one["category"]["name"] == self.labels[one["id"]]}

    def accuracy(self) -> float:
        return len(self.right) / len(self.labels)

    def until_target(
        self, at_random: bool = False, groups: bool = False, retraining: bool = False
    ) -> None:
        while True:
            for seen in self._queue(at_random):
                if self.accuracy() >= TARGET:
                    self.client.call("DELETE", f"/v1/batches/{self.batch}")
                    return
                self._decide(seen, groups)
                if retraining and self.decisions % RETRAIN_EVERY == 0:
                    self._retrain()
                    break
            else:
                raise RuntimeError(f"All is reviewed, and only {self.accuracy():.1%} is right")

    def _queue(self, at_random: bool) -> Iterator[dict]:
        path, queue, cursor = "/v1/records?status=undecided&limit=1000", [], ""
        while cursor is not None:
            page = self.client.call("GET", f"{path}&cursor={cursor}")
            queue += page["records"]
            cursor = page["next"]
        if at_random:
            random.Random(self.decisions).shuffle(queue)
        return (seen for seen in queue if seen["record"]["id"] not in self.settled)

    def _decide(self, seen: dict, groups: bool) -> None:
        record_id = seen["record"]["id"]
        members = [seen]
        if groups:
            # The group as the page ticks it, unread: a member with another label becomes wrong.
            alike = self.client.call("GET", f"/v1/records/{record_id}/alike?status=undecided")
            members += [other for other in alike["records"] if other["close"]]
        records = [{"id": one["record"]["id"], "revision": one["revision"]} for one in members]
        label = self.labels[record_id]
        self.client.call("POST", "/v1/decisions", {"records": records, "category": label})
        self.decisions += 1
        ids = {one["id"] for one in records}
        self.settled |= ids
        self.right -= ids
        self.right |= {one for one in ids if self.labels[one] == label}

    def _retrain(self) -> None:
        self.client.call(
            "POST", f"/v1/snapshots/{run_job(self.client, 'train')['version']}/activate"
        )
        run_job(self.client, "reclassify", {})
        self.right = self._read_answers(self.rows)


def compare_ways(client: Client, data: Path) -> None:
    examples = random.Random(0).sample(read_lines(data / "headlines/train.jsonl"), EXAMPLES)
    lines = "\n".join(map(json.dumps, examples))
    body, media = urllib3.encode_multipart_formdata({"file": ("past.jsonl", lines)})
    started = client.request("POST", "/v1/jobs/train?fresh=true", body, {"Content-Type": media})
    version = await_job(client, started.json())["version"]
    rows = read_lines(data / "headlines/test.jsonl")
    ways = {
        "Random order": {"at_random": True},
        f"Random order, retraining every {RETRAIN_EVERY}": {"at_random": True, "retraining": True},
        "The queue": {},
        "The queue with groups": {"groups": True},
        f"The queue with groups, retraining every {RETRAIN_EVERY}": {
            "groups": True,
            "retraining": True,
        },
    }

    def results() -> Iterator[tuple[str, ...]]:
        for name, way in ways.items():
            review = Review(client, version, rows)
            review.until_target(**way)
            yield name, f"{review.start:.1%}", f"{review.decisions:,}", f"{len(review.settled):,}"

    print_table(
        ["Way of reviewing", "Right at first", "Decisions to 97%", "Records settled"], results()
    )
