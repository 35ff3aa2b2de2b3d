"""Requirements on segments and classes."""

import numpy as np
import pytest
from support import amount_rows, binary_rows, class_rows

import howgood

pytestmark = pytest.mark.usefixtures("one_thread")
TRUTH, SCORE, OTHER = binary_rows(3000).values()
PLAN = np.resize(["basic", "plus", "a:b>=c"], 3000)
TABLE = {"truth": TRUTH, "score": np.where(PLAN == "basic", SCORE / 2, SCORE), "plan": PLAN}


def statuses(table, *rules, run=howgood.evaluate, **options):
    return [each.status for each in run(table, require=rules, **options).requirements]


def test_one_segment_or_every_one_without_naming_the_column_twice():
    rules = "recall[plan=plus]>=0.4", "recall[Plan = BASIC]>=0.4", "recall[plan=a:b>=c]>=0.4"
    assert statuses(TABLE, *rules) == ["passed", "failed", "passed"]
    assert statuses(TABLE, "recall[plan=*]>=0.4", "roc_auc[plan=*]>baseline") == [
        "failed",
        "passed",
    ]
    (gate,) = howgood.evaluate(TABLE, require="recall[plan=*]>=0.4").requirements
    assert gate.message.startswith(
        "Of 3 segments, 1 failed and 2 passed. Recall where 'plan' is 'basic'"
    )


def test_a_segment_without_cases_fails_a_rule_on_recall():
    table = TABLE | {"score": SCORE, "plan": np.where(TRUTH + (PLAN != "basic"), "old", "new")}
    assert statuses(table, "recall[plan=*]>=0.1") == ["failed"]


def test_segments_of_amounts_and_of_set_bins():
    table = amount_rows(600) | {"size": np.arange(600)}
    table["prediction"][:100] += 20
    rules = "mae[size=under 100]<5", "mae[size=100 and over]<5"
    assert statuses(table, *rules, bins="size=100") == ["failed", "passed"]


@pytest.mark.parametrize("metrics", [None, "accuracy"])
def test_classes(metrics):
    table = class_rows(2000)
    found = howgood.evaluate(table).classes
    worst, best = (found[x].recall for x in ("c0", "c3"))
    middle = (worst.high + best.low) / 2
    rules = [f"recall[class={label}]>={middle}" for label in ("c0", "C3", "*")]
    assert statuses(table, *rules, metrics=metrics) == ["failed", "passed", "failed"]


def test_a_class_of_two_is_judged_on_cross_fitted_figures():
    report = howgood.evaluate(truth=TRUTH[:200], score=SCORE[:200], maximize="youden")
    for label, name in ((1, "recall"), (0, "specificity")):
        value = report.decision.expected[name].value
        assert value != report.metrics[name].value
        report.require(*(f"recall[class={label}]{x}{value}" for x in ("<=", ">=")), on_value=True)


def test_a_segment_loses_what_choosing_the_cut_added():
    table = {"truth": TRUTH[:200], "score": SCORE[:200], "all": ["x"] * 200}
    report = howgood.evaluate(table, maximize="f1", by="all")
    between = (report.metrics["f1"].value + report.decision.expected["f1"].value) / 2
    with pytest.raises(AssertionError, match="less what choosing the cut"):
        report.require(f"f1[all=x]>={between}", on_value=True)


def test_a_column_called_class_needs_by():
    table = TABLE | {"class": PLAN}
    assert statuses(table, "recall[class=basic]>=0.4", by="class") == ["failed"]
    with pytest.raises(howgood.InputError, match="no class"):
        statuses(table, "recall[class=basic]>=0.4")


def test_unscored_rows_overturn_only_their_own_segment():
    lost = (PLAN == "plus") & (np.arange(3000) > 1000)
    table = TABLE | {"score": np.where(lost, np.nan, SCORE)}
    rules = [f"recall[plan={x}]>=0.35" for x in ("plus", "basic", "*")]
    assert statuses(table, *rules) == ["inconclusive", "passed", "inconclusive"]
    with pytest.raises(AssertionError, match="no prediction could overturn"):
        howgood.evaluate(table, by="plan").require(rules[0])
    few = TABLE | {"score": np.where(np.arange(3000) < 6, np.nan, SCORE)}
    assert statuses(few, rules[2]) == ["passed"]


def test_a_segment_with_no_scores_at_all_does_not_pass():
    table = TABLE | {"score": np.where(PLAN == "plus", np.nan, SCORE)}
    assert statuses(table, "recall[plan=*]>=0.35") == ["failed"]


def test_unscored_rows_of_a_class():
    truth = np.resize(["a", "b", "c"], 600)
    table = {
        "truth": truth,
        "prediction": np.where((truth == "a") & (np.arange(600) > 300), None, truth),
    }
    rules = "recall[class=a]>=0.9", "recall[class=b]>=0.9"
    assert statuses(table, *rules) == ["inconclusive", "passed"]


def test_in_a_comparison():
    options = {"run": howgood.compare, "score": {"new": SCORE, "old": TABLE["score"]}}
    assert statuses(TABLE, "recall[plan=*]>=0.4", **options) == ["passed", "failed"]
    assert statuses(TABLE, "new:recall[plan=a:b>=c]>=0.4", **options) == ["passed"]
    with pytest.raises(howgood.InputError, match="against a number"):
        statuses(TABLE, "recall[plan=plus]>=old", **options)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("recall[plan=basik]>=0.5", "Did you mean 'basic'"),
        ("recall[plann=basic]>=0.5", "Did you mean 'plan'"),
        ("recall[plan]>=0.5", r"\[plan=\*\]"),
        ("recall[plan=basic>=0.5", "cannot be read"),
        ("roc_auc[class=1]>=0.5", "A class has no roc_auc"),
        ("recall>=reference", "needs a reference"),
        ("psi<0.2", "needs --reference"),
    ],
)
def test_refusals(rule, words):
    with pytest.raises(howgood.InputError, match=words):
        statuses(TABLE, rule)
