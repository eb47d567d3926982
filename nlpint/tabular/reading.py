"""From a file to columns of text, whole or a part at a time."""

import bz2
import gzip
import lzma
import os
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow.compute as pc

from ..support.files import FilePath
from ..support.progress import Advance
from ..support.wording import listed, printable
from . import limits
from .blocks import Block, Source
from .body import Body
from .columns import Columns, Dialect, Text, number_repeats
from .header import find_header, first_row_of_data
from .notation import decimal_marks, split_unit
from .rules import Remedies, Rules
from .spelling import is_missing
from .text_file import TextFile, detect_encoding

_COMPRESSED: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class TableFile(ExitStack):
    """An open table. Names in `expected` help to find its sheet and its header.

    `rules` are what the user has asked for. `usual` are a model's, which yield to those and to
    what the file plainly shows. Whatever is not taken at face value goes into `notices`.
    """

    def __init__(
        self,
        path: FilePath,
        rules: Rules,
        remedies: Remedies,
        *,
        usual: Rules | None = None,
        expected: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.notices: list[str] = []
        usual = usual or Rules(per_cents=rules.per_cents)
        rules = replace(
            rules,
            header=usual.header if rules.header is None else rules.header,
            missing=usual.missing + rules.missing,
            not_missing=usual.not_missing + rules.not_missing,
            per_cents=usual.per_cents,
        )
        with ExitStack() as opening:
            opening.push(self.__exit__)
            self._source = self._open(path, rules, usual, expected, remedies)
            top, separator = self._source.top, self._source.separator
            if rules.header is False:
                self.header = first_row_of_data(top, not separator)
            else:
                self.header = find_header(top, expected, not separator, remedies, self.notices)
            limits.check_shape(0, len(self.header.names))
            opening.pop_all()
        if rules.header:
            self.header = self.header._replace(doubt="")
        recorded = usual.decimal if usual.separator == separator else None
        likely = _likely_decimal(top[self.header.skip :], separator, recorded)
        self._dialect = Dialect(rules, remedies, likely)

    def _open(
        self,
        path: FilePath,
        rules: Rules,
        usual: Rules,
        expected: Sequence[str],
        remedies: Remedies,
    ) -> Source:
        self._file = self._unpacked(self.enter_context(open(path, "rb")))  # noqa: SIM115
        self.size = self._file.seek(0, os.SEEK_END)
        start = _start_of(self._file)
        if start.startswith(b"PK\3\4"):
            from .workbook import Workbook  # openpyxl is slow to import

            return Workbook(self._file, rules, usual.sheet, expected, remedies, self.notices)
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            raise ValueError("This is an old (.xls) or locked workbook. Save it as .xlsx or CSV.")
        if rules.sheet is not None:
            raise ValueError("A sheet was named, but the file is not an xlsx workbook.")
        encoding = rules.encoding or detect_encoding(
            self._file, usual.encoding or "cp1252", remedies
        )
        if encoding == "cp1252" != rules.encoding:
            self.notices.append(
                f"Read as Windows-1252; if accents look wrong, give {remedies.encoding}."
            )
        return TextFile(self._file, encoding, expected, remedies)

    def _unpacked(self, file: IO[bytes]) -> IO[bytes]:
        """A file that can be read twice, and is not compressed."""
        if not file.seekable():
            file = self._copied(file)
        start = _start_of(file)
        try:
            for magic, opener in _COMPRESSED.items():
                if start.startswith(magic):
                    return self._copied(opener(file))
            if start.startswith(b"PK\3\4"):
                archive = zipfile.ZipFile(file)
                names = [n for n in archive.namelist() if n[-1] != "/" and "__MACOSX" not in n]
                if len(names) == 1:
                    return self._copied(archive.open(names[0]))
                if "_rels/.rels" not in names:
                    raise ValueError(
                        f"The file is not an xlsx workbook, but an archive of {listed(names, 5)}. "
                        "Unpack it and name one table, saved as CSV or xlsx."
                    )
        except (
            EOFError,
            OSError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
            lzma.LZMAError,
        ) as e:
            raise ValueError(
                f"The file is damaged, or could not be unpacked ({printable(e)}). Copy it again."
            ) from None
        return file

    def _copied(self, stream: IO[bytes]) -> IO[bytes]:
        copy = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        while chunk := stream.read(1 << 20):
            copy.write(chunk)
            limits.require_at_most(limits.UNPACKED_BYTES, copy.tell(), "bytes", "Unpack it first.")
        return copy

    def _blocks(self, keep_empty_rows: bool, advance: Advance | None) -> Iterator[Block]:
        body = Body(self.header, not self._source.separator, keep_empty_rows, self.notices)
        done = 0
        for block in body.blocks(self._source.blocks(self.header.skip, len(self.header.names))):
            yield block
            if advance and (position := self._file.tell()) > done:
                advance(steps=position - done)
                done = position

    def _columns(self, block: Block, kept: Sequence[int]) -> Columns:
        names, repeated = number_repeats([self.header.names[j] or f"unnamed {j + 1}" for j in kept])
        by_name = dict(zip(names, (block.columns[j] for j in kept), strict=True))
        return Columns(dict(by_name), block.numbers, self._dialect, repeated)

    def parts(self, advance: Advance | None = None) -> Iterator[Columns]:
        """The table in parts of bounded size. A row of empty cells between others is kept."""
        for block in self._blocks(True, advance):
            yield self._columns(block, range(len(block.columns)))

    def whole(self, advance: Advance | None = None) -> Columns:
        """The table without its empty rows, or the empty columns that have no name of their own."""
        limits.require_at_most(limits.FILE_BYTES, self.size, "bytes", "Use a part of the table.")
        blocks, n_rows = [], 0
        for block in self._blocks(False, advance):
            blocks.append(block)
            n_rows += len(block)
            limits.check_shape(n_rows, len(block.columns))
        block, names = Block.joined(blocks), Counter(self.header.names)
        kept = [
            j
            for j, (name, column) in enumerate(zip(self.header.names, block.columns, strict=True))
            if (name and names[name] == 1) or not _is_blank(column)
        ]
        return self._columns(block, kept)

    def rules_found(self) -> Rules:
        """What a model must remember, to read another such file alike."""
        rules = self._dialect.rules
        return rules if rules.decimal is None else replace(rules, separator=self._source.separator)


def _start_of(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    return start


def _is_blank(column: Text) -> bool:
    return not np.any(pc.utf8_length(pc.utf8_trim_whitespace(column.cells)).to_numpy())


def _likely_decimal(rows: list[list[str]], separator: str, recorded: str | None) -> str:
    """How to read 1,234 or 1.234 where its own column gives no clue; both marks if in doubt."""
    shown = set()
    for j in range(max(map(len, rows), default=0)):
        cells = [row[j] for row in rows if j < len(row) and not is_missing(row[j])]
        marks = Counter(decimal_marks(split_unit(cell)[0]) for cell in cells)
        if 2 * marks[""] < marks.total():
            shown |= {mark for mark in ".," if marks[mark]}
    if len(shown) == 1:
        return shown.pop()
    return recorded or ("." if separator in (",", " ") and not shown else ".,")
