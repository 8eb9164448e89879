"""The reader turns uploaded files into documents. Scans go to the OCR role's own queue."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

from guidang_reader.catalogues.headers import Headers
from guidang_reader.items.stacks import Stack
from guidang_reader.items.steps import next_step
from guidang_reader.openings import headers_for
from guidang_reader.reading import read_file, read_sheet
from guidang_reader.zips import File
from guidang_shared.documents import Document, Rejected, Source
from guidang_shared.errors import BadInput, NotFound
from guidang_shared.messages import say
from guidang_shared.queue.worker import Service, Worker
from guidang_shared.register import ids
from guidang_shared.register.database import Register
from guidang_shared.register.intake import reading, stacks
from guidang_shared.register.intake.files import Original, files_of_batch, load_file
from guidang_shared.register.intake.records import Chunk, in_chunks, source_of
from guidang_shared.register.intake.sheets import PlacedReport, sheet_to_read_again
from guidang_shared.register.work import leases
from guidang_shared.register.work.bundles import LOT_CHARS, LOT_DOCUMENTS, Bundle
from guidang_shared.roles import Role
from guidang_shared.sheet_reports import SheetReport
from guidang_shared.uploads import Grouping

Items = Iterator[Document | Rejected | Stack]
# Each chunk with the id of its file.
Rows = list[tuple[str, Chunk]]


def read(worker: Worker) -> None:
    # Batches get two of the three threads, so that a scanner's file never waits for them.
    for lease in worker.claims(batch_lots_each=2):
        with worker.holding(lease.token):
            if lease.bundles[0].batch_id:
                _read_for_batch(worker, lease)
            else:
                _read_lone(worker, lease.token, _File(worker.register, lease.bundles[0]))


class _File:
    """An upload's items, or those of the sheet that is read again. `reports` grows with them."""

    def __init__(self, register: Register, bundle: Bundle) -> None:
        self._register, self._batch_id = register, bundle.batch_id
        stored = load_file(register, bundle.file_id)
        self.id, self.original, self.rows_read = stored
        self.reports: list[PlacedReport] = []
        self.again = sheet_to_read_again(register, stored)
        # How many of the file's ids lie before the first item's, and before the next one's.
        self.start = self.count = self.again.start if self.again else 0

    @property
    def has_table(self) -> bool:
        return any(report.is_table for report, _ in self.reports)

    def items(self) -> Items:
        for item in self._read(self.original):
            width = _ids_taken(item)
            if self.count + width >= ids.MAX_ROWS:
                cause = say(
                    "rows_unread", "Only the first {limit:,} rows of a file are read",
                    limit=self.count,
                )  # fmt: skip
                self.count += 1
                yield Rejected(cause, source=Source(self.original.name))
                return
            self.count += width
            yield item

    def _read(self, original: Original) -> Items:
        name, content = original.name, original.content
        try:
            if self.again and self.again.choice:
                return read_sheet(name, content, self.again.choice, self._add_report)
            columns = tuple(original.column_mapping.items())
            if self._batch_id:
                headers, grouping = _settings(self._register, self._batch_id, columns)
            else:
                headers, grouping = headers_for([_file(original)], original.column_mapping), "one"
        except (BadInput, NotFound) as error:
            return iter([Rejected(error.message, source=Source(name))])
        return read_file(name, content, headers, self._add_report, grouping)

    def _add_report(self, report: SheetReport) -> None:
        self.reports.append(PlacedReport(report, self.count))


def _ids_taken(item: Document | Rejected | Stack) -> int:
    return item.most_items if isinstance(item, Stack) else 1


@lru_cache(maxsize=64)
def _settings(
    register: Register, batch_id: str, columns: tuple[tuple[str, str], ...]
) -> tuple[Headers, Grouping]:
    headers = headers_for(map(_file, files_of_batch(register, batch_id)), dict(columns))
    return headers, stacks.grouping_of_batch(register, batch_id)


def _file(original: Original) -> File:
    return File(original.name, lambda: original.content)


def _read_lone(worker: Worker, token: str, file: _File) -> None:
    original = file.original
    items, source = file.items(), Source(original.name)
    item = next(items)
    if next(items, None):
        item = Rejected(
            say("file_of_many", "A file of many records: send it to /v1/batches"), source=source
        )
    elif original.column_mapping and not (file.has_table or isinstance(item, Rejected)):
        cause = say(
            "columns_without_table", "`columns` is for a table, and {name} is one document",
            name=original.name,
        )  # fmt: skip
        item = Rejected(cause, source=source)
    if isinstance(item, Stack):
        reading.pass_to_ocr(worker.register, token, _as_new(item))
        worker.broker.wake(Role.OCR)
    else:
        reading.finish_documents(worker.register, token, [item])
        worker.broker.wake(Role.SEGMENTER)


def _read_for_batch(worker: Worker, lease: leases.Lease) -> None:
    register, token = worker.register, lease.token
    files = [_File(register, bundle) for bundle in lease.bundles]
    for step in _steps(worker, files):
        if worker.stopping.is_set():
            return leases.release(register, token)
        if isinstance(step, list):
            added, role = reading.add_rows_read(register, token, step), Role.SEGMENTER
        else:
            file_id, stack = step
            added, role = reading.add_stack_read(register, token, file_id, _as_new(stack)), Role.OCR
        if not added:
            return None
        worker.broker.wake(role)
    reports = {file.id: file.reports for file in files if file.reports or file.again}
    return reading.finish_files(register, token, reports)


def _steps(worker: Worker, files: list[_File]) -> Iterator[Rows | tuple[str, Stack]]:
    """What each transaction stores, in order: about a lot of rows, or one stack."""
    rows: Rows = []
    for file in files:
        for part in _parts(worker, file):
            if isinstance(part, Chunk):
                rows.append((file.id, part))
            if rows and (isinstance(part, Stack) or _fill_a_lot(rows)):
                yield rows
                rows = []
            if isinstance(part, Stack):
                yield file.id, part
    if rows:
        yield rows


def _fill_a_lot(rows: Rows) -> bool:
    return (
        sum(len(chunk.items) for _, chunk in rows) >= LOT_DOCUMENTS
        or sum(chunk.chars for _, chunk in rows) >= LOT_CHARS
    )


def _parts(worker: Worker, file: _File) -> Iterator[Chunk | Stack]:
    unread = _after_bookmark(worker, file, file.items())
    run: Any
    for are_stacks, run in groupby(unread, lambda item: isinstance(item, Stack)):
        if are_stacks:
            yield from run
        else:
            yield from in_chunks(run)


def _after_bookmark(worker: Worker, file: _File, items: Items) -> Items:
    """Skip the rows stored before.

    They no longer line up if a parser failed in one pass only, or a deletion has taken some out.
    """
    item = None
    while file.count < file.rows_read and (item := next(items, None)):
        pass
    lines_up = file.count == file.rows_read
    if lines_up and item:
        its_id = ids.shifted(file.id, file.count - _ids_taken(item))
        lines_up = _is_from(item, source_of(worker.register, its_id))
    if not lines_up:
        raise BadInput(
            "read_differently",
            "The file did not read as it did before, as when one of its records has been deleted; "
            "send the rest of it again",
        )
    return items


def _is_from(item: Document | Rejected | Stack, source: Source | None) -> bool:
    if isinstance(item, Stack):
        return source is not None and any(source.file == file.name for file in item.files)
    return item.source == source


def _as_new(stack: Stack) -> stacks.NewStack:
    names, requests = [file.name for file in stack.files], next_step(stack, None).requests
    return stacks.NewStack(names, stack.grouping, requests, stack.most_items)


SERVICE = Service(Role.READER, read, threads=3)
