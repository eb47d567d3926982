"""The model file: versioned JSON that keeps every bit and runs no code on loading."""

import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np

from ..lower.network import Network
from . import cells, limits
from .encoding import CategoryColumn, Column, IgnoredColumn, NumberColumn, used
from .files import FilePath, write_atomically
from .model import Model

FORMAT = "nlpint-model"
VERSION = 1
_OPENING = f'{{"format":"{FORMAT}"'.encode()
_KINDS = {NumberColumn: "number", CategoryColumn: "category", IgnoredColumn: "ignored"}


def save_model(model: Model, path: FilePath) -> None:
    # json writes the shortest digits that read back as the same double.
    document = {
        "format": FORMAT,
        "version": VERSION,
        "target": model.target,
        "labels": model.labels,
        "named_columns": model.named_columns,
        "columns": [{"kind": _KINDS[type(column)], **asdict(column)} for column in model.columns],
        "activation": "relu",
        "weights": [W.tolist() for W in model.network.weights],
        "biases": [b.tolist() for b in model.network.biases],
    }
    write_atomically(path, json.dumps(document, indent=1, allow_nan=False) + "\n")


def load_model(path: FilePath) -> Model:
    with open(path, "rb") as file:
        data = file.read(limits.FILE_BYTES)
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        if _OPENING.startswith(b"".join(data[:100].split())[: len(_OPENING)]):
            raise ValueError(f"{path} is truncated or damaged. Copy or fit it again.") from None
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not an nlpint model file. `nlpint fit` writes one.")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"{path} is in a newer format, version {version}, and this nlpint reads version "
            f"{VERSION}. Upgrade nlpint."
        )
    try:
        return _model(document)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{path} is damaged: {error}. Copy or fit it again.") from None


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _field(record: Any, key: str, *types: type) -> Any:
    _require(isinstance(record, dict) and key in record, f"'{key}' is missing")
    _require(type(record[key]) in types, f"'{key}' has the wrong type")
    return record[key]


def _numbers(value: Any, shape: tuple[int, ...], what: str) -> np.ndarray:
    array = np.array(value, object)
    _require(array.shape == shape, f"the shape of {what} is {array.shape}, not {shape}")
    finite = all(type(x) in (int, float) and math.isfinite(x) for x in array.flat)
    _require(finite, f"there is something other than a finite number in {what}")
    return array.astype(np.float64)


def _model(document: dict[str, Any]) -> Model:
    _require(_field(document, "version", int) == VERSION, "its version is unknown")
    _require(_field(document, "activation", str) == "relu", "its activation is not 'relu'")
    labels = _field(document, "labels", list)
    _require(
        {type(label) for label in labels} in ({str}, {int}, {float}, {bool})
        and len(set(labels)) == len(labels) >= 2,
        "'labels' must be two or more different values of one type",
    )
    columns = tuple(map(_column, _field(document, "columns", list)))
    _require(len({c.name for c in columns}) == len(columns), "two columns have the same name")

    weights, biases = _field(document, "weights", list), _field(document, "biases", list)
    _require(
        len(weights) == len(biases) == 3 and all(type(b) is list for b in biases),
        "the network does not have three layers",
    )
    n_inputs = sum(column.n_inputs for column in used(columns))
    sizes = (n_inputs, len(biases[0]), len(biases[1]), 1 if len(labels) == 2 else len(labels))
    _require(min(sizes) > 0, "a layer is empty")
    network = Network(
        tuple(_numbers(W, sizes[i : i + 2], f"weights[{i}]") for i, W in enumerate(weights)),
        tuple(_numbers(b, (sizes[i + 1],), f"biases[{i}]") for i, b in enumerate(biases)),
    )
    target = _field(document, "target", str, type(None))
    return Model(columns, network, tuple(labels), target, _field(document, "named_columns", bool))


def _column(record: Any) -> Column:
    kind, name = _field(record, "kind", str), _field(record, "name", str)
    what = f"column {cells.quoted(name)}"
    if kind == "ignored":
        return IgnoredColumn(name, _field(record, "reason", str))
    if kind == "number":
        values = [_field(record, key, int, float) for key in ("centre", "scale", "low", "high")]
        centre, scale, low, high = _numbers(values, (4,), what).tolist()
        in_range = scale > 0 and low <= high and math.isfinite((high - low) / scale)
        _require(in_range, f"the scaling of {what} is impossible")
        return NumberColumn(name, centre, scale, low, high, _field(record, "missing_flag", bool))
    _require(kind == "category", f"{what} is of an unknown kind")
    categories = _field(record, "categories", list)
    _require(
        all(c is None or type(c) is str for c in categories)
        and len(set(categories)) == len(categories) >= 2,
        f"the categories of {what} are not two or more different texts",
    )
    shares = _numbers(_field(record, "shares", list), (len(categories),), f"the shares of {what}")
    return CategoryColumn(name, tuple(categories), tuple(shares.tolist()))
