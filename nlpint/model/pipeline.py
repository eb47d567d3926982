"""The one way from columns to a model. The command line and the estimator both take it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..support.wording import listed, quoted
from ..tabular.columns import Categories, Column, Columns, Unusable
from ..tabular.notation import is_number
from ..tabular.parsing import typed
from ..tabular.rules import Rules
from ..tabular.screening import reason_against
from ..tabular.spelling import group_spellings
from ..tabular.target import Label
from .encoding import encode, fit_columns, used
from .fitted import Model
from .notes import Notes
from .sampling import stratified_part
from .training import Options, Training, train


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
    holdout: float = 0.0


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    training: Training
    table: Columns
    """Typed."""
    held: np.ndarray
    """Which rows played no part."""
    notices: list[str]
    warnings: list[str]


def fit(task: Task, options: Options) -> Fit:
    table = screened(task.table)
    held = stratified_part(task.y, task.holdout, options.seed)
    seen, y, notes = table.take(~held), task.y[~held], Notes()
    columns = fit_columns(seen)
    notices = [line for column in used(columns) for line in _about_words(table, column.name)]
    for column in used(columns):
        column.read(table, notes)
    training = train(encode(columns, seen), y, _class_weights(task, y)[y], options)
    model = Model(
        columns, training.network, task.labels, task.target, task.named_columns, task.reading
    )
    warnings = []
    if np.ptp(model.predict(seen)[0]) == 0:
        warnings.append(
            "The model gives every row the same class: the columns say too little about the "
            "target. If a class is rare, try balanced class weights."
        )
    return Fit(model, training, table, held, [*notices, *notes.lines()], warnings)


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


def _class_weights(task: Task, y: np.ndarray) -> np.ndarray:
    if task.class_weight is None:
        return np.ones(len(task.labels))
    from sklearn.utils.class_weight import compute_class_weight  # slow to import

    return compute_class_weight(task.class_weight, classes=np.arange(len(task.labels)), y=y)
