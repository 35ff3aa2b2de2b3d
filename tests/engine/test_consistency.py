"""Reports on awkward inputs say only what their numbers show, and agree with themselves.

For more seeds: `PYTHONPATH=tests python tests/engine/test_consistency.py FIRST LAST`.
"""

import html
import json
import re
import sys
import traceback
import warnings
from collections import Counter

import numpy as np
import pytest
from engine import readings_of_flags, readings_of_misses  # noqa: F401 (they add their readers)
from engine.awkward import case_of
from engine.readings import READERS, Model, close, read
from engine.readings_of_comparisons import Models

import howgood
from howgood.engine import gates
from howgood.engine.catalog import METRICS
from howgood.engine.rules import parse_rule

SEEDS, BATCH = 450, 50
HEADINGS = {
    "beats_baseline": "Beats the baseline",
    "no_better": "No better than the baseline",
    "inconclusive": "Inconclusive",
    "untrustworthy": "Untrustworthy",
}


def check_seed(seed):
    """Returns the readers that were used, or None where the input was refused."""
    case = case_of(seed)
    try:
        result = case.run()
    except howgood.InputError:
        return None
    json.dumps(result.to_dict(), allow_nan=False)
    if seed % 10 == 0:
        check_rendering(result)
    if len(case.outputs) == 1:
        return check_report(Model(case, result, "a"))
    models = Models(case, result)
    used = [reader for model in models.each.values() for reader in check_report(model)]
    check_comparison(models)
    return used + read(result.verdict.text, findings_of(*result.models.values()), models)


def findings_of(*reports):
    return [c.finding for each in reports for c in each.checks.values() if c.status == "failed"]


def check_report(m):
    check_estimates(m.report)
    check_totals(m)
    check_parts(m)
    check_level(m)
    check_gate(m)
    return read(m.report.verdict.text, findings_of(m.report), m)


def check_estimates(report):
    decision = report.decision
    tables = [report.metrics]
    tables += [decision.expected or {}] if decision else []
    tables += [decision.tie_fill.metrics] if decision and decision.tie_fill else []
    tables += [part.metrics for parts in report.slices.values() for part in parts.values()]
    tables += [{report.verdict.lead_metric: period.estimate} for period in report.periods]
    tables += [
        {name: getattr(each, name) for name in ("precision", "recall", "f1")}
        for each in report.classes.values()
    ]
    for table in tables:
        for name, estimate in table.items():
            check_estimate(METRICS[name], estimate)


def rising(*values):
    present = [each for each in values if each is not None]
    return present == sorted(present)


def check_estimate(metric, estimate):
    value, gain, (least, most) = estimate.value, estimate.gain, metric.bounds
    where = f"{metric.name}: {estimate}"
    assert rising(least, estimate.low, value, estimate.high, most), where
    assert rising(least - 1e-12, estimate.baseline, most + 1e-12), where
    assert estimate.reason or None not in (value, estimate.low, estimate.high), where
    if value is None or estimate.baseline is None or not metric.direction:
        assert gain is None, where
    else:
        assert close(gain.value, metric.direction * (value - estimate.baseline), abs(value)), where
        assert rising(gain.low, gain.value, gain.high), where


def worked_out(m):
    """Some metrics, straight from the rows."""
    if m.case.task == "regression":
        error = m.output - m.truth
        return {"mae": m.share(abs(error)), "rmse": m.share(error**2) ** 0.5}
    recalls = [m.share(m.guess == k, m.truth == k) for k in np.unique(m.truth)]
    found = {"accuracy": m.share(m.guess == m.truth), "balanced_accuracy": np.mean(recalls)}
    if m.case.task == "binary" and m.truth.any() and m.guess.any():
        found |= {"recall": m.share(m.guess, m.truth), "precision": m.share(m.truth, m.guess)}
    return found


def check_totals(m):
    report, decision, rows = m.report, m.decision, m.report.rows
    assert rows.used == m.count.sum() == rows.read - rows.left_out
    assert rows.left_out == sum(rows.left_out_by_cause.values())
    assert (report.unscored.rows if report.unscored else 0) == m.case.count[m.unscored].sum()
    for name, value in worked_out(m).items():
        if name in report.metrics and report.metrics[name].value is not None:
            assert close(report.metrics[name].value, value, abs(value)), name
    if report.confusion:
        names, table = [*map(str, m.case.labels)], np.array(report.confusion.counts)
        codes = np.array([names.index(label) for label in report.confusion.labels])
        truth, guess = m.truth[:, None] == codes, m.guess[:, None] == codes
        assert np.allclose(table, truth.T @ (guess * m.weight[:, None]), 1e-9, 1e-12 * table.sum())
        for label, figures in report.classes.items():
            k = report.confusion.labels.index(label)
            assert close(figures.support, table[k].sum())
            for estimate, line in ((figures.recall, table[k]), (figures.precision, table[:, k])):
                assert (estimate.value is None) == (not line.any())
                assert estimate.value is None or close(estimate.value, table[k, k] / line.sum())
    if decision:
        assert decision.flagged == readings_of_flags.flagged(m)
        assert decision.flagged <= (decision.capacity or rows.used)
        if decision.cost is not None:
            stake = decision.costs.nobody + abs(decision.costs.everybody)
            assert close(decision.cost, readings_of_flags.cost_of(m, m.guess), stake)
            per_row = report.metrics.get("cost")
            assert not per_row or close(per_row.value * m.weight.sum(), decision.cost, stake)


def check_parts(m):
    report = m.report
    segments = [*report.slices.get("by", {}).values()]
    for parts, code in ((segments, "weak-segment"), (report.periods, "weak-period")):
        assert not parts or sum(part.rows for part in parts) == report.rows.used
        failed = code in report.checks and report.checks[code].status == "failed"
        assert any(getattr(part, "weak", False) for part in parts) == failed, code
    for label, part in report.slices.get("by", {}).items():
        inside = m.case.columns["by"][m.case.used] == label
        assert part.rows == m.count[inside].sum()
        for name, of_row in (("accuracy", m.guess == m.truth), ("mae", abs(m.guess - m.truth))):
            if name in part.metrics and (value := part.metrics[name].value) is not None:
                assert close(value, m.share(of_row, inside), value), (label, name)


def check_level(m):
    verdict, checks, claim = m.report.verdict, m.report.checks.values(), m.claim
    assert verdict.headline[0] == m.lead
    assert verdict.why.startswith(m.metric.title)
    assert all(c.status == "failed" for c in checks if c.voids or c.limits or c.finding)
    assert (m.level == "untrustworthy") == any(check.voids for check in checks)
    limited = m.clear and any(check.limits for check in checks)
    if m.level != "untrustworthy":
        by_gain = "beats_baseline" if m.clear else "no_better" if m.no_gain else "inconclusive"
        doubted = limited or re.search(
            "could overturn the result|Neither the model nor", verdict.text
        )
        assert m.level == ("inconclusive" if doubted else by_gain)
    if m.level != "beats_baseline":
        assert not verdict.barely
    elif m.lead != "cost":  # its perfect value depends on the benefits
        slight = min(abs(m.metric.perfect - claim.baseline) / 20, abs(claim.baseline) / 5)
        assert verdict.barely == (claim.gain.value < slight) or close(claim.gain.value, slight)


def check_gate(m):
    if not m.metric.direction:
        return
    rule = f"{m.lead}{'>' if m.metric.direction > 0 else '<'}baseline"
    gate = gates.check_report(m.report, parse_rule(rule, m.case.task), False)
    assert (gate.status == "passed") == (m.level == "beats_baseline"), (m.level, gate)
    if m.level == "untrustworthy":
        assert gate.status == "failed"
    if m.level == "inconclusive" and m.claim.gain and not m.no_gain:
        assert gate.status == "inconclusive", gate


def check_comparison(c):
    assert {model.lead for model in c.each.values()} == {c.lead}
    for pair in c.result.pairs:
        both = [c.each[name] for name in (pair.first, pair.second)]
        for name, gap in pair.metrics.items():
            a, b = (m.expected.get(name, m.report.metrics[name]).value for m in both)
            where = f"{name}: {gap}"
            assert gap.reason or None not in (gap.value, gap.low, gap.high), where
            assert (gap.value is None) == (None in (a, b)), where
            assert gap.value is None or close(gap.value, a - b, abs(a)), where
            assert rising(gap.low, gap.value, gap.high), where
            assert rising(0, gap.p_uncorrected, gap.p_value, 1), where
            if gap.winner:
                assert gap.p_value < 1 - c.result.confidence, where
                assert METRICS[name].beats(*((a, b) if gap.winner == pair.first else (b, a))), where
                assert gap.low > 0 or gap.high < 0, where
    levels = {model.level for model in c.each.values()}
    assert (c.level == "untrustworthy") == ("untrustworthy" in levels)
    if winner := c.verdict.winner:
        own = c.each[winner].report.verdict
        assert (c.level, c.verdict.barely) == (own.level, own.barely)
    else:
        assert c.level != "beats_baseline"
        assert c.level != "no_better" or levels == {"no_better"}


def check_rendering(result):
    def letters(text):
        return "".join(filter(str.isalnum, text.lower()))

    verdict = result.verdict
    heading = "Barely beats the baseline" if verdict.barely else HEADINGS[verdict.level]
    if hasattr(result, "models") and verdict.level != "untrustworthy":
        heading = f"Winner: {verdict.winner}" if verdict.winner else "No clear winner"
    elif verdict.level == "beats_baseline" and "It is not set against" in verdict.text:
        heading = "not set against yours"
    for text in (result.to_text(everything=True), result.to_markdown(), result.to_html()):
        shown = letters(html.unescape(text))
        assert letters(verdict.text) in shown
        assert letters(heading) in shown


@pytest.mark.parametrize("first", range(0, SEEDS, BATCH))
@pytest.mark.usefixtures("one_thread")
def test_reports_agree_with_their_numbers_and_themselves(first):
    refused = 0
    for seed in range(first, first + BATCH):
        try:
            refused += check_seed(seed) is None
        except Exception as error:
            error.add_note(f"Seed {seed}, with {case_of(seed).options}")
            raise
    assert refused < BATCH / 3


def main(first, last):
    """Print the first seed to fail at each line, and the readers that no sentence reached."""
    warnings.simplefilter("error", RuntimeWarning)
    faults, used = {}, Counter()
    for seed in range(first, last + 1):
        try:
            used.update(check_seed(seed) or ["refused"])
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[-2:]
            place = " > ".join(f"{frame.name}:{frame.lineno}" for frame in frames)
            faults.setdefault(place, []).append((seed, error))
    for place, found in faults.items():
        print(f"{place}, seeds {[seed for seed, _ in found][:8]} of {len(found)}: {found[0][1]!r}")
    unreached = [reader.__name__ for reader in READERS.values() if reader not in used]
    print(f"{used['refused']} inputs were refused. Readers not reached: {unreached}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
