"""The project's own functions against mpmath."""

import math

import mpmath
import numpy as np
import pytest

from nlpint.arithmetic import elementary as own
from nlpint.arithmetic.trigonometry import cos_sin

RANDOM = np.random.default_rng(0)
NEAR_ZERO = RANDOM.choice([-1, 1], 500) * 10 ** RANDOM.uniform(-30, 0, 500)
HARD = [-2.729355705250769]  # an uncorrected logistic quotient is 2.24 ulp out here
MODERATE = np.r_[RANDOM.uniform(-3, 3, 3000), RANDOM.uniform(-40, 40, 1000), NEAR_ZERO, HARD]
WIDE = np.concatenate([MODERATE, RANDOM.uniform(-745, 709, 1000)])
POSITIVE = np.concatenate([RANDOM.uniform(0.4, 2.5, 2000), 10 ** RANDOM.uniform(-323, 308, 1000)])
ANGLES = np.concatenate([MODERATE, np.arange(200) * np.pi / 2, RANDOM.uniform(-1e5, 1e5, 500)])


@pytest.mark.parametrize(
    ("function", "exact", "inputs", "ulps"),
    [
        pytest.param(own.exp, mpmath.exp, WIDE, 1, id="exp"),
        pytest.param(own.log, mpmath.log, POSITIVE, 1, id="log"),
        pytest.param(own.log10, mpmath.log10, POSITIVE, 2, id="log10"),
        pytest.param(own.sigmoid, lambda x: 1 / (1 + mpmath.exp(-x)), WIDE, 2, id="sigmoid"),
        pytest.param(
            lambda x: own.softplus(x)[0],
            lambda x: mpmath.log1p(mpmath.exp(x)),
            WIDE,
            2,
            id="softplus",
        ),
        pytest.param(lambda x: own.tanh(x)[0], mpmath.tanh, WIDE, 2, id="tanh"),
        pytest.param(
            lambda x: own.elu(x)[0], lambda x: x if x > 0 else mpmath.expm1(x), WIDE, 2, id="elu"
        ),
        pytest.param(lambda x: cos_sin(x)[0], mpmath.cos, ANGLES, 2, id="cos"),
        pytest.param(lambda x: cos_sin(x)[1], mpmath.sin, ANGLES, 2, id="sin"),
    ],
)
def test_error_in_ulps(function, exact, inputs, ulps):
    with mpmath.workprec(120):
        pairs = zip(function(inputs).tolist(), map(exact, map(mpmath.mpf, inputs)), strict=True)
        worst = max(abs(value - true) / math.ulp(float(true)) for value, true in pairs)
    assert worst <= ulps


def test_special_values():
    with np.errstate(over="ignore"):
        values = own.exp(np.array([-np.inf, -800, 0, 710, np.inf, np.nan]))
    np.testing.assert_array_equal(values, [0, 0, 1, np.inf, np.inf, np.nan])
    values = own.log(np.array([-1, 0, 1, np.inf, np.nan]))
    np.testing.assert_array_equal(values, [np.nan, -np.inf, 0, np.inf, np.nan])
    np.testing.assert_array_equal(own.sigmoid(np.array([-1e300, 0, 1e300])), [0, 0.5, 1])
    assert own.relu(0.0) == (0, 0)


def test_geomspace_has_exact_ends():
    values = own.geomspace(1e-4, 0.05, 18)
    assert (values[0], values[-1]) == (1e-4, 0.05)
    np.testing.assert_allclose(values, np.geomspace(1e-4, 0.05, 18), rtol=1e-14)
    with pytest.raises(ValueError, match="positive"):
        own.geomspace(0, 1, 5)
