"""A model as one C99 header that does Python's arithmetic in Python's order."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from importlib.resources import files
from string import Template

import numpy as np

from ..model.encoding import CategoryColumn, NumberColumn, UsedColumn, used
from ..model.fitted import Model
from ..support.wording import quoted
from ..tabular import spelling

_PRECISION_NOTES = {
    "double": "With -ffp-contract=off the logits equal Python's to the bit.",
    "float": "In float, a row on the very edge of a class may get another label than in Python.",
}
# Everything else is written as an octal escape: quotes, backslashes, trigraphs, comment marks.
_PLAIN_BYTES = frozenset(range(32, 127)) - frozenset(b'"\\?*')
_LONGEST_C99_STRING = 4095
_FLOAT_MAX = float(np.finfo(np.float32).max)

_ENCODE_CATEGORY = """\
        if (column->n_categories) {
            int code = -1;
            for (int k = 0; k < column->n_categories; k++) {
                int is_gap = !${name}_categories[column->first_category + k];
                if (missing ? is_gap : x == (${name}_real)k) code = k;
            }
            for (int k = 0; k < column->n_inputs; k++) {
                ${name}_real share = ${name}_shares[column->first_category + k];
                ${name}_feed(h1, input++, code < 0 ? 0 : (${name}_real)(code == k) - share);
            }
            continue;
        }
"""
_DECIDE_TWO = "    return logits[0] >= 0;"
_DECIDE_MANY = """\
    int best = 0;
    for (int j = 1; j < ${NAME}_N_LOGITS; j++) {
        if (logits[j] > logits[best]) best = j;
    }
    return best;"""


def c_header(model: Model, name: str = "model", precision: str = "double") -> str:
    """The text of the header. Every identifier in it starts with `name`."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise ValueError(
            f"{quoted(name)} cannot be a name in C: "
            "use a letter, then letters, digits or underscores."
        )
    if precision not in _PRECISION_NOTES:
        raise ValueError(f"precision must be 'double' or 'float', not {precision!r}.")
    columns = used(model.columns)
    if precision == "float":
        _check_fits_float(columns)

    names = {"name": name, "NAME": name.upper()}
    constants = _column_constants(columns, name.upper())
    category_code = _category_code(columns, names, precision)
    return _template("classifier_template.h").substitute(
        names,
        real=precision,
        precision_note=_PRECISION_NOTES[precision],
        example=_example(columns, constants, name, precision),
        n_columns=len(columns),
        n_classes=len(model.labels),
        n_logits=len(model.network.biases[2]),
        h1=model.network.widths[0],
        h2=model.network.widths[1],
        column_constants=",\n".join(f"    {constant}" for constant in constants),
        column_names=_lines(_string(column.name) for column in columns),
        labels=_lines(_string(str(label)) for label in model.labels),
        parameters=_column_table(columns, name, precision) + _layers(model, name, precision),
        category_code=category_code,
        encode_category=Template(_ENCODE_CATEGORY if category_code else "").substitute(names),
        decide=Template(_DECIDE_TWO if len(model.labels) == 2 else _DECIDE_MANY).substitute(names),
    )


def _template(file_name: str) -> Template:
    return Template(files(__package__).joinpath(file_name).read_text(encoding="utf-8"))


def _string(text: str | None) -> str:
    if text is None:
        return "0"
    data = text.encode(errors="replace")
    if len(data) > _LONGEST_C99_STRING or 0 in data:
        raise ValueError(f"{quoted(text)} is too long for a C string, or holds a NUL.")
    return '"' + "".join(chr(b) if b in _PLAIN_BYTES else f"\\{b:03o}" for b in data) + '"'


def _real(value: float, precision: str) -> str:
    """A hexadecimal literal, which no compiler may round."""
    if precision == "float":
        if abs(value) > _FLOAT_MAX:
            raise ValueError(f"The model holds {value:g}, too large for float. Export in double.")
        value = float(np.float32(value))
    digits = re.sub(r"\.?0*p", "p", float(value).hex(), count=1) if value else "0.0"
    return digits + ("f" if precision == "float" else "")


def _lines(items: Iterable[str]) -> str:
    return "".join(f"\n    {item}," for item in items) + "\n"


def _wrapped(items: Iterable[str], indent: str = "    ") -> str:
    return textwrap.fill(
        ", ".join(items),
        96,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )


def _check_fits_float(columns: Sequence[UsedColumn]) -> None:
    for column in columns:
        if isinstance(column, NumberColumn) and column.low < column.high:
            too_large = max(-column.low, column.high) > _FLOAT_MAX / 2
            too_fine = column.scale < max(1e-30, 1e-5 * abs(column.centre))
            if too_large or too_fine:
                raise ValueError(
                    f"Column {quoted(column.name)} (about {column.centre:g} ± "
                    f"{column.scale:g}) is beyond the {'range' if too_large else 'precision'} "
                    "of float. Export in double, or rescale the column."
                )


def _column_constants(columns: Sequence[UsedColumn], prefix: str) -> list[str]:
    constants: dict[str, None] = {}
    for position, column in enumerate(columns):
        words = "_".join(re.findall("[A-Z0-9]+", column.name.upper()))[:40] or str(position)
        constant = f"{prefix}_COLUMN_{words}"
        while constant in constants:
            constant += f"_{position}"
        constants[constant] = None
    return list(constants)


def _example(columns: Sequence[UsedColumn], constants: list[str], name: str, precision: str) -> str:
    """One assignment for each kind of column. No text of the user's goes into a comment."""
    lines = {}
    for column, constant in zip(reversed(columns), reversed(constants), strict=True):
        if isinstance(column, NumberColumn):
            value = f"{column.centre:#.3g}" + ("f" if precision == "float" else "")
        else:
            value = f"{name}_category({constant}, text)"
        lines[type(column)] = f" *     row[{constant}] = {value};\n"
    return "".join(sorted(lines.values())) + " *     ...\n"


def _column_table(columns: Sequence[UsedColumn], name: str, precision: str) -> str:
    rows, first = [], 0
    for column in columns:
        if isinstance(column, NumberColumn):
            reals, n_categories = (column.low, column.high, column.centre, column.scale), 0
        else:
            reals, n_categories = (0.0, 0.0, 0.0, 1.0), len(column.categories)
        fields = [*(_real(x, precision) for x in reals), column.n_inputs, n_categories, first]
        rows.append("{" + ", ".join(map(str, fields)) + "}")
        first += n_categories
    return (
        f"static const struct {name}_column {{\n"
        f"    {name}_real low, high, centre, scale;\n"
        "    short n_inputs, n_categories, first_category;\n"
        f"}} {name}_columns[{name.upper()}_N_COLUMNS] = {{{_lines(rows)}}};\n"
    )


def _layers(model: Model, name: str, precision: str) -> str:
    def braced(values: np.ndarray) -> str:
        return "{" + _wrapped((_real(x, precision) for x in values), " " * 5).lstrip() + "}"

    text = ""
    for layer, (W, b) in enumerate(zip(model.network.weights, model.network.biases, strict=True)):
        start = f"static const {name}_real {name}_"
        text += f"\n{start}w{layer + 1}[{len(W)}][{len(b)}] = {{{_lines(map(braced, W))}}};\n"
        text += f"{start}b{layer + 1}[{len(b)}] =\n    {braced(b)};\n"
    return text


def _category_code(columns: Sequence[UsedColumn], names: dict[str, str], precision: str) -> str:
    pairs = [
        pair
        for column in columns
        if isinstance(column, CategoryColumn)
        for pair in zip(column.categories, column.shares, strict=True)
    ]
    if not pairs:
        return ""
    any_case = (int(spelling.ignores_case(category or "")) for category, _ in pairs)
    return _template("category_template.h").substitute(
        names,
        categories=_lines(_string(category) for category, _ in pairs),
        shares=f"\n{_wrapped(_real(share, precision) for _, share in pairs)}\n",
        any_case=f"\n{_wrapped(map(str, any_case), ' ' * 8)}\n    ",
        missing_words=f"\n{_wrapped(map(_string, spelling.MISSING_WORDS))}\n",
        n_missing_words=len(spelling.MISSING_WORDS),
    )
