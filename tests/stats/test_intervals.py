"""Intervals against closed forms, and a quick simulation of how often they hold the truth."""

import numpy as np
import pytest
from scipy import stats
from support import amount_rows, binary_rows, class_rows

import howgood
from howgood.stats.intervals import critical

RUNS = 300


@pytest.mark.parametrize("level", [0.8, 0.95, 0.99])
def test_proportions_and_f1_follow_wilson(level):
    table = {"truth": [1, 1, 0, 0], "prediction": [1, 0, 1, 0], "n": [20, 11, 7, 112]}
    found = howgood.evaluate(table, count="n", confidence=level).metrics
    for name, hits, trials in [
        ("recall", 20, 31),
        ("precision", 20, 27),
        ("npv", 112, 123),
        ("f1", 20, 38),
    ]:
        ends = np.array(stats.binomtest(hits, trials).proportion_ci(level, "wilson"))
        wanted = 2 * ends / (1 + ends) if name == "f1" else ends
        assert (found[name].low, found[name].high) == pytest.approx(wanted)


@pytest.mark.parametrize("degrees", [3, 499.5, 500.5, 1e4, 1e10])
@pytest.mark.parametrize("level", [0.5, 0.95, 0.999999])
def test_critical_values_are_students(level, degrees):
    assert critical(level, degrees) == pytest.approx(
        stats.t.ppf(0.5 + level / 2, degrees), rel=1e-10
    )


def test_a_flawless_model_is_not_certain():
    found = howgood.evaluate(truth=[0] * 20 + [1] * 20, score=[0] * 20 + [1] * 20).metrics
    assert all(each.low < each.high for name, each in found.items() if name != "log_loss")
    assert found["log_loss"].low is None


def test_calibration_in_groups_of_copies_is_no_surer_than_the_originals():
    table = binary_rows(400)
    copies = {name: values.repeat(6) for name, values in table.items()}
    original = howgood.evaluate(table).calibration
    grouped = howgood.evaluate(copies, group=np.arange(2400) // 6).calibration
    for name in ("intercept", "slope"):
        ours, theirs = getattr(grouped, name), getattr(original, name)
        assert ours.high - ours.low == pytest.approx(theirs.high - theirs.low, rel=0.02)


def test_one_group_gives_no_interval():
    found = howgood.evaluate(binary_rows(50), group=np.zeros(50, int)).metrics
    assert all(each.value is not None and each.low is None for each in found.values())


def in_groups(rows, seed):
    table = binary_rows(rows // 4, seed)
    jitter = np.random.default_rng(seed + 10**6).uniform(0.8, 1, rows)
    return {"truth": table["truth"].repeat(4), "score": table["score"].repeat(4) * jitter}


def weighted(rows, seed):
    return binary_rows(rows, seed) | {
        "w": np.random.default_rng(seed + 10**6).lognormal(0, 0.6, rows)
    }


@pytest.mark.parametrize(
    ("sample", "rows", "options"),
    [
        (binary_rows, 120, {}),
        (binary_rows, 400, {"capacity": "25%"}),
        (weighted, 400, {"weight": "w"}),
        (in_groups, 600, {"group": np.arange(600) // 4}),
        (class_rows, 400, {}),
        (amount_rows, 150, {}),
    ],
    ids=["plain", "capacity", "weights", "groups", "classes", "amounts"],
)
@pytest.mark.slow
@pytest.mark.usefixtures("one_thread")
def test_coverage(sample, rows, options):
    ungrouped = {name: value for name, value in options.items() if name != "group"}
    true = howgood.evaluate(sample(400_000, RUNS), **ungrouped).metrics
    held = dict.fromkeys(true, 0)
    for seed in range(RUNS):
        for name, found in howgood.evaluate(
            sample(rows, seed), metrics=list(true), **options
        ).metrics.items():
            held[name] += found.low <= true[name].value <= found.high
    # Three standard errors of a simulation this short, either side of 95%.
    assert not {
        name: count / RUNS for name, count in held.items() if not 0.91 <= count / RUNS <= 0.99
    }
