"""The loop that sends each complete file once."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from guidang.client import Client
from guidang.hot_folder.journal import Journal
from guidang.hot_folder.settling import Settling, Version
from guidang_reader.limits import check_bytes
from guidang_reader.paths import readable_name
from guidang_reader.reading import read_file
from guidang_shared.errors import BadInput, Conflict, Gone, Unavailable
from guidang_shared.runtime.blobs import MemoryBlob
from guidang_shared.uploads import MAX_FILE_BYTES, byte_limit, holds_many, may_hold_many

_SHORTEST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 5
# Between those, the pause is this many times as long as a look, which grows with the folder.
_PAUSE_IN_LOOKS = 20
_PEEK_BYTES = 1024 * 1024


class Watcher:
    """`report` gets a `file`'s name with its task's `id`, an `error`, or why it is `retrying`.

    `pass_over` gets the name of each that is left alone, and the cause.
    """

    def __init__(
        self,
        client: Client,
        folder: Path,
        journal: Path,
        quiet_seconds: float,
        report: Callable[[dict[str, str]], None],
        pass_over: Callable[[str, str], None],
        split: bool = False,
    ) -> None:
        self._client = client
        self._split = split
        self._settling = Settling(folder, quiet_seconds, self._tell_closed)
        self._journal = Journal(journal, client.fonds)
        self._report = report
        self._pass_over = pass_over
        # Sent or refused. A refused file is tried again when it changes or the watcher restarts.
        self._handled = self._journal.read(None)
        self._since: float | None = None
        self._told_closed: set[str] = set()

    def run(self) -> None:
        while True:
            self._follow_register()
            started = time.monotonic()
            named = self._settling.passed_over
            complete = self._settling.complete_files(skip=self._handled)
            for name in sorted(self._settling.passed_over.keys() - named.keys()):
                self._pass_over(readable_name(Path(name)), self._settling.passed_over[name])
            pause = min((time.monotonic() - started) * _PAUSE_IN_LOOKS, _LONGEST_PAUSE_SECONDS)
            self._send_in_order(complete)
            time.sleep(max(pause, _SHORTEST_PAUSE_SECONDS))

    def _follow_register(self) -> None:
        """A restored or new register is offered every file, and its keys tell which it has."""
        with suppress(Unavailable):  # Sending reports an outage.
            if (since := self._client.call("GET", "/v1/register")["since"]) != self._since:
                self._since, self._handled = since, self._journal.read(since)

    def _send_in_order(self, versions: list[Version]) -> None:
        for version in versions:
            try:
                self._send(version)
            except (Unavailable, Conflict) as error:
                self._tell(version.name, retrying=str(error))
                return
            except Gone:
                self._note_sent(version, None)
                self._tell(version.name, error="It was sent before, and has been deleted since")
            except BadInput as error:
                self._handled.add(version)
                self._tell(version.name, error=str(error))

    def _send(self, version: Version) -> None:
        check_bytes(version.size, byte_limit(version.name))
        content = self._settling.read(version)
        if content is None:
            return
        name = readable_name(Path(version.name))
        digest = hashlib.sha256(json.dumps(version).encode())
        digest.update(content)
        key = digest.hexdigest()
        if not self._split and _is_one_document(name, content):
            task_id = self._client.submit_file(name, content, key)
        else:
            task_id = self._client.submit_files([(name, content)], key=key, split=self._split)
        self._note_sent(version, task_id)
        self._tell(version.name, id=task_id)

    def _note_sent(self, version: Version, task_id: str | None) -> None:
        self._handled.add(version)
        self._journal.add(version, task_id, self._since)

    def _tell_closed(self, name: str, error: OSError) -> None:
        if name not in self._told_closed:
            self._told_closed.add(name)
            self._tell(name, retrying=f"It cannot be opened: {error.strerror}")

    def _tell(self, name: str, **news: str) -> None:
        self._report({"file": readable_name(Path(name)), **news})


def _is_one_document(name: str, content: bytes) -> bool:
    """A page of OCR output goes as a lone document, ahead of batches, and not as a batch of one."""
    if not may_hold_many(name):
        return len(content) <= MAX_FILE_BYTES
    if holds_many(name) or len(content) > _PEEK_BYTES:
        return False
    return len(list(islice(read_file(name, MemoryBlob(content)), 2))) == 1
