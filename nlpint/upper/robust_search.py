"""A derivative-free search, shaped to what f is.

λ and α span decades, so it works in logarithms. f is the inner objective when λ = 2γ, so it
surveys around there, and from the largest α down, since N steps are rarely enough. f jumps at
small scales, so it only ever compares values. Then it scatters points around the leaders, ever
more tightly; a point that falls outside the box lands on its boundary, where optima often are.
"""

from contextlib import suppress

import numpy as np

from ..arithmetic.elementary import geomspace
from ..support.arrays import Array
from .coordinates import LogBox
from .lbfgsb import Descent, OutOfBudget
from .record import Point, Recorder, lowest

DEFAULT_BUDGET = 60
# (λ / 2γ, α / α_max), the most promising first, so that a small budget can cut the list short.
SURVEY = (
    (1.0, 1.0),
    (0.5, 0.7),
    (2.0, 0.5),
    (0.2, 1.0),
    (1.0, 0.3),
    (np.inf, 1.0),  # the trivial network, which any other must beat
    (0.05, 0.6),
    (8.0, 0.2),
    (0.3, 0.4),
    (0.005, 1.0),
    (0.02, 0.15),
    (2.0, 0.04),
)
DECADES = np.array([1e1, 1e2, 1e3, 1e4])
LEADERS = (0, 0, 0, 1)  # the ranks around which one round's points are placed
WIDEST, TIGHTEST = 0.35, 0.06  # half-widths of the scatter in log₁₀ λ, first round and last
ASPECT = np.array([1.0, 0.7])
# Steps of the additive recurrence that fills a square most evenly (1/ρ and 1/ρ², ρ³ = ρ + 1).
RECURRENCE = np.array([0.7548776662466927, 0.5698402909980532])
AGREEING, AGREEMENT = 6, 4e-4  # stop when this many leaders are within this fraction of the best


def _survey(recorder: Recorder, start: Point | None, count: int) -> list[Point]:
    lower, upper = np.array(recorder.problem.box).T
    centre = np.clip([2.0 * recorder.problem.gamma, upper[1]], lower, upper)
    # With a tiny γ, validation data may call for a λ far above it: try each decade between.
    decades = [(lam, 0.4 * upper[1]) for lam in upper[0] / DECADES if lam > 8.0 * centre[0]]
    places = np.clip([*centre * SURVEY, *decades], lower, upper)
    points = [(lam, alpha) for lam, alpha in places.tolist()]
    return list(dict.fromkeys([start, *points] if start else points))[:count]


def _scatter(first: int, count: int) -> Array:
    """Return points `first` onwards of an even sequence in the square [−1, 1]²."""
    turns = np.arange(first, first + count)[:, None] * RECURRENCE + 0.5
    return 2.0 * (turns - np.floor(turns)) - 1.0


def robust_search(recorder: Recorder, start: Point | None) -> Descent:
    """Survey, then refine in rounds of four points that can be evaluated side by side."""
    budget, axes = recorder.budget or DEFAULT_BUDGET, LogBox(recorder.problem.box)
    with suppress(OutOfBudget):
        recorder.evaluate(_survey(recorder, start, max(min(budget, 6), budget // 3)))
        if lowest(recorder.history).diverged:
            (least_lam, _), (least_alpha, _) = recorder.problem.box
            recorder.evaluate([(least_lam, least_alpha)])
        n_rounds = -(-(budget - len(recorder.history)) // len(LEADERS))
        for index, radius in enumerate(geomspace(WIDEST, TIGHTEST, max(n_rounds, 2))):
            # The plateau is flat, so a point on it leads nowhere, however low its f.
            ranked = sorted(recorder.history, key=lambda each: (each.trivial, each.f, each.alpha))
            close = (1.0 + AGREEMENT) * ranked[0].f
            if sum(each.f < close and not each.trivial for each in ranked) >= AGREEING:
                return Descent((), f"the best {AGREEING} points agree to {AGREEMENT:.2%}")
            leaders = [ranked[min(rank, len(ranked) - 1)] for rank in LEADERS]
            centres = axes.to_log([(each.lam, each.alpha) for each in leaders])
            offsets = radius * ASPECT * _scatter(1 + index * len(LEADERS), len(LEADERS))
            points = axes.from_log(centres + offsets).tolist()
            recorder.evaluate([(lam, alpha) for lam, alpha in points])
    return Descent((), "the budget of evaluations was spent")
