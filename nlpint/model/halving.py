"""How many of the inputs to keep, by held-out loss.

On the training rows, an input that is pure noise always seems to help a little.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..arithmetic.sums import ordered_mean
from ..integer.candidates import Candidate
from ..integer.pruning import keep_inputs, strengths
from ..lower import engine
from ..lower.engine import Sample
from ..lower.protocol import STATED
from ..upper.parallel import Workers
from ..upper.solve import Solution
from .search import CrossValidated

FEWEST_INPUTS, LEAST_GAIN = 12, 0.03
ASTRAY = 0.05  # in nats a row


def _halvings(solution: Solution, sample: Sample) -> Iterator[Candidate]:
    """Train, keep the stronger half of the inputs, train again, and so on."""
    problem = solution.problem
    assert isinstance(problem, CrossValidated)
    each, steps = Candidate(problem.initial, tuple(range(sample.X.shape[1]))), problem.trial_steps
    while True:
        rows = sample.with_inputs(each.inputs)
        prices = problem.price * sample.presence[list(each.inputs)]
        net = engine.anneal(each.network, rows, solution.lam, solution.alpha, steps, prices)
        yield (each := each._replace(network=net))
        order, steps = np.argsort(strengths(net, rows), kind="stable"), problem.trial_steps // 2
        each = keep_inputs(each, rows, order[len(order) // 2 :])


def _loss(each: Candidate, sample: Sample) -> float:
    return sample.with_inputs(each.inputs).measure(each.network, STATED)[0]


def fewer_inputs(solution: Solution, workers: Workers) -> tuple[int, ...] | None:
    """Halve the inputs until the held-out loss is plainly rising. Return None if it never fell."""
    problem = solution.problem
    assert isinstance(problem, CrossValidated)
    if problem.X.shape[1] < FEWEST_INPUTS:
        return None
    folds = [(_halvings(solution, rest), held) for rest, held in problem.parts()]

    def advance(halvings: Iterator[Candidate], held: Sample) -> Candidate:
        each = next(halvings)
        return each._replace(loss=_loss(each, held))

    losses: list[float] = []
    rounds: list[list[Candidate]] = []
    while len(losses) < problem.X.shape[1].bit_length() and (
        not losses or losses[-1] < 2.0 * min(losses)
    ):
        rounds.append(workers.map(advance, folds))
        losses.append(float(ordered_mean([each.loss for each in rounds[-1]])))
    if min(losses) > (1.0 - LEAST_GAIN) * losses[0]:
        return None
    best, whole = int(np.argmin(losses)), problem.training
    final = next(islice(_halvings(solution, whole), best, None))
    # Among much noise, whether a run finds inputs that matter only together is partly luck.
    luckiest = min(rounds[best], key=lambda each: _loss(each, whole))
    return (luckiest if _loss(luckiest, whole) < _loss(final, whole) - ASTRAY else final).inputs
