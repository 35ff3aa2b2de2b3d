"""The sentences that say what a model of two classes catches, and at what price."""

import math

from howgood.engine.task import Claim, Evaluation, Stated
from howgood.stats.measure import Measure
from howgood.tasks.binary.decision import Priced, priced
from howgood.tasks.binary.default_cut import wasted_by_default
from howgood.tasks.binary.flags import Flagged
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.binary.thresholds import OperatingPoint
from howgood.tasks.classification.counts import Counts
from howgood.wording import bracketed, listed, number, percent, plural, share_like, whole

_HANDFUL = 5
_WASTED = (
    "The trouble is the default cut of 0.5, which does not suit these scores: choose another with "
    "--capacity, costs or --min-recall."
)


def claim_of(found: Evaluation[TwoClasses], lead: str) -> Claim:
    flagged, claim = found.summary.flagged, Claim(found.judged[lead])
    level = found.task.settings.confidence
    if flagged is None:
        return claim
    if filled := found.summary.filled:
        if lead in filled:
            claim = Claim(filled[lead], "with the spare places filled, ")
    elif lead in ("recall", "precision") and _could_be_luck(flagged, level):
        claim = claim._replace(doubt="so few right flags could be luck")
    return claim._replace(comes_first=flagged.point.rule != "capacity")


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _could_be_luck(flagged: Flagged, level: float) -> bool:
    """With a handful of hits Wilson's lower end is too high, so an exact test has the last word."""
    tn, fp, fn, tp = (round(rows) for rows in flagged.table.cells.rows.tolist())
    if not 0 < tp <= _HANDFUL:
        return False
    positives, negatives, flags = tp + fn, tn + fp, tp + fp
    hits = range(max(flags - negatives, 0), tp)
    ways = (_log_choose(positives, k) + _log_choose(negatives, flags - k) for k in hits)
    fewer_hits = math.fsum(
        math.exp(each - _log_choose(positives + negatives, flags)) for each in ways
    )
    return 1 - fewer_hits > (1 - level) / 2


def of_flags(found: Evaluation[TwoClasses], lead: str, room: int) -> list[str]:
    flagged, ranking = found.summary.flagged, found.summary.ranking
    if flagged is None:
        ends = (ranking.lowest, ranking.highest) if ranking else ()
        reach = "run from {:.10g} to {:.10g}, so they ".format(*ends) if ends else ""
        return [
            f"The scores {reach}are not probabilities; no rows are flagged until you set a cut."
        ]
    if found.expected and flagged.held_out is None:
        return ["The cut was chosen on these same rows, so the figures at that cut flatter it."]
    if flagged.point.rule == "capacity":
        return _at_capacity(found, flagged)
    if found.task.settings.priced:
        costs = _of_costs(priced(found, flagged.outcome), flagged.point)
        return [costs, *_catches(found, flagged, lead, room - 1)]
    if wasted_by_default(found):
        first, *rest = _catches(found, flagged, lead, room - 1)
        return [first, _WASTED, *rest]
    return _catches(found, flagged, lead, room)


def _catches(found: Evaluation[TwoClasses], at: Flagged, lead: str, room: int) -> list[str]:
    settings, ranking, flagged = found.task.settings, found.summary.ranking, at.outcome.rows_flagged
    counts = at.held_out or at.table.counts
    noun = "real cases" if settings.case == "cases" else settings.case
    if not counts.positives:
        return [f"There are no {noun} in these rows, and it flags {plural(flagged, 'row')}."]
    if not flagged:
        highest = f" (the top score is {ranking.highest:.3g})" if ranking else ""
        where = f" at this cut{highest}" * (at.point.rule != "given")
        return [f"It flags nothing{where}, so it catches none of the {noun}."]
    estimate = found.judged["recall"].estimate(settings.confidence)
    recall, likely = share_like(estimate, counts.tp / counts.positives)
    chance = share_like(estimate, counts.flagged / counts.total)[0]
    at_random = f"where as many {settings.action} at random would catch {chance}."
    precision = _precision(counts, f"its {settings.action}", sure=not at.held_out)
    if at.held_out:
        caught = f"On new rows, expect this cut to catch {recall} of the {noun}{bracketed(likely)}"
        return [f"{caught}, {at_random}", *precision, *_shortfall(found)]
    if found.data.weighted:
        caught = f"By weight it catches {recall} of the {noun}{bracketed(likely)}"
        return [f"{caught}, {at_random}", *precision]
    if counts.positives == 1:
        caught = f"It {'catches' if counts.tp else 'misses'} the one real case"
    else:
        caught = f"It catches {whole(counts.tp)} of the {whole(counts.positives)} {noun}"
        caught += bracketed(recall, likely)
    kind = Stated if lead == "recall" and (counts.tp or counts.positives > 1) else str
    if room < 3:
        return [kind(f"{caught}, {at_random}"), *precision]
    at_random = f"Flagging {plural(flagged, 'row')} at random would catch {chance}."
    return [kind(f"{caught}."), at_random, *precision]


def _shortfall(found: Evaluation[TwoClasses]) -> list[str]:
    """A threshold that just meets a target on these rows often misses it on new ones."""
    settings = found.task.settings
    for name, target in (("recall", settings.min_recall), ("precision", settings.min_precision)):
        value = found.judged.get(name, Measure()).value
        if target and value is not None and value < target - 0.01:
            return [f"So expect its {name} to fall short of the {target:g} that it meets here."]
    return []


def _in_plain_odds(share: float) -> str:
    """'About 3 in 4', or a percentage where no small fraction is close."""
    for out_of in (2, 3, 4, 5, 10, 20, 50, 100):
        part = round(share * out_of)
        close = abs(part / out_of - share) <= min(0.02, 0.1 * share, 0.1 * (1 - share))
        if close and (out_of <= 10 or part in (1, out_of - 1)):
            return f"About {part} in {out_of}"
    return f"About {percent(share)}"


def _precision(counts: Counts, flags: str, *, sure: bool) -> list[str]:
    if not counts.flagged:
        return []
    share = counts.tp / counts.flagged
    if sure:
        how_many = {0.0: "None", 1.0: "All"}.get(share) or _in_plain_odds(share)
        return [f"{how_many} of {flags} are right."]
    how_many = {0.0: "Few", 1.0: "Most or all"}.get(share) or _in_plain_odds(share)
    return [f"{how_many} of {flags} should be right."]


def _at_capacity(found: Evaluation[TwoClasses], at: Flagged) -> list[str]:
    action, noun, fill = found.task.settings.action, found.task.settings.case, at.point.tie_fill
    flagged, counts = round(at.outcome.rows_flagged), at.table.counts
    if not counts.positives:
        return [f"There are no {noun} in these rows for the {action} to reach."]

    measures = found.summary.filled or found.measures

    def share(value: float) -> str:
        return share_like(measures["recall"].estimate(found.task.settings.confidence), value)[0]

    def budget(rows: int) -> str:
        return "a capacity of 1" if rows == 1 else f"{whole(rows)} {action}"

    recall = share(counts.tp / counts.positives)
    if fill is None or fill.recall is None:
        reach = (
            f"With {budget(flagged)} you reach {recall} of the {noun}; "
            f"{whole(flagged)} at random would reach {share(counts.flagged / counts.total)}."
        )
        return [reach, *_precision(counts, f"the {action}", sure=True)]
    places = whole(flagged + fill.spare)
    reach = (
        f"With {budget(flagged + fill.spare)} you would reach about {share(fill.recall)} of the "
        f"{noun}, picking {whole(fill.spare)} at random from {whole(at.point.tied)} tied "
        f"rows; {places} at random would reach {share(fill.share_flagged)}."
    )
    if not flagged:
        return [reach, "No row scores above that tie, so the cut itself flags none."]
    return [reach, f"The cut itself, above the tie, flags {whole(flagged)} and reaches {recall}."]


def _of_costs(total: Priced, point: OperatingPoint) -> str:
    costs, affordable = total.costs, point.affordable
    others = [
        f"{number(costs.nobody)} for flagging nobody",
        f"{number(costs.everybody)} for everybody",
    ]
    if affordable < 1:  # neither everybody nor the usual threshold need fit the capacity
        at_random = costs.nobody + affordable * (costs.everybody - costs.nobody)
        others[1] = f"{number(at_random)} for filling the capacity at random"
    elif costs.default_cut is not None and point.rule != "given" and point.threshold != 0.5:
        others.append(f"{number(costs.default_cut)} for a cut at 0.5")
    if total.expected is None:
        return f"The total cost is {number(total.cost)}, against {listed(others)}."
    rough = number(float(f"{total.expected:.3g}"))
    return f"On as many new rows, expect a total cost of about {rough}, against {listed(others)}."


def caveats(winner: Evaluation[TwoClasses], rival: Evaluation[TwoClasses], lead: str) -> list[str]:
    """Recall can be bought by flagging more rows, and precision by flagging fewer."""
    if lead not in ("recall", "precision"):
        return []
    tables = [each.summary.table()[0].counts for each in (winner, rival)]
    ours, theirs = (counts.flagged / counts.total for counts in tables)
    if not (ours and theirs) or 0.9 < ours / theirs < 1.1:
        return []
    return [f"They flag different shares of the rows: {percent(ours)} and {percent(theirs)}."]
