"""Progress: a bar on a terminal or in Jupyter, and plain lines in a log."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

Advance = Callable[..., None]


def say(line: str) -> None:
    """Write to standard error. If nobody is reading, the work goes on."""
    with suppress(OSError):
        print(line, file=sys.stderr, flush=True)


@contextmanager
def stage(title: str, total: int | None, shown: bool) -> Iterator[Advance]:
    """Announce a stage of `total` steps. Call what this yields, from any thread, after each.

    It takes `steps=` to count several at once, and ignores any other argument.
    """
    # Jupyter shows standard error on red.
    in_jupyter = type(sys.stderr).__module__.startswith("ipykernel")
    if not (shown and (in_jupyter or sys.stderr.isatty())):
        if shown:
            say(f"{title} ...")
        yield lambda *_, steps=1: None
        return
    from tqdm import tqdm

    layout = "{desc:<30}" + ("{percentage:3.0f}%|{bar}|" if total else "{n:,}") + " {elapsed}"
    stream, lock = sys.stdout if in_jupyter else sys.stderr, threading.Lock()
    with tqdm(desc=title, total=total, file=stream, bar_format=layout) as bar:

        def advance(*_: object, steps: int = 1) -> None:
            with lock:
                bar.update(min(steps, total - bar.n) if total else steps)

        yield advance
        advance(steps=total or 0)
