"""Class codes and score columns that were matched in another order."""

import numpy as np
import pytest
from support import class_rows

import howgood

RNG = np.random.default_rng(0)
TRUTH = RNG.choice(8, 600, p=np.arange(10, 2, -1) / 52)
GUESS = np.where(RNG.random(600) < 0.8, TRUTH, RNG.integers(0, 8, 600))


def recoded(*codes):
    return np.array([*codes, *range(len(codes), 8)])[GUESS]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weight": RNG.lognormal(0, 0.5, 600)},
        {"group": np.arange(600) % 20},
        {"metrics": "mcc"},
    ],
)
@pytest.mark.parametrize(
    ("prediction", "named"),
    [
        (recoded(1, 0), "say '1' for '0' and '0' for '1', and"),
        (recoded(0, 1, 3, 4, 2), "say '3' for '2', '4' for '3' and '2' for '4', and"),
        (GUESS + 1, "say '1' for '0', '2' for '1', '3' for '2',"),
    ],
)
def test_a_mix_up_voids_the_figures(prediction, named, options):
    report = howgood.evaluate(truth=TRUTH, prediction=prediction, **options)
    assert report.verdict.level == "untrustworthy"
    assert named in report.verdict.text
    mended = np.average(GUESS == TRUTH, weights=options.get("weight"))
    assert f"would be right for {mended:.0%}" in report.verdict.text


@pytest.mark.parametrize("with_predictions", [False, True])
def test_swapped_score_columns(with_predictions):
    table = class_rows(2000, classes=5)
    names = np.array(list(table)[1:])
    if with_predictions:
        table["prediction"] = names[np.argmax([table[name] for name in names], axis=0)]
    table["c3"], table["c4"] = table["c4"], table["c3"]
    check = howgood.evaluate(table).checks["reversed-score"]
    assert "top score picks 'c4' for 'c3' and 'c3' for 'c4'" in check.finding


@pytest.mark.parametrize(
    "prediction",
    [
        recoded(1, 1),
        np.where(GUESS < 2, RNG.integers(0, 2, 600), GUESS),
        np.where(GUESS == 0, 9, GUESS),
        RNG.integers(0, 8, 600),
        (TRUTH + RNG.choice([-1, 0, 1], 600, p=[0.42, 0.16, 0.42])).clip(0, 7),
    ],
)
def test_honest_weaknesses_pass(prediction):
    report = howgood.evaluate(truth=TRUTH, prediction=prediction)
    assert report.checks["reversed-score"].status == "passed"
