"""Files for the caller to save."""

import re
import tempfile
from collections.abc import Callable, Iterable
from typing import IO, Literal

from flask import Response, send_file

from guidang_gateway.access import caller
from guidang_gateway.openapi import BINARY
from guidang_gateway.views import visible_record
from guidang_gateway.workbench.schemes import scheme_of
from guidang_shared.errors import Conflict
from guidang_shared.register.review.loading import Entry
from guidang_shared.runtime.blobs import Blob
from guidang_shared.tables.result_sheet import write_results

# Its media type follows the file.
ANY_MEDIA = {"*/*": BINARY}
A_FILE = {200: {"description": "The file", "content": ANY_MEDIA}}

# The header also gives the name in ASCII, where a full-width slash becomes a plain one.
_NOT_IN_FILE_NAMES = frozenset('/\\:*?"<>|／＼')
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,7}\Z")
# Most file systems allow 255 for the whole name.
_MAX_STEM_BYTES = 200


def download(name: str, write: Callable[[IO[bytes]], object]) -> Response:
    """Written to disk first: a workbook cannot be sent until it is whole, and memory stays flat."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    write(file)
    size = file.seek(0, 2)
    file.seek(0)
    stem, suffix = _split(name)
    response = send_file(file, as_attachment=True, download_name=_safe_stem(stem) + suffix)
    response.content_length = size
    return response


def copy_original(content: Blob, file: IO[bytes]) -> None:
    """A file that has rotted or been edited where it is stored must not pass for the original."""
    if not content.is_intact(copy=file):
        raise Conflict(
            "file_damaged",
            "The stored file is no longer as it was sent; bring it back from a backup",
        )


def result_sheet(entries: Iterable[Entry], name: str, kind: Literal["xlsx", "csv"]) -> Response:
    pairs = ((entry.item, visible_record(entry)) for entry in entries if entry.item)
    stem = _safe_stem(_split(name)[0], _MAX_STEM_BYTES - len("-结果".encode()))
    # An intake token may neither read the scheme nor import the sheet.
    scheme = scheme_of() if kind == "xlsx" and caller().role != "intake" else None
    return download(f"{stem}-结果.{kind}", lambda file: write_results(pairs, file, kind, scheme))


def _split(name: str) -> tuple[str, str]:
    found = _SUFFIX.search(name)
    return (name[: found.start()], found[0]) if found else (name, "")


def _safe_stem(stem: str, max_bytes: int = _MAX_STEM_BYTES) -> str:
    """One that a header can carry and any system can save."""
    kept = "".join(
        char if char.isprintable() and char not in _NOT_IN_FILE_NAMES else "_" for char in stem
    )
    return kept.encode()[:max_bytes].decode(errors="ignore").strip(". ") or "未命名"
