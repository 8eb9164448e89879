import json

import pytest
from click.testing import CliRunner

from guidang.main import main
from guidang_shared.documents import Document
from guidang_trainer.build import build_snapshot

ROWS = [
    (f"{subject}{kind}", f"{year}0305", category, period)
    for year, kind in ((2021, "计划"), (2022, "总结"), (2023, "安排"))
    for subjects, category, period in (
        (("党员发展", "党员教育", "支部党员评议"), "党群", "永久"),
        (("设备检修", "设备润滑", "锅炉设备改造"), "生产", "10年"),
    )
    for subject in subjects
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = ["题名,日期,类别,保管期限", *map(",".join, ROWS), "没有类别的行,,,"]
    (tmp_path / "目录.csv").write_text("\r\n".join(lines), encoding="gb18030")
    examples = [Document(title=row[0], category=row[2], retention=row[3]) for row in ROWS[:6]]
    (tmp_path / "a.snapshot").write_bytes(build_snapshot(None, examples).snapshot.to_bytes())
    return lambda *options: CliRunner().invoke(main, ["eval", "目录.csv", *options])


def test_json_stands_alone_on_standard_output_and_accounts_for_every_row(run):
    result = run("--snapshot", "a.snapshot", "--json")
    evaluation = json.loads(result.stdout)
    scores = evaluation["results"][0]["scores"]
    assert (scores["rows"], scores["category"]["accuracy"]) == (18, 1)
    assert scores["permanent_given_less"] == {"of": 9, "marked": 0, "unmarked": 0}
    assert "目录.csv:20" in evaluation["notes"][0]
    assert "6 of the 18 rows are among the examples" in result.stderr


def test_tables_and_a_report_compare_a_snapshot_with_the_starter(run, tmp_path):
    result = run("--starter", "--snapshot", "a.snapshot", "-o", "report.html")
    for text in (result.stdout, (tmp_path / "report.html").read_text(encoding="utf-8")):
        for expected in ("the starter", "a.snapshot", "Confusion matrix", "Permanent records"):
            assert expected in text


@pytest.mark.parametrize(
    ("options", "tested_on"),
    [(["--folds", "3"], "18 rows by 3-fold"), (["--latest-year"], "6 rows of 2023")],
)
def test_without_a_snapshot_it_trains_and_holds_rows_out(run, options, tested_on):
    assert json.loads(run(*options, "--json").stdout)["tested_on"].startswith(tested_on)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--snapshot", "a.snapshot", "--latest-year"], "--latest-year would train"),
        (["--folds", "3", "--latest-year"], "Choose one"),
        (["--snapshot", "目录.csv"], "not a guidang snapshot"),
        (["--method", "magic"], "'magic' is not one of"),
        (["-o", "目录.csv"], "must end in .html"),
    ],
)
def test_a_mistaken_option_is_named(run, options, cause):
    result = run(*options)
    assert result.exit_code == 2
    assert cause in result.stderr
