"""Independent work side by side. Results never depend on how it is shared out."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from itertools import starmap
from typing import Any

from ..support.checks import check_integer


def check_jobs(n_jobs: int | None) -> int:
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0; use 1 for one job, or -1 for one per core")
    return 1 if n_jobs is None else check_integer("n_jobs", n_jobs, -1024)


class Workers(ExitStack):
    """A pool that lasts for a `with` block, on joblib's active back end: by default, threads."""

    def __init__(self, n_jobs: int | None, *, share_memory: bool = False) -> None:
        super().__init__()
        self._starmap: Callable[..., Iterable[Any]] = starmap
        self._dask_client: Any = None
        if check_jobs(n_jobs) == 1:
            return
        # Imported here, since serial work need not wait for them.
        from multiprocessing.pool import ThreadPool

        import joblib

        backend, _ = joblib.parallel.get_active_backend(prefer="threads")
        if share_memory or isinstance(backend, joblib.parallel.ThreadingBackend):
            # The pool that joblib's back end wraps. `Parallel` would look for its results only
            # every 10 ms, which is about as long as an evaluation takes.
            count = joblib.parallel.ThreadingBackend().effective_n_jobs(n_jobs)
            self._starmap = partial(self.enter_context(ThreadPool(count)).starmap, chunksize=1)
        else:
            self._dask_client = getattr(backend, "client", None)
            pool = self.enter_context(joblib.Parallel(n_jobs, batch_size=1))
            self._starmap = lambda call, tasks: pool(starmap(joblib.delayed(call), tasks))

    def share(self, value: Any) -> Any:
        """Return what stands for `value` in tasks. A cluster gets it once, on every worker.

        joblib's own scattering would leave it on a single worker, and lose it with that one.
        """
        if self._dask_client is None:
            return value
        return self._dask_client.scatter(value, broadcast=True, hash=False)

    def map(self, function: Callable[..., Any], arguments: list[tuple[Any, ...]]) -> list[Any]:
        """Return `function(*each)` for each tuple, in order."""
        return list(self._starmap(function, arguments))


def parallel_map(
    function: Callable[[Any], Any], items: Iterable[Any], n_jobs: int = -1
) -> list[Any]:
    """Return `[function(item) for item in items]`, computed side by side on joblib's back end.

    That is threads unless configured otherwise; the engine releases the GIL.
    """
    with Workers(n_jobs) as workers:
        return workers.map(function, [(item,) for item in items])
