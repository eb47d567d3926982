"""The lower bound: its certificate in interval arithmetic, and its soundness against training."""

from dataclasses import replace

import numpy as np
import pytest
from mpmath import iv
from scipy.optimize import minimize_scalar

import nlpint_core as nl

FREE_BIASES = replace(nl.PROTOCOLS["stated"], penalise_biases=False)
# What the plain Lipschitz argument gives, with plans found by entropic scaling.
ISOTROPIC = {"spiral": 0.098, "moons": 0.035, "circles": 0.033, "xor": 0.090, "gaussians": 0.050}


def entropy_and_cost(plan, X, shares):
    moved, length, (a, b, c) = [iv.mpf(0)] * len(X), iv.mpf(0), (iv.mpf(0),) * 3
    for (i, j), mass, t in zip(plan.pairs, map(iv.mpf, plan.mass), plan.lengths, strict=True):
        moved[i], moved[j], length = moved[i] + mass, moved[j] + mass, length + mass * t
        u, v = (iv.mpf(X[i, axis]) - X[j, axis] for axis in (0, 1))
        a, b, c = a + mass / t * u * u, b + mass / t * u * v, c + mass / t * v * v
    used = [(each / w, w) for each, w in zip(moved, shares, strict=True) if each.b > 0]
    assert all(q.b < 1 for q, _ in used)
    entropy = -iv.fsum(w * (q * iv.log(q) + (1 - q) * iv.log(1 - q)) for q, w in used)
    return entropy, iv.sqrt(length * ((a + c) / 2 + iv.sqrt((a - c) ** 2 / 4 + b**2)))


def assert_certified(problem, bound):
    data, sizes = problem.scoring, [iv.mpf(norm) / iv.sqrt(3) for norm in bound.norms]
    assert bound.norms[0] == 0 and np.all(np.diff(bound.norms) >= 0)
    assert (3 * problem.gamma * sizes[-1] ** 2).a >= bound.value
    for plan, low, high in zip(bound.plans, sizes, sizes[1:], strict=False):
        assert all(plan.mass >= 0) and all(plan.lengths > 0)
        assert all(data.y[plan.pairs].sum(axis=1) == 1)
        # Where the price of the norm alone is enough, the plan need not be looked at.
        if (3 * problem.gamma * low**2).a < bound.value:
            entropy, cost = entropy_and_cost(plan, data.X, data.shares)
            assert entropy.a >= plan.entropy and cost.b <= plan.cost
            for r in (low, high):
                assert (entropy - cost * r**3 + 3 * problem.gamma * r**2).a >= bound.value


@pytest.mark.parametrize("name", nl.DATASETS)
def test_the_certificate_holds_and_beats_the_plain_argument(name):
    problem = nl.Problem(*nl.make_dataset(name))
    bound = nl.lower_bound(problem)
    assert bound.value > 1.1 * ISOTROPIC[name]
    assert_certified(problem, bound)


def test_a_false_certificate_is_caught():
    problem = nl.Problem(*nl.make_dataset("xor", m=40))
    bound = nl.lower_bound(problem)
    with pytest.raises(AssertionError):
        assert_certified(problem, replace(bound, value=bound.value * 1.001))


@pytest.mark.parametrize("gamma", [1e-4, 2e-3, 3e-2])
def test_it_is_tight_on_two_points(gamma):
    """One linear unit in each layer is optimal, which leaves a problem in one variable."""

    def f(r):
        return np.logaddexp(0, -(r**3) * 1.5) + 3 * gamma * r * r

    best = minimize_scalar(f, bounds=(0.7, 5), method="bounded").fun
    bound = nl.lower_bound(nl.Problem([[-1.5, 0], [1.5, 0]], [0, 1], gamma=gamma))
    assert 0.999 * best < bound.value <= best
    threshold = -minimize_scalar(
        lambda r: (np.logaddexp(0, -(r**3) * 1.5) - np.log(2)) / (3 * r * r), bounds=(0.3, 3)
    ).fun
    assert threshold <= bound.collapse_gamma < 1.002 * threshold


@pytest.mark.parametrize("seed", range(40))
def test_no_trained_network_is_below_it(seed):
    random = np.random.RandomState(seed)
    m, columns = random.randint(4, 60), random.randint(1, 6)
    y = np.append([0, 1], random.rand(m - 2) < random.uniform(0.05, 0.6)).astype(int)
    X = random.randn(m, columns) + random.uniform(0, 3) * y[:, None]
    X[-1] = X[0] if seed % 4 == 0 else X[-1]
    weights = random.exponential(size=m) ** 3 * (random.rand(m) > 0.1) + 1e-9 * (np.arange(m) < 2)
    scale = 10 ** random.uniform(-3, 3)
    gamma = 10 ** random.uniform(-6, 0) * scale ** (2 / 3)
    settings = {"gamma": gamma, "sample_weight": weights if seed % 2 else None}
    problem = nl.Problem(scale * X, y, **settings, protocol=["stated", "published"][seed % 5 == 0])
    bound = nl.lower_bound(problem)
    if columns == 2:
        assert_certified(problem, bound)

    # Training is easy at unit scale, and under ReLU the network can then be scaled to fit.
    k = scale ** (-1 / 3)
    easy = nl.Problem(X, y, (8, 4), protocol=FREE_BIASES, sample_weight=settings["sample_weight"])
    for lam in (2 * gamma * k * k, 1e-3, 3e-2):
        found = easy.retrain(lam, 0.03, epochs=500)
        biases = [b / k**power for b, power in zip(found.biases, (2, 1, 0), strict=True)]
        net = nl.Network([k * W for W in found.weights], biases)
        bce = problem.bce(net)
        assert bound.value <= bce + gamma * net.norm**2
        assert bound.least_bce([net.norm])[0] <= bce + 1e-4 * (seed % 5 == 0)
        assert problem.trivial_f() <= bce + bound.collapse_gamma * net.norm**2 + 1e-6
    for activation in nl.ACTIVATIONS:
        other = problem.replace(activation=activation, widths=(5, 3))
        assert bound.value <= other.evaluate(min(2 * gamma, 0.1), 0.05).f


def test_validation_rows_are_the_ones_bounded():
    X, y = nl.make_dataset("xor", m=60)
    easy = np.array([[-9.0, 0], [9, 0]]), [0, 1]
    assert nl.lower_bound(nl.Problem(X, y, validation=easy)).value < 0.02
    assert nl.lower_bound(nl.Problem(X, y, validation=(X[y == 0], y[y == 0]))).value == 0


@pytest.mark.parametrize("X", [np.zeros((4, 2)), [[1e99, 0], [1e99, 1e-90], [1e99, 0], [1e99, 0]]])
def test_points_that_cannot_be_told_apart(X):
    assert nl.lower_bound(nl.Problem(X, [0, 1, 0, 1])).value == pytest.approx(np.log(2), abs=1e-6)


def test_no_price_gives_no_bound():
    assert nl.lower_bound(nl.Problem(*nl.make_dataset("moons", m=20), gamma=0)).value == 0


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (nl.make_dataset("spiral3"), "two classes"),
        (nl.make_dataset("xor", m=5000), "pairs"),
        ((np.eye(101), np.arange(101) % 2), "columns"),
        (([[1e200], [0]], [0, 1]), "standardise"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(ValueError, match=message):
        nl.lower_bound(nl.Problem(*data))
