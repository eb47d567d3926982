"""Reading the target column of a file as classes."""

from dataclasses import dataclass

import numpy as np

from . import cells, limits
from .encoding import commonest, group_spellings
from .table import Table

Label = str | int | float | bool

_FEW_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Target:
    labels: tuple[Label, ...]
    classes: np.ndarray  # each row's position in `labels`, or −1 where it has none
    notices: tuple[str, ...]


def check_class_count(count: int, where: str) -> None:
    if count < 2:
        found = "only one class" if count else "no labels"
        raise ValueError(f"{where} has {found}. A classifier needs at least two classes.")
    limits.require_at_most(limits.CLASSES, count, "classes", f"Is {where} the right target?")


def read_target(table: Table, name: str) -> Target:
    values, rows = table.distinct(name, keep=cells.DOUBTFUL_WORDS)
    for i, count in enumerate(np.bincount(rows)):
        if str(values[i]).lower() in cells.DOUBTFUL_WORDS and 20 * count < len(table):
            values[i] = None
    numbers = [_as_number(value) for value in values]
    _refuse_continuous(name, [n for n in numbers if n is not None], len(values), len(table))
    numeric = all((v is None) == (n is None) for v, n in zip(values, numbers, strict=True))

    notices = []
    labels: list[Label]
    if numeric and all(n is None or (n.is_integer() and abs(n) < 1e15) for n in numbers):
        whole = sorted({int(n) for n in numbers if n is not None})
        positions = {number: position for position, number in enumerate(whole)}
        labels = list(whole)
        codes = [-1 if n is None else positions[int(n)] for n in numbers]
    else:
        groups = group_spellings(values, rows)
        keys = {key: position for position, key in enumerate(groups)}
        labels = [commonest(group) for group in groups.values()]
        codes = [-1 if v is None else keys[cells.category_key(cells.as_text(v))] for v in values]
        notices += [
            f"The labels {cells.listed(sorted(group))} were taken as one class."
            for group in groups.values()
            if len(group) > 1
        ]
    check_class_count(len(labels), f"Column {cells.quoted(name)}")

    classes = np.array(codes, np.intp)[rows]
    if len(unlabelled := table.rows[classes < 0]):
        notices.append(
            f"Left out {cells.counted(len(unlabelled), 'row')} with no label "
            f"(the first is row {unlabelled[0]})."
        )
    single = np.flatnonzero(np.bincount(classes[classes >= 0]) == 1)
    if len(single) == len(labels) > 2:
        raise ValueError(f"Every row has its own label: is {cells.quoted(name)} the right target?")
    notices += [
        f"Only row {table.rows[np.argmax(classes == k)]} has the label {cells.quoted(labels[k])}."
        for k in single
    ]
    return Target(tuple(labels), classes, tuple(notices))


def _as_number(cell: cells.Cell) -> float | None:
    """The number that a label spells. '007' is a code, and so stays text."""
    if not isinstance(cell, str):
        return cell
    text = cells.split_unit(cell)[0]
    marks = cells.decimal_marks(text)
    if not marks or (text[0] == "0" and text[1:2].isdigit()):
        return None
    number = cells.parse_number(text, marks[0])
    # '5%' and '5' are different labels.
    return None if text != cell and number is not None and number.is_integer() else number


def _refuse_continuous(name: str, numbers: list[float], n_values: int, n_rows: int) -> None:
    different = len(set(numbers))
    if 2 * len(numbers) < n_values:
        return
    if all(number.is_integer() for number in numbers):
        continuous = different > limits.CLASSES or (
            different > _FEW_CLASSES and 5 * different > n_rows
        )
    else:
        continuous = different > _FEW_CLASSES // 2 or 2 * different > n_rows
    if continuous:
        raise ValueError(
            f"Column {cells.quoted(name)} is continuous: {different:,} different numbers from "
            f"{min(numbers):g} to {max(numbers):g}. A classifier predicts one of at most "
            f"{limits.CLASSES} classes: choose another target, or group the numbers into ranges."
        )
