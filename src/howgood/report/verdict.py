"""The verdict on one model: a level, and two to four sentences built from the numbers."""

from howgood.analysis.findings import Findings
from howgood.metrics import METRICS, Metric
from howgood.records import Check, Decision, Estimate, Level, Verdict
from howgood.report.phrases import of_amounts, of_many_classes, of_two_classes, with_range
from howgood.wording import figures, plural

MOST_SENTENCES = 4


def level_of(metric: Metric, estimate: Estimate) -> Level:
    if estimate.baseline is None:
        return "inconclusive"
    if estimate.value is None:
        # The baseline has a value and the model has none: it flagged nothing, or ruled out a truth.
        on_its_own = metric.name in ("precision", "npv", "log_loss")
        return (
            "no_better"
            if on_its_own or "prediction is the same" in (estimate.reason or "")
            else "inconclusive"
        )
    if not metric.beats(estimate.value, estimate.baseline):
        return "no_better"
    ends = estimate.low, estimate.high
    clear = all(end is not None and metric.beats(end, estimate.baseline) for end in ends)
    return "beats_baseline" if clear else "inconclusive"


def lowered(sentence: str) -> str:
    """A sentence made fit to follow a colon."""
    return (
        sentence[0].lower() + sentence[1:]
        if sentence[1:2].islower() or sentence[1:2] == " "
        else sentence
    )


def verdict_on(findings: Findings, checks: dict[str, Check], decision: Decision | None) -> Verdict:
    found, lead = findings.figures, findings.lead
    metric = METRICS[lead.metric]
    estimate = found.judged[lead.metric].estimate(found.job.settings.confidence)
    level, against = level_of(metric, estimate), metric.tasks[found.task].against
    baseline = figures(estimate, share=metric.share)[2]
    expected = "expected " * (lead.metric in (found.expected or {}))
    if estimate.value is None:
        figure = f"its {metric.spoken} has no value, because {estimate.reason}"
    else:
        figure = f"its {expected}{metric.spoken} is {with_range(lead.metric, estimate)}"
        figure += f", against {baseline}" * bool(baseline)
    against_whom = f" for {against}" * (estimate.value is not None and bool(baseline))

    voided = [check for check in checks.values() if check.status == "failed" and check.voids]
    if voided:
        sentences = [
            f"Do not trust these figures. {voided[0].finding}",
            f"Taken at face value, {figure}{against_whom}.",
        ]
        return Verdict(
            level="untrustworthy",
            text=" ".join(sentences),
            lead_metric=lead.metric,
            why=lead.why,
            headline=lead.headline,
        )

    judgement = {
        "beats_baseline": f"The model beats {against}: {figure}.",
        "no_better": f"On these rows the model is no better than {against}: {figure}.",
        "inconclusive": f"These rows cannot show that the model beats {against}: {figure}.",
    }[level]
    unscored = findings.unscored
    extremes = [unscored.worst, unscored.best] if unscored and level != "inconclusive" else []
    overturned = any(level_of(metric, each[lead.metric]) != level for each in extremes)
    if unscored and overturned:
        level = "inconclusive"
        rows = plural(unscored.rows, "row")
        judgement = f"The {rows} with no prediction could overturn the result: on the rest, {figure}{against_whom}."

    if found.task == "binary":
        details = of_two_classes(findings, decision)
    else:
        details = of_many_classes(findings) if found.task == "multiclass" else of_amounts(findings)
    warnings = [
        checks[code].finding
        for code in ("too-good", *["missing-rows"] * (not overturned), "weak-segment", "big-misses")
        if code in checks and checks[code].status == "failed"
    ][:1]
    if not details and not warnings:
        details = [f"That is measured on {plural(found.data.size.rows, 'row')}."]
    room = MOST_SENTENCES - 1 - len(warnings)
    if len(details) > room:
        details = _shortened(details, room)
    at_capacity = decision is not None and decision.rule == "capacity" and not overturned
    sentences = [*details, judgement] if at_capacity else [judgement, *details]
    return Verdict(
        level=level,
        text=" ".join(sentences + warnings),
        lead_metric=lead.metric,
        why=lead.why,
        headline=lead.headline,
    )


def _shortened(details: list[str], room: int) -> list[str]:
    """A catch and its baseline belong together, so they are joined before anything is dropped."""
    for i, sentence in enumerate(details):
        if sentence.startswith("Flagging ") and i:
            details = [
                *details[: i - 1],
                f"{details[i - 1][:-1]}; {lowered(sentence)}",
                *details[i + 1 :],
            ]
            break
    return details[:room]
