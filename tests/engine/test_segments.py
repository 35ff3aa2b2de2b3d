"""Segments and periods."""

import numpy as np
import pytest
from support import amount_rows, binary_rows

import howgood


def test_a_segment_is_the_report_of_its_own_rows_at_the_same_cut(use_small_pieces):
    use_small_pieces()
    table = binary_rows(400) | {"zone": np.array(["a", "b", "c", ""])[np.arange(400) % 4]}
    report = howgood.evaluate(table, by="zone", capacity=90)
    assert list(report.slices["zone"]) == ["a", "b", "c", "(missing)"]
    own = {name: values[1::4] for name, values in table.items()}
    assert (
        report.slices["zone"]["b"].metrics
        == howgood.evaluate(own, threshold=report.decision.threshold).metrics
    )


def test_bins_of_numbers_hold_the_rows_that_their_labels_say():
    age = np.random.default_rng(0).uniform(18, 90, 500)
    parts = howgood.evaluate(binary_rows(500), by={"age": age}).slices["age"]
    ends = [float(label.split()[-1]) for label in list(parts)[:-1]]
    assert [part.rows for part in parts.values()] == np.bincount(
        np.searchsorted(ends, age)
    ).tolist()
    assert all(85 <= part.rows <= 115 for part in parts.values())


@pytest.mark.parametrize(
    ("days", "labels"),
    [
        (3, ["2024-02-28", "2024-02-29", "2024-03-01"]),
        (
            20,
            [
                "week of 2024-02-26",
                "week of 2024-03-04",
                "week of 2024-03-11",
                "week of 2024-03-18",
            ],
        ),
        (120, ["2024-02", "2024-03", "2024-04", "2024-05", "2024-06"]),
        (500, [*(f"2024 Q{q}" for q in (1, 2, 3, 4)), "2025 Q1", "2025 Q2", "2025 Q3"]),
    ],
)
def test_periods_follow_the_calendar(days, labels):
    time = np.datetime64("2024-02-28") + np.arange(1000) % days
    periods = howgood.evaluate(amount_rows(1000), time=time).periods
    assert [period.label for period in periods] == labels
    assert sum(period.rows for period in periods) == 1000


def test_auto_finds_the_weak_segment_among_noise():
    rng, table = np.random.default_rng(0), binary_rows(3000)
    table |= {"shop": rng.choice(list("abcde"), 3000), "age": rng.normal(size=3000)}
    table["score"] = np.where(table["shop"] == "c", rng.permutation(table["score"]), table["score"])
    del table["other"]
    report = howgood.evaluate(table, by="auto")
    weak = [
        (column, label)
        for column, parts in report.slices.items()
        for label in parts
        if parts[label].weak
    ]
    assert weak == [("shop", "c")]
    assert "Where 'shop' is 'c'" in report.checks["weak-segment"].message


@pytest.mark.parametrize("sample", [binary_rows, amount_rows])
@pytest.mark.usefixtures("one_thread")
@pytest.mark.slow
def test_noise_seldom_has_a_weak_segment(sample):
    rng, fired = np.random.default_rng(0), 0
    metrics = ["roc_auc", "recall"] if sample is binary_rows else ["mae"]
    for seed in range(150):
        by = {"x": rng.integers(0, 6, 400), "y": rng.integers(0, 2, 400)}
        fired += (
            howgood.evaluate(sample(400, seed), by=by, metrics=metrics)
            .checks["weak-segment"]
            .status
            == "failed"
        )
    assert fired <= 0.06 * 150
