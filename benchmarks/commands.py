"""The commands that talk to a running stack, each as a whole process, and the Python client."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.measures import (
    drain,
    median_seconds,
    parser,
    percentiles,
    print_table,
    read_lines,
    seconds,
    trained,
)
from harness.stacks import GUIDANG, ServedStack

_FILES = 2_000
_IDLE_SECONDS = 3

Rows = Iterator[tuple[str, str]]


def main() -> None:
    data = parser(__doc__).parse_args().data
    with tempfile.TemporaryDirectory() as name, closing(ServedStack(Path(name))) as stack:
        folder = Path(name)
        scans = _small_files(data, folder / "scans")
        rows = (
            *_submit(stack, data, scans),
            *_watch(stack, scans),
            *_client(stack, data),
            *_operate(stack, data, folder),
        )
    print_table(("Work", "Result"), rows)


def _small_files(data: Path, folder: Path) -> Path:
    """Pages of text, as OCR leaves them, around real titles."""
    folder.mkdir()
    for number, record in enumerate(read_lines(data / "catalogue.jsonl")[:_FILES]):
        lines = (record.get("doc_number"), record["title"], "各有关单位：", "请认真贯彻执行。" * 40)
        (folder / f"{number:04}.txt").write_text("\n".join(filter(None, lines)), "utf-8")
    return folder


def _timed(stack: ServedStack, *arguments: object, says: str = "", runs: int = 3) -> str:
    def run() -> None:
        ended = stack.run(*arguments)
        if ended.returncode or says not in ended.stderr:
            raise RuntimeError(ended.stderr)

    return f"{median_seconds(run, runs):.2f} s"


def _submit(stack: ServedStack, data: Path, scans: Path) -> Rows:
    one, catalogue = scans.with_name("one.csv"), data / "catalogue.jsonl"
    one.write_text("题名\n关于开展安全生产大检查的通知\n", "utf-8")
    yield "`guidang submit`, one title", _timed(stack, "submit", one, says="1 done")
    titles = f"{len(read_lines(catalogue)):,}"
    for suffix in (".jsonl", ".xlsx"):
        output = scans.with_name("result" + suffix)
        taken = _timed(stack, "submit", catalogue, "-o", output, says=f"{titles} done", runs=1)
        yield f"`guidang submit`, {titles} titles to `{suffix}`", taken
    taken = _timed(stack, "submit", scans, says=f"{_FILES:,} done", runs=1)
    yield f"`guidang submit`, {_FILES:,} small files", taken


def _watch(stack: ServedStack, scans: Path) -> Rows:
    options = ["--url", stack.url, "--settle", "0", "--journal", scans.with_name("journal")]
    command = [*GUIDANG, "watch", scans, *options]
    started = time.perf_counter()
    with psutil.Popen(command, env=stack.environment, stdout=subprocess.PIPE) as watcher:
        try:
            task_ids = [json.loads(line)["id"] for line in islice(watcher.stdout, _FILES)]
            drain(stack.client)
            taken, before = time.perf_counter() - started, sum(watcher.cpu_times()[:2])
            time.sleep(_IDLE_SECONDS)
            idle = (sum(watcher.cpu_times()[:2]) - before) / _IDLE_SECONDS
        finally:
            watcher.kill()
    if sum(stack.client.task(task_id)["state"] == "done" for task_id in task_ids) != _FILES:
        raise RuntimeError("Not every file was classified")
    yield f"`guidang watch`, {_FILES:,} small files, to the last result", f"{taken:.2f} s"
    yield "`guidang watch`, idle over those files", f"{idle:.1%} of a core"


def _client(stack: ServedStack, data: Path) -> Rows:
    client, titles = stack.client, read_lines(data / "catalogue.jsonl")
    lone = [seconds(lambda title=title: client.submit(title, wait=5)) for title in titles[:100]]
    yield "`Client.submit`, one title to its record", percentiles(lone)
    started = time.perf_counter()
    batch_id = client.wait(client.submit_batch(titles))["id"]
    count = sum(record["state"] == "done" for record in client.results(batch_id))
    taken = time.perf_counter() - started
    yield f"`Client.submit_batch`, {count:,} titles to their records", f"{taken:.2f} s"


def _operate(stack: ServedStack, data: Path, folder: Path) -> Rows:
    yield "`guidang status`", _timed(stack, "status")
    copy = folder / "copy.sqlite"
    taken = _timed(stack, "backup", copy, runs=1)
    yield f"`guidang backup`, {copy.stat().st_size / 1e6:.0f} MB", taken
    for name in ("gov-titles", "headlines"):
        snapshot = trained(data, name, folder)
        taken = _timed(stack, "publish", snapshot, runs=1)
        yield f"`guidang publish`, {snapshot.stat().st_size / 1e6:.1f} MB", taken


if __name__ == "__main__":
    main()
