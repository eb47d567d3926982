"""The Adam map in plain NumPy. Its order of operations is the specification.

The compiled engine returns the same bits as this file, and a test holds it to that.
A layer is a (fan-in + 1, fan-out) matrix whose last row is the bias; θ is the three, flattened.
"""

from itertools import pairwise
from types import MappingProxyType

import numpy as np

from ..arithmetic.elementary import elu, exp, log, relu, sigmoid, softplus, tanh
from ..arithmetic.sums import affine, dot, sum_rows
from ..support.arrays import Array, Labels
from .protocol import Protocol

ACTIVATIONS = MappingProxyType({"relu": relu, "softplus": softplus, "tanh": tanh, "elu": elu})
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
Layers = tuple[Array, ...]


def split(vector: Array, sizes: tuple[int, ...], spread: int = 1) -> Layers:
    """View a parameter vector as one (fan-in + 1, fan-out) matrix per layer."""
    layers, start = [], 0
    for fan_in, fan_out in pairwise(sizes):
        stop = start + (fan_in + 1) * fan_out * spread
        layers.append(vector[start:stop].reshape(fan_in + 1, fan_out * spread))
        start = stop
    return tuple(layers)


def output_probabilities(logits: Array) -> Array:
    """The logistic function of one logit, or the softmax of several."""
    if logits.shape[1] == 1:
        return sigmoid(logits)
    powers = exp(logits - logits.max(axis=1, keepdims=True))
    return powers / np.add.accumulate(powers, axis=1)[:, -1:]


def class_probabilities(logits: Array) -> Array:
    """One column per class, also when there is one logit."""
    chances = output_probabilities(logits)
    return np.hstack([1.0 - chances, chances]) if logits.shape[1] == 1 else chances


def likelihoods(logits: Array, y: Labels) -> Array:
    """The probability given to each row's own class."""
    return class_probabilities(logits)[np.arange(len(y)), y]


def cross_entropy(logits: Array, y: Labels, shares: Array, protocol: Protocol) -> float:
    """BCE, eq. (7), or its categorical form. A row's share is 1/m unless rows are weighted."""
    clipped = np.clip(likelihoods(logits, y), protocol.clip, 1.0 - protocol.clip)
    return dot(-log(clipped + protocol.log_shift), shares)


def targets(y: Labels, n_outputs: int) -> Array:
    """What the outputs should be: y itself for one output, else its one-hot form."""
    return (y[:, None] == (np.arange(n_outputs) if n_outputs > 1 else 1)).astype(np.float64)


def weight_mask(sizes: tuple[int, ...]) -> Array:
    """1 for each entry of θ that is a weight, and 0 for each bias."""
    d, h1, h2, k = sizes
    return np.repeat([1.0, 0.0] * 3, [d * h1, h1, h1 * h2, h2, h2 * k, k])


def penalty_mask(sizes: tuple[int, ...], protocol: Protocol) -> Array:
    """1 for each entry of θ that λ acts on."""
    return np.maximum(weight_mask(sizes), float(protocol.penalise_biases))


def squared_norm(theta: Array, mask: Array) -> float:
    return dot(mask * theta, theta)


def forward(
    layers: tuple[Array, ...], X: Array, activation: str
) -> tuple[list[Array], list[Array], Array]:
    """Eq. (1): each layer's inputs, the hidden layers' slopes, and the logits."""
    inputs, slopes = [X], []
    for layer in layers[:2]:
        value, slope = ACTIVATIONS[activation](affine(inputs[-1], layer[:-1], layer[-1]))
        inputs.append(value)
        slopes.append(slope)
    return inputs, slopes, affine(inputs[-1], layers[2][:-1], layers[2][-1])


def backpropagate(
    theta: Array, sizes: tuple[int, ...], X: Array, y: Labels, shares: Array, activation: str
) -> Array:
    """The gradient of the unclipped cross-entropy with respect to θ."""
    layers = split(theta, sizes)
    inputs, slopes, logits = forward(layers, X, activation)
    error = (output_probabilities(logits) - targets(y, sizes[3])) * shares[:, None]
    parts: list[Array] = []
    for index in (2, 1, 0):
        of_weights = sum_rows(inputs[index][:, :, None] * error[:, None, :])
        parts = [of_weights.ravel(), sum_rows(error), *parts]
        if index:
            error = affine(error, layers[index][:-1].T) * slopes[index - 1]
    return np.concatenate(parts)


def adam_map(
    theta: Array,
    sizes: tuple[int, ...],
    X: Array,
    y: Labels,
    shares: Array,
    activation: str,
    protocol: Protocol,
    lam: float,
    alpha: float,
    steps: int,
) -> Array:
    """Eqs. (11) and (12): θ after `steps` iterations of Adam on L_λ."""
    penalised = penalty_mask(sizes, protocol)
    m, v = np.zeros_like(theta), np.zeros_like(theta)
    power1 = power2 = 1.0
    for _ in range(steps):
        g = backpropagate(theta, sizes, X, y, shares, activation) + lam * penalised * theta
        m = BETA1 * m + (1.0 - BETA1) * g
        v = BETA2 * v + (1.0 - BETA2) * (g * g)
        power1, power2 = power1 * BETA1, power2 * BETA2
        m_hat, v_hat = m * (1.0 / (1.0 - power1)), v * (1.0 / (1.0 - power2))
        theta = theta - alpha * m_hat / (np.sqrt(v_hat) + EPSILON)
    return theta
