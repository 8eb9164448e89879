"""Writing a transfer package into a folder as it arrives."""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import IO

import msgspec

from guidang.termination import cleared_by
from guidang_filing.transfer.bag import DECLARATION, MANIFEST, PAYLOAD, TAG_MANIFEST, manifest_line
from guidang_filing.transfer.containers import Frame
from guidang_shared.errors import BadInput, GuidangError, Unavailable

_PARTIAL = "unfinished-{}.partial"
_OUTSIDE = re.compile(r"(?:^|/)[. ]*(?:/|$)|[\\:\0]")
_LONGEST_FRAME = 64 * 1024
_decode_frame = msgspec.json.Decoder(Frame).decode


def check_empty(folder: Path) -> None:
    """What a killed transfer has left there does not count."""
    if folder.exists() and set(folder.iterdir()) - set(_leftovers(folder)):
        raise BadInput(
            "folder_not_empty", "{path} is not empty; choose a new folder for the package",
            path=folder,
        )  # fmt: skip


def _leftovers(folder: Path) -> list[Path]:
    return list(folder.glob(_PARTIAL.format("[0-9a-f]" * 16)))


@contextmanager
def whole_bag(folder: Path) -> Iterator[Path]:
    """A place to write to. What is there becomes the folder's bag only if the block ends well.

    It lies inside the folder, which may be the root of a disk.
    """
    check_empty(folder)
    is_new, partial = not folder.exists(), folder / _PARTIAL.format(secrets.token_hex(8))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def clear() -> None:
        shutil.rmtree(partial, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()

    with cleared_by(clear):
        for leftover in _leftovers(folder):
            # Moved first, so that a transfer which is still writing to it fails.
            shutil.rmtree(leftover.rename(partial))
        partial.mkdir()
        yield partial
        if hasattr(os, "sync"):  # Once is far quicker than for each file.
            os.sync()
        check_empty(folder)
        # No program takes a folder for a bag before it has its declaration.
        for entry in sorted(partial.iterdir(), key=lambda entry: entry.name == DECLARATION):
            entry.rename(folder / entry.name)


def write_bag(stream: IO[bytes], folder: Path, on_file: Callable[[int], None]) -> str:
    """Returns the hash of the manifest, once every file has been found to agree with it."""
    lines = {MANIFEST: hashlib.sha256(), TAG_MANIFEST: hashlib.sha256()}
    manifests, made = {}, {""}
    for path, frames in groupby(_frames(stream), key=lambda frame: frame[0]):
        if _OUTSIDE.search(path):
            raise GuidangError(
                "package_path",
                "The server sent a path outside the package: {path}",
                path=ascii(path),
            )
        if (parent := path.rpartition("/")[0]) not in made:
            _make_folders(folder, path)
            made.add(parent)
        digest = hashlib.sha256()
        with (folder / path).open("xb") as file:
            for _, block in frames:
                digest.update(block)
                file.write(block)
            on_file(file.tell())
        if path in lines:
            manifests[path] = digest.hexdigest()
        if path != TAG_MANIFEST:
            its_manifest = MANIFEST if path.startswith(PAYLOAD) else TAG_MANIFEST
            lines[its_manifest].update(manifest_line(digest.hexdigest(), path))
    if manifests != {name: digest.hexdigest() for name, digest in lines.items()}:
        raise Unavailable("package_garbled", "The package was changed on its way; try again")
    return manifests[MANIFEST]


def _frames(stream: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    while True:
        try:
            frame = _decode_frame(stream.readline(_LONGEST_FRAME))
        except ValueError:
            raise Unavailable("package_cut_short", "The package was cut short") from None
        if frame.error:
            raise GuidangError(frame.error)
        if frame.path is None:
            return
        yield frame.path, stream.read(frame.size)


def _make_folders(folder: Path, path: str) -> None:
    for name in path.split("/")[:-1]:
        # Never the bag's own folder, which another transfer may have cleared away.
        (folder := folder / name).mkdir(exist_ok=True)
