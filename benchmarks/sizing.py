"""Each service's processor time per document, and one worker against two, on PostgreSQL."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import psutil

from benchmarks.measures import (
    classify_in_bulk,
    go_live,
    median_seconds,
    parser,
    print_table,
    read_lines,
    seconds,
    trained,
    unlabelled,
)
from guidang_shared.roles import MAIN_ROLES
from harness.servers import PostgresServer, RedisServer, eventually
from harness.stacks import SplitStack

SERVICES = ("gateway", *MAIN_ROLES)


def cpu_seconds(pid: int) -> float:
    parent = psutil.Process(pid)
    return sum(
        sum(process.cpu_times()[:4]) for process in (parent, *parent.children(recursive=True))
    )


def costs(stack: SplitStack, servers: dict[str, int], work: str, documents: list[dict]) -> tuple:
    pids = {name: stack.processes(name)[0].pid for name in SERVICES} | servers
    before = {name: cpu_seconds(pid) for name, pid in pids.items()}
    rate = len(documents) / seconds(lambda: classify_in_bulk(stack.client, documents))
    each = [(cpu_seconds(pid) - before[name]) / len(documents) for name, pid in pids.items()]
    return work, *(f"{cost * 1e6:,.0f} µs" for cost in each), f"{rate:,.0f}/s"


def one_worker_and_two(stack: SplitStack, bodies: list[dict]) -> Iterator[tuple]:
    characters = sum(len(body["text"]) for body in bodies)
    for count in (1, 2):
        if count == 2:
            stack.add("segmenter")
            eventually(lambda: sum(bool(w["snapshot"]) for w in stack.workers("segmenter")) == 2)
        taken = median_seconds(lambda: classify_in_bulk(stack.client, bodies))
        yield count, f"{characters / taken:,.0f}"


def main() -> None:
    data = parser(__doc__).parse_args().data
    titles = unlabelled(read_lines(data / "catalogue.jsonl"), 100_000)
    bodies = unlabelled(read_lines(data / "sogou/test.jsonl"), 7_090)
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(PostgresServer(durable=True)) as postgres,
        closing(RedisServer()) as redis,
        closing(
            SplitStack(Path(scratch), database_url=postgres.new_database(), redis_url=redis.url)
        ) as stack,
    ):
        servers = {"PostgreSQL": postgres.pid, "Redis": redis.pid}
        rows = []
        for work, name, documents in (
            ("A title", "gov-titles", titles),
            ("A body", "sogou", bodies),
        ):
            go_live(stack.client, trained(data, name, Path(scratch)))
            rows.append(costs(stack, servers, work, documents))
        print_table(("Processor time", *SERVICES, *servers, "Throughput"), rows)
        print_table(("Segmenters", "Body characters/s"), one_worker_and_two(stack, bodies))


if __name__ == "__main__":
    main()
