"""`validate` on series: a rolling origin, and the naive baselines."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

import howgood

pytestmark = pytest.mark.usefixtures("one_thread")


class Recording(DummyRegressor):
    """Notes how many steps lie between its training rows and any later ones."""

    gaps: ClassVar[list] = []

    def fit(self, X, y):
        self.last_ = X["step"].max()
        return super().fit(X, y)

    def predict(self, X):
        if X["step"].min() > self.last_:
            self.gaps.append(X["step"].min() - self.last_)
        return super().predict(X)


def sales(freq="MS", steps=72):
    rng, times = np.random.default_rng(0), pd.date_range("2019-01-01", periods=steps, freq=freq)
    season = 20 * np.sin(np.arange(steps) * np.pi / 6)
    shops = (
        pd.DataFrame({"shop": name, "date": times, "step": range(steps), "truth": truth})
        for name, level in (("a", 100), ("b", 900), ("c", 4000))
        if len(truth := level + season + np.cumsum(rng.normal(size=steps)))
    )
    return pd.concat(shops, ignore_index=True)


@pytest.mark.parametrize("freq", ["MS", "ME", "D"])
@pytest.mark.parametrize("horizon", [1, 4])
def test_each_fold_knows_only_what_its_horizon_allows(freq, horizon):
    Recording.gaps.clear()
    table = sales(freq)
    report = howgood.validate(table, model=Recording(), series="shop", horizon=horizon)
    assert Recording.gaps == [horizon] * 5
    changes = table.groupby("shop")["truth"].diff(horizon).abs()
    assert report.forecast.baselines["last_value"] == pytest.approx(
        changes[table["step"] >= 12].mean()
    )
    assert report.metrics["mae"].baseline == report.forecast.baselines[report.forecast.baseline]


def test_cutoffs_are_respected():
    Recording.gaps.clear()
    table = sales("D")
    table["cutoff"] = table["date"] - pd.Timedelta(days=3)
    howgood.validate(table, model=Recording(), series="shop")
    assert Recording.gaps == [3] * 5


def test_a_time_is_found_only_for_series():
    table = sales()
    one = howgood.validate(table.query("shop == 'a'"))
    assert (one.task, "date" in one.validation.features) == ("forecast", True)
    assert "in the order of 'date'" in one.validation.scheme
    for report in (howgood.validate(table), howgood.validate(table[:72], task="regression")):
        assert (report.task, "shuffled" in report.validation.scheme) == ("regression", True)


def test_a_lag_is_no_leak_but_the_truth_is():
    table = sales()
    table["lag"] = table.groupby("shop")["truth"].shift(12)
    options = {"series": "shop", "horizon": 3, "season": 12}
    checks = howgood.validate(table.dropna(), **options).checks
    assert checks["target-leak"].status == checks["group-leak"].status == "passed"
    leaky = howgood.validate(table.dropna().assign(tax=table["truth"] / 5), **options)
    assert leaky.verdict.level == "untrustworthy"


def test_a_training_table_is_the_history():
    table = sales()
    train, test = table[table["step"] < 48], table[table["step"] >= 48]
    report = howgood.validate(test, train=train, series="shop", season=12)
    assert report.forecast.naive["last_season"].rows == report.rows.used == 72


@pytest.mark.parametrize(("lag", "status"), [(1, "failed"), (3, "failed"), (4, "passed")])
def test_a_lag_shorter_than_the_horizon_is_a_leak(lag, status):
    table = sales()
    table["earlier"] = table.groupby("shop")["truth"].shift(lag)
    report = howgood.validate(
        table.dropna().sample(frac=1, random_state=0), series="shop", horizon=4
    )
    assert report.checks["time-leak"].status == status
    assert (report.verdict.level == "untrustworthy") == (status == "failed")
