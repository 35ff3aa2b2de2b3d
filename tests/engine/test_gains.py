"""Gains are paired with the baseline, and the level and the gates rest on them."""

import numpy as np
import pytest
from scipy import stats
from support import UNORDERED, amount_rows, binary_rows, class_rows

import howgood
from howgood.stats import moments


def closer_on_every_row(rows=400):
    truth = np.random.default_rng(0).lognormal(3, 1, rows)
    return {"truth": truth, "prediction": 0.9 * np.median(truth) + 0.1 * truth}


def test_a_model_that_is_closer_on_every_row_beats_the_baseline():
    table = closer_on_every_row()
    report = howgood.evaluate(table, require=["mae<baseline", "mae<baseline-10"])
    mae, truth = report.metrics["mae"], table["truth"]
    saved = abs(truth - np.median(truth)) - abs(truth - table["prediction"])
    assert mae.low < mae.baseline < mae.high
    assert mae.gain.value == pytest.approx(saved.mean())
    assert mae.gain.high - mae.gain.low == pytest.approx(2 * 1.966 * stats.sem(saved), rel=0.1)
    assert report.verdict.level == "beats_baseline"
    assert "a gain of" in report.verdict.text
    assert [each.status for each in report.requirements] == ["passed", "failed"]


@pytest.mark.parametrize("costs", ["numbers", "columns"])
def test_a_good_model_at_a_tight_capacity_beats_the_baseline(costs):
    table = binary_rows(3000, rate=0.1) | {"lost": np.arange(3000) % 41 + 80}
    miss = "lost" if costs == "columns" else 100
    report = howgood.evaluate(table, cost_fp=5, cost_fn=miss, capacity=20)
    cost = report.decision.expected["cost"]
    assert cost.high > cost.baseline
    assert report.verdict.level == "beats_baseline"


@pytest.mark.parametrize("task", UNORDERED)
def test_a_gain_is_positive_where_the_value_is_better(task):
    for name, found in howgood.evaluate(UNORDERED[task](600)).metrics.items():
        if name == "bias":
            assert found.gain is None
        else:
            assert found.gain.value == pytest.approx(abs(found.value - found.baseline))
            assert found.gain.low < found.gain.value < found.gain.high


@pytest.mark.parametrize(
    ("sample", "names"),
    [
        (binary_rows, ["accuracy", "precision", "recall", "f1", "average_precision", "brier"]),
        (class_rows, ["accuracy", "f1_macro", "precision_weighted", "log_loss"]),
        (amount_rows, ["mae", "rmse", "mape"]),
    ],
)
@pytest.mark.usefixtures("one_thread")
@pytest.mark.slow
def test_a_gain_varies_as_much_as_its_interval_says(sample, names):
    found = [howgood.evaluate(sample(1500, seed), metrics=names).metrics for seed in range(150)]
    for name in names:
        values, lows, highs = np.array(
            [(x.value, x.low, x.high) for x in (each[name].gain for each in found)]
        ).T
        assert np.mean(highs - lows) == pytest.approx(2 * 1.96 * values.std(), rel=0.17), name


@pytest.mark.parametrize("sample", [binary_rows, amount_rows])
@pytest.mark.parametrize("timed", [False, True])
def test_the_short_cut_for_many_rows_gives_the_gains_of_a_full_pass(sample, timed, monkeypatch):
    table, options = sample(150_000), {}
    if timed:
        options["time"] = np.sort(table["truth"]).searchsorted(table["truth"]) // 5000 * 1.0
        options["time"] += np.arange(150_000) % 40
    quick = howgood.evaluate(table, **options).metrics
    monkeypatch.setattr(moments, "_ROWS_WITHOUT_SKEW", np.inf)
    for name, full in howgood.evaluate(table, **options).metrics.items():
        if gain := quick[name].gain:
            width = full.gain.high - full.gain.low
            assert gain.high - gain.low == pytest.approx(width, rel=1e-3), name


@pytest.mark.parametrize(
    ("right", "barely"), [(505_000, True), (524_000, True), (525_000, False), (600_000, False)]
)
def test_a_slight_gain_is_called_so(right, barely):
    table = {"truth": [0, 0, 1, 1], "prediction": [0, 1, 1, 0], "n": [right, 10**6 - right] * 2}
    report = howgood.evaluate(table, count="n")
    assert report.verdict.level == "beats_baseline"
    assert ("barely beats" in report.verdict.text) == barely
    assert ("Barely beats the baseline" in str(report)) == barely


def test_doubling_a_tiny_baseline_is_not_slight():
    table = {"truth": [1, 1, 0, 0], "prediction": [1, 0, 1, 0], "n": [200, 800, 9_800, 89_200]}
    verdict = howgood.evaluate(table, count="n", lead="precision").verdict
    assert verdict.text.startswith("The model beats")


def test_a_gate_agrees_that_a_lucky_hit_is_no_proof():
    table = {"truth": [1, 1, 0, 0], "prediction": [1, 0, 1, 0], "n": [1, 29, 1, 969]}
    report = howgood.evaluate(table, count="n", lead="precision", require="precision>baseline")
    assert report.metrics["precision"].low > report.metrics["precision"].baseline
    assert report.verdict.level == report.requirements[0].status == "inconclusive"
    assert "could be luck" in report.verdict.text


def test_validate_pairs_the_baseline_that_it_trained():
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    table = {"x": x, "truth": x + rng.choice([-20, 0, 0, 0, 0, 0, 20], 600) * (x > 1.8)}
    mae = howgood.validate(table).metrics["mae"]
    assert mae.gain.value == pytest.approx(mae.baseline - mae.value)
    assert 0 < mae.gain.high - mae.gain.low < (mae.high - mae.low) / 1.5


def test_an_expected_cost_has_the_baseline_of_the_rows_that_tested_it():
    table = binary_rows(1000) | {"day": np.arange(1000), "lost": np.linspace(20, 2, 1000)}
    report = howgood.evaluate(table, time="day", cost_fp=9, cost_fn="lost")
    later = (table["truth"] * table["lost"])[200:].mean()
    assert report.decision.expected["cost"].baseline == pytest.approx(later)
