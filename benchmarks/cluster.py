"""A Parquet folder larger than the workers' combined memory limit, against one machine."""

import logging
import sys
import tempfile
import time
from pathlib import Path

from distributed import Client, LocalCluster
from samples import write

import howgood

WORKERS, LIMIT_BYTES = 2, 900_000_000


def figures(report):
    estimates = [*report.metrics.values(), report.calibration.intercept, report.calibration.slope]
    return [number for each in estimates for number in (each.value, each.low, each.high)]


def main(rows):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "scores")
        write("folder", rows, folder)
        size = sum(part.stat().st_size for part in folder.iterdir())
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
            start = time.perf_counter()
            spread_out = howgood.evaluate(folder, scheduler=client)
            on_cluster = time.perf_counter() - start
            lost = len(before - set(client.scheduler_info()["workers"]))
        start = time.perf_counter()
        alone = howgood.evaluate(folder)
        on_one = time.perf_counter() - start
    difference = max(abs(a - b) for a, b in zip(figures(spread_out), figures(alone), strict=True))
    cells = {
        "Rows": f"{rows:,}",
        "Folder, GB": f"{size / 1e9:.2f}",
        "Workers' limit, GB": f"{WORKERS * LIMIT_BYTES / 1e9:.1f}",
        "Seconds": f"{on_cluster:.0f}",
        "One process, seconds": f"{on_one:.0f}",
        "Workers lost": str(lost),
        "Largest difference": f"{difference:.0e}",
    }
    for line in (cells, "-" * len(cells), cells.values()):
        print(f"| {' | '.join(line)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200_000_000)
