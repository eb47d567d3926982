"""What every C header says about the columns and the classes, whatever its arithmetic."""

import re
from collections.abc import Callable, Sequence

from ..model.encoding import CategoryColumn, NumberColumn, UsedColumn, used
from ..model.fitted import Model
from ..tabular import spelling
from . import c_text

_DECIDE_TWO = "    return logits[0] >= 0;"
_DECIDE_MANY = """\
    int best = 0;
    for (int j = 1; j < {NAME}_N_LOGITS; j++) {{
        if (logits[j] > logits[best]) best = j;
    }}
    return best;"""


def column_constants(columns: Sequence[UsedColumn], prefix: str) -> list[str]:
    constants: dict[str, None] = {}
    for position, column in enumerate(columns):
        words = "_".join(re.findall("[A-Z0-9]+", column.name.upper()))[:40] or str(position)
        constant = f"{prefix}_COLUMN_{words}"
        while constant in constants:
            constant += f"_{position}"
        constants[constant] = None
    return list(constants)


def shared_parts(
    model: Model,
    name: str,
    scale_type: str,
    scale_fields: str,
    scales: Callable[[NumberColumn], Sequence[str]],
    remark: Callable[[UsedColumn], str],
    number: Callable[[str], str],
) -> dict[str, object]:
    """Return the values that the templates have in common.

    `scales` writes a column's `scale_fields`, `remark` what stands beside its constant, and
    `number` the example's value for that constant. No text of the user's goes into a comment.
    """
    names, columns = {"name": name, "NAME": name.upper()}, used(model.columns)
    constants, needed = column_constants(columns, name.upper()), model.member.needed
    labels, column_names = list(map(str, model.labels)), [column.name for column in columns]
    example: dict[type, str] = {}
    entries, rows, first = [], [], 0
    for column, constant in zip(columns, constants, strict=True):
        text = remark(column) if column.name in needed else "not read"
        entries.append(
            f"    {constant}{',' * (constant != constants[-1])}" + f" /* {text} */" * bool(text)
        )
        if isinstance(column, NumberColumn):
            fields, value = [*scales(column), column.n_inputs, 0, first, -1], number(constant)
        else:
            fields = [*"0" * len(scale_fields.split()), column.n_inputs, len(column.categories)]
            fields, value = [*fields, first, column.gap], f"{name}_category({constant}, text)"
            first += len(column.categories)
        rows.append(c_text.braced(fields))
        if column.name in needed:
            example.setdefault(type(column), f" *     row[{constant}] = {value};\n")
    common = c_text.template(
        "common",
        **names,
        n_columns=len(columns),
        n_classes=len(labels),
        n_logits=model.network.sizes[3],
        column_constants="\n".join(entries),
        column_names=c_text.texts(f"{name}_column_names", column_names),
        labels=c_text.texts(f"{name}_labels", labels),
        longest_name=c_text.longest(column_names),
        longest_label=c_text.longest(labels),
        scale_type=scale_type,
        scale_fields=scale_fields,
        columns=c_text.lines(rows),
        category_code=_category_code(columns, names),
    )
    return names | {
        "common": common,
        "example": "".join(example.values()) + " *     ...\n",
        "decide": _DECIDE_TWO if len(labels) == 2 else _DECIDE_MANY.format(**names),
    }


def _category_code(columns: Sequence[UsedColumn], names: dict[str, str]) -> str:
    words = [
        w for column in columns if isinstance(column, CategoryColumn) for w in column.categories
    ]
    if not words:
        return ""
    any_case = (-1 if word is None else int(spelling.ignores_case(word)) for word in words)
    return c_text.template(
        "categories",
        **names,
        categories=c_text.texts(f"{names['name']}_categories", words),
        missing_words=c_text.texts(f"{names['name']}_missing_words", spelling.MISSING_WORDS),
        n_missing_words=len(spelling.MISSING_WORDS),
        any_case=f"\n{c_text.wrapped(any_case, 8)}\n    ",
        longest_word=c_text.longest([*words, *spelling.MISSING_WORDS]),
    )
