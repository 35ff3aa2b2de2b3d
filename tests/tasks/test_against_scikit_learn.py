"""Seeded random tables, with ties, weights and extreme values, against scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from support import amount_rows, binary_rows, class_rows

import howgood

SEEDS = range(24)


def setting(seed, use_small_pieces):
    """Each mix of ties, weights and many blocks comes up under three seeds, one with threads."""
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(60, 400))
    if seed & 4:
        use_small_pieces(threads=seed < 8)
    return rows, 1 if seed & 1 else None, rng.lognormal(0, 1.5, rows) if seed & 2 else None


def assert_values(report, wanted):
    found = {name: report.metrics[name].value for name in wanted}
    assert found == pytest.approx(wanted, rel=1e-10, abs=1e-13)


def of_labels(truth, predicted, **weights):
    return {
        "accuracy": sk.accuracy_score(truth, predicted, **weights),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, predicted, **weights),
        "mcc": sk.matthews_corrcoef(truth, predicted, **weights),
        "kappa": sk.cohen_kappa_score(truth, predicted, **weights),
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_two_classes(seed, use_small_pieces):
    rows, decimals, weight = setting(seed, use_small_pieces)
    truth, score, _ = binary_rows(rows, seed, decimals=decimals).values()
    report = howgood.evaluate(truth=truth, score=score, weight=weight, beta=2)
    flags, w = score >= 0.5, {"sample_weight": weight}
    wanted = of_labels(truth, flags, **w) | {
        "precision": sk.precision_score(truth, flags, **w),
        "recall": sk.recall_score(truth, flags, **w),
        "f1": sk.f1_score(truth, flags, **w),
        "fbeta": sk.fbeta_score(truth, flags, beta=2, **w),
        "specificity": sk.recall_score(truth, flags, pos_label=0, **w),
        "npv": sk.precision_score(truth, flags, pos_label=0, **w),
        "roc_auc": sk.roc_auc_score(truth, score, **w),
        "average_precision": sk.average_precision_score(truth, score, **w),
        "log_loss": sk.log_loss(truth, score, **w),
        "brier": sk.brier_score_loss(truth, score, **w),
    }
    assert wanted.keys() == report.metrics.keys()
    assert_values(report, wanted)
    np.testing.assert_allclose(report.confusion.counts, sk.confusion_matrix(truth, flags, **w))
    false_rate, recall, cuts = sk.roc_curve(truth, score, drop_intermediate=False, **w)
    assert report.curves.threshold == tuple(cuts[1:])
    np.testing.assert_allclose(report.curves.recall, recall[1:])
    np.testing.assert_allclose(report.curves.false_positive_rate, false_rate[1:])


@pytest.mark.parametrize("seed", SEEDS)
def test_extreme_scores(seed, use_small_pieces):
    rows, _, weight = setting(seed, use_small_pieces)
    rng = np.random.default_rng(seed)
    ulps = 1 + np.arange(40) * np.finfo(float).eps
    pool = [0.0, -0.0, 5e-324, -5e-324, 1e308, -1e308, np.inf, -np.inf, *ulps, *-ulps]
    truth, score = rng.random(rows) < 0.4, rng.choice(pool[8:] if seed & 1 else pool, rows)
    ranks, w = np.unique(score, return_inverse=True)[1], {"sample_weight": weight}
    wanted = {
        "roc_auc": sk.roc_auc_score(truth, ranks, **w),
        "average_precision": sk.average_precision_score(truth, ranks, **w),
    }
    assert_values(howgood.evaluate(truth=truth, score=score, weight=weight), wanted)


@pytest.mark.parametrize("seed", SEEDS)
def test_many_classes(seed, use_small_pieces):
    rows, decimals, weight = setting(seed, use_small_pieces)
    table = class_rows(rows, seed, classes=3 + seed % 3, decimals=decimals)
    report = howgood.evaluate(table, weight=weight)
    truth, *columns = table.values()
    scores, w = np.array(columns).T, {"sample_weight": weight}
    predicted = np.array(list(table)[1:])[scores.argmax(axis=1)]
    wanted = of_labels(truth, predicted, **w) | {
        "roc_auc_macro": sk.roc_auc_score(truth, scores, multi_class="ovr", **w),
        "log_loss": sk.log_loss(truth, scores, **w),
        "brier": sk.brier_score_loss(truth, scores, **w),
    }
    pairs = [(a, b) for a in table if a != "truth" for b in table if b not in ("truth", a)]
    wanted["roc_auc_hand_till"] = np.mean(
        [
            sk.roc_auc_score(
                truth == a,
                table[a],
                sample_weight=np.isin(truth, [a, b]) * (1 if weight is None else weight),
            )
            for a, b in pairs
        ]
    )
    for average in ("macro", "micro", "weighted"):
        found = sk.precision_recall_fscore_support(
            truth, predicted, average=average, zero_division=np.nan, **w
        )
        wanted |= {
            f"{name}_{average}": found[i] for i, name in enumerate(("precision", "recall", "f1"))
        }
    assert wanted.keys() == report.metrics.keys()
    assert_values(report, wanted)
    _, recall, f1, support = sk.precision_recall_fscore_support(
        truth, predicted, zero_division=0, **w
    )
    found = [(row.recall.value, row.f1.value, row.support) for row in report.classes.values()]
    np.testing.assert_allclose(found, np.array([recall, f1, support]).T)


@pytest.mark.parametrize("seed", range(8))
def test_grades(seed, use_small_pieces):
    rows, _, weight = setting(seed, use_small_pieces)
    table = class_rows(rows, seed)
    order = np.random.default_rng(seed).permutation(["c0", "c1", "c2", "c3", "absent"]).tolist()
    truth, *columns = table.values()
    predicted = np.array(list(table)[1:])[np.argmax(columns, axis=0)]
    wanted = sk.cohen_kappa_score(
        truth, predicted, labels=order, weights="quadratic", sample_weight=weight
    )
    assert_values(howgood.evaluate(table, weight=weight, order=order), {"kappa_quadratic": wanted})


def test_a_long_matrix_of_class_scores():
    truth, *columns = class_rows(100_001, classes=3).values()
    truth, scores = (
        np.unique(truth, return_inverse=True)[1],
        np.ascontiguousarray(np.array(columns).T),
    )
    assert_values(
        howgood.evaluate(truth=truth, score=scores), {"log_loss": sk.log_loss(truth, scores)}
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_regression(seed, use_small_pieces):
    rows, decimals, weight = setting(seed, use_small_pieces)
    scale, shift = [(1, 0), (1e-60, 0), (1e60, 0), (1, 1e6)][seed // 6]
    truth, predicted = (
        v * scale + shift for v in amount_rows(rows, seed, decimals=decimals).values()
    )
    report = howgood.evaluate(truth=truth, prediction=predicted, weight=weight, task="regression")
    w = {"sample_weight": weight}
    wanted = {
        "mae": sk.mean_absolute_error(truth, predicted, **w),
        "mse": sk.mean_squared_error(truth, predicted, **w),
        "rmse": sk.root_mean_squared_error(truth, predicted, **w),
        "r2": sk.r2_score(truth, predicted, **w),
        "mape": np.average(np.abs(predicted / truth - 1), weights=weight),
        "median_absolute_error": sk.median_absolute_error(truth, predicted, **w),
        "bias": np.average(predicted - truth, weights=weight),
    }
    found = {name: estimate.value for name, estimate in report.metrics.items()}
    assert found == pytest.approx(wanted, rel=1e-9, abs=0)
    assert all(
        each.low < each.value < each.high
        for name, each in report.metrics.items()
        if "median" not in name
    )


@pytest.mark.parametrize(("rows", "stretch"), [(300, 1), (30_000, 1), (30_000, 0.01), (30_000, 6)])
def test_calibration_matches_a_logistic_fit_on_the_rows(rows, stretch):
    truth, score, _ = binary_rows(rows).values()
    weight = np.random.default_rng(0).lognormal(size=rows)
    score = 1 / (1 + np.exp(-0.4 - stretch * np.log(score / (1 - score))))
    logit = np.log(score / (1 - score))
    found = howgood.evaluate(truth=truth, score=score, weight=weight).calibration
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    assert found.slope.value == pytest.approx(
        fit.fit(logit[:, None], truth, weight).coef_[0, 0], rel=1e-5
    )
    shifted = 1 / (1 + np.exp(-logit - found.intercept.value))
    assert np.average(shifted - truth, weights=weight) == pytest.approx(0, abs=1e-7)
