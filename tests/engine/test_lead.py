"""Leads that give way where they would mislead."""

import numpy as np
import pytest
from support import binary_rows

import howgood

TRUTH, SCORE, OTHER = binary_rows(1000).values()
LOW = SCORE / 2


@pytest.mark.parametrize(
    ("truth", "options", "lead"),
    [
        ([0, 0, 1, 5], {}, "rmse"),
        ([0, 2, 1, 5], {}, "mae"),
        ([0, 0, 0, -5], {}, "mae"),
        ([0, 2, 1, 5], {"weight": [0.6, 0.1, 0.2, 0.3]}, "rmse"),
        ([0, 0, 0, 5], {"count": [1, 1, 1, 4]}, "mae"),
        ([0, 0, 1, 5], {"problem": "price"}, "rmse"),
        ([0, 0, 1, 5], {"problem": "price", "metrics": "mae"}, "mae"),
        ([0, 0, 1, 5], {"lead": "mae"}, "mae"),
    ],
)
def test_rmse_leads_on_mostly_zeros(truth, options, lead):
    report = howgood.evaluate(
        truth=truth, prediction=[0.5, 0.1, 1, 3], task="regression", **options
    )
    assert report.verdict.lead_metric == lead


def test_predicting_zero_does_not_win():
    rng = np.random.default_rng(0)
    rate = rng.lognormal(-1.5, 1, 1000)
    truth, models = rng.poisson(rate), {"model": rate, "zero": 0 * rate}
    assert howgood.compare(truth=truth, prediction=models).verdict.winner == "model"
    found = howgood.validate({"x": rate, "truth": truth}, task="regression")
    assert found.verdict.lead_metric == "rmse"


@pytest.mark.parametrize("problem", [None, "screening", "spam", "fraud", "retention", "balanced"])
@pytest.mark.parametrize("outputs", [{}, {"prediction": LOW > 0.5}])
def test_a_ranking_is_not_judged_at_a_cut_that_nobody_chose(problem, outputs):
    report = howgood.evaluate(truth=TRUTH, score=LOW, problem=problem, **outputs)
    assert report.checks["default-threshold"].status == "failed"
    assert (report.verdict.lead_metric, report.verdict.level) == ("roc_auc", "beats_baseline")
    assert "The trouble is the default cut of 0.5" in report.verdict.text


@pytest.mark.parametrize(
    "choice", [{"threshold": 0.5}, {"lead": "f1"}, {"prediction": LOW > 0.45}, {"capacity": 5}]
)
def test_a_choice_stands(choice):
    report = howgood.evaluate(truth=TRUTH, score=LOW, problem="fraud", **choice)
    assert report.verdict.lead_metric == "f1"


@pytest.mark.parametrize("problem", ["fraud", "balanced"])
@pytest.mark.parametrize("step", [1, -1])
def test_one_wasted_ranking_sets_the_lead_of_a_comparison(problem, step):
    scores = dict([("other", OTHER), ("low", LOW)][::step])
    verdict = howgood.compare(truth=TRUTH, score=scores, problem=problem).verdict
    assert (verdict.lead_metric, verdict.winner) == ("roc_auc", "low")
    assert "'low'" in verdict.why
