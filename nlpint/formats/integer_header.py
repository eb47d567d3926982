"""A model as a C header that needs only integers."""

import numpy as np

from ..integer import rounding
from ..integer.footprint import Features, n_values, table_of
from ..model.device import linear_scale
from ..model.encoding import CategoryColumn, NumberColumn, UsedColumn, used
from ..model.fitted import Model
from . import c_text
from .c_columns import shared_parts

_CONSTANTS = ("END", "NUMBER", "IS_MISSING", "TAMED", "ONE", "FILL_STEP")


def integer_header(model: Model, name: str) -> str:
    net, byte = model.integers, f"{name.upper()}_BYTE"
    features = Features.of(net.taps)

    def scales(column: NumberColumn) -> list[str]:
        return [c_text.real(x, "double") for x in (column.low, column.high, *linear_scale(column))]

    def number(constant: str) -> str:
        return f"{name}_number({constant}, value)"

    values = shared_parts(model, name, "double", "low, high, offset, step", scales, _remark, number)
    values |= {key: getattr(rounding, key) for key in _CONSTANTS}
    kinds = [kind for kind in ("tamed", "equality") if getattr(features, kind)]
    wide_field = f"{byte}(p[0]) * 256 + (uint8_t){byte}(p[1])"
    rows = _made_up_rows(used(model.columns))
    return c_text.template(
        "integer",
        **values,
        **model.footprint()._asdict(),
        COARSE=rounding.CONSTANTS[0],
        FINE=rounding.CONSTANTS[1],
        table=",\n".join(map(c_text.wrapped, table_of(net))),
        n_values=n_values(model.network.sizes),
        field_bytes=1 + features.wide,
        read_kind=wide_field if features.wide else f"{byte}(*p)",
        read_column=wide_field if features.wide else f"(uint8_t){byte}(*p)",
        other_kinds="".join(c_text.template(kind, **values) for kind in kinds),
        logit_unit=c_text.real(min(net.logit_unit, 1e9), "float"),
        test_rows=c_text.lines((c_text.braced(row, 8) for row in rows.tolist()), 8),
        test_logits=c_text.lines((c_text.braced(row, 8) for row in net.logits(rows).tolist()), 8),
    )


def _remark(column: UsedColumn) -> str:
    if isinstance(column, CategoryColumn):
        return f"a code from 0 to {len(column.categories) - 1}"
    offset, step = linear_scale(column)
    return f"(x {'+' if offset < 0 else '-'} {abs(offset):.9g}) / {step:.9g}"


def _made_up_rows(columns: list[UsedColumn]) -> np.ndarray:
    """Two ordinary rows, an extreme one, and an empty one. None owes anything to the data."""
    draws = np.random.RandomState(0).random_sample((3, len(columns)))
    rows = np.vstack([draws[:2] * 1024 - 512, np.where(draws[2] < 0.5, -1, 1) * rounding.LARGEST])
    for j, column in enumerate(columns):
        if isinstance(column, CategoryColumn):
            rows[:2, j] = draws[:2, j] * len(column.categories)
    return np.vstack([rows, np.full(len(columns), rounding.MISSING)]).astype(np.int16)
