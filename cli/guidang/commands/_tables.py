"""Small tables for the terminal."""

from collections.abc import Iterable, Sequence
from datetime import datetime


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(header, overflow="fold") for header in headers), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def local_time(timestamp: float | None) -> str | None:
    return f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}" if timestamp else None
