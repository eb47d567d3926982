"""Small symmetric systems, solved without LAPACK, whose bits depend on the CPU."""

import numpy as np

from ..support.arrays import Array


def inverse(matrix: Array) -> Array:
    """Invert a symmetric positive definite matrix by Gauss–Jordan elimination."""
    result = np.array(matrix, dtype=np.float64)
    for k in range(len(result)):
        pivot, column = result[k, k], result[:, k].copy()
        result[:, k], result[k, k] = 0.0, 1.0
        row = result[k] / pivot
        result -= column[:, None] * row
        result[k] = row
    return result
