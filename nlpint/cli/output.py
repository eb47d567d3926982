"""Delivering a command's result: whole, or not at all."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from ..support.files import atomic_file


@contextmanager
def destination(path: str | None) -> Iterator[IO[bytes]]:
    """A file that becomes `path`, or goes to standard output, once it is complete."""
    if path:
        with atomic_file(path) as file:
            yield file
        return
    with tempfile.SpooledTemporaryFile(1 << 24) as spool:
        yield spool
        spool.seek(0)
        sys.stdout.flush()
        shutil.copyfileobj(spool, _Insistent(sys.stdout.buffer))


class _Insistent:
    """An unbuffered stream may take only part of what it is given, and raise nothing."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def write(self, data: bytes) -> None:
        while data:
            data = data[self._stream.write(data) or 0 :]
