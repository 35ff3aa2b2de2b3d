"""Which tables are forecasts, how their columns are found, and what is refused."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import amount_rows, assert_same, binary_rows, series_rows

import howgood

pytestmark = pytest.mark.usefixtures("one_thread")

# The headers and first rows of statsforecast 2.1.1 and Prophet 1.6.0, as pandas saves them.
STATSFORECAST = """\
,unique_id,ds,cutoff,y,AutoETS,AutoETS-lo-95,AutoETS-lo-80,AutoETS-hi-80,AutoETS-hi-95,Naive,\
Naive-lo-80,Naive-hi-80
0,s0,2018-07-31,2018-06-30,41,42,31,35,49,53,57,48,65
1,s0,2018-08-31,2018-06-30,46,37,25,29,44,48,57,45,68
2,s0,2018-08-31,2018-07-31,46,44,33,37,51,55,41,33,49
3,s0,2018-09-30,2018-07-31,52,50,39,43,57,61,41,29,53
"""
PROPHET = """\
,ds,yhat,yhat_lower,yhat_upper,y,cutoff
0,2017-01-01,45.9,42.1,49.7,43.4,2016-12-22
1,2017-02-01,50.2,46.3,54.0,47.1,2016-12-22
2,2017-03-01,53.0,48.9,56.9,55.7,2016-12-22
3,2017-02-01,49.0,46.3,54.0,47.1,2017-01-31
4,2017-03-01,54.0,48.9,56.9,55.7,2017-01-31
"""
DAILY = pd.DataFrame(series_rows(60, decimals=2))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="rows.csv"):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def refusal(*data, run=howgood.evaluate, **options):
    with pytest.raises(howgood.InputError) as raised:
        run(*data, **options)
    return str(raised.value)


def test_statsforecast_as_saved(saved):
    path = saved(STATSFORECAST)
    report = howgood.evaluate(path, prediction="AutoETS")
    assert (report.task, report.forecast.horizon) == ("forecast", (1, 2))
    assert report.quantiles.levels == (0.025, 0.1, 0.9, 0.975)
    assert report.forecast.baselines["last_value"] == (5 + 11) / 2
    assert "'AutoETS' and 'Naive' could each be the prediction" in refusal(path)
    both = howgood.compare(path)
    assert [each.quantiles.levels for each in both.models.values()] == [(0.1, 0.9)] * 2
    assert "'AutoETS-lo-95' and 'AutoETS-hi-95'" in both.source.notes[0]


def test_prophet_as_saved(saved):
    report = howgood.evaluate(saved(PROPHET))
    assert "pinball" not in report.metrics
    assert "--quantile 0.1=yhat_lower --quantile 0.9=yhat_upper" in report.source.notes[0]
    # On 31 January, February's value was not known, however near it was.
    assert report.forecast.baselines["last_value"] == pytest.approx((3.7 + 12.3) / 2)
    assert [each.rows for each in report.forecast.horizons] == [1, 1, 1]


def test_a_feature_is_never_taken_for_a_model():
    table = {"unique_id": [1] * 5, "ds": range(5), "y": [1.5, 2, 4, 3, 5], "price": [9.5] * 5}
    assert "No column has a usual name for predictions" in refusal(table)


@pytest.mark.parametrize(
    ("changed", "task", "note"),
    [
        ({}, "forecast", ""),
        ({"date": DAILY["date"].dt.strftime("%d/%m/%Y")}, "forecast", "%d/%m/%Y"),
        ({"date": DAILY["date"].dt.strftime("%Y%m%d").astype(int)}, "forecast", ""),
        ({"date": pd.bdate_range("2024-01-01", periods=60)}, "forecast", ""),
        ({"month": DAILY["date"].dt.month}, "forecast", ""),
        ({"unique_id": range(60)}, "forecast", ""),
        ({"cutoff": 0.5}, "forecast", ""),
        ({"date": DAILY["date"][0] + pd.to_timedelta(DAILY.index**2, "D")}, "regression", ""),
        ({"date": DAILY["date"][DAILY.index // 3].to_numpy()}, "regression", "--series"),
        ({"date": range(60)}, "regression", "plain numbers"),
        ({"date": DAILY["date"].where(DAILY.index > 0)}, "regression", "missing in 1 row"),
        ({"date": ["soon", *DAILY["date"][1:]]}, "regression", "not used as the time"),
        ({"day": DAILY["date"]}, "regression", "could each be the time"),
    ],
    ids=str,
)
def test_what_is_a_forecast(saved, changed, task, note):
    report = howgood.evaluate(saved(DAILY.assign(**changed)))
    assert report.task == task
    assert note in " ".join(report.source.notes)
    assert "series" not in report.source.columns


def test_a_regression_if_asked():
    asked = howgood.evaluate(DAILY, task="regression")
    assert_same(asked, howgood.evaluate(DAILY.drop(columns="date")))
    assert "--season is for forecasts" in refusal(DAILY, task="regression", season=7)


def test_classes_never_get_a_time(saved):
    rows = pd.DataFrame(binary_rows(60)).rename(columns={"score": "prediction"})
    for table in (rows, rows.round()):
        dated = table.assign(date=DAILY["date"], unique_id=1)
        assert_same(howgood.evaluate(saved(dated)), howgood.evaluate(table))


def test_amounts_that_start_like_classes_get_their_time(saved):
    table = pd.DataFrame(series_rows(400))
    table.loc[:300, ["truth", "prediction"]] = 0
    assert howgood.evaluate(saved(table)).task == howgood.evaluate(table).task == "forecast"


def test_whole_numbers_are_amounts_in_a_forecast():
    counts = DAILY.assign(truth=DAILY.index % 3, prediction=1)
    assert howgood.evaluate(counts, horizon=1).forecast.baselines["last_value"] == 78 / 59


@pytest.mark.parametrize(
    "names", [lambda x: x, lambda x: x.astype("category"), lambda x: x.str.upper() + " "]
)
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.from_pandas])
def test_series_match_however_they_are_held(names, frame):
    table = pd.concat([DAILY.assign(shop="NA"), DAILY.assign(shop="eu", truth=-DAILY["truth"])])
    earlier, later = table[table.index < 20], table[table.index >= 20]
    options = {"series": "shop", "horizon": 2}
    history = frame(earlier.assign(shop=names(earlier["shop"]))[::-1])
    report = howgood.evaluate(frame(later), history=history, **options)
    assert_same(report, howgood.evaluate(later, history=earlier, **options), but=["misses"])
    assert [each.name for each in report.forecast.series.ranked] == ["eu", "NA"]
    assert report.forecast.naive["last_value"].rows == 80


def test_rows_before_the_first_forecast_are_history():
    table = DAILY.assign(prediction=DAILY["prediction"].where(DAILY.index >= 30))
    report = howgood.evaluate(table, horizon=1)
    assert (report.unscored, report.rows.left_out) == (None, 30)
    apart = howgood.evaluate(table[30:], history=table[:30], horizon=1)
    assert_same(report, apart, but=["rows", "misses"])
    table.loc[40, "prediction"] = np.nan
    assert howgood.evaluate(table, horizon=1).unscored.rows == 1


def test_a_report_is_never_saved_over_its_history(saved):
    history = saved(DAILY[:30].to_json(orient="records", date_format="iso"), "history.json")
    assert "history.json" in refusal(DAILY[30:], history=history, output=history)
    assert "history.json" in refusal(history, run=howgood.evaluate(DAILY, history=history).save)


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (
            "1,5,4,,\n2,6,5,,\n2,6,7,,\n3,7,6,,",
            {"season": 2},
            "forecasts of 2, at line 3 and line 4",
        ),
        ("1,5,4,,\n2,6,5,,\n2,6,7,,\n3,7,6,,", {"horizon": 1}, "with --cutoff"),
        ("1,5,4,0,\n2,6,5,0,\n2,6,7,0,", {"cutoff": "c"}, "they were made as far ahead"),
        ("1,5,4,0,\n2,6,5,0,\n2,9,7,1,", {"cutoff": "c"}, "is 6 at line 3, but 9 at line 4"),
        ("1,5,4,0,\n2,6,5,3,", {"cutoff": "c"}, "'c' has 3 at line 3, which is after"),
        ("1,5,4,0,\n2,6,5,2,", {"cutoff": "c"}, "the same as that row's time"),
        ("1,5,4,0,\n2,6,5,,", {"cutoff": "c"}, "missing in 1 row (first: line 3)"),
        ("1,5,4,2024-01-01,\n2,6,5,2024-01-01,", {"cutoff": "c"}, "plain numbers, but 'c' dates"),
        ("1,5,4,0,\n2,6,5,0,", {"cutoff": "c", "horizon": 1}, "up to 2 steps of 1 ahead"),
        ("1,5,4,0,1\n2,6,5,0,1", {"cutoff": "c", "horizon": "h"}, "line 3 was forecast 2 steps"),
        ("1,5,4,,1\n2,6,5,,0", {"horizon": "h"}, "has 0 at line 3"),
        ("1,5,4,,1\n2,6,5,,1.5", {"horizon": "h"}, "has 1.5 at line 3"),
        ("1,5,4,,1\n2,6,5,,1", {"horizon": 0}, "--horizon cannot be 0"),
        ("1,5,4,,1\n2,6,5,,1", {"season": "yearly"}, "--season cannot be 'yearly'"),
        ("1,5,4,,1\n2,6,5,,1", {"season": 2, "count": "h"}, "cannot have a --count"),
        ("1,5,4,a,\n2,6,5,,", {"series": "c"}, "missing in 1 row (first: line 3)"),
        ("1,5,4,,\n2,6,5,,", {"history": {"ds": [0, 1], "y": [1, 8]}}, "history disagrees"),
        ("1,5,4,,\n2,6,5,,", {"history": {"ds": [0, 0], "y": [1, 8]}}, "1 of the history"),
        ("1,5,4,,\n2,6,5,,", {"history": {"ds": ["2024-01-01"], "y": [1]}}, "history's are dates"),
        ("1,5,4,,\n2,6,5,,", {"history": {"ds": [0], "sales": [1]}}, "In the history: There is no"),
        (
            "1,5,4,a,\n2,6,5,a,",
            {"series": "c", "history": {"ds": [0], "y": [1], "c": ["b"]}},
            "none of the series",
        ),
    ],
)
def test_refusals(saved, rows, options, words):
    assert words in refusal(saved(f"ds,y,yhat,c,h\n{rows}\n"), **options)


def test_a_forecast_needs_a_time():
    assert "--time" in refusal(amount_rows(20), horizon=1)


def test_an_hour_that_the_clocks_repeat_is_not_taken_for_a_regression():
    hours = pd.date_range("2024-10-20", periods=300, freq="h", tz="Europe/Berlin")
    table = pd.DataFrame(series_rows(300))
    assert howgood.evaluate(table.assign(date=hours)).forecast.step == "1 hour"
    assert "If the clocks went back" in refusal(table.assign(date=hours.tz_localize(None)))


def test_a_truth_in_single_precision_agrees():
    single = DAILY.assign(truth=DAILY["truth"].astype(np.float32))
    assert howgood.evaluate(single, history=DAILY).task == "forecast"
