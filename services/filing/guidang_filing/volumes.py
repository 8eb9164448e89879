"""Numbered records, in the catalogue's order.

A record gets its 序号 when its volume is next read for printing, and keeps it for good. Those that
get theirs together stand in the order of their archival codes, after all the earlier ones.
"""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import (
    ColumnElement,
    Connection,
    Table,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from guidang_shared.errors import Conflict, NotFound
from guidang_shared.register.facts import lock_register
from guidang_shared.register.filing.boxes import catalogues
from guidang_shared.register.review.loading import PAGE_ROWS, Entry, load_entries
from guidang_shared.register.schema import jobs, numbers
from guidang_shared.register.scope import Scope
from guidang_shared.scheme.periods import period_code, standard_period


class Volume(Struct, frozen=True):
    """The records numbered under one fonds number, year and period; empty if unknown."""

    fonds_number: str
    year: str
    period: str
    records: int


class Line(NamedTuple):
    """A row of the catalogue: its 序号, and the 件号 and category that it was numbered under.

    A deleted record leaves its row with no entry.
    """

    serial: int
    entry: Entry | None = None
    item: str = ""
    category: str = ""


class Extent(Struct, frozen=True):
    """How far a volume's 序号 go, and where its latest addition begins.

    `unlisted` of its records get their 序号 when it is next printed or downloaded.
    """

    fonds_number: str
    period: str
    last: int
    added_from: int
    unlisted: int


def list_volumes(scope: Scope) -> list[Volume]:
    place = numbers.c.fonds_number, numbers.c.year, numbers.c.period
    with scope.read() as connection:
        volumes = select(*place, func.count()).where(scope.holds(numbers))
        volumes = volumes.group_by(*place).order_by(*place)
        return [Volume(*row) for row in connection.execute(volumes)]


def year_volumes(scope: Scope, year: str) -> list[Volume]:
    """In the order of the shelf, where the longest period comes first."""

    def place(volume: Volume) -> tuple[str, int]:
        is_standard = period_code(volume.period) == volume.period
        return volume.fonds_number, -standard_period(volume.period).rank if is_standard else 0

    return sorted((volume for volume in list_volumes(scope) if volume.year == year), key=place)


def choose_volumes(
    scope: Scope, year: str | None, period: str | None, fonds_number: str | None
) -> list[Volume]:
    """None stands for any. Raises NotFound if there is none."""
    volumes = [
        volume
        for volume in (list_volumes(scope) if year is None else year_volumes(scope, year))
        if period in (None, volume.period) and fonds_number in (None, volume.fonds_number)
    ]
    if not volumes and year and period is fonds_number is None:
        raise NotFound(
            "year_not_numbered", "No record of {year} has an archival code yet", year=str(year)
        ).with_members(code="none_numbered")
    if not volumes:
        raise NotFound("none_numbered", "No such records have archival codes yet")
    return volumes


def in_volume(scope: Scope, volume: Volume, table: Table = numbers) -> ColumnElement[bool]:
    return (
        scope.holds(table)
        & (table.c.fonds_number == volume.fonds_number)
        & (table.c.year == volume.year)
        & (table.c.period == volume.period)
    )


def item_of(archival_code: str, series: str) -> str:
    """The 件号 as the code writes it."""
    before, _, after = series.partition("{item}")
    return archival_code.removeprefix(before).removesuffix(after)


def list_extents(scope: Scope, year: str) -> list[Extent]:
    volumes = year_volumes(scope, year)
    with scope.read() as connection:
        return [_find_extent(connection, scope, volume) for volume in volumes]


def _find_extent(connection: Connection, scope: Scope, volume: Volume) -> Extent:
    counts = select(func.count(), func.count(numbers.c.serial)).where(in_volume(scope, volume))
    records, listed = connection.execute(counts).one()
    known = select(catalogues.c.last_serial, catalogues.c.added_from)
    last, added_from = 0, 1
    # A volume whose every record was deleted, such as a mistaken batch, begins afresh.
    if listed:
        last, added_from = connection.execute(
            known.where(in_volume(scope, volume, catalogues))
        ).one()
    if unlisted := records - listed:
        last, added_from = last + unlisted, last + 1
    return Extent(volume.fonds_number, volume.period, last, added_from, unlisted)


def fix_serials(scope: Scope, volume: Volume) -> int:
    """Give a 序号 to each record that has none. Returns the volume's last."""
    with scope.read() as connection:
        extent = _find_extent(connection, scope, volume)
    if not extent.unlisted:
        return extent.last
    with scope.write() as connection:
        lock_register(connection)  # Numbering and deleting take the same lock.
        extent = _find_extent(connection, scope, volume)
        if extent.unlisted:
            _check_not_numbering(connection, scope)
            _append(connection, scope, volume, extent)
    return extent.last


def _check_not_numbering(connection: Connection, scope: Scope) -> None:
    """Numbering goes by date, so a part of it would fix an order that is not that of the codes."""
    running = exists().where(scope.holds(jobs), jobs.c.kind == "number", jobs.c.state == "running")
    if connection.scalar(select(running)):
        raise Conflict(
            "still_numbering", "Records are being numbered; try again when that has finished"
        )


def _append(connection: Connection, scope: Scope, volume: Volume, extent: Extent) -> None:
    position = func.row_number().over(order_by=(numbers.c.series, numbers.c.item))
    new = select(numbers.c.record_id, position.label("position"))
    ordered = new.where(in_volume(scope, volume), numbers.c.serial.is_(None)).subquery()
    connection.execute(
        update(numbers)
        .where(numbers.c.record_id == ordered.c.record_id)
        .values(serial=ordered.c.position + (extent.added_from - 1))
    )
    connection.execute(delete(catalogues).where(in_volume(scope, volume, catalogues)))
    place = scope.fonds, volume.fonds_number, volume.year, volume.period
    connection.execute(insert(catalogues).values((*place, extent.last, extent.added_from)))


def volume_lines(
    scope: Scope, volume: Volume, first: int = 1, last: int | None = None
) -> Iterator[Line]:
    """Every 序号 in a range. It may write, so it is not for use inside a transaction."""
    end = fix_serials(scope, volume)
    serials = range(first, min(end, last or end) + 1)
    for start in range(0, len(serials), PAGE_ROWS):
        page = serials[start : start + PAGE_ROWS]
        within = in_volume(scope, volume), numbers.c.serial.between(page[0], page[-1])
        with scope.read() as connection:
            rows = {
                row.record_id: row for row in connection.execute(select(numbers).where(*within))
            }
            entries = load_entries(connection, scope, list(rows))
        lines = {}
        for entry in entries:
            row = rows[entry.id]
            item = item_of(row.archival_code, row.series)
            lines[row.serial] = Line(row.serial, entry, item, row.category)
        yield from (lines.get(serial) or Line(serial) for serial in page)


def volume_entries(scope: Scope, volume: Volume) -> Iterator[Entry]:
    return (line.entry for line in volume_lines(scope, volume) if line.entry)
