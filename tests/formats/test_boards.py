"""The headers on real instruction sets: an emulated Cortex-M0 and ATmega328P."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from models import AWKWARD, as_table, random_frame, random_model

from benchmarks import boards
from nlpint.formats.c_text import braced, real, string
from nlpint.formats.headers import c_header
from nlpint.integer import rounding
from nlpint.lower.network import Network, decide

WARNINGS = ["-std=gnu99", "-Wall", "-Wextra", "-Werror"]
PREDICTOR = '#include "model.h"\nint f(const model_real *row) { return model_predict(row); }\n'


@pytest.fixture(autouse=True)
def tools(needs):
    needs(*boards.TOOLS, packages=boards.PACKAGES)


def wide_frame(seed, n):
    """More columns, and more categories, than a byte can number."""
    random = np.random.RandomState(seed)
    codes = pd.Categorical(np.arange(n) * 7 % 140)
    return pd.DataFrame(random.randn(n, 260)).add_prefix("x").assign(code=codes)


MODELS = {
    "two classes": (random_frame, {"labels": (0, 1)}),
    "many classes": (random_frame, {}),
    "some inputs": (random_frame, {"keep": lambda count: range(1, count, 3), "widths": (3, 1)}),
    "wide": (wide_frame, {"keep": lambda count: range(250, count, 2), "widths": (4, 3)}),
}


@pytest.mark.parametrize("board", boards.COMPILERS)
@pytest.mark.parametrize("kind", MODELS)
def test_a_board_computes_the_same_integers_as_python(tmp_path, board, kind):
    frame, options = MODELS[kind]
    model, count = random_model(frame(0, 280), **options), 12 if kind == "wide" else 100
    rows = model.integer_rows(as_table(frame(1, count)))
    random = np.random.RandomState(0)
    extreme = random.choice([-32768, -32767, -1, 0, 1, 255, 256, 32767], rows.shape)
    rows = np.vstack([rows, extreme, random.randint(-32768, 32768, rows.shape)]).astype(np.int16)
    (tmp_path / "model.h").write_text(c_header(model, precision="int8"))
    source = f"""#include "model.h"
        static const int16_t rows[][MODEL_N_COLUMNS] MODEL_FLASH = {braced(map(braced, rows))};
        static void run(void) {{
            for (int i = 0; i < {len(rows)}; i++) {{
                model_real row[MODEL_N_COLUMNS];
                int32_t logits[MODEL_N_LOGITS];
                for (int j = 0; j < MODEL_N_COLUMNS; j++) MODEL_COPY(row[j], rows[i][j]);
                model_logits(row, logits);
                for (int j = 0; j < MODEL_N_LOGITS; j++) show(logits[j]);
                show(model_predict(row));
            }}
            show(model_self_test());
        }}"""
    logits = model.integers.logits(rows)
    expected = [*np.column_stack([logits, decide(logits)]).ravel().tolist(), 1]
    assert boards.run_on(board, tmp_path, source, *WARNINGS) == expected


@pytest.mark.parametrize("board", boards.COMPILERS)
def test_the_integer_predictor_needs_no_library_and_no_static_ram(tmp_path, board):
    (tmp_path / "model.h").write_text(c_header(random_model(random_frame(0)), precision="int8"))
    assert boards.link_alone(tmp_path, PREDICTOR, "-nostdlib", board=board)[1] == 0


@pytest.mark.parametrize("seed", range(30))
def test_the_footprint_is_what_the_linker_finds(tmp_path, seed):
    random = np.random.RandomState(seed)
    skipped, count = random.choice([0, 0, 0, 300]), random.choice([1, 3, 20, 130, 250])
    frame = pd.DataFrame(random.randn(60, skipped + count)).add_prefix("x")
    extra = {"c": random.choice(list("abc"), 60), "t": random.lognormal(0, 2, 60)}
    frame = frame.assign(**{name: column for name, column in extra.items() if random.rand() < 0.5})
    labels, widths = range(random.choice([2, 3, 10, 100])), random.choice([1, 2, 16, 64], 2)
    model = random_model(frame, tuple(labels), widths, lambda count: range(skipped, count))
    (tmp_path / "model.h").write_text(c_header(model, precision="int8"))
    flash, static = boards.link_alone(tmp_path, PREDICTOR, "-fstack-usage")
    usage = [line for file in tmp_path.glob("*.su") for line in file.read_text().splitlines()]
    assert flash <= model.footprint().flash <= 1.1 * flash and static == 0
    assert 0 < sum(int(line.split("\t")[1]) for line in usage) <= model.footprint().ram


@pytest.mark.parametrize("precision", ["float", "double"])
def test_a_float_model_larger_than_the_unos_ram_gives_the_right_labels(tmp_path, precision):
    model, fresh = random_model(random_frame(0), widths=(24, 12)), random_frame(1, 100)
    assert 4 * model.network.n_parameters > 2048
    (tmp_path / "model.h").write_text(c_header(model, precision=precision))
    values = np.column_stack([*model._read(as_table(fresh), None).values.values()])
    rows = [braced("NAN" if x != x else real(x, "float") for x in row) for row in values]
    source = f"""#include <string.h>
        #include "model.h"
        static const model_real rows[][MODEL_N_COLUMNS] PROGMEM = {braced(rows)};
        static void run(void) {{
            for (int i = 0; i < {len(rows)}; i++) {{
                model_real row[MODEL_N_COLUMNS];
                memcpy_P(row, rows[i], sizeof row);
                show(model_predict(row));
            }}
            show(strcmp(model_label(3), {string(AWKWARD[3])}) == 0);
            show(strcmp(model_label(0), model_label(1)) != 0);
            show(strcmp(model_column_name(MODEL_COLUMN_SKEWED), "skewed") == 0);
            show((int32_t)model_category(MODEL_COLUMN_A_B, " YES"));
            show(isnan(model_category(MODEL_COLUMN_A_B, "n/a")) != 0);
        }}"""
    labels = model.predict(as_table(fresh))[0].tolist()
    assert boards.run_on("atmega328p", tmp_path, source, *WARNINGS) == [*labels, 1, 1, 1, 1, 1]
    assert len(set(labels)) > 1 and boards.sections(tmp_path, "atmega328p")[1] < 128


@pytest.mark.parametrize("precision", ["float", "int8"])
def test_a_header_compiles_beside_the_arduino_core(tmp_path, compile_sketch, precision):
    model = random_model(random_frame(0))
    (tmp_path / "model.h").write_text(c_header(model, precision=precision))
    sketch = """#include "model.h"
        model_real row[MODEL_N_COLUMNS];
        void setup() { Serial.begin(9600); }
        void loop() {
            row[MODEL_COLUMN_A_B] = model_category(MODEL_COLUMN_A_B, "yes");
            Serial.println(model_label(model_predict(row)));
        }"""
    assert compile_sketch(tmp_path, sketch) == ""


def test_the_sketch_in_the_book_compiles(tmp_path, compile_sketch):
    chapter = nbformat.read(Path(__file__).parents[2] / "book" / "kilobyte.ipynb", 4)
    (sketch,) = re.findall(r"```cpp(.*?)```", "".join(c.source for c in chapter.cells), re.S)
    header = c_header(random_model(random_frame(0)), name="ground", precision="int8")
    (tmp_path / "ground.h").write_text(header)
    assert compile_sketch(tmp_path, sketch) == ""


def test_no_sum_can_overflow_however_many_inputs_pull_one_way():
    count = 3000
    net = Network([np.ones((count, 2)), np.ones((2, 2)), np.ones((2, 1))], [[9, 9], [9, 9], [9]])
    integers = rounding.to_integers(net, [rounding.Tap(k, rounding.NUMBER) for k in range(count)])
    for weights, _ in integers.layers:
        assert max(sum(32767 * abs(w) for w in unit) for unit in weights.T.tolist()) < 2**31
        assert np.abs(weights).max() <= 127
    assert integers.logits(np.full((1, count), 32767))[0, 0] > 0
