"""The quick ways through many rows give what the plain ways do."""

import threading

import numpy as np
import pytest

from howgood.data import blocks, by_group, sorting
from howgood.data.blocks import Centred, column_of, dot, largest, scatterer
from howgood.data.local import LocalDataset
from howgood.data.score_table import Entries, count_at_or_above
from howgood.threads import parallel_map

RNG = np.random.default_rng
TIED = {
    "hundredths": lambda rng: rng.random(5000).round(2),
    "both signs": lambda rng: rng.normal(size=5000).round(1),
    "below zero": lambda rng: -1 - rng.integers(0, 9, 5000) / 7,
    "zeros and infinities": lambda rng: rng.choice([-np.inf, -0.0, 0.0, 5e-324, np.inf], 5000),
    "neighbouring floats": lambda rng: 0.3 + rng.integers(0, 4, 5000) * 2.0**-54,
    "tied at the start": lambda rng: np.r_[np.zeros(4000), rng.normal(size=1000)],
}


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("kind", TIED)
def test_tied_scores_are_counted_exactly(kind, whole, monkeypatch):
    monkeypatch.setattr(sorting, "RANGE_ROWS", 300)
    score, positive = TIED[kind](RNG(0)), RNG(1).random(5000) < 0.3
    assert sorting._mostly_tied(score)
    tables = sorting.score_tables(Entries(score, positive, {}), traceable=False, whole=whole)
    distinct = np.unique(score)[::-1]
    assert np.array_equal(np.concatenate([table.score for table in tables]), distinct)
    for side in (False, True):
        counts = np.concatenate([table.side("rows", side) for table in tables])
        assert counts.tolist() == [np.sum(score[positive == side] == x) for x in distinct]


@pytest.mark.parametrize("size", [1, 2048, 2049, 2176, 5000])
def test_counts_at_or_above_thresholds(size):
    score = np.sort(RNG(size).random(size).round(3))[::-1].copy()
    thresholds = np.r_[score, score + 1e-9, -np.inf, np.inf, -1, 2]
    expected = (score >= thresholds[:, None]).sum(axis=1)
    assert np.array_equal(count_at_or_above(score, thresholds), expected)


@pytest.mark.parametrize("size", [0, 1, 8192, 8193, 8448, 140_001])
def test_dot_products(size):
    first, second = RNG(0).integers(-9, 9, (2, size))
    assert dot(first * 1.0, second * 1.0) == first @ second


@pytest.mark.parametrize("kind", [np.uint8, np.int16, np.int32, np.int64])
def test_sums_by_code_on_many_rows(kind):
    codes, amounts = RNG(0).integers(0, 100, 70_000).astype(kind), RNG(1).normal(size=70_000)
    sums = scatterer(codes, 101)
    assert np.array_equal(sums(amounts), np.bincount(codes, amounts, 101))
    assert np.array_equal(sums(None), np.bincount(codes, minlength=101))
    assert np.array_equal(sums(np.ones(70_000, np.uint8)), sums(None))


@pytest.mark.parametrize("stray", [-1, 100])
def test_a_code_out_of_range_never_reaches_the_matrix(stray):
    with pytest.raises(IndexError):
        scatterer(np.r_[np.zeros(70_000, int), stray], 100)


@pytest.mark.parametrize("above", [0.0, -np.inf])
def test_the_largest_values_come_with_their_ties(above):
    values = RNG(0).normal(-3.6, 1, 30_000).round(1)
    tenth = np.sort(values)[-10]
    expected = np.flatnonzero((values >= tenth) & (values > above))
    assert np.array_equal(largest(values, 10, above), expected)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("count", [3, 400, 3000])
def test_totals_by_group_where_one_is_too_large_for_a_byte(
    count, weighted, use_small_pieces, monkeypatch
):
    use_small_pieces(200)
    monkeypatch.setattr(by_group, "_FIT_IN_CACHE", 2)
    monkeypatch.setattr(blocks, "_WORTH_A_MATRIX", 1)
    rng = RNG(count)
    group = np.where(rng.random(4000) < 0.6, 1, rng.integers(0, count, 4000))
    truth, value = rng.random(4000) < 0.7, rng.normal(size=4000)
    weight = rng.lognormal(size=4000) if weighted else np.ones(4000)
    rows = {"truth": truth, "value": value, "group": group}
    data = LocalDataset(rows | {"weight": weight} if weighted else rows)
    parts = [(2.0, Centred(column_of("truth"), 0.25)), (-1.0, column_of("value"))]
    expected = np.bincount(group, (2 * (truth - 0.25) - value) * weight)
    for _ in ("worked out", "kept"):
        assert data.group_sums(parts, np.asarray)[0] == pytest.approx(expected, abs=1e-9)
    assert np.array_equal(data.grouping.rows, np.bincount(group))

    replaced = data.derive(lambda block: {"value": 0 * block["value"]})
    assert not replaced.group_sums(parts[1:], np.asarray)[0].any()


def test_threads_keep_the_order_and_raise_the_first_error(monkeypatch):
    monkeypatch.setenv("HOWGOOD_THREADS", "3")
    assert parallel_map(lambda x: x * x, range(50)) == [x * x for x in range(50)]
    later_failed = threading.Event()

    def work(index):
        if index == 4:
            later_failed.wait(10)
            raise IndexError("first")
        if index == 5:
            later_failed.set()
            raise ValueError("second")

    with pytest.raises(IndexError, match="first"):
        parallel_map(work, range(50))
