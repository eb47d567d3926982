"""Transport plans between two classes, each of which puts a floor under the cross-entropy.

Any plan gives a valid floor. The search here only makes it high, and nothing trusts it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arithmetic.compiler import Kernel
from ..arithmetic.elementary import exp, log
from ..arithmetic.sums import affine, dot, sum_rows
from ..lower.engine import gram
from ..support.arrays import Array, Labels, frozen

# Far above the rounding of sums of a few million terms, and far below what a reader can see.
ALLOWANCE = 1e-8
ROUNDS, SWEEPS = 12, 40  # of looking at every pair; of sweeping those in use after each look
SQUARINGS = 16
DAMPING, RIDGE = 3.0, 0.05
SHORTEST = 1e-30


class Plan(NamedTuple):
    """Mass moved between rows of different classes, and the floor that this proves.

    No network has a cross-entropy below `entropy` − `cost` × (‖W‖²/3)^(3/2).
    """

    pairs: Labels
    """The two rows that each move joins, of shape (moves, 2)."""
    mass: Array
    """How much each move carries. No row moves more than its share of the loss."""
    lengths: Array
    """A positive number for each move: its weight in the Cauchy–Schwarz inequality."""
    entropy: float
    cost: float


@Kernel
def _ascend(mass: Any, odds: Any, shares: Any, moved: Any, n_first: int, in_use: Any) -> None:
    """Coordinate ascent: give each pair in turn its best mass, which is a quadratic's root."""
    n_second = len(shares) - n_first
    for _ in range(ROUNDS):
        count = 0
        for i in range(n_first):
            for j in range(n_first, len(shares)):
                pair = i * n_second + j - n_first
                room = (shares[i] - moved[i]) * (shares[j] - moved[j])
                if mass[pair] > 0.0 or odds[pair] * room > moved[i] * moved[j]:
                    in_use[count, 0], in_use[count, 1], in_use[count, 2] = pair, i, j
                    count += 1
        for _ in range(SWEEPS):
            kept = 0
            for place in range(count):
                pair, i, j = in_use[place, 0], in_use[place, 1], in_use[place, 2]
                u, v = max(moved[i] - mass[pair], 0.0), max(moved[j] - mass[pair], 0.0)
                a, b, k = max(shares[i] - u, 0.0), max(shares[j] - v, 0.0), odds[pair]
                gain, best = k * a * b - u * v, 0.0
                if gain > 0.0:
                    slope = u + v + k * (a + b)
                    best = 2.0 * gain / (slope + np.sqrt(slope * slope + 4.0 * (1.0 - k) * gain))
                    in_use[kept, 0], in_use[kept, 1], in_use[kept, 2] = pair, i, j
                    kept += 1
                mass[pair], moved[i], moved[j] = best, u + best, v + best
            count = kept


def _largest_eigenvalue(matrix: Array) -> float:
    """Bound that of a positive semi-definite matrix from above, by the trace of a high power."""
    traces = []
    for _ in range(SQUARINGS):
        traces.append(float(sum_rows(matrix.diagonal())))
        if traces[-1] == 0.0:
            return 0.0
        matrix = gram(matrix / traces[-1])
    bound = float(sum_rows(matrix.diagonal()))
    for trace in reversed(traces):
        bound = trace * math.sqrt(bound)
    return bound


def entropy(chances: Array) -> Array:
    """The binary entropy, in nats."""
    both = np.array([chances, 1.0 - chances])
    return -sum_rows(both * log(np.where(both > 0.0, both, 1.0)))


class Planner:
    """Finds plans for two classes of points that span at most 1 along each axis."""

    def __init__(self, X: Array, y: Labels, shares: Array) -> None:
        self._X, self._shares = X, shares
        self._first, self._second = (np.flatnonzero((y == c) & (shares > SHORTEST)) for c in (0, 1))
        self._rows = np.concatenate([self._first, self._second])
        count, columns = len(self._first) * len(self._second), X.shape[1]
        self._mass, self._moved = np.zeros(count), np.zeros(len(self._rows))
        self._in_use = np.empty((count, 3), np.int64)
        # Stands for W¹ at unit norm: the directions in which the first layer spends its weights.
        self._stretch = np.eye(columns) / math.sqrt(columns)

    def improve(self, lipschitz: float) -> Plan:
        """Go on from the last plan, towards the best for a product of norms of `lipschitz`."""
        lengths = self._lengths()
        shares, odds = self._shares[self._rows], exp(-lipschitz * lengths)
        _ascend(self._mass, odds, shares, self._moved, len(self._first), self._in_use)
        used = np.flatnonzero(self._mass > SHORTEST)
        first, second = np.divmod(used, len(self._second))
        pairs = np.column_stack([self._first[first], self._second[second]])
        return self._certify(pairs, self._mass[used], lengths[used])

    def _lengths(self) -> Array:
        squares = np.zeros((len(self._first), len(self._second)))
        for column in affine(self._X - self._X[0], self._stretch).T:
            gaps = column[self._first, None] - column[self._second]
            squares += gaps * gaps
        return np.maximum(np.sqrt(squares.ravel()), SHORTEST)

    def _fractions(self, pairs: Labels, mass: Array) -> Array:
        moved = np.zeros(len(self._shares))
        np.add.at(moved, pairs.ravel(), np.repeat(mass, 2))
        return moved / np.maximum(self._shares, SHORTEST)

    def _certify(self, pairs: Labels, mass: Array, lengths: Array) -> Plan:
        if not len(mass):
            return empty_plan()
        mass = mass * min(1.0, (1.0 - ALLOWANCE) / self._fractions(pairs, mass).max())
        gaps = self._X[pairs[:, 0]] - self._X[pairs[:, 1]]
        spread = gram(gaps * np.sqrt(mass / lengths)[:, None])
        cost = math.sqrt(dot(mass, lengths) * _largest_eigenvalue(spread))
        self._turn_towards(spread)
        return Plan(
            frozen(pairs, np.int64),
            frozen(mass),
            frozen(lengths),
            dot(self._shares, entropy(self._fractions(pairs, mass))) - ALLOWANCE,
            cost * (1.0 + ALLOWANCE) + SHORTEST,  # the last term covers squares that underflow
        )

    def _turn_towards(self, spread: Array) -> None:
        """Take a damped step of the power method: the first layer's best reply to the plan."""
        size = math.sqrt(dot(spread.ravel(), spread.ravel()))
        if size > 0.0:
            turned = affine(spread / size, self._stretch) + DAMPING * self._stretch
            turned += RIDGE * np.eye(len(turned))  # so that no direction is lost for good
            self._stretch = turned / math.sqrt(dot(turned.ravel(), turned.ravel()))


def empty_plan() -> Plan:
    """The plan that moves nothing, and proves that the cross-entropy is not negative."""
    return Plan(frozen(np.empty((0, 2)), np.int64), frozen([]), frozen([]), 0.0, 0.0)
