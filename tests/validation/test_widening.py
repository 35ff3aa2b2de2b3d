"""Intervals and paired tests allow for rows that train the other folds' models."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

import howgood


def reach(estimate):
    return estimate.value - estimate.low


def both(table, tmp_path, metric, **options):
    """The estimate of `validate`, and that of the same predictions taken as given."""
    saved = tmp_path / "held.parquet"
    report = howgood.validate(table, predictions=saved, **options)
    return report.metrics[metric], howgood.evaluate(saved).metrics[metric]


def test_without_signal_the_variance_doubles(customers, tmp_path):
    found, plain = both(customers(seed=2, strength=0), tmp_path, "accuracy")
    assert found.value == plain.value
    assert reach(found) == pytest.approx(math.sqrt(2) * reach(plain))
    assert reach(found.gain) == pytest.approx(math.sqrt(2) * reach(plain.gain))
    assert "widened" in found.method


def test_a_stable_model_is_barely_widened(customers, tmp_path):
    found, plain = both(customers(2000, strength=2), tmp_path, "roc_auc")
    assert reach(plain) < reach(found) < 1.03 * reach(plain)


def test_a_loss_is_not_widened_for_the_noise_in_the_truth(customers, tmp_path):
    table = customers(1000).assign(truth=np.random.default_rng(1).normal(size=1000))
    found, plain = both(table, tmp_path, "mae")
    assert reach(plain) < reach(found) < 1.03 * reach(plain)


@pytest.mark.parametrize("options", [{"test_size": 0.3}, {"time": np.arange(300)}])
def test_nothing_is_widened_where_rows_train_one_way(customers, options):
    report = howgood.validate(customers(strength=0), **options)
    assert "widened" not in report.metrics["accuracy"].method


def test_models_are_compared_at_twice_the_variance(customers, tmp_path):
    table, scores = customers(1000), {}
    models = {"loose": LogisticRegression(), "tight": LogisticRegression(C=0.01)}
    for name, model in models.items():
        howgood.validate(table, model=model, predictions=tmp_path / f"{name}.parquet")
        scores[name] = pd.read_parquet(tmp_path / f"{name}.parquet")["score"]
    plain = howgood.compare(truth=table.truth, score=scores).pairs[0].metrics
    found = howgood.validate(table, model=models).pairs[0].metrics
    for name in ("brier", "f1"):
        assert reach(found[name]) == pytest.approx(math.sqrt(2) * reach(plain[name]))
        z = norm.isf(plain[name].p_value / 2) / math.sqrt(2)
        assert norm.isf(found[name].p_value / 2) == pytest.approx(z, rel=0.02)
