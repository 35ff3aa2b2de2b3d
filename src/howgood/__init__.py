"""Is this model any good? Metrics with intervals and baselines, cuts, checks and a verdict."""

from howgood.api.evaluating import compare, evaluate
from howgood.api.results import Comparison, Report, load
from howgood.api.validating import scorer, split, validate
from howgood.errors import InputError
from howgood.records import Estimate
from howgood.render.explain import explain
from howgood.version import VERSION as __version__

__all__ = [
    "Comparison",
    "Estimate",
    "InputError",
    "Report",
    "__version__",
    "compare",
    "evaluate",
    "explain",
    "load",
    "scorer",
    "split",
    "validate",
]
