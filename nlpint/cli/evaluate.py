"""`nlpint evaluate`: a model's scores on a table that has labels."""

from argparse import Namespace

from ..formats.model_file import load_model
from ..model.notes import Notes
from ..model.report import Tally
from ..support.wording import counted, quoted
from ..tabular.target import label_places
from .tables import notify, parts_for


def run(arguments: Namespace) -> int:
    model = load_model(arguments.model)
    target = arguments.target or model.target
    if target is None:
        raise ValueError("The model does not know its target's name. Give it with --target.")
    tally, notes, unlabelled = Tally(model), Notes(), 0
    for part in parts_for(model, arguments, "Scoring", [target]):
        y = label_places(part, part.find(target), model.labels)
        unlabelled += int((y < 0).sum())
        if (y >= 0).any():
            tally.add(part.take(y >= 0), y[y >= 0], notes)
    if not tally.confusion.any():
        raise ValueError(f"Column {quoted(target)} has no labels.")
    notify(notes.lines())
    notify([f"Left out {counted(unlabelled, 'row')} with no label."] * bool(unlabelled))
    majority = int(tally.confusion.sum(axis=1).argmax())
    print(tally.accuracy("Accuracy", majority), tally.classes(), tally.matrix(), sep="\n\n")
    return 0
