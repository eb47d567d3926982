"""`nlpint predict` and `nlpint export`, and what they share with `nlpint fit`."""

import csv
import io
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence

from . import cells, report
from .c_export import c_header
from .encoding import used
from .files import check_outputs, write_atomically
from .model_file import load_model
from .reading import read_file
from .table import Table


def read_arguments(arguments: Namespace, expected: Sequence[str], keep_empty_rows: bool) -> Table:
    table = read_file(
        arguments.table,
        expected=expected,
        sheet=arguments.sheet,
        encoding=arguments.encoding,
        decimal={"point": ".", "comma": ","}.get(arguments.decimal),
        missing=arguments.missing,
        keep_empty_rows=keep_empty_rows,
    )
    notify(table.notices)
    return table


def notify(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"Note: {notice}", file=sys.stderr)


def predict(arguments: Namespace) -> None:
    check_outputs([arguments.out], inputs=[arguments.model, arguments.table])
    model = load_model(arguments.model)
    table = read_arguments(arguments, [column.name for column in used(model.columns)], True)
    classes, probabilities = model.predict(table)
    notify(report.column_notices(model.columns, table))

    labels = [_inert(str(label)) for label in model.labels]
    heading = ["label", *(f"p({label})" for label in model.labels)]
    # Unquoted, a label's semicolon or tab would start a new cell in some spreadsheets.
    risky = any(mark in label for label in labels for mark in ";\t")
    text = io.StringIO()
    quoting = csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL
    writer = csv.writer(text, lineterminator="\n", quoting=quoting)  # type: ignore[arg-type]
    writer.writerow(heading)
    writer.writerows(
        [labels[k], *row.tolist()] for k, row in zip(classes, probabilities, strict=True)
    )
    _deliver(text.getvalue(), arguments.out)


def _inert(label: str) -> str:
    """A label that no spreadsheet takes for a formula. Numbers and lone signs are harmless."""
    text = cells.fold(label)
    is_formula = text.startswith(tuple("=+-@")) and text not in ("+", "-")
    return f"'{label}" if is_formula and not cells.decimal_marks(text) else label


def export(arguments: Namespace) -> None:
    check_outputs([arguments.out], inputs=[arguments.model])
    _deliver(
        c_header(load_model(arguments.model), arguments.name, arguments.precision), arguments.out
    )
    if arguments.out:
        print(f"Wrote {arguments.out}.", file=sys.stderr)


def _deliver(text: str, path: str | None) -> None:
    if path:
        write_atomically(path, text)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(text)
