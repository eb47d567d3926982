"""Finding the header and the data among the rows of a file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from . import cells, limits
from .cells import Cell

# A row's number, as a spreadsheet would show it, and its cells.
Row = tuple[int, Sequence[Cell]]

_ROWS_SEARCHED = 200
_TOTALS = ("total", "totals", "grand total", "sum")


def find_table(
    rows: Iterator[Row],
    expected: Sequence[str],
    notices: list[str],
    *,
    ragged: bool,
    keep_empty_rows: bool,
) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    """The column names, the row numbers and the cells. Rows passed over go into `notices`.

    `ragged` says that rows end at their last value, as in a workbook, so any length is right.
    """
    top = list(islice(rows, _ROWS_SEARCHED))
    filled = [row for row in top if not _is_empty(row[1])]
    if not filled:
        raise ValueError("The file is empty.")
    header = filled[_header_position([row for _, row in filled], expected)]
    if header is not filled[0]:
        notices.append(f"The header is row {header[0]}; what stands above it was passed over.")
    names = [_text(cell) for cell in header[1]]
    if not expected and 2 * _count_numbers(names) > len(names):
        notices.append(f"Row {header[0]} was taken as the header, though it looks like data.")

    body: list[Row] = []
    for row in chain(top[top.index(header) + 1 :], rows):
        is_blank_line = not ragged and len(row[1]) < 2 <= len(names)
        if (keep_empty_rows and not is_blank_line) or not _is_empty(row[1]):
            body.append(row)
            limits.check_shape(len(body), len(names))
    n_rows = len(body)
    _drop_footer(body, names, notices)
    if keep_empty_rows and len(body) < n_rows:
        notices.append(f"Passed over {cells.counted(n_rows - len(body), 'row')} below the data.")
    if not body:
        raise ValueError(f"There are no rows of data below the header, row {header[0]}.")

    if ragged:
        names += [""] * (max(len(row) for _, row in body) - len(names))
        limits.check_shape(len(body), len(names))
    grid = np.full((len(body), len(names)), "", object)
    named = max(position + 1 for position, name in enumerate(names) if name)
    for position, (number, values) in enumerate(body):
        if len(values) != len(names):
            short = len(values) < named and not ragged and not _is_empty(values)
            if short or not _is_empty(values[len(names) :]):
                raise ValueError(
                    f"Row {number} has {cells.counted(len(values), 'cell')}, but the header "
                    f"(row {header[0]}) has {named}. Look for a missing or extra separator; "
                    "a value that contains one needs double quotes."
                )
            values = values[: len(names)]
        grid[position, : len(values)] = values

    kept = [j for j, name in enumerate(names) if name or not _is_empty(grid[:, j].tolist())]
    return (
        tuple(names[j] or f"unnamed {j + 1}" for j in kept),
        np.array([number for number, _ in body]),
        grid[:, kept],
    )


def _text(cell: Cell) -> str:
    return "" if cell is None else cells.tidy(cells.as_text(cell))


def _is_empty(row: Sequence[Cell]) -> bool:
    return not any(map(_text, row))


def _count_numbers(row: Sequence[str]) -> int:
    return sum(bool(cells.decimal_marks(text)) for text in row)


def _header_position(top: list[Sequence[Cell]], expected: Sequence[str]) -> int:
    """The first wide row that holds the most expected names, or else the first full row."""
    rows = [[cells.fold(_text(cell)) for cell in row[: limits.COLUMNS + 1]] for row in top]
    counts = [sum(map(bool, row)) for row in rows]
    usual = Counter(counts)
    width = max(usual, key=lambda count: (usual[count] * count, count))
    wide = [i for i, count in enumerate(counts) if 2 * count > width]
    # The corner above a column of row names is often blank.
    full = [i for i in wide if counts[i] + (not rows[i][0]) >= width]
    above = full[0] - 1
    if above in wide and _count_numbers(rows[full[0]]) and not _count_numbers(rows[above]):
        full.insert(0, above)  # a header with a name missing, straight above the numbers
    wanted = set(map(cells.fold, expected))

    def merit(i: int) -> tuple[int, bool]:
        # A word that recurs down its column is a value, whatever was expected.
        found = [
            j
            for j, name in enumerate(rows[i])
            if name in wanted and (i == full[0] or sum(r[j : j + 1] == [name] for r in rows) == 1)
        ]
        is_data = i > full[0] and _count_numbers(rows[i])
        return 0 if is_data and len(found) < 2 else len(found), i in full

    return max((i for i in wide if i <= full[0] + 10), key=merit)


def _drop_footer(body: list[Row], names: list[str], notices: list[str]) -> None:
    """Remove the empty rows, notes and totals that end a table."""
    while body:
        number, row = body[-1]
        texts = [text for text in map(_text, row) if text]
        if texts:
            is_note = len(row) == 1 and len(names) > 2
            is_total = cells.fold(texts[0]).rstrip(":") in _TOTALS and not any(
                texts[0] in earlier for _, earlier in body[:-1]
            )
            if not (is_note or is_total):
                return
            notices.append(f"Row {number} ({cells.quoted(texts[0])}) is not data: passed over.")
        body.pop()
