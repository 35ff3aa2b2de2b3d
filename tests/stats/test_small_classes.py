"""Comparisons where a class or tag has only a few rows or groups."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, softmax

import howgood
from howgood.data.local import LocalDataset
from howgood.data.ragged import Ragged
from howgood.stats import small_classes
from howgood.stats.small_classes import units_by_class

GROUPS = np.arange(240) // 8
CLASSES = np.repeat(np.arange(5), [60, 57, 1, 1, 1])
GROUPED_CLASSES = np.repeat(np.arange(4), [112, 112, 8, 8])


def equal_models(rng, truth, group=None, **options):
    """In groups, the models' noise is the same for a whole group."""
    many = truth.dtype != bool
    flags = np.eye(truth.max() + 1)[truth] if many else truth
    rows = np.arange(len(truth)) if group is None else group
    margins = {name: flags + rng.normal(size=flags.shape)[rows] for name in "ab"}
    scores = {k: softmax(x, axis=1) if many else expit(x - 0.5) for k, x in margins.items()}
    options |= {"task": "multiclass"} if many else {}
    return howgood.compare(truth=truth, score=scores, group=group, misses=0, **options)


@pytest.mark.parametrize(
    ("truth", "options", "metrics"),
    [
        (np.arange(120) < 1, {}, "roc_auc,gini,average_precision,calibration_slope"),
        (np.arange(120) > 0, {}, "roc_auc"),
        (np.arange(120) < 1, {"prevalence": 0.3}, "log_loss,brier"),
        (GROUPS == 0, {"group": GROUPS}, "roc_auc,average_precision"),
        (CLASSES, {}, "balanced_accuracy,f1_macro,roc_auc_macro,roc_auc_hand_till"),
        (GROUPED_CLASSES, {"group": GROUPS}, "balanced_accuracy,roc_auc_macro"),
        (
            np.array([GROUPS % 2 == 0, GROUPS == 1, GROUPS == 2]).T,
            {"group": GROUPS},
            "recall_macro,roc_auc_macro,average_precision_macro",
        ),
    ],
    ids=["positive", "negative", "prevalence", "group", "classes", "grouped", "tags"],
)
@pytest.mark.usefixtures("one_thread")
def test_equal_models_seldom_get_a_winner(truth, options, metrics):
    rng, winners = np.random.default_rng(0), Counter()
    for _ in range(30):
        (pair,) = equal_models(rng, truth, metrics=metrics, **options).pairs
        winners.update(name for name in metrics.split(",") if pair.metrics[name].winner)
    assert max(winners.values(), default=0) <= 3


def test_one_group_of_positives_settles_no_recall():
    truth, group = np.arange(1200) < 40, np.arange(1200) // 40
    flags = {"a": truth | (group == 9), "b": group == 9}
    (pair,) = howgood.compare(truth=truth, prediction=flags, group=group).pairs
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
def test_the_groups_of_each_class(as_tags, monkeypatch, use_small_pieces):
    use_small_pieces()
    monkeypatch.setattr(small_classes, "_MOST_CELLS", 3)
    rng = np.random.default_rng(0)
    group, weight, truth = rng.integers(0, 25, 300), rng.random(300), rng.integers(0, 7, 300)
    flags = np.eye(8, dtype=bool)[truth]
    if as_tags:
        flags[::3, 2] = True
    rows = {"truth": Ragged.of_flags(flags) if as_tags else truth, "group": group, "weight": weight}
    totals = np.eye(25)[group].T @ (flags * weight[:, None])[:, :7]
    found = units_by_class(LocalDataset(rows), weight @ flags, weight**2 @ flags)
    assert found == pytest.approx([*totals.sum(axis=0) ** 2 / (totals**2).sum(axis=0), np.inf])


@pytest.mark.parametrize(("holding", "status"), [(2, "failed"), (9, "failed"), (10, "passed")])
def test_few_cases_counts_the_groups_that_hold_a_class(holding, status):
    group = np.arange(2000) // 40
    score = np.random.default_rng(0).random(2000)
    check = howgood.evaluate(truth=(group < holding) * 1, score=score, group=group).checks[
        "few-cases"
    ]
    assert check.status == status
    saw = f"The rows of the class '1' are worth only about {holding} groups."
    assert (saw in check.message) == (status == "failed")
