"""Whole processes, from start to verdict: time and peak memory. Needs Linux.

This script imports nothing large, since a child's peak memory starts from its parent's.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
HOWGOOD = [sys.executable, "-m", "howgood", "evaluate"]
IN_MEMORY = """
import sys, time, howgood, samples
truth, score = samples.scored(int(sys.argv[1]))
for _ in range(4):
    start = time.perf_counter()
    howgood.evaluate(truth=truth, score=score)
    print(time.perf_counter() - start)
"""


def measured(command, repeats=3):
    """The best wall time, the peak memory in MB, and the output."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=HERE, text=True) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"{command} failed")
        runs.append((time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, output))
    return min(runs)


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def sample(kind, rows, path):
    subprocess.run([sys.executable, HERE / "samples.py", kind, str(rows), path], check=True)
    return path


def files(folder):
    print("| Whole process | Seconds | MB | Against | Its seconds | Its MB | Faster | Memory |")
    print("|-|-|-|-|-|-|-|-|")
    for work, rows, name in [
        ("CSV, 10M rows", 10**7, "large.csv"),
        ("Parquet, 10M rows", 10**7, "large.parquet"),
        ("CSV, 1,000 rows", 1000, "small.csv"),
    ]:
        path = sample("scores", rows, folder / name)
        ours, our_peak, _ = measured([*HOWGOOD, path], 5)
        if rows > 1000:
            peer, command, repeats = "pandas and scikit-learn", ["peers.py", path], 2
        else:
            peer, command, repeats = "`import sklearn.metrics`", ["-c", "import sklearn.metrics"], 5
        theirs, peak, _ = measured([sys.executable, *command], repeats)
        ratios = f"{theirs / ours:.1f}x | {our_peak / peak:.2f}x"
        row(work, f"{ours:.2f}", f"{our_peak:.0f}", peer, f"{theirs:.2f}", f"{peak:.0f}", ratios)
        path.unlink()


def growth(folder):
    def show(work, rows, took, peak):
        row(
            work,
            f"{rows:,}",
            f"{took:.2f}",
            f"{peak:.0f}",
            f"{peak * 1e6 / rows:.1f}" * (rows > 1000),
        )

    print("\n| Growth | Rows | Seconds | Peak MB | Bytes a row |\n|-|-|-|-|-|")
    for rows in (1000, 10**7, 10**8):
        _, peak, output = measured([sys.executable, "-c", IN_MEMORY, str(rows)], 1)
        show("Default report, with its input", rows, min(map(float, output.split())), peak)
    for rows in (10**7, 5 * 10**7):
        path = sample("labels", rows, folder / "labels.csv")
        show("CSV of labels alone", rows, *measured([*HOWGOOD, path], 1)[:2])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        files(Path(scratch))
        growth(Path(scratch))
