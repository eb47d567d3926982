"""Every built page, as a reader with no network sees it."""

import functools
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

BOOK = Path(__file__).resolve().parents[2] / "book"
PAGES = sorted(path.stem for path in BOOK.iterdir() if path.suffix in {".ipynb", ".md"})

PROSE = """() => {
  const article = document.querySelector("article").cloneNode(true);
  article.querySelectorAll("pre, code, mjx-container, script, style, .nl-table")
    .forEach(element => element.remove());
  return article.textContent;
}"""
# An undefined macro raises no error: MathJax just prints it, backslash and all.
BAD_MATHEMATICS = """() => [...document.querySelectorAll("article .math")]
  .filter(element => !element.querySelector("mjx-container")
    || element.querySelector("mjx-merror, merror")
    || /\\\\[a-zA-Z]/.test(element.textContent))
  .map(element => element.textContent)"""
BAD_IMAGES = """() => [...document.querySelectorAll("article img")]
  .filter(image => !image.naturalWidth || image.alt.length < 20 || image.alt.endsWith(".png"))
  .map(image => image.src)"""
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
# Text whose WCAG contrast with what lies behind it is under 3.
FAINT_TEXT = """() => {
  const channels = colour => colour.match(/[\\d.]+/g).map(Number);
  const luminance = colour => channels(colour).slice(0, 3)
    .map(c => ((c / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, k) => sum + c * [0.2126, 0.7152, 0.0722][k], 0.05);
  const behind = element => {
    const colour = getComputedStyle(element).backgroundColor;
    const opaque = (channels(colour)[3] ?? 1) > 0.5;
    return opaque || !element.parentElement ? colour : behind(element.parentElement);
  };
  return [...document.querySelectorAll("article :is(p, li, td, th, pre, dt, h1, h2, h3)")]
    .filter(element => {
      const ratio = luminance(getComputedStyle(element).color) / luminance(behind(element));
      return element.textContent.trim() && Math.max(ratio, 1 / ratio) < 3;
    })
    .map(element => element.textContent.slice(0, 60));
}"""


@functools.cache
def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.mark.parametrize("name", PAGES)
def test_page_renders_on_a_desktop_on_a_phone_and_in_the_dark(open_chapter, name):
    page = open_chapter(name)
    assert page.evaluate(BAD_MATHEMATICS) == []
    assert page.evaluate(BAD_IMAGES) == []
    assert (
        re.findall(r".{0,30}(?:\\[a-zA-Z(\[]|\$|\{eval\}|:::).{0,30}", page.evaluate(PROSE)) == []
    )
    assert page.evaluate(FAINT_TEXT) == []

    page.add_style_tag(content="* { transition: none !important; }")
    page.set_viewport_size({"width": 375, "height": 740})
    page.evaluate("Object.assign(document.documentElement.dataset, {theme: 'dark', mode: 'dark'})")
    assert page.evaluate(OVERFLOW) <= 0
    assert page.evaluate(FAINT_TEXT) == []


def test_the_checks_notice_a_broken_page(open_chapter):
    page = open_chapter("formulation")
    page.evaluate(r"""async () => {
      document.querySelector("article").insertAdjacentHTML("beforeend",
        '<span class="math">\\(\\nosuchmacro x\\)</span><p style="color:#eee">faint</p><img>');
      await MathJax.typesetPromise();
    }""")
    assert len(page.evaluate(BAD_MATHEMATICS)) == 1
    assert len(page.evaluate(BAD_IMAGES)) == 1
    assert page.evaluate(FAINT_TEXT) == ["faint"]


@pytest.mark.parametrize("name", PAGES)
def test_links_within_the_book_lead_somewhere(built_book, name):
    source = built_book / "book" / f"{name}.html"
    for link in parsed(source).select("a[href]"):
        url = urlsplit(link["href"])
        if not url.scheme:
            target = (source.parent / unquote(url.path)).resolve() if url.path else source
            assert target.exists(), link["href"]
            if url.fragment:
                assert unquote(url.fragment) in anchors(target), link["href"]


@functools.cache
def anchors(path):
    return {element["id"] for element in parsed(path).select("[id]")}


def test_the_api_page_covers_the_public_interface(built_book):
    import nlpint_core as nl

    headings = parsed(built_book / "book" / "api.html").select("article h3 code")
    documented = {heading.get_text().rpartition(".")[2] for heading in headings}
    names = {*nl.__all__, *nl.figures.__all__, *nl.tables.__all__}
    assert names - documented - {"figures", "tables", "explore", "embed"} == set()


def test_on_a_phone_a_wide_table_scrolls_under_its_first_column(open_chapter):
    page = open_chapter("experiments")
    page.set_viewport_size({"width": 375, "height": 740})
    wide = page.locator(".nl-table.nl-scrolls").first
    assert "Scroll" in wide.evaluate("element => getComputedStyle(element, '::before').content")
    first, second = (wide.locator("tbody tr > *").nth(k) for k in range(2))
    before = first.bounding_box()["x"], second.bounding_box()["x"]
    wide.evaluate("element => element.scrollTo(40, 0)")
    assert first.bounding_box()["x"] == pytest.approx(before[0], abs=2)
    assert second.bounding_box()["x"] < before[1] - 10


def test_the_theme_follows_the_device_and_printing_is_light_with_solutions_open(page, open_chapter):
    page.emulate_media(color_scheme="dark")
    open_chapter("adam")
    theme, solution = "document.documentElement.dataset.theme", page.locator(".solution p").last
    assert page.evaluate(theme) == "dark" and not solution.is_visible()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.evaluate(theme) == "light"
    solution.wait_for(state="visible")


def test_search_excerpts_hold_neither_tex_nor_code(page, built_book):
    page.goto((built_book / "search.html").as_uri())
    source = (built_book / "book" / "theorems.html").read_text(encoding="utf-8")
    text = page.evaluate("source => Search.htmlToText(source)", source)
    assert "Coercivity" in text and "λ" in text
    assert "\\" not in text and "import nlpint_core" not in text
