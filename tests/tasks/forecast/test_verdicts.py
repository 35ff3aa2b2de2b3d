"""Which naive forecast is the one to beat, and when a gain over it is doubted."""

import numpy as np
import pandas as pd
import pytest
from render.samples import lagging, sample, shops
from support import differences

import howgood
from howgood.data import blocks
from howgood.stats import moments
from howgood.tasks.forecast import parts, summary

pytestmark = pytest.mark.usefixtures("one_thread")


def months(count=96, seed=0, series=1):
    """A strong season, with noise."""
    rng, dates = np.random.default_rng(seed), pd.date_range("2010-01-01", periods=count, freq="MS")
    usual = np.tile(100 + 30 * np.sin(np.arange(count) * np.pi / 6), series)
    table = {"unique_id": np.arange(series).repeat(count), "ds": np.tile(dates, series)}
    return pd.DataFrame(table | {"y": usual + rng.normal(0, 2, len(usual)), "yhat": usual})


def walks(seed, *, cutoffs=40, steps=8, every=1, series=1, shared=0.0):
    """A model that misses as far above as the last value does below."""
    rng, times = np.random.default_rng(seed), (cutoffs - 1) * every + steps + 1
    moves = shared**0.5 * rng.normal(size=times) + (1 - shared) ** 0.5 * rng.normal(
        size=(series, times)
    )
    truth = np.cumsum(0.3 + moves, axis=1)
    grid = np.meshgrid(
        range(series), every * np.arange(cutoffs), range(1, steps + 1), indexing="ij"
    )
    which, cutoff, ahead = (each.ravel() for each in grid)
    table = {"unique_id": which, "ds": cutoff + ahead, "cutoff": cutoff}
    table |= {"y": truth[which, cutoff + ahead], "model": truth[which, cutoff] + 0.6 * ahead}
    return table, {"unique_id": np.arange(series), "ds": np.zeros(series), "y": truth[:, 0]}


def test_a_lagging_forecast_is_judged_by_its_horizon():
    unknown = howgood.evaluate(lagging(), require="mae<baseline")
    assert (unknown.verdict.level, unknown.requirements[0].status) == ("inconclusive",) * 2
    for name in ("last_value", "mean"):
        assert f"({unknown.forecast.baselines[name]:.3g})" in unknown.verdict.text
    assert "--horizon" in unknown.verdict.text
    assert howgood.evaluate(lagging(), accept="unknown-horizon").verdict.level == "no_better"
    assert howgood.evaluate(lagging(), horizon=1).verdict.level == "no_better"
    assert howgood.evaluate(lagging(), horizon=20).verdict.level == "beats_baseline"
    assert howgood.evaluate(lagging() | {"predicted": np.zeros(400)}).verdict.level == "no_better"


def test_the_verdict_names_the_one_to_beat():
    report = howgood.evaluate(months(), season=12, horizon=1)
    assert "% smaller than repeating last year's month." in report.verdict.text
    assert all("last year's month" in words for words in report.usual_baselines.values())
    far = howgood.evaluate(months(), season=12, horizon=13).verdict.text
    assert "repeating that month of the last known year" in far


def test_a_season_that_was_not_named_still_counts():
    table = months()
    assert howgood.evaluate(table, horizon=1).verdict.level == "beats_baseline"
    table["yhat"] = table["y"].shift(24)
    report = howgood.evaluate(table, horizon=1, require="mae<baseline")
    assert (report.verdict.level, report.requirements[0].status) == ("inconclusive",) * 2
    assert "--season 12" in report.verdict.text
    assert report.forecast.baselines["last_season"] is None
    assert howgood.evaluate(table, horizon=1, season=1).verdict.level == "beats_baseline"


def test_a_stale_truth_is_no_last_value():
    """The model knew the times between the windows, so the table's last truth would flatter it."""
    table, _ = walks(0, cutoffs=30, steps=2, every=20)
    report = howgood.evaluate(table)
    assert (report.forecast.baselines["last_value"], report.verdict.level) == (None, "inconclusive")
    assert "--history" in report.verdict.text


def test_the_lead_picks_the_baseline():
    """Rare leaps cost the last value twice, which only squares punish."""
    levels = np.arange(400) // 50 % 2 * 4 + 1.0
    table = {"ds": range(400), "y": (np.arange(400) % 20 == 5) * 15 + levels, "yhat": levels}
    by_lead = {x: howgood.evaluate(table, horizon=1, lead=x) for x in ("mae", "rmse")}
    assert [each.forecast.baseline for each in by_lead.values()] == ["last_value", "mean"]
    for each in by_lead.values():
        assert each.metrics["mae"].baseline == pytest.approx(
            each.forecast.baselines[each.forecast.baseline]
        )


def test_naive_forecasts_are_compared_on_the_rows_that_both_have():
    """The first year is calm, and only the last value has it."""
    rng = np.random.default_rng(0)
    wild = 10 * np.tile([1.0, -1.0], 6) + rng.normal(size=12)
    table = {"ds": range(24), "y": np.r_[np.zeros(12), wild], "yhat": np.zeros(24) + 0.5}
    found = howgood.evaluate(table, horizon=1, season=12).forecast
    assert found.baselines["mean"] < found.baselines["last_season"]
    assert found.baseline == "last_season"


def test_each_metric_of_the_baseline_is_that_of_the_naive_forecast_as_a_model():
    table = months()
    table["last year"] = table["y"].shift(12)
    report = howgood.evaluate(table[12:], history=table[:12], season=12, horizon=1)
    naive = howgood.evaluate(table[12:], prediction="last year", task="regression")
    for name, estimate in naive.metrics.items():
        assert report.metrics[name].baseline == pytest.approx(estimate.value), name


def test_series_that_are_large_flat_or_short_are_named():
    report = sample("long series")
    found, names = report.forecast.series, [each[:60] for each in report.forecast.too_short.names]
    assert "A large series carries the total: 1 of 3" in report.verdict.text
    assert (found.count, found.judged, found.unjudged.count, len(names)) == (4, 3, 1, 4)
    table = months(series=3)
    table.loc[table["unique_id"] == 1, "y"] = 7.0
    table = table[(table["unique_id"] < 2) | (table["ds"] > "2016")]
    early = table["ds"] < "2013"
    report = howgood.evaluate(table[~early], history=table[early], horizon=1)
    alone = howgood.evaluate(table[~early].query("unique_id == 0"), history=table[early], horizon=1)
    assert report.metrics["mase"].value == pytest.approx(alone.metrics["mase"].value)
    assert (
        "no two values in a row ('2') and 1 series with no change ('1')"
        in report.metrics["mase"].reason
    )


def test_the_step_at_which_the_gain_ends():
    table, history = walks(0, cutoffs=300, steps=6)
    ahead = table["ds"] - table["cutoff"]
    last = table["model"] - 0.6 * ahead
    table["model"] = np.where(ahead <= 3, (last + table["y"]) / 2, last - 1)
    report = howgood.evaluate(table, history=history)
    assert report.forecast.stops_at == 4
    assert "From 4 steps ahead it no longer clearly beats the baseline." in report.verdict.text


@pytest.mark.parametrize("kind", [{}, {"cutoffs": 6, "every": 8, "series": 12, "shared": 0.5}])
@pytest.mark.slow
def test_a_model_as_good_as_naive_seldom_beats_it(kind):
    runs = (walks(seed, **kind) for seed in range(60))
    found = [howgood.evaluate(table, history=history, metrics="mae") for table, history in runs]
    assert sum(each.verdict.level == "beats_baseline" for each in found) <= 4


def test_from_one_cutoff_only_series_that_move_apart_can_show_a_gain():
    def level(series, lean):
        table, history = walks(1, cutoffs=1, series=series)
        table["model"] = table["y"] + np.random.default_rng(0).normal(lean, 0.3, len(table["y"]))
        report = howgood.evaluate(table, history=history)
        return report.verdict.level, report.checks["few-cutoffs"].status, report.rows.groups

    assert level(40, 0.0) == ("beats_baseline", "passed", 40)
    assert level(40, 0.3) == level(1, 0.0) == ("inconclusive", "failed", None)


def test_chance_is_not_taken_for_the_end_of_the_gain():
    """The model is as good at every step, and each step alone is barely clear."""

    def stops_at(seed):
        truth = np.random.default_rng(seed).normal(size=400)
        cutoff, ahead = (x.ravel() for x in np.meshgrid(range(50, 380, 14), range(1, 15)))
        table = {"ds": cutoff + ahead, "cutoff": cutoff, "y": truth[cutoff + ahead]}
        table["model"] = 0.2 * table["y"]
        return howgood.evaluate(table, history={"ds": range(400), "y": truth}, lead="rmse")

    assert sum(stops_at(seed).forecast.stops_at is not None for seed in range(30)) <= 2


def test_new_series_cannot_hide_from_the_verdict():
    table = months(series=8)
    new = table["unique_id"] > 0
    table.loc[new, "yhat"] *= 2
    table = table[~new | (table["ds"] >= "2017-07")]
    report = howgood.evaluate(table, horizon=6, season=12, require="mae<baseline")
    assert (report.verdict.level, report.requirements[0].status) == ("inconclusive",) * 2
    assert "in the 48 rows for which no truth was known yet" in report.verdict.text
    matched = report.forecast.naive["last_season"].model_mae
    assert f"is {matched:.3g} on the rows with a baseline" in report.requirements[0].message


def test_forecasting_no_sales_is_no_skill():
    sales = np.random.default_rng(0).poisson(0.2, 600)
    table = {"ds": range(600), "y": sales, "yhat": np.zeros(600)}
    report = howgood.evaluate(table, horizon=1, lead="mae")
    assert report.metrics["mae"].gain.low > 0
    assert report.verdict.level == "inconclusive"
    assert "as a forecast of 0 does" in report.verdict.text


def test_a_model_that_is_its_baseline_gains_exactly_nothing():
    table = months()
    table["yhat"] = table["y"].expanding().mean().shift(6)
    gain = howgood.evaluate(table[6:], history=table[:6], horizon=6).metrics["mae"].gain
    assert (gain.low, gain.high) == (0, 0)


@pytest.mark.parametrize("seed", range(6))
def test_the_squared_errors_agree_on_whether_a_gain_is_clear(seed):
    table, history = walks(seed, cutoffs=60, steps=2)
    table["model"] += 0.1 * seed * (table["y"] - table["model"])
    found = howgood.evaluate(table, history=history).metrics
    shares = [found[x].gain.low / found[x].gain.value for x in ("mse", "rmse", "r2")]
    assert shares == pytest.approx([shares[0]] * 3)


def test_series_of_very_different_sizes_are_not_too_good():
    table = months(series=3)
    table[["y", "yhat"]] += table[["unique_id"]].to_numpy() * 1e6
    assert howgood.evaluate(table).checks["too-good"].status == "passed"
    assert howgood.evaluate(table.assign(yhat=table["y"])).checks["too-good"].status == "failed"


def test_without_misses_a_report_holds_no_row():
    assert howgood.evaluate(months(), misses=0).forecast.traces == ()


def test_the_short_cuts_for_many_rows_change_no_value_and_little_else(monkeypatch):
    table = pd.DataFrame(shops([f"item {i}" for i in range(30)], cutoffs=40)).query(
        "unique_id != 'item 0'"
    )
    plain = howgood.evaluate(table).to_dict()
    monkeypatch.setattr(summary, "_MANY_ROWS", 0)
    monkeypatch.setattr(blocks, "_MANY_ROWS", 64)
    assert not [*differences(howgood.evaluate(table).to_dict(), plain, 1e-9)]
    monkeypatch.setattr(parts, "_MANY_SERIES", 0)
    monkeypatch.setattr(moments, "_ROWS_WITHOUT_SKEW", 0)
    monkeypatch.setattr(moments, "_EVEN", 1)
    quick = howgood.evaluate(table).to_dict()

    def estimates(report):
        each = (*report["forecast"]["horizons"], *report["periods"])
        return [(0, x) for x in report["metrics"].values()] + [
            (x["rows"], x["estimate"]) for x in each
        ]

    for (rows, ours), (count, theirs) in zip(estimates(quick), estimates(plain), strict=True):
        assert (rows, ours["value"], ours["baseline"]) == pytest.approx(
            (count, theirs["value"], theirs["baseline"])
        )
        if theirs["gain"] and theirs["gain"]["low"] is not None:
            widths = [each["gain"]["high"] - each["gain"]["low"] for each in (ours, theirs)]
            assert 0.5 < widths[0] / widths[1] < 2
