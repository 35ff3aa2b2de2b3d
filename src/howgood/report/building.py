"""From validated rows to a finished report or comparison."""

from dataclasses import replace
from typing import Any

import numpy as np

from howgood.analysis.cost_matrix import read_cost_matrix
from howgood.analysis.findings import Findings, analyse
from howgood.analysis.gates import parse_rule
from howgood.analysis.settings import Settings
from howgood.checks import run_checks
from howgood.data.loaded import Loaded
from howgood.records import ComparisonRecord, ReportRecord
from howgood.report.assemble import assemble, with_requirements
from howgood.report.comparison import assemble_comparison


def find(loaded: Loaded, settings: Settings, cost_matrix: Any = None) -> list[Findings]:
    """Analyse each model, after refusing any requirement that cannot be read."""
    setup = loaded.setup
    names = [model.name for model in setup.models] if len(setup.models) > 1 else []
    required = [parse_rule(rule, setup.task, names).metric.name for rule in settings.require]
    settings = replace(settings, required=tuple(required))
    if cost_matrix is not None:
        prices = read_cost_matrix(cost_matrix, setup) if setup.task == "multiclass" else {}
        settings = replace(settings, cost_matrix=prices)
    # Undefined values are found by their NaN or infinity, and reported with a reason.
    with np.errstate(all="ignore"):
        return analyse(loaded.rows, loaded.unscored, setup, settings)


def report_on(findings: Findings, options: dict[str, Any]) -> ReportRecord:
    settings = findings.figures.job.settings
    with np.errstate(all="ignore"):
        report = assemble(findings, run_checks(findings), options)
    return with_requirements(report, settings.require, settings.on_value)


def comparison_of(findings: list[Findings], options: dict[str, Any]) -> ComparisonRecord:
    with np.errstate(all="ignore"):
        reports = [assemble(each, run_checks(each), options) for each in findings]
        return assemble_comparison(findings, reports, options)
