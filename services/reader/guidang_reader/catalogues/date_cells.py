"""The cells of a date column, which a workbook stores as counts of days."""

import datetime
import re

from guidang_shared.tables.reading import USUAL_EPOCH, Cell, cell_text

_SERIAL = re.compile(r"([1-6]\d{4})(?:\.\d+)?")
_LAST_YEAR = 2099


def date_text(cell: Cell, epoch: datetime.date) -> str:
    """The date as the cataloguer meant it, whatever the cell's format."""
    text = cell_text(cell)
    if isinstance(cell, datetime.date):
        # 2015 or 201503, typed into a cell with a date's format, shows as 1905 or 2451.
        days = cell.toordinal() - epoch.toordinal()
        return str(days) if 0 < days <= _LAST_YEAR or cell.year > _LAST_YEAR else text
    if epoch != USUAL_EPOCH and (serial := _SERIAL.fullmatch(text)):
        return str(epoch + datetime.timedelta(int(serial[1])))
    # As a number, 2015.10 is 2015.1 too.
    return text.removesuffix(".1") if isinstance(cell, float) else text
