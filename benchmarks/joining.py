"""Scores joined to shuffled truths by two small workers, against one process."""

import logging
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from cluster import WORKERS, figures
from distributed import Client, LocalCluster

import howgood

LIMIT_BYTES = 1_200_000_000


def write(rows, folder):
    """Each table lacks a hundredth of the ids."""
    rng = np.random.default_rng(0)
    score = rng.random(rows)
    for name, values in {"score": score, "truth": rng.random(rows) < score}.items():
        ids = rng.permutation(rows)[: rows - rows // 100]
        table = pa.table({"id": ids, name: values[ids]})
        pq.write_table(table, folder / f"{name}.parquet", row_group_size=500_000)


def main(rows):
    with tempfile.TemporaryDirectory() as scratch:
        write(rows, folder := Path(scratch))

        def timed(scheduler):
            start, truths = time.perf_counter(), folder / "truth.parquet"
            report = howgood.evaluate(
                folder / "score.parquet", truth_file=truths, id="id", scheduler=scheduler
            )
            return report, time.perf_counter() - start

        with (
            LocalCluster(
                n_workers=WORKERS,
                threads_per_worker=1,
                memory_limit=LIMIT_BYTES,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                local_directory=scratch,
                silence_logs=logging.ERROR,
            ) as cluster,
            Client(cluster) as client,
        ):
            before = set(client.scheduler_info()["workers"])
            spread_out, on_cluster = timed(client)
            lost = len(before - set(client.scheduler_info()["workers"]))
        alone, on_one = timed(None)
    difference = max(abs(a - b) for a, b in zip(figures(spread_out), figures(alone), strict=True))
    cells = {
        "Ids": f"{rows:,}",
        "Workers' limit, GB": f"{WORKERS * LIMIT_BYTES / 1e9:.1f}",
        "Seconds": f"{on_cluster:.0f}",
        "One process, seconds": f"{on_one:.0f}",
        "Workers lost": str(lost),
        "Largest difference": f"{difference:.0e}",
    }
    for line in (cells, "-" * len(cells), cells.values()):
        print(f"| {' | '.join(line)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
