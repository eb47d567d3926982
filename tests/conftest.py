"""Fixtures for looking at the built book in headless Chromium, with no network."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def unavailable(reason):
    """Skip on a reader's machine; fail in CI, where a skipped check would go unnoticed."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def built_book():
    """The folder of HTML pages: _build/html, or the one that NLPINT_HTML names."""
    folder = Path(os.environ.get("NLPINT_HTML", ROOT / "_build" / "html")).resolve()
    if not (folder / "index.html").exists():
        unavailable(f"no built book in {folder}: run `make book`")
    return folder


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        names = ["chromium", "chromium-browser", playwright.chromium.executable_path]
        executable = next(filter(None, map(shutil.which, names)), None)
        if executable is None:
            unavailable(
                "Chromium was not found: install it with your package manager, "
                "or run `.venv/bin/playwright install chromium`"
            )
        chromium = playwright.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A page that may open files only. A console error or a failed request fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 900}, offline=True)
    page = context.new_page()
    problems = []

    def note_request(request):
        if request.url.startswith(("http:", "https:")):
            problems.append(f"needs the network: {request.url}")

    page.on("console", lambda note: problems.append(note.text) if note.type == "error" else None)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", note_request)
    page.on("requestfailed", lambda request: problems.append(f"failed: {request.url}"))
    yield page
    context.close()
    assert not problems


@pytest.fixture
def open_chapter(page, built_book):
    """`open_chapter("adam")` gives the page once its mathematics is typeset."""

    def open_chapter(name):
        page.goto((built_book / "book" / f"{name}.html").as_uri())
        page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
        return page

    return open_chapter
