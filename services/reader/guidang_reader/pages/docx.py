"""A Word document's text: a line for each paragraph and for each row of a table."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from guidang_reader.xml_parts import Package
from guidang_shared.tables.reading import open_zip

# Text that was deleted, the second copy of a text box, pinyin above a word, and formatting.
_UNREAD = frozenset({"del", "moveFrom", "Fallback", "rt", "pPr", "rPr"})
_CHARACTERS = {"tab": " ", "ptab": " ", "cr": "\n", "noBreakHyphen": "-"}


def docx_pages(data: bytes) -> list[str]:
    package = Package(open_zip(data))
    main = "word/document.xml" if "word/document.xml" in package else "word/document2.xml"
    pages = "".join(_pieces(package.xml(main))).split("\f")
    return ["\n".join(filter(None, map(str.strip, page.split("\n")))) for page in pages]


def _pieces(parent: Element) -> Iterator[str]:
    for element in parent:
        tag = element.tag
        if tag == "t":
            yield element.text or ""
        elif tag == "br":
            yield "\f" if element.get("type") == "page" else "\n"
        elif tag in _CHARACTERS:
            yield _CHARACTERS[tag]
        elif tag == "tc":
            yield "".join(_pieces(element)).strip("\n") + " "
        elif tag in ("p", "tr", "txbxContent"):
            yield "\n" if tag == "txbxContent" else ""
            yield from _pieces(element)
            yield "\n"
        elif tag not in _UNREAD:
            yield from _pieces(element)
