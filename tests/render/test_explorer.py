"""The explorer shows what the library gives at the same cut."""

from importlib.resources import files

import numpy as np
import pytest
from render.samples import page_of, sample, scored, weights

import howgood
from howgood.engine.settings import as_number
from howgood.render.sections.base import amount
from howgood.wording import number, percent, whole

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
    {"cost_fp": 5, "cost_fn": 1, "benefit": 20},
]
FIELDS = {"threshold": "threshold", "capacity": "capacity", "cost_fp": "alarm", "cost_fn": "miss"}
FIELDS["benefit"] = "benefit"
SHARES = ("precision", "recall", "specificity", "accuracy")


SHOWN = """form => ({
    ...Object.fromEntries([...document.querySelectorAll("[data-show]")]
        .map(e => [e.dataset.show, e.textContent])),
    threshold: form.threshold.value,
    invalid: [...form.querySelectorAll("[aria-invalid]")].map(e => e.name),
})"""


def shown(page):
    return page.evaluate(f"({SHOWN})(document.forms[0])")


def enter(page, options):
    """Start again, fill in the boxes and read the result, all in one trip to the browser."""
    return page.evaluate(
        f"""typed => {{
            const form = document.forms[0];
            form.back.click();
            for (const [name, text] of Object.entries(typed)) {{
                form[name].value = text;
                form[name].dispatchEvent(new Event("input", {{bubbles: true}}));
            }}
            return ({SHOWN})(form);
        }}""",
        {FIELDS[option]: str(value) for option, value in options.items()},
    )


def assert_agrees(found, report):
    (tn, fp), (fn, tp) = report.confusion.counts
    cells = {"tn": tn, "fp": fp, "fn": fn, "tp": tp}
    wanted = {name: amount(count, report.rows.weighted) for name, count in cells.items()}
    for name in SHARES:
        value = report.metrics[name].value
        wanted[name] = "none" if value is None else percent(value)
    cost = report.decision.cost
    wanted |= {"flagged": whole(report.decision.flagged), "problem": ""}
    wanted["cost"] = "" if cost is None else number(cost)
    assert {name: found[name] for name in wanted} == wanted
    assert float(found["f1"]) == pytest.approx(report.metrics["f1"].value, abs=0.00501)


def test_lower_scores_are_flagged_where_they_are_positive(visit):
    data = scored() | {"score": 700 - 300 * scored()["score"], "lower_is_positive": True}
    page = visit(howgood.evaluate(**data, threshold=600).to_html())
    for options in ({"threshold": 555.5}, {"threshold": 100}, {"capacity": 45}):
        found = enter(page, options)
        assert_agrees(found, howgood.evaluate(**data, **options))
        assert_agrees(found, howgood.evaluate(**data, threshold=found["threshold"]))


@pytest.mark.parametrize("name", DATA)
def test_typed_cuts_give_the_librarys_figures(visit, name):
    data = DATA[name]
    page = visit(howgood.evaluate(**data).to_html())
    for cut in CUTS:
        found, report = enter(page, cut), howgood.evaluate(**data, **cut)
        assert_agrees(found, report)
        if "threshold" not in cut and report.decision.flagged:
            assert f"Flag scores of {found['threshold']} and" in report.decision.description


@pytest.mark.parametrize(
    "kind", ["binary", "costs", "weighted", "nobody", "infinite", "thinned", "fraud"]
)
def test_it_opens_at_the_reports_cut(visit, kind):
    page, report = visit(page_of(kind)), sample(kind)
    assert_agrees(shown(page), report)
    assert f"Flag scores of {shown(page)['threshold']} and" in report.decision.description


def test_a_tie_that_does_not_fit_is_named(visit):
    page, decision = visit(page_of("ties")), sample("ties").decision
    page.fill("[name=capacity]", str(decision.capacity))
    assert f"The next {decision.tied_at_cut} rows are tied" in shown(page)["sentence"]


def test_thinned_stops_are_real_cuts_and_say_that_they_are_not_all(visit):
    page = visit(page_of("thinned"))
    assert "picks among" in page.inner_text("#explorer")
    page.fill("[name=capacity]", "1234")
    assert int(shown(page)["flagged"].replace(",", "")) <= 1234
    threshold = page.input_value("[name=threshold]")
    assert_agrees(shown(page), howgood.evaluate(**scored(5000), threshold=threshold))
    page.fill("[name=threshold]", "0.4311")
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
    assert after("Tab", "Tab", "Tab", "Tab", "Enter") == flagged


TEXTS = [
    *("", "0", "1", "7", "45", "45.0", "2.5", "-1", ".5", "1e2", "1_000", " 12 ", "1.0", "1."),
    *("0,5", "50x", "1.000", "1,000", "12.345", "1 000", "10%", "10 %", "120%", "0%", "0.1%"),
    *("inf", "nan", "1e101", "%", "0x10"),
]


@pytest.mark.parametrize("option", FIELDS)
@pytest.mark.usefixtures("one_thread")
def test_every_box_takes_what_the_command_takes_and_else_shows_no_figure(visit, option):
    data = scored(decimals=1)
    others = {"cost_fp": 1, "cost_fn": 3} if option not in ("threshold", "capacity") else {}
    page, refused = visit(howgood.evaluate(**data, **others).to_html()), 0
    for text in TEXTS[option in ("capacity", "benefit") :]:
        try:
            report = howgood.evaluate(**data, **others | {option: text})
        except howgood.InputError:
            report, refused = None, refused + 1
        found = enter(page, {option: text})
        if report:
            assert_agrees(found, report)
        else:
            assert found.pop("problem"), text
            assert found.pop("invalid") == [FIELDS[option]]
            assert found.pop("threshold") == text * (option == "threshold")
            assert not any(found.values()), text
    assert 6 < refused < len(TEXTS) - 6


@pytest.mark.parametrize("typed", [{"cost_fp": 1}, {"benefit": 2}, {"cost_fp": 0, "cost_fn": 0}])
def test_prices_that_the_command_refuses_together_give_no_figure(visit, typed):
    with pytest.raises(howgood.InputError):
        howgood.evaluate(**scored(), **typed)
    page = visit(page_of("binary"))
    found = enter(page, typed)
    assert found["problem"]
    assert not page.is_visible(".readout")
    assert enter(page, {})["flagged"] == whole(sample("binary").decision.flagged)


@pytest.mark.parametrize(
    "options",
    [
        {"cost_fp": 2, "cost_fn": 0.5, "benefit": 30},
        {"cost_fp": 2, "cost_fn": 5, "benefit": 30, "capacity": "10%"},
        {"cost_fp": 2, "cost_fn": 5, "threshold": 0.3},
        {"cost_fp": 4e8, "cost_fn": "value", "benefit": 1},
    ],
    ids=str,
)
def test_it_starts_from_the_reports_settings(visit, options):
    table = scored() | {"value": weights() * 1e9}
    report = howgood.evaluate(table, **options)
    page = visit(report.to_html())
    for option, value in options.items():
        assert as_number(text := page.input_value(f"[name={FIELDS[option]}]")) == as_number(value)
        assert as_number(value) is not None or text == value
    assert_agrees(shown(page), report)
    changed = enter(page, {"cost_fp": 3})
    if options["cost_fn"] == "value":
        assert (changed["invalid"], changed["cost"]) == (["miss"], "")
    else:
        assert_agrees(
            changed, howgood.evaluate(table, **options | {"cost_fp": 3, "threshold": None})
        )


def test_it_writes_numbers_as_the_library_does(tab):
    random = np.random.default_rng(0)
    values = [*(random.normal(size=400) * 10.0 ** random.integers(-20, 20, 400))]
    values += [0, 999_999.6, 1_125_000, 1_235_000, 0.125, 9.996e-6, 1e-5, 999.6e12, 2.5e200]
    script = (files("howgood.render.page") / "numbers.js").read_text("utf-8")
    written = tab.evaluate(
        f"values => {{ {script}; return values.map(number); }}", [*map(float, values)]
    )
    assert written == [*map(number, values)]
