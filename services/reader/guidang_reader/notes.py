"""What was passed over or is in doubt, in a few lines however many files there were."""

from collections import Counter, defaultdict

from guidang_shared.sheet_reports import SheetReport

_PLACES_SHOWN = 10
_LINES_SHOWN = 20


class Notes:
    """Give `add` to a reader as its `on_report`."""

    def __init__(self) -> None:
        self._passed_over = _PlacesByCause()
        self._failed: list[str] = []
        self._warnings = _PlacesByCause()
        self._rows: list[str] = []
        self._other_rows = 0

    def add(self, report: SheetReport) -> None:
        place = ":".join(filter(None, (report.file, report.sheet))) or "the documents given"
        for warning in report.warnings:
            self._warnings.add(warning, place)
        if report.state == "failed" and report.sheet:
            self._failed.append(place)
        if report.state == "passed_over":
            self._passed_over.add(report.cause or "", place)
        elif len(self._rows) == _LINES_SHOWN:
            self._other_rows += report.rows_passed_over
        elif report.rows_passed_over:
            rows = _listed(list(map(str, report.first_rows_passed_over)), report.rows_passed_over)
            self._rows.append(f"Passed over in {place}, as titles, totals or notes: row {rows}")

    def lines(self) -> list[str]:
        lines = [f"Passed over: {places}: {cause}" for cause, places in self._passed_over.listed()]
        lines += self._rows
        if self._other_rows:
            lines.append(f"Passed over in other sheets: {self._other_rows:,} such rows")
        if self._failed:
            # Among many failed rows, a whole sheet's one failure is easily missed.
            places = _listed(self._failed[:_PLACES_SHOWN], len(self._failed))
            lines.append(f"Sheets that could not be read: {places}")
        return lines + [f"Warning: {places}: {text}" for text, places in self._warnings.listed()]


class _PlacesByCause:
    def __init__(self) -> None:
        self._first: defaultdict[str, list[str]] = defaultdict(list)
        self._counts: Counter[str] = Counter()

    def add(self, cause: str, place: str) -> None:
        self._counts[cause] += 1
        if self._counts[cause] <= _PLACES_SHOWN:
            self._first[cause].append(place)

    def listed(self) -> list[tuple[str, str]]:
        return [(cause, _listed(self._first[cause], size)) for cause, size in self._counts.items()]


def _listed(first: list[str], count: int) -> str:
    names = ", ".join(first)
    return f"{names} and {count - len(first):,} more" if count > len(first) else names
