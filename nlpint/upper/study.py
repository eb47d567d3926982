"""Many searches at once, and the trade of size against accuracy among their networks."""

from collections.abc import Iterable
from itertools import islice, product
from typing import Any

from numpy.typing import ArrayLike

from ..lower.network import Network, check_network
from ..support.checks import check_choice, check_integer
from .parallel import Workers
from .problem import Problem, check_problem
from .record import Search
from .solve import (
    METHODS,
    Solution,
    admissible,
    conclude,
    search_one,
    warn_if_trivial,
)


def _search(problem: Problem, seed: int, gamma: float, *settings: Any) -> Search:
    return search_one(problem.replace(seed=seed, gamma=gamma), *settings)


def _listed(name: str, values: Any, default: float) -> list[Any]:
    if values is None:
        return [default]
    listed = list(values) if isinstance(values, Iterable) else []
    if not listed:
        raise ValueError(f"{name} must be a list with at least one entry, got {values!r}")
    return listed


def study(
    problem: Problem,
    *,
    architectures: Iterable[tuple[int, int]] | None = None,
    seeds: Iterable[int] | None = None,
    gammas: Iterable[float] | None = None,
    method: str = "robust",
    budget: int | None = None,
    max_parameters: int | None = None,
    n_jobs: int = 1,
) -> dict[tuple[int, float], Solution]:
    """Return what `solve` gives for each seed of W₀ and each γ, keyed by (seed, γ).

    Each architecture, seed and γ is one task on joblib's active back end. On a Dask cluster the
    data go to each worker once.
    """
    check_problem(problem)
    check_choice("method", method, METHODS)
    budget = None if budget is None else check_integer("budget", budget, 1)
    candidates = admissible(problem, architectures, max_parameters)
    pairs = product(_listed("seeds", seeds, problem.seed), _listed("gammas", gammas, problem.gamma))
    checked = (problem.replace(seed=seed, gamma=gamma) for seed, gamma in pairs)
    variants = {(each.seed, each.gamma): each for each in checked}
    with Workers(n_jobs) as workers:
        shared = workers.share(problem)
        tasks = [(shared, *key, pair, method, budget) for key in variants for pair in candidates]
        searches = iter(workers.map(_search, tasks))
    solutions = {
        key: conclude(variant, method, islice(searches, len(candidates)))
        for key, variant in variants.items()
    }
    for solution in solutions.values():
        warn_if_trivial(solution)
    return solutions


def pareto_front(networks: Iterable[Network], X: ArrayLike, y: ArrayLike) -> list[Network]:
    """Return, smallest first, each network that is more accurate on (X, y) than all smaller ones.

    Give held-out rows. Choosing uses them up: measure the network you pick on yet other rows.
    """
    scored = [(check_network(net), net.accuracy(X, y)) for net in networks]
    front, best = [], -1.0
    for net, accuracy in sorted(scored, key=lambda pair: (pair[0].n_parameters, -pair[1])):
        if accuracy > best:
            front.append(net)
            best = accuracy
    return front
