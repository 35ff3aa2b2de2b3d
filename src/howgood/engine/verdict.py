"""The verdict on one model: a level, and two to four sentences built from the numbers."""

from typing import Any

from howgood.engine.assessment import Assessment
from howgood.engine.check import CHECKS
from howgood.engine.metric import Metric
from howgood.engine.task import Claim, Stated
from howgood.records import Check, Estimate, Level, Verdict
from howgood.stats.measure import Measure
from howgood.wording import figures, gained, likely, plural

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
    gain = measure.gain(confidence)
    clear = gain and gain.low is not None and metric.beats(mark + metric.direction * gain.low, mark)
    return "beats_baseline" if clear else "inconclusive"


def is_slight(metric: Metric, measure: Measure) -> bool:
    """Whether the gain is under a twentieth of the way to perfect, and a fifth of the baseline."""
    if measure.value is None or not measure.baseline or (mark := measure.baseline.value) is None:
        return False
    perfect = metric.perfect if measure.perfect is None else measure.perfect
    return abs(measure.value - mark) * (1 + 1e-9) < min(abs(perfect - mark) / 20, abs(mark) / 5)


def _looks_clear(metric: Metric, estimate: Estimate) -> bool:
    """What a reader would conclude from the value's own interval."""
    mark, worst = estimate.baseline, estimate.low if metric.better == "higher" else estimate.high
    return mark is not None and worst is not None and metric.beats(worst, mark)


def verdict_on(found: Assessment[Any], checks: dict[str, Check]) -> Verdict:
    lead, task = found.lead, found.task
    claim = task.claim(found, lead.metric)
    slight = is_slight(task.metrics[lead.metric], claim.measure)
    level, sentences = _judged(found, claim, checks, slight=slight)
    return Verdict(
        level=level,
        text=" ".join(sentences),
        lead_metric=lead.metric,
        why=lead.why,
        headline=lead.headline,
        barely=slight and level == "beats_baseline",
    )


def _judged(
    found: Assessment[Any], claim: Claim, checks: dict[str, Check], *, slight: bool
) -> tuple[Level, list[str]]:
    task, name = found.task, found.lead.metric
    metric, confidence = task.metrics[name], task.settings.confidence
    estimate = claim.measure.estimate(confidence)
    level, against = level_of(metric, claim.measure, confidence), found.against(name)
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

    beats, first, rider = level == "beats_baseline", claim.comes_first, ""
    if level == "inconclusive" and claim.doubt and _looks_clear(metric, estimate):
        rider = f", but {claim.doubt}"
    elif estimate.gain and beats != _looks_clear(metric, estimate):
        rider = f", {gained(estimate.gain, share=metric.share)} on the same rows"
    opening = "The model barely beats" if slight and level == "beats_baseline" else _OPENINGS[level]
    judgement = f"{opening} {against}: {figure}{rider}."
    urgent = sorted((c for c in failed if CHECKS[c].urgency), key=lambda c: -CHECKS[c].urgency)
    limiting = [code for code, check in failed.items() if check.limits]
    if doubted := bool(level != "inconclusive" and _unscored_could_overturn(found, level)):
        rows = plural(found.unscored.data.size.rows if found.unscored else 0, "row")
        judgement = f"The {rows} with no prediction could overturn the result: "
        judgement += "on the rest, " * (not claim.of_scored)
        # That check's finding would say the same, unless it is about rows without a truth.
        urgent = [code for code in urgent if code != "missing-rows" or found.unlabelled]
    elif doubted := bool(level == "beats_baseline" and limiting):
        judgement, urgent = "The overall result may mislead: over all the rows, ", limiting
    if doubted:
        level, first, judgement = "inconclusive", True, f"{judgement}{figure}{whose}."

    warnings = [*_about_the_rule(found, level), *(failed[code].finding for code in urgent[:1])]
    room = MOST_SENTENCES - 1 - len(warnings)
    details = task.sentences(found, name, room)[:room]
    if any(isinstance(each, Stated) for each in details) and not (doubted or rider or found.rule):
        judgement = f"{opening} {against}."
    details = details or [f"That is measured on {plural(found.data.size.rows, 'row')}."]
    return level, [judgement, *details, *warnings] if first else [*details, judgement, *warnings]


def _about_the_rule(found: Assessment[Any], level: Level) -> list[str]:
    """What would make a reader misjudge a result against their own baseline."""
    task, name, rule = found.task, found.lead.metric, found.rule
    metric = task.metrics[name]
    if rule is None:
        return []
    if name not in rule.measures:
        shared = [x for x in rule.measures if task.metrics[x].direction]
        remedy = f"; to judge by that, choose a --lead such as {shared[0]}" if shared else ""
        return [f"It is not set against {rule.words}, which has no {metric.spoken}{remedy}."]
    usual = level_of(metric, task.claim(rule.usual, name).measure, task.settings.confidence)
    if level == "beats_baseline" and usual != level:
        how = "is no better than" if usual == "no_better" else "does not clearly beat"
        return [f"Even so, it {how} {metric.estimator.against}."]
    return task.caveats(found, rule.evaluation, name)


def _unscored_could_overturn(found: Assessment[Any], level: Level) -> bool:
    task, name, unscored = found.task, found.lead.metric, found.unscored
    if unscored is None:
        return False
    extremes = [(name, unscored.worst), (name, unscored.best)]
    if level == "beats_baseline" and (witness := task.witnesses.get(name)):
        extremes.append((witness, unscored.worst))
    confidence = task.settings.confidence
    return any(level_of(task.metrics[x], of[x], confidence) != level for x, of in extremes)
