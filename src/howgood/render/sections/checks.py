"""The checks of one model or of several, as lines."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from howgood.records import ApplicationRecord, ComparisonRecord, Document, ReportRecord
from howgood.render.charts.comparison import names_of
from howgood.render.sections.base import Section, reports_in
from howgood.render.sections.headings import MODELS_NAMED
from howgood.wording import listed


class Finding(NamedTuple):
    code: str
    models: str
    text: str


def findings_of(result: Document, status: str, *, brief: bool = False) -> list[Finding]:
    """Checks of one status, those that void the figures first. Models that agree share a line."""
    by_code: dict[tuple[bool, str], dict[str, list[str]]] = {}
    every: Mapping[str, ReportRecord | ApplicationRecord] = (
        {"": result} if isinstance(result, ApplicationRecord) else reports_in(result)
    )
    for model, report in every.items():
        for code, check in report.checks.items():
            if check.status == status:
                is_brief = brief and not isinstance(report, ApplicationRecord)
                text = (is_brief and check.finding) or check.message
                by_code.setdefault((check.voids, code), {}).setdefault(text, []).append(model)
    found, short = [], names_of(result) if isinstance(result, ComparisonRecord) else {"": ""}
    for voids, code in sorted(by_code, key=lambda key: not key[0]):
        texts = by_code[voids, code]
        if brief and len(texts) > MODELS_NAMED:
            models = [model for group in texts.values() for model in group]
            texts = {f"For '{short[models[0]]}': {next(iter(texts))}": models}
        for text, models in texts.items():
            names = [short[model] for model in models]
            found.append(Finding(code, listed(names, MODELS_NAMED if brief else 30), text))
    return found


def failed_checks(result: Document, everything: bool) -> Iterator[Section]:
    brief = isinstance(result, ComparisonRecord) and not everything
    if found := findings_of(result, "failed", brief=brief):
        lines = [f"{x.code}{f' ({x.models})' * bool(x.models)}: {x.text}" for x in found]
        yield Section("Failed checks", lines, warning=True)


def other_checks(report: ReportRecord) -> Iterator[Section]:
    if passed := findings_of(report, "passed"):
        yield Section("Passed checks", [", ".join(each.code for each in passed)])
    if skipped := findings_of(report, "not_checked"):
        yield Section("Not checked", [f"{each.code}: {each.text}" for each in skipped])
