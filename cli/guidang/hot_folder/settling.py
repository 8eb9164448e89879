"""Tells when a file has been completely written."""

import fcntl
import os
import signal
import sys
import time
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from guidang_reader.zips import CLUTTER, is_clutter

_UNFINISHED_SUFFIXES = (".tmp", ".part", ".partial", ".crdownload", ".filepart")
_END_MARKS = {
    ".pdf": b"%%EOF",
    ".png": b"IEND",
    **dict.fromkeys((".jpg", ".jpeg"), b"\xff\xd9"),
    **dict.fromkeys((".zip", ".ofd", ".docx", ".xlsx"), b"PK\x05\x06"),
}
# A ZIP file's comment, of up to 64 KiB, comes after its mark.
_END_BYTES = 70_000
# A file that still looks unfinished after this long is sent as it is, to fail with the cause.
_GIVE_UP_SECONDS = 600
# Some network file systems refuse every lease, so a writer delays a file but does not bar it.
_WRITER_SECONDS = 120


class Version(NamedTuple):
    """One state of one file; `name` is relative to the folder."""

    name: str
    size: int
    modified: int

    @classmethod
    def of(cls, name: str, status: os.stat_result) -> "Version":
        return cls(name, status.st_size, status.st_mtime_ns)


class Settling:
    """`on_closed` is told of a file or folder that cannot be opened, at each look until it can.

    `passed_over` has the cause for each name that the last look left alone.
    """

    def __init__(
        self, folder: Path, quiet_seconds: float, on_closed: Callable[[str, OSError], None]
    ) -> None:
        self._folder = folder
        self._quiet_seconds = quiet_seconds
        self._on_closed = on_closed
        self._outputs = _own_outputs()
        self._since: dict[Version, float] = {}
        self.passed_over: dict[str, str] = {}

    def complete_files(self, skip: Container[Version]) -> list[Version]:
        """Oldest first. A file is never complete at the first look."""
        now = time.monotonic()
        present = (version for version in self._versions() if version not in skip)
        self._since = {version: self._since.get(version, now) for version in present}
        complete = [
            version
            for version, since in self._since.items()
            if now - since > self._quiet_seconds and self._is_complete(version, now - since)
        ]
        return sorted(complete, key=lambda version: (version.modified, version.name))

    def read(self, version: Version) -> bytes | None:
        """None if the file has changed, gone or been closed to us since."""
        try:
            with self._open(version) as file:
                content = file.read(version.size)
                unchanged = Version.of(version.name, os.fstat(file.fileno())) == version
        except OSError as error:
            self._note(version.name, error)
            return None
        return content if unchanged else None

    def _versions(self) -> Iterator[Version]:
        # A hot folder is never emptied, so this runs over years of files: one stat each, no Path.
        folders, self.passed_over = [""], {}
        for folder in folders:
            for entry in self._entries(folder):
                name = folder + entry.name
                try:
                    if cause := _cause_to_pass_over(entry, self._outputs):
                        self.passed_over[name] = cause
                    elif entry.is_dir(follow_symlinks=False):
                        folders.append(f"{name}/")
                    else:
                        yield Version.of(name, entry.stat(follow_symlinks=False))
                except OSError as error:
                    self._note(name, error)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(self._folder / folder) as entries:
                return list(entries)
        except OSError as error:
            self._note(folder, error)
            return []

    def _is_complete(self, version: Version, unchanged_for: float) -> bool:
        end_mark = _END_MARKS.get(Path(version.name).suffix.lower(), b"")
        try:
            with self._open(version) as file:
                file.seek(max(version.size - _END_BYTES, 0))
                if not version.size or end_mark not in file.read(_END_BYTES):
                    return unchanged_for > _GIVE_UP_SECONDS
                return unchanged_for > _WRITER_SECONDS or not _has_writer(file)
        except OSError as error:
            self._note(version.name, error)
            return False

    def _open(self, version: Version) -> IO[bytes]:
        return os.fdopen(os.open(self._folder / version.name, os.O_RDONLY | os.O_NOFOLLOW), "rb")

    def _note(self, name: str, error: OSError) -> None:
        # What is in the folder may go at any time; the folder itself should not.
        if not (name and isinstance(error, FileNotFoundError)):
            self._on_closed(name or ".", error)


def _own_outputs() -> set[tuple[int, int]]:
    """The device and inode of each, since nohup or a redirection may put them into the folder."""
    found = set()
    for descriptor in (1, 2):
        with suppress(OSError):
            status = os.fstat(descriptor)
            found.add((status.st_dev, status.st_ino))
    return found


def _cause_to_pass_over(entry: os.DirEntry[str], outputs: set[tuple[int, int]]) -> str | None:
    if is_clutter(entry.name):
        return CLUTTER.text
    if entry.name.lower().endswith(_UNFINISHED_SUFFIXES):
        return "Named as a file that is still being written"
    # A link could lead whoever may write here to files that they may not read.
    if not (entry.is_file(follow_symlinks=False) or entry.is_dir(follow_symlinks=False)):
        return "A link, a pipe or a device"
    status = entry.stat(follow_symlinks=False)
    if (status.st_dev, status.st_ino) in outputs:
        return "This command's own output"
    return None


def _has_writer(file: IO[bytes]) -> bool:
    """Linux refuses a read lease while a writer has the file open. Other systems cannot tell."""
    if sys.platform != "linux":
        return False
    try:
        # A writer that comes during the lease raises a signal; by default this one does nothing.
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
