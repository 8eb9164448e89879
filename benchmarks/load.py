"""Latency and memory while a large batch runs, and from the first record to the millionth."""

import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import msgspec

from benchmarks.measures import (
    classify_in_bulk,
    go_live,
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


def to_a_million(stack: ServedStack, catalogue: list[dict], total: int) -> Iterator[tuple]:
    documents, client = unlabelled(catalogue, total // 10), stack.client
    for step in range(1, 11):
        rate = len(documents) / seconds(lambda: classify_in_bulk(client, documents))
        known = client.submit(catalogue[step], wait=30)["id"]
        time.sleep(1)
        polls = [seconds(lambda known=known: client.task(known)) for _ in range(500)]
        stored = (stack.data / "register.sqlite").stat().st_size / (step * len(documents))
        memory = f"{megabytes(stack.processes()):,.0f} MB"
        if step in (1, 2, 5, 9, 10):
            yield (
                f"{step * len(documents):,}",
                f"{rate:,.0f}/s",
                memory,
                percentiles(polls),
                f"{stored:,.0f}",
            )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--records", type=int, default=1_000_000)
    options = arguments.parse_args()
    catalogue = read_lines(options.data / "catalogue.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        snapshot = trained(options.data, "gov-titles", folder)
        runs = (
            (
                ("While 200,000 rows run", "Measured"),
                lambda stack: beside_a_batch(stack, catalogue),
            ),
            (
                ("Records", "Throughput", "Stack memory", "Status poll", "Bytes a record"),
                lambda stack: to_a_million(stack, catalogue, options.records),
            ),
        )
        for number, (header, rows) in enumerate(runs):
            with closing(ServedStack(folder / str(number))) as stack:
                time.sleep(10)  # the side workers start after the stack is ready
                go_live(stack.client, snapshot)
                print_table(header, rows(stack))


if __name__ == "__main__":
    main()
