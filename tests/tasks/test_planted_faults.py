"""Each check on a planted fault, and all of them on sound models."""

import numpy as np
import pytest
from support import amount_rows, binary_rows, class_rows, expit, series_rows

import howgood
from howgood.engine.check import CHECKS

TRUTH, SCORE, _ = binary_rows(2000).values()
LOGIT = np.log(SCORE / (1 - SCORE))
FLAGS = (SCORE >= 0.5).astype(int)
AMOUNTS = amount_rows(300)
ZONE = np.arange(300) % 3
DIGIT = np.arange(300) % 10
BEFORE = howgood.evaluate(truth=TRUTH, score=SCORE)

SERIES = {"time": np.arange(300)} | {x: series_rows(300)[x] for x in ("truth", "prediction")}
QUERIES = {"query": np.arange(2000) // 20, "truth": TRUTH, "score": SCORE}
PLANTED = [
    ("accuracy-trap", {"truth": np.arange(2000) < 40, "prediction": np.arange(2000) < 2}),
    ("accuracy-trap", {"truth": ["a"] * 900 + ["b", "c"] * 50, "prediction": ["a"] * 1000}),
    ("default-threshold", {"truth": TRUTH, "score": SCORE / 2}),
    ("default-threshold", {"truth": TRUTH, "score": expit(LOGIT + 5)}),
    ("reversed-score", {"truth": TRUTH, "score": 1 - SCORE}),
    ("reversed-score", {"truth": TRUTH, "prediction": 1 - FLAGS}),
    ("reversed-score", {"truth": ZONE, "prediction": ZONE + 1}),
    ("reversed-score", {"truth": DIGIT, "prediction": np.array([1, 0, *range(2, 10)])[DIGIT]}),
    ("labels-as-scores", {"truth": TRUTH, "score": FLAGS}),
    ("score-is-confidence", {"truth": TRUTH, "prediction": FLAGS, "score": expit(abs(LOGIT))}),
    ("score-is-confidence", {"truth": TRUTH, "score": expit(abs(LOGIT))}),
    ("constant-score", {"truth": TRUTH, "score": np.full(2000, 0.3)}),
    ("constant-score", {"truth": AMOUNTS["truth"], "prediction": np.full(300, 49.5)}),
    ("few-cases", {"truth": TRUTH[:60], "score": SCORE[:60]}),
    ("few-cases", {"truth": TRUTH, "score": SCORE, "group": np.arange(2000) % 5}),
    ("few-cases", {"truth": TRUTH, "score": SCORE, "weight": np.r_[[1e4] * 20, [1] * 1980]}),
    ("missing-rows", {"truth": TRUTH, "score": np.where(np.arange(2000) < 300, np.nan, SCORE)}),
    ("missing-rows", AMOUNTS | {"prediction": np.where(ZONE, AMOUNTS["prediction"], np.nan)}),
    ("too-good", {"truth": TRUTH, "score": 0.9 * TRUTH + SCORE / 100}),
    ("too-good", {"truth": AMOUNTS["truth"], "prediction": AMOUNTS["truth"]}),
    ("off-scale", AMOUNTS | {"prediction": np.log(AMOUNTS["prediction"])}),
    ("big-misses", AMOUNTS | {"prediction": AMOUNTS["prediction"] + 90 * (np.arange(300) < 2)}),
    ("miscalibrated", {"truth": TRUTH, "score": expit(LOGIT + 1)}),
    ("miscalibrated", {"truth": TRUTH, "score": expit(LOGIT * 2 + 0.4)}),
    (
        "miscalibrated",
        AMOUNTS | {"quantile": {0.1: AMOUNTS["prediction"] - 1, 0.9: AMOUNTS["prediction"] + 1}},
    ),
    (
        "crossed-quantiles",
        AMOUNTS | {"quantile": {0.1: AMOUNTS["prediction"], 0.9: AMOUNTS["truth"]}},
    ),
    ("unknown-horizon", SERIES | {"prediction": np.roll(SERIES["truth"], 3)}),
    ("weak-baseline", SERIES | {"cutoff": np.full(300, -1)}),
    ("few-cutoffs", SERIES | {"horizon": 150}),
    ("score-drift", {"truth": TRUTH, "score": expit(LOGIT + 1), "reference": BEFORE}),
    ("score-drift", {"truth": TRUTH, "prediction": SCORE > 0.2, "reference": BEFORE}),
    (
        "weak-segment",
        AMOUNTS | {"prediction": AMOUNTS["prediction"] + 9 * (ZONE == 1), "by": {"zone": ZONE}},
    ),
    (
        "weak-period",
        {"truth": TRUTH, "score": np.r_[SCORE[:1700], SCORE[:300]], "time": np.arange(2000) // 100},
    ),
    ("checked-rows", {"outcome": FLAGS, "truth": np.where(FLAGS, np.nan, TRUTH)}),
    (
        "uneven-trials",
        {"outcome": TRUTH, "id": np.arange(2000) // np.where(TRUTH, 1, 9) * 2 + TRUTH},
    ),
    ("unjudged-results", QUERIES | {"truth": np.where(SCORE > 0.5, np.nan, TRUTH)}),
    ("tied-scores", QUERIES | {"score": SCORE.round(), "id": TRUTH * 5000 + np.arange(2000, 4000)}),
    ("short-lists", QUERIES | {"lead": "recall@20"}),
    ("reversed-score", QUERIES | {"score": -SCORE}),
    (
        "pooled-segments",
        {
            "truth": 1000 * ZONE + AMOUNTS["truth"],
            "prediction": 1000 * ZONE + 3 * AMOUNTS["truth"][::-1] - 100,
            "by": {"zone": ZONE},
        },
    ),
]


@pytest.mark.parametrize(("code", "columns"), PLANTED, ids=[code for code, _ in PLANTED])
def test_a_planted_fault_is_found(code, columns):
    report = howgood.evaluate(**columns)
    check = report.checks[code]
    assert check.status == "failed"
    assert check.message.startswith(check.finding)
    assert check.message.count(". ") >= 2  # what it saw, why it matters, what to do
    voids = code in ("reversed-score", "score-is-confidence", "checked-rows")
    assert (report.verdict.level == "untrustworthy") == voids == check.voids


def test_every_check_on_predictions_has_a_planted_fault():
    assert {code for code, _ in PLANTED} == {code for code, info in CHECKS.items() if info.test}


@pytest.mark.parametrize("sample", [binary_rows, class_rows, amount_rows])
@pytest.mark.usefixtures("one_thread")
def test_sound_models_pass(sample):
    reports = [howgood.evaluate(sample(600, seed)) for seed in range(40)]
    failed = [
        code
        for report in reports
        for code, check in report.checks.items()
        if check.status == "failed"
    ]
    assert failed == []
    assert {report.verdict.level for report in reports} == {"beats_baseline"}


def test_a_few_missing_scores_or_any_missing_truths_pass():
    score, truth = SCORE.copy(), TRUTH.astype(float)
    score[:3], truth[100:900] = np.nan, np.nan
    report = howgood.evaluate(truth=truth, score=score)
    assert (report.checks["missing-rows"].status, report.verdict.level) == (
        "passed",
        "beats_baseline",
    )


def test_a_check_that_cannot_run_does_not_pass():
    checks = howgood.evaluate(truth=TRUTH, prediction=FLAGS).checks
    needing_more = [
        "labels-as-scores",
        "constant-score",
        "miscalibrated",
        "big-misses",
        "weak-segment",
    ]
    assert {checks[code].status for code in needing_more} == {"not_checked"}


def test_segments_that_differ_only_in_base_rate_are_not_weak():
    rng, zone = np.random.default_rng(0), np.arange(4000) % 2
    score = expit(rng.normal(-2 * zone, 1.5))
    report = howgood.evaluate(truth=rng.random(4000) < score, score=score, by={"zone": zone})
    recalls = [part.metrics["recall"] for part in report.slices["zone"].values()]
    assert recalls[1].high < recalls[0].low
    assert report.checks["weak-segment"].status == "passed"


def test_scores_that_sink_in_one_segment_are_weak():
    zone = np.arange(2000) % 2
    report = howgood.evaluate(truth=TRUTH, score=expit(LOGIT - 2 * zone), by={"zone": zone})
    assert "recall is" in report.checks["weak-segment"].finding


def test_auto_passes_over_another_models_probabilities():
    table = {"truth": TRUTH, "score": SCORE, "old_score": SCORE**2, "credit_score": 600 + LOGIT}
    assert list(howgood.evaluate(table, by="auto").slices) == ["credit_score"]


def test_high_similarities_under_a_noisy_rule_are_not_confidence():
    flags = SCORE + np.random.default_rng(0).normal(0, 0.05, 2000) > 0.5
    report = howgood.evaluate(truth=TRUTH, score=0.6 + 0.39 * SCORE, prediction=flags)
    assert report.checks["score-is-confidence"].status == "passed"
