"""The user's say in how a file is read. A model keeps it, so that predicting needs no options."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Rules:
    header: bool | None = None
    """None takes the first row for a header, unless it looks like data."""
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    separator: str | None = None
    """That of the file to which `decimal` belonged. Only a model's rules have one."""
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    per_cents: Literal["shown", "stored"] = "shown"
    """Whether a workbook's 55% is 55, as in text, or 0.55, as version-1 models read it."""


VERSION_1 = Rules(per_cents="stored")


class Remedies(NamedTuple):
    """How a message names an option, so that it can be typed where the user is."""

    no_header: str
    header: str
    sheet: str
    encoding: str
    decimal: str
    missing: str
    not_missing: str
    categorical: str
    keep: str


COMMAND_LINE = Remedies(
    no_header="--no-header",
    header="--header",
    sheet="--sheet",
    encoding="--encoding",
    decimal="--decimal point or --decimal comma",
    missing="--missing",
    not_missing="--not-missing",
    categorical="--categorical",
    keep="--numeric or --categorical",
)
PYTHON = Remedies(
    no_header="header=False",
    header="header=True",
    sheet="sheet=",
    encoding="encoding=",
    decimal='decimal="point" or decimal="comma"',
    missing="read_table's missing=",
    not_missing="not_missing=",
    categorical="the dtype category",
    keep="the dtype float or category",
)
