"""Each sentence of a forecast's verdict is true of the raw rows, however awkward they are."""

import json
import re

import numpy as np
import pytest
from engine.readings import FIGURE, close, read, shows
from tasks.forecast.backtests import backtest_of

from howgood.engine import gates
from howgood.engine.catalog import METRICS, baseline_of
from howgood.engine.rules import parse_rule

pytestmark = pytest.mark.usefixtures("one_thread")
LEADS = (None, None, None, "rmse", "wape", "r2", "median_absolute_error", "pinball", "mape")
LIKELY = r"(?: \(likely [^)]+\))?"
RELATIVE = (
    rf"(?:the same as|(?P<size>{FIGURE}) (?P<way>smaller than|larger than|times))(?: that of)?"
)
READERS = {}


def reads(pattern):
    return lambda reader: READERS.setdefault(re.compile(pattern + r"\.(?: |$)"), reader)


class Subject:
    def __init__(self, seed):
        self.case = case = backtest_of(seed)
        rows, rng = case.rows, np.random.default_rng(seed)
        size = abs(rows["y"] - rows["model"]).mean()
        rows["low"], rows["high"] = rows["model"] - size, rows["model"] + size * rng.uniform(0, 3)
        options = {"lead": LEADS[seed % len(LEADS)], "confidence": (0.95, 0.8)[seed % 2]}
        if seed % 4 == 0 or options["lead"] == "pinball":
            options["quantile"] = {0.1: "low", 0.9: "high"}
        if seed % 7 == 0:
            rows["rule"], options["baseline"] = (
                rows["y"] + size * rng.normal(size=len(rows)),
                "rule",
            )
        self.report = report = case.run(**options)
        self.lead, self.found = report.verdict.lead_metric, report.forecast
        self.truth, self.model = rows["y"].to_numpy(), rows["model"].to_numpy()
        self.rival = np.full(len(rows), np.nan)
        if self.lead in report.against:
            self.rival = rows["rule"].to_numpy()
        elif self.found.baseline:
            self.rival = case.naive(self.found.baseline)
        self.both = ~np.isnan(self.rival)

    def value(self, forecast, where, name=None):
        """Of the lead, where that is a plain mean of errors."""
        name, errors = name or self.lead, abs(forecast - self.truth)
        if name == "rmse":
            return self.case.average(errors**2, where) ** 0.5
        scale = self.case.average(abs(self.truth), where) if name == "wape" else 1
        return self.case.average(errors, where) / scale if name in ("mae", "wape") else None

    def by_series(self):
        names, metric = self.case.rows["unique_id"].to_numpy(), self.found.series.metric
        parts = {name: self.both & (names == name) for name in np.unique(names[self.both])}
        pairs = (
            (self.value(x, at, metric) for x in (self.model, self.rival)) for at in parts.values()
        )
        return parts, dict(zip(parts, map(tuple, pairs), strict=True))


def is_relative(ratio, size, way):
    if size is None:
        assert close(ratio, 1)
    else:
        shows(size, {"smaller than": 1 - ratio, "larger than": ratio - 1}.get(way, ratio), 1e300)


@reads(
    r"(?P<opening>The model[^:]*|On these rows[^:]*|The overall result may mislead|"
    r"The baseline may be unfair to the model): "
    r"(?:over all the rows, |on the (?P<rows>[\d,]+) rows? with a baseline, )?"
    rf"its [\w %-]+? (?:has no value, because [^.]+|is (?P<value>{FIGURE}){LIKELY}"
    rf"(?:, against (?P<mark>{FIGURE})(?: for (?P<whose>[^.]+?))?)?)(?:, a gain of .+? same rows)?"
)
def judgement(s, opening, rows, value, mark, whose):
    matched = s.both if s.both.any() else ~s.both
    assert (rows is None) == matched.all() or value is None
    assert rows is None or int(rows.replace(",", "")) == matched.sum()
    assert whose in (None, baseline_of(s.report, s.lead))
    if (own := s.value(s.model, matched)) is not None:
        shows(value, own, 1e300)
    if own is not None and mark:
        shows(mark, theirs := s.value(s.rival, matched), 1e300)
        assert own < theirs or not re.match("The model (barely )?beats", opening)
        assert own >= theirs * (1 - 1e-9) or "no better" not in opening


@reads(rf"Its [\w %]+? is {RELATIVE} (?P<whose>(?:repeating|predicting|your)[^.]+)")
def ratio(s, size, way, whose):
    assert whose == baseline_of(s.report, s.lead)
    estimate = s.report.metrics[s.lead]
    is_relative(1 - estimate.gain.value / estimate.baseline, size, way)
    if (own := s.value(s.model, s.both)) is not None:
        is_relative(own / s.value(s.rival, s.both), size, way)


@reads(
    r"(?=Up to|From)(?:Up to (?P<last>\d+) \w+ ahead it is clearly worse than the baseline)?"
    r"(?:, and )?(?:[Ff]rom (?P<first>\d+) \w+ ahead it (?:no longer clearly beats the baseline|"
    r"clearly beats the baseline at only (?P<clear>\d+) of (?P<of>\d+) horizons))?"
)
def horizons(s, last, first, clear, of):
    gains = {each.first: each.estimate.gain for each in s.found.horizons if each.estimate.gain}
    assert all(gain.high < 0 for step, gain in gains.items() if step <= int(last or 0))
    if first:
        later = [(gain.low or 0) > 0 for step, gain in gains.items() if step >= int(first)]
        earlier = [(gain.low or 0) > 0 for step, gain in gains.items() if step < int(first)]
        assert (sum(later), len(later)) == (int(clear or 0), int(of or len(later)))
        assert np.mean(later) < 0.5 < np.mean(earlier)


@reads(
    r"It is ahead of the baseline in (?P<which>all|none of the|\d+ of the) (?P<count>\d+) series"
    r"(?: that have one)?(?:; the worst is '(?P<worst>[^']+)')?"
)
def ahead(s, which, count, worst):
    values = s.by_series()[1]
    said = {"all": count, "none": 0}.get(word := which.split()[0], word)
    assert (int(said), int(count)) == (sum(a < b for a, b in values.values()), len(values))
    ratios = {name: a / b if b > 1e-9 * a else np.inf for name, (a, b) in values.items()}
    assert worst is None or ratios[worst] == pytest.approx(max(ratios.values()))


@reads(
    r"A (?:large series carries|few large series carry) the total: 1 of (?P<count>\d+) "
    r"\('(?P<name>[^']+)'\) "
    rf"holds (?P<share>{FIGURE}) of the baseline's (?P<squared>squared )?error"
    rf"(?:, and in the rest the model's \w+ is {RELATIVE} the baseline's)?"
)
def carried(s, count, name, share, squared, size, way):
    parts = s.by_series()[0]
    losses = abs(s.rival - s.truth) ** (1 + bool(squared)) * s.case.weight
    assert int(count) == len(parts)
    shows(share, losses[parts[name]].sum() / losses[s.both].sum())
    if size:
        rest, metric = s.both & ~parts[name], "rmse" if squared else "mae"
        is_relative(s.value(s.model, rest, metric) / s.value(s.rival, rest, metric), size, way)


@reads(rf"Its 80% band holds (?P<share>{FIGURE}){LIKELY} of the truths")
def band(s, share):
    inside = (s.case.rows["low"] <= s.truth) & (s.truth <= s.case.rows["high"])
    shows(share, s.case.average(inside.to_numpy() * 1.0))


@reads(rf"On average(?: over all the rows)? it predicts (?P<size>{FIGURE}) too (?P<way>high|low)")
def bias(s, size, way):
    shows(size, s.case.average(s.model - s.truth) * (1 if way == "high" else -1), 1e300)


@reads(r"That is measured on (?P<rows>[\d,]+) rows?")
def measured(s, rows):
    assert int(rows.replace(",", "")) == len(s.truth)


@reads(
    r"(?:(?:Even so, it (?:is no better than|does not clearly beat)|"
    r"That baseline is itself no better than) (?P<whose>[^.]+)|"
    r"It is not set against your baseline 'rule'[^.]+)"
)
def beside_own_baseline(s, whose):
    assert whose in (None, s.report.usual_baselines[s.lead])


def check_seed(seed):
    s = Subject(seed)
    report, text = s.report, s.report.verdict.text
    json.dumps(report.to_dict(), allow_nan=False)
    findings = [each.finding for each in report.checks.values() if each.status == "failed"]
    used = set(read(text, findings, s, READERS))
    rule = parse_rule(f"{s.lead}{'<>'[METRICS[s.lead].direction > 0]}baseline", "forecast")
    gate, level = gates.check_report(report, rule, False).status, report.verdict.level
    assert (gate == "passed") == (level == "beats_baseline")
    assert gate != "failed" or level != "inconclusive" or report.metrics[s.lead].gain is None
    if seed % 10 == 0:
        assert report.verdict.text.split(":")[0] in report.to_markdown()
        assert "Truth and forecast" in report.to_html()
    return used


def test_each_sentence_is_true():
    used = set()
    for seed in range(100):
        try:
            used |= check_seed(seed)
        except Exception as error:
            error.add_note(f"Seed {seed}")
            raise
    assert used == {*READERS.values()}
