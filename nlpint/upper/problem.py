"""The bilevel program, eqs. (7) to (10), for one architecture."""

import copy
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arithmetic.elementary import log
from ..arithmetic.sums import dot, ordered_sum
from ..lower import definition, engine
from ..lower.engine import DivergenceError, Sample
from ..lower.network import Network, check_network, from_theta, initial_network
from ..lower.protocol import EPSILON_0, Protocol, resolve_protocol
from ..support import checks
from ..support.arrays import Array, Labels, frozen
from .parallel import local_jobs

Box = tuple[tuple[float, float], tuple[float, float]]
BOX: Box = ((1e-6, 1e-1), (1e-4, 5e-2))
START = (1e-4, 1e-3)
BASELINE = (1e-4, 3e-3)
FINAL_EPOCHS = 1200
# Logits that vary less than this over the data move no probability by a point.
TRIVIAL_SPREAD = 0.04


class Evaluation(NamedTuple):
    """One evaluation of f, with its parts. If training diverged, f is infinite."""

    lam: float
    alpha: float
    widths: tuple[int, int]
    f: float
    bce: float
    """The cross-entropy in f: on the validation data, if the problem has any."""
    fit: float
    """f without its γ term: `bce`, plus the inner penalty under the published protocol."""
    squared_norm: float
    """‖W_N‖²_F."""
    accuracy: float
    """On the same data as `bce`."""
    trivial: bool
    """Whether the network gives all inputs practically the same output."""

    @property
    def norm(self) -> float:
        """‖W_N‖_F."""
        return math.sqrt(self.squared_norm)

    @property
    def diverged(self) -> bool:
        """Whether training overflowed."""
        return self.f == math.inf


def check_box(box: Any) -> Box:
    bounds = checks.check_finite("box", box)
    if bounds.shape != (2, 2) or not np.all((bounds[:, 0] > 0) & (bounds[:, 0] < bounds[:, 1])):
        raise ValueError(
            f"box must be ((λ_min, λ_max), (α_min, α_max)) with 0 < min < max, got {box!r}"
        )
    (lam_min, lam_max), (alpha_min, alpha_max) = bounds.tolist()
    return (lam_min, lam_max), (alpha_min, alpha_max)


def _check_rates(lam: float, alpha: float) -> tuple[float, float]:
    return checks.check_nonnegative("lam (λ)", lam), checks.check_nonnegative("alpha (α)", alpha)


SETTINGS = {
    "widths": checks.check_widths,
    "gamma": lambda value: checks.check_nonnegative("gamma (γ)", value),
    "steps": lambda value: checks.check_integer("steps", value, 0),
    "activation": lambda value: checks.check_choice("activation", value, definition.ACTIVATIONS),
    "protocol": resolve_protocol,
    "seed": checks.check_seed,
    "box": check_box,
}


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Problem:
    """Minimise f(λ, α) = BCE(W_N) + γ‖W_N‖²_F, where W_N is `steps` Adam steps from W₀.

    `y` numbers the classes from 0. Two classes get the paper's logistic output; more get a
    softmax, and BCE then stands for the categorical cross-entropy. `seed` draws W₀. Searches stay
    in `box`, which is ((λ_min, λ_max), (α_min, α_max)). With `validation=(X, y)`, or
    `(X, y, sample_weight)`, the BCE in f is measured on those rows, which training never sees.

    A subclass can change f by overriding `objective`, `evaluate` or `train`; searches follow it.
    """

    widths: tuple[int, int]
    gamma: float
    steps: int
    activation: str
    protocol: Protocol
    seed: int
    box: Box
    n_classes: int
    _training: Sample
    _scoring: Sample

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        widths: tuple[int, int] = (48, 24),
        gamma: float = 2e-3,
        steps: int = 200,
        activation: str = "relu",
        protocol: str | Protocol = "stated",
        seed: int = 0,
        *,
        box: Box = BOX,
        sample_weight: ArrayLike | None = None,
        validation: tuple[ArrayLike, ...] | None = None,
    ) -> None:
        training = scoring = Sample.checked(X, y, sample_weight)
        if validation is not None:
            scoring = Sample.held_out(validation, (training.X.shape[1], training.n_classes))
        self.__dict__.update(n_classes=training.n_classes, _training=training, _scoring=scoring)
        self._set(widths=widths, gamma=gamma, steps=steps, activation=activation)
        self._set(protocol=protocol, seed=seed, box=box)

    def _set(self, **settings: Any) -> None:
        for name, value in settings.items():
            self.__dict__[name] = SETTINGS[checks.check_choice("setting", name, SETTINGS)](value)

    def __repr__(self) -> str:
        return (
            f"Problem({len(self.X)} × {self.X.shape[1]}, {self.n_classes} classes, "
            f"widths={self.widths}, gamma={self.gamma!r}, steps={self.steps}, "
            f"activation={self.activation!r}, protocol={self.protocol.name!r}, seed={self.seed})"
        )

    def replace(self, **settings: Any) -> Self:
        """Return a problem on the same data with other `widths`, `gamma`, `steps`, and so on."""
        other = copy.copy(self)
        other.__dict__.pop("initial", None)
        other._set(**settings)
        return other

    @property
    def X(self) -> Array:
        """The training rows."""
        return self._training.X

    @property
    def y(self) -> Labels:
        """The training labels."""
        return self._training.y

    @property
    def training(self) -> Sample:
        """The rows that training sees, with their labels and their `shares` of the loss."""
        return self._training

    @property
    def scoring(self) -> Sample:
        """The rows on which f is measured: the validation rows, or else the training rows."""
        return self._scoring

    @cached_property
    def initial(self) -> Network:
        """W₀, from which every evaluation of f starts."""
        return self._draw(self.protocol.search_seed)

    def _draw(self, seed: int | None) -> Network:
        return initial_network(
            self.widths,
            n_inputs=self.X.shape[1],
            n_classes=self.n_classes,
            activation=self.activation,
            seed=self.seed if seed is None else seed,
        )

    def _check_network(self, net: Network) -> Network:
        if (check_network(net).sizes[0], net.n_classes) != (self.X.shape[1], self.n_classes):
            raise ValueError(
                f"the network takes {net.sizes[0]} columns and {net.n_classes} classes, but the "
                f"data have {self.X.shape[1]} and {self.n_classes}"
            )
        return net

    def bce(self, net: Network) -> float:
        """Return the cross-entropy of any network on the training data, eq. (7)."""
        return self._training.measure(self._check_network(net), self.protocol)[0]

    def loss(self, net: Network, lam: float) -> float:
        """Return the inner objective L_λ, eq. (8)."""
        return self.bce(net) + engine.penalty(net, self.protocol, _check_rates(lam, 0.0)[0])

    def gradient(self, net: Network, lam: float) -> Array:
        """Return ∇L_λ by backpropagation, in the order of `net.theta`. It ignores the clip."""
        lam = _check_rates(lam, 0.0)[0]
        return frozen(engine.gradient(self._check_network(net), self._training, self.protocol, lam))

    def train(
        self,
        lam: float,
        alpha: float,
        *,
        record: bool = False,
        start: Network | None = None,
        n_jobs: int = 1,
    ) -> Network:
        """Return W_N, eq. (12), with its `trajectory` if `record`. `start` stands in for W₀.

        With `n_jobs` above 1, two cores share a large problem's rows; the bits are the same.
        Raises `DivergenceError` if training overflows.
        """
        start = self.initial if start is None else self._check_network(start)
        rates = _check_rates(lam, alpha)
        return engine.train(
            start,
            self._training,
            self.protocol,
            *rates,
            self.steps,
            record=record,
            threads=local_jobs(n_jobs),
        )

    def train_in_numpy(self, lam: float, alpha: float) -> Network:
        """Return W_N by the plain NumPy definition: slowly, and with the bits of `train`."""
        start, data, rates = self.initial, self._training, _check_rates(lam, alpha)
        setting = start.sizes, data.X, data.y, data.shares, self.activation, self.protocol
        theta = definition.adam_map(start.theta, *setting, *rates, self.steps)
        return from_theta(theta, start.sizes, self.activation)

    def retrain(
        self,
        lam: float,
        alpha: float,
        *,
        record: bool = False,
        start: Network | None = None,
        epochs: int = FINAL_EPOCHS,
        n_jobs: int = 1,
    ) -> Network:
        """Return the final training (section 3.3): at most `epochs` steps, with early stopping.

        After 80 checks in which L_λ gains less than 1e-5, α is multiplied by 0.3; the third
        time, training stops. The last weights are kept.
        """
        start = self._draw(self.protocol.final_seed) if start is None else start
        return engine.train(
            self._check_network(start),
            self._training,
            self.protocol,
            *_check_rates(lam, alpha),
            checks.check_integer("epochs", epochs, 0),
            stop_early=True,
            record=record,
            threads=local_jobs(n_jobs),
        )

    def objective(self, lam: float, alpha: float) -> float:
        """Return f, eq. (9). Raises `DivergenceError` if training overflows."""
        return self._score(self.train(lam, alpha), lam, alpha).f

    def evaluate(self, lam: float, alpha: float) -> Evaluation:
        """Return f with its parts. Divergence is reported in the result rather than raised."""
        try:
            return self._score(self.train(lam, alpha), lam, alpha)
        except DivergenceError:
            inf = math.inf
            return Evaluation(float(lam), float(alpha), self.widths, inf, inf, inf, inf, 0.0, False)

    def _score(self, net: Network, lam: float, alpha: float) -> Evaluation:
        lam, alpha, data = float(lam), float(alpha), self._scoring
        logits = data.logits(net)
        if not np.isfinite(logits).all():
            raise DivergenceError(
                f"training diverged at λ = {lam:g}, α = {alpha:g}: the network's outputs "
                "overflow; standardise X, or lower α"
            )
        bce, accuracy = data.score(logits, self.protocol)
        squared_norm = definition.squared_norm(net.theta, definition.weight_mask(net.sizes))
        fit = bce
        if self.protocol.penalty_in_objective:
            fit += engine.penalty(net, self.protocol, lam)
        f = fit + self.gamma * squared_norm
        trivial = bool(np.ptp(logits, axis=0).max() < TRIVIAL_SPREAD)
        return Evaluation(lam, alpha, self.widths, f, bce, fit, squared_norm, accuracy, trivial)

    def trivial_f(self) -> float:
        """Return f for a network without weights, whose biases give the classes' frequencies."""
        training, scoring = self._training, self._scoring
        priors = [
            float(ordered_sum(training.shares[training.y == c])) for c in range(self.n_classes)
        ]
        return dot(-log(np.maximum(priors, EPSILON_0))[scoring.y], scoring.shares)

    def hypergradient(self, lam: float, alpha: float) -> tuple[float, float]:
        """Return the exact (∂f/∂λ, ∂f/∂α), by forward mode through the Adam recursion.

        Under ReLU, f has jumps, and this is the slope of the smooth piece that holds (λ, α).
        """
        return self.differentiate(lam, alpha)[1]

    def differentiate(self, lam: float, alpha: float) -> tuple[Evaluation, tuple[float, float]]:
        """Return what `evaluate` and `hypergradient` do, from one training."""
        lam, alpha = _check_rates(lam, alpha)
        net, by_lam, by_alpha = engine.train_with_tangents(
            self.initial, self._training, self.protocol, lam, alpha, self.steps
        )
        slope = engine.measured_gradient(net, self._scoring, self.protocol)
        slope = slope + 2.0 * self.gamma * definition.weight_mask(net.sizes) * net.theta
        direct = 0.0
        if self.protocol.penalty_in_objective:
            slope += lam * definition.penalty_mask(net.sizes, self.protocol) * net.theta
            direct = engine.penalty(net, self.protocol, 1.0)
        with np.errstate(all="ignore"):
            slopes = dot(slope, by_lam) + direct, dot(slope, by_alpha)
        if not np.isfinite(slopes).all():
            raise DivergenceError(
                f"the hypergradient overflows at λ = {lam:g}, α = {alpha:g}: training is chaotic "
                "there; lower α or the number of steps"
            )
        return self._score(net, lam, alpha), slopes


def overrides(problem: Problem, *names: str) -> list[str]:
    """Which of the methods named are not the ones that `Problem` has."""
    methods = ((name, getattr(problem, name)) for name in names)
    return [name for name, m in methods if getattr(m, "__func__", m) is not getattr(Problem, name)]


def evaluation_of(problem: Problem, lam: float, alpha: float) -> Evaluation:
    """What a search sees. Where a subclass's `objective` and `evaluate` differ, the first is f."""
    found = problem.evaluate(lam, alpha)
    if found.diverged or not (changed := overrides(problem, "objective", "evaluate")):
        return found
    try:
        f = float(problem.objective(lam, alpha) if "objective" in changed else found.f)
    except DivergenceError:
        f = math.inf
    if math.isnan(f):
        raise ValueError(f"{type(problem).__name__}.{changed[0]} gave NaN at {(lam, alpha)}")
    return found._replace(f=f, fit=f - problem.gamma * found.squared_norm)


def check_problem(problem: Any) -> Problem:
    if not isinstance(problem, Problem):
        raise ValueError(f"problem must be a Problem, got {type(problem).__name__}")
    return problem
