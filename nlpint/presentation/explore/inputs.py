"""The `data` that explorers accept: a problem, a data set's name, or a user's own points."""

from __future__ import annotations

from typing import Any

import numpy as np

from nlpint.arithmetic.sums import moments
from nlpint.lower.datasets import make_dataset
from nlpint.support.checks import check_features
from nlpint.upper.problem import Problem

MOST_CLASSES = 20


def as_problem(data: Any, y: Any, **computed: Any) -> Problem:
    """`computed` holds results made beforehand, which need the very problem they were made on."""
    for name, result in computed.items():
        if result is not None and not isinstance(data, Problem):
            raise ValueError(f"with {name}=, pass as data the Problem that it was computed on")
    if isinstance(data, Problem | str):
        if y is not None:
            raise ValueError("y goes with an array of points; a problem or a data set has its own")
        return data if isinstance(data, Problem) else Problem(*make_dataset(data))
    X = check_features(data)
    if y is None:
        raise ValueError("y is missing: give one label for each row of your points")
    mean, deviation = moments(X)
    return Problem((X - mean) / np.where(deviation > 0, deviation, 1.0), _numbered(y))


def _numbered(y: Any) -> Any:
    try:
        classes, numbers = np.unique(np.asarray(y), return_inverse=True)
        if any(label is None or label != label for label in classes):
            raise TypeError
    except TypeError:
        raise ValueError(
            "y has missing labels, or labels of mixed kinds; drop those rows"
        ) from None
    if len(classes) > MOST_CLASSES:
        raise ValueError(
            f"y has {len(classes)} different values, and at most {MOST_CLASSES} classes can be "
            "drawn; if it is a measurement, cut it into classes"
        )
    return numbers
