"""The note that stands in a scan's text for the pages that were not recognised."""

import re

_NOTE = re.compile(r"〔第(\d{1,5})至(\d{1,5})页未识别〕")


def unread_note(first: int, last: int) -> str:
    """Pages count from 1."""
    return f"〔第{first}至{last}页未识别〕"


def unread_count(text: str) -> int:
    return sum(int(last) - int(first) + 1 for first, last in _NOTE.findall(text))
