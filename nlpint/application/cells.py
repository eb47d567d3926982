"""What one cell of a table says: nothing, a number, a date or a word."""

import re
import unicodedata
from collections.abc import Sequence

# Text as it was typed, a number that a spreadsheet or an array held as such, or nothing.
Cell = str | float | None

MISSING_WORDS = (
    *("", "na", "n/a", "n.a", "nan", "-nan", "<na>", "nat", "null", "none", "nil", "missing"),
    *("?", "-", "--", "---", "–", "—", "\\n", "#n/a", "#na", "#null!", "#div/0!", "#value!"),
    *("#ref!", "#num!", "#name?"),
)
_MISSING = frozenset(MISSING_WORDS)
# Among labels these are as often a class as a gap.
DOUBTFUL_WORDS = ("none", "nil", "-")

_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\u2060\ufeff"))
_SIGN = r"[+-]?"
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_SPACED = r"[1-9]\d{0,2}(?:[ '’]\d{3})+"
_NUMBER = {
    ".": re.compile(
        rf"{_SIGN}(?:(?:\d+|{_SPACED}|[1-9]\d{{0,2}}(?:,\d\d)*(?:,\d{{3}})+)(?:\.\d*)?|\.\d+)"
        + _EXPONENT
        + rf"|{_SIGN}(?i:inf|infinity)",
        re.ASCII,
    ),
    ",": re.compile(
        rf"{_SIGN}(?:(?:\d+|{_SPACED}|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d+)?|,\d+)"
        + _EXPONENT
        + rf"|{_SIGN}(?i:inf|infinity)",
        re.ASCII,
    ),
}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_ZERO_DECIMALS = re.compile(r"(?<=[0-9])\.0+$")
_UNIT = re.compile(r"([+-]?)([$€£¥₹]) ?(.+)|(.+?) ?([$€£¥₹%])")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[+-]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?"
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){{1,2}}|(?:19|20)\d\d-[01]\d"
    rf"|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} (?:\d\d?,? )?\d{{4}})(?:[t, ]+{_TIME})?"
    rf"|{_TIME}",
    re.IGNORECASE,
)


def tidy(text: str) -> str:
    """`text` without stray spaces or invisible marks, and with its accents composed."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def fold(text: str) -> str:
    """`text` without regard to spacing, letter case or letter width."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def is_missing(text: str) -> bool:
    return text.lower().rstrip(".") in _MISSING


def category_key(text: str) -> str:
    """What the spellings of one category share: 'Red', 'RED' and 'red.', or '2' and '2.0'."""
    return _stem(text).casefold() if ignores_case(text) else _stem(text)


def _stem(text: str) -> str:
    return _ZERO_DECIMALS.sub("", unicodedata.normalize("NFKC", tidy(text)).rstrip("."))


def ignores_case(category: str) -> bool:
    """Codes of one or two letters keep their case, which may be all that tells 'Aa' from 'AA'."""
    letters = _stem(category)
    return len(letters) > 2 or letters.lower() == "no"


def as_text(cell: str | float) -> str:
    if isinstance(cell, str):
        return cell
    return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else repr(cell)


def missing_key(cell: str | float) -> str:
    """How a cell is compared with the user's own words for missing, such as -999."""
    return _stem(as_text(cell)).casefold()


def split_unit(text: str) -> tuple[str, str]:
    """Part a currency or per cent sign from what may be a number."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if match := _UNIT.fullmatch(text):
        return (match[1] + match[3], match[2]) if match[2] else (match[4], match[5])
    return text, ""


def parse_number(text: str, decimal: str) -> float | None:
    """The double nearest to `text` when `decimal` is its decimal mark, or None for a word."""
    if _NUMBER[decimal].fullmatch(text):
        return float(text.translate(_TO_PYTHON[decimal]))
    return None


def decimal_marks(text: str) -> str:
    """The decimal marks under which `text` is a number: '', '.', ',' or both."""
    return "".join(mark for mark in ".," if _NUMBER[mark].fullmatch(text))


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def printable(text: object, width: int = 60) -> str:
    """A user's text made safe for a terminal, and cut to `width`."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text)[: width + 1])
    return shown if len(shown) <= width else shown[: width - 3] + "..."


def quoted(text: object) -> str:
    return f"'{printable(text)}'"


def listed(items: Sequence[object], most: int = 30) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quoted, items[:most])) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
