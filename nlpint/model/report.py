"""What a fit or a prediction tells its user, as plain text."""

from collections.abc import Sequence

import numpy as np

from ..lower.network import Network
from ..support.wording import aligned, counted, listed, printable, quoted
from ..tabular.target import Label
from .encoding import CategoryColumn, Column, IgnoredColumn


def columns(fitted: Sequence[Column]) -> str:
    rows = [(printable(column.name, 32), *_reading(column)) for column in fitted]
    return aligned([("Column", "Read as", ""), *rows], "<<<")


def _reading(column: Column) -> tuple[str, str]:
    if isinstance(column, IgnoredColumn):
        return "left out", printable(column.reason, 100)
    if isinstance(column, CategoryColumn):
        words = [printable(c, 20) for c in column.categories if c is not None]
        return "categories", listed(words, 4) + (
            ", or missing" if None in column.categories else ""
        )
    flag = "; flagged where missing" if column.missing_flag else ""
    return "numbers", f"{column.centre:.4g} ± {column.scale:.3g}{flag}"


def size(network: Network) -> str:
    count = network.n_parameters
    return (
        f"Widths {network.widths}: {count:,} parameters, "
        f"{8 * count:,} bytes in double or {4 * count:,} in float."
    )


def _wilson_interval(right: int, total: int) -> tuple[float, float]:
    from scipy.stats import binomtest  # slow to import

    return binomtest(right, total).proportion_ci(method="wilson")


def held_out(
    labels: Sequence[Label], trained: np.ndarray, true: np.ndarray, predicted: np.ndarray
) -> str:
    """Accuracy beside the majority-class rate, then each class's recall and precision."""
    seen, actual, claimed, hits = (
        np.bincount(classes, minlength=len(labels)).tolist()
        for classes in (trained, true, predicted, true[true == predicted])
    )
    right, majority = sum(hits), int(np.argmax(seen))
    low, high = _wilson_interval(right, len(true))
    baseline = actual[majority] / len(true)
    lines = [
        f"Held-out accuracy    {right / len(true):6.1%}  "
        f"({right:,} of {counted(len(true), 'row')}; 95% interval {low:.1%} to {high:.1%})",
        f"Majority-class rate  {baseline:6.1%}  (always answering {quoted(labels[majority])})",
    ]
    if low <= baseline:
        lines.append("These rows do not show that the model beats that answer.")

    def rate(part: int, whole: int) -> str:
        return f"{part / whole:.1%}" if whole else "-"

    rows = [
        (printable(label, 44), f"{n:,}", f"{m:,}", rate(hit, m), rate(hit, said))
        for label, n, m, said, hit in zip(labels, seen, actual, claimed, hits, strict=True)
    ]
    heading = ("Class", "Trained on", "Held out", "Recall", "Precision")
    return "\n".join(lines) + "\n\n" + aligned([heading, *rows], "<>>>>")
