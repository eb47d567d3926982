"""Accuracy against linked flash on a Cortex-M0, and cycles on an ATmega328P."""

import contextlib
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

import nlpint_core as nl
from nlpint.formats.c_text import braced

from . import boards, small_peers
from .accuracy import boosting
from .harness import publish
from .tables import GROUPS, as_numbers, cross_validated, load

BUDGETS = (512, 1024, 2048, 4096)
ENOUGH_TESTED = 400  # rows; each fold links about a hundred rivals
RIVALS = ("Tree", "Forest", "MLP", "Linear")
PREDICTOR = '#include "model.h"\nint f(const model_real *row) { return model_predict(row); }'


def _rivals(X: np.ndarray, y: np.ndarray, test: tuple, folder: Path) -> dict:
    """In each family, the setting within each budget that is best by inner cross-validation."""
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))
    found = []
    for family, ladder in small_peers.ladders(X.shape[1]):
        for recipe in ladder:
            fitted = recipe(X, y)
            flash = boards.link_alone(folder, fitted.source(), *small_peers.FLAGS)[0]
            if flash > BUDGETS[-1]:
                break
            inner = [np.mean(recipe(X[a], y[a]).predict(X[b]) == y[b]) for a, b in folds]
            score = 100 * np.mean(fitted.predict(test[0]) == test[1])
            found.append((family, flash, np.mean(inner), score))
    table = pd.DataFrame(found, columns=["family", "flash", "inner", "score"])
    return {
        f"{family} {budget}": rows["score"][rows["inner"].idxmax()]
        for budget in BUDGETS
        for family, rows in table[table["flash"] <= budget].groupby("family")
    }


def measure_fold(X: pd.DataFrame, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> dict:
    seen, unseen = X.iloc[train], X.iloc[test]
    result = {"Boosting": 100 * boosting().fit(seen, y[train]).score(unseen, y[test])}
    # emlearn leaves files in the working directory.
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        model = None
        for budget in reversed(BUDGETS):
            if model is None or model.footprint().flash > budget:
                model = nl.CompactClassifier(max_bytes=budget).fit(seen, y[train])
            model.export_c("model.h", precision="int8")
            flash = boards.link_alone(Path(name), PREDICTOR)[0]
            if flash > budget:
                raise AssertionError(f"a model for {budget} bytes links to {flash}")
            logits = model.integer_logits(unseen)
            classes = logits.argmax(axis=1) if logits.shape[1] > 1 else 1 * (logits[:, 0] >= 0)
            result[f"Ours {budget}"] = 100 * np.mean(model.classes_[classes] == y[test])
            result[f"Doubles {budget}"] = 100 * model.score(unseen, y[test])
            result[f"Bytes {budget}"] = flash
        encoder = as_numbers().fit(seen)
        rows = [small_peers.as_int16(encoder.transform(part)) for part in (seen, unseen)]
        return result | _rivals(rows[0], y[train], (rows[1], y[test]), Path(name))


def _at(results: pd.DataFrame, budget: int) -> pd.DataFrame:
    names = ["Ours", "Doubles", "Bytes", *RIVALS]
    part = results.reindex(columns=[f"{name} {budget}" for name in names]).set_axis(names, axis=1)
    # The best rival is picked on the test rows, table by table, which favours the rivals.
    return part.assign(Best=part[list(RIVALS)].max(axis=1), Boosting=results["Boosting"])


def _percent(value: float) -> str:
    return "too large" if np.isnan(value) else f"{value:.1f}"


def _summary(part: pd.DataFrame) -> dict[str, str]:
    lead, gap = part["Ours"] - part["Best"], part["Ours"] - part["Boosting"]
    return {
        **{name: _percent(part[name].mean(skipna=False)) for name in RIVALS},
        "The best of those on each table": _percent(part["Best"].mean()),
        "Ours": _percent(part["Ours"].mean()),
        "Ours less the best rival, ± standard error": f"{lead.mean():+.1f} ± {lead.sem():.1f}",
        "Tables on which ours trails it by over 1.5": str((lead < -1.5).sum()),
        "Ours less boosting of any size": f"{gap.mean():+.1f} ± {gap.sem():.1f}",
        "8 bits less doubles": f"{(part['Ours'] - part['Doubles']).mean():+.2f}",
        "Median bytes that ours uses": f"{part['Bytes'].median():,.0f}",
    }


def flash() -> None:
    for group, names in GROUPS.items():
        results = cross_validated(measure_fold, names, ENOUGH_TESTED)
        summaries = [_summary(_at(results, budget)) for budget in BUDGETS]
        rows = [[key, *(summary[key] for summary in summaries)] for key in summaries[0]]
        publish(f"flash-{group}", ["Bytes", *(f"{budget:,}" for budget in BUDGETS)], rows)
        shown = ["Tree", "Forest", "Linear", "Ours", "Boosting"]
        rows = [
            [name, *map(_percent, r[shown]), f"{r['Ours'] - r['Best']:+.1f}", f"{r['Bytes']:,.0f}"]
            for name, r in _at(results, 1024).iterrows()
        ]
        publish(f"kilobyte-{group}", ["Table", *shown, "Lead", "Bytes"], rows)


def _cycles(folder: Path, rows: np.ndarray) -> float:
    """Timer 1 counts every 64th cycle. The rows are the same for both headers."""
    source = f"""#include "model.h"
    static const model_real rows[][MODEL_N_COLUMNS] MODEL_FLASH = {braced(map(braced, rows))};
    static void run(void) {{
        for (int i = 0; i < {len(rows)}; i++) {{
            model_real row[MODEL_N_COLUMNS];
            memcpy_P(row, rows[i], sizeof row);
            TCNT1 = 0, TCCR1B = 3;
            volatile int label = model_predict(row);
            show(TCNT1 + 0 * label);
        }}
    }}"""
    return 64 * float(np.mean(boards.run_on("atmega328p", folder, source)))


def cycles() -> None:
    rows = []
    for name in ("iris", "breast_cancer", "segment", "satimage", "digits"):
        X, y = load(name)
        model, few = nl.CompactClassifier(max_bytes=1024).fit(X, y), X.sample(20, random_state=0)
        counts = []
        with tempfile.TemporaryDirectory() as folder:
            for precision, given in [("float", few.to_numpy()), ("int8", model.integer_rows(few))]:
                model.export_c(Path(folder) / "model.h", precision=precision)
                counts.append(_cycles(Path(folder), given))
        figures = (model.footprint().multiply_adds, *counts)
        rows.append([name, *(f"{n:,.0f}" for n in figures), f"{counts[0] / counts[1]:.1f}"])
    publish("cycles", ["Table", "Multiply-adds", "Float", "8 bits", "Ratio"], rows)
