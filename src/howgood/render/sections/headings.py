"""What every form of a report opens with: any requirement that is not met, then the level."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from howgood.records import Level, ReportRecord, Requirement, Result
from howgood.render.charts.comparison import names_of
from howgood.wording import listed, plural, quoted

Tone: TypeAlias = Literal["good", "doubt", "bad", "plain"]

MODELS_NAMED = 3
"""With more models than this, they share one line for a requirement or a check, in brief."""

_LEVELS: dict[Level, tuple[str, Tone]] = {
    "beats_baseline": ("Beats the baseline", "good"),
    "inconclusive": ("Inconclusive", "doubt"),
    "no_better": ("No better than the baseline", "bad"),
    "untrustworthy": ("Untrustworthy", "bad"),
}
_WORST_FIRST = ("failed", "inconclusive", "passed")


class Heading(NamedTuple):
    title: str
    tone: Tone
    text: str = ""
    bullets: Sequence[str] = ()


def headings(result: Result, everything: bool = False) -> list[Heading]:
    """The first is the one that decides. Under an unmet requirement, nothing is green."""
    tone = _LEVELS[result.verdict.level][1]
    level = Heading(_level_text(result), tone, result.verdict.text)
    if not unmet(result):
        return [level]
    found = requirements_of(result, everything)
    failed = found[0].status == "failed"
    rules = list(dict.fromkeys(each.rule for each in found if each.status == found[0].status))
    which = "Requirement" + "s" * (len(rules) > 1)
    gate = Heading(f"{which} {found[0].status}: {listed(rules, 3)}", "bad" if failed else "doubt")
    if found[1:]:
        gate = gate._replace(bullets=[*map(requirement_line, found)])
    else:
        gate = gate._replace(text=found[0].message)
    return [gate, level._replace(tone="plain" if tone == "good" else tone)]


def unmet(result: Result) -> bool:
    return any(each.status != "passed" for each in result.requirements)


def requirement_line(found: Requirement) -> str:
    return f"{found.status.upper()}: {found.rule}. {found.message}"


def requirements_of(result: Result, everything: bool) -> list[Requirement]:
    """The failed ones first."""
    alike: dict[tuple[str, str], list[Requirement]] = {}
    for each in sorted(result.requirements, key=lambda each: _WORST_FIRST.index(each.status)):
        alike.setdefault((each.status, each.rule), []).append(each)
    names = names_of(result)
    if everything or len(names) <= MODELS_NAMED:
        return [each for group in alike.values() for each in group]
    return [_merged(group, names) if group[1:] else group[0] for group in alike.values()]


def unmerged(result: Result) -> list[str]:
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
