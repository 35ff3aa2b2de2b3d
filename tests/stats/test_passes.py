"""Figures that are merged from many blocks, against those of the rows taken whole."""

import numpy as np
import pytest

from howgood.data.blocks import column_of
from howgood.data.local import LocalDataset
from howgood.stats import quantiles
from howgood.stats.losses import Losses

SHARES = [1e-9, 0.01, 0.3, 0.5, 0.501, 0.99, 1.0]
VALUES = {
    "distinct": lambda rng: rng.normal(size=60_000),
    "in order": lambda rng: np.arange(60_000.0),
    "tied": lambda rng: rng.poisson(2, 60_000) * 1.0,
    "in cycles": lambda rng: np.tile(rng.normal(size=600), 100),
}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", VALUES)
def test_quantiles_are_exact_however_few_values_may_be_gathered(
    kind, weighted, use_small_pieces, monkeypatch
):
    use_small_pieces(5000, threads=False)
    monkeypatch.setattr(quantiles, "_MOST_SAMPLED", 400)
    monkeypatch.setattr(quantiles, "_MOST_GATHERED", 1000)
    rng = np.random.default_rng(0)
    values = VALUES[kind](rng)
    weight = rng.integers(1, 9, len(values)) * 1.0 if weighted else np.ones(len(values))
    data = LocalDataset({"truth": values, "weight": weight} if weighted else {"truth": values})
    found = quantiles.Quantiles(data, column_of("truth"))
    order = np.argsort(values)
    reached = np.cumsum(weight[order])
    expected = values[order][np.searchsorted(reached, np.multiply(SHARES, reached[-1]))]
    assert found.at(SHARES) == expected.tolist()
    if kind == "distinct":
        assert max(len(window.values) for window in found.windows) < 2000


@pytest.mark.parametrize("level", [0, 1, 1.9, 2.1, 1e3, 1e9])
def test_a_loss_keeps_its_moments_at_any_level(level, use_small_pieces):
    use_small_pieces(300)
    values = np.random.default_rng(0).exponential(size=2000) - 1 + level
    spread = Losses(LocalDataset({"truth": values}), lambda b: b["truth"]).mean(np.positive)
    influence = (values - level) - (values - level).mean()
    expected = [np.sum((influence / 2000) ** power) for power in (2, 3, 4)]
    tolerance = 1e-12 + level * 1e-15
    assert spread.of_rows.spread[:3] == pytest.approx(expected, rel=tolerance, abs=0)
