"""The forward and the backward pass over one block of rows.

A block's lines are the inputs, a line of ones, the targets, and each row's share of the loss.
"""

from typing import Any

from ...arithmetic import elementary
from ...arithmetic.compiler import Kernel, routine
from ...arithmetic.primitives import inlined, select
from ...arithmetic.sums import LANES
from ...arithmetic.tiles import (
    BLOCK,
    FROM_BIAS,
    FROM_ZERO,
    GATED,
    PLAIN,
    RECTIFIED,
    ROW_STEP,
    SCALED,
    combine,
    correlate,
)
from .layout import RELU, SOFTPLUS, TANH, Workspace


@inlined
def padded_rows(n_rows: int, block: int) -> int:
    """Return how many rows of a block to compute. Padding has no share, so it adds zeros."""
    return min(BLOCK, (n_rows - block * BLOCK + ROW_STEP - 1) // ROW_STEP * ROW_STEP)


@inlined
def fold(sums: Any, entry: int) -> float:
    """Fold an entry's eight running sums in halves, as `ordered_sum` does."""
    s = sums[LANES * entry :]
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]))


@routine
def transpose_weights(weights: Any, transposed: Any) -> None:
    for layer in range(1, 3):
        source, target = weights[layer], transposed[layer]
        for j in range(target.shape[0]):
            for k in range(target.shape[1]):
                target[j, k] = source[k, j]


@routine
def _activate(outputs: Any, slopes: Any, rows: int, activation: int) -> None:
    for unit in range(len(slopes)):
        value, slope = outputs[unit], slopes[unit]
        if activation == SOFTPLUS:
            for i in range(rows):
                value[i], slope[i] = elementary.softplus(value[i])
        elif activation == TANH:
            for i in range(rows):
                value[i], slope[i] = elementary.tanh(value[i])
        else:
            for i in range(rows):
                value[i], slope[i] = elementary.elu(value[i])


@inlined
def forward(work: Workspace, block: Any, rows: int, activation: int) -> None:
    """Fill `work.outputs`, the last of which is the logits, and the hidden slopes."""
    for layer in range(3):
        weights, outputs = work.weights[layer], work.outputs[layer]
        end = RECTIFIED if layer < 2 and activation == RELU else PLAIN
        inputs = work.outputs[layer - 1] if layer else block
        combine(outputs, weights, inputs, outputs, len(weights) - 1, rows, FROM_BIAS, end)
        if layer < 2 and activation != RELU:
            _activate(outputs, work.slopes[layer], rows, activation)


@routine
def output_errors(logits: Any, chances: Any, errors: Any, scratch: Any, block: Any, n: int) -> None:
    """Turn `n` rows of logits into probabilities, and those into (ŷ − y) × share."""
    classes = len(logits)
    if classes == 1:
        for i in range(n):
            chances[0, i] = elementary.sigmoid(logits[0, i])
    else:
        top, total = scratch[0], scratch[1]
        for i in range(n):
            top[i], total[i] = logits[0, i], 0.0
        for c in range(classes):
            logit = logits[c]
            for i in range(n):
                top[i] = select(logit[i] > top[i], logit[i], top[i])
        for c in range(classes):
            logit, chance = logits[c], chances[c]
            for i in range(n):
                chance[i] = elementary.exp(logit[i] - top[i])
                total[i] += chance[i]
        for c in range(classes):
            chance = chances[c]
            for i in range(n):
                chance[i] /= total[i]
    share = block[len(block) - 1]
    for c in range(classes):
        error, chance, target = errors[c], chances[c], block[len(block) - 1 - classes + c]
        for i in range(n):
            error[i] = (chance[i] - target[i]) * share[i]


@inlined
def backward(work: Workspace, block: Any, rows: int, activation: int, resume: int) -> None:
    """Add the block's part of the gradient of the loss to `work.sums`."""
    output_errors(work.outputs[2], work.slopes[2], work.errors[2], work.scratch, block, rows)
    end = GATED if activation == RELU else SCALED
    for layer in range(2, -1, -1):
        errors = work.errors[layer]
        inputs = work.outputs[layer - 1] if layer else block[: len(work.weights[0])]
        correlate(work.layer_sums[layer], inputs, errors, rows, resume)
        if layer:
            below, slopes = work.errors[layer - 1], work.slopes[layer - 1]
            weights = work.transposed[layer]
            combine(below, weights, errors, slopes, len(errors), rows, FROM_ZERO, end)


@Kernel
def layer_outputs(work: Workspace, blocks: Any, activation: int, layer: int, result: Any) -> None:
    """Fill `result`, which has a line per data row, with one layer's outputs."""
    for index in range(len(blocks)):
        forward(work, blocks[index], padded_rows(len(result), index), activation)
        outputs, lines = work.outputs[layer], result[index * BLOCK : (index + 1) * BLOCK]
        for i in range(lines.shape[0]):
            for unit in range(lines.shape[1]):
                lines[i, unit] = outputs[unit, i]


@Kernel
def gram_matrix(blocks: Any, n_rows: int, sums: Any, result: Any) -> None:
    """Fill the flat `result` with the inner products of every pair of packed columns."""
    for index in range(len(blocks)):
        correlate(sums, blocks[index], blocks[index], padded_rows(n_rows, index), min(index, 1))
    for entry in range(len(result)):
        result[entry] = fold(sums, entry)
