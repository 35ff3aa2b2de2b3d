"""The naive forecasts and the metrics, against plain loops over awkward tables."""

import numpy as np
import pytest
from support import assert_same
from tasks.forecast.backtests import backtest_of

pytestmark = pytest.mark.usefixtures("one_thread")
NAIVE = ("last_value", "last_season", "mean")


def near(value, scale=0.0):
    return None if value is None else pytest.approx(value, rel=1e-9, abs=1e-12 * scale)


def check_seed(seed):
    case = backtest_of(seed)
    report, truth = case.run(), case.rows["y"].to_numpy()
    size, found = abs(truth).max(), report.forecast
    errors = {name: abs(case.naive(name) - truth) for name in NAIVE}
    own = abs(case.rows["model"].to_numpy() - truth)
    for name, each in errors.items():
        assert found.baselines[name] == near(case.average(each), size), name
    scales = case.scales()
    scaled = own / np.where(scales > 0, scales, np.nan)
    assert report.metrics["mae"].value == near(case.average(own))
    assert report.metrics["wape"].value == near(case.average(own) / case.average(abs(truth)))
    if not ((scales > 0) & (scales < 1e-9 * size)).any():
        assert report.metrics["mase"].value == near(case.average(scaled))
        assert found.flat.count == case.rows["unique_id"][scales == 0].nunique()
    assert found.too_short.count == case.rows["unique_id"][np.isnan(scales)].nunique()
    if found.baseline is None:
        assert all(np.isnan(each).all() for each in errors.values())
        return
    theirs = errors[found.baseline]
    both, mae = ~np.isnan(theirs), report.metrics["mae"]
    assert mae.baseline == near(case.average(theirs), size)
    assert mae.gain.value == near(case.average(theirs - own), size)
    assert report.metrics["mse"].baseline == near(case.average(theirs**2), size**2)
    ahead = (case.rows["at"] - case.rows["origin"]).to_numpy()
    for each in found.horizons:
        inside = (each.first <= ahead) & (ahead <= each.last)
        assert each.estimate.baseline == near(case.average(theirs, inside), size)
        inside &= both | ~both[inside].any()
        assert (each.rows, each.estimate.value) == (inside.sum(), near(case.average(own, inside)))
    for each in found.series.ranked if found.series else ():
        inside = both & (case.rows["unique_id"] == each.name).to_numpy()
        assert each.value == near(case.average(own, inside))
        assert each.baseline == near(case.average(theirs, inside), size)


@pytest.mark.parametrize("first", range(0, 88, 22))
def test_each_figure_is_that_of_plain_loops(first):
    for seed in range(first, first + 22):
        try:
            check_seed(seed)
        except Exception as error:
            error.add_note(f"Seed {seed}")
            raise


@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_the_rows_and_the_size_of_the_blocks_change_nothing(seed, use_small_pieces):
    case = backtest_of(seed)
    case.rows["name"] = [f"r{row}" for row in range(len(case.rows))]
    shuffled = case.run(id="name")
    case.rows = case.rows.sort_values(["unique_id", "origin", "at"], ascending=[False, True, True])
    use_small_pieces()
    assert_same(case.run(id="name"), shuffled)
