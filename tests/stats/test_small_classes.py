"""Comparisons where a class or tag has only a few rows or groups."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, softmax

import howgood
from howgood.data.local import LocalDataset
from howgood.data.ragged import Ragged
from howgood.stats import class_units

GROUPS = np.arange(240) // 8
CLASSES = np.repeat(np.arange(5), [60, 57, 1, 1, 1])
GROUPED_CLASSES = np.repeat(np.arange(4), [112, 112, 8, 8])


def equal_models(rng, truth, **options):
    """A model's noise is the same for a whole group, or time."""
    many = truth.dtype != bool
    flags = np.eye(truth.max() + 1)[truth] if many else truth
    rows = options.get("group", options.get("time", np.arange(len(truth))))
    margins = {name: flags + rng.normal(size=flags.shape)[rows] for name in "ab"}
    scores = {k: softmax(x, axis=1) if many else expit(x - 0.5) for k, x in margins.items()}
    options |= {"task": "multiclass"} if many else {}
    return howgood.compare(truth=truth, score=scores, misses=0, **options)


@pytest.mark.parametrize(
    ("truth", "options", "metrics"),
    [
        (np.arange(120) < 1, {}, "roc_auc,gini,average_precision,calibration_slope"),
        (np.arange(120) > 0, {}, "roc_auc"),
        (np.arange(120) < 1, {"prevalence": 0.3}, "log_loss,brier"),
        (GROUPS == 0, {"group": GROUPS}, "roc_auc,average_precision"),
        (GROUPS == 9, {"time": GROUPS}, "roc_auc,average_precision"),
        (np.arange(120) < 2, {"min_recall": 0.8}, "balanced_accuracy,specificity"),
        (CLASSES, {}, "balanced_accuracy,f1_macro,roc_auc_macro,roc_auc_hand_till"),
        (GROUPED_CLASSES, {"group": GROUPS}, "balanced_accuracy,roc_auc_macro"),
        (
            np.array([GROUPS % 2 == 0, GROUPS == 1, GROUPS == 2]).T,
            {"group": GROUPS},
            "recall_macro,roc_auc_macro,average_precision_macro",
        ),
    ],
    ids=[
        "positive",
        "negative",
        "prevalence",
        "group",
        "time",
        "chosen",
        "classes",
        "grouped",
        "tags",
    ],
)
@pytest.mark.usefixtures("one_thread")
def test_equal_models_seldom_get_a_winner(truth, options, metrics):
    rng, winners = np.random.default_rng(0), Counter()
    for _ in range(30):
        (pair,) = equal_models(rng, truth, metrics=metrics, **options).pairs
        winners.update(name for name in metrics.split(",") if pair.metrics[name].winner)
    assert max(winners.values(), default=0) <= 3


@pytest.mark.parametrize("role", ["group", "time"])
def test_one_batch_of_positives_settles_no_recall(role):
    truth, group = np.arange(1200) < 40, np.arange(1200) // 40
    flags = {"a": truth | (group == 9), "b": group == 9}
    (pair,) = howgood.compare(truth=truth, prediction=flags, **{role: group}).pairs
    assert (pair.metrics["recall"].value, pair.metrics["recall"].winner) == (1, None)


def test_the_variance_for_five_positives():
    rng, truth = np.random.default_rng(1), np.arange(200) < 5
    scores = {name: truth + rng.normal(size=200) for name in "ab"}
    ours, theirs = (each[truth, None] > each[~truth] for each in scores.values())
    apart = ours * 1.0 - theirs
    seen = sum(each.var(ddof=1) / len(each) for each in (apart.mean(axis=0), apart.mean(axis=1)))
    one_more = sum(x.mean() * (1 - x.mean()) / 3 for x in (ours, theirs)) / 5**2
    error = np.sqrt(seen + (apart.mean() ** 2 + one_more) * (30 / 5 - 1) / 29)
    (pair,) = howgood.compare(truth=truth, score=scores, also="gini").pairs
    found, gini = pair.metrics["roc_auc"], pair.metrics["gini"]
    assert found.p_value == pytest.approx(2 * stats.norm.sf(abs(apart.mean()) / error))
    assert found.method == "paired DeLong, for small classes"
    assert (gini.low, gini.p_value) == pytest.approx((2 * found.low, found.p_value))


@pytest.mark.parametrize(
    ("truth", "group"),
    [(np.arange(400) < 10, None), (np.arange(400) % 4 == 0, np.arange(400) // 100)],
    ids=["ten positives", "four groups in all"],
)
def test_a_far_better_model_still_wins(truth, group):
    noise = np.random.default_rng(0).normal(size=(2, 400))
    scores = {"good": 3 * truth + noise[0], "bad": noise[1]}
    assert howgood.compare(truth=truth, score=scores, group=group).verdict.winner == "good"


def test_a_difference_stays_within_what_is_possible():
    truth, score = np.arange(100) == 0, np.arange(100.0)
    scores = {"a": np.where(truth, 95.5, score), "b": np.where(truth, 5.5, score)}
    found = howgood.compare(truth=truth, score=scores).pairs[0].metrics["roc_auc"]
    assert -1 <= found.low < 0
    assert (found.high, found.winner) == (1, None)


def test_so_do_those_of_labels_and_a_gain_over_the_users_rule():
    truth, other = np.arange(500) == 0, np.arange(500) == 499
    (pair,) = howgood.compare(truth=truth, prediction={"a": truth.copy(), "b": other}).pairs
    assert (pair.metrics["recall"].low, pair.metrics["recall"].high) == (-1, 1)
    table = {"truth": truth, "prediction": truth.copy(), "rule": other}
    gain = howgood.evaluate(table, baseline="rule").metrics["recall"].gain
    assert (gain.low, gain.high) == (-1, 1)


def test_a_threshold_that_two_rows_placed_passes_no_gate():
    truth, rest = np.arange(500) < 2, 0.3 * (np.arange(500) % 100) / 100
    scores = {"a": np.where(truth, 0.9, rest), "b": np.where(truth, 0.1, rest)}
    found = howgood.compare(truth=truth, score=scores, maximize="f1", require="f1>b")
    assert (found.verdict.winner, found.requirements[0].status) == (None, "inconclusive")


def test_models_that_are_the_same_differ_by_nothing():
    guesses = np.roll(CLASSES, 7)
    found = howgood.compare(truth=CLASSES, prediction={"a": guesses, "b": guesses.copy()})
    apart = found.pairs[0].metrics["balanced_accuracy"]
    assert (apart.low, apart.high) == (0, 0)


def test_one_stray_prediction_makes_no_winner():
    truth = np.arange(3000) % 3
    guesses = np.where(np.arange(3000) % 10, truth, (truth + 1) % 3)
    models = {"a": guesses, "b": np.where(np.arange(3000) == 0, 3, guesses)}
    found = howgood.compare(truth=truth, prediction=models, task="multiclass", lead="f1_macro")
    assert found.pairs[0].metrics["f1_macro"].value > 0.2
    assert found.verdict.winner is None


@pytest.mark.parametrize("as_tags", [False, True])
def test_the_groups_and_times_of_each_class(as_tags, monkeypatch, use_small_pieces):
    use_small_pieces()
    monkeypatch.setattr(class_units, "_MOST_CELLS", 3)
    rng = np.random.default_rng(0)
    group, weight, truth = rng.integers(0, 25, 300), rng.random(300), rng.integers(0, 7, 300)
    flags = np.eye(8, dtype=bool)[truth]
    if as_tags:
        flags[::3, 2] = True
    rows = {"truth": Ragged.of_flags(flags) if as_tags else truth, "group": group, "weight": weight}
    rows["tick"] = np.arange(300) // 12
    found = class_units.class_units(LocalDataset(rows), weight @ flags, weight**2 @ flags)
    for held, codes in (found.groups, group), (found.ticks, rows["tick"]):
        totals = np.eye(25)[codes].T @ (flags * weight[:, None])[:, :7]
        wanted = totals.sum(axis=0) ** 2 / (totals**2).sum(axis=0)
        assert held.by_class == pytest.approx([*wanted, np.inf])


@pytest.mark.parametrize(("role", "words"), [("group", "groups"), ("time", "stretches of time")])
@pytest.mark.parametrize(("holding", "status"), [(2, "failed"), (9, "failed"), (10, "passed")])
def test_few_cases_counts_the_batches_that_hold_a_class(holding, status, role, words):
    batch, score = np.arange(2000) // 40, np.random.default_rng(0).random(2000)
    report = howgood.evaluate(truth=(batch < holding) * 1, score=score, **{role: batch})
    assert report.checks["few-cases"].status == status
    saw = f"The rows of the class '1' crowd into about {holding} {words}."
    assert (saw in report.checks["few-cases"].message) == (status == "failed")


def test_few_times_in_all_are_not_held_against_a_class():
    rows, score = np.arange(2000), np.random.default_rng(0).random(2000)
    report = howgood.evaluate(truth=rows % 5 == 0, score=score, time=rows // 500)
    assert report.checks["few-cases"].status == "passed"


def test_few_cases_names_a_tag_that_nearly_every_row_has():
    truth = np.array([np.arange(200) % 2 == 0, np.arange(200) > 0]).T
    score = np.random.default_rng(0).random((200, 2))
    message = howgood.evaluate(truth=truth, score=score).checks["few-cases"].message
    assert "The tag '1' is absent from only 1 row." in message
