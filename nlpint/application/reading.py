"""Reading a CSV, TSV or xlsx file as people save them."""

import codecs
import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from . import cells, layout, limits
from .cells import Cell
from .files import FilePath
from .layout import Row
from .table import Table

# In order of preference: commas also occur inside numbers and text.
_SEPARATORS = "\t;|,"
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_SAMPLE_ROWS = 200


def read_file(
    path: FilePath,
    *,
    expected: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    missing: Iterable[str] = (),
    keep_empty_rows: bool = False,
) -> Table:
    """Read the cells of a table. Names in `expected` help to find its header."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    with open(path, "rb") as file:
        size = file.seek(0, io.SEEK_END) if file.seekable() else 0
        limits.require_at_most(limits.FILE_BYTES, size, "bytes", "Use a part of the table.")
        if size:
            file.seek(0)
        data = file.read(limits.FILE_BYTES + 1)
    limits.require_at_most(limits.FILE_BYTES, len(data), "bytes", "Use a part of the table.")

    notices: list[str] = []
    if data.startswith(b"PK\3\4"):
        separator, rows = "", _workbook_rows(data, sheet, expected, notices)
    elif data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("This is an old (.xls) or locked workbook. Save it as .xlsx or CSV.")
    elif sheet is not None:
        raise ValueError("A sheet was named, but the file is not an xlsx workbook.")
    else:
        separator, rows = _text_rows(_decode(data, encoding, notices))

    names, numbers, grid = layout.find_table(
        rows, expected, notices, ragged=not separator, keep_empty_rows=keep_empty_rows
    )
    return Table(
        names,
        tuple(grid.T),
        numbers,
        from_file=True,
        decimal=decimal or _likely_decimal(grid, separator),
        decimal_is_given=decimal is not None,
        missing_words=frozenset(map(cells.missing_key, missing)),
        notices=tuple(notices),
    )


def _decode(data: bytes, encoding: str | None, notices: list[str]) -> str:
    encoding = encoding or _evident_encoding(data)
    try:
        try:
            text = data.decode(encoding or "utf-8")
        except UnicodeDecodeError:
            if encoding:
                raise
            text = data.decode("cp1252")
            notices.append("Read as Windows-1252; if accents look wrong, give --encoding.")
    except LookupError:
        raise ValueError(f"There is no text encoding {cells.quoted(encoding)}.") from None
    except UnicodeError:
        raise ValueError(
            f"The file is not {encoding or 'UTF-8, UTF-16 or Windows-1252'} text, nor an xlsx "
            "workbook. Save it as CSV in UTF-8, or give --encoding."
        ) from None
    start = text[:4096]
    if 50 * len(re.findall("[\1-\10\16-\31]", start)) > len(start):
        raise ValueError("The file is not text, nor an xlsx workbook. Save the table as CSV.")
    return text.lstrip("\ufeff").rstrip("\x1a")


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    start = data[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if 8 * abs(even - odd) > len(start):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _csv_reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _text_rows(text: str) -> tuple[str, Iterator[Row]]:
    declared = re.match(r'"?sep=([^\w"\r\n])"?[\r\n]', text)
    separator = declared[1] if declared else _likely_separator(text[:1_000_000])
    # Strict reading catches a quote that is never closed, but also a space after a closing one.
    text = re.sub(rf'" +(?=[{re.escape(separator)}\r\n]|\Z)', '"', text)

    def rows() -> Iterator[Row]:
        number = 0
        try:
            for number, row in enumerate(_csv_reader(text, separator, strict=True), 1):
                if not (declared and number == 1):
                    yield number, tuple(row)  # which the garbage collector stops tracking
        except csv.Error as error:
            raise ValueError(
                f"Row {number + 1} cannot be read ({error}). Look for a stray or unclosed quote."
            ) from None

    return separator, rows()


def _likely_separator(sample: str) -> str:
    """The separator that cuts the most rows into one same number of cells.

    `csv.Sniffer` is misled by titles and by decimal commas.
    """

    def agreement(separator: str) -> int:
        widths: Counter[int] = Counter()
        try:
            for row in islice(_csv_reader(sample, separator, strict=False), _SAMPLE_ROWS):
                widths[len(row)] += len(row) > 1
        except csv.Error:
            pass  # the rows so far decide; the full reading names the bad one
        return max(widths.values(), default=0)

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else ","


def _workbook_rows(
    data: bytes, sheet: str | None, expected: Sequence[str], notices: list[str]
) -> Iterator[Row]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            pages = {page.title: page for page in book.worksheets}
            merits = {title: _sheet_merit(page, expected) for title, page in pages.items()}
        named = [title for title in pages if cells.fold(title) == cells.fold(sheet or "")]
        if sheet is None or named:
            title = named[0] if named else max(merits, key=merits.__getitem__)
            if not named and sum(map(any, merits.values())) > 1:
                notices.append(
                    f"Of the sheets {cells.listed(list(pages))}, {cells.quoted(title)} was read. "
                    "--sheet chooses another."
                )
            for number, row in enumerate(pages[title].iter_rows(values_only=True), 1):
                yield number, [_workbook_cell(value) for value in row]
            return
    except Exception as error:  # a damaged archive fails in a dozen ways
        raise ValueError(
            f"The file is damaged or is not an xlsx workbook ({cells.printable(error)}). "
            "Save it again as .xlsx or CSV."
        ) from None
    raise ValueError(f"No sheet {cells.quoted(sheet)}. There are {cells.listed(list(pages))}.")


def _sheet_merit(page: Any, expected: Sequence[str]) -> tuple[bool, ...]:
    """Whether a sheet is a visible table, names an expected column, and holds anything."""
    page.reset_dimensions()  # some writers record a wrong size
    rows = [
        [value for value in row if value is not None]
        for row in page.iter_rows(max_row=_SAMPLE_ROWS, values_only=True)
    ]
    words = {cells.fold(value) for row in rows for value in row if isinstance(value, str)}
    is_table = page.sheet_state == "visible" and sum(len(row) > 1 for row in rows) > 2
    return is_table, not words.isdisjoint(map(cells.fold, expected)), any(rows)


def _workbook_cell(value: object) -> Cell:
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return str(value)


def _likely_decimal(grid: np.ndarray, separator: str) -> str:
    """How to read 1,234 or 1.234 where its own column gives no clue; both marks if in doubt."""
    shown = set()
    for column in grid[:_SAMPLE_ROWS].T:
        marks = Counter(
            cells.decimal_marks(cells.split_unit(text)[0])
            for cell in column
            if isinstance(cell, str) and not cells.is_missing(text := cells.tidy(cell))
        )
        if 2 * marks[""] < marks.total():
            shown |= {mark for mark in ".," if marks[mark]}
    if len(shown) == 1:
        return shown.pop()
    return "." if separator == "," and not shown else ".,"
