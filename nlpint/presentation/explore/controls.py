"""The explorers' sliders and menus."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import ipywidgets


def _look(label: str) -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "110px"},
        "layout": {"width": "auto"},
    }


def log_slider(label: str, value: float, limits: tuple[float, float], *, live: bool = True) -> Any:
    """Ten stops to a decade. One that is not `live` reports only when it is let go."""
    low, high = map(math.log10, limits)
    return ipywidgets.FloatLogSlider(
        value, min=low, max=high, step=0.1, continuous_update=live, **_look(label)
    )


def count_slider(label: str, value: int, low: int, high: int, step: int = 1) -> Any:
    return ipywidgets.IntSlider(value, min=low, max=max(high, value), step=step, **_look(label))


def menu(label: str, options: Iterable[str], value: str | None = None) -> Any:
    options = list(options)
    return ipywidgets.Dropdown(options=options, value=value or options[0], **_look(label))


def switch(label: str, value: bool) -> Any:
    return ipywidgets.Checkbox(value, **_look(label))


def value_of(control: Any) -> Any:
    """A logarithmic slider stands for the three digits that it shows, so they can be typed in."""
    if isinstance(control, ipywidgets.FloatLogSlider):
        return float(f"{control.value:.3g}")
    return control.value
