"""The sentences that say what a model of two classes catches, and at what price."""

from howgood.engine.task import Claim, Evaluation, Stated
from howgood.records import Estimate
from howgood.stats.measure import Measure
from howgood.tasks.binary.decision import priced
from howgood.tasks.binary.default_cut import wasted_by_default
from howgood.tasks.binary.flags import Flagged
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.binary.thresholds import score_noun
from howgood.tasks.binary.unscored import Scored, has_unscored, scored_shares
from howgood.tasks.classification.counts import Counts
from howgood.wording import (
    apart,
    bracketed,
    listed,
    percent,
    plural,
    share_like,
    side_by_side,
    threshold_text,
    whole,
)

_ON_SCORED = "among the rows with a prediction, "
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
            claim = Claim(found.against_rule(filled)[lead], "with the spare places filled, ")
    elif lead in ("recall", "precision") and not found.rule and flagged.table.could_be_luck(level):
        claim = claim._replace(doubt="so few right flags could be luck")
    if flagged.point.limit and has_unscored(found):  # the reach, unlike this, counts every row
        claim = claim._replace(condition=_ON_SCORED + claim.condition, of_scored=True)
    return claim._replace(comes_first=flagged.point.rule != "capacity")


def of_flags(found: Evaluation[TwoClasses], lead: str, room: int) -> list[str]:
    flagged, ranking = found.summary.flagged, found.summary.ranking
    if flagged is None and found.task.model.lower_is_positive:
        return ["Low scores are taken as positive; no rows are flagged until you set a cut."]
    if flagged is None:
        # Beside 0 and 1, so that a score just outside them does not round to either.
        ends = apart(ranking.lowest, ranking.highest, 0, 1)[:2] if ranking else ()
        reach = "run from {} to {}, so they ".format(*ends) if ends else ""
        return [
            f"The scores {reach}are not probabilities; no rows are flagged until you set a cut."
        ]
    if found.expected and flagged.held_out is None:
        return ["The cut was chosen on these same rows, so the figures at that cut flatter it."]
    if flagged.point.rule == "capacity":
        return _at_capacity(found, flagged)
    if found.task.settings.priced:
        costs = _of_costs(found, flagged)
        if flagged.point.limit and has_unscored(found):
            return [costs, *_at_capacity(found, flagged)]
        return [costs, *_catches(found, flagged, lead, room - 1)]
    if wasted_by_default(found):
        first, *rest = _catches(found, flagged, lead, room - 1)
        return [first, _WASTED, *rest]
    return _catches(found, flagged, lead, room)


def _opened(found: Evaluation[TwoClasses], clause: str) -> str:
    """A sentence on the scored rows, which says so where there are others."""
    text = _ON_SCORED * has_unscored(found) + clause
    return text[0].upper() + text[1:]


def _catches(found: Evaluation[TwoClasses], at: Flagged, lead: str, room: int) -> list[str]:
    settings, ranking, flagged = found.task.settings, found.summary.ranking, at.outcome.rows_flagged
    counts = at.held_out or at.table.counts
    noun = "real cases" if settings.case == "cases" else settings.case
    if at.table.counts.positives and not counts.positives:
        return [_untested(noun)]
    if not counts.positives:
        where = " in these rows" * (not has_unscored(found))
        return [
            _opened(found, f"there are no {noun}{where}, and it flags {plural(flagged, 'row')}.")
        ]
    if not flagged:
        where = " at this cut" * (at.point.rule != "given")
        if ranking and at.point.threshold is not None and not at.point.objective:
            top = _rough(ranking.highest, [at.point.threshold])
            end = "lowest" if found.task.model.lower_is_positive else "top"
            end += f" {score_noun(found.task.model)[0]}"
            where += f" (the {end} is {threshold_text(found.task.model.as_given(top))})"
        return [f"It flags nothing{where}, so it catches none of the {noun}."]
    estimate = found.judged["recall"].estimate(settings.confidence)
    recall, likely = share_like(estimate, counts.tp / counts.positives)
    chance = share_like(estimate, counts.flagged / counts.total)[0]
    at_random = f"where as many {settings.action} at random would catch {chance}."
    more = _precision(found, counts, "its", sure=not at.held_out)
    # Where recall leads, the check on missing rows gives this figure if it matters.
    if lead != "recall" and (scored := scored_shares(found)).positives_left_out:
        of_all = share_like(estimate, scored.recall(counts.tp / counts.positives))[0]
        more.insert(0, f"Its share of all the {noun}{_counting(scored)}, is {of_all}.")
    if at.held_out:
        caught = f"expect this cut to catch {recall} of the {noun}{bracketed(likely)}"
        return [f"On {_new_rows(found)}, {caught}, {at_random}", *more, *_shortfall(found)]
    if found.data.weighted:
        caught = f"by weight it catches {recall} of the {noun}{bracketed(likely)}"
        return [_opened(found, f"{caught}, {at_random}"), *more]
    if counts.positives == 1:
        caught = f"it {'catches' if counts.tp else 'misses'} the one real case"
    else:
        caught = f"it catches {whole(counts.tp)} of the {whole(counts.positives)} {noun}"
        caught += bracketed(recall, likely)
    kind = Stated if lead == "recall" and (counts.tp or counts.positives > 1) else str
    if room < 3 or has_unscored(found):
        return [kind(_opened(found, f"{caught}, {at_random}")), *more]
    at_random = f"Flagging {plural(flagged, 'row')} at random would catch {chance}."
    return [kind(_opened(found, f"{caught}.")), at_random, *more]


def _untested(noun: str) -> str:
    return f"None of the {noun} is in the rows that test the cut, so its catch is not known."


def _rough(value: float, others: list[float]) -> float:
    """To three digits, or as many as it takes to stay on the same side of each of the others."""
    for digits in range(3, 16):
        rough = float(f"{value:.{digits}g}")
        if all(abs(rough - value) < abs(other - value) for other in others):
            return rough
    return value


def _new_rows(found: Evaluation[TwoClasses]) -> str:
    return "new rows" + " with a prediction" * has_unscored(found)


def _counting(scored: Scored) -> str:
    left_out = scored.positives_left_out
    return f", counting the {whole(left_out)} with no prediction" * bool(left_out)


def _shortfall(found: Evaluation[TwoClasses]) -> list[str]:
    """A threshold that just meets a target on these rows often misses it on new ones."""
    if floor := found.task.settings.floor:
        name, target = floor
        value = found.judged.get(name, Measure()).value
        if value is not None and value < target - 0.01:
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


def _precision(
    found: Evaluation[TwoClasses], counts: Counts, whose: str, *, sure: bool
) -> list[str]:
    if not counts.flagged:
        return []
    share = counts.tp / counts.flagged
    flags = f"{whose} {found.task.settings.action}" + ", by weight," * found.data.weighted
    if sure:
        how_many = {0.0: "None", 1.0: "All"}.get(share) or _in_plain_odds(share)
        return [f"{how_many} of {flags} are right."]
    how_many = {0.0: "Few", 1.0: "Most or all"}.get(share) or _in_plain_odds(share)
    return [f"{how_many} of {flags} should be right."]


def _at_capacity(found: Evaluation[TwoClasses], at: Flagged) -> list[str]:
    """Its shares are of every row with a truth: cases without a score are cases not reached."""
    action, noun, fill = found.task.settings.action, found.task.settings.case, at.point.tie_fill
    flagged, counts = round(at.outcome.rows_flagged), at.held_out or at.table.counts
    scored, weighted = scored_shares(found), found.data.weighted
    if at.table.counts.positives and not counts.positives:
        return [_untested(noun)]
    if not counts.positives and scored.positives_left_out:
        return [f"None of the {noun} has a prediction, so the {action} reach none."]
    if not counts.positives:
        return [f"There are no {noun} in these rows for the {action} to reach."]
    if not flagged and found.task.settings.priced:
        return [f"It flags nothing, so it reaches none of the {noun}."]

    measures = found.summary.filled or found.judged
    estimate = measures["recall"].estimate(found.task.settings.confidence)
    cases = f"of the {noun}{' by weight' * weighted}{_counting(scored)}"

    def reached(recall: float) -> str:
        return share_like(estimate, scored.recall(recall))[0]

    def at_random(rows: int | None, share_flagged: float) -> str:
        many = "as much weight" if weighted else "as many" if rows is None else whole(rows)
        drawn = "at random" + " from all the rows" * has_unscored(found)
        chance = share_like(estimate, scored.share_flagged(share_flagged))[0]
        return f"{many} {drawn} would reach {chance}."

    def budget(rows: int) -> str:
        return "a capacity of 1" if rows == 1 else f"{whole(rows)} {action}"

    recall, share_flagged = reached(counts.tp / counts.positives), counts.flagged / counts.total
    if at.held_out:
        return [f"On new rows, expect to reach {recall} {cases}; {at_random(None, share_flagged)}"]
    if fill is None or fill.recall is None:
        reach = f"With {budget(flagged)} you reach {recall} {cases}"
        precision = _precision(found, counts, "the", sure=True)
        return [f"{reach}; {at_random(flagged, share_flagged)}", *precision]
    reach = (
        f"With {budget(flagged + fill.spare)} you would reach about {reached(fill.recall)} "
        f"{cases}, picking {whole(fill.spare)} at random from {whole(at.point.tied)} tied "
        f"rows; {at_random(flagged + fill.spare, fill.share_flagged)}"
    )
    side = "below" if found.task.model.lower_is_positive else "above"
    if not flagged:
        return [reach, f"No row scores {side} that tie, so the cut itself flags none."]
    return [reach, f"The cut itself, {side} the tie, flags {whole(flagged)} and reaches {recall}."]


def _of_costs(found: Evaluation[TwoClasses], at: Flagged) -> str:
    total, point = priced(found, at), at.point
    costs, tested = total.costs, None if total.expected is None else at.held_out
    rivals = [(costs.nobody, "flagging nobody"), (costs.everybody, "everybody")]
    if tested and tested.total < at.table.counts.total * (1 - 1e-9):
        # Only the later rows test the cut, so totals over all the rows are no match for it.
        size = at.table.counts.total * found.task.setup.weight_unit
        rivals = [(tested.stakes.cost_of_rule * size, "the cheapest rule without a model")]
    elif costs.at_random is not None:  # nor need the usual threshold fit the capacity
        rivals[1] = costs.at_random, "filling the capacity at random"
    elif costs.default_cut is not None and point.rule != "given" and point.threshold != 0.5:
        rivals.append((costs.default_cut, "a cut at 0.5"))
    theirs = [cost for cost, _ in rivals]
    own, *texts = apart(
        total.cost if total.expected is None else _rough(total.expected, theirs), *theirs
    )
    others = [f"{cost} for {rival}" for cost, (_, rival) in zip(texts, rivals, strict=True)]
    if total.expected is None:
        return _opened(found, f"the total cost is {own}, against {listed(others)}.")
    expect = f"expect a total cost of about {own}, against {listed(others)}."
    return f"On as many {_new_rows(found)}, {expect}"


def caveats(winner: Evaluation[TwoClasses], rival: Evaluation[TwoClasses], lead: str) -> list[str]:
    """Recall can be bought by flagging more rows, and precision by flagging fewer."""
    if lead not in ("recall", "precision") or not (
        winner.summary.flagged and rival.summary.flagged
    ):
        return []
    tables = [
        each.filled or each.table.counts for each in (winner.summary.flagged, rival.summary.flagged)
    ]
    ours, theirs = (counts.flagged / counts.total for counts in tables)
    if not (ours and theirs) or 0.9 < ours / theirs < 1.1:
        return []
    shares = side_by_side(Estimate(ours), Estimate(theirs), share=True)
    return [f"They flag different shares of the rows: {listed(shares)}."]
