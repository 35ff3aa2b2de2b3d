"""A new per-row loss needs its own definition, and no change to shared code."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import amount_rows, assert_same, loopback_cluster

import howgood
from howgood.engine.metric import Metric
from howgood.stats.estimators import MeanOf
from howgood.tasks.regression import residuals
from howgood.tasks.regression.summary import MEDIAN
from howgood.tasks.regression.task import Regression

SHORTFALL = Metric(
    name="shortfall", title="Mean shortfall", better="lower", bounds=(0, math.inf),
    question="How far too low is a prediction, on average?",
    formula="the mean of max(truth - prediction, 0)",
    example="Truths of 10 and 20 are predicted as 11 and 18: (0 + 2) / 2 = 1.",
    misleads="Predicting far too high scores 0.",
    estimator=MeanOf(lambda rows: np.maximum(rows.truth - rows.prediction, 0), MEDIAN),
)  # fmt: skip

ROWS = 600
RNG = np.random.default_rng(1)
TABLE = amount_rows(ROWS) | {
    "w": RNG.lognormal(size=ROWS),
    "shop": RNG.integers(0, 80, ROWS),
    "zone": RNG.choice(["east", "west"], ROWS),
}
TABLE["rival"] = TABLE["prediction"] + RNG.normal(-1, 2, ROWS)
DESIGNS = [{}, {"weight": "w"}, {"group": "shop"}, {"weight": "w", "group": "shop"}]


@pytest.fixture(autouse=True)
def defined(monkeypatch):
    monkeypatch.setitem(Regression.metrics, "shortfall", SHORTFALL)


def as_mae(table):
    """Rows whose absolute errors are these rows' shortfalls."""
    raised = {k: np.minimum(table[k], table["truth"]) for k in ("prediction", "rival")}
    return table | raised


def figures(estimate):
    return pytest.approx((estimate.value, estimate.low, estimate.high), rel=1e-12)


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_its_interval_and_segments_are_those_of_the_same_losses_as_mae(design, monkeypatch):
    # The two tables have the same losses, but the signs of their residuals differ.
    monkeypatch.setattr(residuals, "is_lopsided", lambda data, mean: True)
    ours, theirs = (howgood.evaluate(t, by="zone", **design) for t in (TABLE, as_mae(TABLE)))
    parts = zip(*([r, *r.slices["zone"].values()] for r in (ours, theirs)), strict=True)
    for mine, reference in parts:
        found, wanted = mine.metrics["shortfall"], reference.metrics["mae"]
        assert (found.value, found.low, found.high) == figures(wanted)
        assert found.low < found.value < found.high
        assert found.method == wanted.method


def test_its_value_and_baseline_are_weighted_means():
    truth, weight = TABLE["truth"], TABLE["w"]
    found = howgood.evaluate(TABLE, weight="w").metrics["shortfall"]
    median = np.quantile(truth, 0.5, weights=weight, method="inverted_cdf")
    for figure, predicted in [(found.value, TABLE["prediction"]), (found.baseline, median)]:
        assert figure == pytest.approx(np.average((truth - predicted).clip(0), weights=weight))


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_it_compares_models(design):
    ours, theirs = (
        howgood.compare(table, prediction=["prediction", "rival"], lead=lead, **design)
        for table, lead in [(TABLE, "shortfall"), (as_mae(TABLE), "mae")]
    )
    found, wanted = ours.pairs[0].metrics["shortfall"], theirs.pairs[0].metrics["mae"]
    assert (found.value, found.low, found.high) == figures(wanted)
    assert found.p_value == pytest.approx(wanted.p_value)
    assert found.winner == ours.verdict.winner == "prediction"


def test_it_leads_gates_and_shows():
    rules = ["shortfall<baseline", "shortfall<=0.5", "shortfall<=1.4"]
    report = howgood.evaluate(TABLE, lead="shortfall", require=rules)
    assert [each.status for each in report.requirements] == ["passed", "failed", "inconclusive"]
    assert "beats always predicting the median: its mean shortfall is" in report.verdict.text
    for form in (report.to_text(), report.to_markdown(), report.to_html()):
        assert "Mean shortfall" in form
    assert "max(truth - prediction, 0)" in howgood.explain("shortfall")


@pytest.mark.slow
def test_workers_that_never_saw_its_definition_measure_it(tmp_path):
    for part, rows in enumerate(np.array_split(np.arange(ROWS), 3)):
        some = pa.table({name: values[rows] for name, values in TABLE.items()})
        pq.write_table(some, tmp_path / f"part-{part}.parquet")
    options = {"prediction": ["prediction", "rival"], "by": "zone", **DESIGNS[-1]}
    with loopback_cluster() as client:
        spread_out = howgood.compare(tmp_path, scheduler=client, **options)
    assert spread_out.models["rival"].slices["zone"]["east"].metrics["shortfall"].low
    assert_same(spread_out, howgood.compare(tmp_path, **options))


def test_under_validate_its_baseline_is_fitted_on_the_training_rows():
    train, test = ({"x": np.arange(41.0) % 7, "truth": np.arange(41) + low} for low in (0.5, 10.5))
    found = howgood.validate(test, train=train).metrics["shortfall"]
    assert found.baseline == pytest.approx((test["truth"] - 20.5).clip(0).mean())
