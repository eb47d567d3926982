"""Telling the rows of data from what stands between and below them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from ..support.wording import counted, quoted
from .blocks import Block
from .header import Header
from .spelling import fold

_TOTALS = ("total", "totals", "grand total", "sum")
_FOOTER_ROWS = 200  # held back from each block, in case it is the last
_SPACES = " \t\n\0\u00a0\u200b\u202f\u3000\ufeff"


def _rows_equal(block: Block, cells: Sequence[str], first: int = 0) -> np.ndarray:
    """Which rows hold just these cells, from column `first` on."""
    places = np.arange(len(block))
    for j, column in enumerate(block.columns[first:], first):
        if not len(places):
            break
        texts = column.cells if len(places) == len(block) else column.cells.take(places)
        same = pc.equal(pc.utf8_trim(texts, _SPACES), cells[j] if j < len(cells) else "")
        places = places[same.to_numpy()]
    return np.bincount(places, minlength=len(block)) > 0


class Body:
    """The data below a header. What is passed over goes into `notices`, at the end."""

    def __init__(
        self, header: Header, ragged: bool, keep_empty_rows: bool, notices: list[str]
    ) -> None:
        self._header, self._ragged, self._notices = header, ragged, notices
        self._keep_empty_rows = keep_empty_rows
        self._width = len(header.names)
        self._named = max((j + 1 for j, name in enumerate(header.names) if name), default=0)
        self._passed_over: dict[str, list[int]] = {}

    def blocks(self, blocks: Iterator[Block]) -> Iterator[Block]:
        tail, n_rows = None, 0
        for block in map(self._without_interruptions, blocks):
            block = block if tail is None else Block.joined([tail, block])
            filled = np.flatnonzero(~self._empty(block))
            cut = int(filled[-_FOOTER_ROWS]) if len(filled) >= _FOOTER_ROWS else 0
            tail = block.take(slice(cut, None))
            if cut:
                n_rows += cut
                yield self._checked(block.take(slice(cut)))
        tail = tail and self._without_footer(tail)
        if tail:
            yield self._checked(tail)
        elif not n_rows:
            raise ValueError(f"There are no rows of data below row {self._header.skip}.")
        for what, rows in self._passed_over.items():
            more = f" and {counted(len(rows) - 1, 'later row')}" if len(rows) > 1 else ""
            self._notices.append(f"Row {rows[0]}{more}: {what}, passed over.")

    def _empty(self, block: Block) -> np.ndarray:
        return _rows_equal(block, []) & (block.counts <= self._width)

    def _without_interruptions(self, block: Block) -> Block:
        comments = pc.starts_with(block.columns[0].cells, "#").to_numpy()
        if comments.any():
            spaced = pc.starts_with(block.columns[0].cells, "# ").to_numpy()
            comments &= (block.counts != self._width) | (spaced & _rows_equal(block, [], 1))
        repeats = np.zeros(len(block), bool)
        for row in self._header.repeats:
            repeats |= _rows_equal(block, row)
        for what, mask in [("a comment", comments & ~repeats), ("the header again", repeats)]:
            if mask.any():
                self._passed_over.setdefault(what, []).extend(block.numbers[mask].tolist())
        unwanted = self._empty(block)
        if self._keep_empty_rows:  # a blank line is no row, but a row of empty cells is one
            unwanted &= (block.counts < 2) & (self._width >= 2)
        return block.without(unwanted | comments | repeats)

    def _checked(self, block: Block) -> Block:
        short = (block.counts < self._named) & ~self._empty(block)
        if len(odd := np.flatnonzero(short | (block.counts > self._width))):
            expected = f"the header (row {self._header.number}) has" * bool(self._header.number)
            raise ValueError(
                f"Row {block.numbers[odd[0]]} has {counted(block.counts[odd[0]], 'cell')}, but "
                f"{expected or 'the other rows have'} {self._named}. Look for a missing or extra "
                "separator; a value that contains one needs double quotes."
            )
        return block

    def _without_footer(self, block: Block) -> Block:
        """Remove the empty rows, notes and totals that end a table, and a line cut short."""
        rows: list[int] = []
        empty, end = self._empty(block), len(block)
        firsts = [next(filter(None, row), "") for row in block.without(empty).rows()]
        while end:
            if not empty[end - 1]:
                cells, first = block.take(slice(end - 1, end)).rows()[0], firsts.pop()
                alone = cells[0] and not any(cells[1:]) and self._width > 2
                is_note = alone and (self._ragged or block.counts[end - 1] == 1)
                is_total = fold(first).rstrip(":") in _TOTALS and first not in firsts
                is_cut = not rows and block.counts[end - 1] < self._named and len(firsts) > 1
                if not (is_note or is_total or is_cut):
                    break
                rows.append(block.numbers[end - 1])
                what = "is not data" if is_note or is_total else "is cut short"
                self._notices.append(f"Row {rows[-1]} ({quoted(first)}) {what}: passed over.")
            end -= 1
        if self._keep_empty_rows and len(block) - end > len(rows):
            count = counted(len(block) - end - len(rows), "empty row")
            self._notices.append(f"Passed over {count} below the data.")
        return block.take(slice(end))
