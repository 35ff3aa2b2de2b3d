"""What every form of a report opens with: any requirement that is not met, then the level."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from howgood.engine.catalog import METRICS, unit_of
from howgood.engine.findings import voiding
from howgood.engine.rules import WORST_FIRST
from howgood.records import (
    ApplicationRecord,
    Change,
    ComparisonRecord,
    Document,
    Level,
    Reference,
    ReportRecord,
    Requirement,
    Result,
)
from howgood.render.charts.comparison import names_of
from howgood.render.charts.watching import in_a_sentence, way_of
from howgood.wording import listed, plural, quoted, whole

Tone: TypeAlias = Literal["good", "doubt", "bad", "plain"]

MODELS_NAMED = 3
"""With more models than this, they share one line for a requirement or a check, in brief."""

_LEVELS: dict[Level, tuple[str, Tone]] = {
    "beats_baseline": ("Beats the baseline", "good"),
    "inconclusive": ("Inconclusive", "doubt"),
    "no_better": ("No better than the baseline", "bad"),
    "measured": ("Measured, with no baseline", "plain"),
    "untrustworthy": ("Untrustworthy", "bad"),
}


class Heading(NamedTuple):
    title: str
    tone: Tone
    text: str = ""
    bullets: Sequence[str] = ()


def headings(result: Document, everything: bool = False) -> list[Heading]:
    """The first is the one that decides. Under bad news, nothing is green."""
    if isinstance(result, ApplicationRecord):
        found = [_of_list(result)]
    else:
        level = Heading(_level_text(result), _LEVELS[result.verdict.level][1], result.verdict.text)
        found = [*_since_reference(result), level]
    found = [_gate(result, everything), *found] if unmet(result) else found
    if found[0].tone in ("bad", "doubt"):
        return [each._replace(tone="plain") if each.tone == "good" else each for each in found]
    return found


def _of_list(found: ApplicationRecord) -> Heading:
    title = f"{whole(found.decision.flagged or 0)} of {plural(found.rows.used, 'row')} flagged"
    if voiding(found):
        return Heading(f"Untrustworthy: {title}", "bad", found.text)
    drift = found.checks["score-drift"]
    if drift.status == "failed" and not drift.accepted:
        return Heading(f"{title}, but the scores have shifted", "doubt", found.text)
    return Heading(title, "plain", found.text)


def _since_reference(result: Result) -> list[Heading]:
    """Void figures get no such heading."""
    if not isinstance(result, ReportRecord) or not (found := result.reference):
        return []
    change = found.metrics.get(name := found.lead_metric, Change())
    if voiding(result) or found.voided_by or change.low is None or change.caveat:
        return []
    way, text = way_of(METRICS[name], change), in_a_sentence(result, name)
    title = f"{way.capitalize()} than" if way else f"No clear change in {METRICS[name].spoken} from"
    title += " the reference"
    tones: dict[str, Tone] = {"worse": "bad", "better": "plain" if result.unscored else "good"}
    tone = tones.get(way, "plain")
    if way != "worse" and (other := _worse_beside_lead(result, found)):
        title, tone = f"Worse than the reference on {METRICS[other].spoken}", "doubt"
        text = f"{in_a_sentence(result, other)} {text}"
    if result.unscored:
        text += f" That leaves out the {unit_of(result).unscored(result.unscored.rows)}."
    return [Heading(title, tone, text)]


def _worse_beside_lead(report: ReportRecord, found: Reference) -> str | None:
    """Precision can hold, or rise, while recall collapses. Bonferroni allows for the looks."""
    names = [name for name in report.verdict.headline if name in found.metrics]
    for name in names:
        change = found.metrics[name]
        clear = (change.p_value or 0.0) * len(names) < 1 - report.confidence
        if clear and way_of(METRICS[name], change) == "worse":
            return name
    return None


def _gate(result: Document, everything: bool) -> Heading:
    found = requirements_of(result, everything)
    failed = found[0].status == "failed"
    rules = list(dict.fromkeys(each.rule for each in found if each.status == found[0].status))
    which = "Requirement" + "s" * (len(rules) > 1)
    gate = Heading(f"{which} {found[0].status}: {listed(rules, 3)}", "bad" if failed else "doubt")
    if found[1:]:
        return gate._replace(bullets=[*map(requirement_line, found)])
    return gate._replace(text=found[0].message)


def unmet(result: Document) -> bool:
    return any(each.status != "passed" for each in result.requirements)


def requirement_line(found: Requirement) -> str:
    return f"{found.status.upper()}: {found.rule}. {found.message}"


def requirements_of(result: Document, everything: bool) -> list[Requirement]:
    """The failed ones first."""
    alike: dict[tuple[str, str], list[Requirement]] = {}
    for each in sorted(result.requirements, key=lambda each: WORST_FIRST.index(each.status)):
        alike.setdefault((each.status, each.rule), []).append(each)
    names = names_of(result) if isinstance(result, ComparisonRecord) else {}
    if everything or len(names) <= MODELS_NAMED:
        return [each for group in alike.values() for each in group]
    return [_merged(group, names) if group[1:] else group[0] for group in alike.values()]


def unmerged(result: Document) -> list[str]:
    """Each model's own line, where the brief forms give one for several."""
    in_full = requirements_of(result, everything=True)
    merged = in_full != requirements_of(result, everything=False)
    return [*map(requirement_line, in_full)] * merged


def _merged(group: list[Requirement], names: dict[str, str]) -> Requirement:
    models = list(dict.fromkeys(f"'{names[each.model]}'" for each in group if each.model))
    message = f"For {plural(len(models), 'model')}: {listed(models, MODELS_NAMED)}."
    return Requirement(rule=group[0].rule, status=group[0].status, message=message)


def _level_text(result: Result) -> str:
    verdict = result.verdict
    if verdict.level == "untrustworthy":
        return _LEVELS[verdict.level][0]
    if not isinstance(result, ReportRecord):
        return f"Winner: {quoted(verdict.winner)}" if verdict.winner else "No clear winner"
    if verdict.level != "beats_baseline":
        return _LEVELS[verdict.level][0]
    beats = "Barely beats" if verdict.barely else "Beats"
    if "baseline" in result.options and verdict.lead_metric not in result.against:
        return f"{beats} the usual baseline; not set against yours"
    return f"{beats} the baseline"
