"""Seeded data for the speed benchmarks. Run as a script, it writes them as files."""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

PIECE = 1_000_000


def scored(rows, rate=0.1, seed=0):
    """A 0/1 truth and distinct, calibrated probabilities with a ROC-AUC of 0.856.

    They are made in pieces, so that making them does not set the process's peak memory.
    """
    rng, truth, score = np.random.default_rng(seed), np.empty(rows, np.int8), np.empty(rows)
    for start in range(0, rows, PIECE):
        part = slice(start, min(start + PIECE, rows))
        truth[part] = rng.random(part.stop - start) < rate
        logit = 1.5 * (rng.normal(size=part.stop - start) + 1.5 * (truth[part] - 0.5))
        score[part] = 1 / (1 + np.exp(-logit) * (1 - rate) / rate)
    return truth, score


def write(kind, rows, path):
    if kind == "folder":
        path.mkdir()
        for part in range(rows // (2 * PIECE)):
            write_one("scores", 2 * PIECE, path / f"part-{part:04}.parquet", part)
    else:
        write_one(kind, rows, path)


def write_one(kind, rows, path, seed=0):
    truth, score = scored(rows, seed=seed)
    output = {"score": score} if kind == "scores" else {"prediction": (score > 0.5).view(np.int8)}
    table = pa.table({"id": np.arange(rows) + seed * rows, "truth": truth, **output})
    if path.suffix == ".csv":
        pyarrow.csv.write_csv(table, path)
    else:
        pyarrow.parquet.write_table(table, path)


if __name__ == "__main__":
    write(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))


def backtest(series=10_000, cutoffs=50, steps=20, every=20, past=60):
    """Daily forecasts as statsforecast saves them, and the history up to the first cutoff."""
    rng, days = np.random.default_rng(0), past + (cutoffs - 1) * every + steps + 1
    truth = 100 + np.cumsum(rng.normal(size=(series, days)), axis=1)
    truth += 5 * np.sin(np.arange(days) * 2 * np.pi / 7)
    names = pa.array([f"item_{i}" for i in range(series)])
    dates = np.datetime64("2020-01-01", "us") + np.arange(days) * np.timedelta64(1, "D")

    def at(times):
        which = names.take(np.arange(series).repeat(len(times)))
        return {
            "unique_id": which,
            "ds": np.tile(dates[times], series),
            "y": truth[:, times].ravel(),
        }

    cutoff = np.repeat(past + every * np.arange(cutoffs), steps)
    table = at(cutoff + np.tile(np.arange(1, steps + 1), cutoffs))
    table["cutoff"] = np.tile(dates[cutoff], series)
    table["model"] = table["y"] + rng.normal(0, 2, len(table["y"]))
    return pa.table(table), pa.table(at(np.arange(past + 1)))
