"""Taking one file out of a ZIP file, when its record is deleted."""

import io
import zipfile
from contextlib import suppress

from guidang_reader.zips import Unpacking
from guidang_shared.errors import BadInput


def without_member(name: str, data: bytes, member: str) -> bytes:
    """`member` is a document's `Source.file`, and may lie in a ZIP file within this one.

    What gave no document, being clutter or impossible to unpack, is not packed again.
    """
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as repacked:
        for inner, unpack in Unpacking().members(name, data):
            if inner == member:
                continue
            with suppress(BadInput):
                content = unpack()
                if member.startswith(f"{inner}/"):
                    content = without_member(inner, content, member)
                repacked.writestr(inner.removeprefix(f"{name}/"), content)
    return out.getvalue()
