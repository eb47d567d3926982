"""Rows of cells, as text files and workbooks both deliver them: a block at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from .columns import Rows, Text
from .spelling import tidy

TOP_ROWS = 200


@dataclass(frozen=True, eq=False)
class Block:
    numbers: np.ndarray
    """Each row's number, as a spreadsheet would show it."""
    counts: np.ndarray
    """How many cells each row had, before it was cut or padded to the table's width."""
    columns: list[Text]

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> Self:
        return cls(
            np.concatenate([block.numbers for block in blocks]),
            np.concatenate([block.counts for block in blocks]),
            [Text.joined(parts) for parts in zip(*(b.columns for b in blocks), strict=True)],
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Rows) -> "Block":
        return Block(self.numbers[rows], self.counts[rows], [c.take(rows) for c in self.columns])

    def without(self, unwanted: np.ndarray) -> "Block":
        return self.take(np.flatnonzero(~unwanted)) if unwanted.any() else self

    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(map(tidy, c.cells.to_pylist()) for c in self.columns), strict=True))


class Source(Protocol):
    separator: str
    """Empty for a workbook, whose rows end at their last value."""
    top: list[list[str]]
    """The first rows, tidied."""

    def blocks(self, skip: int, width: int) -> Iterator[Block]:
        """Every row after the first `skip`."""
