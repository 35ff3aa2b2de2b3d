"""Several models on the same rows: their paired differences, and the verdict on them."""

from collections.abc import Sequence
from itertools import chain, combinations
from typing import Any, TypeAlias

import numpy as np
from msgspec.structs import replace

from howgood.data.dataset import Dataset
from howgood.engine import gates
from howgood.engine.catalog import METRICS, baseline_of, unit_of
from howgood.engine.disagreements import disagreements
from howgood.engine.findings import (
    deciding,
    difference_between,
    extreme_differences,
    filled,
    filled_difference,
    judged,
    limiting,
    ranking_of,
    shifted,
    traded_on,
)
from howgood.engine.rules import parse_rule
from howgood.engine.task import Evaluation
from howgood.records import ComparisonRecord, Difference, Estimate, Level, Pair, ReportRecord
from howgood.stats.contrast import contrast, holm, rows_to_settle, within
from howgood.wording import likely_differing, listed, quoted, side_by_side, whole

Model: TypeAlias = Evaluation[Any]

_NAMED = 3
"""The ranking has the rest."""


def _pairs(models: Sequence[Model]) -> tuple[Pair, ...]:
    couples = list(combinations(models, 2))
    names, data = models[0].task.shown, models[-1].data
    found = [{name: _difference(name, *couple, data) for name in names} for couple in couples]
    for name in names:
        tested = {i: p for i, x in enumerate(found) if (p := x[name].p_uncorrected) is not None}
        for i, p_value in zip(tested, holm([*tested.values()]), strict=True):
            found[i][name] = _decided(found[i][name], p_value, name, *couples[i])
        for each in found:
            each[name] = within(each[name], models[0].task.metrics[name].span)
    return tuple(
        Pair(first=first.task.model.name, second=second.task.model.name, metrics=metrics)
        for (first, second), metrics in zip(couples, found, strict=True)
    )


def _difference(name: str, first: Model, second: Model, on: Dataset) -> Difference:
    a, b = first.judged[name], second.judged[name]
    found = contrast(a, b, first.task.settings.confidence, on)
    lacking = (first if a.value is None else second).task.model.name
    return replace(found, reason=f"{lacking}: {found.reason}") if found.value is None else found


def _decided(
    found: Difference, p_value: float, name: str, first: Model, second: Model
) -> Difference:
    metric, level = first.task.metrics[name], first.task.settings.confidence
    a, b = first.judged[name].value, second.judged[name].value
    found = replace(found, p_value=p_value)
    if a is None or b is None or found.low is None or found.high is None:
        return found
    if not metric.direction:
        a, b = (x - metric.perfect_for(first.judged[name]) + metric.perfect for x in (a, b))
    if not metric.direction and (a - metric.perfect) * (b - metric.perfect) < 0:
        return replace(found, reason="the two are biased in opposite directions")
    if p_value >= 1 - level:
        rows = first.data.size.rows
        reach = max(found.high - (a - b), a - b - found.low)  # one end may be cut short
        needed = rows_to_settle(rows, a - b, reach, level)
        # An exact test may hold back where the interval would not, and then this says nothing.
        return replace(found, rows_needed=needed if needed and needed > rows else None)
    better = first if metric.beats(a, b) else second if metric.beats(b, a) else None
    return replace(found, winner=better.task.model.name if better else None)


@np.errstate(all="ignore")
def comparison_of(models: Sequence[Model], reports: Sequence[ReportRecord]) -> ComparisonRecord:
    first, settings = reports[0], models[0].task.settings
    comparison = ComparisonRecord(
        version=first.version,
        task=first.task,
        positive=first.positive,
        confidence=first.confidence,
        rows=first.rows,
        verdict=first.verdict,
        models={report.name: report for report in reports},
        pairs=_pairs(models),
        source=first.source,
        options=first.options,
        notes=first.notes,
    )
    rules = [
        parse_rule(x, first.task, [*comparison.models], first.slices) for x in settings.require
    ]
    found = [gates.check_comparison(comparison, rule, settings.on_value) for rule in rules]
    by_name = {each.task.model.name: each for each in models}
    level, sentences, winner = _judgement(comparison, by_name)
    barely = winner is not None and comparison.models[winner].verdict.barely
    verdict = replace(
        first.verdict,
        level=level,
        text=" ".join(filter(None, sentences)),
        winner=winner,
        barely=barely,
    )
    best, second = (by_name[each.model] for each in ranking_of(comparison)[:2])
    return replace(
        comparison,
        verdict=verdict,
        requirements=tuple(chain(*found)),
        disagreements=disagreements(best, second, models[-1].data),
    )


def _judgement(
    comparison: ComparisonRecord, found: dict[str, Model]
) -> tuple[Level, list[str], str | None]:
    name, models = comparison.verdict.lead_metric, comparison.models
    metric, unit = METRICS[name], unit_of(comparison)
    voided = [
        (model, check.finding)
        for model, report in models.items()
        for check in report.checks.values()
        if check.status == "failed" and check.voids
    ]
    if voided:
        names = listed([quoted(model) for model in dict(voided)])
        sentences = [f"Do not trust this comparison: a check failed for {names}.", voided[0][1]]
        return "untrustworthy", sentences, None

    estimates = {model: judged(report, name) for model, report in models.items()}
    if lacking := [model for model, estimate in estimates.items() if estimate.value is None]:
        why = f"For {quoted(lacking[0])} it has no value, because {estimates[lacking[0]].reason}."
        return "inconclusive", [f"The models cannot be compared on {metric.spoken}.", why], None

    best, *others = (each.model for each in ranking_of(comparison))
    against = {model: difference_between(comparison, name, best, model) for model in others}
    level_with = [model for model in others if against[model].winner != best]
    rival = (level_with or others)[0]
    facts, standing = _facts(comparison, best, rival), _standing(models[best], models)
    if level_with:
        # Of several, two of the others may well differ.
        names = listed([quoted(model) for model in level_with], _NAMED)
        names = f"from {names}" if level_with[1:] else f"and {names} apart"
        sentences = [
            f"These {unit.many} cannot tell {quoted(best)} {names} on {metric.spoken}.",
            facts,
        ]
        if needed := against[rival].rows_needed:
            more = found[best].task.more_of(models[best])
            sentences.append(
                f"If that gap is real, about {whole(needed)} {more} would show it; there are "
                f"{whole(comparison.rows.sampled)}."
            )
        beaten = listed([quoted(model) for model in others if model not in level_with], _NAMED)
        sentences.append(f"{quoted(best)} does beat {beaten}." if beaten else standing)
        hopeless = all(report.verdict.level == "no_better" for report in models.values())
        return "no_better" if hopeless else "inconclusive", sentences, None
    sound = [model for model in others if models[model].verdict.level == "beats_baseline"]
    behind = found[best].task.own_baseline_counts and models[best].verdict.level != "beats_baseline"
    if sound and behind:
        # Recall can be bought by flagging more rows, which raises the model's own baseline too.
        lead = f"{quoted(best)} has the best {metric.spoken}, but that does not make it the winner."
        better = f"{quoted(sound[0])} does beat its own baseline."
        return "inconclusive", [lead, facts, _standing(models[best], models, even=""), better], None
    if doubt := next(filter(None, (_doubt(comparison, best, other) for other in others)), None):
        lead = f"{quoted(best)} leads on {metric.spoken}, but {doubt} could overturn that."
        return "inconclusive", [lead, facts], None
    data = [*found.values()][-1].data
    for other in others:
        if objection := found[best].task.objection(found[best], found[other], name, data):
            lead = f"{quoted(best)} has the best {metric.spoken}, but may not be the better model."
            return "inconclusive", [lead, _facts(comparison, best, other), objection], None
    beaten = listed([quoted(model) for model in others], _NAMED)
    sentences = [f"{quoted(best)} is better than {beaten} on {metric.spoken}.", facts, standing]
    sentences += found[best].task.caveats(found[best], found[rival], name)
    return models[best].verdict.level, sentences, best


def _facts(comparison: ComparisonRecord, best: str, rival: str) -> str:
    name = comparison.verdict.lead_metric
    metric, difference = METRICS[name], difference_between(comparison, name, best, rival)
    reports = [comparison.models[model] for model in (best, rival)]
    ours, theirs = side_by_side(*(judged(each, name) for each in reports), share=metric.share)
    subject, gap = metric.title, likely_differing(shifted(difference), share=metric.share)
    if any(filled(each, name) for each in reports):
        subject = f"Without the rows tied at the cut, {metric.spoken}"
    elif reports[0].unscored:
        subject = f"On the {unit_of(comparison).many} that every model scored, {metric.spoken}"
    # The interval is for one pair alone, and is not that of an exact test.
    if not difference.winner and ((difference.low or 0) > 0 or (difference.high or 0) < 0):
        gap += ", which could still be chance" + " among several pairs" * (
            len(comparison.pairs) > 1
        )
    return f"{subject} is {ours} for {quoted(best)}, against {theirs} for {quoted(rival)}: {gap}."


def _doubt(comparison: ComparisonRecord, best: str, other: str) -> str | None:
    """What, beyond chance, could close a difference that the test finds real."""
    name, models = comparison.verdict.lead_metric, comparison.models
    seen = difference_between(comparison, name, best, other)

    def keeps_lead(moved: Estimate) -> bool:
        ends = moved.low, moved.high
        return all(end is not None and end * (seen.value or 0) > 0 for end in ends)

    extremes = extreme_differences(comparison, name, best, other)
    if (unscored := models[best].unscored) and not all(map(keeps_lead, extremes)):
        return f"the {unit_of(comparison).unscored(unscored.rows)}"
    if (full := filled_difference(comparison, name, best, other)) and not keeps_lead(full):
        return "filling the spare places from the rows tied at the cut"
    return None


def _reservation(report: ReportRecord) -> str:
    """Why the level is inconclusive although the gain is clear."""
    if codes := limiting(report):
        return f"{listed(codes)} failed"
    if other := traded_on(report, report.verdict.lead_metric):
        return f"has a worse {other.spoken}"
    unscored = unit_of(report).unscored(report.unscored.rows if report.unscored else 0)
    return f"the {unscored} could overturn that"


def _standing(best: ReportRecord, models: dict[str, ReportRecord], even: str = "Even ") -> str:
    """Being the better model is not the same as being any good."""
    against = baseline_of(best, best.verdict.lead_metric)
    if not against:
        return ""
    levels = {report.verdict.level for report in models.values()}
    barely = "barely " * best.verdict.barely
    if levels == {"beats_baseline"} and len({x.verdict.barely for x in models.values()}) == 1:
        return f"{'Both' if len(models) == 2 else 'All of them'} {barely}beat {against}."
    name = best.verdict.lead_metric
    gain = deciding(best, name).gain
    if best.verdict.level == "inconclusive" and gain and (gain.low or 0) > 0:
        return f"{quoted(best.name)} beats {against} on these figures, but {_reservation(best)}."
    return {
        "beats_baseline": f"{quoted(best.name)} {barely}beats {against}.",
        "no_better": f"{even}{quoted(best.name)} is no better than {against}.",
    }.get(best.verdict.level, f"{quoted(best.name)} does not clearly beat {against}.")
