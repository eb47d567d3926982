"""The explorers' sliders and menus."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import ipywidgets
import traitlets


def _look(label: str) -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "110px"},
        "layout": {"width": "auto"},
    }


class LogSlider(ipywidgets.FloatLogSlider):
    """A value that stays as it is given. Its `view` is a handle with stops, and a box to type in.

    In the browser, ipywidgets' own slider moves any value to a stop and sends that back.
    """

    def __init__(self, label: str, value: float, limits: tuple[float, float], live: bool) -> None:
        self._limits = limits
        low, high = map(math.log10, limits)
        super().__init__(value, min=low, max=high, description=label)
        tenths = range(math.floor(10 * low) + 1, math.ceil(10 * high))
        stops = sorted({*limits, *(float(f"{10 ** (k / 10):.3g}") for k in tenths)})
        stops = [stop for stop in stops if limits[0] <= stop <= limits[1]]
        look = _look(label) | {"layout": {"flex": "1 1 0", "min_width": "0"}}
        handle = ipywidgets.IntSlider(
            max=len(stops) - 1, readout=False, continuous_update=live, **look
        )
        box = ipywidgets.FloatText(step=None, tooltip=label, layout={"width": "6.5em"})
        self.view = ipywidgets.HBox([handle, box])

        def nearest() -> int:
            return min(range(len(stops)), key=lambda k: abs(math.log(stops[k] / self.value)))

        def show(_: object = None) -> None:
            handle.value, box.value = nearest(), self.value
            handle.disabled = box.disabled = self.disabled

        def moved(change: Any) -> None:
            if change.new != nearest():
                self.value = stops[change.new]

        def typed(change: Any) -> None:
            self.value = change.new
            show()

        show()
        self.observe(show, ["value", "disabled"])
        handle.observe(moved, "value")
        box.observe(typed, "value")

    @traitlets.validate("value")
    def _validate_value(self, proposal: Any) -> float:
        return min(max(proposal["value"], self._limits[0]), self._limits[1])


def log_slider(label: str, value: float, limits: tuple[float, float], *, live: bool = True) -> Any:
    """Ten stops to a decade. One that is not `live` reports only when it is let go."""
    return LogSlider(label, value, limits, live)


def count_slider(label: str, value: int, low: int, high: int) -> Any:
    return ipywidgets.IntSlider(value, min=low, max=max(high, value), **_look(label))


def menu(label: str, options: Iterable[str], value: str | None = None) -> Any:
    options = list(options)
    return ipywidgets.Dropdown(options=options, value=value or options[0], **_look(label))


def switch(label: str, value: bool) -> Any:
    return ipywidgets.Checkbox(value, **_look(label))
