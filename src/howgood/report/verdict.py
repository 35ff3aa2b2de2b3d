"""The verdict on one model: a level, and two to four sentences built from the numbers."""

import math

from howgood.analysis.figures import Figures
from howgood.analysis.findings import Findings
from howgood.metrics import METRICS, Metric
from howgood.metrics.agreement import SAME_ANSWER
from howgood.records import Check, Decision, Estimate, Level, Verdict
from howgood.report.of_errors import of_amounts, of_classes
from howgood.report.of_flags import of_flags
from howgood.report.phrases import with_range
from howgood.wording import figures, plural

MOST_SENTENCES = 4
_HANDFUL = 5
_OPENINGS: dict[Level, str] = {
    "beats_baseline": "The model beats",
    "no_better": "On these rows the model is no better than",
    "inconclusive": "The model does not clearly beat",
}


def level_of(metric: Metric, estimate: Estimate) -> Level:
    if estimate.baseline is None:
        return "inconclusive"
    if estimate.value is None:
        # The model's own doing: it gave every row one answer, or ruled out what happened.
        to_blame = metric.name in ("precision", "npv", "log_loss")
        same_answer = (estimate.reason or "").startswith(SAME_ANSWER)
        return "no_better" if to_blame or same_answer else "inconclusive"
    if not metric.beats(estimate.value, estimate.baseline):
        return "no_better"
    ends = estimate.low, estimate.high
    clear = all(end is not None and metric.beats(end, estimate.baseline) for end in ends)
    return "beats_baseline" if clear else "inconclusive"


def _could_be_luck(found: Figures) -> bool:
    """With a handful of hits Wilson's lower end is too high, so an exact test has the last word."""
    if found.cells is None or found.filled or not 0 < found.cells.rows[3] <= _HANDFUL:
        return False
    tn, fp, fn, tp = (round(rows) for rows in found.cells.rows.tolist())
    positives, negatives, flags = tp + fn, tn + fp, tp + fp

    def log_choose(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    fewer_hits = math.fsum(
        math.exp(
            log_choose(positives, k)
            + log_choose(negatives, flags - k)
            - log_choose(positives + negatives, flags)
        )
        for k in range(max(flags - negatives, 0), tp)
    )
    return 1 - fewer_hits > (1 - found.job.settings.confidence) / 2


def verdict_on(findings: Findings, checks: dict[str, Check], decision: Decision | None) -> Verdict:
    lead = findings.lead
    level, sentences = _judged(findings, checks, decision)
    return Verdict(
        level=level,
        text=" ".join(sentences),
        lead_metric=lead.metric,
        why=lead.why,
        headline=lead.headline,
    )


def _judged(
    findings: Findings, checks: dict[str, Check], decision: Decision | None
) -> tuple[Level, list[str]]:
    found, name, unscored = findings.figures, findings.lead.metric, findings.unscored
    metric = METRICS[name]
    estimate = found.filled.get(name, found.judged[name]).estimate(found.job.settings.confidence)
    level, against = level_of(metric, estimate), metric.tasks[found.task].against
    figure, whose = f"its {metric.spoken} has no value, because {estimate.reason}", ""
    if estimate.value is not None:
        figure = "with the spare places filled, " * (name in found.filled)
        figure += f"its {'expected ' * (name in (found.expected or {}))}{metric.spoken}"
        figure += f" is {with_range(name, estimate)}"
        if baseline := figures(estimate, share=metric.share)[2]:
            figure, whose = f"{figure}, against {baseline}", f" for {against}"

    failed = {code: check for code, check in checks.items() if check.status == "failed"}
    if voided := [check.finding for check in failed.values() if check.voids]:
        face_value = f"Taken at face value, {figure}{whose}."
        return "untrustworthy", ["Do not trust these figures.", voided[0], face_value]

    qualified = False
    if level == "beats_baseline" and name in ("recall", "precision") and _could_be_luck(found):
        qualified = True
        level, figure = "inconclusive", f"{figure}, but so few right flags could be luck"
    judgement = f"{_OPENINGS[level]} {against}: {figure}."
    first = decision is None or decision.rule != "capacity"
    if unscored and level != "inconclusive":
        extremes = {level_of(metric, each[name]) for each in (unscored.worst, unscored.best)}
        if (name, level) == ("average_precision", "beats_baseline") and "roc_auc" in unscored.worst:
            # Average precision barely sees the foot of the list, which is where they would be.
            extremes.add(level_of(METRICS["roc_auc"], unscored.worst["roc_auc"]))
        if extremes != {level}:
            level, first, qualified = "inconclusive", True, True
            judgement = (
                f"The {plural(unscored.rows, 'row')} with no prediction could overturn the "
                f"result: on the rest, {figure}{whose}."
            )
            failed.pop("missing-rows", None)

    worth_saying = ("too-good", "missing-rows", "weak-segment", "big-misses")
    warnings = [failed[code].finding for code in worth_saying if code in failed][:1]
    room = MOST_SENTENCES - 1 - len(warnings)
    if found.task == "binary":
        details = of_flags(found, decision, room)
    else:
        details = (of_classes if found.task == "multiclass" else of_amounts)(found, name)[:room]
    repeated = name == "recall" and any(each.startswith("It catches") for each in details)
    if repeated and not qualified:
        judgement = f"{_OPENINGS[level]} {against}."
    details = details or [f"That is measured on {plural(found.data.size.rows, 'row')}."]
    return level, [judgement, *details, *warnings] if first else [*details, judgement, *warnings]
