"""Subclasses, searches of one's own, saved results and checkpoints."""

import json
import math

import numpy as np
import pytest
from scipy.optimize import minimize

import nlpint_core as nl

DATA = nl.make_dataset("moons", 80)
SMALL = {"widths": (5, 3), "steps": 30}
PROBLEM = nl.Problem(*DATA, **SMALL)
PLAN = {"architectures": [(4, 2), (5, 3)], "seeds": [0, 1], "budget": 8}


class ByObjective(nl.Problem):
    def objective(self, lam, alpha):
        return super().objective(lam, alpha) + 20 * alpha


class ByEvaluate(nl.Problem):
    def evaluate(self, lam, alpha):
        found = super().evaluate(lam, alpha)
        return found._replace(f=found.f + 20 * alpha)


def digests(solutions):
    return {key: solution.digest for key, solution in solutions.items()}


@pytest.mark.parametrize("kind", [ByObjective, ByEvaluate])
@pytest.mark.parametrize("method", ["robust", "quick", "paper"])
def test_a_search_minimises_what_a_subclass_says(kind, method):
    solution = nl.solve(kind(*DATA, **SMALL), method, budget=20, n_jobs=2)
    assert all(e.f == PROBLEM.objective(e.lam, e.alpha) + 20 * e.alpha for e in solution.history)


@pytest.mark.parametrize("kind", [ByObjective, ByEvaluate])
def test_what_cannot_follow_a_subclass_refuses(kind):
    problem = kind(*DATA, **SMALL)
    with pytest.raises(ValueError, match="override `differentiate` too"):
        nl.solve(problem, "hypergradient")
    with pytest.raises(ValueError, match="plain Problem"):
        nl.lower_bound(problem)
    grid = nl.landscape(problem, 3)
    np.testing.assert_allclose(grid.with_gamma(problem.gamma).f, grid.f)
    np.testing.assert_allclose(grid.f - nl.landscape(PROBLEM, 3).f, [20 * grid.alphas] * 3)


def simplex(evaluate, box):
    minimize(lambda x: evaluate(*x).f, [1e-3, 1e-2], method="Nelder-Mead", bounds=box)


def test_a_search_of_ones_own_is_recorded_and_held_to_the_budget_and_the_box():
    solution = nl.solve(PROBLEM, simplex, budget=15)
    assert (solution.method, solution.n_evaluations) == ("simplex", 15)
    assert solution.f == PROBLEM.objective(solution.lam, solution.alpha) < solution.history[0].f
    with pytest.raises(ValueError, match="outside the box"):
        nl.solve(PROBLEM, lambda evaluate, box: evaluate(1.0, 1.0))
    with pytest.raises(ValueError, match="evaluated nothing"):
        nl.solve(PROBLEM, lambda evaluate, box: None)


def test_the_quick_search_stops_early_where_f_is_smooth():
    problem = nl.Problem(*nl.make_dataset("gaussians", seed=7), widths=(16, 8))
    quick, robust = nl.solve(problem, "quick"), nl.solve(problem)
    assert quick.n_evaluations < 0.7 * robust.n_evaluations and quick.f < 1.005 * robust.f


def reloaded(thing, path):
    nl.save(thing, path)
    json.loads(path.read_text(), parse_constant=pytest.fail)
    return nl.load(path)


@pytest.mark.parametrize("method", ["robust", "paper"])
def test_a_solution_comes_back_to_the_bit(tmp_path, method):
    weights = np.random.RandomState(0).rand(80)
    settings = {"sample_weight": weights, "validation": nl.make_dataset("moons", 30, seed=3)}
    problem = nl.Problem(*DATA, **SMALL, activation="elu", protocol="published", **settings)
    solution = nl.solve(problem, method, [(4, 2), (5, 3)], 9)
    again = reloaded(solution, tmp_path / "s.json")
    assert again.history == solution.history and repr(again) == repr(solution)
    assert again.network == solution.network
    assert again.problem.evaluate(again.lam, again.alpha) == solution.search.best
    assert repr(again.search.iterates) == repr(solution.search.iterates)


def test_points_at_which_training_diverged_are_saved_too(tmp_path):
    solution = nl.solve(PROBLEM.replace(box=((1e-6, 1e-1), (1e-4, 1e200))), budget=8)
    assert math.inf in [each.f for each in solution.history]
    assert reloaded(solution, tmp_path / "s.json").history == solution.history


def test_networks_and_fronts_come_back_to_the_bit(tmp_path):
    net = PROBLEM.train(*nl.BASELINE, record=True)
    again = reloaded(net, tmp_path / "n.json")
    assert again == net and np.array_equal(again.trajectory.norm, net.trajectory.norm)
    front = nl.size_front(PROBLEM.replace(widths=(2, 1)))
    again = reloaded(front, tmp_path / "f.json")
    assert (list(again), again.losses) == (list(front), front.losses)


def test_what_cannot_be_saved_or_loaded_is_named(tmp_path):
    path = tmp_path / "x.json"
    with pytest.raises(ValueError, match="a Network, a Solution or a SizeFront"):
        nl.save(PROBLEM, path)
    with pytest.raises(ValueError, match="holds no code"):
        nl.save(nl.solve(ByEvaluate(*DATA, **SMALL), budget=2), path)
    nl.save(PROBLEM.initial, path)
    text = path.read_text()
    for damaged, cause in [
        (text[:200], "truncated"),
        (text.replace('"version": 1', '"version": 2'), "newer format"),
        (text.replace('"biases"', '"other"'), "damaged"),
        (text.replace('"network"', '"pickle"'), "damaged"),
        ("[]", "not a file from `save`"),
    ]:
        path.write_text(damaged)
        with pytest.raises(ValueError, match=cause):
            nl.load(path)


@pytest.fixture
def trainings(monkeypatch):
    """A list that grows with each training, and that ends the study at `limit` of them."""
    from nlpint.lower import engine

    class Log(list):
        limit = math.inf

    log, train = Log(), engine.train

    def counted(*args, **options):
        log.append(None)
        if len(log) > log.limit:
            raise KeyboardInterrupt
        return train(*args, **options)

    monkeypatch.setattr(engine, "train", counted)
    return log


@pytest.mark.parametrize("method", ["robust", "paper", simplex])
def test_an_interrupted_study_resumes_with_the_same_bits(tmp_path, trainings, method, capsys):
    whole = nl.study(PROBLEM, **PLAN, method=method)
    cost = len(trainings)
    trainings.limit = 2 * cost - 3
    with pytest.raises(KeyboardInterrupt):
        nl.study(PROBLEM, **PLAN, method=method, checkpoint=tmp_path)
    files = sorted(tmp_path.iterdir())
    assert len(files) == 3
    files[0].write_text(files[0].read_text()[:99])
    trainings.limit = math.inf
    trainings.clear()
    assert digests(nl.study(PROBLEM, **PLAN, method=method, checkpoint=tmp_path)) == digests(whole)
    assert (
        len(trainings) <= 2 * PLAN["budget"] + 4 < cost and "Searching" in capsys.readouterr().err
    )


def test_a_checkpoint_is_never_taken_for_another_problem(tmp_path):
    class Tilted(nl.Problem):
        def objective(self, lam, alpha):
            return super().objective(lam, alpha) + tilt * alpha

    X, y = DATA
    problems = [PROBLEM, nl.Problem(X[::-1], y[::-1], **SMALL), PROBLEM.replace(steps=31)]
    problems += [PROBLEM.replace(protocol="published"), PROBLEM.replace(activation="tanh")]
    problems += [nl.Problem(X, y, **SMALL, sample_weight=1 + y), *[Tilted(X, y, **SMALL)] * 2]
    for tilt, problem in enumerate(problems):  # noqa: B007
        for budget in (4, 7):
            found = nl.study(problem, budget=budget, checkpoint=tmp_path)
            assert digests(found) == digests(nl.study(problem, budget=budget))


def test_a_study_becomes_a_frame():
    found = nl.study(PROBLEM, **PLAN)
    frame = found.to_frame()
    assert len(frame) == 4 and frame[frame.chosen].f.tolist() == [s.f for s in found.values()]
