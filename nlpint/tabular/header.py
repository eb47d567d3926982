"""Finding the header among the first rows of a file."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from . import limits
from .notation import is_number, parse_number
from .rules import Remedies
from .spelling import is_missing, name_key

Row = list[str]


class Header(NamedTuple):
    names: list[str]
    """Empty where a column has none."""
    number: int
    """Its row, or 0 if there is none."""
    skip: int
    """The rows before the data."""
    repeats: list[Row]
    """The header and its units as they were written: joined logs have them again."""
    doubt: str = ""
    """What to say if it looks like data."""


def first_row_of_data(top: list[Row], ragged: bool) -> Header:
    """The start of a table without a header. Its columns are named 1, 2, …"""
    filled = {k: row for k, row in enumerate(top) if any(row) and not is_comment(row)}
    if not filled:
        raise ValueError("The file is empty.")
    width = max(map(len, filled.values())) if ragged else _usual(map(len, filled.values()))
    first = next(k for k, row in filled.items() if 2 * len(row) > width)
    return Header([str(j + 1) for j in range(width)], 0, first, [])


def find_header(
    top: list[Row], expected: Sequence[str], ragged: bool, remedies: Remedies, notices: list[str]
) -> Header:
    """`ragged` says that rows end at their last value, as in a workbook."""
    filled = [k for k, row in enumerate(top) if any(row)]
    if not filled:
        raise ValueError("The file is empty.")
    rows = [top[k] for k in filled]
    position = _position(rows, expected)
    number, written = filled[position] + 1, rows[position]
    if position:
        notices.append(f"The header is row {number}; what stands above it was passed over.")
    below = [row for row in rows[position + 1 :] if row != written and not is_comment(row)]
    names, header = list(written), Header([], number, number, [written])

    width = _usual(map(len, below)) if below else len(names)
    if names[0] == "#" and len(names) == width + 1:
        del names[0]
    elif names[0].startswith("# ") and not names[0].lower().startswith("# of "):
        names[0] = names[0][2:]
    if ragged:
        names += [""] * (max(map(len, below), default=0) - len(names))
    elif width == len(names) + 1 and _has_row_names(below, width):
        names.insert(0, "row names")
        notices.append("The header is one cell short, as R writes it: the rows start with names.")

    if len(below) > 1 and _holds_units(below[0], below[1:]):
        header = header._replace(skip=top.index(below[0], number) + 1, repeats=[written, below[0]])
        notices.append(f"Row {header.skip} holds units, and not data: passed over.")
    elif _looks_like_data(names, below, expected):
        header = header._replace(
            doubt=f"Row {number} looks like data, and not like a header. If the table has none, "
            f"give {remedies.no_header}, which names the columns 1, 2, …; if that row does name "
            f"them, give {remedies.header}."
        )
    return header._replace(names=names)


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].startswith("# ") and not any(row[1:])


def _usual(counts: "map[int] | list[int]") -> int:
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count] * count, count))


def _column(rows: list[Row], j: int) -> list[str]:
    return [row[j] for row in rows if j < len(row) and not is_missing(row[j])]


def _is_numeric(cells: list[str]) -> bool:
    return 2 * sum(is_number(cell, any_unit=True) for cell in cells[:20]) > len(cells[:20])


def _has_row_names(rows: list[Row], width: int) -> bool:
    first = [row[0] for row in rows]
    return len(set(first)) == len(first) > 1 and bool(_column(rows, width - 1))


def _holds_units(row: Row, below: list[Row]) -> bool:
    """No cell is a number or recurs down its column, and some word stands over numbers."""
    said = {j: cell for j, cell in enumerate(row) if not is_missing(cell)}
    if not said:  # a dash stands for "no unit", unless dashes are this table's gaps
        return "-" in row and not any("-" in other for other in below)
    columns = {j: _column(below, j) for j in said}
    if any(is_number(cell, any_unit=True) and cell != "1/s" for cell in said.values()):
        return False
    if any(cell in columns[j] or len(cell) > 20 for j, cell in said.items()):
        return False
    return any(map(_is_numeric, columns.values()))


def _looks_like_data(names: Row, below: list[Row], expected: Sequence[str]) -> bool:
    columns = [_column(below, j) for j in range(len(names))]
    recurring = [name in column for name, column in zip(names, columns, strict=True)]
    wanted = set(map(name_key, expected))
    for name, recurs in zip(names, recurring, strict=True):
        if name_key(name) in wanted and not recurs and not is_number(name):
            return False
    numeric = [n for n, cells in zip(names, columns, strict=True) if _is_numeric(cells)]
    numbers = [parse_number(name, ".") for name in numeric if not is_missing(name)]
    if not numbers:
        return 2 * sum(recurring) > len(names)
    if not all(is_number(name) or is_missing(name) for name in numeric):
        return False
    # Years, wavelengths and 0, 1, 2, … are names, and rise.
    return len(numbers) < 3 or not all((a or 0) < (b or 0) for a, b in pairwise(numbers))


def _position(top: list[Row], expected: Sequence[str]) -> int:
    """The first wide row that holds the most expected names, or else the first full row."""
    rows = [[name_key(cell) for cell in row[: limits.COLUMNS + 1]] for row in top]
    counts = [sum(map(bool, row)) for row in rows]
    numbers = [sum(map(is_number, row)) for row in rows[:40]] + [0] * len(rows)
    width = _usual(counts)
    wide = [i for i, count in enumerate(counts) if 2 * count > width or count == width - 1 > 0]
    # The corner above a column of row names is often blank.
    full = [i for i in wide if counts[i] + (not rows[i][0]) >= width]
    first, above = full[0], full[0] - 1
    recurs = any(cell in _column(rows[first + 1 :], j) for j, cell in enumerate(rows[first]))
    recurs &= rows[first] not in rows[first + 1 :]
    if above in wide and (numbers[first] or recurs) and not numbers[above]:
        full.insert(0, above)  # a header with a name missing, straight above the data
    wanted = set(map(name_key, expected))

    def merit(i: int) -> tuple[int, bool]:
        # A word that recurs down its column is a value, whatever was expected.
        found = [
            j
            for j, name in enumerate(rows[i])
            if name in wanted and (i == full[0] or sum(r[j : j + 1] == [name] for r in rows) == 1)
        ]
        is_data = i > full[0] and numbers[i]
        return 0 if is_data and len(found) < 2 else len(found), i in full

    return max((i for i in wide if i <= full[0] + 10), key=merit)
