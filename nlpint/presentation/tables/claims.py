"""Verdicts. A chapter gives each beside its evidence, and the ledger collects them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

from nlpint.presentation.tables.table import Link, Table
from nlpint.support.checks import check_choice

MEDIA_TYPE = "application/vnd.nlpint.claim+json"
BASES = ("proved", "certified", "observed")
_LOOK = "border-left:4px solid #888;padding:0.3em 0.8em;margin:0.4em 0;line-height:1.45"


def verdict(holds: list[bool], basis: str, of_the_paper: bool) -> str:
    if basis == "proved" or not of_the_paper:
        return basis
    if basis == "certified":
        return "certified" if all(holds) else "refuted"
    if all(holds) or not any(holds):
        return "reproduced" if holds[0] else "not reproduced"
    return f"partly: {sum(holds)} of {len(holds)}"


def claim(
    statement: str,
    *,
    rule: str,
    measured: str = "",
    holds: Iterable[Any] = (),
    section: str | None = None,
    basis: str = "observed",
) -> None:
    """Show a claim with its verdict, in a form that `ledger` can collect.

    `holds` says whether the one `rule` is met in each case, such as each data set or seed. With
    the paper's `section`, the claim is the paper's: it is reproduced if the rule is met in every
    case, and partly if in some. Otherwise it is a finding of one's own, and AssertionError is
    raised unless every case holds. `basis` is "observed", "certified" (by a computation that
    allows for rounding) or "proved", for which `rule` names the proof.
    """
    from IPython.display import display

    cases = [bool(case) for case in holds]
    if (check_choice("basis", basis, BASES) == "proved") == bool(cases):
        raise ValueError("a proved claim takes no cases, and any other needs some: see `holds`")
    if section is None and not all(cases):
        raise AssertionError(f"{statement}: {rule}, but {measured}")
    outcome = verdict(cases, basis, section is not None)
    record = {"statement": statement, "section": section, "rule": rule, "measured": measured}
    source = f"The paper, §{section}" if section else "This book"
    detail = f"{rule}." if basis == "proved" else f"Rule: {rule}. Measured: {measured}."
    page = (
        f'<div class="nl-claim tex2jax_ignore mathjax_ignore" style="{_LOOK}">'
        f"{source}: {escape(statement)}. <b>{outcome.capitalize()}.</b><br>"
        f"<small>{escape(detail)}</small></div>"
    )
    text = f"{source}: {statement}. {outcome.capitalize()}. {detail}"
    bundle = {"text/plain": text, "text/html": page, MEDIA_TYPE: record | {"verdict": outcome}}
    display(bundle, raw=True)


def anchor_of(heading: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", heading.lower()))[:64]


def _claims_in(chapter: Path) -> Iterable[dict[str, Any]]:
    anchor = ""
    for cell in json.loads(chapter.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "markdown":
            for heading in re.findall(r"^#{2,3} (.+)", "".join(cell["source"]), re.MULTILINE):
                anchor = f"#cell-id={anchor_of(heading)}"
        for output in cell.get("outputs", []):
            if record := output.get("data", {}).get(MEDIA_TYPE):
                yield record | {"link": Link(record["statement"], chapter.name + anchor)}


def ledger(folder: str | Path = ".") -> tuple[Table, Table]:
    """Collect the claims in a folder's executed notebooks: the paper's, and the findings."""
    found = [each for path in sorted(Path(folder).glob("*.ipynb")) for each in _claims_in(path)]
    if not found:
        raise ValueError(f"no notebook in {folder} shows a claim; run this beside the chapters")
    theirs = [each for each in found if each["section"]]
    theirs.sort(key=lambda each: [int(part) for part in each["section"].split(".")])
    ours = sorted((c for c in found if not c["section"]), key=lambda c: BASES.index(c["verdict"]))

    def table(rows: list[dict[str, Any]], **fields: str) -> Table:
        cells = [[row[field] or None for field in fields] for row in rows]
        return Table(dict.fromkeys(fields.values(), ""), cells)

    evidence = {"rule": "rule", "measured": "measured"}
    return (
        table(theirs, link="claim", verdict="verdict", **evidence, section="§"),
        table(ours, link="finding", verdict="basis", **evidence),
    )
