"""Histories and counts of steps that do not fit the times, and those that only seem not to."""

import numpy as np
import pandas as pd
import pytest
from support import assert_same

import howgood

pytestmark = pytest.mark.usefixtures("one_thread")


def series(freq, count=80, start="2020-01-01", **options):
    truth = np.cumsum(np.random.default_rng(0).normal(size=count)) + 50
    times = pd.date_range(start, periods=count, freq=freq, **options)
    return pd.DataFrame({"ds": times, "y": truth, "yhat": truth + np.cos(np.arange(count))})


@pytest.mark.parametrize("known", [40, 80])
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    "tables",
    [
        (series("MS"), series("ME")),
        (series("QS"), series("QE")),
        (series("YS"), series("YE")),
        (series("W-MON"), series("W-SUN")),
        (series("D"), series("D", start="2020-01-01 23:59:59")),
        (series("h"), series("h", start="2020-01-01 00:30")),
    ],
)
def test_a_history_that_dates_its_periods_otherwise(tables, way, known):
    table, history = tables[::way]
    with pytest.raises(howgood.InputError, match="out of step"):
        howgood.evaluate(table[40:], history=history[:known], horizon=1)


@pytest.mark.parametrize("zone", [None, "Europe/Berlin", "America/New_York", "Pacific/Auckland"])
@pytest.mark.parametrize("freq", ["MS", "ME", "BMS", "BME", "QE", "SMS", "W", "D", "B", "30D", "h"])
@pytest.mark.slow
def test_a_history_that_is_in_step(freq, zone):
    table = series(freq, 120, tz=zone)
    for start in (9, 40, 63, 68, 89, 96):
        found = howgood.evaluate(table[start:], history=table[:start], horizon=1).forecast
        wanted = table["y"].diff().abs()[start:].mean()
        assert found.baselines["last_value"] == pytest.approx(wanted)


def test_a_history_with_another_spacing_must_share_a_time():
    days = series("D", 400)
    weeks = days[203::7]
    with pytest.raises(howgood.InputError, match="1 week apart and the history's 1 day"):
        howgood.evaluate(weeks, history=days[:200], horizon=1)
    assert howgood.evaluate(weeks, history=days, horizon=7).forecast.step == "1 day"


@pytest.mark.parametrize(
    ("freq", "options", "fix"),
    [
        ("B", {"season": 5}, "--season 7"),
        ("B", {"horizon": 10}, "--horizon 14"),
        ("bh", {"season": 8}, "--season 24"),
    ],
)
def test_steps_that_count_only_open_times(freq, options, fix):
    with pytest.raises(howgood.InputError, match=fix):
        howgood.evaluate(series(freq), **options)
    assert howgood.evaluate(series(freq).assign(ds=range(80)), **options).task == "forecast"


@pytest.mark.parametrize("start", [20, 62])
def test_numbered_weeks_follow_the_calendar(start):
    """2020 has 53 weeks, and from 62 on the table's could be months."""
    dated = series("W-MON", 70, start="2019-11-04")
    numbered = dated.assign(ds=dated["ds"].dt.strftime("%G%V").astype(int))
    ours, theirs = (
        howgood.evaluate(each[start:], history=each[:start], season=52, horizon=1)
        for each in (numbered, dated)
    )
    assert_same(ours, theirs)
