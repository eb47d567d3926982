"""The model file and the C header, on models with random weights and awkward names."""

import csv
import io
import json
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nlpint_core as nl
from nlpint.cli import main
from nlpint.formats.model_file import load_model, save_model
from nlpint.formats.real_header import c_header
from nlpint.lower.network import initial_network
from nlpint.model.encoding import CategoryColumn, encode, fit_columns, used
from nlpint.model.fitted import Model
from nlpint.model.pipeline import screened
from nlpint.tabular.frames import frame_to_columns

STRICT = "-std=c99 -pedantic -Wall -Wextra -Werror -Wshadow -Wconversion -Wdouble-promotion"
AWKWARD = ('"; exit(1); //', "*/ x /* ??/", "back\\\nslash\\", "ñ1 $name %s 好")


def as_table(frame):
    return frame_to_columns(frame, list(frame.columns))


def random_frame(seed, n=200):
    random = np.random.RandomState(seed)
    return pd.DataFrame(
        {
            AWKWARD[0]: random.normal(1e3, 40, n),
            AWKWARD[1]: random.choice([*AWKWARD, "Aa", "AA", "10", "2.0", None], n),
            AWKWARD[2]: np.where(random.rand(n) < 0.2, np.nan, random.normal(0, 1e-4, n)),
            "constant": 1.5,
            "a b": random.choice(["yes", "no"], n),
            "a_b": random.rand(n),
        }
    )


def random_model(frame, labels=AWKWARD):
    table = as_table(frame)
    columns = fit_columns(screened(table))
    n_inputs = encode(columns, table).shape[1]
    net = initial_network((9, 5), n_inputs=n_inputs, n_classes=len(labels), seed=3)
    theta = net.theta + np.random.RandomState(0).normal(0, 0.1, net.n_parameters)
    # Centred logits, so that more than one class is predicted.
    centres = net.with_theta(theta).logits(encode(columns, table)).mean(axis=0)
    theta[-len(centres) :] -= centres
    return Model(columns, net.with_theta(theta), labels, "target")


def run_c(folder, source, *flags):
    (folder / "main.c").write_text(source)
    command = ["cc", *STRICT.split(), "-ffp-contract=off", *flags, "main.c", "-o", "main"]
    compiled = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr
    return subprocess.run([folder / "main"], capture_output=True, check=True).stdout.decode()


def classify_in_c(folder, model, frame, precision):
    """Each row's label and logits, from a program that is handed the raw cells."""

    def argument(j, column, cell):
        if not isinstance(column, CategoryColumn):
            return "MODEL_MISSING" if pd.isna(cell) else f"(model_real){float(cell).hex()}"
        text = "0" if pd.isna(cell) else '"' + "".join(f"\\x{b:x}" for b in cell.encode()) + '"'
        return f"model_category({j}, {text})"

    calls = "\n".join(
        "show((model_real[]){"
        + ", ".join(argument(j, c, row[c.name]) for j, c in enumerate(used(model.columns)))
        + "});"
        for _, row in frame.iterrows()
    )
    (folder / "model.h").write_text(c_header(model, precision=precision), encoding="ascii")
    output = run_c(
        folder,
        f"""#include <stdio.h>
        #include "model.h"
        __attribute__((noinline)) static void show(const model_real *row) {{
            model_real logits[MODEL_N_LOGITS];
            model_logits(row, logits);
            for (int j = 0; j < MODEL_N_LOGITS; j++) printf("%a ", (double)logits[j]);
            printf("|%s|", model_label(model_predict(row)));
        }}
        int main(void) {{ {calls} return 0; }}
        """,
        "-O2",
    ).split("|")
    logits = [[float.fromhex(x) for x in line.split()] for line in output[:-1:2]]
    return output[1::2], np.array(logits)


@pytest.mark.parametrize("precision", ["double", "float"])
@pytest.mark.parametrize("labels", [AWKWARD, (False, True)], ids=["many", "two"])
def test_c_agrees_with_python(tmp_path, labels, precision):
    model, fresh = random_model(random_frame(0), labels), random_frame(1, 60)
    fresh.loc[:7, AWKWARD[1]] = ["unseen", " AA ", "aa", "N/A", "", "Aa.", "*/  X /* ??/", "none"]
    fresh.loc[8:13, AWKWARD[1]] = ["10.00", "1", "100", "2", "2.", "2.01"]
    fresh.loc[:4, "a b"] = ["YES", "No", None, "y", "yess"]
    fresh.loc[:2, "a_b"] = [1e30, -1e30, np.nan]
    c_labels, c_logits = classify_in_c(tmp_path, model, fresh, precision)
    assert c_labels == [str(labels[k]) for k in model.predict(as_table(fresh))[0]]
    assert len(set(c_labels)) > 1
    if precision == "double":
        assert c_logits.tobytes() == model.logits(as_table(fresh)).tobytes()
    else:
        np.testing.assert_allclose(c_logits, model.logits(as_table(fresh)), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    ("centre", "spread", "problem"),
    [(0, 1e300, "range"), (0, 1e-300, "precision"), (1e9, 1, "precision")],
)
def test_what_float_cannot_hold_is_refused_and_double_is_exact(tmp_path, centre, spread, problem):
    frame = pd.DataFrame({"x": np.random.RandomState(0).normal(centre, spread, 9)})
    model = random_model(frame)
    logits = classify_in_c(tmp_path, model, frame, "double")[1]
    assert logits.tobytes() == model.logits(as_table(frame)).tobytes()
    with pytest.raises(ValueError, match=f"Column 'x' .* beyond the {problem} of float"):
        c_header(model, precision="float")


def test_two_headers_share_a_program_that_calls_no_library(tmp_path):
    frame = random_frame(0)
    (tmp_path / "one.h").write_text(c_header(random_model(frame), "one"))
    (tmp_path / "two.h").write_text(c_header(random_model(frame[["a b"]]), "two", "float"))
    source = """#include "one.h"
        #include "two.h"
        #include "one.h"
        int main(void) {
            one_real a[ONE_N_COLUMNS] = {0};
            two_real b[TWO_N_COLUMNS];
            b[TWO_COLUMN_A_B] = two_category(TWO_COLUMN_A_B, "yes");
            return one_predict(a) + two_predict(b) < 0;
        }
        """
    run_c(tmp_path, source)
    subprocess.run(["cc", "-c", "-fno-stack-protector", "main.c"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["nm", "-u", "main.o"], cwd=tmp_path) == b""


def test_a_bad_c_name_is_refused():
    with pytest.raises(ValueError, match="cannot be a name in C"):
        c_header(random_model(random_frame(0)), "my-model")


@pytest.mark.parametrize("labels", [AWKWARD, (False, True), (-1, 2**60, 7), (0.0, 1.0)])
def test_the_file_keeps_every_bit(tmp_path, labels):
    model = random_model(random_frame(0), labels)
    theta = model.network.theta.copy()
    theta[:3] = -0.0, 5e-324, 1.7976931348623157e308
    save_model(replace(model, network=model.network.with_theta(theta)), tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    assert loaded.network.theta.tobytes() == theta.tobytes()
    assert (loaded.columns, repr(loaded.labels)) == (model.columns, repr(labels))


@pytest.fixture
def saved(tmp_path):
    save_model(random_model(random_frame(0)), tmp_path / "model.json")
    return tmp_path / "model.json"


def test_truncated_foreign_and_newer_files_are_refused(saved):
    text = saved.read_bytes()
    for content, message in [
        *((text[:size], "truncated") for size in (0, 10, 40, len(text) // 2, len(text) - 2)),
        (b'{"weights": []}', "not an nlpint model"),
        (b"\x80\x04\x95 a pickle", "not an nlpint model"),
        (b"[" * 100_000, "not an nlpint model"),
        (text.replace(b'"version": 2', b'"version": 3'), "newer format, version 3"),
    ]:
        saved.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            nl.CompactClassifier.load(saved)


def test_damage_to_any_field_is_refused(saved):
    def places(node):
        for key in node if isinstance(node, dict) else [0][: len(node)]:
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places(node[key])

    document = json.loads(saved.read_text())
    for node, key in [*places(document), *places(document["columns"][1])]:
        original = node[key]
        for wrong in ({}, [], [[1], 2], float("nan"), 10**400):
            if wrong == original:
                continue
            node[key] = wrong
            saved.write_text(json.dumps(document))
            with pytest.raises(ValueError, match=r"damaged|not an nlpint|newer"):
                load_model(saved)
        node[key] = original


def test_labels_never_become_formulas(tmp_path, capsys):
    labels = ("=1+1", "@SUM(A1)", "-2+3", " +cmd|x", "a;=b", "-1")
    frame = pd.DataFrame({"x": [0.5, 1.5]})
    frame.to_csv(tmp_path / "table.csv", index=False)
    model, seen = random_model(frame, labels), []
    for k in range(len(labels)):
        theta = np.zeros(model.network.n_parameters)
        theta[k - len(labels)] = 1  # the output bias alone decides
        save_model(replace(model, network=model.network.with_theta(theta)), tmp_path / "m.json")
        assert main(["predict", str(tmp_path / "m.json"), str(tmp_path / "table.csv")]) == 0
        text = capsys.readouterr().out
        heading, row, _ = csv.reader(io.StringIO(text))
        assert all(name[0].isalpha() for name in heading)
        assert '"p(a;=b)"' in text
        seen.append(row[0])
    assert seen == ["'=1+1", "'@SUM(A1)", "'-2+3", "' +cmd|x", "a;=b", "-1"]
