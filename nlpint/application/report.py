"""What a fit or a prediction tells its user, as plain text."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..lower.network import Network
from .cells import counted, listed, printable, quoted
from .encoding import CategoryColumn, Column, IgnoredColumn, group_spellings, used
from .kinds import Kind
from .labels import Label
from .table import Table


def _aligned(rows: Sequence[Sequence[str]], alignments: str) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    specs = [f"{alignment}{width}" for alignment, width in zip(alignments, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, specs)).rstrip() for row in rows)


def columns(fitted: Sequence[Column]) -> str:
    rows = [(printable(column.name, 32), *_reading(column)) for column in fitted]
    return _aligned([("Column", "Read as", ""), *rows], "<<<")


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


def column_notices(
    fitted: Sequence[Column], table: Table, kinds: Mapping[str, Kind] | None = None
) -> Iterator[str]:
    """Whatever in `table` is not taken at face value. `kinds` are known only when fitting."""
    for column in used(fitted):
        name = table.find(column.name)
        if kinds and kinds[name].note:
            yield f"Column {quoted(name)} is read as categories: {kinds[name].note}."
        if isinstance(column, CategoryColumn):
            values, rows = table.distinct(name)
            present = np.array([value is not None for value in values])[rows]
            odd = {"unseen category, taken as the average": present & (column.codes(table) < 0)}
            for group in group_spellings(values, rows).values():
                if len(group) > 1:
                    yield f"Column {quoted(name)}: {listed(sorted(group))} are one category."
        else:
            x = table.numbers(name)
            odd = {
                "missing, taken as the average": np.isnan(x),
                "far outside the usual range, and clipped": (x < column.low) | (x > column.high),
            }
        for what, mask in odd.items():
            if count := np.count_nonzero(mask):
                more = f" and {count - 1:,} more" if count > 1 else ""
                yield f"{table.place(name, np.argmax(mask))}{more}: {what}."


def _wilson_interval(right: int, total: int) -> tuple[float, float]:
    z2 = 1.96 * 1.96
    margin = math.sqrt(z2 * (right * (total - right) / total + z2 / 4))
    return max(right + z2 / 2 - margin, 0) / (total + z2), (right + z2 / 2 + margin) / (total + z2)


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
    return "\n".join(lines) + "\n\n" + _aligned([heading, *rows], "<>>>>")
