"""What the charts draw and say, against the rows themselves."""

import re

import numpy as np
import pytest
from engine.readings import amount
from render.samples import classes, page_of, sample, scored, weights
from sklearn.metrics import average_precision_score, roc_auc_score

import howgood
from howgood.engine.findings import judged
from howgood.render.charts import comparison
from howgood.render.charts.axes import spanning
from howgood.render.page import svg
from howgood.render.page.summary import cards_of
from howgood.tasks.binary import ranking_charts as ranking
from howgood.tasks.binary import score_charts as scores
from howgood.tasks.classification import confusions
from howgood.wording import percent


def model_line(graph):
    return np.array(graph.marks[1].points).T


@pytest.mark.parametrize("weight", [None, weights()], ids=["plain", "weighted"])
def test_the_areas_under_the_drawn_curves_are_the_metrics(weight):
    data = scored(decimals=2)
    report = howgood.evaluate(**data, weight=weight)
    for chart, metric in [
        (ranking.roc, roc_auc_score),
        (ranking.precision_recall, average_precision_score),
    ]:
        x, y = model_line(chart(report))
        assert np.trapezoid(y, x) == pytest.approx(metric(*data.values(), sample_weight=weight))


def test_the_svg_path_keeps_the_curves_shape():
    graph = ranking.roc(sample("binary"))
    path = svg.path(graph, graph.marks[1])
    x, y = np.array(re.findall(r"(\d+),(\d+)", path), float).T / 1000
    assert np.trapezoid(1 - y, x) == pytest.approx(
        sample("binary").metrics["roc_auc"].value, abs=1e-3
    )


@pytest.mark.parametrize("kind", ["binary", "reversed"])
def test_sentences_hold_on_the_rows(kind):
    truth, score = scored().values()
    score = 1 - score if kind == "reversed" else score
    top = truth[np.argsort(-score)[:60]].sum() / truth.sum()
    assert f"20% of the rows hold {percent(top)} of" in ranking.gain(sample(kind)).sentence

    said = scores.scores(sample(kind)).sentence
    above = score >= float(re.search(r"score of (\S+)", said)[1])
    for label in (0, 1):
        assert f"{percent(above[truth == label].mean())} of class '{label}'" in said


def test_constant_scores_claim_no_gain():
    assert "same score" in ranking.gain(sample("constant")).sentence


@pytest.mark.parametrize("kind", ["no cases", "only cases"])
def test_one_class_gets_no_roc_curve(kind):
    assert "ROC curve" not in page_of(kind)
    assert " and " not in confusions.matrix(sample(kind), 50).sentence


def test_given_predictions_are_not_marked_as_a_cut():
    assert ranking.AT_THRESHOLD in [mark.label for mark in ranking.roc(sample("binary")).marks]
    assert ranking.AT_THRESHOLD not in [mark.label for mark in ranking.roc(sample("given")).marks]


def test_headline_figures_are_cross_fitted_where_the_verdict_is():
    report = sample("costs")
    for card in cards_of(report):
        assert card.rows[0].estimate == judged(report, card.metric.name)
        assert card.cross_fitted == (card.metric.name in report.decision.expected)


def test_a_shortened_matrix_still_accounts_for_each_shown_class():
    report = howgood.evaluate(**classes([f"c{i}" for i in range(20)]))
    matrix = confusions.matrix(report, 10)
    assert "5 of 20 classes" in matrix.note
    for label, row in zip(matrix.truths, matrix.cells, strict=True):
        assert sum(int(cell.text) for cell in row) == report.classes[label].support


def test_the_models_left_off_a_chart_are_the_worst():
    result = sample("eight models")
    shown, note = comparison.leading(result)
    values = {m: judged(r, result.verdict.lead_metric).value for m, r in result.models.items()}
    assert min(values[m] for m in shown) >= max(values[m] for m in values if m not in shown)
    assert "6 of 8" in note


@pytest.mark.parametrize(
    "values", [[0, 1], [5, 5], [0, 0], [-3e-9, 2e-9], [1e9, 1e9 + 0.01], [-7, 123456], [0, 2e250]]
)
def test_ticks_cover_the_values_and_say_where_they_are(values):
    axis = spanning("", values)
    assert axis.low <= min(values) <= max(values) <= axis.high
    for at, text in axis.ticks:
        assert amount(text) == pytest.approx(at, abs=(axis.high - axis.low) / 1000, rel=0)
