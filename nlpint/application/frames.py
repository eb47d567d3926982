"""Between tables and pandas."""

import warnings
from collections.abc import Iterable, Sequence
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_complex_dtype, is_numeric_dtype

from . import cells, limits
from .files import FilePath
from .reading import read_file
from .table import Table


def read_table(
    path: FilePath,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    missing: Iterable[str] = (),
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file as `nlpint fit` does. The index holds the file's row numbers.

    `decimal` is "." or ",", and is needed only when the file leaves it in doubt. `missing` adds
    to the words that mean "no value". A column with any other word in it stays text.
    """
    words = [missing] if isinstance(missing, str) else missing
    table = read_file(path, sheet=sheet, encoding=encoding, decimal=decimal, missing=words)
    for notice in table.notices:
        warnings.warn(notice, stacklevel=2)
    columns = {name: _typed(table, name) for name in table.names}
    return pd.DataFrame(columns, index=pd.Index(table.rows, name="row"))


def _typed(table: Table, name: str) -> np.ndarray:
    if table.holds_words(name).any():
        values, rows = table.distinct(name, keep=cells.DOUBTFUL_WORDS)
        return np.array([v if v is None else cells.as_text(v) for v in values], object)[rows]
    numbers = table.numbers(name)
    whole = np.all((numbers == np.floor(numbers)) & (np.abs(numbers) < 1e15))
    return numbers.astype(np.int64) if whole else numbers


def frame_to_table(frame: pd.DataFrame, names: Sequence[str]) -> Table:
    limits.check_shape(*frame.shape)
    columns = tuple(_column(frame.iloc[:, j]) for j in range(frame.shape[1]))
    return Table(tuple(names), columns, np.asarray(frame.index))


def _column(series: pd.Series) -> np.ndarray:
    if is_complex_dtype(series):
        raise ValueError(f"Complex data not supported: see column {cells.quoted(series.name)}.")
    if is_numeric_dtype(series) and not is_bool_dtype(series):
        return series.to_numpy(np.float64, na_value=np.nan)
    gaps = series.isna().tolist()
    return np.array(
        [None if gap else _cell(value) for value, gap in zip(series, gaps, strict=True)], object
    )


def _cell(value: object) -> cells.Cell:
    if isinstance(value, Real) and not isinstance(value, bool):
        return float(value)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
