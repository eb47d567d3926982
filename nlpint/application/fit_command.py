"""`nlpint fit`: from a file to a model file and a report."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from . import cells, report
from .encoding import encode, fit_columns
from .files import check_outputs, write_atomically
from .kinds import Kind, decide_kind
from .labels import read_target
from .model import Model
from .model_commands import notify, read_arguments
from .model_file import save_model
from .sampling import balanced_weights, stratified_part
from .table import Table
from .training import BUDGET, Options, train

_PLOT_FORMATS = (".png", ".svg", ".pdf")


def fit(arguments: Namespace) -> None:
    check_outputs([arguments.out, arguments.plot], inputs=[arguments.table])
    if arguments.plot and Path(arguments.plot).suffix.lower() not in _PLOT_FORMATS:
        raise ValueError(f"--plot needs a file name that ends in {' or '.join(_PLOT_FORMATS)}.")
    options = Options(
        max_parameters=arguments.max_parameters,
        budget=arguments.budget or BUDGET,
        n_jobs=arguments.jobs,
        seed=arguments.seed,
        verbose=not arguments.quiet,
    )

    table = read_arguments(arguments, [arguments.target], False)
    target_name = table.find(arguments.target)
    target = read_target(table, target_name)
    notify(target.notices)
    labelled = target.classes >= 0
    y = target.classes[labelled]
    forced = _forced_kinds(table, target_name, arguments)
    table = table.without([target_name]).take(labelled)
    kinds = {name: forced.get(name) or decide_kind(table, name) for name in table.names}

    held = stratified_part(y, arguments.holdout, arguments.seed)
    columns = fit_columns(table.take(~held), kinds)
    X = encode(columns, table)
    notify(report.column_notices(columns, table, kinds))
    weights = balanced_weights(y[~held]) if arguments.class_weight else np.ones(len(target.labels))
    training = train(X[~held], y[~held], weights[y[~held]], options)

    picture = None
    if arguments.plot:
        from .plot import render, search_and_front

        parts = {"training rows": ~held, "held-out rows": held}
        samples = {label: (X[rows], y[rows]) for label, rows in parts.items() if rows.any()}
        chart = search_and_front(training.solution, training.path, training.network, samples)
        picture = render(chart, Path(arguments.plot).suffix)
    save_model(Model(columns, training.network, target.labels, target_name), arguments.out)
    if picture:
        write_atomically(arguments.plot, picture)

    if held.any():
        scores = report.held_out(
            target.labels, y[~held], y[held], training.network.predict(X[held])
        )
    else:
        scores = "No rows were held out, so accuracy was not measured."
    unlabelled = len(labelled) - len(y)
    print(
        f"Predicting {cells.quoted(target_name)} from {cells.counted(len(y), 'row')}"
        + (f" ({unlabelled:,} more had no label)." if unlabelled else "."),
        report.columns(columns),
        scores,
        report.size(training.network),
        f"Wrote {' and '.join(filter(None, [arguments.out, arguments.plot]))}.",
        sep="\n\n",
    )


def _forced_kinds(table: Table, target_name: str, arguments: Namespace) -> dict[str, Kind]:
    forced: dict[str, Kind] = {}
    for names, kind in [
        (arguments.drop, Kind("ignored", "as asked")),
        (arguments.categorical, Kind("category")),
        (arguments.numeric, Kind("number")),
    ]:
        for name in map(table.find, names):
            if name == target_name:
                raise ValueError(f"{cells.quoted(name)} is the target; it cannot also be an input.")
            if forced.setdefault(name, kind) != kind:
                raise ValueError(f"Two options disagree on how to read {cells.quoted(name)}.")
    return forced
