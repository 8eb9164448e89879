"""Small tables for the terminal."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(printable(header), overflow="fold") for header in headers)
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*("" if cell is None else printable(str(cell)) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROL.sub(" ", text)


def local_time(timestamp: float | None) -> str | None:
    return f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}" if timestamp else None
