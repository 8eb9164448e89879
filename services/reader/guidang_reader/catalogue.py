"""Sheets as archivists keep them, to one document for each row."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any

from guidang_reader.headers import CONTENT_FIELDS, Headers, NoHeader, no_header
from guidang_reader.rows import RowReader
from guidang_shared.delimited import split_rows
from guidang_shared.documents import Document, Rejected, Source
from guidang_shared.errors import BadInput
from guidang_shared.normalise import normalise_line
from guidang_shared.tables import Cell, Row, Sheet, cell_text

_HEADER_WITHIN_ROWS = 50
_TOTAL = re.compile(
    r"(?:(?:本页|本卷|以上)?(?:合计|总计|小计|共计|累计|总数|共)|(?:grand |sub)?total)"
    r"[：:]?(?:[（(]?共?[\d.,，；、 件条份卷页项盒个]*[）)。]?)?|以下空白|（以下空白）",
    re.I,
)
_FOOTNOTE = re.compile(
    r"(?:备?注|说明|(?:制表|填表|立卷|整理|编目|审核|检查|移交|接收|负责|经办|打印|导出|填报|编制)"
    r"(?:人|单位|部门|日期|时间)?|数据来源|全宗号|年度)[：:]|第\d+页|共\d+页|[-=_—*]{3,}$"
)
_PERIOD = r"永久|长期|短期|(?:定期)?(?:[13]0|三?十)年"
_STATED_PERIOD = re.compile(
    r"保[管存]期限[：:]?(永久|长期|短期|(?:定期)?[\d一二三五十]+年|D\d+|Y\b)"
)
_PERIOD_IN_NAME = re.compile(
    rf"(?<![\d一二三四五六七八九十])(?:{_PERIOD})(?!度)|(?<=\d{{4}})(?:{_PERIOD})"
)


def read_catalogue(
    file: str, sheets: Iterable[Sheet], headers: Headers
) -> Iterator[Document | Rejected]:
    """A sheet that cannot be used is rejected as a whole, and the other sheets go on."""
    for sheet in sheets:
        try:
            yield from _SheetReader(file, sheet, headers).read()
        except BadInput as error:
            # Hidden sheets without a header hold the lists behind drop-down cells.
            if not (sheet.hidden and isinstance(error, NoHeader)):
                yield Rejected(str(error), source=Source(file, sheet.name))


def is_catalogue(text: str, headers: Headers) -> bool:
    """Whether plain text is a table, as Excel's "Unicode text" is, and not one document."""
    rows = [row for row in islice(split_rows(text[:20_000], headers.is_header), 12) if any(row)]
    for at, row in enumerate(rows[:5]):
        fields = headers.fields_in(row)
        below = [len(other) for other in rows[at + 1 :]]
        if "title" in fields and (len(fields) > 1 or at == 0) and below:
            return 2 * below.count(len(row)) >= len(below)
    return False


class _SheetReader:
    def __init__(self, file: str, sheet: Sheet, headers: Headers) -> None:
        self._file = file
        self._sheet = sheet
        self._headers = headers
        self._above: dict[str, Any] = {}
        self._title_rows: set[str] = set()
        periods = _PERIOD_IN_NAME.findall(sheet.name or "")
        self._period: str | None = periods[0] if len(periods) == 1 else None

    def read(self) -> Iterator[Document | Rejected]:
        first_rows = list(islice(self._sheet.rows, _HEADER_WITHIN_ROWS))
        if not first_rows:
            return
        start = self._find_header(first_rows)
        for number, cells in chain(first_rows[start:], self._sheet.rows):
            if not self._header_words.isdisjoint(cells) and self._is_header_again(cells):
                self._use_header(_texts(cells), cells)
            elif item := self._read_row(number, cells):
                yield item

    def _find_header(self, rows: list[Row]) -> int:
        """Returns the index of the first row below the header."""
        texts = [_texts(cells) for _, cells in rows]
        found = [self._headers.fields_in(row) for row in texts]
        is_mapped = any(map(self._headers.mapping.get, CONTENT_FIELDS))
        candidates = [
            at for at, fields in enumerate(found)
            if fields & CONTENT_FIELDS or (is_mapped and len(fields) > 1)
        ]  # fmt: skip
        if not candidates:
            widest = max(texts, key=lambda row: sum(map(bool, row)))
            if not is_mapped:
                raise no_header(widest)
            self._headers.locate(widest)
            self._use_header([""] * max(map(len, texts)), [])
            return 0
        # A form above the table may have a label such as 标题 too.
        at = max(
            (at for at in candidates if at <= candidates[0] + 5), key=lambda at: len(found[at])
        )
        header = texts[at]
        if at and len(found[at - 1]) > 1 and _continues(header, texts[at - 1]):
            header = _overlaid(header, texts[at - 1])
        for row in texts[:at]:
            self._note_title_row(_joined(row))
        if at + 1 < len(rows) and self._is_subheader(texts[at + 1], header):
            at += 1
            header = _overlaid(texts[at], header)
        self._use_header(header, rows[at][1])
        return at + 1

    def _is_subheader(self, row: list[str], header: list[str]) -> bool:
        """Such as 起 and 止 under 页号. The cells under the other headers are merged or empty."""
        beside = [(cell, name) for cell, name in zip(row, header, strict=False) if cell != name]
        return (
            all(len(cell) <= 4 and not re.search(r"\d", cell) for cell, _ in beside)
            and not any(
                cell and self._headers.field_of(name) in CONTENT_FIELDS for cell, name in beside
            )
            and any(cell and not name for cell, name in beside)
        )

    def _use_header(self, header: list[str], cells: list[Cell]) -> None:
        self._fields = self._headers.locate(header)
        self._header = header
        self._is_text = self._sheet.name is None and any(header)
        self._reader = RowReader(header, self._fields, self._above)
        self._header_words = {"题名", "标题", "文件题名", "文件标题", "文件名称"} | {
            cell
            for cell in cells
            if isinstance(cell, str) and self._headers.field_of(cell) in CONTENT_FIELDS
        }
        at = self._fields.get("date", 0)
        self._split_date = at if header[at : at + 3] == ["年", "月", "日"] else None
        self._width = len(header)

    def _is_header_again(self, cells: list[Cell]) -> bool:
        texts = _texts(cells)
        return texts == self._header or len(self._headers.fields_in(texts)) > 1

    def _read_row(self, number: int, cells: list[Cell]) -> Document | Rejected | None:
        source = Source(self._file, self._sheet.name, number)
        is_overlong = len(cells) > self._width and any(_texts(cells[self._width :]))
        if is_overlong and len(cells) > len(self._header):
            self._header = self._header + [""] * (len(cells) - len(self._header))
            self._reader = RowReader(self._header, self._fields, self._above)
        cells += [""] * (len(self._header) - len(cells))
        values = self._reader.values(cells)
        if self._is_furniture(values, cells):
            return None
        if is_overlong and self._is_text:
            return self._reader.rejected(
                f"Row {number} has more cells than the header's {self._width}: put quotation "
                "marks around a cell that holds the separator",
                values, cells, source,
            )  # fmt: skip
        if (at := self._split_date) is not None and cells[at] != "":
            values["date"] = "-".join(filter(None, _texts(cells[at : at + 3])))
        if self._period and "retention" not in self._fields:
            values["retention"] = self._period
        return self._reader.document(values, cells, source)

    def _is_furniture(self, values: dict[str, Any], cells: list[Cell]) -> bool:
        """Totals, footnotes and the title rows of each printed page are not documents."""
        if len(values) > 3 and len(values.get("title") or "") > 5:
            return False
        texts = list(filter(None, _texts(cells)))
        if len(texts[0]) > 200:
            return False
        first = normalise_line(texts[0])
        # A lone cell is a title only if it stands under the title's header.
        is_aside = CONTENT_FIELDS.isdisjoint(values) or (
            len(texts) == 1 < self._width and bool(cell_text(cells[0]))
        )
        if _TOTAL.fullmatch(first) or _TOTAL.fullmatch(normalise_line(values.get("title") or "?")):
            return not (values.get("author") and values.get("date"))
        line = _joined(texts)
        if is_aside and (
            line in self._title_rows or _FOOTNOTE.match(first) or _STATED_PERIOD.search(line)
        ):
            self._note_title_row(line)
            return True
        return False

    def _note_title_row(self, line: str) -> None:
        self._title_rows.add(line)
        if stated := _STATED_PERIOD.search(line):
            self._period = stated[1]


def _texts(cells: list[Cell]) -> list[str]:
    return list(map(cell_text, cells))


def _joined(texts: list[str]) -> str:
    return normalise_line(" ".join(texts))


def _continues(lower: list[str], upper: list[str]) -> bool:
    """Whether the two are one header, whose merged cells were saved as CSV."""
    return any(name and not cell for cell, name in zip(lower, upper, strict=False))


def _overlaid(lower: list[str], upper: list[str]) -> list[str]:
    return [cell or name for cell, name in zip_longest(lower, upper, fillvalue="")]
