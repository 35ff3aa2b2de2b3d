"""Heavy-tailed residuals get wider bounds, or none."""

import numpy as np
import pytest

import howgood

RUNS = 400


def report_of(errors, **options):
    truth = np.linspace(40.5, 60.5, len(errors))
    return howgood.evaluate(truth=truth, prediction=truth + errors, **options)


@pytest.mark.parametrize(
    ("rows", "name", "least"), [(30, "mae", 0.9), (300, "mae", 0.93), (300, "rmse", 0.93)]
)
@pytest.mark.usefixtures("one_thread")
@pytest.mark.slow
def test_lognormal_errors_are_covered(rows, name, least):
    rng, true = np.random.default_rng(0), {"mae": np.exp(0.5), "rmse": np.e}[name]
    found = [report_of(rng.lognormal(size=rows), metrics=[name]).metrics[name] for _ in range(RUNS)]
    assert np.mean([x.high is not None and x.low <= true <= x.high for x in found]) >= least


@pytest.mark.usefixtures("one_thread")
def test_a_few_skewed_residuals_allow_for_a_large_one():
    rng, centre = np.random.default_rng(0), np.exp(0.5)
    true = np.sqrt(np.e**2 - np.e)
    found = [report_of(rng.lognormal(size=30) - centre, metrics=["rmse"]) for _ in range(200)]
    assert np.mean([(x.metrics["rmse"].high or np.inf) >= true for x in found]) >= 0.93


def test_a_tail_without_a_mean_gives_no_bound_and_the_reason():
    errors = 0.001 * (400 / np.arange(1, 401)) ** 1.3
    report = report_of(errors, lead="rmse", require=["rmse<=100", "rmse<=0.00001"])
    rmse, r2 = report.metrics["rmse"], report.metrics["r2"]
    assert (rmse.high, r2.low) == (None, None)
    assert rmse.low < rmse.value
    assert r2.value < r2.high
    assert "cannot bound" in rmse.reason
    assert "or more)" in report.verdict.text
    assert [each.status for each in report.requirements] == ["inconclusive", "failed"]
    assert "cannot bound" in report.to_html()
    assert (rmse.gain.low, report.verdict.level) == (None, "inconclusive")


def test_a_gain_is_bounded_where_the_baseline_shares_the_tail():
    truth = (400 / np.arange(1, 401)) ** 1.3
    report = howgood.evaluate(truth=truth, prediction=truth.mean() * 0.9 + truth * 0.1, lead="rmse")
    rmse = report.metrics["rmse"]
    assert rmse.high is None
    assert rmse.gain.low is not None


@pytest.mark.parametrize("noise", [0, 1e-3])
@pytest.mark.parametrize("spikes", [1, 8, 40])
def test_a_few_spikes_among_near_hits_are_bounded(noise, spikes):
    errors = np.random.default_rng(0).normal(0, noise, 1000)
    errors[:spikes] = np.linspace(8, 12, spikes)
    mae = report_of(errors).metrics["mae"]
    assert mae.value < mae.high < mae.value * (1 + 20 / spikes**0.75)


def test_a_count_is_a_repeated_row_in_the_tail_too():
    errors, counts = np.random.default_rng(0).lognormal(size=60), np.arange(60) % 4 + 1
    counted, repeated = (
        howgood.evaluate(truth=each, prediction=2 * each, count=n).metrics["rmse"]
        for each, n in ((errors, counts), (errors.repeat(counts), None))
    )
    assert counted.high == pytest.approx(repeated.high)
