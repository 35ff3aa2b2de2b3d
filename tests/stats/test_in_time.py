"""Rows that share a time, or come in streaks, are worth fewer than independent rows."""

import numpy as np
import pytest
from scipy.signal import lfilter
from support import UNORDERED, amount_rows, assert_same, binary_rows

import howgood
from howgood.data.blocks import adder
from howgood.engine import assessment
from howgood.engine.periods import Periods

RUNS = 200


@pytest.fixture
def no_periods(monkeypatch):
    """Periods take most of the time of a report, and none of its metrics depends on them."""
    monkeypatch.setattr(assessment, "periods", lambda evaluation, lead: Periods())


def streaks(rng, steps, memory=0.9):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=steps + 50))[50:]


def of_errors(errors, name, **options):
    truth = np.arange(len(errors)) % 17 + 0.5
    report = howgood.evaluate(truth=truth, prediction=truth + errors, metrics=[name], **options)
    return report.metrics[name]


def width(estimate):
    return estimate.high - estimate.low


def daily_errors(rng):
    return of_errors(streaks(rng, 365), "mae", time=np.arange(365)), np.sqrt(2 / np.pi)


def shared_shocks(rng):
    day = np.arange(2000) // 20
    return of_errors(rng.normal(size=100)[day] + rng.normal(size=2000), "bias", time=day), 0


def shocks_and_shops(rng):
    day, shop = np.divmod(np.arange(2000), 20)
    errors = rng.normal(size=100)[day] + rng.normal(0, 0.5, 20)[shop] + rng.normal(size=2000)
    return of_errors(errors, "bias", time=day, group=shop), 0


def drifting_accuracy(rng, classes=2):
    day, truth = np.arange(4000) // 20, rng.integers(0, classes, 4000)
    right = rng.random(4000) < 0.75 + 0.07 * streaks(rng, 200)[day]
    guess = np.where(right, truth, (truth + 1) % classes)
    report = howgood.evaluate(truth=truth, prediction=guess, time=day, metrics=["accuracy"])
    return report.metrics["accuracy"], 0.75


def drifting_classes(rng):
    return drifting_accuracy(rng, 3)


@pytest.mark.parametrize(
    "draw", [daily_errors, shared_shocks, shocks_and_shops, drifting_accuracy, drifting_classes]
)
@pytest.mark.usefixtures("no_periods", "one_thread")
@pytest.mark.slow
def test_intervals_cover(draw):
    rng = np.random.default_rng(0)
    found = [draw(rng) for _ in range(RUNS)]
    assert np.mean([each.low <= true <= each.high for each, true in found]) >= 0.9


@pytest.mark.parametrize(("times", "each"), [(365, 1), (3, 200)])
@pytest.mark.usefixtures("no_periods", "one_thread")
@pytest.mark.slow
def test_independent_rows_lose_little(times, each):
    rng, ratios = np.random.default_rng(0), []
    for _ in range(RUNS):
        errors, time = rng.normal(size=times * each), np.arange(times).repeat(each)
        ratios.append(width(of_errors(errors, "mae", time=time)) / width(of_errors(errors, "mae")))
    assert np.median(ratios) == pytest.approx(1)
    assert np.mean(ratios) <= 1.15


@pytest.mark.usefixtures("one_thread")
@pytest.mark.slow
def test_equal_overlapping_forecasts_seldom_get_a_winner():
    rng, winners = np.random.default_rng(0), 0
    for _ in range(RUNS):
        truth = rng.normal(100, 20, 200)
        both = {x: truth + np.convolve(rng.normal(size=211), np.ones(12), "valid") for x in "ab"}
        found = howgood.compare(truth=truth, prediction=both, time=np.arange(200), metrics=["mae"])
        winners += found.verdict.winner is not None
    assert winners <= 0.07 * RUNS


def estimates_in(value):
    if isinstance(value, dict) and value.get("low") is not None:
        yield value["high"] - value["low"]
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from estimates_in(each)


@pytest.mark.parametrize("task", UNORDERED)
def test_copies_at_one_time_add_nothing_to_any_interval(task):
    table = UNORDERED[task](400)
    copies = {name: values.repeat(9) for name, values in table.items()}
    timed = howgood.evaluate(copies, time=np.arange(3600) // 9).to_dict()
    original = howgood.evaluate(table).to_dict()
    for part in ("metrics", "classes", "calibration", "errors"):
        widths = (np.array([*estimates_in(each[part])]) for each in (timed, original))
        assert (np.divide(*widths) > 0.6).all(), part


def test_one_time_changes_nothing():
    table = binary_rows(300)
    assert_same(
        howgood.evaluate(table, time=np.ones(300)),
        howgood.evaluate(table),
        but=["periods", "checks"],
    )


@pytest.mark.parametrize("stray", [0.0, 2.5e11])
def test_a_stray_date_does_not_hide_the_streaks(stray):
    errors, time = streaks(np.random.default_rng(0), 1000), 1.7e9 + 60.0 * np.arange(1000)
    clean = of_errors(errors, "bias", time=time)
    time[0 if stray < time[0] else -1] = stray
    assert width(of_errors(errors, "bias", time=time)) == pytest.approx(width(clean), rel=0.2)
    assert width(clean) > 3 * width(of_errors(errors, "bias"))


def test_the_order_of_the_rows_changes_nothing():
    table = amount_rows(80_000) | {"time": np.arange(80_000) / 7}
    table["prediction"] += streaks(np.random.default_rng(1), 80).repeat(1000)
    order = np.random.default_rng(2).permutation(80_000)
    shuffled = {name: values[order] for name, values in table.items()}
    assert_same(*(howgood.evaluate(x, time="time") for x in (table, shuffled)), but=["misses"])


@pytest.mark.parametrize("cycle", [1, 7, 64, 300, 5000])
@pytest.mark.parametrize("stray", [False, True])
def test_totals_by_tick_are_the_same_in_any_pattern(cycle, stray):
    rng = np.random.default_rng(cycle)
    ticks, amounts = np.resize(rng.integers(0, 9, cycle), 10_001), rng.normal(size=10_001)
    ticks[-1] += stray
    for each in (None, amounts):
        np.testing.assert_allclose(adder(ticks, 10)(each), np.bincount(ticks, each, 10), atol=1e-9)
