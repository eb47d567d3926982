"""Calling libraries that set warning filters for a moment.

The filters are the whole process's. Two threads that overlap there restore each other's, and one
stays for good.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LOCK = threading.RLock()


@contextmanager
def one_at_a_time() -> Iterator[None]:
    with _LOCK:
        yield
