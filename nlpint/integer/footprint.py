"""What the integer export takes on a Cortex-M0, worked out with no compiler.

The predictor walks one table, so its code depends only on which kinds of input there are. The
sizes below are the largest that arm-none-eabi-gcc 12 gave at -Os; a test links and compares.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .rounding import END, IS_MISSING, TAMED, IntegerNetwork, Tap

_CODE = {"layers": 212, "argmax": 36, "equality": 16, "tamed": 76, "wide": 24, "large frame": 8}
_FRAMES = 76  # saved registers and alignment, in the caller, `predict` and `logits`


class Footprint(NamedTuple):
    flash: int
    """Bytes of code and tables, in a linked program that calls only the predictor."""
    ram: int
    """Bytes of stack. There is no static RAM."""
    multiply_adds: int


class Features(NamedTuple):
    """Which parts of the predictor's code a model needs."""

    equality: bool
    tamed: bool
    wide: bool
    """Whether a column's place or a category's code takes two bytes."""

    @classmethod
    def of(cls, taps: Sequence[Tap]) -> "Features":
        return cls(
            any(tap.kind >= 0 or tap.kind == IS_MISSING for tap in taps),
            any(tap.kind <= TAMED for tap in taps),
            any(tap.column > 255 or tap.kind > 127 for tap in taps),
        )


def n_values(sizes: Sequence[int]) -> int:
    """The predictor's buffer: each layer's inputs, with the two constants."""
    return sum(sizes[:3]) + 6


def table_of(net: IntegerNetwork) -> list[list[int]]:
    """The bytes that the predictor walks, a tap or a unit to a line."""
    wide = Features.of(net.taps).wide

    def field(value: int) -> list[int]:
        return [value >> 8, value & 255] if wide else [value]

    lines = [field(t.kind) + field(t.column) + [t.fill] * (t.kind <= TAMED) for t in net.taps]
    lines.append(field(END))
    for weights, shift in net.layers:
        lines += [[weights.shape[1], shift], *weights.T.tolist()]
    lines[-1] += [0] * (-sum(map(len, lines)) % 4)  # or the linker pads, and in RAM
    return [[(value + 128) % 256 - 128 for value in line] for line in lines]


def footprint(sizes: Sequence[int], taps: Sequence[Tap]) -> Footprint:
    features = Features.of(taps)
    products = sum((fan_in + 2) * fan_out for fan_in, fan_out in pairwise(sizes))
    table = (2 * len(taps) + 1) * (1 + features.wide) + sum(t.kind <= TAMED for t in taps)
    table = (table + 6 + products + 3) // 4 * 4
    needed = {"layers": True, "argmax": sizes[3] > 1, "large frame": n_values(sizes) > 200}
    code = sum(_CODE[part] for part, used in (needed | features._asdict()).items() if used)
    return Footprint(code + table, 2 * n_values(sizes) + 4 * sizes[3] + _FRAMES, products)
