"""Taming a skewed column with a logarithm that is straight between the powers of two.

That shape needs no library and no table: on a chip it is a loop that halves and counts.
"""

import math

import numpy as np

from ..arithmetic.sums import dot, ordered_mean
from ..support.arrays import Array

_SAMPLE = 512
_KNEES = 12  # halvings of the width of the column's bulk: 16 bits on a chip hold no more
# A column is tamed only if that raises its correlation with its own ranks by this much.
_LEAST_GAIN = 0.05


def tame(u: Array) -> Array:
    """Return about sign(u) log₂(1 + |u|), and exactly that where it is a whole number."""
    fraction, exponent = np.frexp(1.0 + np.abs(u))
    return np.copysign((exponent - 1.0) + (2.0 * fraction - 1.0), u)


def _centred(values: Array) -> Array:
    deviations = values - ordered_mean(values)
    return deviations / (math.sqrt(dot(deviations, deviations)) or 1.0)


def choose_taming(ascending: Array) -> tuple[float, float]:
    """Return the origin and the knee that spread the values most evenly, or zeros for none."""
    x = ascending[np.linspace(0, len(ascending) - 1, min(len(ascending), _SAMPLE)).astype(int)]
    width = (x[-1 - len(x) // 50] - x[len(x) // 50]) or x[-1] - x[0]
    if len(np.unique(x)) < 5 or not 1e-290 < (x[-1] - x[0]) / 1e6 < width:
        return 0.0, 0.0
    ranks = _centred(1.0 * np.searchsorted(x, x, "left") + np.searchsorted(x, x, "right"))
    best, choice = dot(ranks, _centred((x - x[0]) / width)) + _LEAST_GAIN, (0.0, 0.0)
    if best >= 1.0:
        return choice
    for power in range(_KNEES + 1):
        for origin in dict.fromkeys(x[[0, len(x) // 2, -1]].tolist()):
            knee = math.ldexp(width, -power)
            # A sharper knee must earn its place.
            score = dot(ranks, _centred(tame((x - origin) / knee))) - 0.001 * power
            if score > best:
                best, choice = score, (origin, knee)
    return choice
