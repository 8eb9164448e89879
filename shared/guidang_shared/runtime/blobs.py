"""A file's bytes, read a range at a time, so that a large one is never whole in memory."""

import hashlib
import io
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import IO, Any, BinaryIO

from guidang_shared.errors import Unavailable

_BUFFER_BYTES = 64 * 1024
_BLOCK_BYTES = 1024 * 1024


class FileOutOfReach(Unavailable):
    """The store that holds a blob does not answer for now."""


class Blob(ABC):
    """Two are equal if they hold the same bytes."""

    def __init__(self, sha256: str, size: int) -> None:
        self.sha256, self.size = sha256, size

    @abstractmethod
    def read(self, start: int, count: int) -> bytes:
        """Fewer bytes only at the end."""

    def whole(self) -> bytes:
        return self.read(0, self.size)

    def blocks(self) -> Iterator[bytes]:
        return (self.read(start, _BLOCK_BYTES) for start in range(0, self.size, _BLOCK_BYTES))

    def is_intact(self, copy: IO[bytes] | None = None) -> bool:
        """Whether its bytes still have its hash. They are written to `copy` as they are read."""
        digest = hashlib.sha256()
        for block in self.blocks():
            digest.update(block)
            if copy:
                copy.write(block)
        return digest.hexdigest() == self.sha256

    def open(self) -> BinaryIO:
        return io.BufferedReader(_Stream(self), _BUFFER_BYTES)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blob) and other.sha256 == self.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)


class MemoryBlob(Blob):
    def __init__(self, data: bytes) -> None:
        super().__init__(hashlib.sha256(data).hexdigest(), len(data))
        self._data = data

    def read(self, start: int, count: int) -> bytes:
        return self._data[start : start + count]

    def open(self) -> BinaryIO:
        return io.BytesIO(self._data)


class FileBlob(Blob):
    """Takes over an open file, and closes it when it is itself dropped."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._lock = file, threading.Lock()
        file.seek(0)
        digest = hashlib.sha256()
        while block := file.read(_BUFFER_BYTES):
            digest.update(block)
        super().__init__(digest.hexdigest(), file.tell())

    def read(self, start: int, count: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(max(min(count, self.size - start), 0))

    def __del__(self) -> None:
        self._file.close()


class _Stream(io.RawIOBase):
    def __init__(self, blob: Blob) -> None:
        self._blob, self._position = blob, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._blob.size)[whence]
        if position < 0:
            raise OSError("Seeking before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = self._blob.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
