"""Judge requirements on a finished record."""

from collections.abc import Iterable

from msgspec.structs import replace

from howgood.engine.catalog import TASKS, baseline_of, unit_of
from howgood.engine.figures import FIGURES, PSI
from howgood.engine.findings import (
    deciding,
    difference_between,
    extreme_differences,
    filled,
    judged,
    shifted,
    too_easy,
    too_hard,
    traded_on,
    voiding,
)
from howgood.engine.rules import WORST_FIRST, Rule, bound_of, ends_of, status_of, value_of
from howgood.engine.subjects import AT_THE_CUT, Subject, as_clause, subjects_of
from howgood.errors import InputError
from howgood.records import ApplicationRecord, ComparisonRecord, Estimate, ReportRecord, Requirement
from howgood.stats.contrast import rows_to_settle
from howgood.wording import (
    figures,
    gained,
    in_points,
    likely,
    likely_differing,
    listed,
    option,
    plural,
    printable,
    quoted,
    whole,
)

_PARTS_NAMED = 3


def _witness_objects(rule: Rule, report: ReportRecord) -> bool:
    """To beat the baseline, a metric that barely sees unscored rows needs one that does, too."""
    witness = TASKS[report.task].witnesses.get(rule.metric.name)
    worst = report.unscored.worst.get(witness or "") if report.unscored else None
    to_beat = rule.against_baseline and rule.metric.direction * rule.margin >= 0
    return bool(to_beat and worst and not (worst.gain and (worst.gain.low or 0) > 0))


def _doubt(report: ReportRecord, rule: Rule) -> str | None:
    """Why a gain would not show that the model beats its baseline."""
    if (doubt := too_easy(report)) or rule.column:
        return doubt
    other, gain = traded_on(report, rule.metric.name), deciding(report, rule.metric.name).gain
    paid = other and gain and gain.value > 0
    return f"it pays for that with a worse {other.spoken}" if other and paid else None


def _stated(rule: Rule, title: str, estimate: Estimate) -> str:
    """The figure, without its full stop."""
    if estimate.value is None:
        return f"{title} has no value: {estimate.reason}"
    # With the bound as the baseline, the digits show which side of it each end is on.
    marked, share = replace(estimate, baseline=bound_of(rule, estimate)), rule.metric.share
    if rule.against_model or rule.against_reference:
        return f"{title} is {likely_differing(marked, share=share)}"
    if share and rule.metric.name in FIGURES:
        value, interval = in_points(marked)
        return f"{title} is {value}" + f" (likely {interval})" * bool(interval)
    return f"{title} is {likely(marked, share=share)}"


def _against_baseline(rule: Rule, report: ReportRecord, title: str, estimate: Estimate) -> str:
    name, share, value = rule.metric.name, rule.metric.share, value_of(rule, estimate)
    said, baseline = _stated(rule, title, estimate), figures(estimate, share=share)[2]
    if value != estimate.value:
        shown, _, baseline = figures(Estimate(value, baseline=estimate.baseline), share=share)
        said = f"{title} is {shown} on the rows with a baseline"
    which = ""
    if "baseline" in report.options and rule.of_class:
        which = " (not yours)"
    elif "baseline" in report.options and name not in report.against:
        which = f" (not yours, which cannot give it, but {baseline_of(report, name)})"
    gain = f": {gained(estimate.gain, share=share)}" if estimate.gain else ""
    return f"{said}, and its baseline{which} is {baseline or 'undefined'}{gain}"


def _judge(
    rule: Rule, report: ReportRecord, title: str, subject: Subject, on_value: bool
) -> Requirement:
    estimate, title = subject.estimate, title + subject.words
    status, needed, unit = status_of(rule, estimate, on_value), None, unit_of(report)
    bound, value = bound_of(rule, estimate), value_of(rule, estimate)
    message = _stated(rule, title, estimate) + "."
    if rule.against_baseline and estimate.value is not None:
        message = _against_baseline(rule, report, title, estimate) + "."
    target, unsure = f"min_{rule.metric.name}", status == "inconclusive"
    if unsure and report.decision and report.decision.rule == target and not rule.column:
        message += f" The cut aims at {option(target)}, so set that further from the requirement."
    elif unsure and len({status_of(rule, x, True) for x in (estimate, *subject.extremes)}) > 1:
        message += f" The {unit.unscored(subject.unscored)} could also decide it."
    elif unsure and subject.rows and value is not None and bound is not None:
        end = ends_of(rule, estimate)[bound >= value]
        if end is not None:
            distance, reach = abs(bound - value), abs(end - value)
            needed = rows_to_settle(subject.rows, distance, reach, report.confidence)
        if needed:
            there = " there" * bool(rule.column and not rule.of_class)
            more = TASKS[report.task].more_of(report)
            message += f" If that holds, about {whole(needed)} {more}{there} would settle it."
    overturned = any(status_of(rule, each, on_value) != status for each in subject.extremes)
    overturned |= status == "passed" and not on_value and _witness_objects(rule, report)
    if subject.unscored and overturned and estimate.value is not None and not unsure:
        status, rows = "inconclusive", unit.unscored(subject.unscored)
        message += f" The {rows} could overturn that."
    if subject.caveat and estimate.value is not None:
        status, message = "inconclusive", f"{message} But {subject.caveat}."
    elif rule.against_baseline and status == "passed" and (doubt := _doubt(report, rule)):
        status, message = "inconclusive", f"{message} But {doubt}."
    elif rule.against_baseline and status == "failed" and (excuse := too_hard(report)):
        status, message = "inconclusive", f"{message} But {excuse}."
    return Requirement(
        rule=rule.text, status=status, message=printable(message), rows_needed=needed
    )


def _unless_void(found: Requirement, codes: Iterable[str], whose: str = "The") -> Requirement:
    """Figures that cannot be trusted meet no requirement, whatever they are."""
    if not (codes := [*dict.fromkeys(codes)]):
        return found
    options = " ".join(f"--accept {code}" for code in codes)
    message = (
        f"{whose} figures cannot be trusted, because {listed(codes)} failed. If you have looked "
        f"and they are sound, pass {options}."
    )
    return replace(found, status="failed", message=printable(message), rows_needed=None)


def _judge_alone(rule: Rule, report: ReportRecord, title: str, on_value: bool) -> Requirement:
    """Of several parts, the worst decides."""
    subjects = subjects_of(report, rule)
    if rule.against_baseline and not (rule.of_class or baseline_of(report, rule.metric.name)):
        raise InputError(
            f"{rule.metric.name} has no baseline, so {quoted(rule.text)} cannot be judged.",
            fix="Give one with --baseline, or set the requirement against a number.",
        )
    side = 1 if rule.test.startswith(">") else -1
    subjects.sort(key=lambda each: round(side * (each.estimate.value or 0.0), 12))
    found = [_judge(rule, report, title, each, on_value) for each in subjects]
    if len(found) == 1:
        return found[0]
    counts = {status: sum(each.status == status for each in found) for status in WORST_FIRST}
    status = next(each for each in WORST_FIRST if counts[each])
    noun = "classes" if rule.of_class else "columns" if rule.metric.name in FIGURES else "segments"
    tally = listed([f"{whole(count)} {x}" for x, count in counts.items() if count])
    named = [each.message for each in found if each.status == status]
    message = f"Of {whole(len(found))} {noun}, {tally}. {' '.join(named[:_PARTS_NAMED])}"
    if status == "passed":
        message = f"All {whole(len(found))} {noun} passed. The nearest: {named[0]}"
    return Requirement(rule=rule.text, status=status, message=message)


def check_report(report: ReportRecord, rule: Rule, on_value: bool) -> Requirement:
    found = _judge_alone(rule, report, rule.metric.title, on_value)
    if rule.against_reference and report.reference:
        found = _unless_void(found, report.reference.voided_by, "The reference's")
    return _unless_void(found, voiding(report))


def check_comparison(comparison: ComparisonRecord, rule: Rule, on_value: bool) -> list[Requirement]:
    """A rule that names no model applies to each, except the one that it is measured against."""
    name, found = rule.metric.name, []
    codes = [code for report in comparison.models.values() for code in voiding(report)]
    for model, report in comparison.models.items():
        if rule.model not in (None, model) or (rule.against_model and model == rule.rival):
            continue
        title = f"The {rule.metric.spoken} of {quoted(model)}"
        if rule.against_model and rule.rival:
            judged(report, name)  # refuses a metric that was not measured
            words = f", against that of {quoted(rule.rival)},"
            if any(filled(comparison.models[each], name) for each in (model, rule.rival)):
                words += AT_THE_CUT
            estimate = shifted(difference_between(comparison, name, model, rule.rival))
            ends = extreme_differences(comparison, name, model, rule.rival)
            unscored = report.unscored.rows if report.unscored else 0
            subject = Subject(words, estimate, report.rows.sampled, ends, unscored)
            result = _judge(rule, report, title, subject, on_value)
        else:
            result = _judge_alone(rule, report, title, on_value)
        found.append(_unless_void(replace(result, model=model), codes))
    return found


def refuse_unless_of_a_list(rule: Rule) -> None:
    if rule.column or rule.rival or rule.metric.name not in (PSI.name, "precision", "recall"):
        raise InputError(
            f"Without a truth, {quoted(rule.text)} cannot be judged.",
            fix="In apply, require a number of psi, or of the expected precision or recall, as in "
            "'psi<0.25'.",
        )


def check_application(record: ApplicationRecord, rule: Rule, on_value: bool) -> Requirement:
    refuse_unless_of_a_list(rule)
    title, drift = rule.metric.title, record.checks["score-drift"]
    if rule.metric is PSI:
        estimate = record.drift.psi if record.drift else Estimate(reason=as_clause(drift.message))
    else:
        title, estimate = f"Expected {rule.metric.spoken}", record.expected[rule.metric.name]
    status, message = status_of(rule, estimate, on_value), _stated(rule, title, estimate) + "."
    unscored = record.rows.left_out_by_cause.get("no prediction", 0)
    if rule.metric.name == "recall" and unscored and estimate.value and status != "inconclusive":
        # Were they all cases, none of them would be reached.
        reached = record.expected["cases"].value or 0.0
        kept = reached / (reached + unscored * estimate.value)
        value, low, high = (kept * (x or 0) for x in (estimate.value, estimate.low, estimate.high))
        if status_of(rule, Estimate(value, low, high), on_value) != status:
            status = "inconclusive"
            message += f" The {plural(unscored, 'row')} with no score could overturn that."
    found = Requirement(rule=rule.text, status=status, message=printable(message))
    return _unless_void(found, voiding(record))
