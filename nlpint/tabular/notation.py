"""How one number or date may be written."""

import re
import unicodedata
from decimal import Decimal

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
_SYMBOL = re.compile(r"([+-]?)([$€£¥₹]) ?(.+)|(.+?) ?([$€£¥₹%])")
_SUFFIX = re.compile(r"(.*\d) ?(°?[^\W\d_]{1,8}[23]?(?:/[^\W\d_]{1,4}[23]?)?|°)")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[+-]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?"
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){{1,2}}|(?:19|20)\d\d-[01]\d"
    rf"|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} (?:\d\d?,? )?\d{{4}})(?:[t, ]+{_TIME})?"
    rf"|{_TIME}",
    re.IGNORECASE,
)


def split_unit(text: str, *, any_unit: bool = False) -> tuple[str, str]:
    """Part a currency or per cent sign, or with `any_unit` one such as kg, from a number."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if match := _SYMBOL.fullmatch(text):
        return (match[1] + match[3], match[2]) if match[2] else (match[4], match[5])
    if any_unit and (match := _SUFFIX.fullmatch(text)):
        return match[1], match[2]
    return text, ""


def parse_number(text: str, decimal: str) -> float | None:
    """The double nearest to `text` when `decimal` is its decimal mark, or None for a word."""
    if _NUMBER[decimal].fullmatch(text):
        return float(text.translate(_TO_PYTHON[decimal]))
    return None


def decimal_marks(text: str) -> str:
    """The decimal marks under which `text` is a number: '', '.', ',' or both."""
    return "".join(mark for mark in ".," if _NUMBER[mark].fullmatch(text))


def is_number(text: str, *, any_unit: bool = False) -> bool:
    return bool(decimal_marks(split_unit(text, any_unit=any_unit)[0]))


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def shift_point(number: float, places: int) -> float:
    """Move the decimal point as a person would: 0.558 gives 55.8, and not 55.800000000000004."""
    return float(Decimal(repr(number)).scaleb(places))
