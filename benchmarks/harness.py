"""Timing rivals in turn, and writing the tables and plots that the book includes."""

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from nlpint.support.files import write_atomically

MEASURED = Path(__file__).resolve().parents[1] / "book" / "measured"


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """Return the seconds that `work` takes, and its result."""
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def race(rivals: Mapping[Any, Callable[[], Any]], seconds: float = 6.0) -> dict[Any, float]:
    """Return each rival's best time. They take turns, so that a slow spell falls on all."""
    best = dict.fromkeys(rivals, math.inf)
    deadline, rounds = time.perf_counter() + seconds, 0
    while rounds < 3 or time.perf_counter() < deadline:
        for name, work in rivals.items():
            best[name] = min(best[name], timed(work)[0])
        rounds += 1
    return best


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**missed**'}"


def publish(name: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a Markdown table, and save it for the book."""
    rule = [":--", *["--:"] * (len(headings) - 1)]
    text = "".join(f"| {' | '.join(row)} |\n" for row in (headings, rule, *rows))
    print(text, flush=True)
    write_atomically(MEASURED / f"{name}.md", text.encode())
