"""How the starter scheme does, untrained, on enterprise records and on text outside its scope.

starter_records.csv is invented and model-labelled. It was written after the starter, which has not
been fitted to it; it gives a period only for the permanent records.
"""

import csv
import time
from pathlib import Path

from benchmarks.measures import parser, print_table, read_lines
from guidang_classifier.stage import classify
from guidang_retention.stage import appraise
from guidang_segmenter.stage import segment
from guidang_shared.documents import Document
from guidang_trainer.build import starter_snapshot
from guidang_trainer.pipeline import run

RECORDS = Path(__file__).with_name("starter_records.csv")
LOT = 1000


def documents(rows: list[dict]) -> list[Document]:
    """Without the labels, which would be compared with the result and add review marks."""
    keys = ("title", "doc_number", "author", "date", "text")
    return [Document(**{key: row.get(key) or None for key in keys}) for row in rows]


def share(flags: list[bool]) -> str:
    return f"{sum(flags):,} of {len(flags):,} ({sum(flags) / len(flags):.1%})"


def score(rows: list[dict]) -> list[str]:
    pairs = list(zip(rows, run(documents(rows), starter_snapshot()), strict=True))
    right = [(record.category.name == row["category"], record) for row, record in pairs]
    permanent = [record for row, record in pairs if row.get("retention") == "Y"]
    return [
        share([is_right for is_right, _ in right]),
        share([not record.review for _, record in pairs]),
        share([is_right for is_right, record in right if not record.review]),
        share([record.retention.period != "Y" and not record.review for record in permanent]),
    ]


def accepted(rows: list[dict]) -> str:
    return share([not record.review for record in run(documents(rows), starter_snapshot())])


def microseconds(rows: list[dict]) -> list[str]:
    snapshot, titles, totals = starter_snapshot(), documents(rows), [0.0, 0.0, 0.0]
    run(titles[:LOT], snapshot)
    for start in range(0, len(titles), LOT):
        lot = titles[start : start + LOT]
        began = time.process_time()
        segmented = segment(lot, snapshot)
        first = time.process_time()
        classified = classify(segmented, snapshot)
        second = time.process_time()
        appraise(classified, snapshot, ["id"] * len(lot))
        spent = (first - began, second - first, time.process_time() - second)
        totals = [total + part for total, part in zip(totals, spent, strict=True)]
    return [f"{total / len(titles) * 1e6:.1f}" for total in totals]


def main() -> None:
    data = parser(__doc__).parse_args().data
    labelled = {
        RECORDS.name: list(csv.DictReader(RECORDS.read_text("utf-8").splitlines())),
        "enterprise-titles": read_lines(data / "enterprise-titles.jsonl"),
    }
    print_table(
        ["Records", "Right category", "Accepted", "Right if accepted", "Permanent, less, unmarked"],
        ([name, *score(rows)] for name, rows in labelled.items()),
    )
    catalogue = read_lines(data / "catalogue.jsonl")
    others = {name: read_lines(data / name / "test.jsonl") for name in ("headlines", "sogou")}
    others["catalogue"] = catalogue
    print_table(["Other text", "Accepted"], ([n, accepted(rows)] for n, rows in others.items()))
    print_table(
        ["CPU µs a title", "Segmenter", "Classifier", "Retention"],
        [["catalogue", *microseconds(catalogue)]],
    )


if __name__ == "__main__":
    main()
