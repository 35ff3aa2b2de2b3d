"""Predicted quantiles, for a plain regression."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import d2_pinball_score, mean_pinball_loss
from support import amount_rows, assert_same

import howgood

pytestmark = pytest.mark.usefixtures("one_thread")
TABLE = pd.DataFrame(amount_rows(401)).assign(
    low=lambda x: x["prediction"] - 5.6,
    high=lambda x: x["prediction"] + 4.6,
    w=np.arange(401) % 3 + 1,
)
BAND = {0.1: "low", 0.9: "high"}


@pytest.mark.parametrize("weight", [None, "w"])
def test_against_scikit_learn(weight):
    found = howgood.evaluate(TABLE, quantile=BAND, weight=weight).metrics
    weights, truth = TABLE[weight] if weight else None, TABLE["truth"]
    losses, skills = (
        np.array([f(truth, TABLE[x], alpha=q, sample_weight=weights) for q, x in BAND.items()])
        for f in (mean_pinball_loss, d2_pinball_score)
    )
    assert found["pinball"].value == pytest.approx(losses.mean())
    assert found["pinball"].baseline == pytest.approx((losses / (1 - skills)).mean())
    inside = truth.between(TABLE["low"], TABLE["high"])
    assert found["coverage"].value == pytest.approx(np.average(inside, weights=weights))
    assert (found["coverage"].baseline, found["width"].value) == (0.8, pytest.approx(10.2))


def test_the_ways_to_name_them():
    wanted = howgood.evaluate(TABLE, quantile=BAND)
    assert_same(howgood.evaluate(TABLE, quantile=["90%=high", ".1=low"]), wanted)
    assert_same(howgood.evaluate(TABLE, quantile={x: TABLE[BAND[x]] for x in BAND}), wanted)
    for form in ("prediction-{}-80", "PREDICTION {} 80", "prediction_{}_80", "prediction.{}.80"):
        names = {"low": form.format("lo"), "high": form.format("Hi")}
        assert_same(howgood.evaluate(TABLE.rename(columns=names)), wanted)
    rows = TABLE.assign(id=TABLE.index)
    apart = {"truth_file": rows[["id", "truth"]], "id": "id", "quantile": BAND}
    assert_same(howgood.evaluate(rows.drop(columns="truth"), **apart), wanted, but=["misses"])


def test_the_median_is_the_prediction_unless_one_is_named():
    median = howgood.evaluate(TABLE, quantile="0.5=low")
    assert median.metrics["pinball"].value == pytest.approx(median.metrics["mae"].value / 2)
    assert "coverage" not in median.metrics
    named = howgood.evaluate(TABLE, prediction="prediction", quantile="0.5=low")
    assert named.metrics["mae"] == howgood.evaluate(TABLE).metrics["mae"]


def test_a_found_band_never_costs_a_row():
    table = TABLE.rename(columns={"low": "prediction-lo-80", "high": "prediction-hi-80"})
    table.loc[0, "prediction-lo-80"] = np.nan
    report = howgood.evaluate(table)
    assert (report.rows.used, report.quantiles) == (401, None)
    assert "has gaps" in report.source.notes[0]


@pytest.mark.parametrize(
    ("scale", "status", "words"),
    [(1, "passed", "not clearly"), (0.4, "failed", "too narrow"), (3, "failed", "too wide")],
)
def test_miscalibrated_judges_the_coverage(scale, status, words):
    middle = TABLE["prediction"]
    band = {q: middle + scale * (TABLE[x] - middle) for q, x in BAND.items()}
    check = howgood.evaluate(TABLE, quantile=band).checks["miscalibrated"]
    assert (check.status, words in check.message) == (status, True)


def test_counts_that_equal_their_quantiles_are_no_miscalibration():
    truth = np.random.default_rng(0).poisson(0.7, 2000)
    band = {0.1: np.zeros(2000), 0.9: np.full(2000, 2)}
    report = howgood.evaluate(truth=truth, prediction=np.full(2000, 0.7), quantile=band)
    assert report.metrics["coverage"].value == np.mean(truth <= 2) > 0.95
    assert report.checks["miscalibrated"].status == "passed"


def test_crossed_quantiles_are_counted_and_left_as_they_are():
    table = TABLE.assign(low=TABLE["low"].where(TABLE.index >= 7, TABLE["high"] + 1))
    report = howgood.evaluate(table, quantile=BAND)
    assert report.quantiles.crossed == 7
    assert "crossed in 7 of 401 rows" in report.checks["crossed-quantiles"].finding
    assert report.metrics["width"].value == pytest.approx((table["high"] - table["low"]).mean())


def test_in_a_comparison_the_coverage_nearer_its_level_wins():
    table = TABLE.assign(b=TABLE["prediction"], wide=TABLE["high"] + 20, wider=TABLE["low"] - 20)
    table["high"] += 1
    bands = {"prediction": BAND, "b": {0.1: "wider", 0.9: "wide"}}
    (pair,) = howgood.compare(table, prediction=["prediction", "b"], quantile=bands).pairs
    assert pair.metrics["coverage"].winner == pair.metrics["pinball"].winner == "prediction"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"quantile": "low"}, "--quantile cannot be 'low'"),
        ({"quantile": "90=high"}, "level cannot be '90'"),
        ({"quantile": ["0.9=low", "0.90=high"]}, "given twice"),
        ({"quantile": ["0.1=low", "0.9=low"]}, "twice as --quantile"),
        ({"quantile": "0.1=truth"}, "--quantile"),
        ({"quantile": "0.1=lw"}, "Did you mean 'low'"),
        ({"quantile": BAND, "task": "multiclass"}, "--quantile is for amounts"),
        ({"quantile": BAND, "lead": "coverage"}, "coverage cannot lead"),
        ({"quantile": BAND, "require": "coverage>=baseline"}, "on both sides"),
        ({"lead": "pinball"}, "pinball needs --quantile"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(howgood.InputError, match=words):
        howgood.evaluate(TABLE, **options)


def test_width_cannot_lead():
    with pytest.raises(howgood.InputError, match="narrowed by covering less"):
        howgood.evaluate(TABLE, quantile=BAND, lead="width")
    assert howgood.evaluate(TABLE, quantile=BAND, metrics="width,mae").verdict.lead_metric == "mae"


def test_a_band_is_not_said_to_be_set_against_the_users_baseline():
    text = str(howgood.evaluate(TABLE.assign(old=50.0), quantile=BAND, baseline="old"))
    assert "every metric above" in text
    assert "Set against always predicting the truth's own quantiles." in text
