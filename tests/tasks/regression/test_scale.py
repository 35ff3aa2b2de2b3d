"""Predictions on another scale than the truth."""

import numpy as np
import pytest

import howgood

RNG = np.random.default_rng(0)
SOUND = RNG.lognormal(5, 0.6, 300)
TRUTH = SOUND * RNG.lognormal(-0.02, 0.2, 300)


def check(truth, prediction, **options):
    return howgood.evaluate(truth=truth, prediction=prediction, **options).checks["off-scale"]


@pytest.mark.parametrize(
    "options",
    [{}, {"weight": RNG.lognormal(0, 0.3, 300)}, {"group": np.arange(300) % 15, "metrics": "mae"}],
)
@pytest.mark.parametrize(
    ("truth", "prediction", "seems"),
    [
        (TRUTH, np.log1p(SOUND), "its natural logarithm"),
        (TRUTH, np.log10(SOUND), "its base-10 logarithm"),
        (np.log(TRUTH), SOUND, "their natural logarithm"),
        (TRUTH, SOUND / 1000, "times too small"),
        (TRUTH, SOUND * 2.2, "times too large"),
        (TRUTH, SOUND + 273, "too high throughout"),
        (TRUTH, (SOUND - TRUTH.mean()) / TRUTH.std(), "standardised"),
        (TRUTH, SOUND * 4 + 900, "times the prediction minus"),
        (TRUTH - 180, (SOUND - 180) * 100, "times too large"),
    ],
)
def test_the_scale_is_named(truth, prediction, seems, options):
    found = check(truth, prediction, **options)
    assert seems in found.finding
    assert not found.voids


def test_the_verdict_says_what_a_mend_would_give():
    text = howgood.evaluate(truth=TRUTH, prediction=np.log(SOUND)).verdict.text
    assert text.endswith(f"the average miss to about {np.abs(SOUND - TRUTH).mean():.3g}.")


@pytest.mark.parametrize(
    "prediction",
    [
        SOUND + 50,
        SOUND * 0.8,
        TRUTH.mean() + (SOUND - SOUND.mean()) / 20,
        np.r_[1e9, SOUND[1:]],
        RNG.normal(5, 1, 300),
    ],
)
def test_biased_shrunken_and_useless_models_pass(prediction):
    assert check(TRUTH, prediction).status == "passed"
