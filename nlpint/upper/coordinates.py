"""Logarithmic coordinates on the box."""

import numpy as np
from numpy.typing import ArrayLike

from ..arithmetic.elementary import LN10, exp, log10
from ..support.arrays import Array
from .problem import Box


class LogBox:
    """Converts between (λ, α) and (log₁₀ λ, log₁₀ α), mapping bounds to bounds exactly."""

    def __init__(self, box: Box) -> None:
        self._low, self._high = np.array(box).T
        self.lower, self.upper = log10(self._low), log10(self._high)

    def to_log(self, points: ArrayLike) -> Array:
        return np.clip(log10(np.clip(points, self._low, self._high)), self.lower, self.upper)

    def from_log(self, positions: Array) -> Array:
        inside = np.clip(exp(positions * LN10), self._low, self._high)
        at_bound = [positions <= self.lower, positions >= self.upper]
        return np.select(at_bound, [self._low, self._high], inside)
