import json
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    KFold,
    LeaveOneOut,
    RepeatedKFold,
    cross_val_predict,
    cross_validate,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.parallel import delayed

import howgood
from howgood import InputError

FEATURES = list("abcd")


def test_pooled_and_fold_figures_are_scikit_learns(customers):
    table, model, folds = customers(), LogisticRegression(), KFold(4)
    report = howgood.validate(table, model=model, folds=folds)
    given = model, table[FEATURES], table.truth
    scores = cross_val_predict(*given, cv=folds, method="predict_proba")[:, 1]
    each = cross_validate(*given, cv=folds, scoring="roc_auc", return_train_score=True)
    assert report.metrics["roc_auc"].value == pytest.approx(
        metrics.roc_auc_score(table.truth, scores)
    )
    assert [f.metrics["roc_auc"] for f in report.folds] == pytest.approx(each["test_score"])
    assert report.validation.train["roc_auc"] == pytest.approx(each["train_score"].mean())
    assert not hasattr(model, "coef_")


def test_baselines_come_from_training_rows(series, customers):
    folds, truth = KFold(4), series.truth
    report = howgood.validate(series[["x", "truth"]], folds=folds)
    for name, strategy, metric in [
        ("mae", "median", metrics.mean_absolute_error),
        ("rmse", "mean", metrics.root_mean_squared_error),
        ("r2", "mean", metrics.r2_score),
    ]:
        guesses = cross_val_predict(DummyRegressor(strategy=strategy), series, truth, cv=folds)
        assert report.metrics[name].baseline == pytest.approx(metric(truth, guesses))
    table = customers()
    rates = cross_val_predict(
        DummyClassifier(), table, table.truth, cv=folds, method="predict_proba"
    )
    found = howgood.validate(table, folds=folds).metrics["log_loss"].baseline
    assert found == pytest.approx(metrics.log_loss(table.truth, rates))


def test_leaving_one_out_does_not_make_the_majority_class_easy_to_beat(customers):
    table = customers(30).assign(truth=[0, 1] * 15)
    report = howgood.validate(table, model=LogisticRegression(), folds=LeaveOneOut())
    assert report.metrics["accuracy"].baseline == 0.5


def test_base_rates_that_differ_between_folds_are_not_skill():
    rng = np.random.default_rng(0)
    drifting = rng.random(600) < np.linspace(0.02, 0.98, 600)
    table = {"day": np.arange(600), "x": rng.normal(size=600), "truth": drifting}
    models = {"flat": DummyClassifier(), "linear": "linear"}
    both = howgood.validate(table, time="day", model=models)
    assert both.models["flat"].metrics["roc_auc"].value == pytest.approx(0.5)
    assert both.models["linear"].verdict.level != "beats_baseline"
    assert both.pairs[0].metrics["roc_auc"].p_value > 0.05
    assert any("mixes their scales" in note for note in both.notes)


def test_the_test_truth_has_no_say_in_the_cut(customers):
    train, test = customers(seed=1), customers()
    model = KNeighborsClassifier(15, weights="distance")  # perfect on its own training rows
    reports = [
        howgood.validate(rows, train=train, model=model, maximize="f1")
        for rows in (test, test.assign(truth=test.truth[::-1].to_numpy()))
    ]
    flagged = [report.decision.expected["recall"].baseline for report in reports]
    assert flagged[0] == pytest.approx(flagged[1])
    assert flagged[0] > 0.3
    assert reports[0].decision.expected["f1"].value <= reports[0].metrics["f1"].value
    assert reports[0].rows.read == reports[0].rows.used == 300


def test_costs_capacity_segments_and_gates_work(customers):
    table = customers().assign(plan=["x", "y"] * 150, loss=np.arange(300) % 9 + 1.0)
    report = howgood.validate(table, cost_fp=2, cost_fn="loss", by="plan", require="cost<baseline")
    assert report.validation.features == (*FEATURES, "plan")
    assert report.decision.expected_cost >= report.decision.cost
    assert set(report.slices["plan"]) == {"x", "y"}
    assert len(report.requirements) == 1
    assert howgood.validate(table, capacity=40).decision.flagged == 40


def test_counts_are_repeats_and_the_scale_of_weights_is_nothing(customers):
    table, counts = customers(120), np.arange(120) % 3 + 1
    repeated = howgood.validate(table.loc[table.index.repeat(counts)])
    assert howgood.validate(table.assign(n=counts), count="n").metrics == repeated.metrics
    light, heavy = (howgood.validate(table, weight=counts * k).metrics["brier"] for k in (1, 1000))
    assert (light.value, light.low) == pytest.approx((heavy.value, heavy.low))


def test_row_order_and_the_kind_of_table_change_nothing(customers):
    table = customers(150)
    expected = howgood.validate(table).metrics["log_loss"].value
    matrix = table[FEATURES].to_numpy()
    for report in (
        howgood.validate(table[::-1]),
        howgood.validate(pl.from_pandas(table)),
        howgood.validate(matrix, truth=table.truth.to_numpy()),
    ):
        assert report.metrics["log_loss"].value == pytest.approx(expected)


def test_a_models_own_threshold_and_raw_scores_are_used(customers):
    table = customers()
    eager = FixedThresholdClassifier(LogisticRegression(), threshold=0.1)
    assert howgood.validate(table, model=eager).metrics["recall"].value > 0.9
    margins = howgood.validate(table, model=LinearSVC()).metrics
    assert margins["roc_auc"].value > 0.7
    assert margins["log_loss"].value is None


def test_a_fitted_model_gets_the_columns_that_it_was_fitted_on(customers):
    train, test = customers(seed=1), customers()
    model = LogisticRegression().fit(train[["b", "a"]], train.truth)
    report = howgood.validate(test, model=model, fitted=True, train=train)
    scores = model.predict_proba(test[["b", "a"]])[:, 1]
    assert report.metrics["brier"].value == pytest.approx(
        metrics.brier_score_loss(test.truth, scores)
    )


def test_a_row_held_out_twice_counts_once(customers):
    report = howgood.validate(customers(), folds=RepeatedKFold(n_repeats=2, random_state=0))
    assert (len(report.folds), report.rows.used) == (10, 300)


def test_rows_without_a_truth_or_a_turn_are_counted(series):
    series.loc[5, "truth"] = np.nan
    report = howgood.validate(series, time="date", folds=3, gap=10)
    assert report.rows.left_out_by_cause == {"no truth": 1, "no turn in a test fold": 100}
    assert report.folds[0].train_rows == 90
    assert report.validation.features == ("x",)


def test_saved_predictions_give_the_same_figures(command):
    iris = load_iris(as_frame=True)
    iris.frame.assign(target=iris.target_names[iris.target]).to_csv("iris.csv", index=False)
    _, out, _ = command("validate iris.csv --predictions held.csv --output r.json --json")
    again = howgood.evaluate("held.csv").metrics
    for name in ("accuracy", "log_loss", "roc_auc_macro"):
        assert again[name].value == pytest.approx(json.loads(out)["metrics"][name]["value"])
    assert len(howgood.load("r.json").folds) == 5


def test_a_module_in_the_current_directory_is_found_and_compared(command, customers):
    customers().to_csv("in.csv", index=False)
    Path("my_guess.py").write_text("from sklearn.dummy import DummyClassifier as model\n")
    status, out, _ = command("validate in.csv --model linear --model my_guess:model --json")
    assert (status, json.loads(out)["verdict"]["winner"]) == (0, "linear")


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (
            {"truth": ["rare"] * 3 + ["a", "b"] * 20 + ["a"] * 7},
            "",
            ["'rare'", "3 rows", "--folds"],
        ),
        ({"t": ["2024-01-01"] * 23 + ["soon"] * 27}, "--time t", ["'t'", "line 25", "soon"]),
        ({"t": ["2024-01-01"] * 49 + ["2024-02-30"]}, "", ["'t'", "line 51", "2024-02-30"]),
        ({"plan": "basic"}, "--model sklearn.svm:SVC", ["failed to fit", "'plan' (text)"]),
        ({"g": [1, 2] * 25}, "--group g", ["'g'", "2 groups"]),
        ({"truth": np.arange(50) % 15}, "", ["--task"]),
        ({"a": [*np.arange(49) / 3, "?"]}, "", ["'a'", "line 51", "'?'", "--missing"]),
        ({"truth": 1}, "", ["only the class '1'"]),
        ({"a": np.inf}, "", ["'a'", "infinite"]),
        ({}, "--model nowhere:model", ["nowhere", "could not be loaded"]),
        ({}, "--model tree", ["Did you mean 'trees'"]),
        ({}, "--folds 3 --test-size 0.2", ["conflict"]),
        ({}, "--features a,truth", ["cannot be a feature"]),
        ({}, "--fitted", ["not fitted"]),
    ],
)
def test_bad_input_names_the_cause_and_writes_nothing(command, customers, change, options, words):
    customers(50).assign(**change).to_csv("in.csv", index=False)
    status, out, error = command(f"validate in.csv --output r.json --predictions p.csv {options}")
    assert (status, out) == (2, "")
    assert [word for word in words if word not in error] == []
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_late_error_leaves_no_partial_files(command, series):
    series[["x", "truth"]].to_csv("in.csv", index=False)
    assert command("validate in.csv --predictions p.csv --flagged f.csv")[0] == 2
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_misfits_are_refused(customers):
    table = customers()
    with pytest.raises(InputError, match="is a regressor"):
        howgood.validate(table, model=LinearRegression())
    with pytest.raises(InputError, match="indexes"):
        howgood.validate(table[FEATURES], truth=pd.Series(table.truth.to_numpy(), table.index + 1))


def test_importing_howgood_imports_nothing_heavy():
    code = "import sys, howgood.cli; print({'sklearn', 'pandas', 'scipy.stats'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_models_warnings_are_noted_but_not_one_that_threads_provoke():
    class Noisy(LinearRegression):
        def fit(self, X, y):
            warnings.warn("did not converge", stacklevel=1)
            function, args, kwargs = delayed(abs)(-1)
            function(*args, **kwargs)  # as when another thread has emptied the warning filters
            return super().fit(X, y)

    notes = howgood.validate(
        {"x": np.arange(50) % 7, "y_true": np.arange(50) / 3}, model=Noisy()
    ).notes
    assert [note for note in notes if "warning" in note] == [
        "Fitting gave a warning: did not converge"
    ]
