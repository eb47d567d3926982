"""The robust search."""

from .lbfgsb import Descent
from .record import Point, Recorder

DEFAULT_BUDGET = 60


def robust_search(recorder: Recorder, start: Point | None) -> Descent:
    raise NotImplementedError
