"""Reading and fitting tables, beside pandas and beside release 1.0."""

import os
import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

import nlpint_core as nl

from .harness import publish, race
from .tables import HELD_BACK, load

RELEASE = "15ecb63"
ROOT = Path(__file__).resolve().parents[1]
LARGE = {
    "100,000 × 20, 2 classes": {"n_samples": 100_000, "n_clusters_per_class": 4},
    "5,000 × 20, 100 classes": {"n_samples": 5_000, "n_classes": 100, "n_clusters_per_class": 1},
}
FRESH = 20_000
FIT = """
import time, numpy as np, nlpint_core as nl
X, y, fresh, truth = np.load("table.npz").values()
nl.CompactClassifier(budget=1).fit(X[:200], y[:200] % 2)  # compiles
began = time.perf_counter()
model = nl.CompactClassifier(n_jobs=2).fit(X, y)
print(time.perf_counter() - began, model.score(fresh, truth), model.network_.n_parameters)
"""


def reading() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        cells = np.random.default_rng(0).normal(size=(200_000, 20)).round(6)
        pd.DataFrame(cells).add_prefix("x").to_csv(path, index=False)
        times = race({read: partial(read, path) for read in (nl.read_table, pd.read_csv)})
    ours, theirs = times.values()
    row = [f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.1f}×"]
    publish("reading", ["`read_table`, s", "`pandas.read_csv`, s", "Ratio"], [row])


def unpack_release(folder: Path) -> Path:
    archive = subprocess.check_output(
        ["git", "archive", RELEASE, "nlpint", "nlpint_core.py"], cwd=ROOT
    )
    (folder / "release").mkdir()
    subprocess.run(["tar", "-x"], input=archive, cwd=folder / "release", check=True)
    return folder / "release"


def _run(program: str, source: Path, folder: Path) -> list[float]:
    environment = os.environ | {"PYTHONPATH": str(source)}
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=folder, env=environment)
    return [float(word) for word in printed.split()]


def fits() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        release = unpack_release(folder)
        for label, shape in LARGE.items():
            settings = shape | {"n_samples": shape["n_samples"] + FRESH}
            X, y = make_classification(n_informative=12, class_sep=1.5, random_state=0, **settings)
            np.savez(folder / "table.npz", X[FRESH:], y[FRESH:], X[:FRESH], y[:FRESH])
            old, new = _run(FIT, release, folder), _run(FIT, ROOT, folder)
            cells = [f"{s:.1f} s, {score:.1%}, {size:,.0f}" for s, score, size in (old, new)]
            rows.append([label, *cells, f"{old[0] / new[0]:.1f}×"])
    publish("fits", ["Time, accuracy, parameters", "Release 1.0", "This one", "Sooner by"], rows)


SIZES = """
import pickle, warnings, joblib, nlpint_core as nl
warnings.simplefilter("ignore")
fit = joblib.delayed(nl.CompactClassifier().fit)
splits = pickle.load(open("splits.pickle", "rb"))
for model, (_, test) in zip(joblib.Parallel(2)(fit(*train) for train, _ in splits), splits):
    print(model.score(*test), model.network_.n_parameters)
"""


def sizes() -> None:
    """One split of each held-back table, in release 1.0 and in this one."""
    splits = []
    for X, y in map(load, HELD_BACK):
        test = np.random.default_rng(0).permutation(len(y)) % 5 == 0
        splits.append(((X[~test], y[~test]), (X[test], y[test])))
    rows, accuracies = [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "splits.pickle").write_bytes(pickle.dumps(splits))
        for label, source in [("Release 1.0", unpack_release(folder)), ("This one", ROOT)]:
            scores, counts = np.reshape(_run(SIZES, source, folder), (-1, 2)).T
            rows.append([label, f"{100 * scores.mean():.1f}", f"{np.median(counts):.0f}"])
            accuracies.append(100 * scores)
    gains = pd.Series(accuracies[1] - accuracies[0])
    rows.append(["Difference, ± standard error", f"{gains.mean():+.1f} ± {gains.sem():.1f}", ""])
    publish("sizes", ["", "Mean accuracy", "Median parameters"], rows)
