"""Refusing work that cannot fit, before any of it is done."""

import sys


def memory_limit() -> int:
    """The machine's memory, or what is left of this process's allowance if that is less."""
    import psutil

    limit = psutil.virtual_memory().total
    if sys.platform == "linux":
        process = psutil.Process()
        if (allowed := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
            limit = min(limit, allowed - process.memory_info().vms)
    return limit


def check_memory(needed: float, work: str, remedy: str) -> None:
    if needed > 5e7 and needed > (limit := memory_limit()):
        raise ValueError(
            f"{work} needs about {needed / 1e9:,.1f} GB of memory, and there are "
            f"{limit / 1e9:,.1f}. {remedy}."
        )
