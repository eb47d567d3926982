"""The robust search against the paper's, the grid, and Optuna's samplers."""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
from statistics import median
from typing import Any

import joblib
import numpy as np
import optuna
from scipy.optimize import minimize

import nlpint_core as nl

from .harness import publish, timed
from .peers import Objective, with_jax, with_numpy

PROBLEMS = {name: nl.Problem(*nl.make_dataset(name)) for name in nl.DATASETS}
TRIALS, SEEDS, SLACK = 60, range(5), 1.001
Found = tuple[float, float, float]  # f, λ, α


def by_optuna(objective: Objective, sampler: str, seed: int) -> Found:
    def trial(asked: Any) -> float:
        ranges = zip(("lam", "alpha"), nl.BOX, strict=True)
        return objective(*(asked.suggest_float(name, *ends, log=True) for name, ends in ranges))

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        study = optuna.create_study(
            sampler=getattr(optuna.samplers, f"{sampler}Sampler")(seed=seed)
        )
        study.optimize(trial, TRIALS)
    return study.best_value, study.best_params["lam"], study.best_params["alpha"]


def by_scipy(objective: Objective) -> Found:
    options = {"eps": 1e-5, "ftol": 0.0, "gtol": 1e-8, "maxiter": 40}
    found = minimize(
        lambda x: objective(*x), nl.START, method="L-BFGS-B", bounds=nl.BOX, options=options
    )
    return found.fun, *found.x


def _peer_pipeline(build: Any, search: Callable[[Objective], Found]) -> Callable[[], list[float]]:
    """A peer's final training runs as many epochs as early stopping allows the engine."""
    prepared = []
    for problem in PROBLEMS.values():
        solution = nl.solve(problem)
        trajectory = problem.retrain(solution.lam, solution.alpha, record=True).trajectory
        assert trajectory is not None
        pair = build(problem), build(problem.replace(steps=len(trajectory.loss) - 1))
        for objective in pair:
            objective(*nl.BASELINE)
        prepared.append(pair)

    def run() -> list[float]:
        found = [search(objective) for objective, _ in prepared]
        for (_, lam, alpha), (_, final) in zip(found, prepared, strict=True):
            final(lam, alpha)
        return [f for f, _, _ in found]

    return run


def _own_pipeline(method: str) -> list[float]:
    solutions = [nl.solve(problem, method) for problem in PROBLEMS.values()]
    for solution in solutions:
        solution.problem.retrain(solution.lam, solution.alpha)
    return [solution.f for solution in solutions]


def pipeline() -> None:
    by_optuna(PROBLEMS["xor"].objective, "GP", 0)  # loads PyTorch, which that sampler needs
    runs: dict[str, Callable[[], list[float]]] = {
        "nlpint, quick": partial(_own_pipeline, "quick"),
        "nlpint, robust": partial(_own_pipeline, "robust"),
        "Optuna TPE over JAX": _peer_pipeline(with_jax, partial(by_optuna, sampler="TPE", seed=0)),
        "Optuna GP over JAX": _peer_pipeline(with_jax, partial(by_optuna, sampler="GP", seed=0)),
        "The paper's search, NumPy and SciPy": _peer_pipeline(with_numpy, by_scipy),
    }
    rounds = [{name: timed(run) for name, run in runs.items()} for _ in range(2)]
    best = {name: min(each[name] for each in rounds) for name in runs}
    least = best["nlpint, quick"][0]
    rows = [
        [name, f"{seconds:.1f}", f"{seconds / least:.1f}×", *(f"{f:.4f}" for f in values)]
        for name, (seconds, values) in best.items()
    ]
    publish("pipeline", ["", "Seconds", "Ratio", *PROBLEMS], rows)


def quality() -> None:
    columns = []
    for problem in PROBLEMS.values():
        ours, solution = min(
            (timed(partial(nl.solve, problem, n_jobs=2)) for _ in range(3)), key=lambda run: run[0]
        )
        runs = {
            name: [timed(partial(by_optuna, problem.objective, name, seed)) for seed in SEEDS]
            for name in ("TPE", "GP")
        }
        medians = [median(found[0] for _, found in each) for each in runs.values()]
        values = [solution.f, nl.landscape(problem, n_jobs=2).best.f, *medians]
        share = ours / median(seconds for seconds, _ in runs["GP"])
        columns.append([*(f"{f:.5f}" for f in values), f"{share:.0%}"])
    labels = ["Robust search", "18 × 18 grid", "Optuna TPE", "Optuna GP", "Robust's time over GP's"]
    publish("quality", ["", *PROBLEMS], zip(labels, *columns, strict=True))


def _excess(name: str, seed: int) -> tuple[float, bool]:
    """Draw a problem; return f over the better rival's, and whether it is wrongly trivial."""
    random = np.random.default_rng(seed)
    activation = random.choice(["relu", "relu", "relu", "softplus", "tanh", "elu"]).item()
    widths = [(8, 4), (16, 8), (24, 12), (32, 16), (48, 24)][random.integers(5)]
    data = nl.make_dataset(name, seed=seed)
    problem = nl.Problem(*data, widths, 10 ** random.uniform(-4, -2), activation=activation)
    with warnings.catch_warnings(action="ignore", category=nl.TrivialNetworkWarning):
        ours, best = nl.solve(problem).search.best, nl.landscape(problem).best
    sampled = median(by_optuna(problem.objective, "TPE", seed)[0] for seed in SEEDS)
    return ours.f / min(best.f, sampled), ours.trivial and not best.trivial


def unseen(per_set: int = 10) -> None:
    names = [*nl.DATASETS, "spiral3"]
    cases = enumerate(product(names, range(per_set)), start=2000)
    found = joblib.Parallel(2)(joblib.delayed(_excess)(name, seed) for seed, (name, _) in cases)
    ratios, trivial = np.moveaxis(np.reshape(found, (len(names), per_set, 2)), 2, 0)
    rows = [
        [name, f"{np.sum(each <= SLACK)} of {each.size}"]
        + [f"{100 * (pick(each) - 1):+.2f}%" for pick in (np.min, np.median, np.max)]
        + [f"{wrong.sum():.0f}"]
        for name, each, wrong in [
            *zip(names, ratios, trivial, strict=True),
            ("all", ratios, trivial),
        ]
    ]
    publish("unseen", ["Data", "Within 0.1%", "Best", "Median", "Worst", "Wrongly trivial"], rows)
