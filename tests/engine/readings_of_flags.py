"""Readers for the sentences about two classes."""

import numpy as np
from engine.readings import SCORED, amount, close, in_order, reads, shows

CASES = r"of the cases(?P<weighted> by weight)?(?:, counting the {left_out} with no prediction)?"
DRAWN = (
    r"(?:{drawn}|as many|(?P<by_weight>as much weight)) at random(?P<of_all> from all the rows)? "
    r"would reach {chance}"
)


def recall_of(m):
    return m.share(m.guess, m.truth)


def flagged(m):
    return (m.count * m.guess).sum()


def scored_part(m, of=1.0):
    """The scored rows' share of all those with a truth."""
    weight = np.nan_to_num(m.case.weight * of)
    return weight[m.case.used].sum() / weight[m.case.labelled].sum()


def cases_left_out(m):
    return (m.case.count * m.case.truth)[m.unscored].sum()


def beside_chance(m, recall, chance):
    """Where recall leads against chance, its two figures do not belie the level."""
    if m.lead == "recall" and not m.report.against and m.level == "beats_baseline":
        assert amount(recall) > amount(chance), f"{recall} does not beat {chance}"


def reaches(m, recall, true_recall, share, weighted, left_out, drawn, by_weight, of_all, chance):
    m.says_weighted(weighted)
    m.says_weighted(by_weight)
    m.says_scored(of_all)
    assert amount(left_out or "0") == cases_left_out(m)
    if true_recall is not None:
        shows(recall, true_recall * scored_part(m, m.case.truth))
    if share is not None:
        shows(chance, share * scored_part(m))
    beside_chance(m, recall, chance)


@reads(
    r"The scores (?:run from {low} to {high}, so they )?are not probabilities; no rows are "
    r"flagged until you set a cut"
)
def no_cut(m, low, high):
    assert m.decision is None
    scores = m.case.outputs[m.name]
    assert not 0 <= np.nanmin(scores) <= np.nanmax(scores) <= 1
    if low:
        shows(low, m.output.min())
        shows(high, m.output.max())


@reads("The cut was chosen on these same rows, so the figures at that cut flatter it")
def flattered(m):
    assert all(each.value is None for each in m.expected.values())


@reads(
    r"The trouble is the default cut of 0\.5, which does not suit these scores: choose another "
    r"with --capacity, costs or --min-recall"
)
def wasted(m):
    assert m.decision.rule == "default"
    assert m.report.checks["default-threshold"].status == "failed"


@reads(SCORED + r"[Tt]here are no real cases(?: in these rows)?, and it flags {rows} rows?")
def no_cases(m, scored, rows):
    m.says_scored(scored)
    assert (m.truth.sum(), flagged(m)) == (0, amount(rows))


@reads(
    r"It flags nothing(?: at this cut(?: \(the top score is {top}\))?)?, so it "
    r"(?:catches|reaches) none of the (?:real )?cases"
)
def no_flags(m, top):
    assert not flagged(m)
    if top:
        shows(top, m.output.max())
        assert amount(top) < float(m.decision.threshold), "the top score is shown at the cut"


@reads(
    SCORED + r"(?:[Bb]y weight it catches {weighted} of the real cases|[Ii]t catches {caught} of "
    r"the {cases} real cases|[Ii]t (?P<one>catches|misses) the one real case)"
    r"(?: \({share}?(?:, )?(?:likely (?P<ends>[^)]+))?\))?"
    r"(?:, where as many flags at random would catch {chance}"
    r"|\. Flagging {rows} rows? at random would catch {by_rows})"
)
def catches(m, scored, weighted, caught, cases, one, share, ends, chance, rows, by_rows):
    m.says_scored(scored)
    m.says_weighted(weighted)
    recall, chance = weighted or share, chance or by_rows
    counted = (m.count * m.truth * m.guess).sum(), (m.count * m.truth).sum()
    if one or cases:
        assert counted == ((one == "catches", 1) if one else (amount(caught), amount(cases)))
    shows(chance, m.share(m.guess))
    assert rows is None or amount(rows) == flagged(m)
    if recall:
        shows(recall, recall_of(m))
        m.interval(ends, "recall")
        beside_chance(m, recall, chance)


@reads(
    r"On new rows(?P<scored> with a prediction)?, expect this cut to catch {recall} of the real "
    r"cases~, where as many flags at random would catch {chance}"
)
def will_catch(m, scored, recall, ends, chance):
    m.says_scored(scored)
    m.interval(ends, "recall")
    beside_chance(m, recall, chance)
    if expected := m.expected.get("recall"):
        shows(recall, expected.value)
        if "recall" not in m.report.against:
            shows(chance, expected.baseline)


@reads(r"Its share of all the real cases, counting the {left_out} with no prediction, is {recall}")
def share_of_all(m, left_out, recall):
    assert amount(left_out) == cases_left_out(m)
    if not m.expected or "recall" in m.expected:
        of_scored = m.expected["recall"].value if m.expected else recall_of(m)
        shows(recall, of_scored * scored_part(m, m.case.truth))


@reads(r"So expect its (?P<name>recall|precision) to fall short of the {target} that it meets here")
def falls_short(m, name, target):
    assert amount(target) == m.case.options[f"min_{name}"]
    assert m.share(m.truth * m.guess, m.truth if name == "recall" else m.guess) >= amount(target)
    assert name not in m.expected or m.expected[name].value < amount(target)


@reads(
    r"(?:(?P<word>None|All|Few|Most or all)|About {part} in {whole}|About {share}) of "
    r"(?:its|the) flags(?P<weighted>, by weight,)? (?P<verb>are|should be) right"
)
def precision(m, word, part, whole, share, weighted, verb):
    assert (verb == "should be") == bool(m.expected)
    m.says_weighted(weighted)
    if m.expected and "precision" not in m.expected:
        return
    value = m.expected["precision"].value if m.expected else m.share(m.truth, m.guess)
    if word:
        assert close(value, word in ("All", "Most or all"))
    elif share:
        shows(share, value)
    else:
        assert abs(amount(part) / amount(whole) - value) <= min(0.02, value / 10) + 1e-9


@reads("None of the (?:real )?cases is in the rows that test the cut, so its catch is not known")
def untested(m):
    assert m.truth.any()
    assert m.expected
    assert "recall" not in m.expected or m.expected["recall"].value is None


@reads("None of the cases has a prediction, so the flags reach none")
def no_case_scored(m):
    assert not m.truth.any()
    assert cases_left_out(m)


@reads("There are no cases in these rows for the flags to reach")
def none_to_reach(m):
    assert not m.case.truth[m.case.labelled].any()


@reads(rf"On new rows, expect to reach {{recall}} {CASES}; {DRAWN}")
def will_reach(m, recall, **rest):
    expected = m.expected.get("recall")
    share = expected.baseline if expected and "recall" not in m.report.against else None
    reaches(m, recall, expected and expected.value, share, **rest)


@reads(rf"With (?:a capacity of 1|{{rows}} flags) you reach {{recall}} {CASES}; {DRAWN}")
def reach(m, rows, recall, **rest):
    assert amount(rows or "1") == flagged(m) == amount(rest["drawn"] or rows or "1")
    reaches(m, recall, recall_of(m), m.share(m.guess), **rest)


@reads(
    rf"With (?:a capacity of 1|{{rows}} flags) you would reach about {{recall}} {CASES}, picking "
    rf"{{spare}} at random from {{tied}} tied rows; {DRAWN}"
)
def reach_in_a_tie(m, rows, recall, spare, tied, **rest):
    in_tie, spare = m.output == m.output[m.guess == 0].max(), amount(spare)
    assert 0 < spare < amount(tied) == m.count[in_tie].sum() == m.decision.tied_at_cut
    assert amount(rows or "1") == flagged(m) + spare == amount(rest["drawn"] or rows or "1")
    picked = m.guess + in_tie * spare / amount(tied)
    if m.decision.capacity is None:  # a share of the weight, which the spare rows only approach
        picked = m.guess + in_tie * (m.fill.share_flagged - m.share(m.guess)) / m.share(in_tie)
    reaches(m, recall, m.share(picked, m.truth), m.share(picked), **rest)


@reads("No row scores above that tie, so the cut itself flags none")
def none_above_the_tie(m):
    assert not flagged(m)


@reads("The cut itself, above the tie, flags {rows} and reaches {recall}")
def above_the_tie(m, rows, recall):
    assert amount(rows) == flagged(m)
    shows(recall, recall_of(m) * scored_part(m, m.case.truth))


def cost_of(m, flags):
    """`flags` may be each row's chance of being flagged."""
    prices = (m.case.options.get(key, 0) for key in ("cost_fp", "cost_fn", "benefit"))
    alarm, miss, benefit = (m.case.columns[x][m.case.used] if x == "price" else x for x in prices)
    each = flags * ((1 - m.truth) * alarm - m.truth * benefit) + (1 - flags) * m.truth * miss
    return (m.weight * each).sum()


@reads(
    r"On as many new rows(?P<new> with a prediction)?, expect a total cost of about {expected}, "
    r"against {rule} for the cheapest rule without a model"
)
def later_costs(m, new, expected, rule):
    m.says_scored(new)
    assert "time" in m.case.columns
    shows(expected, m.decision.expected_cost, abs(m.decision.expected_cost) / 100)
    if (cost := m.expected.get("cost")) and "cost" not in m.report.against:
        shows(rule, cost.baseline * m.weight.sum())
        in_order(expected, rule, cost.value, cost.baseline)


@reads(
    rf"(?:{SCORED}[Tt]he total cost is {{cost}}|On as many new rows(?P<new> with a prediction)?, "
    r"expect a total cost of about {expected}), against {nobody} for flagging nobody(?:,| and) "
    r"(?:{everybody} for everybody|{filling} for filling the capacity at random)"
    r"(?: and {usual} for a cut at 0\.5)?"
)
def costs(m, scored, cost, new, expected, nobody, everybody, filling, usual):
    m.says_scored(scored or new)
    ours = cost_of(m, m.guess) if cost else m.decision.expected_cost
    shows(cost or expected, ours, 1 if cost else abs(ours) / 100)
    capacity = m.decision.capacity
    room = capacity / m.count.sum() if capacity else amount(str(m.case.options.get("capacity", 1)))
    assert not everybody or room >= 1
    for shown, flags in ((nobody, 0), (everybody, 1), (filling, room), (usual, m.output >= 0.5)):
        if shown:
            shows(shown, cost_of(m, flags))
            in_order(cost or expected, shown, ours, cost_of(m, flags))
