"""Fingerprints of numbers."""

import hashlib

import numpy as np
from numpy.typing import ArrayLike


def digest(*arrays: ArrayLike) -> str:
    """Return the SHA-256, in hexadecimal, of the values of the arrays, one after another.

    Values are hashed as little-endian float64 in row-major order. The sign of a zero and the
    payload of a NaN are dropped, because CPUs may disagree on those and on nothing else.
    """
    state = hashlib.sha256()
    for array in arrays:
        values = np.asarray(array, dtype=np.float64)
        state.update(np.where(np.isnan(values), np.nan, values + 0.0).astype("<f8").tobytes())
    return state.hexdigest()
