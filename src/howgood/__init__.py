"""Is this model any good? Metrics with intervals and baselines, cuts, checks and a verdict."""

from howgood.api.applying import apply
from howgood.api.evaluating import compare, evaluate
from howgood.api.results import Application, Comparison, Report, load
from howgood.api.validating import scorer, split, validate
from howgood.errors import InputError
from howgood.records import Estimate
from howgood.render.explain import explain
from howgood.version import VERSION as __version__

__all__ = [
    "Application",
    "Comparison",
    "Estimate",
    "InputError",
    "Report",
    "__version__",
    "apply",
    "compare",
    "evaluate",
    "explain",
    "load",
    "scorer",
    "split",
    "validate",
]
