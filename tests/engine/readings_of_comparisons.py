"""Readers for the sentences that compare models."""

import re

from engine.readings import Model, amount, in_order, reads, shows, shows_gap, width

from howgood.engine.findings import difference_between


class Models:
    """A comparison, beside the raw rows that it was made from."""

    def __init__(self, case, result):
        self.result, self.verdict, self.level = result, result.verdict, result.verdict.level
        self.each = {name: Model(case, report, name) for name, report in result.models.items()}
        self.lead, self.metric = self.verdict.lead_metric, self.each["a"].metric

    def estimate(self, name):
        model = self.each[name]
        return model.expected.get(self.lead, model.report.metrics[self.lead])

    def gap(self, first, second):
        return difference_between(self.result, self.lead, first, second)

    def beaten_by(self, name):
        return {x for x in self.each if x != name and self.gap(name, x).winner == name}

    def leads(self, name, metric):
        assert metric == self.metric.spoken
        values = [self.estimate(each).value for each in self.each]
        assert not any(self.metric.beats(each, self.estimate(name).value) for each in values)


def with_signs(ends):
    """'2 to 5 lower' as '-5 to -2'. Ends on either side of 0 come in rising order."""
    first, own, last, side = re.fullmatch(
        r"(\S+)( lower)? to (\S+)( lower| higher)?", ends
    ).groups()
    if side == " lower":
        assert not own
        return f"-{last} to {'-' * (first != '0')}{first}"
    return f"{'-' * bool(own)}{first} to {last}"


def names_in(words):
    return re.findall(r"'(\w+)'", words)


@reads("Do not trust this comparison: a check failed for <names>")
def distrust(c, names):
    assert c.level == "untrustworthy"
    assert names_in(names) == [x for x, m in c.each.items() if m.level == "untrustworthy"]


@reads(r"The models cannot be compared on <metric>\. For '<name>' it has no value, because <why>")
def no_value(c, metric, name, why):
    assert (c.level, metric) == ("inconclusive", c.metric.spoken)
    assert (c.estimate(name).value, c.estimate(name).reason) == (None, why)


@reads("These rows cannot tell <names>(?P<apart> apart)? on <metric>")
def level_with(c, names, apart, metric):
    best, *others = names_in(names)
    assert bool(apart) == (len(others) == 1) != (" from " in names)
    c.leads(best, metric)
    assert c.verdict.winner is None
    assert all(c.gap(best, other).winner is None for other in others)


@reads(
    r"(?P<untied>Without the rows tied at the cut, )?"
    r"(?P<scored>On the rows that every model scored, )?<title> is {ours} for '<first>', "
    r"against {theirs} for '<second>': "
    r"(?:the same|{value}(?P<points> points?)? (?P<side>lower|higher))~"
    r"(?P<caveat>, which could still be chance(?: among several pairs)?)?"
)
def facts(c, untied, scored, title, ours, first, theirs, second, value, points, side, ends, caveat):
    a, b, gap = c.estimate(first), c.estimate(second), c.gap(first, second)
    assert title == (c.metric.spoken if untied or scored else c.metric.title)
    assert untied or bool(scored) == c.each[first].unscored.any()
    assert bool(untied) == any(c.lead in c.each[name].filled for name in (first, second))
    shows(ours, a.value, width(a))
    shows(theirs, b.value, width(b))
    in_order(ours, theirs, a.value, b.value, abs(a.value))
    signed = "-" * (side == "lower") + (value or "0")
    assert not value or bool(points) == c.metric.share
    _, low, high = shows_gap(signed, c.metric.share, ends and with_signs(ends), gap)
    apart = ends is not None and (low > 0 or high < 0)
    if gap.winner:
        assert ours != theirs, "the winner's figure is shown as the same"
        assert apart or ends is None, "the winner's lead is shown as reaching 0"
    assert bool(caveat) == (apart and not gap.winner), "the interval as shown says otherwise"


@reads("If that gap is real, about {needed} rows would show it; there are {rows}")
def rows_needed(c, needed, rows):
    assert amount(needed) > amount(rows) == c.each["a"].count.sum()


@reads("'<name>' does beat its own baseline")
def sound(c, name):
    assert c.each[name].level == "beats_baseline"


@reads("'<name>' does beat <names>")
def does_beat(c, name, names):
    assert c.beaten_by(name) == {*names_in(names)}


@reads(
    "'<name>' has the best <metric>, but "
    "(?:that does not make it the winner|may not be the better model)"
)
def best_but(c, name, metric):
    c.leads(name, metric)
    assert (c.level, c.verdict.winner) == ("inconclusive", None)


@reads(
    "'<name>' leads on <metric>, but (?:the {rows} rows? with no prediction|filling the spare "
    "places from the rows tied at the cut) could overturn that"
)
def leads_but(c, name, metric, rows):
    best_but(c, name, metric)
    if rows:
        assert amount(rows) == c.each[name].case.count[c.each[name].unscored].sum()
    else:
        assert any(model.fill for model in c.each.values())


@reads("'<name>' is better than <names> on <metric>")
def better(c, name, names, metric):
    c.leads(name, metric)
    assert c.verdict.winner == name
    assert c.beaten_by(name) == {*names_in(names)} == {*c.each} - {name}


@reads("(?P<who>Both|All of them) (?P<barely>barely )?beat <against>")
def all_beat(c, who, barely, against):
    assert (who == "Both") == (len(c.each) == 2)
    for name in c.each:
        standing(c, name, f"{barely or ''}beats", against)


@reads("'<name>' beats <against> on these figures, but <reservation>")
def beats_but(c, name, against, reservation):
    model = c.each[name]
    assert (model.level, model.clear, model.against) == ("inconclusive", True, against)
    says = {
        "failed": "may mislead",
        "overturn that": "could overturn",
        "worse": "Neither the model",
    }
    (own,) = (words for key, words in says.items() if key in reservation)
    assert own in model.report.verdict.text or "could overturn" in model.report.verdict.text


@reads(
    "(?:Even )?'<name>' (?P<how>beats|barely beats|is no better than|does not clearly beat) "
    "<against>"
)
def standing(c, name, how, against):
    model = c.each[name]
    level = {"is no better than": "no_better", "does not clearly beat": "inconclusive"}
    assert (model.level, model.against) == (level.get(how, "beats_baseline"), against)
    assert model.report.verdict.barely == ("barely" in how)
    assert model.clear == how.endswith("beats")


@reads(
    r"If the classes are grades, '<name>' is clearly closer \(quadratic kappa {better} against "
    r"{worse}\): pass --order numeric if they are, or --lead <lead> if not"
)
def as_grades(c, name, better, worse, lead):
    assert lead == c.lead
    assert amount(better) > amount(worse)
    if isinstance(c, Models):
        shows(
            better,
            c.each[name].rerun(order="numeric", metrics=None).judged["kappa_quadratic"].value,
        )


@reads("They flag different shares of the rows: {ours} and {theirs}")
def different_shares(c, ours, theirs):
    assert ours != theirs
    model = c.each[c.verdict.winner] if isinstance(c, Models) else c
    shows(ours, model.fill.share_flagged if model.fill else model.share(model.guess))
