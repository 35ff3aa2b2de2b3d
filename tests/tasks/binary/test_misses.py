"""The most confident mistakes are looked for only where the curves say that they can be."""

import numpy as np
import pytest
from support import binary_rows

import howgood


@pytest.mark.parametrize("most", [1, 10, 900])
@pytest.mark.parametrize("threshold", [0.02, 0.5, 0.97])
@pytest.mark.parametrize("kind", ["distinct", "tied", "tied, worst last", "all but 0"])
def test_they_are_those_of_all_the_rows(kind, threshold, most, use_small_pieces):
    use_small_pieces(1000, threads=False)
    rows = binary_rows(3000, decimals=1 if "tied" in kind else None)
    truth, score = rows["truth"], rows["score"]
    if kind == "tied, worst last":
        score = score.clip(0.1, 0.9)
        truth[-1], score[-1] = 0, 1
    if kind == "all but 0":  # 1 less any of these is the same float
        score[::3] = np.random.default_rng(0).random(1000) * 1e-20
    size = np.abs(score - truth) * ((score >= threshold) != truth)
    expected = [f"row {i + 1}" for i in np.argsort(-size, kind="stable")[:most] if size[i]]
    report = howgood.evaluate(truth=truth, score=score, threshold=threshold, misses=most)
    assert [miss.id for miss in report.misses] == expected
