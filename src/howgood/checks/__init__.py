"""One mistake each, with a stable code."""

from howgood.checks import of_scores, of_results, of_training  # isort: skip
from howgood.checks.registry import (
    CHECKS,
    CheckInfo,
    failed,
    not_checked,
    passed,
    refuse_unknown_codes,
    run_checks,
    with_accepted,
)

__all__ = [
    "CHECKS",
    "CheckInfo",
    "failed",
    "not_checked",
    "of_results",
    "of_scores",
    "of_training",
    "passed",
    "refuse_unknown_codes",
    "run_checks",
    "with_accepted",
]
