"""The explorers in the built book, from file:// with no kernel and no network."""

import re
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

import nlpint_core as nl

NOTEBOOKS = sorted((Path(__file__).resolve().parents[2] / "book").glob("*.ipynb"))
CELLS = {path.stem: nbformat.read(path, as_version=4).cells for path in NOTEBOOKS}
DRAWN = """() => [...document.querySelectorAll("figure canvas")].map(c => c.toDataURL()).join()"""
OVERFLOW = """() => [...document.querySelectorAll("main, main *")]
  .filter(element => element.getBoundingClientRect().right > innerWidth + 0.5).length"""
FITS = "() => Math.abs(innerHeight - document.querySelector('main').offsetHeight) <= 1"
# Move the playground on by a few steps and hold it, so that only a control can change the picture.
HOLD = """() => {
  if (typeof run === "undefined") return;
  run.paused = true;
  while (run.trainer.steps < 3) run.trainer.step(), run.norms.push(run.trainer.norm());
  render();
}"""


def calls(module):
    """(chapter, function, cell) for each use of `nl.module` in the book."""
    return [
        (chapter, name, cell)
        for chapter, cells in CELLS.items()
        for cell in cells
        if cell.cell_type == "code"
        for name in re.findall(rf"nl\.{module}\.(\w+)\(", cell.source)
    ]


def operate(control):
    """Change a control with the keyboard alone."""
    kind = control.get_attribute("type")
    if kind == "range":
        at_start = control.input_value() == "0"
        control.press("End" if at_start else "Home")
    else:
        control.press("Space")


def test_the_book_uses_every_explorer():
    assert {name for _, name, _ in calls("embed")} == set(nl.embed.__all__) - {"Embed"}
    assert {name for _, name, _ in calls("explore")} == set(nl.explore.__all__) - {"Explorer"}
    assert ("introduction", "playground") in [call[:2] for call in calls("embed")]


def test_no_dead_widget_reaches_the_built_book(built_book):
    for chapter, _, cell in calls("explore"):
        assert "remove-cell" in cell.metadata.tags
        text = (built_book / "book" / f"{chapter}.html").read_text(encoding="utf-8")
        assert not re.search(r"jupyter\.widget|Run this cell to use it", text)


def test_notebooks_are_small():
    assert [path.name for path in NOTEBOOKS if path.stat().st_size > 2_000_000] == []


@pytest.mark.parametrize("chapter", sorted({chapter for chapter, *_ in calls("embed")}))
def test_every_control_changes_the_picture_in_both_themes_and_on_a_phone(open_chapter, chapter):
    page = open_chapter(chapter)
    page.add_style_tag(
        content="* { transition: none !important; scroll-behavior: auto !important }"
    )
    elements = page.locator(".nl-embed iframe").element_handles()
    assert len(elements) == sum(call[0] == chapter for call in calls("embed"))
    expect(page.locator(".nl-embed p:visible")).to_have_count(0)
    for element in elements:
        frame = element.content_frame()
        wait_in_view(element, FITS)
        check_labels(frame)
        check_controls(frame)
        check_theme_and_width(page, element)


def wait_in_view(element, condition):
    """A frame that is out of sight is not laid out, and its neighbours may push it out."""
    for _ in range(300):
        element.scroll_into_view_if_needed()
        if element.content_frame().evaluate(condition):
            return
        element.owner_frame().wait_for_timeout(100)
    pytest.fail(f"never true: {condition}")


def check_labels(frame):
    unnamed = r"^\s*- (slider|radio|radiogroup|checkbox|button|img)(?! \")\b"
    tree = frame.locator("main").aria_snapshot()
    assert "slider" in tree and "img" in tree
    assert re.findall(unnamed, tree, re.M) == []


def check_controls(frame):
    # Sliders come last, because at their far ends other controls may have nothing to change.
    controls = frame.locator("input:not([type=range]), button:not(.main)").all()
    chosen = [
        each for each in controls if each.evaluate("c => c.checked || c.ariaPressed == 'true'")
    ]
    others = [each for each in controls if each not in chosen]
    for control in others + chosen + frame.get_by_role("slider").all():
        frame.evaluate(HOLD)
        before = frame.evaluate(DRAWN)
        operate(control)
        frame.evaluate(HOLD)
        assert frame.evaluate(DRAWN) != before, control.evaluate("c => c.outerHTML")
    for button in frame.locator("button.main").all():
        before = frame.evaluate(DRAWN)
        operate(button)
        frame.wait_for_function(f"before => ({DRAWN})() !== before", arg=before)
        operate(button)


def check_theme_and_width(page, element):
    frame = element.content_frame()
    for theme, paper, width in [
        ("dark", "rgb(24, 29, 37)", 360),
        ("light", "rgb(255, 255, 255)", 1280),
    ]:
        page.set_viewport_size({"width": width, "height": 900})
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        wait_in_view(element, f"() => innerWidth < 360 === {str(width == 360).lower()}")
        expect(frame.locator("body")).to_have_css("background-color", paper)
        wait_in_view(element, FITS)
        assert frame.evaluate(OVERFLOW) == 0


def test_the_opening_page_trains_by_itself_to_pythons_digest(open_chapter):
    page = open_chapter("introduction")
    page.locator(".nl-embed iframe").scroll_into_view_if_needed()
    frame = page.frame_locator(".nl-embed iframe")
    expect(frame.get_by_role("status")).to_contain_text("Matches", timeout=120_000)
    assert frame.locator("samp").inner_text() == eval(frame.locator("code").inner_text())
