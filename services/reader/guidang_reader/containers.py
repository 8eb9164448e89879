"""Finding a file by its name, inside the ZIP files and e-mails of an upload."""

import weakref
from functools import lru_cache, partial

from guidang_reader.formats import Format, binary_format
from guidang_reader.limits import PARSER_SECONDS
from guidang_reader.mail import read_mail
from guidang_reader.parsing import parsers
from guidang_reader.zips import DistinctNames, File, Unpacking, inside
from guidang_shared.documents import Document
from guidang_shared.errors import NotFound
from guidang_shared.runtime.blobs import Blob, MemoryBlob


def open_mail(name: str, file: Blob) -> tuple[Document, list[File]]:
    """The message and its attachments."""
    mail = parsers.call(read_mail, file.whole(), seconds=PARSER_SECONDS)
    named = [(own_name.replace("/", "_"), content) for own_name, content in mail.attachments]
    names = DistinctNames(path for path, _ in named)
    return mail.message, [
        File(inside(name, names.take(path)), partial(MemoryBlob, content))
        for path, content in named
    ]


class Upload:
    """Keeps its lists of members, and the last few that were unpacked."""

    def __init__(self, name: str, content: Blob) -> None:
        self.name, self.content = name, content
        # A cycle would keep the upload's bytes in memory until the next collection.
        self._members = lru_cache(maxsize=8)(partial(Upload._list, weakref.proxy(self)))
        self._unpacked = lru_cache(maxsize=2)(File.open)

    def file(self, name: str | None) -> File:
        """By a document's `Source.file` or a part's name."""
        return File(name or self.name, partial(self._load, name or self.name))

    def _load(self, name: str) -> Blob:
        if name == self.name:
            return self.content
        container = self.name
        while name not in (members := self._members(container)):
            holders = (name[:at] for at in range(len(name)) if name[at] == "/")
            if not (container := next((one for one in holders if one in members), "")):
                raise NotFound(
                    "no_member", "{name} does not hold {member}", name=self.name, member=name
                )
        return self._unpacked(members[name])

    def _list(self, name: str) -> dict[str, File]:
        content = self._load(name)
        if binary_format(content) is Format.ZIP:
            return {file.name: file for file in Unpacking().members(name, content)}
        return {file.name: file for file in open_mail(name, content)[1]}
