"""The sections of a report or of a comparison."""

from collections.abc import Iterator
from dataclasses import replace

from howgood.engine.catalog import METRICS
from howgood.engine.gates import judged
from howgood.records import ComparisonRecord, Estimate, ReportRecord
from howgood.render.sections.base import (
    Section,
    cells,
    interval_heading,
    requirements,
    with_interval,
)
from howgood.render.sections.of_report import report_sections, segments_of


def sections(result: ReportRecord | ComparisonRecord, everything: bool) -> Iterator[Section]:
    if isinstance(result, ReportRecord):
        yield from report_sections(result, everything)
    else:
        yield from _of_comparison(result, everything)
    if notes := [*result.source.notes, *result.notes]:
        yield Section(lines=notes)


def p_value_text(p_value: float | None) -> str:
    if p_value is None:
        return ""
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}"


def _of_comparison(comparison: ComparisonRecord, everything: bool) -> Iterator[Section]:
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
        caption="Each model",
        header=["Model", *(METRICS[name].title for name in shown)],
        rows=[
            [m, *(with_interval(name, judged(r, name)) for name in shown)]
            for m, r in models.items()
        ],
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
        winner = found.winner or ("" if found.reason or found.p_value is None else "cannot tell")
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
    thresholds = [f"{m}: {r.decision.description}" for m, r in models.items() if r.decision]
    if thresholds and (everything or (first.decision and first.decision.rule != "default")):
        yield Section(lines=thresholds)
    for model, report in models.items():
        for section in segments_of(report, everything):
            yield replace(section, title=model, caption=f"{section.caption}: {model}")
