"""A reader for each sentence that a verdict can hold, which checks its figures and its claim."""

import math
import re
from dataclasses import replace

import numpy as np

from howgood.engine.catalog import METRICS, baseline_of

FIGURE = r"-?\d(?:[\d,]*\d)?(?:\.\d+)?(?:e-?\d+|[MBTµnpf]\b)?%?"
POWERS = {"M": 6, "B": 9, "T": 12, "µ": -6, "n": -9, "p": -12, "f": -15}
READERS = {}
SCORED = r"(?P<scored>[Aa]mong the rows with a prediction, )?"
ITS = (
    rf"{SCORED}(?P<filled>with the spare places filled, )?its (?P<expected>expected )?<metric> "
    r"(?:has no value, because <reason>|is {value}~(?:, against {mark})?)"
)


def reads(pattern):
    """`{x}` is a figure, `<x>` some words, and `~` an interval in brackets, if there is one."""
    pattern = pattern.replace("~", r"(?: \(likely (?P<ends>[^)]+)\))?")
    pattern = re.sub(r"(?<!\?P)<(\w+)>", r"(?P<\1>(?:(?!\\. ).)+?)", pattern)
    pattern = re.sub(r"\{(\w+)\}", lambda m: f"(?P<{m[1]}>{FIGURE})", pattern)
    return lambda reader: READERS.setdefault(re.compile(pattern + r"\.(?: |$)"), reader)


def read(text, findings, subject, readers=READERS):
    """Check each sentence. Returns the readers that were used."""
    used = []
    while text:
        if finding := next((each for each in findings if text.startswith(each)), None):
            text = text[len(finding) + 1 :]
            continue
        match = next(filter(None, (pattern.match(text) for pattern in readers)), None)
        assert match, f"no reader knows: {text}"
        readers[match.re](subject, **match.groupdict())
        used.append(readers[match.re])
        text = text[match.end() :]
    return used


def parts(text):
    """A figure's digits, and the power of ten that they are in."""
    bare = text.replace(",", "").rstrip("%")
    digits, _, power = bare.partition("e")
    return (bare[:-1], POWERS[bare[-1]]) if bare[-1] in POWERS else (digits, int(power or 0))


def amount(text):
    return float("{}e{}".format(*parts(text))) / (100 if text.endswith("%") else 1)


def shows(text, value, coarsest=1.0):
    """Trailing zeros may stand for rounding, to a unit of `coarsest` at most."""
    digits, power = parts(text)
    if "." in digits:
        unit = 10.0 ** (power - len(digits.split(".")[1]))
    else:
        zeros = len(digits) - len(digits.rstrip("0"))
        unit = min(10.0 ** (power + zeros), max(coarsest, 10.0**power))
    unit /= 100 if text.endswith("%") else 1
    assert abs(amount(text) - value) <= unit / 2 + 1e-9 * abs(value), f"{text} is not {value}"
    if text in ("0%", "100%"):
        assert close(amount(text), value), f"{value} is rounded to {text}"


def close(first, second, scale=1.0):
    return math.isclose(first, second, rel_tol=1e-9, abs_tol=1e-11 * scale)


def width(estimate):
    return 1.0 if None in (estimate.low, estimate.high) else estimate.high - estimate.low


def shows_ends(text, estimate, unit=""):
    """Returns the ends as a reader sees them."""
    forms = rf"({FIGURE})(?:-| to )({FIGURE})|({FIGURE}) or more|({FIGURE}) or less"
    low, high, least, most = re.fullmatch(forms, text).groups() if text else [None] * 4
    unit, seen = "%" if "%" in (text or "") else unit, []
    for shown, end in ((low or least, estimate.low), (high or most, estimate.high)):
        assert (shown is None) == (end is None), f"{text} is not {estimate}"
        seen.append(shown and amount(shown.rstrip("%") + unit))
        if shown:
            shows(shown.rstrip("%") + unit, end, width(estimate))
    return seen


def shows_gap(value, points, ends, gap):
    unit = "%" * bool(points)
    shows(value + unit, gap.value, width(gap))
    return amount(value + unit), *shows_ends(ends, gap, unit)


def in_order(ours, theirs, value, other, scale=1.0):
    """Two figures that a reader will compare are not shown the wrong way round."""
    seen = amount(ours) - amount(theirs)
    assert seen * (value - other) >= 0 or close(value, other, scale), f"{ours} against {theirs}"


class Model:
    """One model's report, beside the raw rows that it was made from."""

    def __init__(self, case, report, name):
        self.case, self.report, self.decision, used = case, report, report.decision, case.used
        self.truth, self.output = case.truth[used], case.outputs[name][used]
        self.weight, self.count = case.weight[used], case.count[used]
        self.name, self.unscored = name, case.labelled & ~used
        self.level, self.lead = report.verdict.level, report.verdict.lead_metric
        self.metric, self.against = METRICS[self.lead], baseline_of(report, self.lead)
        self.expected = (self.decision and self.decision.expected) or {}
        self.fill = self.decision and self.decision.tie_fill
        self.filled = self.fill.metrics if self.fill else {}
        self.judged = {**report.metrics, **self.expected, **self.filled}
        self.claim = self.judged[self.lead]
        self.guess = self.output.argmax(axis=1) if self.output.ndim == 2 else self.output
        if case.task == "binary" and case.role == "score":
            cut = self.decision and self.decision.threshold
            self.guess = (self.output >= (np.inf if cut is None else float(cut))) * 1.0

    @property
    def no_gain(self):
        claim = self.claim
        if claim.gain is None:
            return self.level == "no_better"
        return not self.metric.beats(claim.value, claim.baseline)

    @property
    def clear(self):
        gain = self.claim.gain
        return bool(gain and not self.no_gain and (gain.low or 0) > 1e-12 * abs(gain.value))

    def rerun(self, **options):
        """The same model and rows, under other options."""
        case = replace(self.case, options=self.case.options | options)
        result = case.run()
        return Model(case, getattr(result, "models", {self.name: result})[self.name], self.name)

    def share(self, part, of=True):
        return (self.weight * part * of).sum() / (self.weight * of).sum()

    def says_scored(self, scored):
        assert bool(scored) == self.unscored.any(), "it is not about the rows that it says"

    def says_weighted(self, words):
        assert bool(words) == self.report.rows.weighted

    def interval(self, ends, name):
        if name in self.judged:  # --metrics may leave it out of the report
            shows_ends(ends, self.judged[name])


def its_figure(m, *, scored, filled, expected, metric, reason, value, ends, mark, against=None):
    claim = m.claim
    assert (metric, against or m.against) == (m.metric.spoken, m.against)
    if reason:
        assert (claim.value, claim.reason) == (None, reason)
        return None
    assert (bool(filled), bool(expected)) == (m.lead in m.filled, m.lead in m.expected)
    assert not scored or m.unscored.any()
    assert (mark is None) == (claim.baseline is None)
    shows(value, claim.value, width(claim))
    if mark:
        shows(mark, claim.baseline, width(claim))
        in_order(value, mark, claim.value, claim.baseline, abs(claim.baseline))
    low, high = shows_ends(ends, claim)
    assert low is None or low <= amount(value), "the value is shown outside its interval"
    assert high is None or amount(value) <= high, "the value is shown outside its interval"
    return low if m.metric.direction > 0 else high


OPENINGS = {
    "The model beats": ("beats_baseline", False),
    "The model barely beats": ("beats_baseline", True),
    "On these rows the model is no better than": ("no_better", False),
    "The model does not clearly beat": ("inconclusive", False),
}


@reads(
    rf"(?P<opening>{'|'.join(OPENINGS)}) (?P<against>[^:.]+)(?:: {ITS}"
    r"(?:(?P<luck>, but so few right flags could be luck)|, a gain of {gain}(?P<points> points?)?"
    r"(?: \(likely (?P<gain_ends>[^)]+)\))? on the same rows)?)?"
)
def judgement(m, opening, luck, gain, points, gain_ends, **its):
    assert OPENINGS[opening] == (m.level, m.report.verdict.barely)
    assert its["against"] == m.against
    if not its["metric"]:
        assert m.lead == "recall", "only recall is stated by another sentence"
        return
    worst, beats = its_figure(m, **its), m.level == "beats_baseline"
    if luck:
        assert m.level == "inconclusive"
    elif gain:
        _, low, _ = shows_gap(gain, points, gain_ends, m.claim.gain)
        assert beats == (low is not None and low > 0), "the gain as shown says otherwise"
    elif its["mark"]:
        margin = -1 if worst is None else m.metric.direction * (worst - amount(its["mark"]))
        assert beats == (margin > 0), "the interval as shown says otherwise"
    if beats:
        assert its["value"] != its["mark"], "it beats a figure that is shown as the same"


@reads("Do not trust these figures")
def distrust(m):
    assert m.level == "untrustworthy"


@reads(rf"Taken at face value, {ITS}(?: for <against>)?")
def face_value(m, **its):
    assert m.level == "untrustworthy"
    its_figure(m, **its)


@reads(
    r"The {rows} rows? with no prediction could overturn the result: (?P<rest>on the rest, )?"
    rf"{ITS}(?: for <against>)?"
)
def overturned(m, rows, rest, **its):
    assert m.level == "inconclusive"
    assert amount(rows) == m.case.count[m.unscored].sum()
    assert its["reason"] or bool(rest) != bool(its["scored"])
    its_figure(m, **its)


@reads(rf"The overall result may mislead: over all the rows, {ITS}(?: for <against>)?")
def misleading(m, **its):
    assert m.level == "inconclusive"
    assert any(check.limits for check in m.report.checks.values())
    its_figure(m, **its)


@reads(rf"Neither the model nor <against> is better on both <first> and <second>: {ITS}")
def traded(m, first, second, **its):
    assert (m.level, first) == ("inconclusive", m.metric.spoken)
    (other,) = (each for name, each in m.judged.items() if METRICS[name].spoken == second)
    assert other.gain.low > 0 if m.no_gain else other.gain.high < 0
    its_figure(m, **its)


@reads(r"This is about only the {rows} rows? with a baseline, and not the {gaps} without")
def with_a_baseline(m, rows, gaps):
    assert amount(rows) == m.count.sum()
    assert amount(gaps) == m.report.rows.left_out_by_cause["no baseline"]


@reads("That baseline is itself no better than <against>")
def hopeless_rule(m, against):
    plain = m.rerun(baseline=None, lead=m.lead)
    assert against == plain.against
    if m.lead not in ("recall", "specificity"):  # their usual baselines move with the flags
        assert "random" in against or not m.metric.beats(m.claim.baseline, plain.claim.baseline)


@reads(r"That is measured on {rows} rows?")
def measured_on(m, rows):
    assert amount(rows) == m.count.sum()


@reads(
    r"It is not set against your baseline 'rule', which has no <metric>"
    r"(?:; to judge by that, (?:choose a --lead such as <other>|flag as many rows as it does, "
    r"with --capacity {rows}))?"
)
def not_against_the_rule(m, metric, other, rows):
    assert rows is None or amount(rows) > 0
    assert metric == m.metric.spoken
    assert m.lead not in m.report.against
    assert other is None or other in m.report.against


@reads(r"Even so, it (?P<how>is no better than|does not clearly beat) <against>")
def even_so(m, how, against):
    assert m.level == "beats_baseline"
    plain = m.rerun(baseline=None, lead=m.lead)
    assert against == plain.against
    assert not plain.clear
    assert (how == "is no better than") == plain.no_gain
