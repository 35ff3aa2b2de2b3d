"""The sentences that say what a model of two classes catches, and at what price."""

from howgood.analysis.figures import Figures
from howgood.records import Decision
from howgood.report.phrases import bracketed, in_plain_odds, share_like
from howgood.summaries.cells import Counts
from howgood.wording import listed, number, plural, whole


def of_flags(found: Figures, decision: Decision | None, room: int) -> list[str]:
    """At most `room` sentences, the most telling first."""
    counts = found.expected_counts or found.counts
    if counts is None:
        ends = (found.ranking.lowest, found.ranking.highest) if found.ranking else ()
        reach = "run from {:.10g} to {:.10g}, so they ".format(*ends) if ends else ""
        return [
            f"The scores {reach}are not probabilities; no rows are flagged until you set a cut."
        ]
    if found.expected and found.expected_counts is None:
        return ["The cut was chosen on these same rows, so the figures at that cut flatter it."]
    if decision and decision.rule == "capacity":
        return _at_capacity(found, decision, counts)[:room]
    costs = (
        [_of_costs(decision, found.cut.affordable if found.cut else 1.0)]
        if decision and decision.costs
        else []
    )
    return [*costs, *_catches(found, counts, room - len(costs))][:room]


def _catches(found: Figures, counts: Counts, room: int) -> list[str]:
    assert found.outcome is not None
    settings, flagged = found.job.settings, found.outcome.rows_flagged
    cases = "real cases" if settings.case == "cases" else settings.case
    if not counts.positives:
        return [f"There are no {cases} in these rows, and it flags {plural(flagged, 'row')}."]
    if not flagged:
        highest = f" (the top score is {found.ranking.highest:.3g})" if found.ranking else ""
        where = f" at this cut{highest}" if found.cut and found.cut.rule != "given" else ""
        return [f"It flags nothing{where}, so it catches none of the {cases}."]

    recall, likely = share_like(found, "recall", counts.tp / counts.positives)
    chance = share_like(found, "recall", counts.flagged / counts.total)[0]
    at_random = f"where as many {settings.action} at random would catch {chance}."
    if found.expected_counts:
        caught = f"On new rows, expect this cut to catch {recall} of the {cases}{bracketed(likely)}"
        precision = _precision(counts, f"its {settings.action}", sure=False)
        return [f"{caught}, {at_random}", *precision, *_shortfall(found)]
    if found.data.weighted:
        caught = f"By weight it catches {recall} of the {cases}{bracketed(likely)}"
    elif counts.positives == 1:
        caught = f"It {'catches' if counts.tp else 'misses'} the one real case"
    else:
        caught = f"It catches {whole(counts.tp)} of the {whole(counts.positives)} {cases}"
        caught += bracketed(recall, likely)
    precision = _precision(counts, f"its {settings.action}", sure=True)
    if found.data.weighted or room < 3:
        return [f"{caught}, {at_random}", *precision]
    at_random = f"Flagging {plural(flagged, 'row')} at random would catch {chance}."
    return [f"{caught}.", at_random, *precision]


def _shortfall(found: Figures) -> list[str]:
    """A cut that just meets a target on these rows often misses it on new ones."""
    settings = found.job.settings
    for name, target in (("recall", settings.min_recall), ("precision", settings.min_precision)):
        value = found.judged[name].value if name in found.judged else None
        if target and value is not None and value < target - 0.01:
            return [f"So expect its {name} to fall short of the {target:g} that it meets here."]
    return []


def _precision(counts: Counts, flags: str, *, sure: bool) -> list[str]:
    if not counts.flagged:
        return []
    share = counts.tp / counts.flagged
    if sure:
        how_many = {0.0: "None", 1.0: "All"}.get(share) or in_plain_odds(share)
        return [f"{how_many} of {flags} are right."]
    how_many = {0.0: "Few", 1.0: "Most or all"}.get(share) or in_plain_odds(share)
    return [f"{how_many} of {flags} should be right."]


def _at_capacity(found: Figures, decision: Decision, counts: Counts) -> list[str]:
    action, cases, fill = found.job.settings.action, found.job.settings.case, decision.tie_fill
    flagged = decision.flagged or 0
    if not counts.positives:
        return [f"There are no {cases} in these rows for the {action} to reach."]

    def share(value: float) -> str:
        return share_like(found, "recall", value)[0]

    def budget(rows: int) -> str:
        return "a capacity of 1" if rows == 1 else f"{whole(rows)} {action}"

    recall = share(counts.tp / counts.positives)
    if fill is None or fill.recall is None:
        reach = (
            f"With {budget(flagged)} you reach {recall} of the {cases}; "
            f"{whole(flagged)} at random would reach {share(counts.flagged / counts.total)}."
        )
        return [reach, *_precision(counts, f"the {action}", sure=True)]
    places = whole(flagged + fill.spare)
    reach = (
        f"With {budget(flagged + fill.spare)} you would reach about {share(fill.recall)} of the "
        f"{cases}, picking {whole(fill.spare)} at random from {whole(decision.tied_at_cut)} tied "
        f"rows; {places} at random would reach {share(fill.share_flagged)}."
    )
    if not flagged:
        return [reach, "No row scores above that tie, so the cut itself flags none."]
    return [reach, f"The cut itself, above the tie, flags {whole(flagged)} and reaches {recall}."]


def _of_costs(decision: Decision, affordable: float) -> str:
    costs = decision.costs
    assert costs is not None
    assert decision.cost is not None
    others = [
        f"{number(costs.nobody)} for flagging nobody",
        f"{number(costs.everybody)} for everybody",
    ]
    if affordable < 1:  # neither everybody nor the usual cut need fit the capacity
        at_random = costs.nobody + affordable * (costs.everybody - costs.nobody)
        others[1] = f"{number(at_random)} for filling the capacity at random"
    elif costs.default_cut is not None and decision.rule != "given" and decision.threshold != 0.5:
        others.append(f"{number(costs.default_cut)} for a cut at 0.5")
    if decision.expected_cost is None:
        return f"The total cost is {number(decision.cost)}, against {listed(others)}."
    rough = number(float(f"{decision.expected_cost:.3g}"))
    return f"On as many new rows, expect a total cost of about {rough}, against {listed(others)}."
