"""Deciding whether a column holds numbers, categories, or nothing that a classifier can use."""

import re
from typing import Literal, NamedTuple

import numpy as np

from . import cells
from .table import Table

_IDENTIFIER_NAME = re.compile(
    r"(^|.* )(id|uid|uuid|guid|key|index|idx|row|no|nr|number|serial)|id .*|unnamed \d+|"
)
_DATE_NAME = re.compile(r"(^|.* )(date|datetime|timestamp|dob|born)($| .*)")
_PROSE_NAME = re.compile(r"(^|.* )(comment|note|remark|description)s?")
# With fewer rows than this, a column can look like an identifier by chance.
_ENOUGH_ROWS = 20
_FEW_VALUES = 10


class Kind(NamedTuple):
    use: Literal["number", "category", "ignored"]
    note: str = ""


def decide_kind(table: Table, name: str) -> Kind:
    words = table.holds_words(name)
    if not words.any():
        return _kind_of_numbers(table, name)

    values, codes = table.distinct(name)
    counts = np.bincount(codes)
    texts = {cells.as_text(v): int(n) for v, n in zip(values, counts, strict=True) if v is not None}
    present = sum(texts.values())
    example = f"such as {cells.quoted(cells.printable(values[codes[np.argmax(words)]], 24))}"
    if 5 * sum(n for text, n in texts.items() if cells.is_date(text)) >= 4 * present:
        return Kind("ignored", f"dates or times, {example}")

    spoken_name = _spoken(name)
    different = len(set(map(cells.category_key, texts)))
    many = 2 * different > present and (different > _ENOUGH_ROWS or different == present > 7)
    named = different > _ENOUGH_ROWS and 5 * different > present
    if (many or named) and _IDENTIFIER_NAME.fullmatch(spoken_name):
        return Kind("ignored", f"identifiers, {example}")

    n_words, different_words = int(words.sum()), len(np.unique(codes[words]))
    different_numbers = len(texts) - different_words
    rare_words = 10 * n_words < present or (n_words <= 2 and 2 * n_words < present)
    if rare_words or different_numbers > _FEW_VALUES >= different_words:
        table.numbers(name)  # raises, naming the first stray word

    wordy = sum(n * len(text.split()) for text, n in texts.items()) >= 3 * present
    if wordy and (many or _PROSE_NAME.fullmatch(spoken_name)):
        return Kind("ignored", f"free text, {example}")
    if many:
        return Kind("ignored", f"identifiers (few values recur), {example}")
    return Kind("category", f"numbers mixed with words, {example}" if different_numbers else "")


def _kind_of_numbers(table: Table, name: str) -> Kind:
    numbers = table.numbers(name)
    numbers = numbers[~np.isnan(numbers)]
    if len(numbers) < _FEW_VALUES or not np.all(numbers == np.floor(numbers)):
        return Kind("number")
    spoken_name = _spoken(name)
    if _DATE_NAME.fullmatch(spoken_name) and numbers.min() > 10_000:
        return Kind("ignored", "dates, written as numbers")
    if _IDENTIFIER_NAME.fullmatch(spoken_name) and 20 * len(np.unique(numbers)) >= 19 * len(
        numbers
    ):
        return Kind("ignored", "identifiers")
    counts_up = 10 * np.count_nonzero(np.diff(numbers) == 1) >= 9 * len(numbers)
    if counts_up and len(np.unique(numbers)) >= max(_ENOUGH_ROWS, len(numbers) / 4):
        return Kind("ignored", "identifiers (they count the rows)")
    return Kind("number")


def _spoken(name: str) -> str:
    """'PassengerId' and 'passenger_id' as 'passenger id'."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()
