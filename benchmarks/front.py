"""The size front on Spiral, beside shrinking alone and restarts alone for the same time."""

import itertools
import time
from collections.abc import Callable, Iterable

import joblib
import numpy as np

import nlpint_core as nl

from .harness import publish, timed

SIZES = (20, 30, 40, 51, 60, 86, 120)
SEEDS = range(1, 6)  # the search's constants were chosen on data seeds 101 to 103


def _for_as_long(seconds: float, attempt: Callable[[int], Iterable[nl.Network]]) -> list:
    deadline = time.perf_counter() + seconds
    seeds = itertools.takewhile(lambda _: time.perf_counter() < deadline, itertools.count())
    return [net for seed in seeds for net in attempt(seed) if net.n_parameters <= SIZES[-1]]


def _one_draw(data_seed: int) -> tuple[float, float, np.ndarray]:
    """Seconds, the baseline's accuracy, and (loss, accuracy) by method and size."""
    problem = nl.Problem(*nl.make_dataset("spiral", seed=data_seed))
    fresh, tuned = nl.fresh_points("spiral"), nl.solve(problem, "quick")
    seconds, found = timed(lambda: nl.size_front(problem))

    def shrunk(seed: int) -> list[nl.Network]:
        wide = problem.replace(seed=seed).retrain(tuned.lam, tuned.alpha)
        return [step.network for step in nl.shrinking_path(wide, problem.X, problem.y).steps]

    def restarted(seed: int) -> list[nl.Network]:
        starts = [nl.initial_network(found.within(size).widths, seed=seed) for size in SIZES]
        return [problem.retrain(5e-4, 0.04, start=start) for start in starts]

    scores = []
    for pool in (list(found), _for_as_long(seconds, shrunk), _for_as_long(seconds, restarted)):
        losses = {net: found.loss(net) for net in pool}
        best = [
            min((n for n in pool if n.n_parameters <= s), key=losses.__getitem__) for s in SIZES
        ]
        scores.append([(losses[net], 100 * net.accuracy(*fresh)) for net in best])
    return seconds, 100 * problem.retrain(*nl.BASELINE).accuracy(*fresh), np.array(scores)


def front() -> None:
    draws = joblib.Parallel(2)(joblib.delayed(_one_draw)(seed) for seed in SEEDS)
    seconds, baselines, scores = map(np.array, zip(*draws, strict=True))
    losses, accuracies = scores[..., 0], scores[..., 1]
    gaps = np.median(accuracies[:, 0] - baselines[:, None], axis=0)
    ahead = np.count_nonzero(losses[:, 0] <= losses[:, 1:].min(axis=1), axis=0)
    rows = [
        [str(size), *(f"{a:.1f}" for a in medians), f"{gap:+.1f}", f"{count} of {len(SEEDS)}"]
        for size, medians, gap, count in zip(
            SIZES, np.median(accuracies, axis=0).T, gaps, ahead, strict=True
        )
    ]
    rows.append(["CPU seconds", *[f"{np.median(seconds):.0f}"] * 3, "", ""])
    headings = ["Parameters", "Front", "Shrinking", "Restarts", "Front less baseline", "Least loss"]
    publish("front", headings, rows)
