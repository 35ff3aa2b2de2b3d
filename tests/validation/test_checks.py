"""Each check on a planted fault, and on clean data."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import howgood
from howgood.validation.leakage.checks import CODES
from howgood.validation.leakage.inflation import _errors, _Links

pytestmark = pytest.mark.usefixtures("one_thread")

SHUFFLED = KFold(5, shuffle=True, random_state=0)
MEMORY = KNeighborsClassifier(1)


def failed(report):
    return {code for code in CODES if report.checks[code].status == "failed"}


def assert_voided_by(report, code, column=""):
    assert report.verdict.level == "untrustworthy"
    assert report.checks[code].voids
    assert report.checks[code].finding in report.verdict.text
    assert column in report.checks[code].finding


def test_repeating_rows_inflates_neither_the_score_nor_its_certainty(customers):
    once = customers()
    thrice = pd.concat([once] * 3, ignore_index=True).assign(row_id=range(900))
    plain = howgood.validate(once, model=MEMORY).metrics["roc_auc"]
    report = howgood.validate(thrice, model=MEMORY, ignore="row_id")
    found = report.metrics["roc_auc"]
    assert found.value < plain.high
    assert found.high - found.low == pytest.approx(plain.high - plain.low, rel=0.2)
    assert failed(report) <= {"overfit"}


def test_a_row_number_does_not_hide_copies(customers):
    thrice = pd.concat([customers(150)] * 3, ignore_index=True).assign(n=range(450))
    assert howgood.validate(thrice, model="trees").metrics["roc_auc"].value < 0.82


def test_copies_across_the_split_void_the_verdict(customers):
    thrice = pd.concat([customers()] * 3, ignore_index=True)
    report = howgood.validate(thrice, model=MEMORY, folds=SHUFFLED)
    assert report.metrics["roc_auc"].value > 0.95
    assert_voided_by(report, "train-test-overlap")


def test_a_fitted_model_tested_on_its_training_rows_is_caught(customers):
    table = customers()
    model = DecisionTreeClassifier().fit(table[list("abcd")], table.truth)
    report = howgood.validate(table[:100], model=model, fitted=True, train=table)
    assert_voided_by(report, "train-test-overlap")


def test_natural_duplicates_are_no_leak():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"plan": rng.choice(list("abc"), 600), "new": rng.integers(0, 2, 600)})
    table["truth"] = rng.random(600) < np.where(table.plan == "a", 0.8, 0.2)
    report = howgood.validate(table)
    assert (failed(report), report.verdict.level) == (set(), "beats_baseline")
    assert report.rows.groups is None


def patients(name, as_text):
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(80), 5)
    table = pd.DataFrame(rng.normal(size=(80, 3))[who] + rng.normal(0, 0.05, (400, 3)))
    table.columns = list("abc")
    ids = [f"P{i}" for i in who] if as_text else who
    return table.assign(**{name: ids}, truth=rng.integers(0, 2, 80)[who])


@pytest.mark.parametrize(("name", "as_text"), [("patient_id", False), ("w", True), ("w", False)])
def test_patients_on_both_sides_are_caught_and_group_prevents_it(name, as_text):
    table = patients(name, as_text)
    report = howgood.validate(table, model=MEMORY, ignore=name)
    assert_voided_by(report, "group-leak", name)
    honest = howgood.validate(table, model=MEMORY, group=name)
    assert failed(honest) <= {"overfit"}
    assert honest.metrics["roc_auc"].low < 0.5


def test_an_id_that_repeats_without_effect_passes(customers):
    check = howgood.validate(customers().assign(shop_id=np.arange(300) % 50)).checks["group-leak"]
    assert check.status == "passed"
    assert "300 share their 'shop_id'" in check.message
    assert "the Brier score goes from" in check.message


def test_copies_that_a_model_cannot_exploit_pass(customers):
    report = howgood.validate(pd.concat([customers()] * 2, ignore_index=True), folds=SHUFFLED)
    assert report.checks["train-test-overlap"].status == "passed"
    assert "any inflation of the score is small" in report.checks["train-test-overlap"].message


def test_a_noisy_refit_neither_passes_nor_alarms(customers):
    table = customers(60, seed=7).assign(shop_id=np.arange(60) % 15)
    check = howgood.validate(table, model=DecisionTreeClassifier()).checks["group-leak"]
    assert check.status == "not_checked"
    assert "too noisy to tell" in check.message


def test_a_leak_that_cannot_be_measured_still_fails(customers):
    train, test = (customers(seed=seed).assign(shop_id=np.arange(300) % 50) for seed in (0, 1))
    model = FrozenEstimator(LogisticRegression().fit(train[list("abcd")], train.truth))
    report = howgood.validate(test, train=train, model=model, fitted=True, ignore="shop_id")
    check = report.checks["group-leak"]
    assert (check.status, check.voids) == ("failed", False)
    assert "so it is unknown" in check.finding


def test_a_streak_is_no_proof_of_harm():
    rows = np.arange(240)
    saved, ones = (rows < 20) * 1.0, np.ones(240)
    for links in (_Links(rows, rows // 20, None), _Links(rows, None, rows)):
        (by_row, _), (together, degrees) = _errors(saved, ones, ones, links, rows)
        assert saved.mean() > 4 * by_row
        assert (together, degrees) == pytest.approx((saved.mean(), 11))


def test_a_quantity_that_repeats_is_not_a_group():
    rng = np.random.default_rng(0)
    age = rng.integers(18, 80, 500)
    table = {"age": age, "x": rng.normal(size=500), "truth": np.sin(age / 6) + rng.random(500)}
    assert not failed(howgood.validate(table, model=DecisionTreeRegressor(min_samples_leaf=5)))


def test_a_shuffled_series_is_caught_and_time_prevents_it(series, command):
    series.assign(date=series.date.dt.strftime("%d/%m/%Y")).to_csv("s.csv", index=False)
    assert howgood.validate("s.csv", model="trees").checks["time-leak"].status == "passed"
    shuffled = howgood.validate("s.csv", model="trees", task="regression")
    assert shuffled.metrics["r2"].value > 0.98
    assert_voided_by(shuffled, "time-leak", "date")
    assert failed(shuffled) == {"time-leak"}
    ordered = howgood.validate("s.csv", time="date")
    assert ordered.metrics["r2"].value < 0
    assert ordered.checks["time-leak"].status == "passed"
    assert ordered.verdict.level != "beats_baseline"


def test_a_date_index_and_a_shuffling_splitter_are_seen(series):
    table, tree = series.assign(n=np.arange(400) ** 1.1), DecisionTreeRegressor()
    assert_voided_by(howgood.validate(table.set_index("date"), model=tree), "time-leak")
    report = howgood.validate(table, model=tree, time="date", folds=SHUFFLED)
    assert_voided_by(report, "time-leak")


def test_a_date_without_information_passes(customers):
    table = customers().assign(joined=pd.date_range("2020-01-01", periods=300))
    report = howgood.validate(table)
    assert (failed(report), report.verdict.level) == (set(), "beats_baseline")
    assert report.checks["time-leak"].status == "passed"
    assert not failed(howgood.validate(table, ignore="joined"))


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, rng: y + rng.normal(0, 0.1, len(y)),
        lambda y, rng: np.where(rng.random(len(y)) < 0.01, 1 - y, y),
        lambda y, rng: np.where(y, rng.choice(["price", "moved"], len(y)), None),
        lambda y, rng: np.where(y, rng.normal(size=len(y)), np.nan),
    ],
)
def test_a_feature_that_gives_the_class_away(customers, leak):
    table = customers()
    table["after"] = leak(table.truth.to_numpy(), np.random.default_rng(0))
    assert_voided_by(howgood.validate(table), "target-leak", "after")


def test_a_feature_that_gives_the_amount_away(customers):
    table = customers().assign(truth=lambda t: np.exp(t.a + t.b))
    assert_voided_by(howgood.validate(table.assign(taxed=table.truth * 1.2)), "target-leak")


def test_an_id_that_follows_the_outcome(customers):
    table = customers()
    nearly_sorted = table.truth + np.random.default_rng(0).normal(0, 0.35, 300)
    report = howgood.validate(table.assign(case_id=nearly_sorted.rank()))
    assert_voided_by(report, "target-leak", "case_id")


def test_yesterdays_value_is_no_leak_but_todays_is(series):
    lagged = series.assign(last=series.truth.shift()).dropna()
    assert not failed(howgood.validate(lagged, time="date"))
    assert_voided_by(howgood.validate(lagged.assign(now=lagged.truth), time="date"), "target-leak")


def test_overfitting_is_reported_and_does_not_void(customers):
    report = howgood.validate(customers(), model=DecisionTreeClassifier())
    assert failed(report) == {"overfit"}
    assert report.verdict.level != "untrustworthy"


def test_without_training_rows_the_checks_that_need_them_do_not_pass(customers):
    train = customers(seed=1)
    model = LogisticRegression().fit(train[list("abcd")], train.truth)
    report = howgood.validate(customers(), model=model, fitted=True)
    assert [c for c in CODES if report.checks[c].status != "not_checked"] == ["target-leak"]


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes", "digits"])
def test_no_false_alarm_on_scikit_learns_sets(name):
    report = howgood.validate(getattr(datasets, f"load_{name}")(as_frame=True).frame)
    assert {report.checks[code].status for code in CODES} == {"passed"}
    assert report.verdict.level == "beats_baseline"


@pytest.mark.parametrize("code", CODES)
def test_explain_knows_the_check(code):
    assert "Fails when" in howgood.explain(code)
