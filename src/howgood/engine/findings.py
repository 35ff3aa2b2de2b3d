"""What a finished record says: the figures that its verdict rests on, and its models in order.

Verdicts, gates and every form of a report read them here, so they cannot tell different stories.
"""

from typing import Literal, NamedTuple

from msgspec.structs import replace

from howgood.engine.catalog import METRICS, TASKS, find_metric
from howgood.engine.levels import is_trade
from howgood.engine.metric import Metric
from howgood.errors import InputError
from howgood.records import (
    ApplicationRecord,
    Change,
    ClassFigures,
    ComparisonRecord,
    Difference,
    Estimate,
    ReportRecord,
)
from howgood.wording import listed


def judged(report: ReportRecord, name: str) -> Estimate:
    """The estimate at the cut: the cross-fitted one, where there is one."""
    if name not in report.metrics:
        needs = find_metric(name, report.task).lacking
        raise InputError(f"{name} was not measured: it needs {needs}.", fix="Add that.")
    expected = report.decision.expected if report.decision else None
    return (expected or {}).get(name, report.metrics[name])


def filled(report: ReportRecord, name: str) -> Estimate | None:
    """The estimate with a capacity's spare places filled from the tied rows, if any are spare."""
    fill = report.decision and report.decision.tie_fill
    return fill.metrics.get(name) if fill else None


def deciding(report: ReportRecord, name: str) -> Estimate:
    """The estimate that is set against the baseline."""
    return filled(report, name) or judged(report, name)


def traded_on(report: ReportRecord, name: str) -> Metric | None:
    """The metric that clearly ranks the model and the user's baseline the other way round."""
    other = TASKS[report.task].counterparts.get(name, "")
    if not {name, other} <= report.against.keys():
        return None
    traded = is_trade(deciding(report, name).gain, deciding(report, other))
    return METRICS[other] if traded else None


def voiding(report: ReportRecord | ApplicationRecord) -> list[str]:
    """The checks that leave the figures untrustworthy."""
    return [code for code, check in report.checks.items() if check.voids]


def figures_of_class(found: ClassFigures) -> dict[str, Estimate]:
    return {"precision": found.precision, "recall": found.recall, "f1": found.f1}


def limiting(report: ReportRecord) -> list[str]:
    """The checks that keep a gain from beating the baseline."""
    return [code for code, check in report.checks.items() if check.limits]


def too_easy(report: ReportRecord) -> str:
    """Why a gain over the baseline may show less than it seems to; empty if nothing says so."""
    codes = limiting(report)
    return f"{listed(codes)} failed, so that gain may mislead" * bool(codes)


def too_hard(report: ReportRecord) -> str:
    """The same of a loss to it."""
    codes = [code for code, check in report.checks.items() if check.excuses]
    return f"{listed(codes)} failed, so that baseline may be too hard" * bool(codes)


def difference_between(
    comparison: ComparisonRecord, name: str, ours: str, theirs: str
) -> Difference:
    """Ours minus theirs, whichever the record has first."""
    pair = next(p for p in comparison.pairs if {p.first, p.second} == {ours, theirs})
    found = pair.metrics[name]
    value, low, high = (
        None if v is None else 0.0 - v for v in (found.value, found.high, found.low)
    )
    return found if pair.first == ours else replace(found, value=value, low=low, high=high)


def shifted(found: Difference | Change, by: float = 0.0) -> Estimate:
    """A difference as an estimate whose baseline is no difference."""
    value, low, high = (None if v is None else v + by for v in (found.value, found.low, found.high))
    return Estimate(value, low, high, baseline=0.0, reason=found.reason)


def filled_difference(
    comparison: ComparisonRecord, name: str, ours: str, theirs: str
) -> Estimate | None:
    """The difference, moved by what filling the spare places adds to each. None if nothing does."""

    def added(report: ReportRecord) -> float:
        full = (filled(report, name) or Estimate()).value
        return 0.0 if full is None else full - (report.metrics[name].value or 0.0)

    shift = added(comparison.models[ours]) - added(comparison.models[theirs])
    return shifted(difference_between(comparison, name, ours, theirs), shift) if shift else None


def extremes(report: ReportRecord, name: str) -> list[Estimate]:
    """The metric had every unscored row been wrong, and right."""
    return [report.unscored.worst[name], report.unscored.best[name]] if report.unscored else []


def extreme_differences(
    comparison: ComparisonRecord, name: str, ours: str, theirs: str
) -> list[Estimate]:
    """The difference, had one model been right on every unscored row and the other wrong."""
    seen = difference_between(comparison, name, ours, theirs)
    first, second = (extremes(comparison.models[each], name) for each in (ours, theirs))
    return [
        Estimate()
        if a.value is None or b.value is None or seen.value is None
        else shifted(seen, a.value - b.value - seen.value)
        for a, b in zip(first, reversed(second), strict=True)
    ]


class Ranked(NamedTuple):
    """A model's place on the lead metric. Equal values share a rank, and no value has none."""

    model: str
    rank: int | None
    standing: Literal["best", "cannot tell", "worse", "no test"]
    """What the paired test makes of it beside the best."""


def ranking_of(comparison: ComparisonRecord) -> list[Ranked]:
    """The best first."""
    name = comparison.verdict.lead_metric
    values = {model: judged(report, name).value for model, report in comparison.models.items()}
    # Rounding error must not set the order.
    losses = {m: float(f"{METRICS[name].loss(x):.12g}") for m, x in values.items() if x is not None}
    order = sorted(losses, key=losses.__getitem__)

    def ranked(model: str) -> Ranked:
        rank = 1 + sum(loss < losses[model] for loss in losses.values())
        if model == order[0]:
            return Ranked(model, rank, "best")
        found = difference_between(comparison, name, order[0], model)
        if found.winner == order[0]:
            return Ranked(model, rank, "worse")
        return Ranked(model, rank, "cannot tell" if was_tested(found) else "no test")

    return [*map(ranked, order), *(Ranked(x, None, "no test") for x in values if x not in losses)]


def was_tested(found: Difference) -> bool:
    return found.p_value is not None and not found.reason
