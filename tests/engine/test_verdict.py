"""The verdict's level, lead metric and sentences."""

import numpy as np
import pytest
from support import amount_rows, binary_rows, class_rows

import howgood
from howgood.records import Estimate
from howgood.wording import figures


def of_counts(tp, fn, fp, tn, **options):
    table = {"truth": [1, 1, 0, 0], "prediction": [1, 0, 1, 0], "n": [tp, fn, fp, tn]}
    return howgood.evaluate(table, count="n", **options).verdict


def test_counts_and_the_baseline():
    assert of_counts(20, 11, 7, 112).text.endswith(
        "It catches 20 of the 31 real cases (65%, likely 47-79%). Flagging 27 rows at random would "
        "catch 18%. About 3 in 4 of its flags are right."
    )


def test_at_a_capacity():
    truth = np.repeat([1, 0, 1, 0], [27, 15, 4, 104])
    report = howgood.evaluate(truth=truth, score=-np.arange(150), capacity=42, action="calls")
    assert report.verdict.text.startswith(
        "With 42 calls you reach 87% of the cases; 42 at random would reach 28%."
    )


def test_a_tie_at_the_capacity_leads_with_filling_it():
    report = howgood.evaluate(truth=[1, 1, 1, 0, 0, 0, 1], score=[9, 7, 6, 6, 6, 2, 1], capacity=3)
    assert report.verdict.text.startswith(
        "With 3 flags you would reach about 58% of the cases, picking 1 at random from 3 tied "
        "rows; 3 at random would reach 43%."
    )


def test_many_classes_name_the_weakest():
    table = {"truth": list("aabbbc"), "prediction": list("abbcac"), "n": [90, 10, 20, 25, 5, 40]}
    assert (
        "It is weakest on 'b', where it finds 20 of 50 rows (40%); its misses there are most "
        "often taken for 'c'."
    ) in howgood.evaluate(table, count="n").verdict.text


def test_amounts_give_the_typical_miss_and_the_bias():
    truth = np.arange(100.0) * 50
    text = howgood.evaluate(
        {"rent": truth, "pred": truth + 20.5 + np.arange(100) % 3}, truth="rent"
    ).verdict.text
    assert "The typical (median) miss is 21.5, in the units of 'rent'." in text
    assert "too high." in text


@pytest.mark.parametrize(
    ("counts", "options", "level"),
    [
        ((15, 5, 30, 950), {}, "beats_baseline"),  # less accurate than never flagging
        ((10, 90, 0, 400), {}, "beats_baseline"),  # a worse F1 than flagging everyone
        ((0, 20, 0, 980), {}, "no_better"),
        ((0, 20, 0, 980), {"problem": "spam"}, "no_better"),
        ((20, 0, 980, 0), {"problem": "screening"}, "no_better"),
        ((3, 2, 2, 3), {}, "inconclusive"),
        ((0, 0, 5, 50), {}, "inconclusive"),
    ],
)
def test_levels(counts, options, level):
    assert of_counts(*counts, **options).level == level


def test_rows_without_a_score_make_it_inconclusive():
    table = {
        "truth": [1, 1, 1, 0, 0],
        "score": [0.9, 0.2, None, 0.1, 0.8],
        "n": [40, 10, 150, 760, 40],
    }
    verdict = howgood.evaluate(table, count="n").verdict
    assert verdict.level == "inconclusive"
    assert verdict.text.startswith("The 150 rows with no prediction could overturn the result")


@pytest.mark.parametrize(
    ("table", "options", "lead"),
    [
        (binary_rows(300), {}, "roc_auc"),
        (binary_rows(900, rate=0.04), {}, "average_precision"),
        (binary_rows(300, rate=0.5), {"threshold": 0.5}, "accuracy"),
        (binary_rows(300, rate=0.2), {"threshold": 0.5}, "balanced_accuracy"),
        (binary_rows(300, rate=0.5), {"problem": "balanced"}, "accuracy"),
        (binary_rows(300, rate=0.2), {"problem": "balanced"}, "balanced_accuracy"),
        (binary_rows(300), {"problem": "screening"}, "recall"),
        (binary_rows(300), {"problem": "spam"}, "precision"),
        (binary_rows(300), {"problem": "fraud"}, "f1"),
        (binary_rows(300), {"problem": "loan default", "cost_fp": 1, "cost_fn": 9}, "cost"),
        (binary_rows(300), {"problem": "retention", "capacity": 40}, "recall"),
        (binary_rows(300), {"problem": "ranking", "threshold": 0.3}, "roc_auc"),
        (binary_rows(300), {"min_recall": 0.9}, "precision"),
        (binary_rows(300), {"lead": "Brier"}, "brier"),
        (class_rows(300), {}, "balanced_accuracy"),
        (amount_rows(50), {}, "mae"),
        (amount_rows(50), {"problem": "delivery-time"}, "rmse"),
        (amount_rows(50), {"problem": "price"}, "mae"),
    ],
)
def test_the_lead_metric(table, options, lead):
    verdict = howgood.evaluate(table, **options).verdict
    assert (verdict.lead_metric, verdict.headline[0]) == (lead, lead)
    assert " leads because " in verdict.why


@pytest.mark.parametrize(("hits", "level"), [(1, "inconclusive"), (2, "beats_baseline")])
def test_one_lucky_hit_is_not_a_win(hits, level):
    truth = np.repeat([1, 0, 1, 0], [hits, 1000, 40 - hits, 2960])
    assert howgood.evaluate(truth=truth, score=-np.arange(4000), capacity=10).verdict.level == level


def test_costs_under_a_capacity_are_set_against_what_fits():
    truth, score, _ = binary_rows(500).values()
    text = howgood.evaluate(
        truth=truth, score=score, capacity=50, cost_fp=10, cost_fn=80
    ).verdict.text
    at_random = 0.9 * 80 * truth.sum() + 0.1 * 10 * (500 - truth.sum())
    assert f"{at_random:,.0f} for filling the capacity at random" in text
    assert "everybody" not in text


def test_a_target_that_will_not_hold_is_called_out():
    assert (
        "fall short of the 0.99"
        in howgood.evaluate(binary_rows(300, 1), min_precision=0.99).verdict.text
    )


def test_a_model_of_averages_is_pointed_to_rmse():
    rng = np.random.default_rng(0)
    rate = rng.lognormal(-1.5, 1, 2000)
    verdict = howgood.evaluate(truth=rng.poisson(rate), prediction=rate, lead="mae").verdict
    assert verdict.level == "no_better"
    assert "does beat always predicting the mean on RMSE" in verdict.text


def test_a_rule_against_the_baseline_fills_a_tie_as_the_level_does():
    table = {"truth": [1, 0, 1, 0], "score": [0.8, 0.8, 0.2, 0.2], "n": [300, 100, 100, 500]}
    rules = ["recall>baseline", "recall>=0.2"]
    report = howgood.evaluate(table, count="n", capacity=200, require=rules)
    assert (report.verdict.level, report.decision.flagged) == ("beats_baseline", 0)
    assert [each.status for each in report.requirements] == ["passed", "failed"]
    assert report.requirements[0].message.startswith("Recall, with the spare places filled, is 38%")


def test_a_rule_against_the_baseline_minds_unscored_cases_as_the_level_does():
    table = {"truth": [1, 1, 0], "score": [0.9, None, 0.1], "n": [40, 40, 2000]}
    report = howgood.evaluate(
        table, count="n", accept="too-good", require="average_precision>baseline"
    )
    assert (report.verdict.level, report.requirements[0].status) == ("inconclusive",) * 2


def test_a_top_score_is_not_rounded_up_to_the_cut():
    report = howgood.evaluate(truth=[1, 0, 0], score=[0.49996, 0.1, 0.2])
    assert "nothing at this cut (the top score is 0.49996)" in report.verdict.text


def test_a_share_of_weighted_flags_says_so():
    report = howgood.evaluate(truth=[1, 0, 0, 1], prediction=[1, 1, 0, 0], weight=[3, 1, 1, 1])
    assert "About 3 in 4 of its flags, by weight, are right." in report.verdict.text


@pytest.mark.parametrize(
    ("estimate", "shown"),
    [
        (Estimate(87604, 4610, 573957), ("90,000", "5,000 to 570,000", "")),
        (
            Estimate(-9.0375, -15.8, -4, baseline=-9.0366),
            ("-9.0375", "-15.8000 to -4.0000", "-9.0366"),
        ),
        (Estimate(12.31, baseline=12.34), ("12.31", "", "12.34")),
        (Estimate(-2e-16, -0.2, 0.2, baseline=0.0), ("0.0", "-0.20 to 0.20", "0.0")),
    ],
)
def test_rounding_hides_no_difference_but_its_own_error(estimate, shown):
    assert figures(estimate, share=False) == shown
