"""The verdict on one model: a level, and two to four sentences built from the numbers."""

from typing import Any

from howgood.engine.assessment import Assessment
from howgood.engine.check import CHECKS
from howgood.engine.metric import Metric
from howgood.engine.task import Stated
from howgood.records import Check, Level, Verdict
from howgood.stats.contrast import contrast
from howgood.stats.measure import Measure
from howgood.wording import figures, likely, plural

MOST_SENTENCES = 4
_OPENINGS: dict[Level, str] = {
    "beats_baseline": "The model beats",
    "no_better": "On these rows the model is no better than",
    "inconclusive": "The model does not clearly beat",
}


def level_of(metric: Metric, measure: Measure, confidence: float) -> Level:
    baseline = measure.baseline
    if baseline is None or (mark := baseline.value) is None:
        return "inconclusive"
    if measure.value is None:
        own_doing = measure.undefined and measure.undefined.cause == "model"
        return "no_better" if own_doing else "inconclusive"
    if not metric.beats(measure.value, mark):
        return "no_better"
    gain = contrast(measure, baseline, confidence)
    clear = all(end is not None and metric.beats(mark + end, mark) for end in (gain.low, gain.high))
    return "beats_baseline" if clear else "inconclusive"


def verdict_on(found: Assessment[Any], checks: dict[str, Check]) -> Verdict:
    lead, (level, sentences) = found.lead, _judged(found, checks)
    text = " ".join(sentences)
    return Verdict(
        level=level, text=text, lead_metric=lead.metric, why=lead.why, headline=lead.headline
    )


def _judged(found: Assessment[Any], checks: dict[str, Check]) -> tuple[Level, list[str]]:
    task, name, unscored = found.task, found.lead.metric, found.unscored
    metric, claim = task.metrics[name], task.claim(found, name)
    confidence = task.settings.confidence
    estimate = claim.measure.estimate(confidence)
    level, against = level_of(metric, claim.measure, confidence), metric.estimator.against
    figure, whose = f"its {metric.spoken} has no value, because {estimate.reason}", ""
    if estimate.value is not None:
        figure = f"{claim.condition}its {'expected ' * (name in found.expected)}{metric.spoken}"
        figure += f" is {likely(estimate, share=metric.share)}"
        if baseline := figures(estimate, share=metric.share)[2]:
            figure, whose = f"{figure}, against {baseline}", f" for {against}"

    failed = {code: check for code, check in checks.items() if check.status == "failed"}
    if voided := [check.finding for check in failed.values() if check.voids]:
        face_value = f"Taken at face value, {figure}{whose}."
        return "untrustworthy", ["Do not trust these figures.", voided[0], face_value]

    first, qualified = claim.comes_first, False
    if level == "beats_baseline" and claim.doubt:
        level, figure, qualified = "inconclusive", f"{figure}, but {claim.doubt}", True
    judgement = f"{_OPENINGS[level]} {against}: {figure}."
    if unscored and level != "inconclusive":
        extremes = [(metric, unscored.worst[name]), (metric, unscored.best[name])]
        if level == "beats_baseline" and (witness := task.witnesses.get(name)):
            extremes.append((task.metrics[witness], unscored.worst[witness]))
        if any(level_of(*each, confidence) != level for each in extremes):
            level, first, qualified = "inconclusive", True, True
            rows = plural(unscored.data.size.rows, "row")
            judgement = (
                f"The {rows} with no prediction could overturn the "
                f"result: on the rest, {figure}{whose}."
            )
            failed.pop("missing-rows", None)

    urgent = sorted((c for c in failed if CHECKS[c].urgency), key=lambda c: -CHECKS[c].urgency)
    warnings = [failed[code].finding for code in urgent[:1]]
    room = MOST_SENTENCES - 1 - len(warnings)
    details = task.sentences(found, name, room)[:room]
    if any(isinstance(each, Stated) for each in details) and not qualified:
        judgement = f"{_OPENINGS[level]} {against}."
    details = details or [f"That is measured on {plural(found.data.size.rows, 'row')}."]
    return level, [judgement, *details, *warnings] if first else [*details, judgement, *warnings]
