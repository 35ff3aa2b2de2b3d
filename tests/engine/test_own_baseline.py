"""`--baseline` makes the user's present rule or model the one to beat."""

import numpy as np
import pytest
from support import amount_rows, binary_rows, class_rows

import howgood

ROWS = 900


def amounts(noise):
    table = amount_rows(ROWS) | {"shop": np.arange(ROWS) % 3, "day": np.arange(ROWS) // 9}
    return table | {"rule": table["truth"] + np.random.default_rng(9).normal(0, noise, ROWS)}


def with_flags():
    table = binary_rows(ROWS)
    return table | {"rule": (table["other"] > 0.5).astype(int)}


def assert_as_compared(report, comparison, names):
    pair, theirs = comparison.pairs[0].metrics, [*comparison.models.values()][1]
    expected = (theirs.decision and theirs.decision.expected) or {}
    for name in names:
        found = (report.decision.expected if expected else report.metrics)[name]
        assert found.baseline == pytest.approx((expected or theirs.metrics)[name].value)
        ends = sorted(np.abs([found.gain.low, found.gain.high]))
        assert ends == pytest.approx(sorted(np.abs([pair[name].low, pair[name].high])))


@pytest.mark.parametrize("design", [{}, {"group": "day"}, {"time": "day"}], ids=str)
def test_every_gain_is_the_difference_that_compare_finds(design):
    table = amounts(6)
    report = howgood.evaluate(table, baseline="rule", **design)
    both = howgood.compare(table, prediction=["prediction", "rule"], **design)
    assert_as_compared(report, both, set(report.metrics) - {"bias"})
    assert report.verdict.text.startswith("The model beats your baseline 'rule': its mean abs")
    assert "your baseline &#39;rule&#39;" in report.to_html()


@pytest.mark.parametrize(
    "cut", [{}, {"capacity": 90}, {"threshold": 0.3}, {"cost_fp": 1, "cost_fn": 4}], ids=str
)
def test_scores_get_a_threshold_of_their_own_for_the_same_goal(cut):
    table = binary_rows(ROWS)
    report = howgood.evaluate(table, baseline="other", **cut)
    both = howgood.compare(table, score=["score", "other"], **cut)
    assert_as_compared(report, both, ["recall", "f1"] + ["roc_auc"] * ("cost_fp" not in cut))


def test_a_better_rule_is_not_beaten_in_any_part_of_the_report():
    report = howgood.evaluate(
        amounts(1), baseline="rule", by="shop", time="day", require="mae<baseline"
    )
    parts = [each.metrics["mae"] for each in report.slices["shop"].values()]
    parts += [each.estimate for each in report.periods]
    assert all(each.baseline < 1.2 and each.gain.value < 0 for each in parts)
    assert (report.verdict.level, report.requirements[0].status) == ("no_better", "failed")
    assert "always predicting" not in report.verdict.text


def test_to_beat_a_hopeless_rule_is_put_in_its_place():
    table = amounts(60)
    table["prediction"] = table["rule"] / 2 + table["truth"] / 2
    text = howgood.evaluate(table, baseline="rule").verdict.text
    assert "Even so, it is no better than always predicting the median." in text


def test_labels_are_the_baseline_only_of_metrics_of_labels_and_one_of_those_leads():
    report = howgood.evaluate(with_flags(), baseline="rule")
    assert report.verdict.lead_metric in report.against
    assert report.metrics["roc_auc"].baseline == 0.5
    ranked = howgood.evaluate(with_flags(), baseline="rule", lead="roc_auc").verdict.text
    assert "not set against your baseline 'rule', which has no ROC-AUC" in ranked


def test_a_rule_that_flags_more_than_the_capacity_is_noted():
    text = howgood.evaluate(with_flags(), baseline="rule", capacity=45).verdict.text
    assert "They flag different shares of the rows: 5% and" in text


@pytest.mark.parametrize("cut", [{"threshold": 0.3}, {"min_precision": 0.97}], ids=str)
def test_a_threshold_that_cannot_serve_the_baseline_is_not_forced_on_it(cut):
    table = binary_rows(ROWS) | {"points": np.arange(ROWS) % 7 + 2}
    report = howgood.evaluate(table, baseline="points", **cut)
    assert set(report.against) == {"roc_auc", "average_precision"}


def test_a_tied_baseline_fills_its_capacity():
    table = binary_rows(ROWS) | {"points": np.full(ROWS, 3.5)}
    recall = howgood.evaluate(table, baseline="points", capacity=90).metrics["recall"]
    assert recall.baseline == pytest.approx(0.1)


def test_many_classes_and_several_models():
    table = class_rows(ROWS)
    wrong = np.roll(table["truth"], 1)
    for name, every in (("rule", 3), ("a", 2), ("b", 9)):
        table[name] = np.where(np.arange(ROWS) % every, table["truth"], wrong)
    both = howgood.compare(table, prediction=["a", "b"], baseline="rule")
    assert [x.verdict.level for x in both.models.values()] == ["no_better", "beats_baseline"]
    assert both.verdict.text.endswith("'b' beats your baseline 'rule'.")


def test_rows_without_a_prediction_could_overturn_a_win():
    table = amounts(4.8)
    assert howgood.evaluate(table, baseline="rule").verdict.level == "beats_baseline"
    table["prediction"][:90] = np.nan
    report = howgood.evaluate(table, baseline="rule")
    assert report.verdict.level == "inconclusive"
    assert report.unscored.worst["mae"].baseline == report.metrics["mae"].baseline


@pytest.mark.parametrize("cut", [{}, {"cost_fp": 1, "cost_fn": 4}], ids=str)
def test_validate_sets_the_fitted_model_against_the_rule(cut):
    table = with_flags()
    table = {"truth": table["truth"], "x": table["score"], "rule": table["rule"]}
    report = howgood.validate(table, baseline="rule", **cut)
    wanted = howgood.evaluate(table, prediction="rule", **cut).metrics
    found = report.decision.expected or report.metrics
    for name in ("accuracy", report.verdict.lead_metric):
        assert found[name].baseline == pytest.approx(wanted[name].value)


@pytest.mark.parametrize(
    "cut", [{"capacity": 45}, {"threshold": 0, "problem": "screening"}], ids=str
)
def test_recall_that_is_paid_for_in_precision_settles_nothing(cut):
    report = howgood.evaluate(with_flags(), baseline="rule", require="recall>baseline", **cut)
    assert report.verdict.level == "inconclusive"
    assert "is better on both recall and precision" in report.verdict.text
    assert report.requirements[0].status != "passed"


def test_the_heading_and_a_gate_say_when_the_rule_was_not_used():
    report = howgood.evaluate(
        with_flags(), baseline="rule", lead="roc_auc", require="roc_auc>baseline"
    )
    assert "not set against yours" in str(report)
    assert "(not yours, which cannot give it, but a random order)" in report.requirements[0].message


def test_gaps_in_the_baseline_come_first():
    table = binary_rows(ROWS)
    table["other"][:200] = np.nan
    text = howgood.evaluate(table, baseline="other", capacity=90).verdict.text
    assert text.startswith("This is about only the 700 rows with a baseline, and not the 200")


def test_a_broken_baseline_is_pointed_out():
    table = amount_rows(ROWS)
    text = howgood.evaluate(table, baseline=np.log(table["truth"])).verdict.text
    assert "That baseline is itself no better than always predicting the median." in text


def test_far_misses_do_not_quietly_beat_near_ones():
    truth, row = np.arange(ROWS) % 5, np.arange(ROWS) // 5
    near = np.where(row % 2, truth, np.where(truth, truth - 1, 1))
    far = np.where(row % 3, truth, np.where(truth < 3, 4, 0))
    text = howgood.evaluate(truth=truth, prediction=far, baseline=near).verdict.text
    assert "If the classes are grades" in text
    assert "--order numeric" not in howgood.evaluate(truth=truth, prediction=far).verdict.text
    assert "--task regression" in howgood.evaluate(truth=truth, prediction=near).verdict.text
