"""`nlpint reproduce`: the paper's Tables 1 and 2, on a terminal."""

from __future__ import annotations

import threading

from tqdm import tqdm

from nlpint.lower.datasets import DATASETS, make_dataset
from nlpint.presentation import tables
from nlpint.upper.landscape import landscape
from nlpint.upper.parallel import Workers
from nlpint.upper.problem import Evaluation, Problem
from nlpint.upper.solve import solve

GRID_SIZE = 18


def _progress(description: str, total: int | None = None) -> tqdm:
    # disable=None shows the bar on a terminal only.
    return tqdm(desc=description, total=total, unit=" evaluations", leave=False, disable=None)


def reproduce(*, n_jobs: int = 1, protocol: str = "published") -> None:
    """Run the paper's search on its five data sets and its sweep of γ, and print the tables."""
    problems = {name: Problem(*make_dataset(name), protocol=protocol) for name in DATASETS}
    lock = threading.Lock()

    def advance(_: Evaluation) -> None:
        with lock:
            bar.update()

    def search(problem: Problem) -> tuple[tables.Comparison, str]:
        solution = solve(problem, method="paper", on_evaluation=advance)
        return tables.compare_solution(solution), solution.stop_reason

    with _progress("Table 1") as bar, Workers(n_jobs, share_memory=True) as workers:
        rows, reasons = zip(*workers.map(search, [(p,) for p in problems.values()]), strict=True)
    print(f"Table 1, from our search under the {protocol} protocol\n")
    print(tables.table_1(dict(zip(problems, rows, strict=True))), end="\n\n")
    for name, row, reason in zip(problems, rows, reasons, strict=True):
        print(f"{name}: {row.evaluations} evaluations; {reason}")
    print(f"\nTable 1, the authors' values ({tables.PAPER.source})\n")
    print(tables.table_1(tables.PAPER.table_1), end="\n\n", flush=True)

    with _progress("Table 2", GRID_SIZE * GRID_SIZE) as bar:
        grid = landscape(problems["spiral"], GRID_SIZE, n_jobs=n_jobs, on_evaluation=advance)
    print(
        f"Table 2, the minimiser on spiral's {GRID_SIZE} × {GRID_SIZE} grid, {protocol} protocol\n"
    )
    print(tables.table_2(grid))
