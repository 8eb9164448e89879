"""What the gateway and its clients agree on about uploaded files."""

MAX_FILE_BYTES = 256 * 1024 * 1024

_CATALOGUES = (".xlsx", ".xlsm", ".xls", ".et", ".ods", ".csv", ".jsonl", ".ndjson", ".zip")
# A catalogue, or one document's OCR output: only reading tells.
_EITHER = (".json", ".tsv", ".txt")


def holds_many(name: str) -> bool:
    return name.lower().endswith(_CATALOGUES)


def may_hold_many(name: str) -> bool:
    return name.lower().endswith(_CATALOGUES + _EITHER)
