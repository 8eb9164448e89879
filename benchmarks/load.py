"""Latency and memory while a large batch runs, and from the first record to the millionth."""

import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import msgspec

from benchmarks.measures import (
    TURNS,
    classify_in_bulk,
    go_live,
    in_turns,
    megabytes,
    parser,
    percentiles,
    print_table,
    read_lines,
    seconds,
    trained,
    unlabelled,
)
from guidang.client import Client
from harness.samples import PAGE
from harness.stacks import TOKEN, ServedStack


def sample_until(done: threading.Event, action, pause: float) -> list:
    samples = []
    while not done.wait(pause):
        samples.append(action())
    return samples


def beside_a_batch(stack: ServedStack, catalogue: list[dict]) -> Iterator[tuple]:
    scanner, poller = Client(stack.url, TOKEN), Client(stack.url, TOKEN)
    known = scanner.submit(catalogue[0], wait=30)["id"]
    gateway = [stack.child("gateway"), *stack.child("gateway").children()]
    redis = [stack.child("redis")]
    idle = megabytes(gateway), megabytes(redis)
    body = msgspec.json.Encoder().encode_lines(unlabelled(catalogue, 200_000))

    def lone_file() -> None:
        scanner.wait(scanner.submit_file("a.txt", PAGE.encode()))

    def batch() -> None:
        lines = {"Content-Type": "application/x-ndjson"}
        stack.client.wait(stack.client.request("POST", "/v1/batches", body, lines).json()["id"])

    actions = (
        (lambda: seconds(lambda: scanner.submit(catalogue[1], wait=30)), 0.03),
        (lambda: seconds(lone_file), 0.1),
        (lambda: seconds(lambda: poller.task(known)), 0.02),
        (lambda: (megabytes(gateway), megabytes(redis)), 0.5),
    )
    done = threading.Event()
    with ThreadPoolExecutor(len(actions)) as pool:
        futures = [pool.submit(sample_until, done, *action) for action in actions]
        try:
            taken = seconds(batch)
        finally:
            done.set()
        documents, files, polls, memory = (future.result() for future in futures)
    yield "The batch, first byte to last result", f"{taken:.1f} s"
    yield f"A lone JSON document, post to result ({len(documents)} samples)", percentiles(documents)
    yield f"A lone text file, post to result ({len(files)} samples)", percentiles(files)
    yield f"A status poll ({len(polls)} samples)", percentiles(polls)
    for name, before, peak in zip(("Gateway", "Redis"), idle, map(max, *memory), strict=True):
        yield f"{name} memory, idle and at its peak", f"{before:.0f} MB, {peak:.0f} MB"


def young_and_full(stacks: list[ServedStack], catalogue: list[dict], total: int) -> Iterator[tuple]:
    """Two stacks take the same work in turns: one from empty, the other from `total` records."""
    young, full = stacks
    for _ in range(10):
        classify_in_bulk(full.client, unlabelled(catalogue, total // 10))
    documents = unlabelled(catalogue, total // 25)
    times = in_turns(*(partial(classify_in_bulk, stack.client, documents) for stack in stacks))
    known = {stack: stack.client.submit(catalogue[0], wait=30)["id"] for stack in stacks}
    time.sleep(1)
    polls = [
        [seconds(partial(stack.client.task, known[stack])) for stack in stacks] for _ in range(500)
    ]
    for stack, taken, own_polls in zip(stacks, times, zip(*polls, strict=True), strict=True):
        before = 0 if stack is young else total
        after = before + TURNS * len(documents)
        yield (
            f"{before:,} to {after:,}",
            f"{len(documents) / taken:,.0f}/s",
            f"{megabytes(stack.processes()):,.0f} MB",
            percentiles(own_polls),
            f"{(stack.data / 'register.sqlite').stat().st_size / after:,.0f}",
        )


@contextmanager
def settled(folder: Path, snapshot: Path) -> Iterator[ServedStack]:
    with closing(ServedStack(folder)) as stack:
        time.sleep(10)  # the side workers start after the stack is ready
        go_live(stack.client, snapshot)
        yield stack


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--records", type=int, default=1_000_000)
    options = arguments.parse_args()
    catalogue = read_lines(options.data / "catalogue.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        snapshot = trained(options.data, "gov-titles", folder)
        with settled(folder / "busy", snapshot) as stack:
            print_table(("While 200,000 rows run", "Measured"), beside_a_batch(stack, catalogue))
        with (
            settled(folder / "young", snapshot) as young,
            settled(folder / "full", snapshot) as full,
        ):
            print_table(
                ("Records", "Throughput", "Stack memory", "Status poll", "Bytes a record"),
                young_and_full([young, full], catalogue, options.records),
            )


if __name__ == "__main__":
    main()
