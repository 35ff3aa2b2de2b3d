"""What intervals, paired tests and scorers assume of each metric of two classes."""

import numpy as np
import pytest
from support import binary_rows

import howgood
from howgood.tasks.binary.metrics import OF_LABELS
from howgood.tasks.binary.task import Binary
from howgood.tasks.classification.counts import Counts, Stakes, gradient


@pytest.mark.parametrize("metric", OF_LABELS, ids=lambda metric: metric.name)
@pytest.mark.parametrize("cells", [(50.0, 9.0, 4.0, 17.0), (6.0, 3.0, 11.0, 40.0)])
def test_complex_steps_give_the_true_slopes(metric, cells):
    counts = Counts(*cells, Stakes(2.0, 1.0, 5.0, 0.5, 1.0))
    for formula in filter(callable, (metric.estimator.value, metric.estimator.baseline)):
        up, down = (
            np.array([formula(counts.with_cells(cells + step)) for step in np.eye(4) * size])
            for size in (1e-4, -1e-4)
        )
        assert gradient(formula, counts) == pytest.approx((up - down) / 2e-4, abs=1e-8)


@pytest.mark.parametrize("name", [name for name, m in Binary.metrics.items() if not m.needs])
def test_a_metric_is_symmetric_if_it_says_so(name):
    rows = binary_rows(200)
    first, second = (
        howgood.evaluate(truth=rows["truth"], score=score, positive=positive, metrics=name)
        .metrics[name]
        .value
        for positive, score in [(1, rows["score"]), (0, 1 - rows["score"])]
    )
    assert (first == pytest.approx(second)) == Binary.metrics[name].symmetric


def test_the_base_rate_never_rules_out_a_class_that_weighs_next_to_nothing():
    rows = {"truth": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.2], "weight": [1e17, 1, 1, 1]}
    report = howgood.evaluate(**rows, lead="log_loss")
    assert report.metrics["log_loss"].baseline == pytest.approx(0, abs=1e-12)
    assert report.verdict.level == "no_better"
