"""One definition for each metric: formula, direction, range, baseline and meaning."""

# Importing a family registers its metrics; this is the order in which reports list them.
from howgood.metrics import labels  # isort: skip
from howgood.metrics import averages, scores, regression  # isort: skip
from howgood.metrics.registry import (
    METRICS,
    Formula,
    Metric,
    Slopes,
    Undefined,
    canonical,
    find_metric,
    metrics_for,
)

__all__ = [
    "METRICS",
    "Formula",
    "Metric",
    "Slopes",
    "Undefined",
    "averages",
    "canonical",
    "find_metric",
    "labels",
    "metrics_for",
    "regression",
    "scores",
]
