"""A folder or an S3 bucket that holds blobs by key."""

import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from guidang_shared.errors import BadInput
from guidang_shared.runtime.blobs import Blob, FileOutOfReach

_PART_BYTES = 8 * 1024**2
_PARTS_AT_ONCE = 4


class Store:
    """Raises FileOutOfReach if it fails, and KeyError for a key that it lacks."""

    def __init__(self, url: str) -> None:
        self._url, self.folder = url, None
        if not url.startswith("s3://"):
            self.folder = Path(unquote(urlsplit(url).path) if url.startswith("file://") else url)
        elif not (os.environ.get("AWS_ACCESS_KEY_ID") and os.environ.get("AWS_SECRET_ACCESS_KEY")):
            # Without them the library would ask a cloud's metadata service.
            raise BadInput(
                "no_store_key", "An S3 store needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
            )
        elif not (_endpoint() or os.environ.get("AWS_REGION")):
            raise BadInput(
                "no_store_endpoint",
                "An S3 store needs AWS_ENDPOINT_URL for a server of your own, or AWS_REGION for "
                "Amazon's",
            )

    @cached_property
    def _store(self) -> Any:
        from obstore.store import LocalStore, S3Store

        if self.folder:
            os.scandir(self.folder).close()  # The library would not say what is wrong with it.
            return LocalStore(self.folder)
        return S3Store.from_url(
            self._url,
            client_options={
                "allow_http": _endpoint().startswith("http://"),
                "connect_timeout": timedelta(seconds=3),
            },
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)},
        )

    def put(self, key: str, content: Blob) -> None:
        """It is on disk when this returns."""
        from obstore import open_writer

        with self._reaching():
            # Not in a `with` block, which would store a part of it after an error.
            writer = open_writer(
                self._store, key, buffer_size=_PART_BYTES, max_concurrency=_PARTS_AT_ONCE
            )
            for block in content.blocks():
                writer.write(block)
            writer.close()
            if self.folder:  # The library flushes nothing.
                for path in (Path(key), *Path(key).parents):
                    _flush(self.folder / path)

    def read(self, key: str, start: int, count: int) -> bytes:
        """Fewer bytes only at the end."""
        try:
            with self._reaching(key):
                return bytes(self._store.get_range(key, start=start, length=count))
        except FileOutOfReach:
            # A range that begins past the end fails just as an outage does.
            if (size := self.size(key)) is None or size > start:
                raise
            return b""

    def size(self, key: str) -> int | None:
        with suppress(KeyError), self._reaching(key):
            return int(self._store.head(key)["size"])
        return None

    def delete(self, keys: Sequence[str]) -> None:
        """With what a crash has left of them. It is no error if one is not there."""
        with self._reaching():
            if not self.folder:
                self._store.delete(keys)
                return
            for path in (self.folder / key for key in keys):
                # The library writes to the first of these names that is free.
                unfinished = (Path(f"{path}#{at}") for at in itertools.count(1))
                for one in reversed([path, *itertools.takewhile(Path.exists, unfinished)]):
                    one.unlink(missing_ok=True)

    def keys(self, prefix: str) -> Iterator[str]:
        with self._reaching():
            yield from (one["path"] for some in self._store.list(prefix) for one in some)

    @contextmanager
    def _reaching(self, key: str | None = None) -> Iterator[None]:
        from obstore.exceptions import (
            BaseError,
            NotFoundError,
            PermissionDeniedError,
            UnauthenticatedError,
        )

        try:
            yield
        except (BaseError, OSError) as error:
            if key and isinstance(error, NotFoundError | FileNotFoundError):
                raise KeyError(key) from None
            if isinstance(error, PermissionDeniedError | UnauthenticatedError):
                raise FileOutOfReach(
                    "store_refuses",
                    "The files' store refuses the key; correct AWS_ACCESS_KEY_ID and "
                    "AWS_SECRET_ACCESS_KEY, and let it read, write, list and delete",
                ) from None
            raise FileOutOfReach(
                "store_unavailable",
                "The files' store fails ({cause}); check GUIDANG_FILES_URL, and that it may be "
                "written", cause=str(error).partition("\n")[0][:300],
            ) from None  # fmt: skip


def _endpoint() -> str:
    return os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT") or ""


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
