"""Which columns a network needs, and which size a fit returns."""

from collections.abc import Sequence

import numpy as np

from ..integer.candidates import Candidate, Program, misfit
from ..integer.pruning import keep_inputs
from ..lower.engine import Sample

# In nats over all rows, as in Akaike's criterion. A penalised weight is far less than free.
PARAMETER_CHARGE, INPUT_CHARGE = 0.04, 0.3
CLOSE_ENOUGH = (0.002, 0.01)  # absolute, and relative to the least loss


def _without_column(
    each: Candidate, whole: Sample, owners: np.ndarray, gone: Sequence[int]
) -> Candidate:
    places = np.flatnonzero(~np.isin(owners[list(each.inputs)], gone))
    return keep_inputs(each, whole.with_inputs(each.inputs), places)


def ranked_columns(each: Candidate, whole: Sample, owners: np.ndarray) -> list[int]:
    """The columns behind a network's inputs, by how much the loss rises without each."""
    sample, own = whole.with_inputs(each.inputs), owners[list(each.inputs)]
    net, losses = each.network, {}
    for column in dict.fromkeys(own.tolist()):
        # Inputs are centred, so weights of zero put the column at its average.
        first = np.where((own == column)[:, None], 0.0, net.weights[0])
        blind = type(net)([first, *net.weights[1:]], net.biases)
        losses[column] = misfit(sample.logits(blind), sample)
    return sorted(losses, key=lambda column: -losses[column])


def within_columns(
    program: Program, each: Candidate, rows: Sample, owners: np.ndarray, limit: int
) -> Candidate:
    """Drop the least useful columns, a few at a time, and train again after each loss."""
    while len(order := ranked_columns(each, rows, owners)) > limit:
        kept = max(limit, min(len(order) - 1, 3 * len(order) // 4))
        each = program.trained(_without_column(each, rows, owners, order[kept:]))
    return each


def chosen(front: Sequence[Candidate], n_rows: int, thrift: float) -> Candidate:
    """The smallest network whose loss, with a charge for its size, is close to the best."""
    charges = [PARAMETER_CHARGE * each.size + INPUT_CHARGE * len(each.inputs) for each in front]
    losses = np.array([each.loss for each in front]) + thrift * np.array(charges) / n_rows
    slack = thrift * max(CLOSE_ENOUGH[0], CLOSE_ENOUGH[1] * losses.min())
    return front[int(np.argmax(losses <= losses.min() + slack))]
