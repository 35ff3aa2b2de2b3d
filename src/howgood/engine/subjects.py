"""What a requirement is about in a report: one figure, or one for each segment, class or column."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from howgood.engine.catalog import TASKS
from howgood.engine.figures import FIGURES, PSI, source_of
from howgood.engine.findings import extremes, figures_of_class, filled, judged, shifted
from howgood.engine.names import same_name
from howgood.engine.rules import EVERY, Rule
from howgood.errors import InputError, suggest
from howgood.records import Change, Estimate, Reference, ReportRecord, Unscored
from howgood.wording import listed, quoted

AT_THE_CUT = " at the cut itself, with the spare places left empty,"


class Subject(NamedTuple):
    """`words` follow the figure's name. `extremes` are what the `unscored` rows could make of it.

    It rests on so many `rows`; 0 where more of them would not settle it alone.
    """

    words: str
    estimate: Estimate
    rows: int = 0
    extremes: Sequence[Estimate] = ()
    unscored: int = 0
    caveat: str | None = None
    """Why it cannot settle a rule, whatever its value."""


def subjects_of(report: ReportRecord, rule: Rule) -> list[Subject]:
    if rule.metric.name in FIGURES:
        return _of_figure(report, rule)
    if rule.column is None:
        return [_of_all_rows(report, rule, rule.metric.name)]
    return _of_classes(report, rule) if rule.of_class else _of_segments(report, rule)


def _named(typed: str | None, names: Collection[str], rule: Rule, noun: str) -> list[str]:
    if typed is not None and (typed != EVERY or EVERY in names):
        if (name := same_name(typed, names)) is None:
            known = listed([*map(quoted, names)], 12) or "none"
            raise InputError(
                f"The requirement {quoted(rule.text)} names {quoted(typed)}, which is no {noun}.",
                fix=f"{suggest(typed, names)}These rows have {known}.",
            )
        return [name]
    return [*names]


def _of_figure(report: ReportRecord, rule: Rule) -> list[Subject]:
    figure = rule.metric
    if not (report.reference if figure is PSI else report.fairness):
        raise InputError(f"{figure.name} needs {source_of(figure)}.", fix="Add that.")
    if report.reference and figure is PSI:
        drift, why = report.reference.drift, report.checks["score-drift"].message
        return [Subject("", drift.psi if drift else Estimate(reason=as_clause(why)))]
    unscored = report.unscored.rows if report.unscored else 0
    return [
        Subject(
            f" by {quoted(column)}",
            getattr(own := report.fairness[column], figure.name),
            extremes=[own.with_unscored[figure.name]] if own.with_unscored else [],
            unscored=unscored,
        )
        for column in _named(rule.column, report.fairness, rule, "protected column")
    ]


def as_clause(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:].removesuffix(".")


def _reference(report: ReportRecord, rule: Rule) -> Reference:
    if report.reference is None:
        raise InputError(
            f"The requirement {quoted(rule.text)} needs a reference.",
            fix="Name an earlier report with --reference, in evaluate.",
        )
    return report.reference


def _since(subject: Subject, changes: Mapping[str, Change], name: str, rule: Rule) -> Subject:
    if name not in changes:
        raise InputError(
            f"The reference has no {name}{subject.words.rstrip(',')}, so {quoted(rule.text)} "
            "cannot be judged.",
            fix="Save the reference again with that figure, or set the requirement against a "
            "number.",
        )
    change, now = changes[name], subject.estimate.value
    moved = [
        Estimate() if end.value is None or now is None else shifted(change, end.value - now)
        for end in subject.extremes
    ]
    words = f"{subject.words.rstrip(',')}, against the reference's,"
    return Subject(words, shifted(change), 0, moved, subject.unscored, change.caveat)


def _of_all_rows(report: ReportRecord, rule: Rule, name: str, words: str = "") -> Subject:
    """Against the baseline a rule rests on the same figure as the level; else on the cut itself."""
    estimate = judged(report, name)
    if (full := filled(report, name)) and rule.against_baseline:
        words, estimate = f"{words}, with the spare places filled,", full
    elif full:
        words += AT_THE_CUT
    unscored = report.unscored.rows if report.unscored else 0
    found = Subject(words, estimate, report.rows.sampled, extremes(report, name), unscored)
    if rule.against_reference:
        return _since(found, _reference(report, rule).metrics, name, rule)
    return found


def _with_unscored(subject: Subject, unscored: Unscored | None, rule: Rule) -> Subject:
    """Where they were counted but not weighed, they could make the figure anything."""
    if unscored is None:
        return subject
    name = rule.metric.name
    unknown = [
        replace(subject.estimate, value=x, low=x, high=x, gain=None) for x in rule.metric.bounds
    ]
    ends = [unscored.worst[name], unscored.best[name]] if name in unscored.worst else unknown
    return subject._replace(extremes=ends, unscored=unscored.rows)


def _of_classes(report: ReportRecord, rule: Rule) -> list[Subject]:
    name, found = rule.metric.name, []
    if not report.classes:
        raise InputError(
            f"The requirement {quoted(rule.text)} needs each class's figures, which the report "
            "lacks.",
            fix="Set a cut with --threshold or --capacity, and pass it as --require.",
        )
    aliases = dict(zip(report.classes, TASKS[report.task].by_class.get(name, ()), strict=False))
    labels = _named(rule.part, report.classes, rule, "class")
    for label in labels:
        words, own = f" of the class {quoted(label)}", report.classes[label]
        if aliases.get(label) in report.metrics:
            found.append(_of_all_rows(report, rule, aliases[label], words))
            continue
        subject = Subject(words, figures_of_class(own)[name], report.rows.used)
        if unscored := report.unscored:
            lacking = Unscored(rows=unscored.rows, worst={}, best={})
            subject = _with_unscored(subject, unscored.classes.get(label, lacking), rule)
        if rule.against_reference:
            subject = _since(subject, _reference(report, rule).classes.get(label, {}), name, rule)
        found.append(subject)
    return found


def _of_segments(report: ReportRecord, rule: Rule) -> list[Subject]:
    name, found = rule.metric.name, []
    column = _named(rule.column, report.slices, rule, "column of --by")[0]
    parts, unscored = report.slices[column], report.unscored
    lacking = unscored.segments.get(column, {}) if unscored else {}
    honest, flattered = judged(report, name).value, report.metrics[name].value
    flattery = 0.0 if honest is None or flattered is None else flattered - honest
    for label in _named(rule.part, {**parts, **lacking}, rule, f"segment of {quoted(column)}"):
        words = f" where {quoted(column)} is {quoted(label)}"
        if label not in parts:
            found.append(Subject(words, Estimate(reason="none of those rows has a prediction")))
            continue
        subject = Subject(words, parts[label].metrics[name], parts[label].rows)
        subject = _with_unscored(subject, lacking.get(label), rule)
        if rule.against_reference:
            changes = _reference(report, rule).slices.get(column, {}).get(label, {})
            subject = _since(subject, changes, name, rule)
        found.append(_less(subject, flattery, rule) if flattery else subject)
    return found


def _less(subject: Subject, flattery: float, rule: Rule) -> Subject:
    """A segment loses what choosing the threshold on these rows added to the whole."""
    least, most = (-float("inf"), float("inf")) if rule.against_reference else rule.metric.bounds

    def moved(estimate: Estimate) -> Estimate:
        ends = estimate.value, estimate.low, estimate.high
        value, low, high = (
            None if x is None else min(max(x - flattery, least), most) for x in ends
        )
        return replace(estimate, value=value, low=low, high=high, gain=None)

    return subject._replace(
        words=f"{subject.words.rstrip(',')}, less what choosing the cut on these rows added,",
        estimate=moved(subject.estimate),
        extremes=[*map(moved, subject.extremes)],
    )
