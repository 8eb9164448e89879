"""A file that waits for OCR."""

from msgspec import Struct


class Scan(Struct, frozen=True):
    """An image, or a PDF or OFD file whose important pages are images."""

    name: str
    data: bytes
