"""Verdicts can come out each way, and the ledger shows the chapters' own."""

from pathlib import Path

import nbformat
import pytest

import nlpint_core as nl
from nlpint.presentation.tables.claims import MEDIA_TYPE

BOOK = Path(__file__).resolve().parents[2] / "book"


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: bundles.append(bundle))
    return bundles


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"holds": [True, True]}, "reproduced"),
        ({"holds": [True, False, False]}, "partly: 1 of 3"),
        ({"holds": [False]}, "not reproduced"),
        ({"holds": [False], "basis": "certified"}, "refuted"),
        ({"basis": "proved"}, "proved"),
    ],
)
def test_verdicts(shown, options, verdict):
    nl.tables.claim("<b>", rule="r", section="1", **options)
    assert shown[0][MEDIA_TYPE]["verdict"] == verdict
    assert "&lt;b&gt;" in shown[0]["text/html"]


def test_a_finding_that_fails_stops_the_chapter():
    with pytest.raises(AssertionError, match="but 3"):
        nl.tables.claim("small", rule="under 2", measured="3", holds=[True, False])


@pytest.mark.parametrize("options", [{}, {"basis": "proved", "holds": [True]}])
def test_a_spot_check_is_not_a_proof_nor_the_reverse(options):
    with pytest.raises(ValueError, match="holds"):
        nl.tables.claim("x", rule="r", section="1", **options)


def test_the_ledger_holds_what_the_chapters_show():
    cells = nbformat.read(BOOK / "ledger.ipynb", as_version=4).cells
    stored = [
        out.data["text/plain"]
        for c in cells
        if c.id != "quotes"
        for out in c.get("outputs", [])
        if "data" in out
    ]
    assert stored == list(map(repr, nl.tables.ledger(BOOK)))
