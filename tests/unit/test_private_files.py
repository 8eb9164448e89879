import os
import stat

import pytest
from click.testing import CliRunner

import guidang
from guidang.main import main


@pytest.fixture(autouse=True)
def open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_snapshot_is_private_even_where_it_replaces_a_public_file(tmp_path):
    (earlier := tmp_path / "earlier.snapshot").touch(0o644)
    for path in (earlier, tmp_path / "new.snapshot"):
        guidang.Classifier().save(path)
        assert mode_of(path) == 0o600


def test_results_are_private(tmp_path):
    output = tmp_path / "result.xlsx"
    CliRunner().invoke(main, ["classify", "--title", "党费收缴情况", "-o", str(output)])
    assert mode_of(output) == 0o600
