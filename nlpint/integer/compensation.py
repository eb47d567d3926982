"""Rounding with the data in view: the weights that are left make up for each one's error."""

from collections.abc import Sequence

import numpy as np

from ..arithmetic.sums import sum_rows
from ..lower.engine import Sample
from ..lower.network import Network, outputs_of_blocks
from ..support.arrays import Array
from .candidates import misfit
from .folding import precision_of
from .rounding import Tap, to_integers

TOLERATED = 0.002  # of cross-entropy: a rounding that costs less is left as it is
MOST_INPUTS = 300


def _on_grid(layer: Array, steps: Array, precision: Array) -> Array:
    """Round the weights row by row, but not the bias, which is the last row."""
    layer, precision = layer.copy(), precision.copy()
    # A unit's largest weight sets its scale, so it must stay where it is.
    levels = np.rint(layer[:-1] / steps)
    for k in range(len(steps)):
        free = np.clip(np.rint(layer[k] / steps[k]), -127, 127)
        rounded = steps[k] * np.where(np.abs(levels[k]) == 127, levels[k], free)
        pull = precision[k] / precision[k, k]
        layer -= pull[:, None] * (layer[k] - rounded)
        layer[k] = rounded
        precision -= pull[:, None] * precision[k]
    return layer


def _rounded(net: Network, taps: Sequence[Tap], sample: Sample | None) -> Network:
    """The network whose weights are those of the integer export; with a `sample`, compensated."""
    for index in range(3):
        steps = to_integers(net, taps).steps[index]
        layer = np.vstack([net.weights[index], net.biases[index]])
        if sample is None:
            # The integer export rounds the weights of uncentred inputs.
            change = steps * np.rint(layer[:-1] / steps) - layer[:-1]
            offsets = np.array([tap.offset for tap in taps]) if index == 0 else 0 * steps[:, 0]
            layer = layer + np.vstack([change, -sum_rows(offsets[:, None] * change)])
        else:
            below = (
                outputs_of_blocks(net, sample.blocks, len(sample), index - 1) if index else sample.X
            )
            layer = _on_grid(layer, steps, precision_of(below, sample))
        weights, biases = list(net.weights), list(net.biases)
        weights[index], biases[index] = layer[:-1], layer[-1]
        net = Network(weights, biases)
    return net


def ready_for_rounding(net: Network, taps: Sequence[Tap], sample: Sample) -> Network:
    """Return `net`, or, where plain rounding would hurt it, one that rounding leaves alone."""
    plain = misfit(sample.logits(_rounded(net, taps, None)), sample)
    if len(taps) > MOST_INPUTS or plain < misfit(sample.logits(net), sample) + TOLERATED:
        return net
    better = _rounded(net, taps, sample)
    return better if misfit(sample.logits(_rounded(better, taps, None)), sample) < plain else net
