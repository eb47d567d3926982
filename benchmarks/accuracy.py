"""Cross-validated accuracy and size of CompactClassifier and four peers, on real tables."""

import time
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import nlpint_core as nl

from .harness import publish
from .tables import GROUPS, as_categories, as_numbers, cross_validated, quietly

PEERS = ("Linear", "Tree", "MLP", "Boosting")


def boosting() -> Any:
    return make_pipeline(as_categories(), HistGradientBoostingClassifier(random_state=0))


def measure_fold(X: pd.DataFrame, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> dict:
    models = {
        "Linear": make_pipeline(as_numbers(), LogisticRegression(max_iter=1000)),
        "Tree": make_pipeline(
            as_numbers(), DecisionTreeClassifier(max_leaf_nodes=16, random_state=0)
        ),
        "MLP": make_pipeline(as_numbers(), MLPClassifier(max_iter=1000, random_state=0)),
        "Boosting": boosting(),
        "Ours": nl.CompactClassifier(),
    }
    result = {}
    for name, model in models.items():
        start = time.process_time()
        model.fit(X.iloc[train], y[train])
        result[f"{name} s"] = time.process_time() - start
        result[name] = 100 * model.score(X.iloc[test], y[test])
    ours, linear = models["Ours"], models["Linear"][-1]
    logits = ours.integer_logits(X.iloc[test])
    classes = logits.argmax(axis=1) if logits.shape[1] > 1 else (logits[:, 0] >= 0).astype(int)
    return result | {
        "8 bits": 100 * np.mean(ours.classes_[classes] == y[test]),
        "size": ours.network_.n_parameters,
        "flash": ours.footprint().flash,
        "needed": len(ours.needed_columns_),
        "linear size": linear.coef_.size + linear.intercept_.size,
    }


def _row(name: str, r: pd.Series) -> list[str]:
    return [
        name,
        f"{r['rows']:,.0f}×{r['columns']:.0f}",
        f"{r['classes']:.0f}",
        *(f"{r[model]:.1f}" for model in (*PEERS, "Ours")),
        f"{r['Ours'] - r['Boosting']:+.1f}",
        *(f"{r[key]:,.0f}" for key in ("needed", "size", "flash")),
        f"{r['Ours s']:.1f}",
    ]


def _summary(results: pd.DataFrame) -> dict[str, str]:
    gaps = results["Ours"] - results["Boosting"]
    linear = results[results["Linear"] >= results["Ours"]]
    return {
        "Tables": str(len(results)),
        **{f"Mean accuracy: {name}": f"{results[name].mean():.1f}" for name in (*PEERS, "Ours")},
        "Ours less boosting, ± standard error": f"{gaps.mean():+.1f} ± {gaps.sem():.1f}",
        "Tables on which ours is ahead of boosting": str((gaps > 0).sum()),
        "Tables on which it is over 2.5 points behind": str((gaps < -2.5).sum()),
        "8 bits less doubles, mean": f"{(results['8 bits'] - results['Ours']).mean():+.2f}",
        "8 bits less doubles, worst": f"{(results['8 bits'] - results['Ours']).min():+.2f}",
        "Median parameters": f"{results['size'].median():,.0f}",
        "Median bytes of flash": f"{results['flash'].median():,.0f}",
        "Parameters ÷ the linear model's where that is as good, median": (
            f"{(linear['size'] / linear['linear size']).median():.1f}"
        ),
    }


def accuracy() -> None:
    headings = ["Table", "Shape", "Classes", *PEERS, "Ours", "Gap", "Columns", "Size", "Bytes", "s"]
    summaries = []
    for group, names in GROUPS.items():
        results = cross_validated(measure_fold, names)
        publish(f"accuracy-{group}", headings, [_row(*each) for each in results.iterrows()])
        summaries.append(_summary(results))
    rows = [[key, *(summary[key] for summary in summaries)] for key in summaries[0]]
    publish("accuracy", ["", "Development", "Held back"], rows)


def _made_up(kind: str, seed: int, n_rows: int = 7000) -> tuple[pd.DataFrame, np.ndarray]:
    """The class depends on a product and a sum of three normal columns, with some label noise."""
    random = np.random.default_rng(seed)
    Z = random.normal(size=(n_rows, 203))
    y = Z[:, 0] * Z[:, 1] + Z[:, 2] + 0.3 * random.normal(size=n_rows) > 0
    shown = {"plain": Z[:, :3], "among 200 of noise": Z, "log-normal": np.exp(2 * Z[:, :3])}
    return pd.DataFrame(shown[kind]).add_prefix("x"), y


def awkward() -> None:
    rows, train, test = [], np.arange(2000), np.arange(2000, 7000)
    for kind in ("plain", "among 200 of noise", "log-normal"):
        jobs = (delayed(quietly)(measure_fold, *_made_up(kind, s), train, test) for s in range(5))
        r = pd.DataFrame(Parallel(2)(jobs)).mean()
        figures = (f"{r[name]:.1f}" for name in (*PEERS, "Ours", "needed"))
        rows.append([kind, *figures, f"{r['size']:.0f}"])
    publish("awkward", ["Three useful columns", *PEERS, "Ours", "Columns", "Size"], rows)
