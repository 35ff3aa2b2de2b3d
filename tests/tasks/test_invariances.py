"""What must not change any registered metric, its interval or its baseline."""

from functools import cache

import numpy as np
import pytest
from support import SAMPLES, UNORDERED, assert_same

import howgood
from howgood.engine.catalog import TASKS

ROWS = 240
COSTS = {f"c{a}": {f"c{b}": abs(a - b) * (a + 1) for b in range(4)} for a in range(4)}
BAND = {0.1: "low", 0.9: "high"}
HISTORY = {
    "date": np.datetime64("2024-01-01") - np.arange(1, 31),
    "truth": 500.0 + np.arange(30) % 4,
}
OPTIONS = {
    "binary": {"beta": 2, "cost_fp": 3, "cost_fn": "loan", "protected": "zone"},
    "multiclass": {"cost_matrix": COSTS, "order": "c2,c0,unused,c1,c3"},
    "regression": {"quantile": BAND},
    "forecast": {"quantile": BAND, "horizon": 2, "season": 7, "history": HISTORY},
}
DESIGNS = {"plain": {}, "weighted": {"weight": "w"}, "grouped": {"group": "shop", "weight": "w"}}


@cache
def table(task):
    rng = np.random.default_rng(1)
    columns, reach = SAMPLES[task](ROWS, decimals=2), np.random.default_rng(3).uniform(1, 6, ROWS)
    if "quantile" in OPTIONS[task]:
        columns |= {"low": columns["prediction"] - reach, "high": columns["prediction"] + reach}
    return columns | {
        "w": rng.lognormal(size=ROWS),
        "n": rng.integers(1, 4, ROWS),
        "shop": rng.integers(0, 60, ROWS),
        "loan": rng.integers(1, 30, ROWS),
        "zone": rng.choice(["east", "west"], ROWS),
        "name": np.array([f"r{row}" for row in range(ROWS)]),
    }


def run(task, columns, **options):
    also = [name for name, each in TASKS[task].metrics.items() if each.on_request]
    options |= {} if "metrics" in options else {"also": also}
    return howgood.evaluate(columns, id="name", by="zone", **OPTIONS[task], **options)


@cache
def unchanged(task, design):
    return run(task, table(task), **DESIGNS[design])


def rows_at(columns, places):
    return {name: values[places] for name, values in columns.items()}


@pytest.mark.parametrize(
    ("task", "name"), [(t, name) for t in SAMPLES for name in TASKS[t].metrics]
)
@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.usefixtures("one_thread")
def test_every_metric_has_an_interval_within_its_range_and_a_baseline(task, name, design):
    found = run(task, table(task), metrics=[name], **DESIGNS[design]).metrics[name]
    least, most = TASKS[task].metrics[name].bounds
    assert least <= found.low <= found.value <= found.high <= most
    assert found.low < found.high
    assert least <= found.baseline <= most
    assert found.method


@pytest.mark.parametrize("task", SAMPLES)
def test_the_reports_compared_here_hold_every_registered_metric(task):
    assert set(unchanged(task, "plain").metrics) == set(TASKS[task].metrics)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("task", SAMPLES)
class TestWholeReport:
    def test_row_order(self, task, design):
        shuffled = rows_at(table(task), np.random.default_rng(2).permutation(ROWS))
        assert_same(run(task, shuffled, **DESIGNS[design]), unchanged(task, design))

    def test_chunking_and_threads(self, task, design, use_small_pieces, monkeypatch):
        whole = unchanged(task, design)
        use_small_pieces()
        by_threads = []
        for threads in ("1", "5"):
            monkeypatch.setenv("HOWGOOD_THREADS", threads)
            by_threads.append(run(task, table(task), **DESIGNS[design]))
        assert_same(by_threads[0], whole)
        assert by_threads[0].to_json() == by_threads[1].to_json()

    def test_a_row_of_weight_zero(self, task, design):
        options = DESIGNS[design] | {"weight": "w"}
        padded = rows_at(table(task), np.r_[np.arange(ROWS), np.arange(30)])
        padded["w"][ROWS:], padded["truth"][ROWS:] = 0, padded["truth"][30:60]
        assert_same(run(task, padded, **options), run(task, table(task), **options), but=["rows"])

    @pytest.mark.parametrize("factor", [1e-200, 7, 1e200])
    def test_rescaled_weights(self, task, design, factor):
        weights = table(task)["w"] if "weight" in DESIGNS[design] else np.ones(ROWS)
        rescaled = run(task, table(task), **DESIGNS[design] | {"weight": weights * factor})
        original = unchanged(task, design)
        for name, estimate in original.metrics.items():
            found = rescaled.metrics[name]
            wanted = pytest.approx((estimate.value, estimate.low, estimate.high, estimate.baseline))
            assert (found.value, found.low, found.high, found.baseline) == wanted, name
        assert rescaled.verdict.level == original.verdict.level
        if original.confusion:
            np.testing.assert_allclose(
                rescaled.confusion.counts, np.multiply(original.confusion.counts, factor)
            )


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("task", UNORDERED)
def test_a_count_is_a_repeated_row(task, design):
    repeated = rows_at(table(task), np.repeat(np.arange(ROWS), table(task)["n"]))
    repeated["name"] = np.arange(len(repeated["name"]))  # ids that repeat would be groups
    counted = run(task, table(task), count="n", **DESIGNS[design])
    assert_same(counted, run(task, repeated, **DESIGNS[design]), but=["misses"])


@pytest.mark.parametrize("task", UNORDERED)
def test_copies_of_a_row_in_one_group_add_no_certainty(task):
    original = unchanged(task, "plain")
    copied = run(task, rows_at(table(task), np.repeat(np.arange(ROWS), 5)), group="name")
    for name, estimate in original.metrics.items():
        found = copied.metrics[name]
        assert found.value == pytest.approx(estimate.value)
        assert (found.high - found.low) / (estimate.high - estimate.low) == pytest.approx(
            1, abs=0.12
        ), name


@pytest.mark.parametrize("task", SAMPLES)
def test_inputs_are_left_as_they_were(task):
    columns = {name: values.copy() for name, values in table(task).items()}
    run(task, columns, weight="w", group="shop")
    for name, values in table(task).items():
        np.testing.assert_array_equal(columns[name], values)
