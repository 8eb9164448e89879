"""Which files have been sent. It saves uploads; the Idempotency-Key is what prevents repeats."""

import json
from contextlib import suppress
from pathlib import Path

from guidang.hot_folder.settling import Version
from guidang_shared.errors import BadInput

_FORMAT = 1
_OPENING = b'{"format": '


class Journal:
    def __init__(self, path: Path, fonds: str | None = None) -> None:
        self._path, self._fonds = path, fonds
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch()

    def read(self, since: float | None) -> set[Version]:
        """Those sent to this fonds of the register whose history, or last restore, began then."""
        content = self._path.read_bytes()
        if not _OPENING.startswith(content.partition(b"\n")[0][: len(_OPENING)]):
            raise BadInput(
                "not_a_journal", "{path} is not a journal: choose another name", path=self._path
            )
        sent = set()
        for line in content.splitlines():
            # A crash may have cut a line short.
            with suppress(ValueError):
                entry = json.loads(line)
                if (entry.get("since"), entry.get("fonds")) == (since, self._fonds):
                    sent.add(Version(*entry["file"]))
        if content and not content.endswith(b"\n"):
            self._append("")
        return sent

    def add(self, version: Version, task_id: str | None, since: float | None) -> None:
        entry = {
            "format": _FORMAT, "file": version, "id": task_id, "since": since, "fonds": self._fonds,
        }  # fmt: skip
        self._append(json.dumps(entry))

    def _append(self, line: str) -> None:
        with self._path.open("a") as file:
            file.write(line + "\n")
