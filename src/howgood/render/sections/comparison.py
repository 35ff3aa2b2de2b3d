"""Several models: their ranking, and their differences. The better one is always the subject."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations

from howgood.engine.catalog import METRICS, unit_of
from howgood.engine.findings import (
    Ranked,
    difference_between,
    filled,
    judged,
    ranking_of,
    shifted,
    was_tested,
)
from howgood.records import ComparisonRecord, Estimate, ReportRecord
from howgood.render.charts.comparison import (
    NO_WINNER,
    UNCORRECTED,
    against,
    first_of,
    in_order,
    names_of,
)
from howgood.render.charts.words import CUT, FILLED, at_the_cut, of_scored
from howgood.render.sections import breakdowns
from howgood.render.sections.base import Section, cut_in_words, interval_heading, with_interval
from howgood.render.sections.breakdowns import without_interval
from howgood.render.sections.headings import MODELS_NAMED
from howgood.render.views import VIEWS
from howgood.wording import differing, number, quoted, suffixes_in

_FEW = 8
"""With more models than this, the brief forms hold little but the ranking."""
_FOLDS_LISTED = 5


def of_models(comparison: ComparisonRecord, everything: bool) -> Iterator[Section]:
    models = in_order(comparison)
    yield _ranking(comparison, everything)
    yield from _pairs(comparison, [*models], everything)
    yield from VIEWS[comparison.task].between(comparison, everything)
    yield from _folds(comparison, models)
    in_detail = len(models) if everything or len(models) == 2 else int(len(models) <= _FEW)
    shown = dict([*models.items()][:in_detail])
    yield from _cuts(shown, everything)
    for model, report in shown.items():
        yield from _named(model, breakdowns.segments(report, everything))
        yield from _named(model, breakdowns.periods(report, everything))
        yield from _named(model, breakdowns.folds(report, True) if everything else ())
    if len(shown) < len(models):
        yield Section(lines=["--all shows every pair, and each model in detail."])


def cuts_of(models: dict[str, ReportRecord]) -> list[str]:
    return [f"{quoted(x)}: {cut_in_words(r.decision)}" for x, r in models.items() if r.decision]


def _cuts(models: dict[str, ReportRecord], everything: bool) -> Iterator[Section]:
    made = {model: report.decision for model, report in models.items() if report.decision}
    if len(made) > MODELS_NAMED:
        rows = [[model, cut_in_words(decision)] for model, decision in made.items()]
        yield Section("Each model's cut", header=["Model", "Cut"], rows=rows, text_columns=2)
    elif any(everything or decision.rule != "default" for decision in made.values()):
        yield Section(lines=cuts_of(models))


def _named(model: str, sections: Iterable[Section]) -> Iterator[Section]:
    return (replace(x, title=model, caption=f"{x.caption}: {quoted(model)}") for x in sections)


def _ranking(comparison: ComparisonRecord, everything: bool) -> Section:
    ranking, short = ranking_of(comparison), names_of(comparison)
    lead, *others = comparison.verdict.headline[: 2 if everything or len(ranking) <= _FEW else 1]
    reports = [comparison.models[each.model] for each in ranking]

    def column(name: str, pick: Callable[[ReportRecord, str], Estimate | None]) -> list[str]:
        return [with_interval(name, x) if (x := pick(each, name)) else "" for each in reports]

    def title(name: str) -> str:
        return METRICS[name].title + f", {CUT}" * any(column(name, filled))

    # Paired tests are of the cut itself, so the ranking is too.
    full = column(lead, filled)
    columns = {
        "Rank": [str(each.rank or "") for each in ranking],
        "Model": [each.model if everything else short[each.model] for each in ranking],
        title(lead): column(lead, judged),
        "Beside the best": [each.standing for each in ranking],
    }
    if any(full):
        columns[FILLED.capitalize()] = full
    else:
        columns |= {title(name): column(name, judged) for name in others}
    rows = [*zip(*columns.values(), strict=True)]
    notes = [*_on_ranking(comparison, ranking), suffixes_in(x for row in rows for x in row[2:])]
    return Section(
        header=[*columns],
        rows=rows,
        text_columns=2,
        marked=[i for i, each in enumerate(ranking) if each.standing in ("best", "cannot tell")],
        footnotes=notes,
        caption="Ranking",
        kind="ranking",
    )


def _on_ranking(comparison: ComparisonRecord, ranking: list[Ranked]) -> Iterator[str]:
    first, standings = first_of(comparison), {each.standing for each in ranking}
    if "cannot tell" in standings and len(ranking) > 2:
        spoken = METRICS[comparison.verdict.lead_metric].spoken
        units = unit_of(comparison).many
        yield f"Cannot tell: these {units} do not show that its {spoken} is worse."
    if standings == {"best", "worse"} and not comparison.verdict.winner:
        yield NO_WINNER
    if first.decision and first.decision.expected:
        yield "Values at the cut are cross-fitted."
    yield of_scored(first)


def _p_value(p_value: float | None) -> str:
    if p_value is None:
        return ""
    return "<0.001" if p_value < 0.001 else number(p_value, 3 if p_value < 0.1 else 2)


def _pairs(comparison: ComparisonRecord, order: list[str], everything: bool) -> Iterator[Section]:
    lead, several, short = comparison.verdict.lead_metric, len(order) > 2, names_of(comparison)
    if several and not everything:
        return
    header = ["Difference", interval_heading(comparison), "p", "Winner"]
    names = [*first_of(comparison).metrics] if everything else comparison.verdict.headline

    def notes(models: Iterable[str], names: Iterable[str]) -> list[str]:
        cuts = {at_the_cut(comparison.models[x], y, on_rows=False) for x in models for y in names}
        return [UNCORRECTED * several, *cuts]

    def cells(name: str, ours: str, theirs: str) -> list[str]:
        found = difference_between(comparison, name, ours, theirs)
        value, interval = differing(shifted(found), share=METRICS[name].share)
        winner = short[found.winner] if found.winner else "cannot tell" * was_tested(found)
        return [value or "none", interval, _p_value(found.p_value), winner]

    if several:
        rows = [[against(short, *pair), *cells(lead, *pair)] for pair in combinations(order, 2)]
        by_lead = [METRICS[lead].title, *header]
        yield Section(
            header=by_lead, rows=rows, footnotes=notes(order, [lead]), caption="Every pair"
        )
    for other in order[1:_FEW]:
        rows = [[METRICS[name].title, *cells(name, order[0], other)] for name in names]
        title = against(short, order[0], other)
        yield Section(
            title, header=["Metric", *header], rows=rows, footnotes=notes((order[0], other), names)
        )


def _folds(comparison: ComparisonRecord, models: dict[str, ReportRecord]) -> Iterator[Section]:
    first, lead, short = first_of(comparison), comparison.verdict.lead_metric, names_of(comparison)
    if first.validation is None:
        return
    each_fold = len(first.folds) <= _FOLDS_LISTED

    def row(model: str, report: ReportRecord) -> list[str]:
        values = [fold.metrics.get(lead) for fold in report.folds]
        known = [value for value in values if value is not None]
        held_out = values if each_fold else [min(known, default=None), max(known, default=None)]
        trained = report.validation.train.get(lead) if report.validation else None
        return [short[model], *(without_interval(lead, x) for x in (trained, *held_out))]

    titles = [f"Fold {x.number}" for x in first.folds] if each_fold else ["Lowest", "Highest"]
    line = f"{METRICS[lead].title} on training rows, and held out: {first.validation.scheme}."
    rows = [row(*each) for each in models.items()]
    yield Section(lines=[line], header=["Model", "Training", *titles], rows=rows, caption="Folds")
