"""Segments, periods, misses and the profile of errors."""

import numpy as np
import pytest
from support import amount_rows, binary_rows, class_rows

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


@pytest.mark.parametrize("rows", [300, 40_000])
def test_the_largest_misses_and_their_share(rows):
    table = amount_rows(rows) | {"id": np.arange(rows) + 100}
    error = table["prediction"] - table["truth"]
    order = np.argsort(-np.abs(error))
    report = howgood.evaluate(table, id="id")
    assert [(miss.id, miss.error) for miss in report.misses] == [
        (str(i + 100), error[i]) for i in order[:10]
    ]
    profile = report.errors
    assert profile.top_share == pytest.approx(
        (error[order[: rows // 100]] ** 2).sum() / (error**2).sum()
    )
    assert profile.rmse_to_mae == pytest.approx(np.sqrt((error**2).mean()) / np.abs(error).mean())
    by_size = np.split(
        error[np.argsort(table["prediction"])], np.cumsum([b.rows for b in profile.by_size])[:-1]
    )
    assert [each.bias.value for each in profile.by_size] == pytest.approx(
        [part.mean() for part in by_size]
    )
    assert (
        sum(cell[2] for cell in profile.density.cells)
        == sum(profile.histogram.counts["error"])
        == rows
    )
    assert howgood.evaluate(table, misses=0).misses == ()


def test_the_most_confident_mistakes():
    report = howgood.evaluate(truth=[0, 1, 1, 0, 1], score=[0.7, 0.1, 0.55, 0.45, 0.4])
    found = [(miss.id, miss.truth, miss.prediction) for miss in report.misses]
    assert found == [("row 2", "1", "0"), ("row 1", "0", "1"), ("row 5", "1", "0")]


def test_the_most_confused_classes():
    report = howgood.evaluate(class_rows(500))
    table, worst = np.array(report.confusion.counts), report.confused[0]
    assert worst.count == (table - np.diag(table.diagonal())).max()
    assert worst.share == worst.count / report.classes[worst.truth].support
    assert all(miss.truth != miss.prediction for miss in report.misses)
    assert [miss.error for miss in report.misses] == sorted(
        (m.error for m in report.misses), reverse=True
    )


def test_a_thousand_classes():
    truth = np.arange(5000) % 1000
    report = howgood.evaluate(
        truth=truth, prediction=np.where(np.arange(5000) < 1000, (truth + 1) % 1000, truth)
    )
    assert report.metrics["f1_macro"].value == pytest.approx(0.8)
    assert len(report.to_text().splitlines()) < 35
