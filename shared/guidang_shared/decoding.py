"""Bytes to text, in the encodings that Chinese files are saved in."""

import chardet

from guidang_shared.errors import BadInput

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5")


def decode_text(data: bytes, expected: str = "utf-8") -> str:
    """`expected` is taken when no encoding fits, which one stray byte is enough to cause."""
    encoding = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=_ENCODINGS,
        no_match_encoding=expected,
        compat_names=False,
    )["encoding"]
    text = data.decode(encoding, errors="replace") if encoding else ""
    if not encoding or text.count("\ufffd") - data.count("\ufffd".encode()) > len(text) / 100:
        raise BadInput(
            "The file is not text in UTF-8, UTF-16, GB18030 or Big5: it is damaged, mixes "
            "encodings, or is of a kind that cannot be read"
        )
    return text
