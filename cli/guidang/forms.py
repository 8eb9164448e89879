"""A form whose files are sent from disk, and so never lie whole in memory."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from urllib3.fields import RequestField
from urllib3.filepost import choose_boundary

from guidang_shared.errors import BadInput

_BLOCK_BYTES = 256 * 1024

# A text, or a file's name and its content or path.
Value = str | bytes | tuple[str, str | bytes | Path]


class Form:
    """It can be gone through again, for a retry."""

    def __init__(self, fields: Iterable[tuple[str, Value]]) -> None:
        boundary = choose_boundary()
        self.media = f"multipart/form-data; boundary={boundary}"
        self._pieces: list[bytes | tuple[Path, int]] = []
        for name, value in fields:
            filename, content = value if isinstance(value, tuple) else (None, value)
            field = RequestField(name, b"", filename)
            field.make_multipart()
            head = f"--{boundary}\r\n{field.render_headers()}".encode()
            content = content.encode() if isinstance(content, str) else content
            body = (content, _size_of(content)) if isinstance(content, Path) else content
            self._pieces += [head, body, b"\r\n"]
        self._pieces.append(f"--{boundary}--\r\n".encode())

    def __len__(self) -> int:
        return sum(piece[1] if isinstance(piece, tuple) else len(piece) for piece in self._pieces)

    def __iter__(self) -> Iterator[bytes]:
        for piece in self._pieces:
            yield from _blocks(*piece) if isinstance(piece, tuple) else [piece]


def _size_of(path: Path) -> int:
    """It is opened now, since an error while it is being sent would pass for the server's."""
    with path.open("rb") as file:
        return os.fstat(file.fileno()).st_size


def _blocks(path: Path, size: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        while (block := file.read(_BLOCK_BYTES)) and file.tell() <= size:
            yield block
        if file.tell() != size:
            raise BadInput(
                "changed_while_sent", "{path} changed while it was being sent", path=path
            )
