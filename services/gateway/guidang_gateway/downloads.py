"""Files for the caller to save."""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import IO, Literal

from flask import Response, send_file

from guidang_gateway.openapi import BINARY
from guidang_gateway.views import visible_record
from guidang_shared.register.lookup import Entry
from guidang_shared.tables.result_sheet import write_results

A_FILE = {200: {"description": "The file", "content": {"application/octet-stream": BINARY}}}


def download(name: str, write: Callable[[IO[bytes]], object]) -> Response:
    """Written to disk first: a workbook cannot be sent until it is whole, and memory stays flat."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    write(file)
    size = file.seek(0, 2)
    file.seek(0)
    response = send_file(file, as_attachment=True, download_name=name)
    response.content_length = size
    return response


def result_sheet(entries: Iterable[Entry], name: str, kind: Literal["xlsx", "csv"]) -> Response:
    pairs = ((entry.item, visible_record(entry)) for entry in entries if entry.item)
    return download(
        f"{PurePath(name).stem}-结果.{kind}", lambda file: write_results(pairs, file, kind)
    )
