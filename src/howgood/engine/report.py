"""Put one model's assessment and checks into a report."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from howgood.engine.assessment import Assessment
from howgood.engine.check import run_checks, with_accepted
from howgood.engine.gates import check_report
from howgood.engine.reference import against_reference
from howgood.engine.rules import parse_rule
from howgood.engine.verdict import verdict_on
from howgood.records import Check, ReportRecord, Rows
from howgood.version import VERSION


@np.errstate(all="ignore")
def report_on(
    found: Assessment[Any],
    options: dict[str, Any],
    checks: dict[str, Check] | None = None,
) -> ReportRecord:
    """`options` are the user's, as JSON values. A comparison judges the requirements itself."""
    task, setup, settings = found.task, found.task.setup, found.task.settings
    checks = with_accepted(checks or run_checks(found), settings.accept)
    own: dict[str, Any] = {"positive": None, **task.details(found)}
    given = found.rule.measures if found.rule else task.given_baselines
    report = ReportRecord(
        version=VERSION,
        name=task.model.name,
        task=task.name,
        confidence=settings.confidence,
        rows=replace(
            Rows.counted(setup.rows_read, setup.rows_used, setup.left_out),
            groups=found.data.size.groups,
            weighted=found.data.weighted,
            units=found.data.size.rows if setup.target.in_units else None,
        ),
        verdict=verdict_on(found, checks),
        metrics=task.estimates(found.measures),
        against={name: found.against(name) for name in given},
        usual_baselines={
            name: words
            for name in task.shown
            if (words := task.against(name)) != task.metrics[name].estimator.against
        },
        checks=checks,
        slices=found.segments.slices,
        periods=found.periods.records,
        unscored=found.unscored.record(settings.confidence) if found.unscored else None,
        source=setup.source,
        options=options,
        **own,
    )
    if earlier := found.reference:
        earlier = replace(earlier, checks=with_accepted(earlier.checks, settings.accept))
        drift = found.drifted.record if found.drifted else None
        report = replace(report, reference=against_reference(report, earlier, drift))
    texts = () if task.paired else settings.require
    rules = [parse_rule(text, task.name, segmented=report.slices) for text in texts]
    gates = tuple(check_report(report, rule, settings.on_value) for rule in rules)
    return replace(report, requirements=gates)
