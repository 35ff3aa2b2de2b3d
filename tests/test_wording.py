"""How figures are rounded in sentences."""

import ast
import decimal
import re
from pathlib import Path

import numpy as np
import pytest
from engine.readings import shows

import howgood
from howgood.records import Estimate
from howgood.wording import apart, differing, figures, isolated, number, percent, threshold_text


def test_rounding_never_claims_perfection_or_nothing():
    assert [percent(share) for share in (0, 0.0004, 0.9996, 1)] == ["0%", "0.04%", "99.96%", "100%"]
    assert figures(Estimate(0.9996, 0.9, 1.0), share=False)[0] == "0.9996"


def test_digits_show_which_side_of_the_baseline_an_end_is_on():
    assert figures(Estimate(0.6, 0.503, 0.7, baseline=0.5), share=True)[1] == "50.3-70.0%"


def test_digits_stop_where_the_interval_does():
    assert figures(Estimate(18934.7, 17012.2, 21377.9), share=False)[:2] == (
        "19,000",
        "17,000 to 21,000",
    )
    assert figures(Estimate(0.87654, 0.8751, 0.8779), share=True)[:2] == ("87.65%", "87.51-87.79%")


def test_rounding_error_is_not_taken_for_an_interval():
    truth = np.array([10.1, 20.2, 30.3, 40.7, 55.9])
    assert (
        "error is 3 (likely 3 to 3)"
        in howgood.evaluate(truth=truth, prediction=truth + 3).verdict.text
    )


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (999_499.7, "999,500"),
        (999_999.7, "1M"),
        (-4.2e11, "-420B"),
        (5e12, "5T"),
        (9.996e14, "1e15"),
        (0.0000379, "0.0000379"),
        (3.79e-10, "379p"),
        (1.8e-23, "1.8e-23"),
        (1.7976e308, "1.8e308"),
    ],
)
def test_the_notation(value, text):
    assert number(value) == text


def test_any_number_reads_back_as_itself():
    random = np.random.default_rng(0)
    for value in random.normal(size=2000) * 10.0 ** random.integers(-25, 25, 2000):
        shows(number(value), value, abs(value) / 100)
        assert len(number(value)) <= 10


def test_numbers_that_differ_are_shown_to():
    assert apart(1_234_567, 1_234_890, 9e6) == ["1,234,570", "1,234,890", "9M"]
    assert apart(1_234_567, 1_290_000) == ["1.235M", "1.29M"]
    assert apart(0.99991, 1) == ["0.99991", "1"]


@pytest.mark.parametrize(
    ("threshold", "below", "text"),
    [
        (0.15229354547950935, 0.1499, "0.15"),
        (0.15229354547950935, 0.15, "0.152"),
        (0.61234567, 0.61234561, "0.61234567"),
        (-0.123456, -0.131, "-0.13"),
        (637.0, 500.0, "637"),
        (1.23456e-12, 1.1e-12, "1.2e-12"),
        (0.000012345, "-inf", "0.00001"),
        (0.123456789, None, "0.123456789"),
    ],
)
def test_a_threshold_is_as_short_as_the_next_score_allows(threshold, below, text):
    with decimal.localcontext(prec=2):
        assert threshold_text(threshold, below) == text


@pytest.mark.parametrize(
    ("ends", "said"),
    [
        ((-0.05, -0.08, -0.02), ("5 points lower", "2 to 8 lower")),
        ((0.01, -0.04, 0.06), ("1 point higher", "4 lower to 6 higher")),
        ((0.03, 0.0, 0.06), ("3 points higher", "0 to 6 higher")),
        ((-0.03, -0.06, 0.0), ("3 points lower", "0 to 6 lower")),
        ((0.0, 0.0, 0.0), ("the same", "0 to 0")),
        ((0.03, -0.02, None), ("3 points higher", "2 lower or above")),
    ],
)
def test_a_difference_is_worded_without_signs(ends, said):
    assert differing(Estimate(*ends), share=True) == said


@pytest.mark.parametrize(
    "marked",
    [
        "<שלום>  12  <منطقة 5>  0.83",
        "It's 5% for <'12 שלום (א)'>, 7% for <'ג'ירפה'> and 9% for 'x'.",
        "<5 שלום>  40",
        "With 100 <שיחות> you reach 37% of the <לקוחות> (likely 32-42%)",
    ],
)
def test_a_label_is_isolated_whole_and_without_the_figures_beside_it(marked):
    fenced = isolated(re.sub("[<>]", "", marked)).replace("\u200e", "")
    assert fenced.translate(str.maketrans("\u2068\u2069", "<>")) == marked


def test_no_renderer_formats_a_number_for_itself():
    source = Path(howgood.__file__).parent
    views = ("tasks/*/views.py", "tasks/*/*charts.py", "tasks/*/confusions.py", "render/**/*.py")
    own = {
        path.name
        for pattern in views
        for path in source.glob(pattern)
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.FormattedValue) and node.format_spec
    }
    assert own == {"svg.py"}  # its numbers are coordinates
