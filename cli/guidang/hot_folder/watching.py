"""The loop that sends each complete file once."""

import hashlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path

from guidang.client import Client
from guidang.hot_folder.journal import Journal
from guidang.hot_folder.settling import Settling, Version
from guidang_shared.errors import BadInput, Conflict, TooLarge, Unavailable
from guidang_shared.uploads import MAX_FILE_BYTES, may_hold_many

_LOOK_SECONDS = 0.5


class Watcher:
    """`report` gets the file's name and its task's `id`, or an `error`."""

    def __init__(
        self,
        client: Client,
        folder: Path,
        journal: Path,
        quiet_seconds: float,
        report: Callable[[dict[str, str]], None],
    ) -> None:
        self._client = client
        self._settling = Settling(folder, quiet_seconds)
        self._journal = Journal(journal)
        self._report = report
        # Tried again when the file changes or the watcher restarts.
        self._refused: set[Version] = set()

    def run(self) -> None:
        while True:
            for version in self._settling.complete_files(self._journal.sent | self._refused):
                name = os.fsencode(version.name).decode(errors="backslashreplace")
                try:
                    self._send(version, name)
                except (Unavailable, Conflict) as error:
                    self._report({"file": name, "retrying": str(error)})
                    break
                except (BadInput, OSError) as error:
                    self._refused.add(version)
                    self._report({"file": name, "error": str(error)})
            time.sleep(_LOOK_SECONDS)

    def _send(self, version: Version, name: str) -> None:
        if version.size > MAX_FILE_BYTES:
            raise TooLarge(f"The file is larger than {MAX_FILE_BYTES:,} bytes")
        content = self._settling.read(version, MAX_FILE_BYTES)
        if content is None:
            return
        key = hashlib.sha256(json.dumps(version).encode() + content).hexdigest()
        task_id = self._client.submit_files(
            [(name, content)], key=key, lone=not may_hold_many(name)
        )
        self._journal.add(version, task_id)
        self._report({"file": name, "id": task_id})
