"""The frame that every explorer shares: controls above a picture that follows them."""

from __future__ import annotations

import html
import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import ipywidgets
import numpy as np
from IPython import get_ipython
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from nlpint.presentation.figures.chart import styled
from nlpint.presentation.figures.lettering import for_any_page

DPI = 120
_PROGRESS_UPDATES = 40
_STATUS = '<div role="status" style="line-height:1.5">{}</div>'
_ALERT = '<div role="alert" style="line-height:1.5;color:var(--jp-error-color1,#c00)">{}</div>'

# Jupyter gives this class to a widget whose kernel has gone.
_IF_CUT_OFF = """<style>
.nl-explorer > :first-child { display: none; }
.nl-explorer.jupyter-widgets-disconnected > :first-child { display: block; }
.nl-explorer.jupyter-widgets-disconnected > :not(:first-child) { opacity: 0.3; }
</style><b>This explorer has lost its kernel. Run its cell again, and the cells above it.</b>"""


class View(NamedTuple):
    """What an explorer has just drawn."""

    summary: str
    result: Any
    digest: str


class Explorer(ipywidgets.VBox):
    """A widget whose picture follows its `controls`, a dictionary of ipywidgets.

    `result` is what it last computed, such as the trained network, and `summary` the line under
    the picture. A network in `result` takes the columns as they were given, and numbers the
    classes in sorted order. If the last change failed, `error` holds the exception, which is shown
    in place.
    """

    def __init__(
        self,
        title: str,
        controls: Mapping[str, Any],
        figure: Figure,
        draw: Callable[..., View],
        *,
        slow_start: bool = False,
    ) -> None:
        self.title, self.controls = title, dict(controls)
        self.result: Any = None
        self.error: BaseException | None = None
        self.summary = self._digest = ""
        # The layout is fixed after the first picture, so leave room for longer tick labels.
        figure.set_layout_engine("constrained", w_pad=0.14)
        self._figure, self._draw, self._drawing = figure, draw, False
        self.picture = ipywidgets.Image(format="png")
        self.picture.layout = {"width": "100%", "object_fit": "contain", "display": "none"}
        self.status = ipywidgets.HTML()
        self.bar = ipywidgets.IntProgress(style={"description_width": "initial"})
        self.bar.layout = {"width": "auto", "visibility": "hidden"}
        columns = {"grid_template_columns": "repeat(auto-fill, minmax(300px, 1fr))"}
        panel = ipywidgets.GridBox(
            [getattr(c, "view", c) for c in controls.values()], layout=columns
        )
        layout = {"max_width": f"{round(100 * figure.get_figwidth())}px"}
        parts = [ipywidgets.HTML(_IF_CUT_OFF), panel, self.bar, self.picture, self.status]
        super().__init__(parts, layout=layout)
        self.add_class("nl-explorer")
        for control in controls.values():
            # The browser holds a control's next value back until the kernel is idle, and then
            # sends only the latest. Drawing right here is therefore what prevents a backlog.
            control.observe(lambda change: self.refresh(), "value")
        if slow_start:
            _once_displayed(self.refresh)
        else:
            self.refresh()

    def __repr__(self) -> str:
        if self.error is not None:
            return f"Explorer failed: {self.error!r}"
        return f"Explorer [data {self._digest[:16]}]: {self.title}. Run this cell to use it."

    def refresh(self) -> None:
        """Compute and draw for the controls' present values."""
        if self._drawing:  # drawing may adjust a control, such as the range of a step slider
            return
        self._drawing = True
        try:
            self._repaint()
        except KeyboardInterrupt as error:
            self.error, self.result = error, None
            self.summary = "Stopped. Move a control to start again."
        except Exception as error:
            self.error, self.result = error, None
            self.summary = f"{type(error).__name__}: {error}"
        finally:
            self._drawing = False
        template = _STATUS if self.error is None else _ALERT
        self.status.value = template.format(html.escape(self.summary))

    @styled
    def _repaint(self) -> None:
        values = {name: control.value for name, control in self.controls.items()}
        view = self._draw(self._progress, **values)
        # Replacing the bytes of one image, rather than clearing an output, is what avoids flicker.
        self.picture.value = _png(self._figure)
        self.picture.layout.display = None
        self.summary, self.result, self._digest = view
        self.error = None

    @contextmanager
    def _progress(self, label: str, total: int) -> Iterator[Callable[..., None]]:
        """Show the bar for a `with` block, which is given a function to call after each piece."""
        done = 0

        def advance(*_: object) -> None:
            nonlocal done
            done += 1
            if done % max(total // _PROGRESS_UPDATES, 1) == 0:
                self.bar.value = done

        self.bar.description, self.bar.value, self.bar.max = label, 0, total
        self.bar.layout.visibility = "visible"
        try:
            yield advance
        finally:
            self.bar.layout.visibility = "hidden"


def _png(figure: Figure) -> bytes:
    figure.set_dpi(DPI)
    for_any_page(figure)
    canvas = (
        figure.canvas if isinstance(figure.canvas, FigureCanvasAgg) else FigureCanvasAgg(figure)
    )
    canvas.draw()
    # Laying out costs as much as drawing, and would make the axes jitter: once is enough.
    figure.set_layout_engine("none")
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(canvas.buffer_rgba())).save(buffer, "png", compress_level=1)
    return buffer.getvalue()


def _once_displayed(action: Callable[[], None]) -> None:
    """In a notebook, wait for the end of the cell, so that the progress bar is there to be seen."""
    shell = get_ipython()
    if shell is None:
        action()
        return

    def run() -> None:
        shell.events.unregister("post_execute", run)
        action()

    shell.events.register("post_execute", run)
