"""The sentences that say what a model of two classes catches, and at what price."""

import math

from howgood.engine.task import Claim, Evaluation, Sentence
from howgood.records import Costs, Decision
from howgood.tasks.binary.decision import decision_of
from howgood.tasks.binary.flags import Flagged
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.classification.counts import Counts
from howgood.wording import (
    bracketed,
    in_plain_odds,
    listed,
    number,
    percent,
    plural,
    share_like,
    whole,
)

_HANDFUL = 5


def claim_of(found: Evaluation[TwoClasses], lead: str) -> Claim:
    flagged, claim = found.summary.flagged, Claim(found.judged[lead])
    if flagged is None:
        return claim
    if flagged.filled:
        if filled := found.summary.measures_at(flagged.filled).get(lead):
            claim = Claim(filled, "with the spare places filled, ")
    elif lead in ("recall", "precision") and _could_be_luck(
        flagged, found.task.settings.confidence
    ):
        claim = claim._replace(doubt="so few right flags could be luck")
    return claim._replace(comes_first=flagged.point.rule != "capacity")


def _could_be_luck(flagged: Flagged, confidence: float) -> bool:
    """With a handful of hits Wilson's lower end is too high, so an exact test has the last word."""
    tn, fp, fn, tp = (round(rows) for rows in flagged.table.cells.rows.tolist())
    if not 0 < tp <= _HANDFUL:
        return False
    positives, negatives, flags = tp + fn, tn + fp, tp + fp

    def log_choose(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    fewer_hits = math.fsum(
        math.exp(
            log_choose(positives, k)
            + log_choose(negatives, flags - k)
            - log_choose(positives + negatives, flags)
        )
        for k in range(max(flags - negatives, 0), tp)
    )
    return 1 - fewer_hits > (1 - confidence) / 2


def of_flags(found: Evaluation[TwoClasses], room: int) -> list[Sentence]:
    flagged, ranked = found.summary.flagged, found.summary.ranked
    if flagged is None:
        ends = (ranked.ranking.lowest, ranked.ranking.highest) if ranked else ()
        reach = "run from {:.10g} to {:.10g}, so they ".format(*ends) if ends else ""
        said = f"The scores {reach}are not probabilities; no rows are flagged until you set a cut."
        return [Sentence(said)]
    if found.expected and flagged.held_out is None:
        said = "The cut was chosen on these same rows, so the figures at that cut flatter it."
        return [Sentence(said)]
    decision = decision_of(found, flagged)
    if decision and decision.rule == "capacity":
        return [*map(Sentence, _at_capacity(found, flagged, decision))]
    costs = []
    if decision and decision.costs:
        costs = [Sentence(_of_costs(decision, decision.costs, flagged.point.affordable))]
    return [*costs, *_catches(found, flagged, room - len(costs))]


def _catches(found: Evaluation[TwoClasses], at: Flagged, room: int) -> list[Sentence]:
    settings, ranked, flagged = found.task.settings, found.summary.ranked, at.outcome.rows_flagged
    counts = at.held_out or at.table.counts
    cases = "real cases" if settings.case == "cases" else settings.case
    if not counts.positives:
        said = f"There are no {cases} in these rows, and it flags {plural(flagged, 'row')}."
        return [Sentence(said)]
    if not flagged:
        highest = f" (the top score is {ranked.ranking.highest:.3g})" if ranked else ""
        where = f" at this cut{highest}" * (at.point.rule != "given")
        return [Sentence(f"It flags nothing{where}, so it catches none of the {cases}.")]
    estimate = found.judged["recall"].estimate(settings.confidence)
    recall, likely = share_like(estimate, counts.tp / counts.positives)
    chance = share_like(estimate, counts.flagged / counts.total)[0]
    at_random = f"where as many {settings.action} at random would catch {chance}."
    precision = map(Sentence, _precision(counts, f"its {settings.action}", sure=not at.held_out))
    if at.held_out:
        caught = f"On new rows, expect this cut to catch {recall} of the {cases}{bracketed(likely)}"
        return [Sentence(f"{caught}, {at_random}"), *precision, *map(Sentence, _shortfall(found))]
    if found.data.weighted:
        caught = f"By weight it catches {recall} of the {cases}{bracketed(likely)}"
        return [Sentence(f"{caught}, {at_random}"), *precision]
    if counts.positives == 1:
        caught = f"It {'catches' if counts.tp else 'misses'} the one real case"
    else:
        caught = f"It catches {whole(counts.tp)} of the {whole(counts.positives)} {cases}"
        caught += bracketed(recall, likely)
    states = "recall" if counts.tp or counts.positives > 1 else None
    if room < 3:
        return [Sentence(f"{caught}, {at_random}", states), *precision]
    at_random = f"Flagging {plural(flagged, 'row')} at random would catch {chance}."
    return [Sentence(f"{caught}.", states), Sentence(at_random), *precision]


def _shortfall(found: Evaluation[TwoClasses]) -> list[str]:
    """A threshold that just meets a target on these rows often misses it on new ones."""
    settings = found.task.settings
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


def _at_capacity(found: Evaluation[TwoClasses], at: Flagged, decision: Decision) -> list[str]:
    action, cases, fill = found.task.settings.action, found.task.settings.case, decision.tie_fill
    flagged, counts = decision.flagged or 0, at.table.counts
    if not counts.positives:
        return [f"There are no {cases} in these rows for the {action} to reach."]

    measures = found.summary.measures_at(at.filled) if at.filled else found.measures

    def share(value: float) -> str:
        return share_like(measures["recall"].estimate(found.task.settings.confidence), value)[0]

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


def _of_costs(decision: Decision, costs: Costs, affordable: float) -> str:
    others = [
        f"{number(costs.nobody)} for flagging nobody",
        f"{number(costs.everybody)} for everybody",
    ]
    if affordable < 1:  # neither everybody nor the usual threshold need fit the capacity
        at_random = costs.nobody + affordable * (costs.everybody - costs.nobody)
        others[1] = f"{number(at_random)} for filling the capacity at random"
    elif costs.default_cut is not None and decision.rule != "given" and decision.threshold != 0.5:
        others.append(f"{number(costs.default_cut)} for a cut at 0.5")
    if decision.expected_cost is None:
        return f"The total cost is {number(decision.cost or 0.0)}, against {listed(others)}."
    rough = number(float(f"{decision.expected_cost:.3g}"))
    return f"On as many new rows, expect a total cost of about {rough}, against {listed(others)}."


def unequal_flags(winner: TwoClasses, rival: TwoClasses) -> list[str]:
    tables = [each.table()[0].counts for each in (winner, rival)]
    ours, theirs = (counts.flagged / counts.total for counts in tables)
    if not (ours and theirs) or 0.9 < ours / theirs < 1.1:
        return []
    return [f"They flag different shares of the rows: {percent(ours)} and {percent(theirs)}."]
