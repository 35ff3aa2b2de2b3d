"""Time `load` on a clean CSV file against bare pyarrow reading the same columns.

python benchmarks/reading.py [ROWS]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from howgood.inputs import Request, load

REPEATS = 9
CASES = {
    "0/1 truth and a score": {"truth": "truth", "score": "score"},
    "text labels": {"truth": "label", "prediction": "guess"},
    "regression": {"truth": "price", "prediction": "estimate"},
}


def write_table(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    truth = rng.random(rows) < 0.1
    score = 1 / (1 + np.exp(2 - 2 * truth - rng.normal(size=rows)))
    price = rng.lognormal(10, 1, rows)
    words = pa.array(["no", "yes"])
    table = pa.table(
        {
            "id": np.arange(rows),
            "truth": truth.astype(np.int8),
            "score": score,
            "label": words.take(truth.astype(np.int8)),
            "guess": words.take((score > 0.5).astype(np.int8)),
            "price": price.round(2),
            "estimate": (price * rng.lognormal(0, 0.2, rows)).round(2),
        }
    )
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def run(rows: int) -> list[tuple[str, float, float]]:
    """Each case's name, our seconds and pyarrow's: the best of a few runs, taken in turn."""
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "predictions.csv")
        write_table(path, rows)
        for name, columns in CASES.items():
            ours = partial(load, path, Request(**columns))
            options = pyarrow.csv.ConvertOptions(include_columns=list(columns.values()))
            peer = partial(pyarrow.csv.read_csv, path, convert_options=options)
            times = [(seconds(ours), seconds(peer)) for _ in range(REPEATS)]
            results.append((f"Read CSV: {name}", *map(min, zip(*times, strict=True))))
    return results


def main() -> None:
    rows = int(float(sys.argv[1])) if len(sys.argv) > 1 else 10_000_000
    print(f"{rows:,} rows")
    for name, ours, peer in run(rows):
        print(f"{name:34} howgood {ours:6.2f} s  pyarrow {peer:6.2f} s  ratio {ours / peer:.2f}")


if __name__ == "__main__":
    main()
