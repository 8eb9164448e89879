"""Files and folders on this machine to documents."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from guidang_reader.limits import check_bytes
from guidang_reader.openings import Columns, headers_for
from guidang_reader.reading import Item, OnReport, read_files
from guidang_reader.zips import CLUTTER, File, is_clutter, readable_names
from guidang_shared.errors import BadInput
from guidang_shared.messages import Message, say
from guidang_shared.runtime.blobs import Blob, FileBlob, MemoryBlob
from guidang_shared.sheet_reports import passed_over
from guidang_shared.uploads import MAX_FILE_BYTES, Grouping, byte_limit

STANDARD_INPUT = "-"
_UNDECODED = re.compile("[\udc80-\udcff]")

AnyPath = str | os.PathLike[str]


def find_files(
    paths: Iterable[AnyPath], on_report: OnReport = None, grouping: Grouping = "file"
) -> Iterator[Path]:
    """The files named, and those in the folders named, in order of name.

    A folder that gives no file is listed itself, so that it does not go unnoticed.
    """

    def pass_over(path: Path, cause: Message) -> None:
        if on_report:
            on_report(passed_over(readable_name(path), cause))

    seen = set()
    for path in map(Path, paths):
        is_folder = path.is_dir() and str(path) != STANDARD_INPUT
        found = _walk(path, set(), pass_over) if is_folder else iter(())
        for file in chain([next(found, path)], found):
            # Read alone it would be held as a copy, but in an item it would double the pages.
            if grouping != "file":
                if (place := file.absolute()) in seen:
                    pass_over(file, say("named_twice", "It is named twice, and is read once"))
                    continue
                seen.add(place)
            yield file


def read_paths(
    paths: Iterable[AnyPath], columns: Columns = None, on_report: OnReport = None,
    grouping: Grouping = "file",
) -> Iterator[Item]:  # fmt: skip
    """`-` is standard input. A file that cannot be opened is rejected like any other bad one."""
    paths = list(paths) if columns else paths
    yield from Files(paths, columns).read(paths, on_report, grouping)


class Files:
    """Paths that were named together, and so share one mapping of columns."""

    def __init__(self, paths: Iterable[AnyPath], columns: Columns) -> None:
        # A pipe can be read only once, and a mapping is tried on the files before they are read.
        self._load_pipe = cache(_load)
        self._headers = headers_for(self._files(paths, None), columns)

    def read(
        self, paths: Iterable[AnyPath], on_report: OnReport, grouping: Grouping = "file"
    ) -> Iterator[Item]:
        return read_files(
            self._files(paths, on_report, grouping), self._headers, on_report, grouping
        )

    def _files(
        self, paths: Iterable[AnyPath], on_report: OnReport, grouping: Grouping = "file"
    ) -> Iterator[File]:
        for path in find_files(paths, on_report, grouping):
            is_file = path.is_file() and str(path) != STANDARD_INPUT
            yield File(readable_name(path), partial(_load if is_file else self._load_pipe, path))


def readable_name(path: Path) -> str:
    """Unpacking a ZIP file from Windows can leave names in GBK on a UTF-8 system."""
    return "/".join(map(readable_text, path.as_posix().split("/")))


def readable_text(text: str) -> str:
    """A name or an argument that was not in the system's encoding."""
    return readable_names([os.fsencode(text)])[0] if _UNDECODED.search(text) else text


def _walk(
    folder: Path, above: set[Path], pass_over: Callable[[Path, Message], None]
) -> Iterator[Path]:
    """Follows links to folders, but not round in a circle."""
    if (real := folder.resolve()) in above:
        pass_over(folder, say("circular_link", "A link to a folder that it lies in"))
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder
        return
    for entry in entries:
        if is_clutter(entry.name):
            pass_over(entry, CLUTTER)
        elif entry.is_dir():
            yield from _walk(entry, above | {real}, pass_over)
        elif entry.is_file() or not entry.exists():
            yield entry
        else:
            pass_over(
                entry, say("pipe_or_device", "A pipe or a device")
            )  # Opening it could wait for ever.


def _load(path: Path) -> Blob:
    if str(path) == STANDARD_INPUT:
        return _piped(sys.stdin.buffer)
    if path.is_dir():
        next(path.iterdir(), None)  # Raises if the folder is closed to us.
        raise BadInput("empty_folder", "The folder holds no files")
    if not path.is_file():
        with path.open("rb") as pipe:
            return _piped(pipe)
    check_bytes(path.stat().st_size, byte_limit(path.name))
    return FileBlob(path.open("rb"))


def _piped(pipe: BinaryIO) -> Blob:
    data = pipe.read(MAX_FILE_BYTES + 1)
    check_bytes(len(data))
    return MemoryBlob(data)
