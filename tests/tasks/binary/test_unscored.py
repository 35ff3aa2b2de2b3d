"""Sentences on a model that gave some rows no score."""

import pytest

import howgood

# 100 cases among 1,000 rows. 20 of the cases and 480 other rows have no score.
TABLE = {
    "truth": [1, 0, 1, 0, 1, 0, 1, 0],
    "score": [0.9, 0.9, 0.4, 0.4, 0.1, 0.1, None, None],
    "n": [40, 10, 20, 80, 20, 330, 20, 480],
}


def verdict(**options):
    return howgood.evaluate(TABLE, count="n", **options).verdict


def test_a_capacity_counts_the_cases_that_it_cannot_reach():
    found = verdict(capacity=50)
    assert found.level == "beats_baseline"
    assert found.text.startswith(
        "With 50 flags you reach 40% of the cases, counting the 20 with no prediction; 50 at "
        "random from all the rows would reach 5%."
    )
    assert "among the rows with a prediction, its recall is 50%" in found.text


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"capacity": 100}, "you would reach about 50% of the cases, counting the 20"),
        ({"capacity": 100}, "flags 50 and reaches 40%."),
        ({"capacity": 50, "weight": [1] * 6 + [4, 1]}, "you reach 25% of the cases by weight"),
        ({"capacity": 55, "cost_fp": 1, "cost_fn": 3}, "reach 40% of the cases, counting the 20"),
        ({}, "Among the rows with a prediction, it catches 40 of the 80 real cases"),
        ({}, "counting the 20 with no prediction, is 40%."),
    ],
)
def test_each_figure_says_which_rows_it_is_about(options, said):
    assert said in verdict(**options).text


def test_unscored_rows_take_no_place_in_a_capacity():
    unscored = howgood.evaluate(TABLE, count="n", capacity=50).unscored
    for extreme in (unscored.worst, unscored.best):
        assert (extreme["recall"].value, extreme["recall"].baseline) == pytest.approx((0.4, 0.05))
