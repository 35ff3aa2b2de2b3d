"""Two small worker processes against one machine.

python benchmarks/cluster.py [folder] [join]
"""

import logging
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client, LocalCluster
from samples import write

import howgood

WORKERS = 2


def figures(report):
    estimates = [*report.metrics.values(), report.calibration.intercept, report.calibration.slope]
    return [number for each in estimates for number in (each.value, each.low, each.high)]


def compared(work, limit, scratch, data, **options):
    def timed(scheduler):
        start = time.perf_counter()
        report = howgood.evaluate(data, scheduler=scheduler, **options)
        return figures(report), time.perf_counter() - start

    size = sum(path.stat().st_size for path in scratch.rglob("*.parquet"))
    with (
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=limit,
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
    difference = np.abs(np.subtract(spread_out, alone)).max()
    sizes = f"{size / 1e9:.2f} | {WORKERS * limit / 1e9:.1f}"
    print(f"| {work} | {sizes} | {on_cluster:.0f} | {on_one:.1f} | {lost} | {difference:.0e} |")


def folder(scratch):
    """It is larger than the workers' combined memory limit."""
    write("folder", 200_000_000, scratch / "scores")
    compared("A folder of 200M rows", 900_000_000, scratch, scratch / "scores")


def join(scratch, rows=10_000_000):
    """Each table is in an order of its own, and lacks a hundredth of the ids."""
    rng = np.random.default_rng(0)
    score = rng.random(rows)
    for name, values in {"score": score, "truth": rng.random(rows) < score}.items():
        ids = rng.permutation(rows)[: rows - rows // 100]
        table = pa.table({"id": ids, name: values[ids]})
        pq.write_table(table, scratch / f"{name}.parquet", row_group_size=500_000)
    options = {"truth_file": scratch / "truth.parquet", "id": "id"}
    compared("A join of 10M ids", 1_200_000_000, scratch, scratch / "score.parquet", **options)


if __name__ == "__main__":
    titles = "Work", "Files, GB", "Workers' limit, GB", "Seconds", "One process, seconds"
    print(f"| {' | '.join(titles)} | Workers lost | Largest difference |\n{'|-' * 7}|")
    for part in (folder, join):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as place:
                part(Path(place))
