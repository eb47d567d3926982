"""The figures of the chapters that go beyond the paper."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.ticker import NullFormatter, ScalarFormatter
from numpy.typing import ArrayLike

from nlpint.arithmetic.arrays import Array
from nlpint.lower.network import Network
from nlpint.presentation.figures.chart import BLUE, GREY, RED, Chart, canvas, chart, styled
from nlpint.presentation.figures.classifiers import class_looks
from nlpint.upper.landscape import Landscape
from nlpint.upper.shrinking import ShrinkingPath
from nlpint.upper.solve import Solution
from nlpint.upper.study import pareto_front


@styled
def footprints(panels: Mapping[str, tuple[Landscape, Solution]]) -> Chart:
    """Every point that a search evaluated, over f, for each `title: (landscape, solution)`."""
    figure, grid = canvas(1, len(panels), height=3.4, sharey=True, squeeze=False)
    data = []
    for axes, (title, (land, solution)) in zip(grid.flat, panels.items(), strict=True):
        points = np.array([(each.lam, each.alpha) for each in solution.history])
        figure.colorbar(axes.contourf(land.lams, land.alphas, land.f.T, 16), label="$f$")
        look = {"ls": "", "mec": "black", "mew": 0.6, "clip_on": False, "zorder": 5}
        axes.plot(*points.T, marker="o", ms=4, color="white", label="evaluated", **look)
        best = solution.lam, solution.alpha
        axes.plot(*best, marker="*", ms=13, color=RED, label="solution", **look)
        axes.set_title(title, pad=12)
        axes.set(xscale="log", yscale="log", xlabel=r"$\lambda$")
        data += [land.f, points]
    grid[0, 0].set_ylabel(r"$\alpha$")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    alt = f"The points that a search evaluated, over the level sets of f: {'; '.join(panels)}."
    return chart(figure, *data, alt=alt)


@styled
def front(groups: Mapping[str, Sequence[Network]], X: ArrayLike, y: ArrayLike) -> Chart:
    """Each `label: networks` by size and by accuracy on (X, y), with their joint Pareto front."""

    def places(networks: Sequence[Network]) -> Array:
        return np.array([(net.n_parameters, 100 * net.accuracy(X, y)) for net in networks])

    figure, axes = canvas(width=6.6)
    data = [places(networks) for networks in groups.values()]
    for label, points, (colour, marker) in zip(groups, data, class_looks(len(data)), strict=True):
        axes.plot(*points.T, marker, color=colour, label=label, zorder=3)
    best = places(pareto_front([net for group in groups.values() for net in group], X, y))
    edge = np.vstack([best, (max(points[:, 0].max() for points in data), best[-1, 1])])
    axes.step(*edge.T, where="post", color=GREY, lw=1.2, label="Pareto front")
    axes.set(xscale="log", xlabel="parameters", ylabel="held-out accuracy (%)")
    axes.legend(loc="lower right")
    alt = "Held-out accuracy against the number of parameters, with a staircase through the best."
    return chart(figure, *data, best, alt=alt)


@styled
def shrinking(path: ShrinkingPath, fresh: tuple[ArrayLike, ArrayLike] | None = None) -> Chart:
    """The loss and the accuracy along a shrinking path, and the accuracy on `fresh` points."""
    sizes = [step.network.n_parameters for step in path.steps]
    losses = [step.loss for step in path.steps]
    accuracies = {"rows given": [100 * step.accuracy for step in path.steps]}
    if fresh is not None:
        accuracies["fresh points"] = [100 * step.network.accuracy(*fresh) for step in path.steps]
    figure, (left, right) = canvas(1, 2, sharex=True)
    left.plot(sizes, losses, ".-", color=BLUE)
    left.axhline(path.limit, color=GREY, ls="--", lw=1, label="the tolerance's limit")
    for (label, values), style in zip(accuracies.items(), (".-", "--"), strict=False):
        right.plot(sizes, values, style, label=label)
    for axes, name in ((left, "cross-entropy"), (right, "accuracy (%)")):
        axes.axvline(sizes[path.chosen], color=GREY, ls=":", lw=1.2, label="chosen")
        axes.set(xscale="log", xlabel="parameters", ylabel=name)
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
        axes.legend()
    left.invert_xaxis()
    alt = "Loss and accuracy as a network loses units, with the chosen size marked."
    return chart(figure, sizes, losses, *accuracies.values(), path.limit, path.chosen, alt=alt)


@styled
def tangents(alphas: ArrayLike, panels: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Chart:
    """f along α for each `title: (values, slopes)`; the slopes are at evenly spaced points."""
    figure, grid = canvas(1, len(panels), squeeze=False)
    x = np.asarray(alphas, dtype=np.float64)
    for axes, (title, pair) in zip(grid.flat, panels.items(), strict=True):
        values, slopes = (np.asarray(part, dtype=np.float64) for part in pair)
        axes.plot(x, values, ".", ms=4, color=BLUE, label="$f$")
        axes.set(title=title, xlabel=r"$\alpha$", ylabel="$f$", ylim=axes.get_ylim())
        axes.locator_params(axis="x", nbins=4)
        at = np.linspace(0, len(x) - 1, len(slopes)).round().astype(int)
        reach = np.ptp(x) / 25 * np.array([[-1.0], [1.0]])
        lines = axes.plot(x[at] + reach, values[at] + reach * slopes, color=RED, lw=1.3)
        lines[0].set_label("exact tangent")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    alt = f"The objective along the learning rate, with exact tangents: {'; '.join(panels)}."
    return chart(figure, x, *(part for pair in panels.values() for part in pair), alt=alt)
