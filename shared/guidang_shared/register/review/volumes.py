"""Numbered records, in the catalogue's order."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from sqlalchemy import func, select, tuple_

from guidang_shared.register.database import Register
from guidang_shared.register.lookup import Entry
from guidang_shared.register.review.loading import PAGE_ROWS, load_entries
from guidang_shared.register.schema import numbers


class Volume(Struct, frozen=True):
    """The records numbered under one fonds, year and period. What was unknown is empty."""

    fonds: str
    year: str
    period: str
    records: int


def list_volumes(register: Register) -> list[Volume]:
    place = numbers.c.fonds, numbers.c.year, numbers.c.period
    with register.read() as connection:
        volumes = select(*place, func.count()).group_by(*place).order_by(*place)
        return [Volume(*row) for row in connection.execute(volumes)]


def volume_entries(register: Register, volume: Volume) -> Iterator[Entry]:
    order = numbers.c.series, numbers.c.item
    listed = select(numbers.c.record_id, *order).order_by(*order).limit(PAGE_ROWS)
    listed = listed.where(numbers.c.year == volume.year, numbers.c.period == volume.period)
    listed = listed.where(numbers.c.fonds == volume.fonds)
    after: Any = "", 0
    while True:
        with register.read() as connection:
            page = connection.execute(listed.where(tuple_(*order) > after)).all()
            entries = load_entries(connection, [row.record_id for row in page])
        if not page:
            return
        yield from entries
        after = tuple(page[-1][1:])
