"""The checks on segments and periods, where they meet other options."""

import numpy as np

import howgood


def test_true_means_of_small_counts_are_not_put_down_to_pooling():
    store = np.arange(3000) % 6
    mean = np.array([0.6, 0.8, 1.2, 1.6, 2.2, 3.0])[store]
    truth = np.random.default_rng(0).poisson(mean)
    report = howgood.evaluate(truth=truth, prediction=mean, by={"store": store})
    assert sum(each.metrics["mae"].gain.high for each in report.slices["store"].values()) < 0
    assert report.checks["pooled-segments"].status == "passed"


def shops():
    rng, (day, shop) = np.random.default_rng(0), np.divmod(np.arange(2000), 20)
    truth = 100 + 30.0 * shop + rng.normal(0, 5, 2000)
    return {
        "truth": truth,
        "day": day,
        "shop": np.char.add("s", shop.astype(str)),
        "noise": rng.normal(size=2000),
    }


def test_a_comparison_says_why_a_clear_gain_is_not_enough():
    table = shops()
    models = {name: table["truth"] + size * table["noise"] for name, size in (("a", 9), ("b", 15))}
    text = howgood.compare(table, prediction=models, by="shop").verdict.text
    assert text.endswith("the median on these figures, but pooled-segments failed.")


def test_segments_that_are_groups_still_allow_for_time():
    table = shops()
    dead = (table["day"] >= 50) & (table["day"] < 60)
    table["prediction"] = table["truth"] + table["noise"] * np.where(dead, 60, 1)
    for options in ({}, {"group": "shop"}):
        report = howgood.evaluate(table, by="shop", time="day", **options)
        assert report.checks["pooled-segments"].status == "passed"


def test_a_dead_month_of_three_is_found_and_named_as_a_month():
    rng, month = np.random.default_rng(0), np.arange(2100) // 700
    truth = rng.random(2100) < 0.3
    score = rng.normal(size=2100) + 1.4 * truth * (month < 2)
    dates = (np.datetime64("2024-01") + month).astype("datetime64[D]")
    periods = howgood.evaluate(truth=truth, score=score, time=dates).periods
    assert {each.label: each.weak for each in periods} == {
        "2024-01": False,
        "2024-02": False,
        "2024-03": True,
    }


def test_a_harsh_grader_is_biased_and_not_void():
    truth = np.arange(1000) % 5
    report = howgood.evaluate(truth=truth, prediction=(truth - 1).clip(0), order="numeric")
    check = report.checks["reversed-score"]
    assert (check.status, check.voids) == ("failed", False)
    assert "one grade too low" in check.finding
