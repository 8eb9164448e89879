import contextlib
import json
import signal
import subprocess
import sys
from subprocess import PIPE
from unittest.mock import Mock

import msgspec
import openpyxl
import psutil
import pytest
from click.testing import CliRunner

import guidang
from guidang.files import whole_file
from guidang.main import main

SAFETY, UNION = "关于开展安全生产大检查的通知", "关于召开工会会员代表大会的通知"


@pytest.fixture
def catalogue(tmp_path):
    path = tmp_path / "目录.csv"
    path.write_text(f"序号,题名,柜号\n01,{SAFETY},\n02,,7\n03,{UNION},\n", "gb18030")
    return path


def run(*arguments, **options):
    return CliRunner().invoke(main, ["classify", *map(str, arguments)], **options)


def test_piped_output_is_json_lines_in_order_and_every_row_is_counted(catalogue):
    result = run(catalogue, "-", "--title", UNION, input=json.dumps({"title": SAFETY}))
    records = list(map(json.loads, result.stdout.splitlines()))
    names = [record["category"] and record["category"]["name"] for record in records]
    assert names == ["党群", "生产", None, "党群", "生产"]
    assert [record["id"] for record in records] == list("12345")
    assert "5 in: 4 done" in result.stderr and "目录.csv:3: Row 3 is empty" in result.stderr
    assert result.exit_code == 0


COMMAND = [sys.executable, "-m", "guidang", "classify"]
several_cores = pytest.mark.skipif(len(psutil.Process().cpu_affinity()) < 2, reason="one core")


@pytest.fixture
def long_catalogue(tmp_path):
    rows = [{"title": f"{(SAFETY, UNION)[n % 2]}（{n}）" if n % 700 else ""} for n in range(12_000)]
    path = tmp_path / "long.jsonl"
    too_deep = '{"题名": "通知", "盒": ' + "[" * 600 + "]" * 600 + "}"
    path.write_text("\n".join([*map(json.dumps, rows), too_deep]))
    return path


@contextlib.contextmanager
def started(path):
    """The command, held up by a full pipe, and the processes that it forked."""
    with subprocess.Popen([*COMMAND, path], stdout=PIPE, stderr=PIPE) as command:
        command.stdout.readline()
        forks = psutil.Process(command.pid).children()
        assert len(forks) > 1
        yield command, forks


def test_all_cores_give_the_records_of_one_in_order(long_catalogue):
    expected = msgspec.json.Encoder().encode_lines(guidang.classify_files(long_catalogue))
    assert subprocess.check_output([*COMMAND, long_catalogue]) == expected


@several_cores
def test_no_process_outlives_a_killed_command(long_catalogue):
    with started(long_catalogue) as (command, _):
        command.kill()
        command.communicate(timeout=10)  # The pipes stay open while a fork lives.


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_command_that_is_stopped_leaves_the_earlier_result_and_nothing_else(tmp_path, number):
    (earlier := tmp_path / "result.csv").write_text("earlier")
    with subprocess.Popen([*COMMAND, "-", "-o", earlier], stdin=PIPE) as command:
        # More than a pipe holds, so it has begun its work when this returns.
        command.stdin.write(b" " * 2_000_000)
        command.send_signal(number)
        assert command.wait(30) == -number
    assert list(tmp_path.iterdir()) == [earlier] and earlier.read_text() == "earlier"


@several_cores
def test_a_process_that_dies_fails_the_command(long_catalogue):
    with started(long_catalogue) as (command, forks):
        while any(fork.cpu_percent(0.1) for fork in forks):
            pass
        forks[0].kill()
        _, errors = command.communicate(timeout=20)
    assert command.returncode == 1 and b"crashed or ran out of memory" in errors


@several_cores
def test_without_shared_memory_the_command_works_on_one_core(catalogue, monkeypatch):
    lock = Mock(side_effect=FileNotFoundError)
    monkeypatch.setattr("multiprocessing.synchronize.SemLock.__init__", lock)
    monkeypatch.setattr("threading.active_count", lambda: 1)
    assert "3 in: 2 done" in run(catalogue).stderr and lock.called


def test_the_starter_imports_no_library_that_only_learning_needs():
    slow = "{'sklearn', 'scipy.optimize'} & sys.modules.keys()"
    check = f"import guidang, sys; guidang.classify('菜单'); sys.exit(bool({slow}))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_table_shows_markup_as_text_and_no_control_codes(tmp_path):
    (tmp_path / "\x1b[2J.pdf").touch()
    result = run("--table", "--title", f"[red]{SAFETY}[/]", tmp_path)
    assert f"[red]{SAFETY}[/]" in result.stdout and "\x1b" not in result.output


def test_it_fails_when_nothing_could_be_classified(tmp_path):
    result = run(tmp_path)
    assert result.exit_code == 2 and "holds no files" in result.stderr


def test_results_go_to_a_workbook_or_json(catalogue, tmp_path):
    run(catalogue, "-o", tmp_path / "r.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "r.xlsx").active.values)
    assert [row[:4] for row in rows[:2]] == [
        ("序号", "题名", "柜号", "判定类别"),
        ("01", SAFETY, None, "生产"),
    ]
    guidang.Classifier().write_results(catalogue, tmp_path / "r.json")
    assert len(json.loads((tmp_path / "r.json").read_bytes())) == 3


def test_an_input_is_never_overwritten(catalogue, tmp_path):
    before = catalogue.read_bytes()
    (tmp_path / "link.csv").symlink_to(catalogue)
    for source, output in [(catalogue, catalogue), (catalogue, "link.csv"), (tmp_path, catalogue)]:
        assert "is also an input" in run(source, "-o", tmp_path / output).stderr
    assert "a name outside that folder" in run(tmp_path, "-o", catalogue).stderr
    assert catalogue.read_bytes() == before


def test_a_failed_write_leaves_the_earlier_file(catalogue):
    before = catalogue.read_bytes()
    with pytest.raises(KeyboardInterrupt), whole_file(catalogue) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert catalogue.read_bytes() == before and list(catalogue.parent.iterdir()) == [catalogue]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--column", "title"], "FIELD=HEADER"),
        (["--column", "name=题名"], "`name` is not a field"),
        (["-o", "r.pdf"], "must end in"),
        (["-o", "missing/r.csv"], "folder is missing"),
    ],
)
def test_mistaken_options_are_explained(catalogue, options, cause):
    result = run(catalogue, *options)
    assert result.exit_code == 2 and cause in result.stderr


def test_python_takes_titles_mappings_and_files(catalogue):
    assert guidang.classify(SAFETY).category.name == "生产"
    good, bad = guidang.classify(
        [{"题名": UNION, "文号": float("nan"), "盒": 7}, {"author": "厂办"}]
    )
    assert (good.category.name, good.fields.doc_number, good.metadata) == ("党群", None, {"盒": 7})
    assert bad.state == "failed"
    assert [record.source_id for record in guidang.classify_files(catalogue)] == ["01", "02", "03"]
    with pytest.raises(guidang.BadInput, match="empty"):
        guidang.classify(" ")
    with pytest.raises(guidang.BadInput, match="classify_files"):
        guidang.classify(str(catalogue))


def test_python_trains_a_snapshot_that_the_command_uses(tmp_path):
    topics = {
        "体育": ["足球比赛", "篮球比赛", "比赛冠军"],
        "财经": ["股票上涨", "基金上涨", "股票基金"],
    }
    examples = [{"title": title, "类别": name} for name in topics for title in topics[name]]
    with pytest.warns(UserWarning, match="1 of 7 examples"):
        guidang.train([*examples, {"类别": "体育"}]).save(tmp_path / "s")
    assert guidang.classify("股票下跌", tmp_path / "s").category.name == "财经"
    assert '"name":"体育"' in run("--title", "排球比赛", "--snapshot", tmp_path / "s").stdout


def test_importing_the_package_loads_no_pipeline():
    check = "import guidang.commands.classify, sys; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
