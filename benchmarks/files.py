"""How fast real files are read and classified by `guidang classify` and the Python API."""

import contextlib
import os
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import psutil

import guidang
from benchmarks.measures import median_seconds, parser, print_table, read_lines
from guidang_shared.tables.writing import Table, write_workbook
from harness.stacks import GUIDANG

_HEADER = ("序号", "档号", "文号", "责任者", "题名", "日期", "密级", "页数", "备注")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, default=200_000, help="the size of the catalogue")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(("Work", "Result"), _measure(options.data, Path(folder), options.rows))


def _measure(data: Path, folder: Path, rows: int) -> Iterator[tuple[str, str]]:
    catalogue = _catalogue(data, folder, rows)
    seconds, cpu, megabytes = _classify(rows, catalogue, "-o", folder / "result.xlsx")
    yield (
        f"A {rows:,}-row XLSX to a result workbook, whole process",
        f"{seconds:.1f} s ({cpu:.1f} s of CPU), {megabytes:.0f} MB at the peak",
    )
    titles = len(read_lines(data / "catalogue.jsonl"))
    seconds, cpu, _ = _classify(titles, data / "catalogue.jsonl")
    yield f"{titles:,} titles in JSON Lines, whole process", f"{seconds:.1f} s ({cpu:.1f} s of CPU)"

    with tarfile.open(data / "web-pages.tar.xz") as packed:
        packed.extractall(folder, filter="data")
    pages = list(folder.rglob("*.html"))
    seconds, cpu, _ = _classify(len(pages), *pages)
    yield (
        f"{len(pages)} web pages, whole process",
        f"{len(pages) / seconds:.0f} pages/s ({cpu:.1f} s of CPU)",
    )
    classifier = guidang.Classifier()
    started, cpu = time.perf_counter(), time.process_time()
    count = sum(not record.error for record in classifier.classify_files(pages))
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    yield "The same, once started", f"{count / seconds:.0f} pages/s ({cpu:.1f} s of CPU)"
    yield (
        "A text PDF of five pages, once started",
        f"{_warm(data / 'files/notice.pdf') * 1000:.0f} ms",
    )
    yield "A full scanned page, once started", f"{_warm(data / 'files/notice-page1.png'):.1f} s"


def _catalogue(data: Path, folder: Path, count: int) -> Path:
    """Real titles in the standard's nine columns. A suffix keeps repeated ones distinct."""
    records = read_lines(data / "catalogue.jsonl")
    rows = (
        (
            number,
            f"0194-WS·2016-D30-{number:06}",
            record.get("doc_number"),
            "办公室",
            f"{record['title']}（{number // len(records) + 1}）",
            record.get("date"),
            None,
            number % 40 + 1,
            None,
        )
        for number, record in zip(range(1, count + 1), cycle(records))
    )
    with (folder / "catalogue.xlsx").open("wb") as file:
        write_workbook(file, [Table("目录", _HEADER, rows)])
    return folder / "catalogue.xlsx"


def _classify(expected: int, *arguments: object) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes, of the command and its parser together."""
    started, before, peak = time.perf_counter(), os.times(), 0
    command = [*GUIDANG, "classify", *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        summary = process.stderr.read().decode()
    seconds, after = time.perf_counter() - started, os.times()
    if f"{expected:,} done" not in summary:
        raise RuntimeError(f"Not every document was classified: {summary}")
    return seconds, sum(after[2:4]) - sum(before[2:4]), peak / 1e6


def _warm(path: Path) -> float:
    (record,) = guidang.classify_files(path)
    if record.error:
        raise RuntimeError(record.error)
    return median_seconds(lambda: guidang.classify_files(path))


if __name__ == "__main__":
    main()
