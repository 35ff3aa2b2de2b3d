"""Requirements: how they are read, and when they pass."""

import numpy as np
import pytest
from support import amount_rows, binary_rows

import howgood

# Recall is 0.8, and its interval runs from 0.711 to 0.867.
COUNTS = {"truth": [1, 1, 0, 0], "prediction": [1, 0, 1, 0], "n": [80, 20, 30, 870]}


def status(rule, table=COUNTS, **options):
    return howgood.evaluate(table, count="n", require=rule, **options).requirements[0].status


@pytest.mark.parametrize(
    ("rule", "wanted"),
    [
        ("recall>=0.7", "passed"),
        (" Sensitivity ≥ 70% ", "passed"),
        ("recall>=0.75", "inconclusive"),
        ("recall>=0.85", "inconclusive"),
        ("recall>=0.9", "failed"),
        ("recall<0.9", "passed"),
        ("recall<=0.7", "failed"),
        ("recall>baseline", "passed"),
        ("recall>=baseline+0.65", "inconclusive"),
        ("roc_auc>=0.1", "failed"),
    ],
)
def test_the_whole_interval_decides(rule, wanted):
    assert status(rule) == wanted


def test_on_the_value_alone():
    assert [status(rule, on_value=True) for rule in ("recall>=0.8", "recall>0.8")] == [
        "passed",
        "failed",
    ]


def test_the_rows_that_would_settle_it_do():
    found = howgood.evaluate(COUNTS, count="n", require="recall>=0.75").requirements[0]
    assert f"about {found.rows_needed:,} rows" in found.message
    more = COUNTS | {"n": np.multiply(COUNTS["n"], found.rows_needed // 1000 + 1)}
    assert status("recall>=0.75", more) == "passed"


def test_rows_without_a_score_can_overturn_a_pass_or_a_failure():
    table = {
        "truth": [1, 1, 1, 0, 0],
        "score": [0.9, 0.2, None, 0.1, 0.8],
        "n": [40, 10, 150, 760, 40],
    }
    rules = ["recall>=0.6", "recall>=0.9", "recall>=0.1", "recall>=0.99"]
    assert [status(rule, table) for rule in rules] == [
        "inconclusive",
        "inconclusive",
        "passed",
        "failed",
    ]


def test_a_cut_chosen_with_the_truth_is_judged_cross_fitted():
    report = howgood.evaluate(binary_rows(80), maximize="f1")
    flattered, honest = report.metrics["f1"].value, report.decision.expected["f1"].value
    with pytest.raises(AssertionError, match="failed"):
        report.require(f"f1>={(flattered + honest) / 2}", on_value=True)


def test_require_raises_a_readable_error():
    report = howgood.evaluate(COUNTS, count="n")
    report.require("recall>=0.7", "precision>baseline")
    with pytest.raises(
        AssertionError, match=r"^recall>=0.9 failed. Recall is 80% \(likely 71-87%\).$"
    ):
        report.require("recall>=0.7", "recall>=0.9")


def test_against_another_model():
    truth, score, other = binary_rows(800).values()
    rules = ["roc_auc>=old-v1-0.01", "old-v1:roc_auc>=new - 0.01", "roc_auc>baseline"]
    found = howgood.compare(truth=truth, score={"old-v1": other, "new": score}, require=rules)
    assert [(each.model, each.status) for each in found.requirements] == [
        ("new", "passed"),
        ("old-v1", "failed"),
        ("old-v1", "passed"),
        ("new", "passed"),
    ]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("recal>=0.8", "Did you mean 'recall'"),
        ("recall=0.8", "cannot be read"),
        ("recall>=80", "tests nothing"),
        ("recall>=nan", "not a number"),
        ("recall>=__import__('os').getpid()", "not a number"),
        ("recall>=0.1 or 1", "not a number"),
        ("mae<3", "not a metric for a binary task"),
        ("cost<3", "needs --cost-fp"),
        ("new:recall>0.5", "names no model"),
    ],
)
def test_rules_that_cannot_be_read(rule, words):
    with pytest.raises(howgood.InputError, match=words):
        status(rule)


def test_a_percentage_of_an_amount_is_ambiguous():
    with pytest.raises(howgood.InputError, match="own units"):
        howgood.evaluate(amount_rows(30), require="mae<baseline-5%")


def test_a_model_named_baseline_is_the_one_to_beat():
    truth, score, other = binary_rows(800).values()
    found = howgood.compare(
        truth=truth, score={"baseline": score, "new": other}, require="roc_auc>=baseline"
    )
    assert [(each.model, each.status) for each in found.requirements] == [("new", "failed")]


def test_bias_takes_only_numbers():
    with pytest.raises(howgood.InputError, match="both sides"):
        howgood.evaluate(amount_rows(30), require="bias<baseline")


def test_no_number_of_rows_settles_a_gate_at_the_cuts_own_target():
    found = howgood.evaluate(binary_rows(300), min_recall=0.8, require="recall>=0.8").requirements[
        0
    ]
    assert (found.status, found.rows_needed) == ("inconclusive", None)
    assert "--min-recall" in found.message
