"""What a person changed in a row of a result sheet, found by comparing it with what was written."""

import datetime
from typing import Any, NamedTuple

from guidang_gateway.workbench.field_columns import FieldColumns, Keys
from guidang_reader.catalogues.headers import Headers
from guidang_reader.catalogues.rows import NOTHING, STAND_INS
from guidang_shared.documents import MAX_FIELD_CHARS, Document, Rejected
from guidang_shared.errors import BadInput
from guidang_shared.records import Record, revision_of
from guidang_shared.review.verdicts import Verdict
from guidang_shared.tables.own_columns import header_of, restore_cell
from guidang_shared.tables.reading import Cell, cell_text
from guidang_shared.tables.resaved import header_name, is_same_text, is_same_value
from guidang_shared.tables.result_sheet import (
    CATEGORY,
    CHECKSUM,
    CLEARED,
    DUE,
    EVENT_DATE,
    FOUND,
    ONLY_IF_USED,
    PERIOD,
    READ_ONLY,
    RESULT_COLUMNS,
    checksum_of,
    own_columns,
    result_columns,
)
from guidang_shared.tables.reviewed_sheet import Reviewed
from guidang_shared.tables.writing import csv_cell
from guidang_shared.text.dates import parse_date

# The result columns that a person may edit, and the part of a verdict that each gives.
_EDITABLE = {CATEGORY: "category", PERIOD: "period", EVENT_DATE: "event_date", **FOUND}
_COLUMN_OF = {part: header for header, part in _EDITABLE.items()}
# The user's own columns for these say what the document came with, and are not the decision.
_DECLARED = {"category": "category", "retention": "period"}
_KNOWN_HEADERS = Headers()


class Edits(NamedTuple):
    """`ignored` has the headers of the edited cells that no verdict can carry."""

    verdict: Verdict
    ignored: list[str]


def find_edits(
    row: Reviewed, item: Document | Rejected, record: Record, columns: FieldColumns
) -> Edits:
    """Raises BadInput where using the rest of the row could go against what the person meant."""
    changed = _Comparison(row, item, record)
    typed: dict[str, Any] = {
        _EDITABLE[name]: _typed(name, _EDITABLE[name], cell)
        for name, cell in changed.editable.items()
    }
    if isinstance(item, Rejected):
        return Edits(Verdict(**typed), changed.other_headers())
    emptied = {_EDITABLE[name] for name, cell in changed.editable.items() if not cell_text(cell)}

    fields = columns.of(item) if changed.own or changed.added or changed.respelt else {}
    for field, (header, value) in _own_corrections(changed, item, fields).items():
        if field in typed.keys() - emptied and not is_same_text(typed[field], value):
            raise BadInput(f"{header} and {_COLUMN_OF[field]} were both edited; edit only one")
        typed[field] = value
        emptied.discard(field)

    for part in sorted(emptied):
        if part in _DECLARED.values() or getattr(item, part, None):
            raise BadInput(f"{_COLUMN_OF[part]} was emptied; type what it should be")
    _check_misplaced(changed, fields, typed)
    return Edits(Verdict(**typed), changed.other_headers())


class _Comparison:
    """The cells that differ from what an export would write now.

    `editable` and `read_only` are result columns. `own` has the user's by key, and `added` those
    in a column that the document did not have. `respelt` differ only as a program might make them.
    """

    def __init__(self, row: Reviewed, item: Document | Rejected, record: Record) -> None:
        self.written = {key: restore_cell(kept) for key, kept in own_columns(item).items()}
        keys: dict[str, list[str]] = {}
        for key in self.written:
            keys.setdefault(header_name(header_of(key)), []).append(key)
        cells = {header: list(found) for header, found in row.cells.items()}
        results = {
            name: cells[name].pop() for name in RESULT_COLUMNS
            if len(cells.get(name, ())) > (len(keys.get(name, ())) if name in ONLY_IF_USED else 0)
        }  # fmt: skip
        # The checksum is digits written as text, and is a number once a program has converted any.
        is_workbook = row.source.sheet is not None
        self._is_text_kept = is_workbook and isinstance(results.get(CHECKSUM), str)

        self.own: dict[str, Cell] = {}
        self.respelt: dict[str, Cell] = {}
        self.added: dict[str, list[Cell]] = {}
        for header, found in cells.items():
            self._compare_own(header, keys.get(header, []), found)
        self.now = now = result_columns(item, record)
        differing = [name for name in results if not self._is_same(now[name], results[name])]
        self.editable = {name: results[name] for name in differing if name in _EDITABLE}
        self.read_only = [name for name in differing if name in READ_ONLY]
        if self.read_only and not _may_be_edited(results, row.revision == revision_of(record)):
            self.read_only = []

    def other_headers(self) -> list[str]:
        return [*map(header_of, self.own), *self.added, *self.read_only]

    def _compare_own(self, header: str, keys: list[str], cells: list[Cell]) -> None:
        if len(keys) == len(cells):
            for key, cell in zip(keys, cells, strict=True):
                if not self._is_same(self.written[key], cell):
                    self.own[key] = cell
                elif not is_same_text(self.written[key], cell):
                    self.respelt[key] = cell
        elif filled := [cell for cell in cells if cell_text(cell)]:
            # Columns of one header cannot be told apart once some have come or gone.
            written = [self.written[key] for key in keys]
            if not all(any(self._is_same(old, cell) for old in written) for cell in filled):
                self.added[header] = filled

    def _is_same(self, written: Cell | None, read: Cell) -> bool:
        if is_same_text(written, read):
            return True
        stays_text = self._is_text_kept and isinstance(written, str)
        return not stays_text and is_same_value(written, read)


def _may_be_edited(results: dict[str, Cell], is_current: bool) -> bool:
    """Whether read-only cells differ by a person's hand, and not by the record's own course."""
    if results.keys() >= {CHECKSUM, *READ_ONLY} - ONLY_IF_USED:
        return cell_text(results[CHECKSUM]) != checksum_of(results)
    return is_current


def _own_corrections(
    changed: _Comparison, document: Document, fields: dict[str, Keys]
) -> dict[str, tuple[str, str]]:
    """Each field's header and new value. Their cells are taken out of `changed`."""
    corrections = {}
    for field in FOUND.values():
        keys = fields.get(field, ())
        if not changed.own.keys().isdisjoint(keys):
            header = header_of(keys[0])
            cells = [changed.own.get(key, changed.written[key]) for key in keys]
            parts = [_typed(header, field, cell or "") for cell in cells]
            value = "-".join(parts).rstrip("-") if keys[1:] else parts[0]
            # Rubbing out an old value does not clear the correction that stands beside it.
            if value or not changed.now[_COLUMN_OF[field]]:
                corrections[field] = header, value
                changed.own = {key: cell for key, cell in changed.own.items() if key not in keys}
    # As in a sheet of JSON documents, of which only some have a `date`.
    for header, (cell, *others) in list(changed.added.items()):
        field = _KNOWN_HEADERS.field_of(header) or ""
        is_free = field not in {*fields, *corrections} and not getattr(document, field, None)
        if field in FOUND.values() and is_free and not others:
            corrections[field] = header, _typed(header, field, cell)
            del changed.added[header]
    return corrections


def _check_misplaced(changed: _Comparison, fields: dict[str, Keys], typed: dict[str, str]) -> None:
    for field, part in _DECLARED.items():
        headers = [header_of(key) for key in fields.get(field, ()) if key in changed.own]
        headers += [name for name in changed.added if _KNOWN_HEADERS.field_of(name) == field]
        if headers and part not in typed:
            raise BadInput(
                f"{headers[0]} only says what was sent; type the change in {_COLUMN_OF[part]}"
            )
    if DUE in changed.read_only and typed.keys().isdisjoint({"period", "date", "event_date"}):
        raise BadInput("到期日期 follows from the date and 判定期限; change one of those instead")
    for key in changed.respelt.keys() & fields.get("date", ()):
        before, after = cell_text(changed.written[key] or ""), cell_text(changed.respelt[key])
        if "date" not in typed and not parse_date(before) and parse_date(after):
            raise BadInput(
                f"The date {before} has become {after}, perhaps by the spreadsheet program's own "
                "guess; type it in eight digits, as in 20240102"
            )


def _typed(header: str, part: str, cell: Cell) -> str:
    text = cell_text(cell)
    if text[1:] and csv_cell(text[1:]) == text:
        text = text[1:]  # The ' that keeps it from being a formula.
    if len(text) > MAX_FIELD_CHARS:
        raise BadInput(f"{header} has more than {MAX_FIELD_CHARS:,} characters")
    if part in _DECLARED.values():
        return text
    if text in NOTHING or text == CLEARED:
        return ""
    if text in STAND_INS:
        raise BadInput(f"{header} says {text}, but rows may have been sorted; write it out")
    is_date = part in ("date", "event_date")
    # 2016-5 becomes a date as it is typed, and 2016.10 becomes 2016.1.
    is_converted = (
        isinstance(cell, float) and text.endswith(".1")
        if is_date
        else isinstance(cell, (datetime.date, datetime.time))
    )
    if is_converted:
        raise BadInput(f"{header} has been converted to {text}; type it again, starting with a '")
    return text
