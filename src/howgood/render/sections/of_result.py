"""The sections of a report or of a comparison."""

from collections.abc import Iterator
from dataclasses import replace

from howgood.engine.catalog import METRICS
from howgood.engine.gates import judged
from howgood.records import ComparisonRecord, Estimate, Pair, ReportRecord, Result
from howgood.render.sections.base import Section, cells, interval_heading, with_interval
from howgood.render.views import VIEWS
from howgood.wording import listed, number, percent, plural, quoted, whole

_SHORT_LIST = 8


def _of_report(report: ReportRecord, everything: bool) -> Iterator[Section]:
    failed = {code: check for code, check in report.checks.items() if check.status == "failed"}
    if codes := sorted(failed, key=lambda code: not failed[code].voids):
        yield Section("Failed checks", [f"{c}: {failed[c].message}" for c in codes], warning=True)
    yield from _requirements(report)
    yield _metrics(report, everything)
    yield from VIEWS[report.task].sections(report, everything)
    yield from _validation(report, everything)
    yield from _segments(report, everything)
    if everything:
        yield from _gains(report)
        yield from VIEWS[report.task].details(report)
        yield from _other_checks(report)


def _requirements(result: Result) -> Iterator[Section]:
    if found := result.requirements:
        lines = [f"{each.status.upper()}: {each.rule}. {each.message}" for each in found]
        yield Section("Requirements", lines, warning=any(r.status != "passed" for r in found))


def _other_checks(report: ReportRecord) -> Iterator[Section]:
    checks = report.checks.items()
    if passed := [code for code, check in checks if check.status == "passed"]:
        yield Section("Passed checks", [", ".join(passed)])
    if skipped := [f"{code}: {c.message}" for code, c in checks if c.status == "not_checked"]:
        yield Section("Not checked", skipped)


def _metrics(report: ReportRecord, everything: bool) -> Section:
    names = list(report.metrics if everything else report.verdict.headline)
    expected = report.decision.expected if report.decision else None
    header = ["Metric", "Value", interval_heading(report), "Baseline"]
    rows = []
    reasons: dict[str, list[str]] = {}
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
    if fill := report.decision and report.decision.tie_fill:
        header.append("With tie filled")
        for name, row in zip(names, rows, strict=True):
            row.append(cells(name, fill.metrics[name])[0] if name in fill.metrics else "")
    if own := [name for name in names if name in report.against]:
        which = "every metric" if own == names else listed([METRICS[x].spoken for x in own], 20)
        notes.insert(0, f"Set against {report.against[own[0]]}: {which}.")
    if everything or "problem" in report.options:
        notes.insert(0, report.verdict.why)
    return Section(header=header, rows=rows, footnotes=notes, caption="Every metric")


def _plain(name: str, value: float | None) -> str:
    if value is None:
        return "none"
    return percent(value, 1) if METRICS[name].share else number(value)


def _validation(report: ReportRecord, everything: bool) -> Iterator[Section]:
    found, lead = report.validation, report.verdict.lead_metric
    if found is None:
        return
    features = plural(len(found.features), "feature")
    line = f"Model {quoted(found.model)} on {features}: {found.scheme}."
    if found.train.get(lead) is not None:
        train, test = _plain(lead, found.train[lead]), _plain(lead, found.test.get(lead))
        line += f" {METRICS[lead].title} is {train} on training rows and {test} on held-out rows."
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
    notes = [f"Features: {', '.join(found.features)}."] * everything
    yield Section(lines=[line], header=header, rows=rows, footnotes=notes, caption="Each fold")


def _gains(report: ReportRecord) -> Iterator[Section]:
    gains = {name: gain for name in report.metrics if (gain := judged(report, name).gain)}
    rows = [
        [METRICS[name].title, *cells(name, Estimate(x.value, x.low, x.high, baseline=0.0))[:2]]
        for name, x in gains.items()
    ]
    if rows:
        header = ["Metric", "Gain", interval_heading(report)]
        note = "A gain is how much better a figure is than its baseline, on the same rows."
        yield Section(header=header, rows=rows, footnotes=[note], caption="Gains over the baseline")


def _segments(report: ReportRecord, everything: bool) -> Iterator[Section]:
    searched = report.options.get("by") in ("auto", ["auto"])
    for column, parts in report.slices.items():
        labels = list(parts)
        blamed = [name for part in parts.values() for name in part.weak_on if name in part.metrics]
        names = list(dict.fromkeys([*report.verdict.headline[:2], *blamed]))
        titles = [METRICS[name].title for name in names]
        if not everything and (searched or len(labels) > _SHORT_LIST):
            by_size = sorted(parts, key=lambda label: (not parts[label].weak, -parts[label].rows))
            labels = [x for x in by_size if parts[x].weak or not searched][:_SHORT_LIST]
        rows = [
            [
                label + " (weak)" * parts[label].weak,
                whole(parts[label].rows),
                *(with_interval(name, parts[label].metrics[name]) for name in names),
            ]
            for label in labels
        ]
        more = [f"--all shows the other {len(parts) - len(labels):,}."] * (len(parts) > len(labels))
        if report.decision and report.decision.expected:
            more.append("Segments describe these rows at the chosen cut, and are not cross-fitted.")
        if rows:
            by = f"By {column}"
            yield Section(header=[by, "Rows", *titles], rows=rows, footnotes=more, caption=by)
    if searched and not everything and report.slices:
        columns = listed([quoted(column) for column in report.slices])
        yield Section(lines=[f"Searched {columns} for weak segments."])
    if report.periods:
        lead = report.verdict.lead_metric
        rows = [
            [p.label + " (weak)" * p.weak, whole(p.rows), *cells(lead, p.estimate)]
            for p in report.periods
        ]
        header = ["Period", "Rows", METRICS[lead].title, interval_heading(report), "Baseline"]
        yield Section(header=header, rows=rows, caption="Each period")


def sections(result: Result, everything: bool) -> Iterator[Section]:
    if isinstance(result, ReportRecord):
        yield from _of_report(result, everything)
    else:
        yield from _of_comparison(result, everything)
    if notes := [*result.source.notes, *result.notes]:
        yield Section(lines=notes)


def _p_value_text(p_value: float | None) -> str:
    if p_value is None:
        return ""
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}"


def _difference(pair: Pair, name: str) -> list[str]:
    found = pair.metrics[name]
    value, interval, _ = cells(name, Estimate(found.value, found.low, found.high))
    winner = found.winner or ("" if found.reason or found.p_value is None else "cannot tell")
    return [value, interval, _p_value_text(found.p_value), winner]


def _of_comparison(comparison: ComparisonRecord, everything: bool) -> Iterator[Section]:
    models, lead = comparison.models, comparison.verdict.lead_metric
    failures: dict[tuple[str, str], list[str]] = {}
    for model, report in models.items():
        for code, check in report.checks.items():
            if check.status == "failed":
                text = check.message if everything else check.finding
                failures.setdefault((code, text), []).append(model)
    if failures:
        lines = [f"{code} ({', '.join(names)}): {text}" for (code, text), names in failures.items()]
        yield Section("Failed checks", lines, warning=True)
    yield from _requirements(comparison)

    first = next(iter(models.values()))
    pairs, headline = comparison.pairs, comparison.verdict.headline
    shown = headline[:2]
    header = ["Model", *(METRICS[name].title for name in shown)]
    rows = [[m, *(with_interval(x, judged(r, x)) for x in shown)] for m, r in models.items()]
    cross_fitted = bool(first.decision and first.decision.expected)
    note = ["Values at the cut are cross-fitted."] * cross_fitted
    yield Section(header=header, rows=rows, footnotes=note, caption="Each model")

    header = ["Difference", interval_heading(comparison), "p", "Winner"]
    titled = [(f"{pair.first} minus {pair.second}", pair) for pair in pairs]
    several = len(pairs) != 1
    note = ["p is corrected for the number of pairs (Holm); the intervals are not."] * several
    if several and not everything:
        rows = [[title, *_difference(pair, lead)] for title, pair in titled]
        yield Section(header=[METRICS[lead].title, *header], rows=rows, footnotes=note)
    else:
        names = first.metrics if everything else headline
        for title, pair in titled:
            rows = [[METRICS[name].title, *_difference(pair, name)] for name in names]
            yield Section(header=[title, *header], rows=rows, footnotes=note)
    thresholds = [f"{m}: {r.decision.description}" for m, r in models.items() if r.decision]
    if thresholds and (everything or (first.decision and first.decision.rule != "default")):
        yield Section(lines=thresholds)
    for model, report in models.items():
        for section in _segments(report, everything):
            yield replace(section, title=model, caption=f"{section.caption}: {model}")
