"""Separated text. Arrow splits the cells; Python's `csv` takes over for a ragged stretch."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from math import inf
from typing import IO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..support.wording import quoted
from .blocks import TOP_ROWS, Block
from .columns import Text
from .rules import Remedies
from .spelling import name_key, tidy

# In order of preference: commas also occur inside numbers and text.
_SEPARATORS = "\t;|,"
_UNICODE = [
    "ascii",
    "utf_8",
    "utf_16",
    "utf_16_le",
    "utf_16_be",
    "utf_32",
    "utf_32_le",
    "utf_32_be",
]
BLOCK_SIZE = 4_000_000
csv.field_size_limit(2**31 - 1)


def _sample(file: IO[bytes]) -> bytes:
    """The first stretch of the file that is not plain ASCII, ending on a whole character."""
    while stretch := file.read(BLOCK_SIZE):
        while stretch[-1] >= 0x80 and (more := file.read(4)):
            stretch += more
        if not stretch.isascii():
            return stretch
    file.seek(0)
    return file.read(BLOCK_SIZE)


def _plausibility(match: charset_normalizer.CharsetMatch) -> tuple[bool, bool]:
    """A table has lines, and other text is not valid UTF-8 by chance."""
    return "\n" in str(match), match.encoding == "utf_8" and match.multi_byte_usage > 0


def detect_encoding(file: IO[bytes], otherwise: str, remedies: Remedies) -> str:
    """Left to choose among all encodings, the library takes Spanish for Central European."""
    # It judges prose, and would find a table of °C or € too messy to be text at all.
    matches = charset_normalizer.from_bytes(
        _sample(file),
        cp_isolation=[*_UNICODE, otherwise],
        threshold=inf,
        preemptive_behaviour=False,
    )
    match = max(matches, key=_plausibility, default=None)
    if match is None:
        raise ValueError(
            f"The file is not text in Unicode or {otherwise}, nor an xlsx workbook. Save it as "
            f"CSV in UTF-8, or name its encoding with {remedies.encoding}."
        )
    return match.encoding


class TextFile:
    def __init__(
        self, file: IO[bytes], encoding: str, expected: Iterable[str], remedies: Remedies
    ) -> None:
        try:
            codecs.lookup(encoding)
            self._text = io.TextIOWrapper(file, encoding)
        except LookupError:
            raise ValueError(f"There is no text encoding {quoted(encoding)}.") from None
        self._encoding, self._remedies = encoding, remedies
        with self._from_the_start():
            lines = list(islice(self._lines(), 10 * TOP_ROWS))
        start = "".join(lines)[:4096]
        if 50 * len(re.findall("[\1-\10\16-\31]", start)) > len(start):
            raise ValueError("The file is not text, nor an xlsx workbook. Save the table as CSV.")
        declared = re.match(r'"?sep=([^\w"\n])"?$', lines[0]) if lines else None
        self.separator = declared[1] if declared else _likely_separator(lines, expected)
        self.top = [list(map(tidy, row)) for row in islice(self._rows(lines, False), TOP_ROWS)]
        if declared:
            self.top[0] = []

    def _lines(self) -> Iterator[str]:
        return (line.lstrip("\ufeff") for line in iter(self._text.readline, ""))

    @contextmanager
    def _from_the_start(self) -> Iterator[None]:
        self._text.seek(0)
        try:
            yield
        except UnicodeError:
            raise ValueError(
                f"The file is not {self._encoding} text throughout. Save it as CSV in UTF-8, or "
                f"name its encoding with {self._remedies.encoding}."
            ) from None

    def _rows(self, lines: Iterable[str], strict: bool) -> Iterator[list[str]]:
        return _split(lines, self.separator, strict)

    def blocks(self, skip: int, width: int) -> Iterator[Block]:
        with self._from_the_start():
            done = sum(1 for _ in islice(self._rows(self._lines(), False), skip))
            while stretch := self._text.read(BLOCK_SIZE) + self._text.readline():
                block = self._by_arrow(stretch, done, width) or self._by_rows(stretch, done, width)
                done += len(block)
                yield block

    def _by_arrow(self, text: str, done: int, width: int) -> Block | None:
        """Return None unless each line is one row of the full width."""
        spaced = '"' in text and (f'{self.separator} "' in text or '  "' in text or '\n "' in text)
        if spaced or self.separator == " " or not self.separator.isascii() or text[:2] == ' "':
            return None
        # A last row of our own shows whether a quote was left open.
        ending = "\n" * (text[-1] != "\n") + f"{self.separator * (width - 1)}-\n"
        data, names = (text + ending).encode(), list(map(str, range(width)))
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(column_names=names),
                pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values='"' in text),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        count = len(table) - 1
        if len(table) != np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")):
            return None
        columns = [Text(column[:count]) for column in table.columns]
        return Block(np.arange(done + 1, done + count + 1), np.full(count, width), columns)

    def _by_rows(self, stretch: str, done: int, width: int) -> Block:
        """A cell with a line break in it may run on beyond the stretch."""
        waiting, rows, counts = io.StringIO(stretch), [], []
        try:
            for row in self._rows(chain(waiting, self._lines()), True):
                while len(row) > width and not tidy(row[-1]):
                    row.pop()
                counts.append(len(row))
                rows.append(row[:width] + [""] * (width - len(row)))
                if waiting.tell() == len(stretch):
                    break
        except csv.Error as error:
            raise ValueError(
                f"Row {done + len(rows) + 1} cannot be read ({error}). "
                "Look for a stray or unclosed quote."
            ) from None
        numbers = np.arange(done + 1, done + len(rows) + 1)
        return Block(
            numbers, np.array(counts), [Text.of(cells) for cells in zip(*rows, strict=True)]
        )


def _split(lines: Iterable[str], separator: str, strict: bool) -> Iterator[list[str]]:
    # Strict reading catches a quote that is never closed, but also a space after a closing one.
    closing = re.compile(rf'" +(?=[{re.escape(separator)}\n]|\Z)')
    if separator == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    lines = (closing.sub('"', line) if '" ' in line else line for line in lines)
    lines = (line.replace("\x1a", "") for line in lines)  # an end-of-file mark from DOS
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _likely_separator(lines: list[str], expected: Iterable[str]) -> str:
    """The separator that cuts the most rows into one same number of cells.

    `csv.Sniffer` is misled by titles and by decimal commas.
    """
    filled = [line for line in lines if line.strip()][:TOP_ROWS]

    def agreement(separator: str) -> int:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):  # the rows so far decide; the full reading names the bad one
            for row in _split(filled, separator, strict=False):
                widths[len(row)] += len(row) > 1
        return max(widths.values(), default=0)

    best = max(_SEPARATORS, key=agreement)
    # Spaces also occur within the names and cells of a table of one column.
    one_column = not set(map(name_key, expected)).isdisjoint(map(name_key, filled))
    if not one_column and agreement(" ") > max(2 * agreement(best), len(filled) / 2, 1):
        return " "
    return best if agreement(best) else ","
