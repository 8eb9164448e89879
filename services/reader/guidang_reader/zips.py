"""The files inside a ZIP file. Nothing is ever written to disk."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from guidang_reader.limits import MAX_ZIP_MEMBERS, check_bytes
from guidang_shared.errors import BadInput, TooLarge
from guidang_shared.messages import say
from guidang_shared.runtime.blobs import Blob, MemoryBlob
from guidang_shared.tables.reading import MAX_UNPACKED_BYTES, open_zip
from guidang_shared.text.decoding import decode_text

_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "$recycle.bin"}

CLUTTER = say("clutter", "Hidden, or left by the system or by Office")


class File(NamedTuple):
    """A file that is opened when it is needed. Clutter has no `load`, and is never read."""

    name: str
    load: Callable[[], Blob] | None

    def open(self) -> Blob:
        assert self.load
        return self.load()


def inside(container: str, path: str) -> str:
    """A member's full name. Files that came with no folder are packed under no name."""
    return f"{container}/{path}" if container else path


def is_clutter(name: str) -> bool:
    """What Windows, macOS and Office leave in a folder."""
    return (name.startswith((".", "~$")) and name.strip(".") != "") or name.lower() in _CLUTTER


class Unpacking:
    """Holds one ZIP file and all those inside it to the limits together."""

    def __init__(self) -> None:
        self._members = self._bytes = 0

    def members(self, name: str, data: Blob) -> Iterator[File]:
        """In order of name."""
        return (file for file in self.entries(name, data) if file.load)

    def entries(self, name: str, data: Blob) -> Iterator[File]:
        """The members, and among them the clutter."""
        archive = open_zip(data.open())
        members = archive.infolist()
        self._members += len(members)
        self._bytes += sum(member.file_size for member in members)
        if self._members > MAX_ZIP_MEMBERS:
            raise TooLarge(
                "zip_files", "The ZIP file holds more than {limit:,} files", limit=MAX_ZIP_MEMBERS
            )
        if self._bytes > MAX_UNPACKED_BYTES:
            raise TooLarge(
                "zip_too_large", "The ZIP file unpacks to more than {limit:,} bytes",
                limit=MAX_UNPACKED_BYTES,
            )  # fmt: skip
        named = None
        for path, member in _member_paths(members):
            if not path or path.endswith("/"):
                continue
            if not (clutter := _clutter_in(path)):
                yield File(inside(name, path), partial(_unpacked, archive, member))
            elif clutter != named:
                named = clutter
                yield File(inside(name, clutter), None)


def _member_paths(members: list[zipfile.ZipInfo]) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """Each entry under the path that a document's source gives it, in order of name."""
    paths = [path.replace("\\", "/") for path in member_names(members)]
    names = DistinctNames(path.lstrip("/") for path in paths)
    for path, member in sorted(zip(paths, members, strict=True), key=lambda pair: pair[0]):
        path = path.lstrip("/")
        yield path if path.endswith("/") else names.take(path), member


def _clutter_in(path: str) -> str | None:
    """The path as far as the first name that is clutter."""
    names = path.split("/")
    found = (at for at, name in enumerate(names, 1) if is_clutter(name))
    return "/".join(names[: next(found, 0)]) or None


class DistinctNames:
    """A ZIP file may hold one name twice, and a source must name one file."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken, self._asked = set(reserved), Counter[str]()
        self._made: set[str] = set()

    def take(self, path: str) -> str:
        """The path itself the first time, and then numbered, but never as a reserved one."""
        self._asked[path] += 1
        own = path
        if self._asked[path] > 1 or path in self._made:
            while (own := numbered(path, self._asked[path])) in self._taken:
                self._asked[path] += 1
            self._made.add(own)
        self._taken.add(own)
        return own


def numbered(path: str, count: int) -> str:
    suffix = PurePosixPath(path).suffix
    return path if count == 1 else f"{path.removesuffix(suffix)} ({count}){suffix}"


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Blob:
    return MemoryBlob(unpack(archive, member))


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & _ENCRYPTED:
        raise BadInput("zip_encrypted", "The file is encrypted: pack it again without a password")
    # Only these two can be stopped at the declared size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadInput(
            "zip_method", "The file is packed by an unsupported method: pack it again with Deflate"
        )
    check_bytes(member.file_size)
    try:
        with archive.open(member) as packed:
            return packed.read(member.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
        raise BadInput(
            "cut_or_damaged", "The file is cut short or damaged: copy or export it again"
        ) from None


def readable_names(raw: list[bytes]) -> list[str]:
    """File names in an unstated encoding, which is easier to tell from all of them together."""
    try:
        names = decode_text(b"\n".join(raw)).split("\n")
    except BadInput:
        names = []
    return names if len(names) == len(raw) else [name.decode(errors="replace") for name in raw]


def member_names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Windows stores names in its own code page, which `zipfile` takes for CP437."""
    names = [member.filename for member in members]
    unstated = [
        at for at, member in enumerate(members)
        if not member.flag_bits & _UTF8_NAME and not member.filename.isascii()
        and member.filename == member.orig_filename
    ]  # fmt: skip
    if unstated:
        raw = [names[at].encode("cp437") for at in unstated]
        for at, name in zip(unstated, readable_names(raw), strict=True):
            names[at] = name
    return names
