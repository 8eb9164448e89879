"""Tells when a file has been completely written."""

import fcntl
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_UNFINISHED_SUFFIXES = (".tmp", ".part", ".partial", ".crdownload", ".filepart")
_CLUTTER = ("thumbs.db", "desktop.ini")
_ZIP_END = b"PK\x05\x06"
_END_MARKS = {
    ".pdf": b"%%EOF",
    ".png": b"IEND",
    ".jpg": b"\xff\xd9",
    ".jpeg": b"\xff\xd9",
    **dict.fromkeys((".zip", ".ofd", ".docx", ".xlsx"), _ZIP_END),
}
# A file that still looks unfinished after this long is sent as it is, to fail with the cause.
_GIVE_UP_SECONDS = 600
_BUSY_SECONDS = 120


class Version(NamedTuple):
    """One state of one file; `name` is relative to the folder."""

    name: str
    size: int
    modified: int


class Settling:
    def __init__(self, folder: Path, quiet_seconds: float) -> None:
        self._folder = folder
        self._quiet_seconds = quiet_seconds
        self._since: dict[Version, float] = {}

    def complete_files(self, skip: set[Version]) -> list[Version]:
        now = time.monotonic()
        present = (version for version in self._versions() if version not in skip)
        self._since = {version: self._since.get(version, now) for version in present}
        return sorted(
            (
                version
                for version, since in self._since.items()
                if self._is_complete(version, now - since)
            ),
            key=lambda version: (version.modified, version.name),
        )

    def read(self, version: Version, limit: int) -> bytes | None:
        """None if the file has changed or gone since."""
        path = self._folder / version.name
        with suppress(FileNotFoundError), path.open("rb") as file:
            content = file.read(limit)
            return content if self._version(path) == version else None
        return None

    def _versions(self) -> Iterator[Version]:
        for parent, folders, names in os.walk(self._folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for name in names:
                lower, path = name.lower(), Path(parent, name)
                if lower.startswith((".", "~$")) or lower.endswith(_UNFINISHED_SUFFIXES):
                    continue
                # A link could lead whoever may write to the folder to files that they may not read.
                if lower not in _CLUTTER and path.is_file() and not path.is_symlink():
                    with suppress(FileNotFoundError):
                        yield self._version(path)

    def _version(self, path: Path) -> Version:
        status = path.stat()
        name = path.relative_to(self._folder).as_posix()
        return Version(name, status.st_size, status.st_mtime_ns)

    def _is_complete(self, version: Version, unchanged_for: float) -> bool:
        if unchanged_for < self._quiet_seconds or not unchanged_for:
            return False
        path = self._folder / version.name
        try:
            with path.open("rb") as file:
                busy = _is_open_for_writing(file.fileno())
                file.seek(max(version.size - 70_000, 0))
                ends_well = version.size and _END_MARKS.get(path.suffix.lower(), b"") in file.read()
        except OSError:
            busy, ends_well = False, False
        # Some network file systems refuse every lease, so "busy" delays a file but does not bar it.
        patience = _GIVE_UP_SECONDS if not ends_well else _BUSY_SECONDS if busy else 0
        return unchanged_for > patience


def _is_open_for_writing(descriptor: int) -> bool:
    """Linux refuses a read lease while a writer has the file open. Other systems cannot tell."""
    if sys.platform != "linux":
        return False
    try:
        # A writer that comes during the lease raises a signal; by default this one does nothing.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return True
    except OSError:
        return False
    return False
