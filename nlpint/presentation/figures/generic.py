"""Plain charts for any chapter: curves and grouped bars."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

from nlpint.presentation.figures.chart import GREY, Chart, canvas, chart, styled
from nlpint.presentation.figures.lettering import as_label

DASHES = ("-", "--", "-.", ":")
MARKERS = ("o", "s", "^", "D", "v", "P")


@styled
def curves(
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    *,
    xlabel: str,
    ylabel: str,
    alt: str,
    log: str = "",
    markers: bool = False,
    steps: bool = False,
    levels: Mapping[str, float] | None = None,
) -> Chart:
    """One curve for each `label: (x, y)`, with a named horizontal line for each of `levels`.

    `log` names the logarithmic axes: "x", "y" or "xy".
    """
    figure, axes = canvas(width=6.6)
    for (label, (x, y)), dashes, marker in zip(series.items(), cycle(DASHES), cycle(MARKERS)):
        drawstyle = "steps-post" if steps else "default"
        axes.plot(x, y, ls=dashes, marker=marker if markers else "", ds=drawstyle, label=label)
    levels = levels or {}
    for (label, level), dashes in zip(levels.items(), cycle(DASHES[::-1])):
        axes.axhline(level, color=GREY, lw=1, ls=dashes, label=label)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.set(**{f"{axis}scale": "log" for axis in log})
    if len(series) + len(levels) > 1:
        axes.legend()
    data = [array for pair in series.values() for array in pair]
    return chart(figure, *data, list(levels.values()), alt=alt)


@styled
def bars(
    groups: Sequence[str],
    series: Mapping[str, ArrayLike],
    *,
    ylabel: str,
    alt: str,
    xlabel: str = "data set",
    label_format: str = "{:.3g}",
    log: bool = False,
) -> Chart:
    """One bar in each of `groups` for each `label: heights`."""
    figure, axes = canvas()
    width = 0.82 / len(series)
    for k, (label, heights) in enumerate(series.items()):
        centres = np.arange(len(groups)) + (k - (len(series) - 1) / 2) * width
        drawn = axes.bar(centres, heights, 0.94 * width, label=label, log=log)
        axes.bar_label(drawn, fmt=label_format, fontsize=8, padding=2)
    axes.set_xticks(range(len(groups)), map(as_label, groups))
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.margins(y=0.1)
    figure.legend(loc="outside upper center", ncols=len(series))
    return chart(figure, *series.values(), alt=alt)
