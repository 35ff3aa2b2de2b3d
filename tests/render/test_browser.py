"""The page and the notebook display, in Chromium."""

import re

import numpy as np
import pytest
from render.samples import KINDS, MARKED_UP, MARKUP, page_of, sample

SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


# Labels of one axis that run into each other, and drawn text that leaves its figure.
CLASHES = """() => [...document.querySelectorAll("figure svg:has(> text)")].flatMap(svg => {
    const frame = svg.closest("figure").getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")]
        .map(text => [text.textContent, text.getBoundingClientRect()])
        .filter(([, box]) => box.width);
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
    return texts.filter(([, a], i) => a.left < frame.left || a.right > frame.right
        || texts.slice(i + 1).some(([, b]) => meet(a, b))).map(([text]) => text);
})"""
STATE = f"""() => ({{
    verdict: document.querySelector(".verdict").textContent,
    text: document.querySelector("main").innerText,
    sideways: {SIDEWAYS},
    clashes: ({CLASHES})(),
    smallest: Math.min(...[...document.querySelectorAll(".strip, .plot > svg")]
        .map(e => Math.min(e.clientWidth, e.clientHeight))),
}})"""


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_every_kind_opens_cleanly_and_fits_a_phone(visit, kind):
    state = visit(page_of(kind), width=360).evaluate(STATE)
    assert len(page_of(kind).encode()) < 400_000
    assert state["verdict"] == getattr(sample(kind), "verdict", sample(kind)).text
    assert (state["sideways"], state["clashes"]) == (0, [])
    assert not re.search(r"\b(NaN|nan|None(?! of))\b", state["text"])
    assert state["smallest"] >= 20


def test_a_failed_gate_is_the_heading_and_nothing_above_the_fold_is_green(visit):
    page = visit(page_of("failed gate"))
    assert page.text_content("h1 span + span") == "Requirement failed: roc_auc>=0.99"
    assert page.title().startswith("Requirement failed")
    (colour,) = page.locator("header .sign").evaluate_all(
        "all => all.map(e => getComputedStyle(e).backgroundColor)"
    )
    red, green, _ = map(int, re.findall(r"\d+", colour))
    assert red > 3 * green


def test_the_first_picture_shows_the_interval_that_reaches_no_gain(visit):
    picture = visit(page_of("eight positives")).locator(".strip").first
    span, zero = (picture.locator(x).get_attribute("x1") for x in (".span", ".base"))
    assert float(span[:-1]) <= float(zero[:-1])


@pytest.mark.parametrize("kind", ["fraud", "weak fraud", "eager fraud"])
def test_charts_of_rare_events_are_not_squeezed_into_a_corner(visit, kind):
    figures = visit(page_of(kind)).locator("figure:has(circle):has(.plot)")
    dots = figures.evaluate_all(
        """all => all.map(figure => [...figure.querySelectorAll(".plot circle")]
            .map(dot => ["cx", "cy"].map(name => parseFloat(dot.getAttribute(name)))))"""
    )
    *at_the_cut, calibration = map(np.array, dots)
    assert len(at_the_cut) == 4
    assert all(10 < place < 90 for each in at_the_cut for place in each.ravel())
    assert len(np.unique((calibration // 5).astype(int), axis=0)) >= 6
    for counts in sample(kind).scores.counts.values():
        assert max(counts) < 0.65 * sum(counts)


def test_the_labels_of_a_large_matrix_stay_in_sight(visit):
    page = visit(page_of("fifty classes"), width=360)
    moved = page.locator(".pinned").evaluate(
        """box => {
            box.scrollTo(9999, 9999);
            const frame = box.getBoundingClientRect();
            const last = scope => [...box.querySelectorAll(`th[scope=${scope}]`)].pop();
            const [row, column] = ["row", "col"].map(x => last(x).getBoundingClientRect());
            return [box.scrollLeft, box.scrollTop, row.left - frame.left, column.top - frame.top];
        }"""
    )
    assert min(moved[:2]) > 100
    assert all(0 <= offset <= 2 for offset in moved[2:])


def test_the_ranking_opens_a_page_of_many_models_and_the_pairs_are_folded(visit):
    page = visit(page_of("eight models"))
    assert page.locator(".ranking").bounding_box()["y"] < 500
    assert page.evaluate("document.body.scrollHeight") < 5000
    pairs = page.get_by_role("group", name="Every pair", include_hidden=True).locator("tr")
    assert not pairs.last.is_visible()
    page.get_by_text("Every pair", exact=True).click()
    assert pairs.last.is_visible()
    assert pairs.count() == 1 + 28


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind.startswith("right-to-left")])
def test_figures_beside_arabic_and_hebrew_keep_their_order(visit, kind):
    page = visit(page_of(kind))
    page.emulate_media(media="print")
    checked, backwards = page.evaluate(
        r"""() => {
            const places = (node) => [...node.data].map((char, i) => {
                const range = new Range();
                range.setStart(node, i);
                range.setEnd(node, i + 1);
                return [char, range.getBoundingClientRect()];
            });
            const blocks = [...document.querySelectorAll("p, td, th, h3, .ranges span")]
                .filter(block => /[א-ي]/.test(block.textContent));
            return [blocks.length, blocks.filter(block => {
                const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT), all = [];
                while (walker.nextNode()) all.push(...places(walker.currentNode));
                // Each figure that follows a label's first letter lies to the right of it.
                return all.some(([char, box], i) => /[א-ي]/.test(char) && all.slice(i).some(
                    ([later, at]) => /[0-46-9%]/.test(later)
                        && Math.abs(at.top - box.top) < 4 && at.left < box.left));
            }).map(block => block.textContent)];
        }"""
    )
    assert checked > 5
    assert backwards == []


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
    # A browser that lacks this selector drops its rules, and keeps a closed <details> closed.
    assert "details-content" not in page_of("binary")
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
        Object.keys(window).filter(isNaN),
        [...document.styleSheets].flatMap(sheet => [...sheet.cssRules])
            .map(rule => rule.selectorText)
            .filter(selector => !selector.endsWith(".howgood-plain")),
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
    assert page.inner_text("body").strip() == "A cell"


@pytest.mark.parametrize("kind", ["binary", "marked-up models"])
def test_a_notebook_that_is_not_trusted_still_shows_the_report(visit, kind):
    page = visit(
        '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">'
        + sample(kind)._repr_html_()
    )
    page.evaluate("document.querySelectorAll('iframe, style, script').forEach(e => e.remove())")
    assert sample(kind).verdict.text in page.inner_text("body")
    assert "0.83" in page.locator("table").first.inner_text()
    assert page.locator("img").count() == 0
