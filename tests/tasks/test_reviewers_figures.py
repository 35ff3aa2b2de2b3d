"""The metrics that are reported on request, and the options for reviews, against other code."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from support import amount_rows, binary_rows, class_rows, series_rows

import howgood

pytestmark = pytest.mark.usefixtures("one_thread")
TRUTH, SCORE, OTHER = binary_rows(1500).values()
POINTS = (700 - 300 * SCORE).round()


def values(report, names):
    return {name: report.metrics[name].value for name in names}


def calibration_error(given, happened, weight):
    bins = np.ceil(given * 10 - 1e-12)
    off = [(weight * (given - happened))[bins == each].sum() for each in np.unique(bins)]
    return np.abs(off).sum() / weight.sum()


@pytest.mark.parametrize("seed", range(8))
def test_two_classes(seed, use_small_pieces):
    if seed & 4:
        use_small_pieces(300, threads=False)
    truth, score, _ = binary_rows(1500, seed, decimals=2 if seed & 1 else None).values()
    weight = np.random.default_rng(seed).lognormal(size=1500) if seed & 2 else np.ones(1500)
    false_rate, recall, _ = sk.roc_curve(truth, score, sample_weight=weight)
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-14)
    fit.fit(np.log(score / (1 - score))[:, None], truth, weight)
    ratios = sk.class_likelihood_ratios(truth, score >= 0.3, sample_weight=weight)
    wanted = {
        "gini": 2 * sk.roc_auc_score(truth, score, sample_weight=weight) - 1,
        "ks": (recall - false_rate).max(),
        "lr_positive": ratios[0],
        "lr_negative": ratios[1],
        "oe_ratio": (weight @ truth) / (weight @ score),
        "calibration_slope": fit.coef_[0, 0],
        "ece": calibration_error(score, truth, weight),
    }
    report = howgood.evaluate(
        truth=truth, score=score, weight=weight, threshold=0.3, also=[*wanted]
    )
    assert values(report, wanted) == pytest.approx(wanted, rel=1e-9)
    assert set(wanted) <= set(report.verdict.headline)


def test_ks_is_the_two_sample_statistic_but_gives_no_credit_for_the_wrong_direction():
    wanted = stats.ks_2samp(SCORE[TRUTH == 1], SCORE[TRUTH == 0]).statistic
    right, wrong = (howgood.evaluate(truth=TRUTH, score=x, metrics="ks") for x in (SCORE, -SCORE))
    assert right.metrics["ks"].value == pytest.approx(wanted)
    assert wrong.metrics["ks"].value < 0.01


def test_many_classes_are_calibrated_on_their_top_class():
    truth, *columns = (table := class_rows(900)).values()
    scores = np.array(columns)
    right = np.array([*table][1:])[scores.argmax(axis=0)] == truth
    report = howgood.evaluate(table, also="ece,calibration_slope")
    assert report.metrics["ece"].value == pytest.approx(
        calibration_error(scores.max(axis=0), right, np.ones(900))
    )
    assert report.metrics["calibration_slope"].value == pytest.approx(
        report.calibration.slope.value, rel=1e-4
    )


@pytest.mark.parametrize("decimals", [None, -1])
@pytest.mark.parametrize("sample", [amount_rows, series_rows])
def test_amounts(sample, decimals, use_small_pieces):
    use_small_pieces(threads=False)
    table = sample(200, decimals=decimals)
    task = {"task": "regression"} if sample is amount_rows else {"horizon": 1}
    report = howgood.evaluate(table, also="rmsle,spearman", **task)
    pair = table["truth"], table["prediction"]
    wanted = {"rmsle": sk.root_mean_squared_log_error(*pair), "spearman": stats.spearmanr(*pair)[0]}
    assert values(report, wanted) == pytest.approx(wanted, rel=1e-10)


def test_the_interval_of_spearman_is_about_that_of_the_jackknife():
    truth, guess = amount_rows(150, decimals=-1).values()
    found = howgood.evaluate(truth=truth, prediction=guess, task="regression", metrics="spearman")
    without = [stats.spearmanr(np.delete(truth, i), np.delete(guess, i))[0] for i in range(150)]
    estimate = found.metrics["spearman"]
    assert (estimate.high - estimate.low) / 3.92 == pytest.approx(
        np.std(without) * 149**0.5, rel=0.05
    )


@pytest.mark.parametrize(
    ("name", "columns", "why"),
    [
        ("rmsle", {"truth": [1.5, -2, 3], "prediction": [1, 2, -1]}, "-1 or less in 2 rows"),
        ("spearman", {"truth": [1.5, 2, 3], "prediction": [2, 2, 2]}, "every prediction is"),
        ("lr_positive", {"truth": [1, 1, 0], "score": [0.9, 0.2, 0.1]}, "no false positive"),
        ("oe_ratio", {"truth": [1, 0], "score": [7, 3]}, "needs probabilities"),
        ("ks", {"truth": [1, 0], "prediction": [1, 0]}, "needs scores"),
        ("gini", {"truth": [1, 1], "score": [0.3, 0.6]}, "one class"),
    ],
)
def test_an_undefined_figure_has_its_reason(name, columns, why):
    found = howgood.evaluate(**columns, also=name).metrics[name]
    assert found.value is None
    assert why in found.reason


def test_the_model_whose_ratio_is_nearer_1_wins():
    both = howgood.compare(truth=TRUTH, score={"half": SCORE / 2, "right": SCORE}, also="oe_ratio")
    assert both.pairs[0].metrics["oe_ratio"].winner == "right"


def test_a_calibrated_model_is_seldom_said_to_have_an_error():
    reports = (howgood.evaluate(binary_rows(300, seed), metrics="ece") for seed in range(100))
    found = [report.metrics["ece"] for report in reports]
    assert min(each.value for each in found) > 0.01
    assert sum(each.low > 0 for each in found) <= 9


def test_the_usual_report_has_none_of_them():
    report = howgood.evaluate(truth=TRUTH, score=SCORE)
    assert not {"gini", "ks", "ece", "oe_ratio"} & report.metrics.keys()
    assert (report.fairness, report.reference) == ({}, None)


@pytest.mark.parametrize("least", [0.5, 0.9, 1])
def test_a_least_specificity_gets_the_best_recall(least):
    false_rate, recall, _ = sk.roc_curve(TRUTH, SCORE)
    report = howgood.evaluate(truth=TRUTH, score=SCORE, min_specificity=least)
    assert report.metrics["recall"].value == recall[1 - false_rate >= least].max()
    assert report.metrics["specificity"].value >= least
    assert report.decision.expected["recall"].value is not None


def test_a_prevalence_is_the_same_as_weights_but_is_not_itself_uncertain():
    weight = np.where(TRUTH, 0.05 / TRUTH.mean(), 0.95 / (1 - TRUTH.mean()))
    given = {"truth": TRUTH, "score": SCORE, "threshold": 0.3}
    found, weighted = (
        howgood.evaluate(**given, **x) for x in ({"prevalence": "5%"}, {"weight": weight})
    )
    assert values(found, found.metrics) == pytest.approx(values(weighted, found.metrics))
    assert np.sum(found.confusion.counts, axis=1) == pytest.approx([1425, 75])
    own, theirs = (x.metrics["precision"] for x in (found, weighted))
    assert own.baseline == pytest.approx(0.05)
    assert own.high - own.low < 0.9 * (theirs.high - theirs.low)
    assert found.metrics["recall"].low == pytest.approx(weighted.metrics["recall"].low)


@pytest.mark.parametrize("name", ["lr_positive", "lr_negative"])
def test_a_prevalence_does_not_move_a_likelihood_ratio_or_its_interval(name):
    given = {"truth": TRUTH[:200], "score": SCORE[:200], "threshold": 0.5, "metrics": name}
    own, plain = (howgood.evaluate(**given, prevalence=x).metrics[name] for x in (0.01, None))
    assert (own.value, own.low, own.high) == pytest.approx(
        (plain.value, plain.low, plain.high), rel=0.01
    )


def test_a_few_heavy_negatives_do_not_make_intervals_too_narrow():
    def measured(seed, rows):
        truth = np.arange(rows) % 2 == 1
        logit = 1.3 * np.random.default_rng(seed).normal(1.3 * (truth - 0.5)) + np.log(0.01 / 0.99)
        given = {"truth": truth, "score": 1 / (1 + np.exp(-logit)), "prevalence": 0.01}
        return howgood.evaluate(**given, metrics=["brier", "calibration_slope"]).metrics

    true = {"brier": measured(0, 1_000_000)["brier"].value, "calibration_slope": 1}
    runs = [measured(seed, 1000) for seed in range(1, 301)]
    for name, value in true.items():
        assert np.mean([x[name].low <= value <= x[name].high for x in runs]) >= 0.93


def test_a_validated_cut_has_its_likelihood_ratios_from_the_training_rows_cut():
    table = {"x": SCORE, "truth": TRUTH}
    report = howgood.validate(table, min_specificity=0.9, also="lr_positive", folds=3)
    expected = {name: each.value for name, each in report.decision.expected.items()}
    ratio = expected["recall"] / (1 - expected["specificity"])
    assert expected["lr_positive"] == pytest.approx(ratio)


def test_a_validated_model_is_fitted_for_the_prevalence():
    table = {"x": np.log(SCORE / (1 - SCORE)), "truth": TRUTH}
    report = howgood.validate(table, prevalence=0.05, also="oe_ratio", folds=3)
    assert report.metrics["oe_ratio"].value == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    "cut",
    [{"threshold": 600}, {"capacity": 200}, {"min_recall": 0.8}, {"cost_fp": 1, "cost_fn": 4}],
)
def test_lower_scores_mirror_higher_ones(cut, tmp_path):
    path, mirrored = (
        tmp_path / "list.csv",
        {k: -x if k == "threshold" else x for k, x in cut.items()},
    )
    low = howgood.evaluate(truth=TRUTH, score=POINTS, lower_is_positive=True, flagged=path, **cut)
    high = howgood.evaluate(truth=TRUTH, score=-POINTS, **mirrored)
    assert low.metrics["recall"] == high.metrics["recall"]
    assert low.decision.threshold == -high.decision.threshold
    assert low.decision.flagged == np.count_nonzero(low.decision.threshold >= POINTS)
    assert low.curves.threshold == tuple(-x for x in high.curves.threshold)
    assert [x.threshold for x in low.deciles] == [-x.threshold for x in high.deciles]
    assert low.scores.edges[0] <= POINTS.min() < POINTS.max() <= low.scores.edges[-1]
    assert np.average(low.scores.edges[1:], weights=low.scores.counts["1"]) < POINTS.mean()
    assert float(path.read_text().splitlines()[1].split(",")[2]) == POINTS.min()
    assert "and below" in low.decision.description


def test_a_printed_threshold_of_lower_scores_flags_the_same_rows():
    given = {"truth": TRUTH, "score": 700 - 300 * SCORE, "lower_is_positive": True}
    chosen = howgood.evaluate(**given, capacity=137).decision
    printed = chosen.description.split()[3]
    assert len(printed) < 9
    assert howgood.evaluate(**given, threshold=printed).decision.flagged == 137


def test_a_decile_ends_at_its_threshold():
    deciles = howgood.evaluate(truth=TRUTH, score=SCORE).deciles
    assert [x.threshold for x in deciles] == np.sort(SCORE)[::-1][149::150].tolist()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"prevalence": 5}, "a share between 0 and 1"),
        ({"prevalence": 0.05, "capacity": 40}, "as a share"),
        ({"prevalence": 0.05, "truth": TRUTH * 0}, "both classes"),
        ({"min_specificity": 0.9, "min_recall": 0.5}, "conflict"),
        ({"lower_is_positive": True, "score": None, "prediction": TRUTH}, "needs scores"),
        ({"lower_is_positive": True, "truth": OTHER}, "for two classes"),
        ({"also": "ginni"}, "Did you mean 'gini'"),
        ({"also": "recall_gap"}, "--protected"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(howgood.InputError, match=words):
        howgood.evaluate(**{"truth": TRUTH, "score": SCORE} | options)
