"""The machine's Chinese fonts, taken together as one typeface."""

import io
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import chain
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont, TTLibError

from guidang_shared.errors import Unavailable

# Each character is taken from the first that has it. Song faces come first, as forms are set in.
_FILE_NAMES = (
    "NotoSerifCJK-Regular.ttc", "NotoSerifCJKsc-Regular.otf", "NotoSerifCJK-VF.ttc",
    "SourceHanSerif-Regular.ttc", "SourceHanSerifSC-Regular.otf", "simsun.ttc", "Songti.ttc",
    "BabelStoneHan.ttf", "NotoSansCJK-Regular.ttc", "NotoSansCJKsc-Regular.otf",
    "NotoSansCJK-VF.ttc", "wqy-zenhei.ttc", "wqy-microhei.ttc", "simsunb.ttf", "HanaMinA.ttf",
    "HanaMinB.ttf", "DejaVuSerif.ttf",
)  # fmt: skip
# The face of a collection that has the mainland's forms, by its full name.
_MAINLAND = re.compile(r"\bSC( Regular)?$")
_UNITS = 1000
_ASCENT, _DESCENT = 880, -120
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")


class _Font:
    def __init__(self, font: TTFont) -> None:
        self._font, self.names = font, font.getBestCmap()
        self._scale = _UNITS / font["head"].unitsPerEm
        self._glyphs = font.getGlyphSet()

    def advance(self, char: str) -> int:
        return round(self._font["hmtx"][self.names[ord(char)]][0] * self._scale)

    def draw(self, char: str, pen: TTGlyphPen) -> None:
        outline = DecomposingRecordingPen(self._glyphs)
        self._glyphs[self.names[ord(char)]].draw(outline)
        curves = Cu2QuPen(pen, max_err=1, reverse_direction="glyf" not in self._font)
        outline.replay(TransformPen(curves, (self._scale, 0, 0, self._scale, 0, 0)))


class Typeface:
    """For one PDF. A font is opened only when those before it lack a character."""

    def __init__(self, paths: Iterable[Path], closing: ExitStack) -> None:
        self._paths = list(paths)
        self._open = cache(lambda path: _open_font(path, closing))
        self._font_of = cache(lambda char: next(self._fonts_with(char)))
        self._shown = cache(self._show)
        self._advance = cache(lambda char: self._font_of(char).advance(char))
        if not all(map(self._has, "档[U+0]")):
            raise Unavailable(
                "no_print_font",
                "Printing needs a Chinese font on the server: install Noto Serif CJK, which "
                "Debian and Ubuntu call fonts-noto-cjk",
            )

    def _fonts_with(self, char: str) -> Iterator[_Font]:
        return (font for font in map(self._open, self._paths) if ord(char) in font.names)

    def _has(self, char: str) -> bool:
        return any(self._fonts_with(char))

    def _show(self, char: str) -> str:
        if char.isspace() and char != "\u3000":
            return " "
        if unicodedata.category(char) == "Cf" or _VARIATION_SELECTOR.match(char):
            return ""
        return char if char >= " " and self._has(char) else f"[U+{ord(char):04X}]"

    def printable(self, text: str) -> str:
        """A character that no font has stands as its code, so that it is never a silent blank."""
        return "".join(map(self._shown, text))

    def width(self, printable: str) -> float:
        """In ems."""
        return sum(map(self._advance, printable)) / _UNITS

    def subset(self, characters: Iterable[str], name: str) -> io.BytesIO:
        """A TrueType font of these alone, since ReportLab embeds no PostScript outlines."""
        names = {char: f"u{ord(char):04X}" for char in sorted({" ", *characters})}
        glyphs, metrics = {".notdef": TTGlyphPen(None).glyph()}, {".notdef": (_UNITS, 0)}
        for char, glyph_name in names.items():
            self._font_of(char).draw(char, pen := TTGlyphPen(None))
            glyphs[glyph_name] = glyph = pen.glyph()
            left = min((x for x, _ in glyph.coordinates), default=0)
            metrics[glyph_name] = self._advance(char), left
        builder = FontBuilder(_UNITS)
        builder.setupGlyphOrder(list(glyphs))
        builder.setupCharacterMap({ord(char): glyph_name for char, glyph_name in names.items()})
        builder.setupGlyf(glyphs)
        builder.setupHorizontalMetrics(metrics)
        builder.setupHorizontalHeader(ascent=_ASCENT, descent=_DESCENT)
        builder.setupNameTable({"familyName": name, "styleName": "Regular", "psName": name})
        builder.setupOS2(sTypoAscender=_ASCENT, sTypoDescender=_DESCENT, fsType=0)
        builder.setupPost(keepGlyphNames=False)
        builder.save(out := io.BytesIO())
        out.seek(0)
        return out


@contextmanager
def open_typeface() -> Iterator[Typeface]:
    # Unlike `rglob`, this passes over a folder that may not be read, such as a service's home.
    walked = chain.from_iterable(map(os.walk, _font_folders()))
    found = {name.lower(): Path(folder, name) for folder, _, names in walked for name in names}
    paths = [found[name.lower()] for name in _FILE_NAMES if name.lower() in found]
    with ExitStack() as closing:
        yield Typeface(filter(Path.is_file, paths), closing)


def _font_folders() -> list[Path]:
    """Those of the XDG base directories, and macOS's."""
    own = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    folders = [f"{folder}/fonts" for folder in (*shared.split(":"), own)]
    folders += ["/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"]
    # Unlike Path's, this does not fail for a user who has no home.
    return [Path(os.path.expanduser(folder)) for folder in folders]  # noqa: PTH111


def _open_font(path: Path, closing: ExitStack) -> _Font:
    try:
        file = closing.enter_context(path.open("rb"))
        if path.suffix.lower() != ".ttc":
            return _Font(TTFont(file, lazy=True))
        faces = TTCollection(file, lazy=True).fonts
        mainland = (one for one in faces if _MAINLAND.search(one["name"].getBestFullName()))
        return _Font(next(mainland, faces[0]))
    except (OSError, TTLibError) as error:
        raise Unavailable(
            "bad_print_font", "The server's font {name} cannot be read: {cause}",
            name=path.name, cause=str(error),
        ) from None  # fmt: skip
