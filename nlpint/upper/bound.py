"""A certified lower bound on f, for all widths and all (λ, α).

In this file a network's size is r = ‖W‖_F / √3. The product of its layers' norms is at most r³,
and it pays 3γr². So each plan gives f ≥ entropy − cost r³ + 3γr², which is concave in r³: over a
range of sizes, it is least at one of the ends.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arithmetic.elementary import exp, geomspace, log
from ..arithmetic.sums import dot, sum_rows
from ..lower.engine import Sample
from ..support.arrays import Array, frozen
from .problem import Problem, check_problem, overrides
from .transport import ALLOWANCE, Plan, Planner, empty_plan, entropy

MOST_PAIRS, MOST_COLUMNS = 4_000_000, 100
# Sizes at which plans are sought, for points scaled into the unit cube.
LADDER = (16.0, 8.0, 6.0, 4.0, 3.0)
LARGEST_SIZE = 1e6
REFINEMENTS, REPLIES = 8, 3  # sizes tried for each of the two results; plans made at each size
EXTREME = 1e100


@dataclass(frozen=True, eq=False, repr=False)
class LowerBound:
    """What `lower_bound` has proved, and the certificate."""

    value: float
    """No network, of any widths and however trained, has a lower f."""
    collapse_gamma: float
    """For any larger γ, no network has a lower BCE + γ‖W‖² than the best that has no weights."""
    plans: tuple[Plan, ...]
    """The certificate. Plan k covers the networks whose ‖W‖_F is from `norms[k]` to the next."""
    norms: Array
    """They start at 0. The last plan covers every norm from the last up."""

    def least_bce(self, norms: ArrayLike) -> Array:
        """Return a floor under the cross-entropy of the networks with each ‖W‖_F of `norms`."""
        sizes = np.asarray(norms, dtype=np.float64) / math.sqrt(3.0)
        floors = [plan.entropy - plan.cost * sizes * sizes * sizes for plan in self.plans]
        return np.max(floors, axis=0)

    def __repr__(self) -> str:
        return f"LowerBound(value={self.value!r}, collapse_gamma={self.collapse_gamma!r})"


def _envelope(plans: list[Plan]) -> tuple[list[Plan], Array]:
    """Return the plans that are the best at some size, and the size at which each takes over."""
    chosen, products = [max(plans, key=lambda plan: (plan.entropy, -plan.cost))], [0.0]
    while flatter := [plan for plan in plans if plan.cost < chosen[-1].cost]:
        last = chosen[-1]
        crossings = [(last.entropy - plan.entropy) / (last.cost - plan.cost) for plan in flatter]
        chosen.append(flatter[int(np.argmin(crossings))])
        products.append(max(min(crossings), products[-1]))
    return chosen, exp(log(np.array(products)) / 3.0)


def _floors(plans: list[Plan], sizes: Array) -> Array:
    """Return the cross-entropy's floor at each corner, by the weaker of the plans that meet."""
    entropies, costs = np.array([(plan.entropy, plan.cost) for plan in plans]).T
    before = np.maximum(np.arange(len(plans)) - 1, 0)
    products = sizes * sizes * sizes
    return np.minimum(entropies - costs * products, entropies[before] - costs[before] * products)


def _steepness(X: Array, data: Sample) -> float:
    """Return C of the cubic law, BCE ≥ trivial − C r³, from the plan that joins every pair."""
    first, second = data.shares * (data.y == 0), data.shares * (data.y == 1)
    squares = sum_rows(np.square(X - X[0]).T)
    # Σ first_i second_j ‖x_i − x_j‖², expanded; the allowance covers what cancels.
    a, b = float(sum_rows(first)), float(sum_rows(second))
    centres = [sum_rows(part[:, None] * (X - X[0])) for part in (first, second)]
    total = (a * dot(second, squares) + b * dot(first, squares)) * (1.0 + ALLOWANCE)
    return math.sqrt(a * b * (total - 2.0 * dot(*centres)))


def _collapse(
    plans: list[Plan], sizes: Array, trivial: float, steepness: float
) -> tuple[float, float]:
    """Return a γ at which no size beats the trivial network, and the size that decides it.

    Up to the size 3γ/steepness the cubic law settles it, with no rounding to allow for.
    """

    def needed(start: float) -> tuple[float, float]:
        plan = plans[int(np.searchsorted(sizes, start, side="right")) - 1]
        corners = np.append(start, sizes[sizes > start])
        at_start = plan.entropy - plan.cost * start * start * start
        floors = np.append(at_start, _floors(plans, sizes)[sizes > start])
        gammas = (trivial - floors) / (3.0 * corners * corners)
        return max(float(gammas.max()), steepness * start / 3.0), float(corners[gammas.argmax()])

    return min(map(needed, geomspace(1e-3, 1e2, 100).tolist()))


def _check_covered(problem: Problem, data: Sample) -> None:
    if problem.n_classes != 2:
        raise ValueError(
            f"lower_bound covers two classes, and this problem has {problem.n_classes}"
        )
    if problem.protocol.log_shift > 0.25:
        raise ValueError("lower_bound covers a protocol whose log_shift is at most 0.25")
    pairs = int(np.count_nonzero(data.y)) * int(np.count_nonzero(data.y == 0))
    if pairs > MOST_PAIRS or data.X.shape[1] > MOST_COLUMNS:
        raise ValueError(
            f"lower_bound compares every pair of rows from different classes, and covers "
            f"{MOST_PAIRS:,} pairs and {MOST_COLUMNS} columns; this problem has {pairs:,} and "
            f"{data.X.shape[1]}. Bound the problem of a sample instead"
        )
    largest = float(np.abs(data.X).max())
    if largest > EXTREME or 0.0 < largest < 1.0 / EXTREME:
        raise ValueError(
            f"lower_bound covers an X whose largest entry is from {1 / EXTREME:g} to {EXTREME:g} "
            f"in size, and here it is {largest:g}; standardise X"
        )


def lower_bound(problem: Problem) -> LowerBound:
    """Return a bound on f that holds for all widths, all (λ, α) and any number of steps.

    It bounds BCE + γ‖W‖² over every network, with any of the activations, and allows for its own
    rounding. With `validation` rows, the BCE is theirs, as in f. It covers two classes, and about
    4,000 rows.
    """
    data = check_problem(problem).scoring
    if changed := overrides(problem, "objective", "evaluate"):
        raise ValueError(
            f"lower_bound covers BCE + γ‖W‖², and {type(problem).__name__} overrides "
            f"`{changed[0]}`; give it a plain Problem on the same data"
        )
    _check_covered(problem, data)
    # Scaling by a power of eight is exact, and scales sizes by a power of two.
    spread = float(np.ptp(data.X, axis=0).max())
    unit = math.ldexp(1.0, -(-math.frexp(max(spread, 1.0 / EXTREME))[1] // 3))
    X, gamma = data.X / (unit * unit * unit), min(problem.gamma / (unit * unit), EXTREME)
    share = min(float(sum_rows(data.shares[data.y == 1])), 1.0)
    trivial = float(entropy(np.array([share]))[0]) + ALLOWANCE
    steepness = _steepness(X, data)

    planner, found = Planner(X, data.y, data.shares), [empty_plan()]

    def try_size(size: float) -> None:
        size = min(size, LARGEST_SIZE)
        found.extend(planner.improve(size * size * size) for _ in range(REPLIES))

    for size in LADDER:
        try_size(size)
    for _ in range(REFINEMENTS):
        plans, sizes = _envelope(found)
        try_size(float(sizes[np.argmin(_floors(plans, sizes) + 3.0 * gamma * sizes * sizes)]))
    for _ in range(REFINEMENTS):
        try_size(_collapse(*_envelope(found), trivial, steepness)[1])

    plans, sizes = _envelope(found)
    least = float(np.min(_floors(plans, sizes) + 3.0 * gamma * sizes * sizes))
    # A shift inside the logarithm can lower the loss by this much.
    slack = 2.0 * math.sqrt(problem.protocol.log_shift)
    return LowerBound(
        value=max(least - ALLOWANCE, 0.0) - slack,
        collapse_gamma=_collapse(plans, sizes, trivial, steepness)[0]
        * (unit * unit * (1.0 + ALLOWANCE)),
        plans=tuple(plan._replace(cost=plan.cost * (unit * unit * unit)) for plan in plans),
        norms=frozen(math.sqrt(3.0) * sizes / unit),
    )
