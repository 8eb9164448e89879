"""Which files have been sent. It saves uploads; the Idempotency-Key is what prevents repeats."""

import json
from contextlib import suppress
from pathlib import Path

from guidang.hot_folder.settling import Version

_FORMAT = 1


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.sent: set[Version] = set()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with path.open("a+") as file:
            file.seek(0)
            line = "\n"
            for line in file:
                # A crash may have cut the last line short.
                with suppress(ValueError):
                    self.sent.add(Version(*json.loads(line)["file"]))
            if not line.endswith("\n"):
                file.write("\n")

    def add(self, version: Version, task_id: str) -> None:
        self.sent.add(version)
        with self._path.open("a") as file:
            file.write(json.dumps({"format": _FORMAT, "file": version, "id": task_id}) + "\n")
