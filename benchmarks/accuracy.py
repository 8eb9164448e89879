"""The accuracy table of docs/accuracy.md: each method trained and tested by the commands."""

import json
import re
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import rjieba

from benchmarks.measures import parser, print_table
from guidang.commands._labelled import read_examples
from guidang_segmenter.html_parts import parse_html
from guidang_trainer.build import METHODS
from harness.stacks import GUIDANG

TEXT_SETS = ("gov-titles", "regulations", "sogou", "fudan7", "headlines")
WEB_PAGES = "web-pages"
SETS = (*TEXT_SETS, WEB_PAGES)
SVM = "svm"
# Accuracy on TEXT_SETS, as the notes that come with the data give it. Not measured here.
QUOTED = {
    "Tuned scikit-learn SVM on jieba": (60.2, 91.7, 91.4, 98.2, 90.7),
    "Annif 1.5 svc": (53.8, 87.8, 90.4, 98.2, 88.3),
    "Annif 1.5 omikuji": (51.6, 86.1, 90.5, 97.9, 88.1),
    "Annif 1.5 fastText": (47.3, 85.0, 87.6, 96.1, 85.2),
    "paperless-ngx's estimator": (47.3, 87.2, 86.6, 96.6, 25.6),
}
_TABLE = re.compile(r"(?:^\|.*\n)+", re.M)

# A row's name, and its percentage for each set that was run.
Row = tuple[str, dict[str, float | None]]
Split = tuple[Path, Path]


def split_of(name: str, data: Path, scratch: Path) -> Split:
    if name != WEB_PAGES:
        return data / name / "train.jsonl", data / name / "test.jsonl"
    with tarfile.open(data / "web-pages.tar.xz") as archive:
        archive.extractall(scratch, filter="data")
    train = next(scratch.rglob("train"))
    return train, train.with_name("test")


def guidang(*arguments: str | Path) -> str:
    done = subprocess.run([*GUIDANG, *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def guidang_rows(
    title: str, options: list[str], splits: dict[str, Split], scratch: Path
) -> Iterator[Row]:
    scores = {}
    for name, (train, test) in splits.items():
        print(f"{title} on {name}", file=sys.stderr)
        snapshot = scratch / "trial.snapshot"
        guidang("train", train, "-o", snapshot, *options)
        evaluation = json.loads(guidang("eval", test, "--snapshot", snapshot, "--json"))
        scores[name] = evaluation["results"][0]["scores"]["category"]
    for row, key in (
        (title, "accuracy"),
        ("· accepted", "share_accepted"),
        ("· precision among accepted", "accepted_precision"),
    ):
        yield row, {name: one[key] and one[key] * 100 for name, one in scores.items()}


def texts_and_labels(path: Path) -> tuple[list[str], list[str | None]]:
    documents, _ = read_examples([path], None)
    texts = []
    for document in documents:
        page = parse_html(document.html) if document.html else document
        texts.append(f"{page.title or ''}\n{page.text or ''}")
    return texts, [document.category for document in documents]


def words_and_characters(text: str) -> list[str]:
    pairs = (text[start : start + 2] for start in range(len(text) - 1))
    return [*(f"word {word}" for word in rjieba.cut(text)), *text, *pairs]


def svm_accuracy(train: Path, test: Path) -> float:
    """A balanced linear SVM on sublinear TF-IDF of words, and of character 1- and 2-grams."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    model = make_pipeline(
        TfidfVectorizer(analyzer=words_and_characters, sublinear_tf=True),
        LinearSVC(C=0.5, class_weight="balanced", random_state=0),
    )
    return 100 * model.fit(*texts_and_labels(train)).score(*texts_and_labels(test))


def markdown(rows: list[Row], sets: list[str]) -> str:
    has_mean = set(TEXT_SETS) <= set(sets)
    lines = []
    for title, by_set in rows:
        values = [by_set.get(name) for name in sets]
        if has_mean:
            five = [value for name in TEXT_SETS if (value := by_set[name]) is not None]
            values.append(statistics.mean(five) if len(five) == len(TEXT_SETS) else None)
        lines.append((title, *("–" if value is None else f"{value:.1f}" for value in values)))
    with redirect_stdout(StringIO()) as table:
        print_table(("%", *(f"`{name}`" for name in sets), *["Mean of five"] * has_mean), lines)
    return table.getvalue().rstrip() + "\n"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    options.add_argument("--rows", nargs="*", choices=(*METHODS, SVM), default=[*METHODS, SVM])
    options.add_argument(
        "--encoder",
        action="append",
        default=[],
        metavar="MODEL",
        help="add `blend` with this model",
    )
    options.add_argument(
        "--write", type=Path, metavar="PAGE", help="replace this page's first table"
    )
    arguments = options.parse_args()
    trials = [(f"`{row}`", ["--method", row]) for row in arguments.rows if row != SVM]
    trials[1:1] = [
        (f"`blend` with `{model}`{tiers}", ["--encoder", model, *flags])
        for model in arguments.encoder
        for tiers, flags in ((", cheap tier alone", ["--cheap-only"]), ("", []))
    ]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        splits = {name: split_of(name, arguments.data, scratch) for name in arguments.sets}
        rows = [row for trial in trials for row in guidang_rows(*trial, splits, scratch)]
        if SVM in arguments.rows:
            accuracies = {name: svm_accuracy(*split) for name, split in splits.items()}
            rows.append(("Tuned scikit-learn SVM", accuracies))
    rows += [
        (f"{peer} (quoted)", dict(zip(TEXT_SETS, row, strict=True))) for peer, row in QUOTED.items()
    ]
    table = markdown(rows, arguments.sets)
    print(table)
    if arguments.write:
        page = arguments.write.read_text(encoding="utf-8")
        arguments.write.write_text(_TABLE.sub(lambda _: table, page, count=1), encoding="utf-8")


if __name__ == "__main__":
    main()
