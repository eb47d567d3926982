"""The one way from columns to a model. The command line and the estimator both take it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from ..support.filters import one_at_a_time
from ..support.memory import check_memory
from ..support.wording import listed, quoted
from ..tabular import limits
from ..tabular.columns import Categories, Column, Columns, Unusable
from ..tabular.notation import is_number
from ..tabular.parsing import typed
from ..tabular.rules import Rules
from ..tabular.screening import reason_against
from ..tabular.spelling import group_spellings
from ..tabular.target import Label
from ..upper.solve import Solution
from .encoding import Encoded, fit_columns, used
from .fitted import Member, Model
from .notes import Notes
from .sampling import held_out, shuffled
from .training import MOST_CELLS, Options, Rows, train

_ENOUGH_TO_TELL = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    table: Columns
    y: np.ndarray
    """Each row's position in `labels`."""
    labels: tuple[Label, ...]
    target: str | None
    named_columns: bool = True
    reading: Rules = field(default_factory=Rules)
    class_weight: str | Mapping[int, float] | None = None
    sample_weight: np.ndarray | None = None
    groups: np.ndarray | None = None
    """A whole number for each row."""
    holdout: float = 0.0


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    solution: Solution
    table: Columns
    """Typed."""
    held: np.ndarray
    """Which rows played no part."""
    notices: list[str]
    warnings: list[str]


def fit(task: Task, options: Options) -> Fit:
    if task.groups is not None and len(np.unique(task.groups)) < 2 + bool(task.holdout):
        raise ValueError("There are too few groups to keep some apart: at least three are needed.")
    size = len(task.y) * len(task.table.names)
    needed = 24 * size + 60 * min(MOST_CELLS, size + 3 * len(task.y) * len(task.labels))
    check_memory(needed, "Fitting this table", "Use fewer rows or columns")
    table, notes = screened(task.table), Notes()
    held = held_out(task.y, task.groups, task.holdout, options.seed)
    seen, weights = _repeated(np.flatnonzero(~held), task.sample_weight)
    columns = fit_columns(table.take(seen))
    encoded = Encoded.of(used(columns), table, notes)

    groups = [] if task.groups is None else [task.groups[seen]]
    cells = (values[seen] for values in encoded.values.values())
    order = shuffled(chain(cells, [task.y[seen], weights], groups), options.seed)
    y = task.y[seen][order]
    weights = weights[order] * _class_weights(task, y, weights[order])[y]
    rows = Rows(
        encoded, seen[order], y, weights, groups[0][order] if groups else None, len(task.labels)
    )
    front, best, solution = train(rows, options)

    about = task.labels, task.target, task.named_columns, task.reading
    model = Model(columns, best.network, *about, best.inputs, front)
    if held.any():
        model = replace(model, front=_scored(model, table.take(held), task.y[held]))
    notices = [line for column in used(columns) for line in _about_words(table, column.name)]
    warnings = []
    if np.ptp(model.predict(table.take(rows.order[:_ENOUGH_TO_TELL]))[0]) == 0:
        warnings.append(
            "The model gives every row the same class: the columns say too little about the "
            "target. If a class is rare, try balanced class weights."
        )
    return Fit(model, solution, table, held, [*notices, *notes.lines()], warnings)


def _repeated(rows: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Whole weights count rows, as in scikit-learn. Any others only weigh the loss."""
    if weights is None:
        return rows, np.ones(len(rows))
    weights = weights[rows]
    if (
        np.all(weights == np.floor(weights))
        and weights.max() < 1e9
        and weights.sum() <= limits.ROWS
    ):
        rows = np.repeat(rows, weights.astype(np.int64))
        return rows, np.ones(len(rows))
    return rows[weights > 0], weights[weights > 0] / weights.max()


def _scored(model: Model, table: Columns, y: np.ndarray) -> tuple[Member, ...]:
    alone = replace(model, front=())
    rights = [alone.with_member(each).predict(table)[0] == y for each in model.front]
    return tuple(
        each._replace(accuracy=np.count_nonzero(right) / len(y))
        for each, right in zip(model.front, rights, strict=True)
    )


def screened(table: Columns) -> Columns:
    """Type what is still text, and set aside the identifiers and their like."""
    columns: dict[str, Column] = {}
    for name in table.names:
        column = typed(table, name)
        reason = None if isinstance(column, Unusable) else reason_against(name, column)
        columns[name] = Unusable(reason) if reason else column
    return table.with_columns(columns)


def _about_words(table: Columns, name: str) -> list[str]:
    column = table.by_name[name]
    if not isinstance(column, Categories) or column.exact:
        return []
    counts = column.counts()
    lines = [
        f"Column {quoted(name)}: {listed(sorted(group))} are one category."
        for group in group_spellings(counts)
        if len(group) > 1
    ]
    words = [word for word in counts if not is_number(word)]
    if 0 < len(words) < len(counts) and not column.declared:
        lines.append(
            f"Column {quoted(name)} is read as categories: numbers mixed with words, "
            f"such as {quoted(words[0])}."
        )
    return lines


@one_at_a_time()
def _class_weights(task: Task, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    result = np.ones(len(task.labels))
    if task.class_weight is not None:
        from sklearn.utils.class_weight import compute_class_weight  # slow to import

        present = np.unique(y)
        asked: Any = task.class_weight
        asked = asked if isinstance(asked, str) else {k: asked[k] for k in present}
        result[present] = compute_class_weight(asked, classes=present, y=y, sample_weight=weights)
    return result
