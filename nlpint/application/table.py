"""A table of named columns, whether it came from a file, a DataFrame or an array."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from . import cells, limits
from .cells import Cell, quoted

_NOT_PLAIN = {mark: re.compile(rf"[^0-9eE{mark}+\-\n]") for mark in ".,"}
_SURELY_DECIMAL = re.compile(r"\.(?:\d\d?$|\d{4})|(?<!\d)0\.|\d{4}\.", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Table:
    """Each column is a float64 array, NaN where missing, or an object array of cells."""

    names: tuple[str, ...]
    columns: tuple[np.ndarray, ...]
    rows: np.ndarray  # what to call each row in a message
    from_file: bool = False
    # The marks that may be decimal where a column does not show which: see `numbers`.
    decimal: str = "."
    decimal_is_given: bool = False
    missing_words: frozenset[str] = frozenset()
    notices: tuple[str, ...] = ()
    # Columns already parsed. A part of the table inherits them, and so the decimal mark too.
    _parsed: dict[str, np.ndarray] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        limits.check_shape(len(self.rows), len(self.names))
        repeated = [name for name, count in Counter(self.names).items() if count > 1]
        if repeated:
            raise ValueError(f"Two columns are named {quoted(repeated[0])}. Rename one of them.")

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: np.ndarray | slice) -> Self:
        columns = tuple(column[rows] for column in self.columns)
        parsed = {name: numbers[rows] for name, numbers in self._parsed.items()}
        return replace(self, columns=columns, rows=self.rows[rows], _parsed=parsed)

    def without(self, names: Iterable[str]) -> Self:
        gone = set(names)
        kept = tuple(name for name in self.names if name not in gone)
        return replace(self, names=kept, columns=tuple(map(self.column, kept)))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self.names:
            spellings.setdefault(cells.fold(name), []).append(name)
        return spellings

    def column(self, name: str) -> np.ndarray:
        return self.columns[self._positions[name]]

    def find(self, name: str) -> str:
        """The table's own spelling of `name`, which may differ in letter case or spacing."""
        if name in self._positions:
            return name
        matches = self._spellings.get(cells.fold(name), [])
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise ValueError(f"{quoted(name)} could be any of {cells.listed(matches)}.")
        message = f"There is no column {quoted(name)}. The columns are {cells.listed(self.names)}."
        if close := difflib.get_close_matches(name, self.names, n=1, cutoff=0.75):
            message += f" Did you mean {quoted(close[0])}?"
        elif self.from_file and 2 * sum(map(_is_number, self.names)) > len(self.names):
            message += " The table needs a header row that names its columns."
        raise ValueError(message)

    def place(self, name: str, position: int | np.integer) -> str:
        return f"Column {quoted(name)}, row {cells.printable(self.rows[position])}"

    def distinct(self, name: str, keep: Sequence[str] = ()) -> tuple[list[Cell], np.ndarray]:
        """The different tidied cells, None for missing, and each row's place among them.

        Words in `keep` are not taken for missing.
        """
        raw = self.column(name).tolist()
        places: dict[Cell, int] = {}
        codes = {
            cell: places.setdefault(self._tidy(cell, keep), len(places))
            for cell in dict.fromkeys(raw)
        }
        return list(places), np.fromiter(map(codes.__getitem__, raw), np.intp, len(raw))

    def _tidy(self, cell: Cell, keep: Sequence[str]) -> Cell:
        if cell is None or cell != cell:
            return None
        if isinstance(cell, str):
            cell = cells.tidy(cell)
            if cells.is_missing(cell) and cell.lower() not in keep:
                return None
        if self.missing_words and cells.missing_key(cell) in self.missing_words:
            return None
        return cell

    def holds_words(self, name: str) -> np.ndarray:
        """For each row, whether its cell is neither missing nor a number in any notation."""
        if self._plain_numbers(name) is not None:
            return np.zeros(len(self), bool)
        values, codes = self.distinct(name)
        return np.array([isinstance(v, str) and not _is_number(v) for v in values], bool)[codes]

    def numbers(self, name: str) -> np.ndarray:
        """The column as doubles, NaN where missing. Anything doubtful is an error."""
        numbers = self._plain_numbers(name)
        if numbers is None:
            numbers = self._parsed[name] = self._written_numbers(name)
        too_large = np.flatnonzero(np.abs(numbers) > limits.MAGNITUDE)
        if too_large.size:
            raise ValueError(
                f"{self.place(name, too_large[0])}: {quoted(self.column(name)[too_large[0]])} is "
                f"infinite or beyond the limit of {limits.MAGNITUDE:g}. Correct it or clear it."
            )
        return numbers

    def _plain_numbers(self, name: str) -> np.ndarray | None:
        """The quick way, for a column that holds nothing but digits and one kind of mark."""
        if name in self._parsed:
            return self._parsed[name]
        column = self.column(name)
        if self.missing_words:
            return None
        if column.dtype != object:
            return column
        try:
            text = "\n".join(column)
            mark = "," if "," in text else "."
            if _NOT_PLAIN[mark].search(text):
                return None
            text = text.replace(",", ".")
            sure = not self.decimal_is_given and _SURELY_DECIMAL.search(text)
            texts = text.split("\n")
            if len(texts) != len(column) or (self.decimal != mark and "." in text and not sure):
                return None
            self._parsed[name] = np.array([float(cell) if cell else np.nan for cell in texts])
        except (TypeError, ValueError):
            return None
        return self._parsed[name]

    def _written_numbers(self, name: str) -> np.ndarray:
        values, codes = self.distinct(name)
        texts = {i: cells.split_unit(v) for i, v in enumerate(values) if isinstance(v, str)}

        def refuse(index: int, problem: str) -> ValueError:
            place = self.place(name, np.argmax(codes == index))
            return ValueError(f"{place}: {quoted(values[index])} {problem}")

        marks = {i: cells.decimal_marks(text) for i, (text, _) in texts.items()}
        for index, allowed in marks.items():
            if not allowed:
                raise refuse(index, f"is not a number, but the column is numeric. {self._advice}")
        units = Counter(unit for _, unit in texts.values())
        usual_unit = max(units, key=units.__getitem__, default="")
        shown = Counter(allowed for allowed in marks.values() if len(allowed) == 1)
        decimal = self.decimal
        if shown and not self.decimal_is_given:
            decimal = max(shown, key=shown.__getitem__)

        numbers = np.array([v if isinstance(v, float) else np.nan for v in values])
        for index, (text, unit) in texts.items():
            readings = {cells.parse_number(text, mark) for mark in decimal}
            if unit != usual_unit:
                raise refuse(index, "is not in the unit of the other rows. Write them all alike.")
            if None in readings:
                problem = f"does not fit the column's decimal mark, '{decimal}'."
                raise refuse(index, f"{problem} Write all its numbers alike.")
            if len(readings) > 1:
                problem = "is ambiguous: its mark may be decimal or may separate thousands."
                raise refuse(index, f"{problem} Say which: --decimal point or --decimal comma.")
            numbers[index] = readings.pop()
        return numbers[codes]

    @property
    def _advice(self) -> str:
        if self.from_file:
            return (
                "Correct the cell, or name the word with --missing; "
                "if the column holds categories, fit with --categorical."
            )
        return "Correct it or make it NaN; if the column holds categories, fit with that dtype."


def _is_number(text: str) -> bool:
    return bool(cells.decimal_marks(cells.split_unit(text)[0]))
