"""The array type of the project, and two ways to make one."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Labels = NDArray[np.int64]
CACHE_LINE = 64


def frozen(values: ArrayLike, dtype: Any = np.float64) -> NDArray[Any]:
    """Return a contiguous copy that cannot be written to."""
    copy = np.array(values, dtype=dtype, order="C")
    copy.flags.writeable = False
    return copy


def aligned_zeros(*shape: int) -> Array:
    """Return zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    spare = np.zeros(size + CACHE_LINE // 8)
    skip = -spare.__array_interface__["data"][0] % CACHE_LINE // 8
    return spare[skip : skip + size].reshape(shape)
