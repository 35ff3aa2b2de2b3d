"""Rounding must not spoil the figures of ordinary rows beside a wild one."""

import numpy as np
import pytest

import howgood


@pytest.mark.parametrize("wild", [1e15, 1e18, 3.4e38])
def test_the_bias_by_size_beside_an_exploded_prediction(wild):
    rng = np.random.default_rng(0)
    truth = rng.lognormal(3, 1, 2000)
    prediction = truth * rng.lognormal(0, 0.3, 2000)
    prediction[-1] = wild
    rest, alone = howgood.evaluate(truth=truth, prediction=prediction).errors.by_size
    errors = (prediction - truth)[:-1]
    assert (rest.actual, alone.actual) == pytest.approx((truth[:-1].mean(), truth[-1]))
    assert rest.bias.value == pytest.approx(errors.mean())
    reach = 1.961 * errors.std(ddof=1) / np.sqrt(len(errors))
    assert rest.bias.high - rest.bias.value == pytest.approx(reach, rel=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_losses_that_differ_by_rounding_alone_have_no_tail(seed):
    rng = np.random.default_rng(seed)
    truth, weight = rng.lognormal(3, 1, 5000), rng.pareto(0.7, 5000)
    mae = howgood.evaluate(truth=truth, prediction=truth + 1, weight=weight).metrics["mae"]
    assert (mae.low, mae.high) == pytest.approx((1, 1))
