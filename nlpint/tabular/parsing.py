"""Reading a column as numbers or as categories, and guessing which a column of text is."""

from collections import Counter
from contextlib import suppress
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.arrays import Array
from ..support.wording import quoted
from . import limits, notation, spelling
from .columns import Categories, Columns, Numbers, Text, Unusable
from .screening import reason_against_words

UNCOMPUTED = "=\u2060formula"  # stands for a workbook's formula that has no stored value
FEW_VALUES = 10
_TRUTHS = {"true": "1", "false": "0"}
# Numbers with no thousands in them, for each decimal mark; and those whose mark must be decimal.
_PLAIN = {mark: rf"^-?\d+([{mark}]\d+)?([eE][+-]?\d+)?$" for mark in ".,"}
_SURELY_DECIMAL = r"[.,](\d\d?$|\d{4})|^-?0[.,]|\d{4}[.,]"


def _distinct(table: Columns, name: str, cells: pa.ChunkedArray) -> Categories:
    """Tidy each different cell. Only what the user has named as missing is taken for it."""
    encoded = cells.combine_chunks().dictionary_encode()
    written = encoded.dictionary.to_pylist()
    if UNCOMPUTED in written:
        raise ValueError(
            f"Column {quoted(name)} holds formulas whose values are not stored in the file. "
            "Open the workbook in a spreadsheet program, and save it."
        )
    named = set(map(spelling.missing_key, table.dialect.rules.missing))
    places: dict[str, int] = {}
    codes = [
        -1
        if not word or (named and spelling.missing_key(word) in named)
        else places.setdefault(word, len(places))
        for word in map(spelling.tidy, written)
    ]
    return Categories(tuple(places), np.array(codes, np.int64)[encoded.indices.to_numpy()])


def _without(column: Categories, gone: set[str]) -> Categories:
    places = {word: k for k, word in enumerate(w for w in column.words if w not in gone)}
    return Categories(tuple(places), column.spread([places.get(w, -1) for w in column.words], -1))


def words_as_written(table: Columns, name: str) -> Categories:
    """The column as categories, with every word kept."""
    column = table.by_name[name]
    if isinstance(column, Text):
        return _distinct(table, name, column.cells)
    if isinstance(column, Unusable):
        raise ValueError(f"Column {quoted(name)} holds {column.reason}, and not categories.")
    return column.as_categories() if isinstance(column, Numbers) else column


def as_categories(table: Columns, name: str, *, labels: bool = False) -> Categories:
    """The column as categories, with the words that mean nothing taken for missing.

    A word such as NA or None is kept if it is frequent. Unless these are `labels`, it is kept too
    if that tells it from another kind of gap.
    """
    column = words_as_written(table, name)
    if not isinstance(table.by_name[name], Text):
        return column
    counts, spared = (
        column.counts(),
        set(map(spelling.missing_key, table.dialect.rules.not_missing)),
    )
    gaps = {word for word in counts if spelling.is_missing(word)}
    kept = {word for word in gaps if spelling.missing_key(word) in spared}
    others = counts.keys() - gaps
    if gaps and not (others and all(map(notation.is_number, others))):
        several = len(gaps) + bool(np.any(column.codes < 0)) > 1
        for word in filter(spelling.is_doubtful, gaps):
            frequent = counts[word] >= max(2, len(table) / 20)
            if frequent or (not labels and (several or word.lower() in ("none", "nil", "-"))):
                kept.add(word)
    return _without(column, gaps - kept)


def _cast(cells: pa.ChunkedArray) -> Array:
    """Parse numbers with decimal points to the nearest double; empty cells become NaN."""
    empty = pc.equal(pc.binary_length(cells), 0)
    if pc.any(empty).as_py():
        cells = pc.if_else(empty, None, cells)
    return np.require(cells.cast(pa.float64()).to_numpy(), requirements="W")


class _Survey:
    """A column of text: the plain numbers, which Arrow parses, and the cells that are left."""

    def __init__(self, table: Columns, name: str, column: Text) -> None:
        self.table, self.name, self.column = table, name, column
        dialect = table.dialect
        self.known_mark = dialect.rules.decimal or dialect.shown_decimals.get(name)
        self.values = np.full(len(table), np.nan) if column.stored is None else column.stored.copy()
        self.shown: Counter[str] = Counter()
        self.plain_mark: str | None = None
        self._gaps_are_known = False
        self._parse_plain_numbers()
        self.rest = np.flatnonzero([] if self._gaps_are_known else np.isnan(self.values))
        for word in dialect.rules.missing:
            self.values[self.values == notation.parse_number(word, ".")] = np.nan

    def _parse_plain_numbers(self) -> None:
        cells, likely = self.column.cells, self.known_mark or self.table.dialect.likely_decimal
        if self.column.stored is not None:
            return
        if likely == ".":
            with suppress(pa.ArrowInvalid):
                _cast(cells[:100])  # a cast that fails is slow to say so
                self.values, self._gaps_are_known = _cast(cells), True
                return
        for mark in self.known_mark or ".,":
            plain = pc.match_substring_regex(cells, _PLAIN[mark])
            numbers = cells.filter(plain)
            self.shown[mark] = (
                pc.sum(pc.match_substring_regex(numbers, _SURELY_DECIMAL)).as_py() or 0
            )
            if self.shown[mark] or mark == likely:
                break
        else:  # no mark is in evidence: only whole numbers are safe
            plain = pc.match_substring_regex(cells, r"^-?\d+$")
            numbers = cells.filter(plain)
        parsed = pc.replace_substring(numbers, ",", ".").cast(pa.float64())
        self.values[plain.to_numpy()] = parsed.to_numpy()
        self.plain_mark = mark if pc.any(pc.match_substring(numbers, mark)).as_py() else None

    @cached_property
    def left(self) -> Categories:
        """The cells at `rest`, without the gaps."""
        cells = _distinct(self.table, self.name, self._cells_left())
        return _without(cells, set(filter(spelling.is_missing, cells.words)))

    def _cells_left(self) -> pa.ChunkedArray:
        return self.column.cells.take(self.rest) if len(self.rest) else self.column.cells[:0]

    @cached_property
    def words(self) -> dict[str, int]:
        """How often each cell that is no number occurs."""
        return {w: n for w, n in self.left.counts().items() if not notation.is_number(w)}

    def has_units(self) -> bool:
        """Whether the words are measurements such as 56 kg, rather than codes such as 2B."""
        if not all(notation.is_number(word, any_unit=True) for word in self.words):
            return False
        numbers, units = zip(
            *(notation.split_unit(w, any_unit=True) for w in self.words), strict=True
        )
        mostly = 2 * sum(self.words.values()) > len(self.table) - np.count_nonzero(
            self.left.codes < 0
        )
        many = len(set(numbers)) > FEW_VALUES
        return bool(mostly) and (
            len(set(units)) == 1 < len(numbers) or (many and len(set(units)) <= 3)
        )

    def numbers(self) -> Numbers:
        """Anything doubtful is an error."""
        table, dialect = self.table, self.table.dialect
        parts = [notation.split_unit(word, any_unit=True) for word in self.left.words]
        marks = [notation.decimal_marks(number) for number, _ in parts]

        def refuse(index: int, problem: str) -> ValueError:
            place = table.place(self.name, self.rest[np.argmax(self.left.codes == index)])
            return ValueError(f"{place}: {quoted(self.left.words[index])} {problem}")

        if "" in marks:
            raise refuse(
                marks.index(""),
                f"is not a number, but the column is numeric. Correct the cell, or name the word "
                f"with {dialect.remedies.missing}; if the column holds categories, fit with "
                f"{dialect.remedies.categorical}.",
            )
        shown = +self.shown + Counter(each for each in marks if len(each) == 1)
        decimal = self.known_mark or max(shown, key=shown.__getitem__, default="")
        if decimal:
            dialect.shown_decimals[self.name] = decimal
            if self.plain_mark not in (None, decimal):
                return _Survey(table, self.name, self.column).numbers()
        unit = self._unit([unit for _, unit in parts])

        parsed = []
        for index, (number, own_unit) in enumerate(parts):
            readings = {notation.parse_number(number, m) for m in decimal or dialect.likely_decimal}
            if own_unit != unit:
                raise refuse(index, "is not in the unit of the other rows. Write them all alike.")
            if None in readings:
                problem = f"does not fit the column's decimal mark, '{decimal}'."
                raise refuse(index, f"{problem} Write all its numbers alike.")
            if len(readings) > 1:
                problem = "is ambiguous: its mark may be decimal or may separate thousands."
                raise refuse(index, f"{problem} Say which: {dialect.remedies.decimal}.")
            parsed.append(readings.pop())
        self.values[self.rest] = self.left.spread(parsed, np.nan)
        return Numbers(self.values, unit)

    def _unit(self, written: list[str]) -> str:
        """The commonest unit, which the numbers that are already parsed must have too."""
        if self.column.stored is None and not any(written):
            return ""
        parsed = np.flatnonzero(~np.isnan(self.values))
        signed = np.zeros(len(parsed), bool)
        if self.column.stored is not None:
            signed = pc.ends_with(self.column.cells.take(parsed), "%").to_numpy()
        units = Counter({"": int(np.count_nonzero(~signed)), "%": int(np.count_nonzero(signed))})
        for unit, count in zip(written, self.left.counts().values(), strict=True):
            units[unit] += count
        unit = max(units, key=units.__getitem__)
        if self.column.stored is not None and unit in "$€£¥₹" and not signed.any():
            return unit  # a spreadsheet turns what it can of "$5" into plain numbers
        if len(odd := parsed[np.where(signed, "%", "") != unit]):
            raise ValueError(
                f"{self.table.place(self.name, odd[0])}: {quoted(self.column.cells[odd[0]])} is "
                "not in the unit of the other rows. Write them all alike."
            )
        return unit


def _check_range(table: Columns, name: str, values: Array) -> None:
    if (
        max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        > limits.MAGNITUDE
    ):
        large = np.flatnonzero(np.abs(values) > limits.MAGNITUDE)
        column = table.by_name[name]
        cell = column.cells[large[0]] if isinstance(column, Text) else values[large[0]]
        raise ValueError(
            f"{table.place(name, large[0])}: {quoted(cell)} is infinite or beyond the limit of "
            f"{limits.MAGNITUDE:g}. Correct it or clear it."
        )


def as_numbers(table: Columns, name: str) -> Numbers:
    """The column as numbers; true and false are 1 and 0."""
    column = table.by_name[name]
    if isinstance(column, Unusable):
        raise ValueError(f"Column {quoted(name)} holds {column.reason}, and not numbers.")
    if isinstance(column, Categories):
        column = Text.of(column.spread(column.words, "").tolist())
    if isinstance(column, Text):
        survey = _Survey(table, name, column)
        if survey.words and all(word.lower() in _TRUTHS for word in survey.words):
            digits = [_TRUTHS.get(cell.strip().lower(), cell) for cell in column.cells.to_pylist()]
            survey = _Survey(table, name, Text.of(digits))
        column = survey.numbers()
    _check_range(table, name, column.values)
    return column


def typed(table: Columns, name: str, *, strict: bool = True) -> Numbers | Categories | Unusable:
    """Guess what a column of text is. Any other column is taken at its word.

    Numbers with a stray word among them are an error if `strict`, and otherwise categories.
    """
    column = table.by_name[name]
    if isinstance(column, Text):
        survey = _Survey(table, name, column)
        if survey.words and not survey.has_units():
            words = as_categories(table, name)
            if not (strict and _has_stray_words(survey)) or reason_against_words(name, words, True):
                return words
        column = survey.numbers()
    if isinstance(column, Numbers):
        _check_range(table, name, column.values)
    return column


def _has_stray_words(survey: _Survey) -> bool:
    n_words, parsed = sum(survey.words.values()), survey.values[~np.isnan(survey.values)]
    present = len(parsed) + np.count_nonzero(survey.left.codes >= 0)
    different_numbers = len(np.unique(parsed)) + len(survey.left.words) - len(survey.words)
    rare = 10 * n_words < present or (n_words <= 2 and 2 * n_words < present)
    return bool(rare or different_numbers > FEW_VALUES >= len(survey.words))
