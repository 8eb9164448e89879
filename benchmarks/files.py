"""How fast real files are read and classified by `guidang classify` and the Python API."""

import contextlib
import json
import os
import subprocess
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import psutil

import guidang
from benchmarks.measures import median_seconds, megabytes, parser, print_table, read_lines
from guidang_shared.tables.writing import Table, write_csv, write_workbook
from harness.stacks import GUIDANG

_HEADER = ("序号", "档号", "文号", "责任者", "题名", "日期", "密级", "页数", "备注")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, default=200_000, help="the size of the catalogue")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(("Work", "Result"), _measure(options.data, Path(folder), options.rows))


def _measure(data: Path, folder: Path, rows: int) -> Iterator[tuple[str, str]]:
    yield from _catalogues(read_lines(data / "catalogue.jsonl"), folder, rows)
    yield from _zip_files(read_lines(data / "sogou/train.jsonl"), folder)
    yield from _documents(data, folder)


def _catalogues(records: list[dict], folder: Path, rows: int) -> Iterator[tuple[str, str]]:
    with (path := folder / "catalogue.xlsx").open("wb") as file:
        write_workbook(file, [_catalogue(records, rows)])
    yield (
        f"A {rows:,}-row XLSX to a result workbook, whole process",
        _cost(rows, path, "-o", folder / "result.xlsx"),
    )
    for count in (len(records), 10 * len(records)):
        with (path := folder / "catalogue.csv").open("wb") as file:
            write_csv(file, _catalogue(records, count))
        yield (
            f"A {count:,}-row CSV to a result CSV, whole process",
            _cost(count, path, "-o", folder / "result.csv"),
        )
    for count in (len(records), 10 * len(records)):
        with (path := folder / "catalogue.jsonl").open("w", encoding="utf-8") as file:
            for record in islice(cycle(records), count):
                print(json.dumps(record, ensure_ascii=False), file=file)
        yield f"{count:,} titles in JSON Lines, whole process", _cost(count, path)


def _zip_files(articles: list[dict], folder: Path) -> Iterator[tuple[str, str]]:
    """Half of the files are in UTF-8, and half in GB18030."""
    for count in (2_000, 20_000):
        with zipfile.ZipFile(path := folder / "texts.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for number, article in zip(range(count), cycle(articles)):
                encoding = "gb18030" if number % 2 else "utf-8"
                archive.writestr(f"{number}.txt", article["text"].encode(encoding))
        yield f"A ZIP file of {count:,} texts (`sogou`), whole process", _cost(count, path)


def _documents(data: Path, folder: Path) -> Iterator[tuple[str, str]]:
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


def _catalogue(records: list[dict], count: int) -> Table:
    """Real titles in the standard's nine columns. A suffix keeps repeated ones distinct."""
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
    return Table("目录", _HEADER, rows)


def _cost(expected: int, *arguments: object) -> str:
    seconds, cpu, peak = _classify(expected, *arguments)
    return f"{seconds:.1f} s ({cpu:.1f} s of CPU), {peak:.0f} MB at the peak"


def _classify(expected: int, *arguments: object) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes, of the command and its children together."""
    started, before, peak = time.perf_counter(), os.times(), 0
    command = [*GUIDANG, "classify", *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, megabytes([process, *process.children(recursive=True)]))
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        summary = process.stderr.read().decode()
    seconds, after = time.perf_counter() - started, os.times()
    if f"{expected:,} done" not in summary:
        raise RuntimeError(f"Not every document was classified: {summary}")
    return seconds, sum(after[2:4]) - sum(before[2:4]), peak


def _warm(path: Path) -> float:
    (record,) = guidang.classify_files(path)
    if record.error:
        raise RuntimeError(record.error)
    return median_seconds(lambda: guidang.classify_files(path))


if __name__ == "__main__":
    main()
