"""A fitted classifier: how to encode each column, the network, and the name of each class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..lower.network import Network
from . import cells
from .encoding import Column, NumberColumn, encode, used
from .labels import Label
from .table import Table

_CELLS_AT_ONCE = 20_000_000


@dataclass(frozen=True, eq=False)
class Model:
    columns: tuple[Column, ...]
    network: Network
    labels: tuple[Label, ...]
    target: str | None = None
    # False for a model fitted on an array, whose columns are known by position.
    named_columns: bool = True

    def predict(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """Each row's position in `labels`, and its probabilities."""
        parts = [
            (self.network.predict(X), self.network.predict_proba(X)) for X in self._inputs(table)
        ]
        classes, probabilities = zip(*parts, strict=True)
        return np.concatenate(classes), np.concatenate(probabilities)

    def logits(self, table: Table) -> np.ndarray:
        return np.concatenate([self.network.logits(X) for X in self._inputs(table)])

    def _inputs(self, table: Table) -> Iterator[np.ndarray]:
        present = set(map(cells.fold, table.names))
        absent = [c.name for c in used(self.columns) if cells.fold(c.name) not in present]
        if absent:
            raise ValueError(
                f"The model needs {cells.listed(absent)}, but the columns are "
                f"{cells.listed(table.names)}."
            )
        for column in self.columns:
            if isinstance(column, NumberColumn):
                table.numbers(table.find(column.name))  # whole, so that all parts are read alike
        step = _CELLS_AT_ONCE // len(self.network.weights[0])
        for start in range(0, len(table), step):
            yield encode(self.columns, table.take(slice(start, start + step)))
