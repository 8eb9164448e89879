"""`Document.columns`: a user's row as plain JSON, from which a result sheet can repeat it."""

import datetime
from collections.abc import Sequence
from typing import Any

import msgspec

from guidang_shared.tables.reading import Cell, cell_text

# Sets a repeated or empty header apart from its twins.
_TWIN = "\x1f"
_DATE = "$date"


def column_keys(header: Sequence[str]) -> list[str]:
    keys: dict[str, None] = {}
    for column, name in enumerate(header):
        keys[name if name and name not in keys else f"{name}{_TWIN}{column}"] = None
    return list(keys)


def header_of(key: str) -> str:
    return key.partition(_TWIN)[0]


def keep_cell(cell: Any) -> Any:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    if isinstance(cell, datetime.date):
        return {_DATE: cell.isoformat()}
    if isinstance(cell, (datetime.time, datetime.timedelta)):
        return cell_text(cell)
    return cell


def restore_cell(kept: Any) -> Cell | None:
    if not isinstance(kept, (dict, list)):
        return kept
    if isinstance(kept, dict) and kept.keys() == {_DATE}:
        try:
            moment = datetime.datetime.fromisoformat(kept[_DATE]).replace(tzinfo=None)
            return moment if "T" in kept[_DATE] else moment.date()
        except (TypeError, ValueError):
            pass
    return msgspec.json.encode(kept).decode()
