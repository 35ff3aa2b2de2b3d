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
import time, howgood, numpy as np, samples
rows, rng = {rows}, np.random.default_rng(1)
truth, score = samples.scored(rows)
options = dict({options})
for _ in range(4):
    start = time.perf_counter()
    howgood.evaluate(**options)
    print(time.perf_counter() - start)
"""
REPORTS = {
    "Default report": "truth=truth, score=score",
    "101 distinct scores": "truth=truth, score=score.round(2, out=score)",
    "Groups of ten rows": "truth=truth, score=score, group=rng.integers(0, rows // 10, rows)",
    "Regression": "truth=score + rng.normal(size=rows), prediction=score",
}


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
    for work, options in REPORTS.items():
        for rows in (1000, 10**7, 10**8)[work != "Default report" :]:
            script = IN_MEMORY.format(rows=rows, options=options)
            _, peak, output = measured([sys.executable, "-c", script], 1)
            show(f"{work}, with its input", rows, min(map(float, output.split())), peak)
    for rows in (10**7, 5 * 10**7):
        path = sample("labels", rows, folder / "labels.csv")
        show("CSV of labels alone", rows, *measured([*HOWGOOD, path], 1)[:2])


def local_cluster(folder):
    print(
        "\n| Parquet rows | `--scheduler local`, seconds | MB | One process, seconds | MB | Ratio |"
    )
    print("|-|-|-|-|-|-|")
    for rows in (4 * 10**6, 4 * 10**7):
        command = [*HOWGOOD, sample("folder", rows, folder / str(rows))]
        runs = [
            [measured(x, 1) for x in ([*command, "--scheduler", "local"], command)]
            for _ in range(4)
        ]
        (ours, our_peak, printed), (alone, peak, expected) = map(min, zip(*runs, strict=True))
        assert printed == expected
        row(
            f"{rows:,}",
            f"{ours:.2f}",
            f"{our_peak:.0f}",
            f"{alone:.2f}",
            f"{peak:.0f}",
            f"{ours / alone:.1f}x",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (files, growth, local_cluster):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(scratch))
