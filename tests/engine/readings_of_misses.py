"""Readers for the sentences about amounts and about many classes."""

import numpy as np
from engine.readings import amount, close, reads, shows, width

from howgood.engine.catalog import baseline_of


@reads(r"The typical \(median\) miss is {value}, in the units of 'y'")
def typical_miss(m, value):
    estimate, misses = m.judged["median_absolute_error"], abs(m.output - m.truth)
    shows(value, estimate.value, width(estimate))
    assert m.share(misses < estimate.value * (1 - 1e-9)) <= 0.5 + 1e-9
    assert m.share(misses > estimate.value * (1 + 1e-9)) <= 0.5 + 1e-9


@reads("The average miss is {value}~")
def average_miss(m, value, ends):
    shows(value, m.share(abs(m.output - m.truth)), width(m.judged["mae"]))
    m.interval(ends, "mae")


@reads(r"It does beat <against> on RMSE, which suits a model of averages better \(--lead rmse\)")
def beats_on_rmse(m, against):
    assert against == baseline_of(m.report, "rmse")
    assert m.level != "beats_baseline"
    assert m.rerun(lead="rmse").clear


@reads("On average it predicts {size} too (?P<way>high|low)")
def biased(m, size, way):
    sign, bias = (1 if way == "high" else -1), m.judged["bias"]
    shows(size, sign * m.share(m.output - m.truth), width(bias))
    assert min(sign * bias.low, sign * bias.high, amount(size)) > 0


@reads("It makes no mistake on any class")
def no_mistake(m):
    assert (m.guess == m.truth).all()


@reads(
    r"It is weakest on '<label>'(?: \(level with {equals} others?\))?, where it finds "
    r"(?:{right} of {rows} rows? \({recall}\)|{weighted} by weight); its misses there are most "
    r"often taken for '<first>'(?: or '<second>')?(?P<more>, among others)?"
)
def weakest(m, label, equals, right, rows, recall, weighted, first, second, more):
    code = {str(each): k for k, each in enumerate(m.case.labels)}
    recalls = {k: m.share(m.guess == k, m.truth == k) for k in np.unique(m.truth)}
    lowest, own = [k for k in recalls if close(recalls[k], min(recalls.values()))], code[label]
    assert own in lowest
    assert len(lowest) - 1 == amount(equals or "0")
    shows(recall or weighted, recalls[own])
    m.says_weighted(weighted)
    if rows:
        assert amount(rows) == m.count[m.truth == own].sum()
        assert amount(right) == m.count[(m.truth == own) & (m.guess == own)].sum()
    taken = {x: m.share(m.guess == k, m.truth == own) for x, k in code.items() if k != own}
    most = {x for x in taken if close(taken[x], max(taken.values()))}
    named = {first, second} - {None}
    assert named < most if more else named == most


@reads(
    r"Overall it is right for (?:{weighted} by weight|{right} of {rows} rows?)"
    r"(?: \({share}?(?:, )?(?:likely (?P<ends>[^)]+))?\))?, where always answering '<label>' "
    r"would be right for {mark}"
)
def overall(m, weighted, right, rows, share, ends, label, mark):
    shares = {str(each): m.share(m.truth == k) for k, each in enumerate(m.case.labels)}
    assert close(shares[label], max(shares.values()))
    shows(mark, shares[label])
    shows(weighted or share, m.share(m.guess == m.truth))
    m.says_weighted(weighted)
    if rows:
        assert (amount(right), amount(rows)) == (m.count[m.guess == m.truth].sum(), m.count.sum())
    m.interval(ends, "accuracy")


@reads(
    r"It gives the right grade to {exact} of the rows(?P<weighted> by weight)?"
    r"(?:(?P<one>, and is never more than one grade off)|, and is within one grade for {near}; "
    r"at worst it is {worst} grades off)?"
)
def how_far(m, exact, weighted, one, near, worst):
    # Under --order numeric, a grade that no row has takes no place.
    grades = (
        [*map(int, m.report.confusion.labels)] if m.case.options["order"] == "numeric" else None
    )
    place = (lambda codes: np.searchsorted(grades, codes)) if grades else np.asarray
    off = abs(place(m.guess) - place(m.truth))
    shows(exact, m.share(off == 0))
    m.says_weighted(weighted)
    assert off.max() == (amount(worst) if worst else bool(one))
    if near:
        shows(near, m.share(off <= 1))


@reads(
    "Its misses tend to be near the true number, yet count as wholly wrong: for grades pass "
    "--order numeric, and for amounts --task regression"
)
def near_misses(m):
    wrong, places = m.guess != m.truth, np.argsort(np.argsort([*map(int, m.case.labels)]))
    truth, guess = (places[each[wrong].astype(int)] for each in (m.truth, m.guess))
    weight = m.weight[wrong] / m.weight[wrong].sum()
    pairs = np.outer(weight, weight) * (truth[:, None] != guess)
    assert (
        weight @ (truth - guess) ** 2 < (pairs * (truth[:, None] - guess) ** 2).sum() / pairs.sum()
    )
