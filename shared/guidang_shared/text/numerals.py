"""Numbers as dates and document numbers spell them: 28, 二十八, 廿八, 二〇〇六, 二OO六."""

from functools import lru_cache

# Typists without 〇 used whatever looked like it, and so does OCR.
ZEROS = "〇○零OoΟО◯"
_PLAIN, _CAPITAL = "一二三四五六七八九", "壹贰叁肆伍陆柒捌玖"
DIGITS = f"0-9{ZEROS}{_PLAIN}{_CAPITAL}"
NUMERALS = f"{DIGITS}十拾廿卅百千"

_TO_ARABIC = str.maketrans(ZEROS + _PLAIN + _CAPITAL, "0" * len(ZEROS) + "123456789" * 2)
_TO_STANDARD = str.maketrans({"廿": "二十", "卅": "三十"} | dict.fromkeys(ZEROS, "零"))


def read_number(text: str) -> int | None:
    """The value of a short run of `NUMERALS`, or None if it spells no number."""
    return int(text) if text.isdecimal() else _read_chinese(text)


def full_year(digits: str) -> int | None:
    """A year of four digits, or of two where the century is beyond doubt."""
    year = read_number(digits)
    if year is None:
        return None
    if len(digits) == 2:
        return 1900 + year if year >= 49 else 2000 + year if year <= 30 else None
    return year if 1800 <= year < 2100 else None


@lru_cache(maxsize=4096)
def _read_chinese(text: str) -> int | None:
    if (arabic := text.translate(_TO_ARABIC)).isdecimal():
        return int(arabic)
    import cn2an  # A tenth of a second, which most runs never need.

    try:
        return int(cn2an.cn2an(text.translate(_TO_STANDARD), "normal"))
    except (ValueError, KeyError, IndexError):
        return None
