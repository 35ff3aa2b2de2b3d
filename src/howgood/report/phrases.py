"""The sentences that say what a model does, task by task."""

import numpy as np

from howgood.analysis.findings import Findings
from howgood.metrics import METRICS
from howgood.records import Decision, Estimate
from howgood.summaries.cells import Counts
from howgood.wording import figures, number, percent, plural, quoted, whole


def with_range(name: str, estimate: Estimate) -> str:
    """'65% (likely 47-79%)'."""
    value, interval, _ = figures(estimate, share=METRICS[name].share)
    return f"{value} (likely {interval})" if interval else value


def _likely(findings: Findings, name: str) -> str:
    """'likely 47-79%', or nothing."""
    measure, level = findings.figures.judged.get(name), findings.figures.job.settings.confidence
    interval = figures(measure.estimate(level), share=True)[1] if measure else ""
    return interval and f"likely {interval}"


def _share(findings: Findings, name: str, value: float) -> str:
    """A share, with as many digits as its metric's interval allows."""
    measure, level = findings.figures.judged.get(name), findings.figures.job.settings.confidence
    ends = (measure and measure.bounds(level)) or (None, None)
    return figures(Estimate(value, *ends), share=True)[0]


def _bracketed(*parts: str) -> str:
    return f" ({', '.join(filter(None, parts))})" if any(parts) else ""


def in_plain_odds(share: float) -> str:
    """'About 3 in 4', or a percentage where no small fraction is close."""
    for whole_of in (2, 3, 4, 5, 10, 20, 50, 100):
        part = round(share * whole_of)
        close = abs(part / whole_of - share) <= min(0.02, 0.1 * share, 0.1 * (1 - share))
        if close and (whole_of <= 10 or part in (1, whole_of - 1)):
            return f"About {part} in {whole_of}"
    return f"About {percent(share)}"


def of_two_classes(findings: Findings, decision: Decision | None) -> list[str]:
    """Most telling first."""
    found = findings.figures
    counts, settings = found.expected_counts or found.counts, found.job.settings
    if counts is None or found.outcome is None:
        return ["The scores are not probabilities, so no rows are flagged until you set a cut."]
    if found.expected and found.expected_counts is None:
        return ["The cut was chosen on these same rows, so the figures at that cut flatter it."]
    action, case, flagged = settings.action, settings.case, found.outcome.rows_flagged
    if decision and decision.rule == "capacity":
        return _at_capacity(findings, decision, counts)

    sentences = [_of_costs(decision)] if decision and decision.costs else []
    real = "real cases" if case == "cases" else case
    if not counts.cases:
        return [
            *sentences,
            f"There are no {real} in these rows, and it flags {plural(flagged, 'row')}.",
        ]
    recall = _share(findings, "recall", counts.tp / counts.cases)
    chance = _share(findings, "recall", counts.flagged / counts.total)
    likely = _likely(findings, "recall")
    if not flagged:
        caught = f"It flags nothing{' at this cut' * bool(decision and decision.rule != 'given')}"
        return [*sentences, f"{caught}, so it catches none of the {real}."]
    if found.expected_counts:
        sentences.append(
            f"On new rows, expect this cut to catch {recall} of the {real}{_bracketed(likely)}, "
            f"where as many {action} at random would catch {chance}."
        )
    elif found.data.weighted:
        sentences.append(
            f"By weight it catches {recall} of the {real}{_bracketed(likely)}, where as many "
            f"{action} at random would catch {chance}."
        )
    else:
        of_all = "the one real case" if counts.cases == 1 and case == "cases" else ""
        sentences += [
            f"It catches {whole(counts.tp)} of {of_all or f'the {whole(counts.cases)} {real}'}"
            f"{_bracketed(recall, likely)}.",
            f"Flagging {plural(flagged, 'row')} at random would catch {chance}.",
        ]
    if counts.flagged:
        verb = "should be" if found.expected_counts else "are"
        sentences.append(
            f"{_how_many(counts.tp / counts.flagged, verb)} of its {action} {verb} right."
        )
    return sentences


def _how_many(share: float, verb: str) -> str:
    if share in (0, 1):
        sure = "All" if share else "None"
        return sure if verb == "are" else "Most or all" if share else "Few or none"
    return in_plain_odds(share)


def _at_capacity(findings: Findings, decision: Decision, counts: Counts) -> list[str]:
    settings, fill = findings.figures.job.settings, decision.tie_fill
    action, case, flagged = settings.action, settings.case, decision.flagged or 0
    if not counts.cases:
        return [f"There are no {case} in these rows for the {whole(flagged)} {action} to reach."]
    recall = _share(findings, "recall", counts.tp / counts.cases)
    share = counts.flagged / counts.total
    if fill and fill.recall is not None:
        room, filled = whole(flagged + fill.spare), _share(findings, "recall", fill.recall)
        chance = _share(findings, "recall", fill.share_flagged)
        return [
            f"With {room} {action} you would reach about {filled} of the {case}, picking "
            f"{whole(fill.spare)} at random from {whole(decision.tied_at_cut)} tied rows; {room} at "
            f"random would reach {chance}.",
            f"The {plural(flagged, 'row')} above the tie {'holds' if flagged == 1 else 'hold'} {recall} of the {case}."
            if flagged
            else "No row scores above that tie, so none is flagged.",
        ]
    sentences = [
        f"With {whole(flagged)} {action} you reach {recall} of the {case}; {whole(flagged)} at "
        f"random would reach {_share(findings, 'recall', share)}."
    ]
    if counts.flagged:
        sentences.append(
            f"{_how_many(counts.tp / counts.flagged, 'are')} of the {action} are right."
        )
    return sentences


def _of_costs(decision: Decision) -> str:
    costs = decision.costs
    assert costs is not None
    assert decision.cost is not None
    others = [
        f"{number(costs.nobody)} for flagging nobody",
        f"{number(costs.everybody)} for everybody",
    ]
    if costs.default_cut is not None and decision.rule != "given" and decision.threshold != 0.5:
        others.append(f"{number(costs.default_cut)} for a cut at 0.5")
    against = f"{', '.join(others[:-1])} and {others[-1]}"
    if decision.expected_cost is None:
        return f"The total cost is {number(decision.cost)}, against {against}."
    return f"Expect a total cost of about {number(decision.expected_cost)} on as many new rows, against {against}."


def of_many_classes(findings: Findings) -> list[str]:
    found = findings.figures
    assert found.cells is not None
    labels, weighted = found.job.setup.classes, found.data.weighted
    table = found.cells.mass.reshape(len(labels), -1)
    actual, right = table.sum(axis=1), float(table.trace())
    accuracy = min(right / float(actual.sum()), 1.0)
    wrong = table * ~np.eye(len(labels), dtype=bool)
    sentences = []
    if wrong.any():
        present = np.flatnonzero(actual)
        k = present[(table.diagonal()[present] / actual[present]).round(12).argmin()]
        shares = (wrong[k] / actual[k]).round(12)
        most = np.flatnonzero(shares == shares.max())
        mistaken = " or ".join(quoted(labels[j]) for j in most[:2]) + ", among others" * (
            len(most) > 2
        )
        recall = percent(float(table[k, k] / actual[k]))
        finds = f"{whole(table[k, k])} of {plural(actual[k], 'row')} ({recall})"
        sentences.append(
            f"It is weakest on {quoted(labels[k])}, where it finds "
            f"{f'{recall} by weight' if weighted else finds}; the rest are most often taken for {mistaken}."
        )
    else:
        sentences.append("It makes no mistake on any class.")
    if findings.lead.metric != "accuracy":
        share, common = (
            _share(findings, "accuracy", accuracy),
            int(found.class_shares.round(12).argmax()),
        )
        likely = _likely(findings, "accuracy")
        counted = f"{whole(right)} of {plural(actual.sum(), 'row')}{_bracketed(share, likely)}"
        sentences.append(
            f"Overall it is right for {f'{share} by weight{_bracketed(likely)}' if weighted else counted}, "
            f"where always answering {quoted(labels[common])} would be right for "
            f"{_share(findings, 'accuracy', float(found.class_shares[common]))}."
        )
    return sentences


def of_amounts(findings: Findings) -> list[str]:
    found, level = findings.figures, findings.figures.job.settings.confidence
    shown = {
        name: each.estimate(level)
        for name, each in found.measures.items()
        if each.value is not None
    }
    column = found.job.setup.source.columns.get("truth")
    units = f" in the units of {quoted(column)}" if column else ""
    sentences = []
    if "median_absolute_error" in shown:
        typical = figures(shown["median_absolute_error"], share=False)[0]
        sentences.append(
            f"The typical miss is {typical}{units}: half of the predictions are about that close or closer."
        )
    if "mae" in shown and findings.lead.metric != "mae":
        sentences.append(f"The average miss is {with_range('mae', shown['mae'])}.")
    bias = shown.get("bias")
    if (
        bias
        and bias.value
        and bias.low is not None
        and bias.high is not None
        and bias.low * bias.high > 0
    ):
        size = figures(Estimate(abs(bias.value), bias.low, bias.high), share=False)[0]
        sentences.append(
            f"On average it predicts {size} too {'high' if bias.value > 0 else 'low'}."
        )
    return sentences
