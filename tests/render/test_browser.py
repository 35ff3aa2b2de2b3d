"""The page and the notebook display, in Chromium."""

import re

import pytest
from render.samples import KINDS, MARKED_UP, MARKUP, page_of, sample

SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_opens_cleanly_and_fits_a_phone(visit, kind):
    page = visit(page_of(kind), width=360)
    assert page.text_content(".verdict") == sample(kind).verdict.text
    assert page.evaluate(SIDEWAYS) == 0
    assert not re.search(r"\b(NaN|nan|None(?! of))\b", page.inner_text("main"))
    drawings = page.eval_on_selector_all(
        ".strip, .plot > svg", "all => all.map(e => Math.min(e.clientWidth, e.clientHeight))"
    )
    assert min(drawings) >= 20


@pytest.mark.parametrize("kind", ["binary", "regression", "comparison"])
def test_the_headline_figures_are_on_the_first_screen(visit, kind):
    page = visit(page_of(kind))
    bottoms = page.eval_on_selector_all(
        ".verdict, .alerts, .card", "all => all.map(e => e.getBoundingClientRect().bottom)"
    )
    assert len(bottoms) >= 4
    assert max(bottoms) <= 800


@pytest.mark.parametrize("kind", MARKED_UP)
def test_markup_in_labels_is_shown_as_text(visit, kind):
    page = visit(page_of(kind))
    shown = page.text_content("main")
    assert [label for label in MARKUP if label not in shown] == []
    assert page.evaluate("window.ran") is None
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == (2 if kind == "marked-up binary" else 0)


def test_the_page_is_complete_without_javascript(browser, visit):
    with_script = visit(page_of("binary"))
    assert with_script.is_visible("#explorer")
    with_script.evaluate("document.getElementById('explorer').remove()")
    without = browser.new_page(java_script_enabled=False, viewport=with_script.viewport_size)
    without.set_content(page_of("binary"))
    assert not without.is_visible("#explorer")
    assert without.inner_text("main") == with_script.inner_text("main")
    assert without.locator("figure .plot").count() >= 6
    without.close()


def test_dark_theme_follows_the_system_but_print_is_light(visit):
    page = visit(page_of("binary"))

    def ink(**media):
        page.emulate_media(**media)
        return page.evaluate("getComputedStyle(document.body).color")

    light = ink(color_scheme="light")
    assert ink(color_scheme="dark") != light
    assert ink(media="print") == light


def test_print_opens_the_tables_and_drops_the_explorer(visit):
    page = visit(page_of("binary"))
    folded = page.locator("#tables table").last
    assert not folded.is_visible()
    page.emulate_media(media="print")
    assert folded.evaluate("table => table.checkVisibility()")
    assert not page.is_visible("#explorer")


def test_overlaid_curves_differ_by_more_than_colour(visit):
    lines = visit(page_of("eight models")).locator(".plot").first.locator(".line")
    dashes = lines.evaluate_all("all => all.map(e => getComputedStyle(e).strokeDasharray)")
    assert len(set(dashes)) == len(dashes) == 7


def test_two_reports_in_a_notebook_disturb_nothing(visit):
    host = '<!doctype html><link rel="icon" href="data:,"><style>h1{display:none}</style>'
    host += '<p class="note card" id="explorer">A cell</p>'
    state = """() => [
        Object.keys(window).filter(isNaN), document.styleSheets.length,
        document.querySelectorAll("[id]").length, document.querySelector("p").outerHTML,
        ["font", "color", "margin"].map(k => getComputedStyle(document.querySelector("p"))[k]),
    ]"""
    alone = visit(host).evaluate(state)
    page = visit(host + sample("binary")._repr_html_() + sample("marked-up binary")._repr_html_())
    first, second = (page.frame_locator("iframe").nth(i) for i in (0, 1))
    flagged = "[data-show=flagged]"
    before = second.locator(flagged).text_content()
    first.locator("[name=capacity]").fill("7")
    assert first.locator(flagged).text_content() == "7"
    assert second.locator(flagged).text_content() == before != "7"
    assert first.locator("h1").is_visible()
    assert MARKUP[0] in second.locator("main").text_content()
    assert first.locator("a").count() == 0
    assert page.evaluate(state) == alone
