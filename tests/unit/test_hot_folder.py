"""Which files of a hot folder are ready, and the journal of those sent."""

import os
import shutil

import pytest

from guidang.hot_folder.journal import Journal
from guidang.hot_folder.settling import Settling, Version
from guidang_shared.errors import BadInput


@pytest.fixture
def closed():
    return {}


@pytest.fixture
def settling(tmp_path, closed):
    return Settling(tmp_path, 0, closed.__setitem__)


def complete(settling):
    settling.complete_files(skip=())
    return settling.complete_files(skip=())


def test_only_finished_files_are_complete_and_the_oldest_comes_first(tmp_path, settling):
    (tmp_path / "day").mkdir()
    (tmp_path / ".hidden").mkdir()
    for name in ("a.txt", "day/b.txt", ".hidden/c.txt", "d.TMP", "Thumbs.db", "~$e.txt", "cut.pdf"):
        (tmp_path / name).write_text("%PDF")
    (tmp_path / "empty.txt").touch()
    (tmp_path / "link.txt").symlink_to("a.txt")
    (tmp_path / "linked").symlink_to("day")
    os.utime(tmp_path / "day/b.txt", (0, 0))
    assert settling.complete_files(skip=()) == []
    assert [version.name for version in complete(settling)] == ["day/b.txt", "a.txt"]
    assert settling.passed_over.keys() == {
        ".hidden", "d.TMP", "Thumbs.db", "~$e.txt", "link.txt", "linked",
    }  # fmt: skip


def test_a_file_that_changed_or_became_a_link_since_the_look_is_not_read(tmp_path, settling):
    for name in ("grown", "kept", "swapped"):
        (tmp_path / name).write_text("page")
    versions = sorted(complete(settling))
    (tmp_path / "grown").write_text("pages")
    (tmp_path / "swapped").rename(tmp_path / ".private")
    (tmp_path / "swapped").symlink_to(".private")
    assert list(map(settling.read, versions)) == [None, b"page", None]


def test_a_folder_that_has_gone_is_told_of_and_watched_when_it_returns(tmp_path, settling, closed):
    shutil.rmtree(tmp_path)
    assert (complete(settling), list(closed)) == ([], ["."])
    tmp_path.mkdir()
    (tmp_path / "a.txt").write_text("page")
    assert len(complete(settling)) == 1


def test_a_journal_survives_a_line_cut_short(tmp_path):
    first, cut, third = (Version(name, 1, 2) for name in "abc")
    journal = Journal(tmp_path / "journal")
    journal.add(first, "id", None)
    journal.add(cut, "id", None)
    os.truncate(tmp_path / "journal", (tmp_path / "journal").stat().st_size - 9)
    assert journal.read(None) == {first}
    journal.add(third, "id", None)
    assert journal.read(None) == {first, third}
    journal.add(third, "id", 7.5)
    assert journal.read(7.5) == {third}


def test_what_was_sent_to_one_fonds_is_still_owed_to_another(tmp_path):
    sent = Version("a", 1, 2)
    Journal(tmp_path / "journal", "0194").add(sent, "id", None)
    found = [Journal(tmp_path / "journal", fonds).read(None) for fonds in ("0194", "0201", None)]
    assert found == [{sent}, set(), set()]


def test_another_file_is_not_taken_for_a_journal(tmp_path):
    (tmp_path / "notes").write_text('{"title": "通知"}')
    with pytest.raises(BadInput, match="not a journal"):
        Journal(tmp_path / "notes").read(None)
    assert (tmp_path / "notes").read_text() == '{"title": "通知"}'
