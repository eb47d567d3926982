"""A fitted classifier: how to encode each column, the network, and the name of each class."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..lower.definition import class_probabilities
from ..lower.network import Network, check_network, decide
from ..support.arrays import Array
from ..support.wording import listed
from ..tabular.columns import Columns
from ..tabular.rules import VERSION_1, Rules
from ..tabular.target import Label
from .encoding import Column, used
from .notes import Notes

_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Model:
    """A field that a released pickle lacks takes its default."""

    columns: tuple[Column, ...]
    network: Network
    labels: tuple[Label, ...]
    target: str | None = None
    # False for a model fitted on an array, whose columns are known by position.
    named_columns: bool = True
    reading: Rules = VERSION_1

    def __post_init__(self) -> None:
        if self.network.activation != "relu":
            raise ValueError(
                f"A model's activation must be 'relu', not {self.network.activation!r}: its file "
                "and its C header know no other."
            )
        n_inputs = sum(column.n_inputs for column in used(self.columns))
        if (self.network.sizes[0], self.network.n_classes) != (n_inputs, len(self.labels)):
            raise ValueError(
                f"The network has {self.network.sizes[0]} inputs and {self.network.n_classes} "
                f"classes, but the model needs {n_inputs} and {len(self.labels)}."
            )

    def with_network(self, network: Network) -> "Model":
        return replace(self, network=check_network(network))

    def predict(self, table: Columns, notes: Notes | None = None) -> tuple[np.ndarray, Array]:
        """Each row's position in `labels`, and its probabilities."""
        logits = self.logits(table, notes)
        return decide(logits), class_probabilities(logits)

    def logits(self, table: Columns, notes: Notes | None = None) -> Array:
        return np.concatenate([self.network.logits(X) for X in self.inputs_of(table, notes)])

    def inputs_of(self, table: Columns, notes: Notes | None = None) -> Iterator[Array]:
        """The network's inputs, some rows at a time."""
        columns = used(self.columns)
        if absent := [column.name for column in columns if not table.matches(column.name)]:
            raise ValueError(
                f"The model needs {listed(absent)}, but the columns are {listed(table.names)}."
            )
        values = [column.read(table, notes or Notes()) for column in columns]
        step = _CELLS_AT_ONCE // self.network.sizes[0]
        for start in range(0, len(table), step):
            parts = zip(columns, values, strict=True)
            yield np.hstack([column.encode(x[start : start + step]) for column, x in parts])
