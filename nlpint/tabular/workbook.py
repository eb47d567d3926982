"""An xlsx workbook, read as a spreadsheet program shows it."""

import math
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import numpy as np
import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from ..support.filters import one_at_a_time
from ..support.wording import listed, printable, quoted
from .blocks import TOP_ROWS, Block
from .columns import Text
from .notation import shift_point
from .parsing import UNCOMPUTED
from .rules import Remedies, Rules
from .spelling import fold, name_key, number_as_text, tidy

Cell = tuple[str, float]  # what it shows, and its number or NaN
_EMPTY: Cell = ("", math.nan)
_CELLS_IN_A_BLOCK = 200_000
# openpyxl shows neither of these when it streams a sheet.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_LITERAL = re.compile(r'"[^"]*"|\\.')


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # a damaged archive fails in a dozen ways
        raise ValueError(
            f"The file is damaged or is not an xlsx workbook ({printable(error)}). "
            "Save it again as .xlsx or CSV."
        ) from None


class Workbook:
    separator = ""

    def __init__(
        self,
        file: IO[bytes],
        rules: Rules,
        usual_sheet: str | None,
        expected: Sequence[str],
        remedies: Remedies,
        notices: list[str],
    ) -> None:
        self._per_cents_as_shown = rules.per_cents == "shown"
        with _explaining_damage():
            self._archive = zipfile.ZipFile(file)
            strict = b"purl.oclc.org/ooxml" in self._archive.read("_rels/.rels")
        if strict:
            raise ValueError(
                "This workbook is in the Strict Open XML format. Save it as an ordinary Excel "
                "workbook (.xlsx), or as CSV."
            )
        with _explaining_damage():
            with one_at_a_time(), warnings.catch_warnings(action="ignore"):  # about styles
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            pages = {page.title: page for page in book.worksheets}
            merits = {title: _merit(page, expected) for title, page in pages.items()}
            title = max(merits, key=merits.__getitem__)
        named = [each for each in pages if fold(each) == fold(rules.sheet or usual_sheet or "")]
        if rules.sheet is not None and not named:
            raise ValueError(f"No sheet {quoted(rules.sheet)}. There are {listed(list(pages))}.")
        if not named and sum(map(any, merits.values())) > 1:
            notices.append(
                f"Of the sheets {listed(list(pages))}, {quoted(title)} was read. "
                f"{remedies.sheet} chooses another."
            )
        self._page = pages[named[0] if named else title]
        with _explaining_damage():
            self._merged, self._uncomputed = self._scan()
        self.top = [[tidy(text) for text, _ in row] for row in islice(self._rows(True), TOP_ROWS)]

    def _scan(self) -> tuple[dict[int, list[tuple[int, ...]]], dict[int, list[int]]]:
        """Return, by row, the merged ranges that start there and the formulas with no value."""
        merged: dict[int, list[tuple[int, ...]]] = {}
        uncomputed: dict[int, list[int]] = {}
        with self._archive.open(self._page._worksheet_path) as sheet:
            overlap = b""
            while chunk := sheet.read(1 << 22):
                text, overlap = overlap + chunk, chunk[-10_000:]
                for reference in _MERGED.findall(text) if b"mergeCell" in text else ():
                    left, top, right, bottom = range_boundaries(reference.decode())
                    merged.setdefault(top, []).append((left, right, bottom))
                for reference in _UNCOMPUTED.findall(text) if b"<f" in text else ():
                    row, column = coordinate_to_tuple(reference.decode())
                    uncomputed.setdefault(row, []).append(column)
        return merged, uncomputed

    def _cell(self, cell: Any) -> Cell:
        value = cell.value
        if value is None:
            return _EMPTY
        if isinstance(value, bool) or not isinstance(value, int | float):
            return unescape(str(value)), math.nan
        if self._per_cents_as_shown and "%" in _LITERAL.sub("", cell.number_format):
            value = shift_point(float(value), 2)
            return f"{number_as_text(value)}%", value
        return number_as_text(float(value)), float(value)

    def _rows(self, for_the_header: bool) -> Iterator[list[Cell]]:
        """A title that is merged across the table must not pass for a header."""
        spans: list[tuple[int, int, int, Cell]] = []
        with _explaining_damage():
            for number, cells in enumerate(self._page.iter_rows(), 1):
                row = [self._cell(cell) for cell in cells]
                for column in self._uncomputed.get(number, ()):
                    row[column - 1] = UNCOMPUTED, math.nan
                alone = sum(cell is not _EMPTY for cell in row) < 2
                for left, right, bottom in self._merged.get(number, ()):
                    if left <= len(row):
                        narrow = alone or for_the_header
                        spans.append((left, left if narrow else right, bottom, row[left - 1]))
                spans = [span for span in spans if span[2] >= number]
                for left, right, _, cell in spans:
                    row += [_EMPTY] * (right - len(row))
                    row[left - 1 : right] = [cell] * (right - left + 1)
                while row and not row[-1][0]:
                    row.pop()
                yield row

    def blocks(self, skip: int, width: int) -> Iterator[Block]:
        waiting: list[tuple[int, list[Cell]]] = []
        last = skip
        for number, row in islice(enumerate(self._rows(False), 1), skip, None):
            if row:  # empty rows wait for a full one: a sheet may end in a million of them
                waiting += [(gap, []) for gap in range(last + 1, number)] + [(number, row)]
                last = number
            if len(waiting) * width > _CELLS_IN_A_BLOCK:
                yield _block(waiting, width)
                waiting = []
        if waiting:
            yield _block(waiting, width)


def _block(rows: list[tuple[int, list[Cell]]], width: int) -> Block:
    padded = [row[:width] + [_EMPTY] * (width - len(row)) for _, row in rows]
    columns = [Text.of(*zip(*cells, strict=True)) for cells in zip(*padded, strict=True)]
    return Block(np.array([number for number, _ in rows]), np.full(len(rows), width), columns)


def _merit(page: Any, expected: Sequence[str]) -> tuple[bool, ...]:
    """Whether a sheet is a visible table, names an expected column, and holds anything."""
    page.reset_dimensions()  # some writers record a wrong size
    rows = [
        [value for value in row if value is not None]
        for row in page.iter_rows(max_row=TOP_ROWS, values_only=True)
    ]
    words = {name_key(value) for row in rows for value in row if isinstance(value, str)}
    is_table = page.sheet_state == "visible" and sum(len(row) > 1 for row in rows) > 2
    return is_table, not words.isdisjoint(map(name_key, expected)), any(rows)
