"""Paired differences, winners and the verdict on a comparison."""

import numpy as np
import pytest
from scipy import stats
from support import amount_rows, binary_rows, class_rows

import howgood
from howgood.stats.contrast import holm

BOTH = ["score", "other"]


def placements(truth, score):
    wins = (score[truth][:, None] > score[~truth]) + 0.5 * (score[truth][:, None] == score[~truth])
    return wins.mean(axis=1), wins.mean(axis=0)


@pytest.mark.parametrize("decimals", [None, 1])
def test_paired_delong_against_every_pair_of_rows(decimals, use_small_pieces):
    use_small_pieces()
    table = binary_rows(200, decimals=decimals)
    ours, theirs = (placements(table["truth"] == 1, table[name]) for name in BOTH)
    gaps = [a - b for a, b in zip(ours, theirs, strict=True)]
    value, error = gaps[0].mean(), np.sqrt(sum(each.var(ddof=1) / len(each) for each in gaps))
    found = howgood.compare(table, score=BOTH).pairs[0].metrics["roc_auc"]
    wanted = value, value - stats.norm.ppf(0.975) * error, 2 * stats.norm.sf(abs(value) / error)
    assert (found.value, found.low, found.p_value) == pytest.approx(wanted)


def test_accuracy_uses_exact_mcnemar():
    table = binary_rows(150)
    first, second = ((table[name] >= 0.5) == table["truth"] for name in BOTH)
    wanted = stats.binomtest(int((first > second).sum()), int((first != second).sum())).pvalue
    found = howgood.compare(table, score=BOTH).pairs[0].metrics["accuracy"]
    assert (found.p_value, found.method) == (pytest.approx(wanted), "exact McNemar")


def test_losses_use_a_paired_t_test():
    truth, first = amount_rows(80).values()
    second = first + np.random.default_rng(5).normal(size=80)
    wanted = stats.ttest_rel(np.abs(first - truth), np.abs(second - truth))
    found = (
        howgood.compare(truth=truth, prediction={"a": first, "b": second}).pairs[0].metrics["mae"]
    )
    assert (found.p_value, found.low, found.high) == pytest.approx(
        (wanted.pvalue, *wanted.confidence_interval())
    )


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.usefixtures("one_thread")
def test_every_metric_has_the_spread_that_the_jackknife_finds(task):
    """Leaving out each group in turn checks the influence functions without using them."""
    rng, rows, groups = np.random.default_rng(3), 900, 45
    if task == "binary":
        table, role = binary_rows(rows), "score"
        models = {name: table[name] for name in BOTH}
    elif task == "multiclass":
        table, role = class_rows(rows, classes=3), "score"
        scores = np.array([table[f"c{k}"] for k in range(3)])
        noisy = scores * rng.lognormal(0, 1, scores.shape)
        models = {
            n: dict(zip(["c0", "c1", "c2"], s / s.sum(axis=0), strict=True))
            for n, s in [("a", scores), ("b", noisy)]
        }
    else:
        table, role = amount_rows(rows), "prediction"
        models = {"a": table["prediction"], "b": table["prediction"] + rng.normal(0, 3, rows)}
    group = np.arange(rows) % groups
    weight = rng.lognormal(0, 0.3, rows) * rng.lognormal(0, 0.3, groups)[group]

    def compared(weights, **options):
        return (
            howgood.compare(truth=table["truth"], weight=weights, **{role: models}, **options)
            .pairs[0]
            .metrics
        )

    found = compared(weight, group=group)
    without = [
        compared(weight * (group != left_out), metrics=list(found)) for left_out in range(groups)
    ]
    for name in found.keys() - {"median_absolute_error"}:
        error = np.sqrt((groups - 1) * np.var([each[name].value for each in without]))
        ratio = (found[name].high - found[name].value) / stats.t.ppf(0.975, groups - 1) / error
        # Label metrics never take groups to be more precise than rows, so may be wider.
        assert 0.93 < ratio < (1.3 if "delta" in found[name].method else 1.07), name


def test_three_models_are_corrected_across_pairs():
    table = binary_rows(400) | {"noise": np.random.default_rng(9).random(400)}
    found = howgood.compare(table, score=[*BOTH, "noise"])
    tests = [pair.metrics["roc_auc"] for pair in found.pairs]
    assert [each.p_value for each in tests] == holm([each.p_uncorrected for each in tests])
    assert found.verdict.winner == "score"
    assert found.verdict.text.startswith("'score' is better than 'other' and 'noise' on ROC-AUC.")


def test_a_model_does_not_differ_from_itself():
    truth, score, _ = binary_rows(100).values()
    found = howgood.compare(truth=truth, score={"a": score, "b": score})
    assert {
        (each.value, each.p_value, each.winner) for each in found.pairs[0].metrics.values()
    } == {(0, 1, None)}
    assert found.verdict.level == "inconclusive"


def test_too_close_to_tell_says_how_many_rows_would():
    truth, score, other = binary_rows(60).values()
    models = {"a": score, "b": (score + other) / 2}
    found = howgood.compare(truth=truth, score=models)
    needed = found.pairs[0].metrics["roc_auc"].rows_needed
    assert found.verdict.winner is None
    assert f"about {needed:,} rows would show it" in found.verdict.text
    more = howgood.compare(truth=truth, score=models, count=np.full(60, needed // 60 + 1))
    assert more.pairs[0].metrics["roc_auc"].p_value < 0.01


def test_equal_models_seldom_get_a_winner():
    rng, winners = np.random.default_rng(0), 0
    for _ in range(400):
        truth = rng.random(150) < 0.3
        shared = truth + rng.normal(size=150)
        scores = {name: shared + rng.normal(size=150) for name in "ab"}
        winners += bool(
            howgood.compare(truth=truth, score=scores, metrics=["roc_auc"]).verdict.winner
        )
    assert 0.025 <= winners / 400 <= 0.075


def test_a_tie_at_the_capacity_does_not_hand_the_other_model_a_win():
    truth, score, other = binary_rows(600, signal=3).values()
    found = howgood.compare(
        truth=truth, score={"coarse": score.round() / 2 + 0.25, "fine": other}, capacity=100
    )
    assert found.models["coarse"].decision.flagged == 0
    assert found.models["coarse"].verdict.level == "beats_baseline"
    assert found.verdict.winner is None
    assert "tied at the cut could overturn" in found.verdict.text


def test_rows_that_a_model_skipped_can_void_its_win():
    truth, score, other = binary_rows(600).values()
    score[(score > 0.5) != truth] = np.nan
    found = howgood.compare(truth=truth, score={"picky": score, "other": other})
    assert found.pairs[0].metrics["roc_auc"].winner == "picky"
    assert (found.verdict.level, found.verdict.winner) == ("inconclusive", None)


def test_one_model_is_refused():
    with pytest.raises(howgood.InputError, match=r"one model|two or more"):
        howgood.compare(binary_rows(20), score="score")


def test_flagging_everyone_does_not_win_on_recall():
    models = {"good": np.repeat([1, 0, 1], [80, 210, 10]), "all": np.ones(300, int)}
    verdict = howgood.compare(
        truth=np.arange(300) < 100, prediction=models, problem="screening"
    ).verdict
    assert verdict.winner is None
    assert verdict.text.endswith("'good' does beat its own baseline.")


def test_a_name_that_starts_like_a_sentence_is_kept():
    rows = binary_rows(600)
    both = {"Even odds": np.ones(600, int), "careful": (rows["score"] > 0.5).astype(int)}
    text = howgood.compare(truth=rows["truth"], prediction=both, lead="recall").verdict.text
    assert ". 'Even odds' is no better than flagging as many rows at random." in text
