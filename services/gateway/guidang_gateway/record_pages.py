"""A record's pages, as they lie in its uploads."""

import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from guidang_filing.transfer.own_files import OwnFile, own_files, own_pages
from guidang_gateway.downloads import copy_original
from guidang_reader import parsing
from guidang_reader.containers import Upload
from guidang_reader.formats import Format
from guidang_reader.items.stacks import ParsedFile
from guidang_reader.limits import PARSER_SECONDS
from guidang_reader.papers import parse_file
from guidang_reader.zips import DistinctNames
from guidang_shared.documents import Part, PartRole
from guidang_shared.errors import BadInput, NotFound
from guidang_shared.pages import Page
from guidang_shared.register.intake.files import load_file, parts_of
from guidang_shared.register.intake.stacks import load_pages
from guidang_shared.register.scope import Scope
from guidang_shared.runtime.blobs import Blob

_WITHOUT_PICTURES = (Format.JSON, Format.HOCR, Format.ALTO, Format.TESSERACT_TSV)


class StoredPage(NamedTuple):
    """`number` counts from 1 in its file. It is None for all of a file that has no fixed pages."""

    file_id: str
    file: str
    number: int | None
    role: PartRole


class RecordPages:
    """For one request. The pages of a catalogue's row are none."""

    def __init__(self, scope: Scope, record_id: str) -> None:
        self._register = scope.register
        self._upload = cache(self._load)
        self.pages: list[StoredPage] = []
        parts = parts_of(scope, record_id)
        self.files = own_files(parts)
        for file_id, part in parts:
            last = part.last_page
            # The first release did not count pages.
            if not last and (file := self._parsed(file_id, part.file, ())).is_paged:
                last = file.length
            numbers = range(part.first_page, last + 1) if last else [None]
            self.pages += [StoredPage(file_id, part.file, one, part.role) for one in numbers]

    def layouts(self, count: int) -> list[Page]:
        """The lines of its first pages, where they have a picture to be shown on."""
        wanted = self.pages[:count]
        files = {}
        for key, numbers in _by_file(wanted).items():
            files[key] = self._recognised(*key, numbers)
        found = [_pictured(files[one.file_id, one.file], one.number) for one in wanted]
        return [place[1] if place else Page([], "flowed") for place in found]

    def picture(self, place: int, side: int) -> bytes:
        """As JPEG. `place` counts from 1 in the record."""
        if not self.pages:
            raise NotFound("row_has_no_pages", "A row of a catalogue has no pages")
        if place > len(self.pages):
            raise NotFound("no_page", "The file has no page {page}", page=place)
        page = self.pages[place - 1]
        file = self._recognised(page.file_id, page.file, [page.number])
        if not (found := _pictured(file, page.number)):
            if file.error and not file.pages:
                raise BadInput(file.error)
            raise NotFound("no_pictures", "The file has no pictures of its pages")
        args = file.kind, file.file.open(), found[0], side, found[1].turn
        return parsing.parsers.call(parsing.draw, *args, seconds=PARSER_SECONDS)

    def content(self, own: OwnFile) -> tuple[str, Blob]:
        """A name to save it under, and the file with the record's pages alone."""
        file, path = self._parsed(own.file_id, own.name, ()), PurePosixPath(own.name)
        if (pages := own_pages(file, own.indexes)) is None:
            return path.name, file.file.open()
        span = "-".join(map(str, sorted({min(own.indexes) + 1, max(own.indexes) + 1})))
        return f"{path.stem} ({span}){path.suffix}", pages

    def write_zip(self, out: IO[bytes]) -> None:
        names = DistinctNames()
        with zipfile.ZipFile(out, "w") as archive:
            for own in self.files:
                name, content = self.content(own)
                with archive.open(names.take(name.replace("\\", "_")), "w") as member:
                    copy_original(content, member)

    def _recognised(self, file_id: str, name: str, numbers: Sequence[int | None]) -> ParsedFile:
        known = [number for number in numbers if number]
        file = self._parsed(file_id, name, [number - 1 for number in known])
        part = Part(name, min(known), max(known)) if known else Part(name)
        file.fill_in(load_pages(self._register, file_id, part))
        return file

    def _parsed(self, file_id: str, name: str, indexes: Sequence[int]) -> ParsedFile:
        return parse_file(self._upload(file_id).file(name), indexes)

    def _load(self, file_id: str) -> Upload:
        original = load_file(self._register, file_id).original
        return Upload(original.name, original.content)


def _by_file(pages: Sequence[StoredPage]) -> dict[tuple[str, str], list[int | None]]:
    files: dict[tuple[str, str], list[int | None]] = {}
    for page in pages:
        files.setdefault((page.file_id, page.file), []).append(page.number)
    return files


def _pictured(file: ParsedFile, number: int | None) -> tuple[int, Page] | None:
    """The page with its index. A Word file is shown by the first scan that was pasted into it."""
    if file.kind in _WITHOUT_PICTURES:
        return None
    if number:
        return (number - 1, file.pages[number - 1]) if number - 1 in file.pages else None
    return next((one for one in file.pages.items() if one[1].origin != "flowed"), None)
