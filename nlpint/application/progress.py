"""Progress on standard error: a bar on a terminal or in Jupyter, plain lines in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def stage(title: str, total: int, shown: bool) -> Iterator[Callable[..., None]]:
    """Announce a stage of `total` steps. Call what this yields after each step."""
    in_jupyter = type(sys.stderr).__module__.startswith("ipykernel")
    live = shown and (in_jupyter or sys.stderr.isatty())
    if shown and not live:
        print(f"{title} ...", file=sys.stderr, flush=True)
    layout = "{desc:<30}{percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(desc=title, total=total, disable=not live, bar_format=layout) as bar:

        def advance(*_: object) -> None:
            if bar.n < total:
                bar.update()

        yield advance
        bar.update(total - bar.n)
