"""The explorer shows what the library gives at the same cut."""

import numpy as np
import pytest
from render.samples import page_of, sample, scored, weights

import howgood
from howgood.render.sections.base import amount
from howgood.wording import number, percent, threshold_text, whole

DATA = {
    "distinct": scored(),
    "tied": scored(decimals=1),
    "weighted": scored(decimals=2) | {"weight": weights()},
    "counted": scored(decimals=2) | {"count": np.arange(300) % 5 * 1000 + 1},
}
CUTS = [
    {"threshold": 0.337},
    {"threshold": 0.5},
    {"threshold": 7},
    {"capacity": 45},
    {"capacity": "29%"},
    {"capacity": "100%"},
    {"cost_fp": 1, "cost_fn": 1},
    {"cost_fp": 0.1, "cost_fn": 0.7},
    {"cost_fp": 1000, "cost_fn": 1},
    {"cost_fp": 1, "cost_fn": 9, "capacity": "20%"},
]
FIELDS = {"threshold": "threshold", "capacity": "capacity", "cost_fp": "alarm", "cost_fn": "miss"}
SHARES = ("precision", "recall", "specificity", "accuracy")


def shown(page):
    return page.eval_on_selector_all(
        "[data-show]", "all => Object.fromEntries(all.map(e => [e.dataset.show, e.textContent]))"
    )


def assert_agrees(page, report):
    (tn, fp), (fn, tp) = report.confusion.counts
    cells = {"tn": tn, "fp": fp, "fn": fn, "tp": tp}
    wanted = {name: amount(count, report.rows.weighted) for name, count in cells.items()}
    for name in SHARES:
        value = report.metrics[name].value
        wanted[name] = "none" if value is None else percent(value)
    cost = report.decision.cost
    wanted |= {"flagged": whole(report.decision.flagged), "problem": ""}
    wanted["cost"] = "" if cost is None else number(cost)
    found = shown(page)
    assert {name: found[name] for name in wanted} == wanted
    assert float(found["f1"]) == pytest.approx(report.metrics["f1"].value, abs=0.00501)


@pytest.mark.parametrize("name", DATA)
def test_typed_cuts_give_the_librarys_figures(visit, name):
    data = DATA[name]
    page = visit(howgood.evaluate(**data).to_html())
    for cut in CUTS:
        page.dispatch_event("[name=back]", "click")
        for option, value in cut.items():
            page.fill(f"[name={FIELDS[option]}]", str(value))
        report = howgood.evaluate(**data, **cut)
        assert_agrees(page, report)
        if "threshold" not in cut and report.decision.flagged:
            assert page.input_value("[name=threshold]") == threshold_text(report.decision.threshold)


@pytest.mark.parametrize("kind", ["binary", "costs", "weighted", "nobody", "infinite", "thinned"])
def test_it_opens_at_the_reports_cut(visit, kind):
    page, report = visit(page_of(kind)), sample(kind)
    assert_agrees(page, report)
    assert page.input_value("[name=threshold]") == threshold_text(report.decision.threshold)


def test_a_tie_that_does_not_fit_is_named(visit):
    page, decision = visit(page_of("ties")), sample("ties").decision
    page.fill("[name=capacity]", str(decision.capacity))
    assert f"The next {decision.tied_at_cut} rows are tied" in shown(page)["sentence"]


def test_thinned_stops_are_real_cuts_and_say_that_they_are_not_all(visit):
    page = visit(page_of("thinned"))
    assert "picks among" in page.inner_text("#explorer")
    page.fill("[name=capacity]", "1,234")
    assert int(shown(page)["flagged"].replace(",", "")) <= 1234
    threshold = page.input_value("[name=threshold]")
    assert_agrees(page, howgood.evaluate(**scored(5000), threshold=threshold))
    page.fill("[name=threshold]", "0.4321")
    assert "nearest stop" in shown(page)["sentence"]


def test_the_keyboard_alone_works_it(visit):
    page, flagged = visit(page_of("binary")), sample("binary").decision.flagged
    page.locator("nav a").last.focus()

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return int(shown(page)["flagged"])

    assert after("Tab", "ArrowRight") == flagged + 1
    assert after("Home") == 0
    assert after("End") == 300
    assert page.get_attribute("[name=stop]", "aria-valuetext") == "300 rows flagged"
    assert after("Tab", "Tab", "1", "2", "Enter") == 12
    assert after("Tab", "Tab", "Tab", "Enter") == flagged


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("capacity", "2.5"),
        ("capacity", "120%"),
        ("alarm", "-1"),
        ("miss", "0,5"),
        ("threshold", ""),
    ],
)
def test_a_mistyped_value_is_named_and_moves_nothing(visit, field, text):
    page = visit(page_of("binary"))
    before = shown(page)
    page.fill(f"[name={field}]", text)
    after = shown(page)
    assert after["problem"]
    assert after | {"problem": ""} == before
    assert page.get_attribute(f"[name={field}]", "aria-invalid") == "true"
