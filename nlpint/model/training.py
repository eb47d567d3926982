"""From encoded rows to a front of small networks: search, teach, then cut down."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..integer.candidates import Candidate, Program, Size, n_parameters, pareto
from ..integer.compensation import ready_for_rounding
from ..integer.footprint import footprint
from ..integer.moves import Limit, LocalSearch, descend, rungs
from ..integer.pruning import without_idle_inputs
from ..integer.teaching import with_neighbours
from ..lower import engine
from ..lower.engine import Sample
from ..lower.network import Network, initial_network, layer_sizes
from ..support.checks import check_integer
from ..support.progress import stage
from ..upper.parallel import Workers, check_jobs
from ..upper.solve import Solution
from .choosing import chosen, ranked_columns, within_columns
from .device import taps_of
from .encoding import Encoded, input_places
from .fitted import Member
from .halving import fewer_inputs
from .sampling import folds_of, stratified_part
from .search import FOLDS, CrossValidated, linear_rival, search, steps_for

BUDGET = 14
MOST_CELLS = 10_000_000  # held at once; a larger table is sampled, then streamed
FEWEST_SAMPLED_OF_A_CLASS = 20
SCORING_ROWS = 4000
PUPIL_RATE, PUPIL_PRICE = 0.02, 0.3
THRIFT_WITHIN_A_LIMIT = 0.25  # whoever gives a limit has said what is small enough
ROUNDS = 2
# A small table is padded with points near its rows.
LESSON_COPIES, LESSON_ROWS, REACH = 3, 6000, 0.6


@dataclass(frozen=True, kw_only=True)
class Options:
    max_parameters: int | None = None
    max_columns: int | None = None
    max_bytes: int | None = None
    budget: int = BUDGET
    n_jobs: int | None = 1
    seed: int = 0
    verbose: bool = False

    def __post_init__(self) -> None:
        for name in ("max_parameters", "max_columns", "max_bytes"):
            if getattr(self, name) is not None:
                check_integer(name, getattr(self, name), 1)
        check_integer("budget", self.budget, 1)
        check_integer("the seed (random_state)", self.seed, 0, 2**32 - 1)
        check_jobs(self.n_jobs)


class Training(NamedTuple):
    front: tuple[Member, ...]
    chosen: Member
    solution: Solution


@dataclass(frozen=True, eq=False)
class Rows:
    encoded: Encoded
    order: np.ndarray
    """The rows of `encoded` to train on, shuffled. The other arrays are in this order."""
    y: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None
    n_classes: int

    def cells(self, n_inputs: int) -> int:
        # A class takes a target, a logit and a probability.
        return len(self.y) * (n_inputs + 3 * self.n_classes)

    def sample(self, places: np.ndarray, inputs: tuple[int, ...] | None = None) -> Sample:
        """Reweighted, so that each class keeps its share of the loss."""
        y, counts = self.y[places], np.bincount(self.y)
        weights = self.weights[places] * (counts[y] / np.bincount(y)[y])
        X = self.encoded.matrix(self.order[places], inputs)
        return Sample(X, y, weights, self.n_classes).take(slice(None))


def _limits(rows: Rows, options: Options) -> list[Limit]:
    """Refuses a limit that no network can meet."""
    taps, smallest = taps_of(rows.encoded.columns), layer_sizes((1, 1), 1, rows.n_classes)

    def flash(each: Candidate) -> int:
        return footprint(each.network.sizes, [taps[k] for k in each.inputs]).flash

    least_bytes = min(footprint(smallest, [tap]).flash for tap in taps)
    sizes: list[tuple[str, Size, int | None, int]] = [
        ("parameters", n_parameters, options.max_parameters, 4 + 2 * smallest[3]),
        ("bytes", flash, options.max_bytes, least_bytes),
    ]
    for name, _, limit, least in sizes:
        if limit is not None and limit < least:
            raise ValueError(
                f"No network fits {limit:,} {name}: for this table the smallest has {least:,}. "
                "Raise the limit."
            )
    return [(size, limit) for _, size, limit, _ in sizes if limit is not None]


def train(rows: Rows, options: Options) -> Training:
    limits = _limits(rows, options)
    owners = np.array([column for column, _ in input_places(rows.encoded.columns)])
    places, fraction = np.arange(len(rows.y)), MOST_CELLS / rows.cells(len(owners))
    if fraction < 1:
        least = FEWEST_SAMPLED_OF_A_CLASS
        places = places[stratified_part(rows.y, fraction, options.seed, least=least)]
    sample = rows.sample(places)
    solution, kept = _search(sample, None if rows.groups is None else rows.groups[places], options)

    def fitting(found: list[Candidate]) -> list[Candidate]:
        return pareto(c for c in found if all(size(c) <= limit for size, limit in limits))

    total = rungs(solution.problem.initial.n_parameters) + 2 + ROUNDS
    with (
        stage("Removing units and columns", total, options.verbose) as advance,
        Workers(options.n_jobs, share_memory=True) as workers,
    ):
        program, wide = _teach(solution, sample, kept, workers)
        few = program.few
        wide = program.trained(without_idle_inputs(wide, few))
        if options.max_columns is not None:
            wide = within_columns(program, wide, few, owners, options.max_columns)
        advance(steps=2)
        found = descend(program, wide, limits, workers, advance)
        if not fitting(found):
            found += _on_one_input(program, fitting, len(owners))
        if (linear := linear_rival(solution)) and options.max_columns is None:
            found.append(
                program.trained(Candidate(linear.train(solution.lam, solution.alpha), kept))
            )
        cap = linear.initial.n_parameters if linear else math.inf
        thrift = THRIFT_WITHIN_A_LIMIT if limits else 1.0

        def choose() -> Candidate:
            front = fitting(found)
            return chosen([c for c in front if c.size <= cap] or front, len(rows.y), thrift)

        local = LocalSearch(program, options.seed, workers)
        for _ in range(ROUNDS):
            if (best := choose()).size < 2000:
                found += local.round([best], limits)
            advance()
    best = choose()
    if fraction < 1 or program.steps < solution.problem.steps:
        polished = best._replace(network=_streamed(program, best, rows, len(sample), options))
        found, best = [polished if each is best else each for each in found], polished

    taps = taps_of(rows.encoded.columns)

    def member(each: Candidate) -> Member:
        order = ranked_columns(each, few, owners)
        net = ready_for_rounding(
            each.network, [taps[k] for k in each.inputs], program.scoring.with_inputs(each.inputs)
        )
        return Member(net, each.inputs, tuple(rows.encoded.columns[j].name for j in order))

    front = sorted({id(c): c for c in (*pareto(found), *fitting(found))}.values(), key=n_parameters)
    members = tuple(map(member, front))
    return Training(members, members[[each is best for each in front].index(True)], solution)


def _search(
    sample: Sample, groups: np.ndarray | None, options: Options
) -> tuple[Solution, tuple[int, ...]]:
    """Return the best settings, and the inputs that they are for."""
    widths = (32, 16) if sample.n_classes <= 20 else (64, 32)
    folds = folds_of(sample.y, groups, FOLDS, options.seed)
    problem = CrossValidated(sample, folds, widths, options.seed)

    def searched(title: str, problem: CrossValidated) -> Solution:
        with (
            stage(title, options.budget, options.verbose) as advance,
            Workers(options.n_jobs) as pool,
        ):
            return search(problem, options.budget, pool, advance)

    solution = searched("Searching λ, α and the widths", problem)
    with Workers(options.n_jobs, share_memory=True) as workers:
        inputs = fewer_inputs(solution, workers)
    if inputs is None:
        return solution, tuple(range(sample.X.shape[1]))
    return searched("Searching on fewer inputs", problem.on_inputs(inputs)), inputs


def _teach(
    solution: Solution, sample: Sample, inputs: tuple[int, ...], workers: Workers
) -> tuple[Program, Candidate]:
    """Return the pupils' program, and the first of them: one of the two teachers."""
    problem = solution.problem
    assert isinstance(problem, CrossValidated)
    widths = max(problem.widths, solution.searches[0].widths)
    twins = [(problem.replace(widths=widths, seed=(problem.seed + k) % 2**32),) for k in range(2)]
    teachers = workers.map(lambda each: each.train(solution.lam, solution.alpha), twins)
    random, panel = (
        np.random.RandomState(problem.seed),
        [_on_all_inputs(net, inputs, sample) for net in teachers],
    )
    lesson = with_neighbours(
        sample, panel, min(LESSON_COPIES * len(sample), LESSON_ROWS), random, REACH
    )
    program = Program(
        sample=lesson,
        scoring=lesson.take(slice(max(SCORING_ROWS, 15 * lesson.X.shape[1]))),
        gamma=solution.lam / 2,
        lam=solution.lam,
        alpha=PUPIL_RATE,
        steps=problem.trial_steps,
        price=PUPIL_PRICE * problem.price,
    )
    return program, Candidate(teachers[0], inputs)


def _on_all_inputs(net: Network, inputs: tuple[int, ...], sample: Sample) -> Network:
    first = np.zeros((sample.X.shape[1], net.widths[0]))
    first[list(inputs)] = net.weights[0]
    return Network([first, *net.weights[1:]], net.biases)


def _on_one_input(
    program: Program, fitting: Callable[[list[Candidate]], object], n_inputs: int
) -> list[Candidate]:
    """The very least budgets leave room only for an input of the cheapest kind."""
    one = np.ones((1, 1))
    start = initial_network((1, 1), n_inputs=1, n_classes=program.sample.n_classes)
    start = Network([0.1 * one, one, start.weights[2]], [one[0], one[0], start.biases[2]])
    cheap = [Candidate(start, (k,)) for k in range(n_inputs)]
    return [program.trained(each) for each in cheap if fitting([each])]


def _streamed(
    program: Program, each: Candidate, rows: Rows, seen: int, options: Options
) -> Network:
    """Train on all the rows, as many at a time as memory allows, ever more gently."""
    count = -(-rows.cells(len(each.inputs)) // MOST_CELLS)
    net, share = each.network, seen / len(rows.y)
    steps = steps_for(len(rows.y), each.size) // count + 50
    with stage("Training on all rows", count, options.verbose) as advance:
        for k, places in enumerate(np.array_split(np.arange(len(rows.y)), count)):
            rate = program.alpha * (count - k) / (2 * count)
            net = engine.anneal(
                net, rows.sample(places, each.inputs), share * program.lam, rate, steps
            )
            advance()
    return net
