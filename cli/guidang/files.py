"""Writing a file without harm to what is already there."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from guidang.termination import cleared_by
from guidang_shared.errors import BadInput


def check_destination(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, a file that cannot be written or that is also read."""
    folder = output.resolve().parent
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise BadInput(
            "unwritable", "{path} cannot be written: its folder is missing or read-only",
            path=output,
        )  # fmt: skip
    if not output.exists():
        return
    for path in inputs:
        # The input may be standard input, redirected from this very file.
        given = os.fstat(0) if str(path) == "-" else path.stat()
        if os.path.samestat(given, output.stat()):
            raise BadInput(
                "output_is_input",
                "{path} is also an input, and would be lost: choose another name", path=output,
            )  # fmt: skip
        if path.resolve() in output.resolve().parents:
            raise BadInput(
                "output_among_inputs",
                "{path} is also an input, since it lies in {folder}: choose a name outside that "
                "folder and, if it is an earlier result, move it out too", path=output, folder=path,
            )  # fmt: skip


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """The file appears, or replaces an earlier one, only once it is complete.

    Only its owner may read it, since results and snapshots alike hold the documents' text.
    """
    path = path.resolve()
    # With no name during the long work, so that even a crash leaves nothing.
    with tempfile.TemporaryFile(dir=path.parent) as draft:
        yield draft
        draft.seek(0)
        descriptor, name = tempfile.mkstemp(prefix=".guidang-", suffix=".partial", dir=path.parent)
        partial = Path(name)
        with cleared_by(lambda: partial.unlink(missing_ok=True)):
            with os.fdopen(descriptor, "wb") as file:
                shutil.copyfileobj(draft, file)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
