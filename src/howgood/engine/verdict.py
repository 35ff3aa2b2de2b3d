"""The verdict on one model: a level, and two to four sentences built from the numbers."""

from typing import Any

from howgood.engine import own_baseline
from howgood.engine.assessment import Assessment
from howgood.engine.check import CHECKS
from howgood.engine.levels import is_slight, level_of, looks_clear
from howgood.engine.task import Claim, Stated
from howgood.records import Check, Level, Verdict
from howgood.wording import figures, gained, likely

MOST_SENTENCES = 4
_OPENINGS: dict[Level, str] = {
    "beats_baseline": "The model beats",
    "no_better": "On these {} the model is no better than",
    "measured": "",
    "inconclusive": "The model does not clearly beat",
}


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
    if level == "inconclusive" and claim.doubt and looks_clear(metric, estimate):
        rider = f", but {claim.doubt}"
    elif estimate.gain and beats != looks_clear(metric, estimate):
        rider = f", {gained(estimate.gain, share=metric.share)} on the same rows"
    opening = "The model barely beats" if slight and level == "beats_baseline" else _OPENINGS[level]
    opening = opening.format(task.unit.many)
    judgement = f"{opening} {claim.against or against}: {figure}{rider}."
    if not against:
        judgement = f"The model's {figure.removeprefix('its ')}."
    urgent = sorted((c for c in failed if CHECKS[c].urgency), key=lambda c: -CHECKS[c].urgency)
    limiting = [code for code, check in failed.items() if check.limits]
    excusing = [code for code, check in failed.items() if check.excuses]
    if doubted := bool(level != "inconclusive" and _unscored_could_overturn(found, level)):
        rows = task.unit.unscored(found.unscored.data.size.rows if found.unscored else 0)
        judgement = f"The {rows} could overturn the result: "
        judgement += "on the rest, " * (not claim.of_scored)
        # That check's finding would say the same, unless it is about rows without a truth.
        urgent = [code for code in urgent if code != "missing-rows" or found.unlabelled]
    elif doubted := bool(level == "beats_baseline" and limiting):
        judgement = "The overall result may mislead: " + "over all the rows, " * (
            not claim.condition
        )
        urgent = limiting
    elif doubted := bool(level == "no_better" and excusing):
        judgement, urgent = "The baseline may be unfair to the model: ", excusing
    elif level != "inconclusive" and (other := own_baseline.traded_for(found, estimate.gain)):
        doubted = True
        judgement = (
            f"Neither the model nor {against} is better on both {metric.spoken} and "
            f"{other.spoken}: "
        )
        whose = ""
    if doubted:
        level, first, judgement = "inconclusive", True, f"{judgement}{figure}{whose}."

    scope, warnings = own_baseline.scope(found), [failed[code].finding for code in urgent[:1]]
    warnings = own_baseline.caveats(found, level) + warnings
    room = MOST_SENTENCES - 1 - len(scope) - len(warnings)
    details = task.sentences(found, name, room)
    details = (details or [f"That is measured on {task.unit.counted(found.data.size.rows)}."])[
        :room
    ]
    if any(isinstance(each, Stated) for each in details) and not (doubted or rider or found.rule):
        judgement = f"{opening} {against}."
    body = [judgement, *details] if first else [*details, judgement]
    return level, [*scope, *body, *warnings]


def _unscored_could_overturn(found: Assessment[Any], level: Level) -> bool:
    task, name, unscored = found.task, found.lead.metric, found.unscored
    if unscored is None:
        return False
    extremes = [(name, unscored.worst), (name, unscored.best)]
    if level == "beats_baseline" and (witness := task.witnesses.get(name)):
        extremes.append((witness, unscored.worst))
    confidence = task.settings.confidence
    return any(level_of(task.metrics[x], of[x], confidence) != level for x, of in extremes)
