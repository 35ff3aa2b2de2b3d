"""Have a model's outputs moved since a reference report? No truth is needed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Block, Column, row_weight, sums_by
from howgood.data.dataset import Dataset
from howgood.engine.output_bins import OutputBins
from howgood.records import Check, Drift, ReportRecord, Shares
from howgood.stats.measure import Measure
from howgood.stats.shift import stability_index, trials_behind
from howgood.stats.upward import Rates
from howgood.wording import percent, small_index

LARGE_PSI = 0.1
LARGE_FACTOR = 2
_STRICT = 0.99


class Drifted(NamedTuple):
    """`sign` is a sentence on a shift that is both large and beyond chance, or else empty."""

    record: Drift | None
    sign: str = ""
    lacking: str = ""
    too_few: bool = False
    """Chance alone would give a large shift about as often as not."""
    since: str = ""


def independent_rows(report: ReportRecord) -> float:
    """How many its rows are worth, given weights, groups and time, by its accuracy's interval."""
    accuracy, most = report.metrics.get("accuracy"), report.rows.used
    trials = trials_behind(accuracy, report.confidence) if accuracy else None
    if trials is None:
        return report.rows.groups or most
    return most if trials > 0.999 * most else trials


def rows_of(reference: ReportRecord) -> str:
    return "the held-out training rows" if reference.validation else "the reference's rows"


def _shares(data: Dataset, codes: Sequence[Column], count: int) -> list[float]:
    def of_block(block: Block) -> object:
        return sum(sums_by(x(block).astype(np.intp), row_weight(block), count) for x in codes)

    sums = data.summed(of_block)
    found: list[float] = (sums / sums.sum()).tolist()
    return found


def drift_of(
    data: Dataset, outputs: Sequence[OutputBins | str], reference: ReportRecord, level: float
) -> Drifted:
    """Several outputs, in the same bins, are pooled. A text says what the reference lacks."""
    bins, every = outputs[0], [each for each in outputs if not isinstance(each, str)]
    if isinstance(bins, str):
        return Drifted(None, lacking=bins)
    if len(bins.labels) < 2:
        return Drifted(None, lacking=f"The reference's {bins.of} all fall in one bin.")
    # A group's rows may all have one output, however their mistakes vary.
    trials = min(independent_rows(reference), reference.rows.groups or math.inf), data.size.units
    now = _shares(data, [each.code for each in every], len(bins.labels))
    psi, by_chance = stability_index(np.array(bins.shares), np.array(now), trials)
    flagged = None
    if bins.flags:
        then, flags = bins.flags[0], [each.flags[1] for each in every if each.flags]
        flagged = Shares(label="flagged", then=then, now=_shares(data, flags, 2)[1])
    by_bin = zip(bins.labels, bins.shares, now, strict=True)
    shares = tuple(Shares(label=label, then=a, now=b) for label, a, b in by_bin)
    record = Drift(of=bins.of, psi=psi.estimate(level), bins=shares, flagged=flagged)
    since = rows_of(reference)
    sign = _sign(record, psi, by_chance, trials)
    sign = sign and f"The {bins.of} have shifted from those of {since}: {sign}."
    return Drifted(record, sign, too_few=by_chance > 2 * LARGE_PSI, since=since)


def _sign(found: Drift, psi: Measure, by_chance: float, trials: tuple[float, float]) -> str:
    ends, cut = psi.ends(_STRICT), found.flagged
    if ends and ends[0] > 0 and (psi.value or 0) - by_chance >= LARGE_PSI:
        most = max(found.bins, key=lambda each: round(abs(each.now - each.then), 9))
        return (
            f"PSI is {small_index(found.psi)}, and the bin '{most.label}' went "
            f"from {percent(most.then)} of the rows to {percent(most.now)}"
        )
    if cut and max(cut.then, cut.now) >= LARGE_FACTOR * min(cut.then, cut.now):
        rates = Rates(np.array([cut.then, cut.now]), np.array(trials))
        if rates.exceeds(1.0, 0.0, (1 - _STRICT) / 2, -1):
            return f"{percent(cut.now)} now reach its threshold, against {percent(cut.then)} then"
    return ""


def judged_drift(found: Drifted) -> Check:
    if found.record is None:
        return Check(status="not_checked", message=found.lacking)
    if found.sign:
        advice = (
            "The rows, a feature or the model has changed, so the earlier cut and figures may "
            "not hold. Check the inputs, and evaluate again as soon as outcomes are in."
        )
        return Check(status="failed", message=f"{found.sign} {advice}", finding=found.sign)
    psi = f"PSI is {small_index(found.record.psi)}"
    if found.too_few:
        message = f"There are too few rows to tell whether the {found.record.of} shifted: {psi}."
        return Check(status="not_checked", message=message)
    message = f"The {found.record.of} show no large, clear shift from {found.since}: {psi}."
    return Check(status="passed", message=message)
