"""The separator sheet to print. It needs no `ocr` extra."""

from collections.abc import Iterator

# What paperless-ngx looks for too, so that one sheet serves both.
SEPARATOR_TEXT = "PATCHT"

_WIDTH, _HEIGHT = 595, 842
# Code 39: five bars and the four spaces between them, of which 1 is wide. A star ends the text.
_CODE_39 = {
    "*": "010010100",
    "A": "100001001",
    "C": "101001000",
    "H": "100001100",
    "P": "001010010",
    "T": "000010110",
}
_NARROW, _WIDE, _BAR_HEIGHT = 3, 8, 130
_CAPTIONS = (
    ("分隔页", 56, 450),
    ("放在每份文件之前，正反方向均可", 16, 405),
)
_ENGLISH = "Separator sheet: put one before each document, either way up"
_SQUEEZED = "".join([*(text for text, _, _ in _CAPTIONS), *_ENGLISH.split()])
_CHINESE_FONT = (
    "<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H"
    " /DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light"
    " /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >>"
    " /FontDescriptor 5 0 R >>] >>"
)
_DESCRIPTOR = (
    "<< /Type /FontDescriptor /FontName /STSong-Light /Flags 6 /FontBBox [-25 -254 1000 880]"
    " /ItalicAngle 0 /Ascent 880 /Descent -120 /CapHeight 880 /StemV 93 >>"
)


def separator_sheet() -> bytes:
    """A one-page A4 PDF. It bears the code twice, in case a fold or a stain spoils one."""
    captions = (
        f"BT /Chinese {size} Tf {(_WIDTH - size * len(text)) / 2} {height} Td"
        f" <{text.encode('utf-16-be').hex()}> Tj ET"
        for text, size, height in _CAPTIONS
    )
    english = f"BT /English 13 Tf 118 375 Td ({_ENGLISH}) Tj ET"
    content = "\n".join([*_bars(590), *_bars(122), *captions, english])
    return _pdf(
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {_WIDTH} {_HEIGHT}] /Contents 4 0 R"
        f" /Resources << /Font << /Chinese {_CHINESE_FONT}"
        " /English << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>",
        f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        _DESCRIPTOR,
    )


def is_separator_text(text: str) -> bool:
    """The sheet may be put between PDF files without ever being printed and scanned."""
    return "".join(text.split()) == _SQUEEZED


def _bars(bottom: int) -> Iterator[str]:
    elements = "0".join(_CODE_39[character] for character in f"*{SEPARATOR_TEXT}*")
    widths = [_WIDE if element == "1" else _NARROW for element in elements]
    left = (_WIDTH - sum(widths)) / 2
    for at, width in enumerate(widths):
        if at % 2 == 0:
            yield f"{left} {bottom} {width} {_BAR_HEIGHT} re f"
        left += width


def _pdf(*objects: str) -> bytes:
    body, places = "%PDF-1.4\n", ""
    for number, one in enumerate(objects, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{one}\nendobj\n"
    count = len(objects) + 1
    return (
        f"{body}xref\n0 {count}\n0000000000 65535 f \n{places}"
        f"trailer\n<< /Size {count} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    ).encode("ascii")
