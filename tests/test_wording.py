"""How figures are rounded in sentences."""

import numpy as np

import howgood
from howgood.records import Estimate
from howgood.wording import figures, percent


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
