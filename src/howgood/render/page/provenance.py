"""How the figures were made: input, options, methods and version."""

from typing import Any

from howgood.engine.catalog import METRICS
from howgood.engine.findings import judged
from howgood.records import ApplicationRecord, Document, ReportRecord, Result
from howgood.render.sections.base import assumptions, interval_heading, reports_in
from howgood.render.sections.columns import homes, short_names
from howgood.wording import listed, plural


def file_names(result: Document, most: int) -> str:
    return listed([*short_names(result.source).values()], most)


def _option(value: Any) -> str:
    return ", ".join(map(_option, value)) if isinstance(value, list | tuple) else str(value)


def _by_method(methods: list[tuple[str, str | None]]) -> list[str]:
    titles: dict[str, dict[str, None]] = {}
    for name, method in methods:
        if method:
            titles.setdefault(method, {})[METRICS[name].title] = None
    return [f"{', '.join(names)}: {method}." for method, names in titles.items()]


def provenance(result: Document) -> dict[str, list[str]]:
    """Lines of text under each heading that has any."""
    found = {
        "Input": [file_names(result, 10), assumptions(result)],
        "Columns": [
            f"{role}: {result.source.columns[role]}" + f", in {home}" * bool(home)
            for role, home in homes(result.source).items()
        ],
        "Options": [f"{name}: {_option(value)}" for name, value in result.options.items()],
        **(_of_list(result) if isinstance(result, ApplicationRecord) else _of_models(result)),
        "Notes": [*result.source.notes, *result.notes],
        "Version": [f"howgood {result.version}, report format {result.schema}"],
    }
    return {title: kept for title, lines in found.items() if (kept := [*filter(None, lines)])}


def _validation(report: ReportRecord | None, *, alone: bool) -> list[str]:
    if not (report and (found := report.validation)):
        return []
    return [
        f"Model: {found.model}" * alone,
        f"Scheme: {found.scheme}",
        f"{plural(len(found.features), 'feature')}: {listed(found.features, 30)}",
    ]


def _of_list(found: ApplicationRecord) -> dict[str, list[str]]:
    trained = found.validation
    return {
        "Validation": [*_validation(trained, alone=True), *(trained.notes if trained else ())],
        f"{interval_heading(found)}s": _by_method(
            [(name, found.expected[name].method) for name in ("precision", "recall")]
        ),
    }


def _of_models(result: Result) -> dict[str, list[str]]:
    reports = [*reports_in(result).values()]
    pairs = () if isinstance(result, ReportRecord) else result.pairs
    reference = reports[0].reference
    return {
        "Validation": _validation(reports[0], alone=len(reports) == 1),
        "Lead metric": [result.verdict.why],
        f"{interval_heading(result)}s": _by_method(
            [(name, judged(report, name).method) for report in reports for name in report.metrics]
        ),
        "Paired tests": _by_method(
            [(name, each.method) for pair in pairs for name, each in pair.metrics.items()]
        ),
        "Reference": [*reference.notes] if reference else [],
    }
