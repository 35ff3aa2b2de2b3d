"""Changes since a reference, and drift."""

import math
from pathlib import Path

import numpy as np
import pytest
from support import SAMPLES, amount_rows, binary_rows, class_rows, expit

import howgood

pytestmark = pytest.mark.usefixtures("one_thread")
SAVED = Path(__file__).parents[1] / "records/saved"


def month(rows=3000, seed=0, *, lift=0.0, **options):
    truth, score, _ = binary_rows(rows, seed, **options).values()
    return {
        "left": np.where(truth, "gone", "stayed"),
        "p": expit(np.log(score / (1 - score)) + lift),
        "plan": np.resize(["basic", "plus"], rows),
    }


def approved(rows=3000, **options):
    return howgood.evaluate(month(rows), truth="left", score="p", positive="gone", **options)


def test_a_change_is_unpaired_and_its_p_value_agrees_with_its_interval():
    then = approved(threshold=0.3)
    now = howgood.evaluate(month(seed=1, signal=1.2), reference=then)
    a, b, change = now.metrics["roc_auc"], then.metrics["roc_auc"], now.reference.metrics["roc_auc"]
    assert change.value == a.value - b.value
    assert change.high == pytest.approx(
        change.value + math.hypot(a.high - a.value, b.value - b.low)
    )
    assert all(
        (x.p_value < 0.05) == (x.low > 0 or x.high < 0) for x in now.reference.metrics.values()
    )
    assert now.to_text().startswith("Worse than the reference")


def test_a_rise_in_precision_does_not_hide_a_fall_in_recall():
    now = howgood.evaluate(month(seed=1, lift=-1.5), reference=approved(min_recall=0.8))
    assert now.reference.metrics[now.reference.lead_metric].low > 0
    assert now.to_text().startswith("Worse than the reference on recall")


def test_the_references_own_confidence_does_not_matter():
    found = [
        howgood.evaluate(month(seed=1), reference=approved(confidence=x), confidence=0.95)
        for x in (0.8, 0.95)
    ]
    first, second = (each.reference.metrics["recall"] for each in found)
    assert first.low == pytest.approx(second.low, abs=1e-3)


def test_settings_come_from_the_reference_unless_given():
    then = approved(min_recall=0.8, by="plan", also="ks", case="leavers", require="recall>0.99")
    now = howgood.evaluate(month(seed=1), reference=then)
    assert (now.positive, now.decision.threshold) == ("gone", then.decision.threshold)
    assert (now.requirements, now.decision.expected) == ((), None)
    assert now.reference.metrics["recall"].then == then.decision.expected["recall"]
    assert now.verdict.lead_metric == then.verdict.lead_metric == "precision"
    assert "ks" in now.reference.metrics
    assert "leavers" in now.verdict.text
    assert howgood.evaluate(month(seed=2), reference=now).slices.keys() == {"plan"}
    other = howgood.evaluate(month(seed=1), reference=then, capacity=50)
    assert other.decision.flagged == 50
    lower = howgood.evaluate(month(seed=1), reference=then, threshold=0.1)
    assert any("cut is not the reference's" in note for note in lower.reference.notes)


def test_a_capacity_is_filled_anew_and_costs_come_along():
    assert (
        howgood.evaluate(month(500, 1), reference=approved(capacity="10%")).decision.flagged == 50
    )
    then = approved(cost_fp=1, cost_fn=5)
    now = howgood.evaluate(month(seed=1), reference=then)
    assert now.decision.threshold == then.decision.threshold
    assert now.reference.lead_metric == "cost"


def test_one_model_of_a_comparison_serves():
    rows = binary_rows(500)
    then = howgood.compare(rows, score=["score", "other"]).models["other"]
    assert howgood.evaluate(rows, reference=then).reference.metrics["roc_auc"].value == 0


def test_a_month_without_flags_still_has_the_references_cut():
    now = howgood.evaluate(month(lift=-9), reference=approved(threshold=0.9))
    assert (now.decision.flagged, now.reference.notes) == (0, ())


def test_a_smaller_month_is_not_better_for_its_capacity():
    half = {name: values[:1500] for name, values in month().items()}
    now = howgood.evaluate(half, reference=approved(capacity=300), require="recall>reference")
    assert now.reference.metrics["recall"].low > 0
    assert (now.requirements[0].status, now.reference.lead_metric) == ("inconclusive", "roc_auc")
    assert "better" not in now.to_text().lower()


def test_automatic_bins_are_the_references_and_a_segment_that_is_gone_is_named():
    def rows(seed):
        return month(seed=seed) | {
            "age": np.random.default_rng(seed).gamma(9, 4e6 + 2e5 * seed, 3000)
        }

    options = {"truth": "left", "score": "p", "positive": "gone", "by": ["age", "plan"]}
    then = howgood.evaluate(rows(0), **options)
    now = howgood.evaluate(rows(1) | {"plan": ["basic"] * 3000}, reference=then)
    assert [*now.slices["age"]] == [*then.slices["age"]] == [*now.reference.slices["age"]]
    assert next(iter(now.slices["age"].values())).rows < 550
    assert any("'plus', which these rows lack" in note for note in now.reference.notes)


def test_a_side_column_that_is_gone_is_noted_but_another_score_never_stands_in():
    then = howgood.evaluate(
        month() | {"w": np.arange(3000) % 3 + 1},
        truth="left",
        score="p",
        positive="gone",
        weight="w",
    )
    now = howgood.evaluate(month(seed=1), reference=then)
    assert any("weight 'w'" in note for note in now.reference.notes)
    renamed = {"score" if name == "p" else name: x for name, x in month(seed=1).items()}
    with pytest.raises(howgood.InputError, match="--score 'score'"):
        howgood.evaluate(renamed, reference=then)
    assert howgood.evaluate(renamed, reference=then, score="score").reference.psi < 0.05


def test_gates_on_the_whole_a_segment_and_drift():
    then, new = approved(threshold=0.3, by="plan"), month(seed=1)
    new["p"] = np.where(new["plan"] == "plus", new["p"] / 2, new["p"])
    rules = [
        "roc_auc>=reference-0.1",
        "recall[plan=basic]>=reference-0.1",
        "recall[plan=*]>=reference-0.1",
    ]
    rules += ["recall[class=gone]>=reference", "psi<0.01", "roc_auc[plan=basic]>=reference"]
    found = [x.status for x in howgood.evaluate(new, reference=then, require=rules).requirements]
    assert found == ["passed", "passed", "failed", "failed", "failed", "inconclusive"]


def test_unscored_rows_can_overturn_a_change():
    new = month(seed=1)
    new["p"][:900] = np.nan
    report = howgood.evaluate(new, reference=approved(), require="roc_auc>=reference-0.1")
    assert report.requirements[0].status == "inconclusive"


def test_a_void_reference_meets_no_gate():
    then = howgood.evaluate(
        month() | {"p": 1 - month()["p"]}, truth="left", score="p", positive="gone"
    )
    now = howgood.evaluate(month(seed=1), reference=then, require="roc_auc>=reference")
    assert now.requirements[0].status == "failed"
    assert "Better than the reference" not in now.to_text()


def test_psi_is_that_of_the_references_tenths():
    new = month(seed=1, lift=0.6)
    edges = np.sort(month()["p"])[300::300]
    now = np.bincount(edges.searchsorted(new["p"], "right")) / 3000
    found = howgood.evaluate(new, reference=approved())
    assert found.reference.psi == pytest.approx((now - 0.1) @ np.log(now / 0.1), rel=0.02)
    assert howgood.evaluate(month(), reference=approved()).reference.psi == 0


@pytest.mark.parametrize(
    ("rows", "lift", "status"),
    [(200_000, 0.15, "passed"), (1000, 1.0, "failed"), (40, 0.0, "not_checked")],
)
def test_drift_goes_by_size_and_not_by_significance_alone(rows, lift, status):
    report = howgood.evaluate(month(rows, 1, lift=lift), reference=approved(rows))
    assert report.checks["score-drift"].status == status
    assert (report.reference.drift.psi.low > 0) == bool(lift)


def test_drift_at_the_very_top_of_the_list():
    then, new = approved(20_000, threshold=0.95), month(20_000, 1)
    new["p"] = np.where(new["p"] > 0.85, 0.97, new["p"])
    report = howgood.evaluate(new, reference=then)
    assert report.reference.psi < 0.01
    assert "now reach its threshold" in report.checks["score-drift"].finding


@pytest.mark.parametrize("task", SAMPLES)
def test_every_task_can_be_watched(task):
    then = howgood.evaluate(SAMPLES[task](600))
    now = howgood.evaluate(SAMPLES[task](600), reference=then)
    assert now.reference.metrics.keys() == then.metrics.keys()
    assert {each.value for each in now.reference.metrics.values()} - {None} == {0}
    assert (now.reference.psi, now.checks["score-drift"].status) == (0, "passed")


def test_predicted_amounts_and_classes_drift_too():
    amounts, classes = amount_rows(600, 1), class_rows(600, 1)
    amounts["prediction"] += 8
    labels = {
        "truth": classes["truth"],
        "prediction": np.where(classes["c0"] > 0.1, "new", classes["truth"]),
    }
    for sample, new in ((amount_rows, amounts), (class_rows, labels)):
        report = howgood.evaluate(new, reference=howgood.evaluate(sample(600)))
        assert report.checks["score-drift"].status == "failed"


def test_a_report_of_the_first_release_serves_and_says_what_it_lacks():
    then = howgood.load(SAVED / "format-1-binary.json")
    rows = binary_rows(500)
    given = {"truth": np.array(then.confusion.labels)[rows["truth"]], "score": rows["score"]}
    now = howgood.evaluate(
        **given, reference=SAVED / "format-1-binary.json", also="gini", threshold=0.5
    )
    assert now.reference.metrics["roc_auc"].then.value == then.metrics["roc_auc"].value
    assert now.reference.psi is not None
    assert "earlier howgood" in now.reference.notes[0]
    assert "lacks gini" in " ".join(now.reference.notes)
    with pytest.raises(howgood.InputError, match="reference has no gini"):
        now.require("gini>=reference")


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (amount_rows(50), {"reference": howgood.evaluate(binary_rows(50))}, "binary task, but"),
        (binary_rows(50), {"reference": howgood.evaluate(class_rows(50))}, "multiclass task, but"),
        (binary_rows(50), {"reference": howgood.evaluate(amount_rows(50))}, "regression task, but"),
        (month(50), {"reference": approved(50), "positive": "stayed"}, "positive class is 'gone'"),
        (binary_rows(50), {"reference": approved(50)}, "positive class 'gone'"),
        (month(50), {"reference": approved(50), "lower_is_positive": True}, "flags high scores"),
        ({"p": [0.2, 0.4]}, {"reference": approved(50)}, "howgood apply"),
        (month(50), {"reference": SAVED / "format-1-comparison.json"}, "a comparison"),
        (month(50), {"reference": "nowhere.json"}, "cannot be read"),
    ],
)
def test_refusals(rows, options, words):
    with pytest.raises(howgood.InputError, match=words):
        howgood.evaluate(rows, **options)


def test_the_reference_is_never_written_over(tmp_path):
    approved(50).save(path := tmp_path / "may.json")
    with pytest.raises(howgood.InputError, match="written over"):
        howgood.evaluate(month(50), reference=path, output=path)
    with pytest.raises(howgood.InputError, match="written over"):
        howgood.evaluate(month(50), reference=path).save(path)
