"""One contrast serves two models, two segments, and a model and its baseline."""

import numpy as np
import pytest
from support import amount_rows, binary_rows

import howgood
from howgood.data.local import Loaded
from howgood.engine.posing import pose
from howgood.engine.settings import Settings
from howgood.inputs import Request, load
from howgood.stats.contrast import contrast, holm
from howgood.stats.intervals import critical, wilson
from howgood.stats.measure import Measure, Undefined


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def measures(table, **roles):
    loaded = Loaded.locally(load(table, Request(**roles)))
    (task,) = pose(loaded.setup, Settings())
    found = task.evaluate(loaded.rows)
    return found.measures, found.data


@pytest.mark.parametrize("design", [{}, {"weight": "w", "group": "shop"}], ids=str)
@pytest.mark.parametrize(
    ("sample", "role", "name", "guess"),
    [
        (amount_rows, "prediction", "mae", np.median),
        (amount_rows, "prediction", "median_absolute_error", np.median),
        (amount_rows, "prediction", "rmse", np.mean),
        (binary_rows, "score", "log_loss", np.mean),
        (binary_rows, "score", "brier", np.mean),
    ],
)
def test_a_baseline_pairs_like_a_model_that_gives_its_answer(sample, role, name, guess, design):
    rows = 301
    if name == "median_absolute_error":  # groups would change only how its density is estimated
        design = {key: column for key, column in design.items() if key != "group"}
    table = sample(rows) | {"w": np.arange(rows) % 2 + 1, "shop": np.arange(rows) // 3}
    truths = np.repeat(table["truth"], table["w"] if design else 1)
    table["naive"] = np.full(rows, guess(truths))
    found, data = measures(table, **{role: role}, **design)
    gain = contrast(found[name], found[name].baseline, 0.95, data)
    wanted = howgood.compare(table, **{role: [role, "naive"]}, **design).pairs[0].metrics[name]
    assert (gain.value, gain.low, gain.high) == pytest.approx(
        (wanted.value, wanted.low, wanted.high)
    )
    assert gain.p_uncorrected == pytest.approx(wanted.p_value)


@pytest.mark.parametrize("name", ["accuracy", "precision", "recall", "f1", "mcc"])
def test_a_gain_in_counts_has_the_spread_that_the_jackknife_finds(name):
    rows = 400
    table = binary_rows(rows)
    found, data = measures(table)
    gain = contrast(found[name], found[name].baseline, 0.95, data)
    cells = 2 * table["truth"] + (table["score"] >= 0.5)

    def gain_without(row):
        measure = measures({k: np.delete(v, row) for k, v in table.items()})[0][name]
        return measure.value - measure.baseline.value

    left_out = np.array([gain_without(np.argmax(cells == cell)) for cell in range(4)])[cells]
    error = np.sqrt((rows - 1) * left_out.var())
    assert (gain.high - gain.low) / 2 == pytest.approx(1.966 * error, rel=0.02)


def test_independent_proportions_get_newcombes_interval():
    def share(hits, trials):
        return Measure(hits / trials, interval=lambda level: wilson(hits, trials, critical(level)))

    # Newcombe (1998), Statistics in Medicine 17:873, example (a), method 10.
    found = contrast(share(56, 70), share(48, 80), 0.95)
    assert (found.value, found.low, found.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=5e-5)


def test_a_measure_without_an_interval_is_exact_and_one_without_a_value_says_why():
    ranged = Measure(0.7, interval=lambda level: (0.6, 0.9))
    found = contrast(ranged, Measure(0.5), 0.95)
    assert (found.low, found.high) == pytest.approx((0.1, 0.4))
    assert contrast(ranged, Measure(undefined=Undefined("no rows")), 0.95).reason == "no rows"
