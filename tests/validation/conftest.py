import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from howgood.cli import main


@pytest.fixture
def customers():
    """Makes independent rows with a moderate signal."""

    def make(rows=300, seed=0, strength=1.0):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
        chance = expit(strength * (table["a"] - 0.5 * table["b"]) - 0.5)
        return table.assign(truth=(rng.random(rows) < chance).astype(int))

    return make


@pytest.fixture
def series():
    """A random walk, by day."""
    rng = np.random.default_rng(1)
    days = pd.date_range("2022-01-01", periods=400)
    walk = np.cumsum(rng.normal(0.2, 1, 400))
    return pd.DataFrame({"date": days, "x": rng.normal(size=400), "truth": walk})


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = main(line.split())
        return (status, *capsys.readouterr())

    return run
