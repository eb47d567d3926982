"""Choosing rows so that every class keeps its share."""

import numpy as np


def stratified_part(y: np.ndarray, fraction: float, seed: int, *, least: int = 0) -> np.ndarray:
    """A mask of about `fraction` of each class, and of `least` rows if the class has them.

    Unless `least` asks for it, no class is taken whole.
    """
    order = np.random.RandomState(seed).permutation(len(y))
    part = np.zeros(len(y), bool)
    for k, count in enumerate(np.bincount(y).tolist()):
        size = max(min(round(fraction * count), count - 1), least)
        part[order[y[order] == k][:size]] = True
    return part
