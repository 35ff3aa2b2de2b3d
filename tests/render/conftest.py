"""One headless Chromium for the folder."""

import os
import shutil

import pytest

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if path is None:
        (pytest.fail if "CI" in os.environ else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def visit(tab, tmp_path):
    """Opens HTML from a file. Any console message, error or request fails the test."""
    trouble, opened = [], []

    def requested(request):
        if request.url not in opened:
            trouble.append(request.url)

    def complained(about):
        trouble.append(str(about))

    def open_page(html, width=1200):
        path = tmp_path / f"{len(opened)}.html"
        path.write_text(html, encoding="utf-8")
        opened.append(path.as_uri())
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(opened[-1])
        return tab

    listeners = {"request": requested, "console": complained, "pageerror": complained}
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    tab.emulate_media(media="null", color_scheme="null")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []
