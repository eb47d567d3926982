"""Turning columns into the network's inputs.

A missing number and an unseen category both become zeros, which stand for the training average.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from . import cells, limits
from .kinds import Kind
from .table import Table

# A value this many spreads outside the bulk of its column is pulled in to that distance.
_FENCE = 10.0
# A gap is worth an input of its own when one row in so many has it.
_RAREST_FLAGGED_GAP = 50


@dataclass(frozen=True)
class NumberColumn:
    """(clip(x, low, high) − centre) / scale, then perhaps a flag that is 1 where x is missing."""

    name: str
    centre: float
    scale: float
    low: float
    high: float
    missing_flag: bool

    @property
    def n_inputs(self) -> int:
        return 1 + self.missing_flag

    def encode(self, table: Table) -> np.ndarray:
        x = table.numbers(table.find(self.name))
        missing = np.isnan(x)
        scaled = np.where(
            missing, 0.0, (np.clip(x, self.low, self.high) - self.centre) / self.scale
        )
        return np.column_stack([scaled, missing][: self.n_inputs])


@dataclass(frozen=True)
class CategoryColumn:
    """For each category, 1 or 0 less its share of the training rows. None stands for missing.

    Of two categories only the first has an input, since the second's would be its negative.
    """

    name: str
    categories: tuple[str | None, ...]
    shares: tuple[float, ...]

    @property
    def n_inputs(self) -> int:
        return 1 if len(self.categories) == 2 else len(self.categories)

    def codes(self, table: Table) -> np.ndarray:
        """Each row's position in `categories`, or −1."""
        known = {_key(category): code for code, category in enumerate(self.categories)}
        values, rows = table.distinct(table.find(self.name))
        return np.array([known.get(_key(value), -1) for value in values], np.intp)[rows]

    def encode(self, table: Table) -> np.ndarray:
        codes = self.codes(table)[:, None]
        centred = (codes == np.arange(self.n_inputs)) - np.array(self.shares[: self.n_inputs])
        return np.where(codes < 0, 0.0, centred)


@dataclass(frozen=True)
class IgnoredColumn:
    name: str
    reason: str


UsedColumn = NumberColumn | CategoryColumn
Column = UsedColumn | IgnoredColumn

CONSTANT = "the same in every row"
EMPTY = "empty"


def used(columns: Sequence[Column]) -> list[UsedColumn]:
    return [column for column in columns if not isinstance(column, IgnoredColumn)]


def encode(columns: Sequence[Column], table: Table) -> np.ndarray:
    blocks = [column.encode(table) for column in used(columns)]
    return np.hstack(blocks)


def fit_columns(table: Table, kinds: Mapping[str, Kind]) -> tuple[Column, ...]:
    """Learn each column's encoding from the rows of `table`."""
    columns: list[Column] = []
    for name in table.names:
        if kinds[name].use == "ignored":
            columns.append(IgnoredColumn(name, kinds[name].note))
        elif kinds[name].use == "number":
            columns.append(_fit_numbers(name, table.numbers(name)))
        else:
            columns.append(_fit_categories(name, table))

    n_inputs = sum(column.n_inputs for column in used(columns))
    if not n_inputs:
        reasons = [
            f"{cells.quoted(c.name)}: {c.reason}" for c in columns if isinstance(c, IgnoredColumn)
        ]
        ways = "--numeric or --categorical" if table.from_file else "the dtype float or category"
        raise ValueError(
            f"No column to learn from ({'; '.join(reasons[:10]) or 'there is only the target'}). "
            f"A column that varies can be kept with {ways}."
        )
    remedy = "Leave out the columns with the most categories."
    limits.require_at_most(limits.INPUTS, n_inputs, "inputs (numbers and categories)", remedy)
    limits.require_at_most(limits.ENCODED_CELLS, n_inputs * len(table), "rows × inputs", remedy)
    return tuple(columns)


def _fit_numbers(name: str, numbers: np.ndarray) -> Column:
    x = np.sort(numbers[~np.isnan(numbers)]) + 0.0
    if not len(x):
        return IgnoredColumn(name, EMPTY)
    n_missing = len(numbers) - len(x)
    missing_flag = n_missing >= 3 and n_missing * _RAREST_FLAGGED_GAP >= len(numbers)
    if x[0] == x[-1]:
        value = float(x[0])
        if missing_flag:  # a tick or a blank
            return NumberColumn(name, value, 1.0, value, value, True)
        return IgnoredColumn(name, CONSTANT)

    # One wild value must not flatten the rest of its column, so the bulk sets the fences.
    tail = max(len(x) // 50, 1) if len(x) >= 10 else 0
    first, last = float(x[tail]), float(x[-1 - tail])
    if first == last:
        first, last = float(x[0]), float(x[-1])
    low = max(first - _FENCE * (last - first), -limits.MAGNITUDE)
    high = min(last + _FENCE * (last - first), limits.MAGNITUDE)
    x = np.clip(x, low, high)

    # Dividing by a power of two is exact, and keeps squares in range near 1e±300.
    exponent = math.frexp(max(-x[0], x[-1]))[1]
    x = np.ldexp(x, -exponent)
    mean = math.fsum(x.tolist()) / len(x)
    deviation = math.sqrt(math.fsum(((x - mean) * (x - mean)).tolist()) / len(x))
    centre, scale = math.ldexp(mean, exponent), math.ldexp(deviation, exponent)
    return NumberColumn(name, centre, scale or math.ulp(0.0), low, high, missing_flag)


def _key(cell: cells.Cell) -> str | None:
    return None if cell is None else cells.category_key(cells.as_text(cell))


def group_spellings(values: Sequence[cells.Cell], rows: np.ndarray) -> dict[str, Counter[str]]:
    """For each category's key, in order, how often each of its spellings occurs."""
    groups: dict[str, Counter[str]] = {}
    for value, count in zip(values, np.bincount(rows).tolist(), strict=True):
        if value is not None:
            text = cells.as_text(value)
            groups.setdefault(cells.category_key(text), Counter())[text] += count
    return dict(sorted(groups.items()))


def commonest(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda text: (-spellings[text], text))


def _fit_categories(name: str, table: Table) -> Column:
    groups = group_spellings(*table.distinct(name)).values()
    what = f"categories in column {cells.quoted(name)}"
    limits.require_at_most(limits.CATEGORIES, len(groups), what, "Group them, or leave it out.")
    counts: dict[str | None, int] = {commonest(group): group.total() for group in groups}
    if n_missing := len(table) - sum(counts.values()):
        counts[None] = n_missing
    if len(counts) < 2:
        return IgnoredColumn(name, CONSTANT if groups else EMPTY)
    return CategoryColumn(name, tuple(counts), tuple(n / len(table) for n in counts.values()))
