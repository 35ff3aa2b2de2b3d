"""A gate passes only on figures that deserve it."""

import numpy as np
import pytest
from support import SAMPLES, binary_rows, class_rows

import howgood
from howgood import InputError

ROWS = binary_rows(400)
SAID = (ROWS["score"] >= 0.5) * 1
CONFIDENCE = {
    "truth": ROWS["truth"],
    "prediction": SAID,
    "score": np.maximum(ROWS["score"], 1 - ROWS["score"]),
}
REVERSED = {"truth": ROWS["truth"], "score": 1 - ROWS["score"]}


def test_void_figures_meet_no_requirement():
    report = howgood.evaluate(CONFIDENCE, require="accuracy>=0.5", on_value=True)
    assert report.requirements[0].status == "failed"
    with pytest.raises(AssertionError, match="--accept score-is-confidence"):
        report.require("accuracy>=0.5")
    scores = {"good": ROWS["score"], "bad": REVERSED["score"]}
    both = howgood.compare(truth=ROWS["truth"], score=scores, require="good:roc_auc>=bad")
    assert both.requirements[0].status == "failed"
    accepted = howgood.compare(truth=ROWS["truth"], score=scores, accept="reversed-score")
    accepted.require("good:roc_auc>=bad")


def test_an_accepted_check_stays_and_voids_nothing(tmp_path):
    howgood.evaluate(CONFIDENCE, accept="score-is-confidence", output=tmp_path / "r.json")
    report = howgood.load(tmp_path / "r.json")
    check = report.checks["score-is-confidence"]
    assert (check.status, check.voids, check.accepted) == ("failed", False, True)
    assert "Accepted with --accept" in report.to_markdown()
    report.require("accuracy>=0.5")
    assert howgood.evaluate(CONFIDENCE, accept=["few-cases"]).verdict.level == "untrustworthy"
    with pytest.raises(InputError, match="Did you mean 'reversed-score'"):
        howgood.evaluate(CONFIDENCE, accept="reverse-score")


def shifted_classes():
    rows = class_rows(300)
    return rows | {f"c{k}": rows[f"c{(k + 1) % 4}"] for k in range(4)}


POOLED = "pooled-segments"
TABLES = {
    "confidence": CONFIDENCE,
    "reversed": REVERSED,
    "swapped": {"truth": ROWS["truth"], "prediction": 1 - SAID},
    "perfect": {"truth": ROWS["truth"], "score": ROWS["truth"] * 0.8 + 0.1},
    "shifted": shifted_classes(),
    **{task: sample(400) for task, sample in SAMPLES.items()},
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.usefixtures("one_thread")
def test_fewer_metrics_change_no_figure_and_no_check(table):
    rows = TABLES[table] | {"zone": np.arange(len(TABLES[table]["truth"])) % 2}
    full = howgood.evaluate(rows, by="zone")
    for name, expected in full.metrics.items():
        one = howgood.evaluate(rows, by="zone", metrics=[name])
        assert list(one.metrics) == [name]
        for field in ("value", "low", "high", "baseline", "reason"):
            assert getattr(one.metrics[name], field) == pytest.approx(getattr(expected, field))
        assert (one.verdict.level == "untrustworthy") == (full.verdict.level == "untrustworthy")
        wanted = dict(full.checks)
        if expected.gain:  # these checks go by the lead, which --metrics sets
            led = howgood.evaluate(rows, by="zone", lead=name).checks
            wanted |= {code: led[code] for code in (POOLED, "unknown-horizon", "weak-baseline")}
        for code, check in one.checks.items():
            if "full report" not in check.message and code != "missing-rows":
                assert check == wanted[code]


@pytest.mark.parametrize(
    ("task", "rule", "advice"),
    [
        ("binary", "recall>=baseline-5", "5%"),
        ("binary", "roc_auc>=baseline-1", "1%"),
        ("binary", "mcc>=baseline - 2", "2%"),
        ("binary", "brier<=baseline+10", "10%"),
        ("regression", "mape<=5", "5%"),
        ("regression", "r2>=baseline-5", "5%"),
    ],
)
def test_a_bound_that_nothing_could_miss_is_refused(task, rule, advice):
    with pytest.raises(InputError, match=f"write {advice}"):
        howgood.evaluate(SAMPLES[task](50), require=rule)


@pytest.mark.parametrize("typed", ["1.000", "12.000", "2.500", "1,000", "1.0", 1.0])
def test_a_capacity_that_reads_two_ways_is_refused(typed):
    with pytest.raises(InputError, match=r"--capacity .* could"):
        howgood.evaluate(ROWS, capacity=typed)


@pytest.mark.parametrize(("typed", "flagged"), [(1, 1), ("1", 1), (20.0, 20), ("1.000%", 4)])
def test_other_capacities_are_not(typed, flagged):
    assert howgood.evaluate(ROWS, capacity=typed).decision.flagged == flagged


@pytest.mark.parametrize(
    "options", [{}, {"weight": ROWS["other"]}, {"group": np.arange(400) // 5}, {"capacity": 50}]
)
def test_an_unchanged_model_is_no_worse(options):
    same = dict.fromkeys(("new", "old"), ROWS["score"])
    both = howgood.compare(truth=ROWS["truth"], score=same, **options)
    both.require(*(f"{name}>=old" for name in ("accuracy", "recall", "f1", "mcc", "roc_auc")))
    with pytest.raises(AssertionError, match="failed"):
        both.require("accuracy>old")


@pytest.mark.parametrize("classes", [2, 4])
def test_one_changed_row_leaves_that_in_doubt(classes):
    truth, old = np.random.default_rng(0).integers(0, classes, (2, 400))
    new = np.where(np.arange(400) == np.argmax(truth != old), truth, old)
    for said, status in ((old, "passed"), (new, "inconclusive")):
        both = howgood.compare(
            truth=truth, prediction={"new": said, "old": old}, require="accuracy>=old"
        )
        assert both.requirements[0].status == status
