"""Files and folders on this machine to documents, with OCR done in line."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from guidang_reader.catalogues.headers import Headers
from guidang_reader.limits import MAX_FILE_BYTES, check_bytes
from guidang_reader.reading import read_file, read_scan
from guidang_reader.scans import Scan
from guidang_reader.zips import is_clutter, readable_names
from guidang_shared.documents import Document, Rejected, Source
from guidang_shared.errors import BadInput

STANDARD_INPUT = "-"
_UNDECODED = re.compile("[\udc80-\udcff]")

AnyPath = str | os.PathLike[str]


def find_files(paths: Iterable[AnyPath]) -> Iterator[Path]:
    """The files named, and those in the folders named, in order of name.

    A folder that gives no file is listed itself, so that it does not go unnoticed.
    """
    for path in map(Path, paths):
        found = _walk(path, set()) if path.is_dir() and str(path) != STANDARD_INPUT else iter(())
        yield next(found, path)
        yield from found


def read_paths(
    paths: Iterable[AnyPath], columns: Mapping[str, str] | None = None
) -> Iterator[Document | Rejected]:
    """`-` is standard input. A file that cannot be opened is rejected like any other bad one."""
    Headers(columns)  # A mistake in the mapping is reported once, not for each file.
    for path in find_files(paths):
        name = readable_name(path)
        try:
            data = _load(path)
        except OSError as error:
            yield Rejected(f"The file cannot be opened: {error.strerror}", source=Source(name))
        except BadInput as error:
            yield Rejected(str(error), source=Source(name))
        else:
            for item in read_file(name, data, columns):
                yield read_scan(item) if isinstance(item, Scan) else item


def readable_name(path: Path) -> str:
    """Unpacking a ZIP file from Windows can leave names in GBK on a UTF-8 system."""
    return "/".join(map(readable_text, path.as_posix().split("/")))


def readable_text(text: str) -> str:
    """A name or an argument that was not in the system's encoding."""
    return readable_names([os.fsencode(text)])[0] if _UNDECODED.search(text) else text


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    """Follows links to folders, but not round in a circle."""
    if (real := folder.resolve()) in above:
        return
    try:
        entries = sorted(entry for entry in folder.iterdir() if not is_clutter(entry.name))
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.is_dir():
            yield from _walk(entry, above | {real})
        elif entry.is_file() or not entry.exists():  # Opening a pipe would wait for ever.
            yield entry


def _load(path: Path) -> bytes:
    if str(path) == STANDARD_INPUT:
        return sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if path.is_dir():
        next(path.iterdir(), None)  # Raises if the folder is closed to us.
        raise BadInput("The folder holds no files")
    check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        return file.read() if path.is_file() else file.read(MAX_FILE_BYTES + 1)
