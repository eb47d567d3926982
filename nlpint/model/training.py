"""From encoded rows to a tiny network: search over λ, α and the widths, train, shrink."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..integer.shrinking import shrinking_path
from ..lower.network import Network, count_parameters
from ..support.checks import check_integer
from ..support.progress import stage
from ..upper.parallel import check_jobs
from ..upper.problem import Problem
from ..upper.solve import Solution, TrivialNetworkWarning, solve
from .sampling import stratified_part

BUDGET = 14
_WIDTHS = ((8, 4), (16, 8), (32, 16))
_RANGES = ((1e-4, 3e-2), (3e-3, 5e-2))
_FIRST_TRIED = (2e-2, 3e-2)
VALIDATION_SHARE = 0.25
EPOCHS = 600
POLISHING_RATE = 1e-2
# Rows × parameters that the search and the shrinking may work on; larger tables are sampled.
SEARCH_WORK = 3_000_000
SHRINKING_WORK = 10_000_000
FEWEST_SAMPLED_OF_A_CLASS = 20


@dataclass(frozen=True, kw_only=True)
class Options:
    max_parameters: int | None = None
    budget: int = BUDGET
    n_jobs: int = 1
    seed: int = 0
    verbose: bool = False

    def __post_init__(self) -> None:
        if self.max_parameters is not None:
            check_integer("max_parameters", self.max_parameters, 1)
        check_integer("budget", self.budget, 1)
        check_integer("the seed (random_state)", self.seed, 0, 2**32 - 1)
        check_jobs(self.n_jobs)


@dataclass(frozen=True, eq=False)
class Training:
    network: Network
    solution: Solution
    path: tuple[Network, ...]


@dataclass(frozen=True, eq=False)
class _Rows:
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray

    def size(self, widths: tuple[int, int]) -> int:
        return count_parameters(widths, n_inputs=self.X.shape[1], n_classes=int(self.y.max()) + 1)

    def problem(self, **settings: Any) -> Problem:
        return Problem(self.X, self.y, sample_weight=self.weights, **settings)

    def take(self, mask: np.ndarray) -> "_Rows":
        return _Rows(self.X[mask], self.y[mask], self.weights[mask])

    def sample(self, count: int, seed: int) -> "_Rows":
        """About `count` rows, reweighted so that each class keeps its share of the loss."""
        if count >= len(self.y):
            return self
        mask = stratified_part(self.y, count / len(self.y), seed, least=FEWEST_SAMPLED_OF_A_CLASS)
        y = self.y[mask]
        return _Rows(
            self.X[mask], y, self.weights[mask] * (np.bincount(self.y) / np.bincount(y))[y]
        )


def train(X: np.ndarray, y: np.ndarray, weights: np.ndarray, options: Options) -> Training:
    rows = _Rows(X, y, weights)
    if options.max_parameters is not None and options.max_parameters < rows.size((1, 1)):
        raise ValueError(
            f"No network fits {options.max_parameters} parameters: for these {X.shape[1]} inputs "
            f"the smallest has {rows.size((1, 1))}. Raise the limit, or leave out columns."
        )
    searched = rows.sample(max(SEARCH_WORK // rows.size(_WIDTHS[-1]), 1_000), options.seed)
    solution = _search(searched, options)

    def lam_for(part: _Rows) -> float:
        # The penalty stands for a prior, whose weight against the data falls as 1/m.
        return solution.lam * (len(searched.y) / len(part.y))

    sample = rows.sample(max(SHRINKING_WORK // rows.size(solution.widths), 4_000), options.seed)
    problem, lam = sample.problem(widths=solution.widths, seed=options.seed), lam_for(sample)
    with stage("Training and shrinking", 2, options.verbose) as advance:
        wide = problem.retrain(lam, solution.alpha, epochs=EPOCHS)
        advance()
        steps = shrinking_path(
            wide, sample.X, sample.y, lam=lam, sample_weight=sample.weights
        ).steps
    path = [step.network for step in steps]
    chosen = _choose_size(path, problem, lam, options.max_parameters or _default_cap(path, problem))
    if sample is not rows:
        with stage("Training on all rows", 1, options.verbose):
            path[chosen] = rows.problem().retrain(
                lam_for(rows), POLISHING_RATE, start=path[chosen], epochs=EPOCHS
            )
    return Training(path[chosen], solution, tuple(path))


def _default_cap(path: list[Network], problem: Problem) -> int:
    """The size of one hidden layer of 10 units (25 for many classes), unless plainly too small."""
    n_inputs, _, _, n_outputs = path[0].sizes
    cap = (10 if n_outputs < 10 else 25) * (n_inputs + 1 + n_outputs)
    errors = [problem.bce(net) for net in path]
    capped = min(e for e, net in zip(errors, path, strict=True) if net.n_parameters <= cap)
    return cap if capped <= min(errors) + max(0.02, 0.25 * min(errors)) else path[0].n_parameters


def _choose_size(path: list[Network], problem: Problem, lam: float, cap: int) -> int:
    """The last network under the cap whose L_λ is close to the best there.

    The cross-entropy alone would not do: it stays near zero while the margins are given away.
    """
    sizes = np.array([net.n_parameters for net in path])
    losses = np.where(sizes <= cap, [problem.loss(net, lam) for net in path], np.inf)
    return int(np.flatnonzero(losses <= losses.min() + max(0.002, 0.02 * losses.min()))[-1])


def _search(rows: _Rows, options: Options) -> Solution:
    """Algorithm 1, with f measured on rows that its training does not see."""
    held = stratified_part(rows.y, VALIDATION_SHARE, options.seed)
    inner, outer = rows.take(~held), rows.take(held)
    problem = inner.problem(
        gamma=min(1e-3, 0.5 / len(rows.y)),
        seed=options.seed,
        box=_RANGES,
        validation=(outer.X, outer.y, outer.weights) if outer.weights.any() else None,
    )
    total = options.budget * len(_WIDTHS)
    with (
        stage("Searching λ, α and the widths", total, options.verbose) as advance,
        # Columns that say nothing are the data's fault, and γ is not the user's to lower.
        warnings.catch_warnings(action="ignore", category=TrivialNetworkWarning),
    ):
        return solve(
            problem,
            architectures=_WIDTHS,
            budget=options.budget,
            n_jobs=options.n_jobs,
            start=_FIRST_TRIED,
            on_evaluation=advance,
        )
