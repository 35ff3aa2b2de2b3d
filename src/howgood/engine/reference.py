"""Set a finished report against an earlier one."""

from collections.abc import Iterator, Mapping

import numpy as np
from msgspec.structs import replace

from howgood.engine.catalog import METRICS, TASKS
from howgood.engine.findings import figures_of_class, judged, voiding
from howgood.engine.names import same_name
from howgood.errors import InputError
from howgood.inputs import value_of
from howgood.records import Change, Drift, Estimate, Reference, ReportRecord
from howgood.stats.shift import change_since
from howgood.wording import listed, percent, quoted, with_article

_USUAL_POSITIVES = {1, "yes"}


def refuse_unlike(reference: ReportRecord, task: str, positive: str | None) -> None:
    if task != reference.task:
        raise InputError(
            f"The reference is of {with_article(reference.task)} task, but these rows are of "
            f"{with_article(task)} task.",
            fix="Give an earlier report on the same model or, if the task was misread, set --task.",
        )
    labels = {value_of(each) for each in (positive, reference.positive) if each is not None}
    if len(labels) > 1 and labels != _USUAL_POSITIVES:
        raise InputError(
            f"The reference's positive class is {quoted(reference.positive or '')}, but here it "
            f"is {quoted(positive or '')}.",
            fix="Give an earlier report on the same model, or change --positive.",
        )


def against_reference(
    report: ReportRecord, earlier: ReportRecord, drift: Drift | None
) -> Reference:
    caveat, at_the_cut = _other_share(report, earlier), TASKS[report.task].at_the_cut

    def changes(then: Mapping[str, Estimate], now: Mapping[str, Estimate]) -> dict[str, Change]:
        found = {
            name: change_since(then[name], earlier.confidence, estimate, report.confidence)
            for name, estimate in now.items()
            if name in then
        }
        return {
            x: replace(own, caveat=caveat) if at_the_cut(x) else own for x, own in found.items()
        }

    metrics = changes(*({x: judged(each, x) for x in each.metrics} for each in (earlier, report)))
    slices = {
        column: {
            label: changes(theirs[same].metrics, part.metrics)
            for label, part in parts.items()
            if (same := same_name(label, theirs)) is not None
        }
        for column, parts in report.slices.items()
        if (theirs := earlier.slices.get(same_name(column, earlier.slices) or ""))
    }
    classes = {
        label: changes(figures_of_class(earlier.classes[same]), figures_of_class(own))
        for label, own in report.classes.items()
        if (same := same_name(label, earlier.classes)) is not None
    }
    lead = report.verdict.lead_metric
    offered = [x for x in [*report.verdict.headline, *metrics] if x in metrics]
    file = report.options.get("reference")
    return Reference(
        file=file if isinstance(file, str) and not file.startswith("<") else None,
        rows=earlier.rows.used,
        lead_metric=min(offered, key=lambda x: bool(metrics[x].caveat), default=lead),
        metrics=metrics,
        psi=drift.psi.value if drift else None,
        drift=drift,
        slices=slices,
        classes=classes,
        voided_by=tuple(voiding(earlier)),
        notes=(*what_it_lacks(earlier), *_differences(report, earlier)),
    )


def what_it_lacks(earlier: ReportRecord) -> Iterator[str]:
    estimates = [x for name, x in earlier.metrics.items() if METRICS[name].direction]
    with_baseline = [x for x in estimates if x.value is not None and x.baseline is not None]
    if with_baseline and not any(each.gain for each in with_baseline):
        yield (
            "The reference is from an earlier howgood. It lacks gains, and its intervals do not "
            "allow for times or repeated ids, so if its rows had those, they are too narrow."
        )


def _differences(report: ReportRecord, earlier: ReportRecord) -> Iterator[str]:
    """What keeps a change from being the model's alone."""
    if lacking := [name for name in report.metrics if name not in earlier.metrics]:
        yield f"The reference lacks {listed(lacking, 8)}, so no change is given for that."
    for role in ("weight", "group"):
        if role in earlier.source.columns and role not in report.source.columns:
            name = quoted(earlier.source.columns[role])
            yield f"The reference's rows had the {role} {name}, and these have none."
    for column, parts in earlier.slices.items():
        own = report.slices.get(same_name(column, report.slices) or "")
        if own and (gone := listed([quoted(x) for x in parts if same_name(x, own) is None], 3)):
            yield f"In {quoted(column)}, the reference has {gone}, which these rows lack."
    if caveat := _other_share(report, earlier):
        yield f"{caveat[0].upper()}{caveat[1:]}."
    elif _cut(report) != _cut(earlier):
        yield "The cut is not the reference's, which alone changes the figures at the cut."
    then, now = map(_base_rate, (earlier, report))
    if then and now and not 0.8 < now / then < 1.25:
        yield (
            f"Real cases were {percent(then)} of the rows and are now {percent(now)}, which alone "
            "moves precision, accuracy, the losses and the like."
        )


def _other_share(report: ReportRecord, earlier: ReportRecord) -> str | None:
    """A capacity in rows is a larger share of a smaller month."""
    if not ("capacity" in report.options and report.confusion and earlier.confusion):
        return None
    tables = (np.array(each.counts) for each in (earlier.confusion, report.confusion))
    then, now = (float(table[:, 1].sum() / table.sum()) for table in tables)
    if abs(now - then) <= 0.1 * then:
        return None
    return (
        f"the capacity flags {percent(now)} of these rows, against {percent(then)} of the "
        "reference's, which alone changes the figures at the cut"
    )


def _cut(report: ReportRecord) -> object:
    decision = report.decision
    if decision is None or decision.rule == "given":
        return None
    if "capacity" in report.options:
        return str(report.options["capacity"])
    return decision.threshold if isinstance(decision.threshold, float) else "infinite"


def _base_rate(report: ReportRecord) -> float | None:
    if report.positive is None or report.confusion is None:
        return None
    negatives, positives = map(sum, report.confusion.counts)
    return positives / (positives + negatives)
