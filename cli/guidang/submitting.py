"""`guidang submit`: sends files, shows progress and fetches the results."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from guidang.client import Client
from guidang_reader.items.grouping import groups
from guidang_reader.paths import readable_name, readable_text
from guidang_shared.documents import Document, Rejected
from guidang_shared.errors import BadInput, GuidangError, TooLarge
from guidang_shared.records import Record
from guidang_shared.runtime.blobs import FileBlob
from guidang_shared.scheme.parts import Scheme
from guidang_shared.scheme.sheets import scheme_from_sheets
from guidang_shared.sheet_reports import SheetReport
from guidang_shared.uploads import MAX_FILE_BYTES, Grouping, byte_limit

_FILES_PER_BATCH = 1_000
_NAME_CHARS = 150


class _Line(msgspec.Struct):
    record: Record
    document: Document | None = None
    rejected: Rejected | None = None


def send(
    client: Client,
    files: Sequence[Path],
    columns: Mapping[str, str] | None,
    key: str | None,
    example: bool,
    grouping: Grouping,
    batch_name: str | None,
) -> Iterator[str]:
    """The ids of the batches: one, unless the files are too many or too large for one request."""
    split, join = grouping == "split", grouping == "join"
    requests = _requests(files, grouping)
    for number, group in enumerate(requests, 1):
        named = [(readable_name(path), path) for path in group]
        # Each batch gets a key of its own, so that a changed file is sent again and not refused.
        own_key = key and _digest(
            (key, [(name, _telling(path, grouping)) for name, path in named], columns)
        )
        own_name = batch_name
        if batch_name and len(requests) > 1:
            own_name = f"{batch_name} ({number}/{len(requests)})"
        yield client.submit_files(
            named, columns, own_key, example, split=split, join=join, name=own_name
        )


def folder_name(paths: Sequence[Path]) -> str | None:
    """What to call a batch of these paths, if a folder is among them."""
    if not (folders := [path for path in paths if path.is_dir()]):
        return None
    name = readable_text(Path(os.path.abspath(folders[0])).name)  # noqa: PTH100 - links stay
    name = "".join(filter(str.isprintable, name))[-_NAME_CHARS:]
    return f"{name} and {len(paths) - 1} more" if len(paths) > 1 else name


def batch_notes(client: Client, batch_id: str) -> Iterator[str]:
    if client.task(batch_id)["state"] == "cancelled":
        yield (
            f"Batch {batch_id} was cancelled, so one failed record may stand for all the unread "
            "rows of a file; retry it in the workbench"
        )
    for batch in client.call("GET", f"/v1/resent-files?batch={batch_id}")["batches"]:
        for file in batch["files"]:
            where = f"in batch {file['first_batch']}" if file["first_batch"] else "alone"
            yield f"Sent before: {file['name']}, by {file['first_owner']}, {where}"
        if more := batch["count"] - len(batch["files"]):
            yield f"Sent before: {more:,} more"


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()


def _telling(path: Path, grouping: Grouping) -> bytes:
    """A file's content or, where a request may be too large to hold, what stands for it."""
    if grouping == "file" and path.stat().st_size <= MAX_FILE_BYTES:
        return path.read_bytes()
    return f"{grouping} {FileBlob(path.open('rb')).sha256}".encode()


def _requests(files: Sequence[Path], grouping: Grouping) -> list[list[Path]]:
    """Files that are read together are never parted."""
    requests: list[list[Path]] = []
    room = 0
    for group in groups(files, readable_name, grouping):
        size = sum(map(_checked_size, group))
        if not requests or size > room or len(requests[-1]) + len(group) > _FILES_PER_BATCH:
            requests.append([])
            room = MAX_FILE_BYTES
        requests[-1] += group
        room -= size
    return requests


def _checked_size(path: Path) -> int:
    if path.is_dir():
        raise BadInput(
            "unsendable_folder", "The folder {path} is empty or cannot be opened; nothing was sent",
            path=path,
        )  # fmt: skip
    if not os.access(path, os.R_OK):
        raise BadInput("unsendable_file", "{path} cannot be opened; nothing was sent", path=path)
    if (size := path.stat().st_size) > byte_limit(path.name):
        raise TooLarge(
            "too_large_to_send", "{path} is larger than {limit:,} bytes; nothing was sent",
            path=path, limit=byte_limit(path.name),
        )  # fmt: skip
    return size


def show_progress(client: Client, batch_ids: Iterable[str]) -> None:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True)) as progress:
        for batch_id in batch_ids:
            bar = progress.add_task("queued", total=None)
            for batch in client.follow(batch_id, every=0.25):
                finished = batch["done"] + batch["failed"]
                state, total = batch["state"], batch["total"]
                if batch["pages_read"] < batch["pages"]:
                    state, total, finished = "reading pages", batch["pages"], batch["pages_read"]
                progress.update(bar, description=state, total=total, completed=finished)


def fetch(client: Client, batch_ids: Iterable[str]) -> Iterator[tuple[Document | Rejected, Record]]:
    decode = msgspec.json.Decoder(_Line).decode
    for batch_id in batch_ids:
        for line in map(decode, client.result_lines(batch_id, with_input=True)):
            yield line.document or line.rejected or Document(), line.record


def fetch_scheme(client: Client) -> Scheme | None:
    """For a workbook's drop-down lists, which an intake token goes without."""
    try:
        return scheme_from_sheets(client.call("GET", "/v1/schemes/active?format=sheets")["sheets"])
    except GuidangError:
        return None


def fetch_reports(client: Client, batch_ids: Iterable[str]) -> Iterator[SheetReport]:
    for batch_id in batch_ids:
        first = f"/v1/batches/{batch_id}/sheets?limit=1000"
        path: str | None = first
        while path:
            page = client.call("GET", path)
            yield from msgspec.convert(page["sheets"], list[SheetReport])
            path = page["next"] and f"{first}&cursor={page['next']}"
