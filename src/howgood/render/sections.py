"""A report as headed sections of sentences and plain tables, for the terminal and for Markdown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from howgood.analysis.gates import judged
from howgood.metrics import METRICS
from howgood.records import (
    ComparisonRecord,
    Curves,
    Estimate,
    Level,
    ReportRecord,
    Requirement,
)
from howgood.wording import figures, listed, number, percent, plural, quoted, threshold_text, whole

LEVELS: dict[Level, str] = {
    "beats_baseline": "Beats the baseline",
    "inconclusive": "Inconclusive",
    "no_better": "No better than the baseline",
    "untrustworthy": "Untrustworthy",
}
_MATRIX_CLASSES = 8
_SHORT_LIST = 8


@dataclass(frozen=True)
class Section:
    """Users' text is as they gave it: each renderer makes it safe for its own medium."""

    title: str = ""
    lines: Sequence[str] = ()
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    text_columns: int = 1
    """How many of the first columns hold text; the rest hold numbers."""
    footnotes: Sequence[str] = ()
    warning: bool = False


def level_text(result: ReportRecord | ComparisonRecord) -> str:
    verdict = result.verdict
    if isinstance(result, ReportRecord) or verdict.level == "untrustworthy":
        return LEVELS[verdict.level]
    return f"Winner: {quoted(verdict.winner)}" if verdict.winner else "No clear winner"


def assumptions(result: ReportRecord | ComparisonRecord) -> str:
    """The task, the positive class and the rows: always shown."""
    rows = result.rows
    task = result.task.capitalize()
    if result.positive is not None:
        task += f", positive class {quoted(result.positive)}"
    used = plural(rows.used, "row") + ", weighted" * rows.weighted
    if rows.groups:
        used += f", in {plural(rows.groups, 'group')}"
    if rows.left_out:
        causes = [f"{whole(count)} with {cause}" for cause, count in rows.left_out_by_cause.items()]
        used += f"; left out {listed(causes) or whole(rows.left_out)}"
    return f"{task}. {used}."


def interval_heading(result: ReportRecord | ComparisonRecord) -> str:
    return f"{100 * result.confidence:g}% interval"


def cells(name: str, estimate: Estimate) -> list[str]:
    value, interval, baseline = figures(estimate, share=METRICS[name].share)
    return [value or "none", interval, baseline]


def _ranged(name: str, estimate: Estimate) -> str:
    value, interval, _ = cells(name, estimate)
    return f"{value} ({interval})" if interval else value


def amount(value: float, weighted: bool) -> str:
    return number(value) if weighted else whole(value)


def requirements(found: Sequence[Requirement]) -> Iterator[Section]:
    if found:
        lines = [f"{each.status.upper()}: {each.rule}. {each.message}" for each in found]
        yield Section("Requirements", lines, warning=any(r.status != "passed" for r in found))


def failed_checks(report: ReportRecord, title: str = "Failed checks") -> Iterator[Section]:
    failed = {code: check for code, check in report.checks.items() if check.status == "failed"}
    codes = sorted(failed, key=lambda code: not failed[code].voids)
    if codes:
        yield Section(title, [f"{code}: {failed[code].message}" for code in codes], warning=True)


def report_sections(report: ReportRecord, everything: bool) -> Iterator[Section]:
    yield from failed_checks(report)
    yield from requirements(report.requirements)
    yield _metrics(report, everything)
    yield from _decision(report, everything)
    yield from _confusion(report, everything)
    yield from _validation(report, everything)
    yield from _segments(report, everything)
    if everything:
        yield from _classes(report)
        yield from _cuts(report)
        yield from _calibration(report)
        yield from _misses(report)
        yield from _other_checks(report)


def _metrics(report: ReportRecord, everything: bool) -> Section:
    names = list(report.metrics if everything else report.verdict.headline)
    expected = report.decision.expected if report.decision else None
    header = ["Metric", "Value", interval_heading(report), "Baseline"]
    rows, reasons = [], {}
    for name in names:
        estimate = judged(report, name)
        lead = " (leads)" * (name == report.verdict.lead_metric)
        rows.append([METRICS[name].title + lead, *cells(name, estimate)])
        if expected:
            rows[-1].append(cells(name, report.metrics[name])[0] if name in expected else "")
        if estimate.reason:
            reasons.setdefault(estimate.reason, []).append(name)
    notes = [f"{', '.join(names)}: {reason}." for reason, names in reasons.items()]
    if expected:
        header.append("On these rows")
        notes.insert(0, "Values are cross-fitted: a cut flatters the rows that it was chosen on.")
    if everything or report.options.keys() & {"problem"}:
        notes.insert(0, report.verdict.why)
    return Section(header=header, rows=rows, footnotes=notes)


def _decision(report: ReportRecord, everything: bool) -> Iterator[Section]:
    decision = report.decision
    if decision is None:
        return
    lines = [decision.description]
    if decision.tied_at_cut:
        lines.append(f"The next {whole(decision.tied_at_cut)} rows are tied and do not all fit.")
    if decision.near_best and decision.near_best[0] != decision.near_best[1]:
        low, high = (number(float(end)) for end in decision.near_best)
        lines.append(f"Cuts from about {low} to {high} do about as well.")
    if decision.cost is not None:
        lines.append(f"The total cost on these rows is {number(decision.cost)}.")
    yield Section(lines=[" ".join(lines)])


def _confusion(report: ReportRecord, everything: bool) -> Iterator[Section]:
    confusion, weighted = report.confusion, report.rows.weighted
    if confusion is None:
        return
    if len(confusion.labels) <= _MATRIX_CLASSES:
        two = len(confusion.labels) == 2
        yield Section(
            header=[
                ("" if two else "Truth \\ predicted") + " (weighted)" * weighted,
                *(f"Predicted {label}" if two else label for label in confusion.labels),
            ],
            rows=[
                [f"Truly {label}" if two else label, *(amount(count, weighted) for count in row)]
                for label, row in zip(confusion.labels, confusion.counts, strict=True)
            ],
        )
    if len(confusion.labels) > _MATRIX_CLASSES or (everything and len(confusion.labels) > 2):
        pairs = report.confused if everything else report.confused[:5]
        rows = [[p.truth, p.prediction, amount(p.count, weighted), percent(p.share)] for p in pairs]
        if rows:
            header = ["Truth", "Predicted", "Rows", "Of that class"]
            yield Section("Most confused classes", header=header, rows=rows, text_columns=2)


def _plain(name: str, value: float | None) -> str:
    if value is None:
        return "none"
    return percent(value, 1) if METRICS[name].share else number(value)


def _validation(report: ReportRecord, everything: bool) -> Iterator[Section]:
    found, lead = report.validation, report.verdict.lead_metric
    if found is None:
        return
    lines = [
        f"Model {quoted(found.model)} on {plural(len(found.features), 'feature')}: {found.scheme}."
    ]
    if found.train.get(lead) is not None:
        lines.append(
            f"{METRICS[lead].title} is {_plain(lead, found.train[lead])} on training rows and "
            f"{_plain(lead, found.test.get(lead))} on held-out rows."
        )
    rows = [
        [
            str(fold.number),
            whole(fold.train_rows),
            whole(fold.test_rows),
            _plain(lead, fold.train_metrics.get(lead)),
            _plain(lead, fold.metrics.get(lead)),
        ]
        for fold in (report.folds if everything else ())
    ]
    header = ["Fold", "Training rows", "Held-out rows", "On training", "On held-out"]
    features = [f"Features: {', '.join(found.features)}."] * everything
    yield Section(lines=[" ".join(lines)], header=header, rows=rows, footnotes=features)


def _segments(report: ReportRecord, everything: bool) -> Iterator[Section]:
    names = report.verdict.headline[:2]
    titles = [METRICS[name].title for name in names]
    searched = report.options.get("by") in ("auto", ["auto"])
    for column, parts in report.slices.items():
        labels = list(parts)
        if not everything and (searched or len(labels) > _SHORT_LIST):
            by_size = sorted(parts, key=lambda label: (not parts[label].weak, -parts[label].rows))
            labels = [x for x in by_size if parts[x].weak or not searched][:_SHORT_LIST]
        rows = [
            [
                label + " (weak)" * parts[label].weak,
                whole(parts[label].rows),
                *(_ranged(name, parts[label].metrics[name]) for name in names),
            ]
            for label in labels
        ]
        more = [f"--all shows the other {len(parts) - len(labels):,}."] * (len(parts) > len(labels))
        if rows:
            yield Section(header=[f"By {column}", "Rows", *titles], rows=rows, footnotes=more)
    if searched and not everything and report.slices:
        yield Section(
            lines=[f"Searched {listed([quoted(c) for c in report.slices])} for weak segments."]
        )
    if report.periods:
        lead = report.verdict.lead_metric
        rows = [[p.label, whole(p.rows), *cells(lead, p.estimate)] for p in report.periods]
        header = ["Period", "Rows", METRICS[lead].title, interval_heading(report), "Baseline"]
        yield Section(header=header, rows=rows)


def _classes(report: ReportRecord) -> Iterator[Section]:
    names = ("precision", "recall", "f1")
    rows = [
        [
            label,
            amount(row.support, report.rows.weighted),
            *(_ranged(name, getattr(row, name)) for name in names),
        ]
        for label, row in report.classes.items()
    ]
    if rows:
        yield Section(header=["Class", "Support", "Precision", "Recall", "F1"], rows=rows)


def _threshold_rows(cuts: Curves) -> list[list[str]]:
    return [
        [
            threshold_text(threshold),
            whole(cuts.flagged[i]),
            percent(cuts.precision[i]),
            percent(cuts.recall[i]) if cuts.recall else "none",
            *([number(cuts.cost[i])] if cuts.cost else []),
        ]
        for i, threshold in enumerate(cuts.threshold)
    ]


def _cuts(report: ReportRecord) -> Iterator[Section]:
    if cuts := report.thresholds:
        header = ["Threshold", "Rows flagged", "Precision", "Recall", *["Cost"] * bool(cuts.cost)]
        yield Section(header=header, rows=_threshold_rows(cuts))
    if report.deciles:
        header = ["Tenth, by score", "Case rate", "Lift", "Cases reached so far"]
        rows = [
            [str(d.decile), percent(d.rate), f"{d.lift:.1f}", percent(d.gain)]
            for d in report.deciles
        ]
        yield Section(header=header, rows=rows)
    if report.net_benefit:
        rows = [
            [f"{each.threshold:g}", number(100 * each.model, 1), number(100 * each.everybody, 1)]
            for each in report.net_benefit
            if each.threshold in (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
        ]
        yield Section(
            header=["Net benefit per 100 rows, at", "Model", "Flagging everybody"], rows=rows
        )


def _calibration(report: ReportRecord) -> Iterator[Section]:
    found = report.calibration
    if found is None:
        return
    fits = [
        f"{title} {_ranged('bias', fit)}, ideally {ideal}."
        if fit.value is not None
        else f"{title}: {fit.reason}."
        for title, fit, ideal in [("Intercept", found.intercept, 0), ("Slope", found.slope, 1)]
    ]
    rows = [
        [percent(b.predicted), whole(b.rows), *cells("precision", b.observed)[:2]]
        for b in found.curve
    ]
    header = ["Predicted", "Rows", "Happened", interval_heading(report)]
    title = "Calibration" + " of the top class's probability" * (report.task == "multiclass")
    yield Section(title, [" ".join(fits)], header, rows)


def _misses(report: ReportRecord) -> Iterator[Section]:
    def shown(value: float | str | None) -> str:
        return "" if value is None else value if isinstance(value, str) else number(value)

    if report.misses:
        amounts = report.task == "regression"
        rows = [[m.id, shown(m.truth), shown(m.prediction), shown(m.error)] for m in report.misses]
        header = [
            "Id",
            "Truth",
            "Predicted",
            "Its score" if report.task == "multiclass" else "Error",
        ]
        title = "Largest misses" if amounts else "Most confident mistakes"
        yield Section(title, header=header, rows=rows, text_columns=1 if amounts else 3)
    if (errors := report.errors) and errors.top_share is not None and errors.rmse_to_mae:
        line = (
            f"The largest 1% of the misses ({plural(errors.top_rows, 'row')}) hold "
            f"{percent(errors.top_share)} of the squared error. RMSE is {errors.rmse_to_mae:.2f} "
            "times MAE; normal errors give 1.25."
        )
        rows = [
            [number(b.predicted), whole(b.rows), *cells("bias", b.bias)[:2]] for b in errors.by_size
        ]
        header = ["Mean prediction", "Rows", "Bias", interval_heading(report)]
        yield Section(lines=[line], header=header, rows=rows)


def _other_checks(report: ReportRecord) -> Iterator[Section]:
    if passed := [code for code, check in report.checks.items() if check.status == "passed"]:
        yield Section("Passed checks", [", ".join(passed)])
    skipped = [
        f"{code}: {c.message}" for code, c in report.checks.items() if c.status == "not_checked"
    ]
    if skipped:
        yield Section("Not checked", skipped)


def p_value_text(p_value: float | None) -> str:
    if p_value is None:
        return ""
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}"


def comparison_sections(comparison: ComparisonRecord, everything: bool) -> Iterator[Section]:
    models, lead = comparison.models, comparison.verdict.lead_metric
    failures: dict[tuple[str, str], list[str]] = {}
    for model, report in models.items():
        for code, check in report.checks.items():
            if check.status == "failed":
                failures.setdefault(
                    (code, check.message if everything else check.finding), []
                ).append(model)
    if failures:
        lines = [f"{code} ({', '.join(names)}): {text}" for (code, text), names in failures.items()]
        yield Section("Failed checks", lines, warning=True)
    yield from requirements(comparison.requirements)

    first = next(iter(models.values()))
    shown = comparison.verdict.headline[:2]
    yield Section(
        header=["Model", *(METRICS[name].title for name in shown)],
        rows=[[m, *(_ranged(name, judged(r, name)) for name in shown)] for m, r in models.items()],
        footnotes=["Values at the cut are cross-fitted."]
        * bool(first.decision and first.decision.expected),
    )
    one_pair = len(comparison.pairs) == 1
    names = (
        list(first.metrics) if everything else comparison.verdict.headline if one_pair else [lead]
    )
    header = ["Difference", interval_heading(comparison), "p", "Winner"]

    def row(pair_index: int, name: str) -> list[str]:
        found = comparison.pairs[pair_index].metrics[name]
        value, interval, _ = cells(name, Estimate(found.value, found.low, found.high))
        winner = found.winner or ("" if found.p_value is None else "cannot tell")
        return [value, interval, p_value_text(found.p_value), winner]

    titles = [f"{pair.first} minus {pair.second}" for pair in comparison.pairs]
    note = (
        []
        if one_pair
        else ["p is corrected for the number of pairs (Holm); the intervals are not."]
    )
    if one_pair or everything:
        for i, title in enumerate(titles):
            rows = [[METRICS[name].title, *row(i, name)] for name in names]
            yield Section(header=[title, *header], rows=rows, footnotes=note)
    else:
        rows = [[title, *row(i, lead)] for i, title in enumerate(titles)]
        yield Section(header=[METRICS[lead].title, *header], rows=rows, footnotes=note)
    cuts = [f"{m}: {r.decision.description}" for m, r in models.items() if r.decision]
    if cuts and (everything or (first.decision and first.decision.rule != "default")):
        yield Section(lines=cuts)
    for model, report in models.items():
        for section in _segments(report, everything):
            yield Section(
                model, section.lines, section.header, section.rows, footnotes=section.footnotes
            )


def sections(result: ReportRecord | ComparisonRecord, everything: bool) -> Iterator[Section]:
    if isinstance(result, ReportRecord):
        yield from report_sections(result, everything)
    else:
        yield from comparison_sections(result, everything)
    if notes := [*result.source.notes, *result.notes]:
        yield Section(lines=notes)
