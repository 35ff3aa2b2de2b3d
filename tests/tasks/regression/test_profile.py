"""A regression's largest residuals."""

import numpy as np
import pytest
from support import amount_rows

import howgood


@pytest.mark.parametrize("rows", [300, 40_000])
def test_the_largest_misses_and_their_share(rows):
    table = amount_rows(rows) | {"id": np.arange(rows) + 100}
    error = table["prediction"] - table["truth"]
    order = np.argsort(-np.abs(error))
    report = howgood.evaluate(table, id="id")
    assert [(miss.id, miss.error) for miss in report.misses] == [
        (str(i + 100), error[i]) for i in order[:10]
    ]
    profile = report.errors
    assert profile.top_share == pytest.approx(
        (error[order[: rows // 100]] ** 2).sum() / (error**2).sum()
    )
    assert profile.rmse_to_mae == pytest.approx(np.sqrt((error**2).mean()) / np.abs(error).mean())
    by_size = np.split(
        error[np.argsort(table["prediction"])], np.cumsum([b.rows for b in profile.by_size])[:-1]
    )
    assert [each.bias.value for each in profile.by_size] == pytest.approx(
        [part.mean() for part in by_size]
    )
    assert (
        sum(cell[2] for cell in profile.density.cells)
        == sum(profile.histogram.counts["error"])
        == rows
    )
    assert howgood.evaluate(table, misses=0).misses == ()
