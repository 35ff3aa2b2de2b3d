"""Put one model's findings and checks into a report."""

from typing import Any

from msgspec.structs import replace

from howgood.analysis.figures import Figures
from howgood.analysis.findings import Findings
from howgood.analysis.gates import check_report, parse_rule
from howgood.analysis.misses import confused_pairs
from howgood.analysis.settings import CostColumn, Price
from howgood.checks import with_accepted
from howgood.records import (
    Check,
    ConfusedPair,
    Confusion,
    Costs,
    Decision,
    ReportRecord,
    Rows,
    as_threshold,
)
from howgood.report.verdict import verdict_on
from howgood.version import VERSION
from howgood.wording import percent, plural, threshold_text, whole


def assemble(findings: Findings, checks: dict[str, Check], options: dict[str, Any]) -> ReportRecord:
    """`options` are the user's, as JSON values. Requirements are added by `with_requirements`."""
    figures, tradeoffs = findings.figures, findings.tradeoffs
    setup, settings = figures.job.setup, figures.job.settings
    checks, decision = with_accepted(checks, settings.accept), _decision(findings)
    confusion = None
    confused: tuple[ConfusedPair, ...] = ()
    if figures.cells is not None:
        table = figures.cells.weight.reshape(len(setup.classes), -1) * setup.weight_unit
        counts = table.tolist() if figures.data.weighted else table.round().astype(int).tolist()
        confusion = Confusion(labels=setup.classes, counts=tuple(map(tuple, counts)))
        confused = confused_pairs(setup.classes, table)
    return ReportRecord(
        version=VERSION,
        name=figures.job.model.name,
        task=setup.task,
        positive=setup.classes[True] if setup.task == "binary" else None,
        confidence=settings.confidence,
        rows=Rows(
            read=setup.rows_read,
            used=setup.rows_used,
            left_out=setup.rows_read - setup.rows_used,
            left_out_by_cause={cause: rows for cause, rows in setup.left_out.items() if rows},
            groups=figures.data.size.groups,
            weighted=figures.data.weighted,
        ),
        verdict=verdict_on(findings, checks, decision),
        metrics=figures.estimates(figures.measures),
        confusion=confusion,
        classes=findings.classes,
        decision=decision,
        checks=checks,
        slices=findings.segments.slices,
        periods=findings.periods,
        calibration=findings.calibrated.record(settings.confidence)
        if findings.calibrated
        else None,
        misses=findings.misses,
        confused=confused,
        errors=findings.errors,
        curves=tradeoffs.curves if tradeoffs else None,
        thresholds=tradeoffs.thresholds if tradeoffs else None,
        deciles=tradeoffs.deciles if tradeoffs else (),
        net_benefit=tradeoffs.net_benefit if tradeoffs else (),
        scores=tradeoffs.scores if tradeoffs else None,
        unscored=findings.unscored,
        source=setup.source,
        options=options,
    )


def with_requirements(report: ReportRecord, rules: tuple[str, ...], on_value: bool) -> ReportRecord:
    found = tuple(check_report(report, parse_rule(rule, report.task), on_value) for rule in rules)
    return replace(report, requirements=found)


def _price(price: Price | None) -> float | str:
    return price.name if isinstance(price, CostColumn) else price or 0.0


def _decision(findings: Findings) -> Decision | None:
    figures, tradeoffs = findings.figures, findings.tradeoffs
    cut, outcome, settings = figures.cut, figures.outcome, figures.job.settings
    weight = figures.data.size.weight * figures.job.setup.weight_unit
    if figures.task == "multiclass" and "cost" in figures.measures:
        total = (figures.measures["cost"].value or 0.0) * weight
        description = "The predicted classes, priced by the cost matrix."
        return Decision(
            threshold=None, flagged=None, cost=total, rule="given", description=description
        )
    if cut is None or outcome is None or (cut.rule == "given" and not settings.priced):
        return None

    costs = cost = expected_cost = None
    if settings.priced:
        unit = figures.job.setup.weight_unit
        cost = float(outcome.cost) * unit
        costs = Costs(
            nobody=outcome.cost_of_nobody * unit,
            everybody=outcome.cost_of_everybody * unit,
            default_cut=tradeoffs.cost_at_default if tradeoffs else None,
            false_alarm=_price(settings.cost_fp),
            miss=_price(settings.cost_fn),
            benefit=_price(settings.benefit),
        )
        per_row = (
            figures.expected["cost"].value
            if "cost" in (figures.expected or {}) and figures.expected
            else None
        )
        expected_cost = None if per_row is None else per_row * weight
    return Decision(
        threshold=None if cut.threshold is None else as_threshold(cut.threshold),
        flagged=round(outcome.rows_flagged),
        tied_at_cut=cut.tied_at_cut,
        cost=cost,
        expected=figures.estimates(figures.expected) if figures.expected else None,
        rule=cut.rule,
        description=_description(figures),
        capacity=cut.capacity,
        tie_fill=cut.tie_fill and replace(cut.tie_fill, metrics=figures.estimates(figures.filled)),
        costs=costs,
        expected_cost=expected_cost,
        near_best=tradeoffs.near_best if tradeoffs else None,
    )


def _description(figures: Figures) -> str:
    cut, outcome, settings = figures.cut, figures.outcome, figures.job.settings
    assert cut is not None
    assert outcome is not None
    flagged = plural(outcome.rows_flagged, "row")
    if cut.rule == "given":
        return f"The given predictions flag {flagged}."
    capacity = f"a capacity of {whole(cut.capacity) if cut.capacity else percent(cut.affordable)}"
    target = settings.min_recall or settings.min_precision or 0
    why = {
        "default": "the default cut",
        "threshold": "the cut that you set",
        "capacity": f"the most that fit {capacity}",
        "cost": "the cheapest cut" + f" within {capacity}" * bool(cut.limit),
        "min_recall": f"the most precise cut with a recall of {target:g} or more",
        "min_precision": f"the best recall at a precision of {target:g} or more",
        "maximize": f"the cut with the best {settings.maximize}",
    }[cut.rule]
    if cut.threshold is None or (
        not outcome.rows_flagged and cut.rule not in ("default", "threshold")
    ):
        return f"Flag nobody: {why}."
    return f"Flag scores of {threshold_text(cut.threshold)} and above ({flagged}): {why}."
