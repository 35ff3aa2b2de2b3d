"""Show whether a leak inflates the score, by refitting on folds that do not have it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, column_of
from howgood.data.local import LocalDataset
from howgood.engine.catalog import METRICS
from howgood.errors import InputError
from howgood.stats.intervals import critical
from howgood.stats.moments import spread_of
from howgood.validation.features import codes_of
from howgood.validation.fit.fits import Run
from howgood.validation.fit.outputs import Outputs, check_measure, check_metric, pooled
from howgood.validation.splits.folds import Split, can_teach
from howgood.validation.study import Study
from howgood.wording import number

LEAST_SAVING = 0.1
"""The share of the honest loss, on the rows that it touches, that a leak must take off."""
LEAST_SAVING_OVERALL = 0.02
STANDARD_ERRORS = 3.0
ENOUGH_ROWS = 5_000
_FEWEST_ROWS = 10
_PERIODS = 12
"""Rows in time are judged by this many runs of them, each long enough to hold a streak."""


class Refit(NamedTuple):
    """The same held-out rows with a leak, then without it."""

    inflated: bool
    """The leak helps much, beyond doubt."""
    suspect: bool
    """It helps enough to be felt, by more than chance at 95%."""
    slight: bool
    """That it helps much is ruled out."""
    seems_slight: bool
    """It did not help much on these rows. With none of the four, the refit is too noisy to tell."""
    change: str


class _Links(NamedTuple):
    units: Array
    group: Array | None
    time: Array | None


def score_text(value: float) -> str:
    """Two decimals, never rounded up to a perfect 1."""
    return f"{math.floor(value * 1e4) / 1e4:g}" if 0.995 <= value < 1 else number(value, 2)


def _losses(study: Study, outputs: Outputs) -> tuple[Array, str]:
    truth = study.truth[outputs.rows]
    if not study.of_classes:
        # Not squared: a few large residuals would drown the evidence of all the other rows.
        return np.abs(outputs.prediction - truth), "mean absolute error"
    if outputs.scores is None or not outputs.probabilities:
        return (outputs.prediction != truth).astype(np.float64), "error rate"
    squared = np.square(outputs.scores - np.eye(len(study.labels))[truth]).sum(axis=1)
    return squared / (2 if len(study.labels) == 2 else 1), "Brier score"


def _loss_without_model(study: Study) -> float:
    if not study.of_classes:
        return float(np.abs(study.truth - np.median(study.truth)).mean())
    shares = np.bincount(study.truth) / study.size
    return float(shares @ (1 - shares)) / 2


def refit_on(
    run: Run, honest: Sequence[Split], touched: Array, units: Array, time: Array | None = None
) -> Refit | None:
    """Compare a run with honest splits on the same rows. None if there can be no comparison.

    `touched` marks the rows that the leak could help. Those with the same `units`, or near in
    `time`, go together, as do those that the study's own groups and times join.
    """
    study, splits = run.study, run.scheme.splits
    links = _Links(units, study.structure.group, study.structure.time if time is None else time)

    def held_out(folds: Sequence[Split]) -> Outputs:
        return pooled([fit.test for fit in run.fitter.run(folds, "looking for leaks")])

    usable = _enough([split for split in honest if can_teach(study, split)])
    if not usable or not run.fitter.learner.can_refit:
        return None
    try:
        fair = held_out(usable)
        found = _compared(study, run.held_out, fair, touched, links)
        size = np.mean([len(split.train) for split in usable])
        if found and (found.suspect or not found.slight) and size < 0.9 * len(splits[0].train):
            # The honest fits had fewer rows, which alone would make them worse.
            rng = np.random.default_rng(run.fitter.seed)
            thinned = [
                Split(train[rng.permutation(len(train)) < size], test)
                for train, test in _enough(splits[:10])
            ]
            thinned = [split for split in thinned if can_teach(study, split)]
            control = thinned and _compared(study, held_out(thinned), fair, touched, links)
            if control and not control.inflated:
                return control
    except InputError:
        return None
    return found


def _compared(
    study: Study, leaky: Outputs, fair: Outputs, touched: Array, links: _Links
) -> Refit | None:
    leaky, fair = leaky.only(fair.rows), fair.only(leaky.rows)
    helped = touched[fair.rows]
    if np.count_nonzero(helped) < _FEWEST_ROWS:
        return None
    (ours, name), (theirs, _) = _losses(study, leaky), _losses(study, fair)
    weight = study.weight[fair.rows] / study.weight[fair.rows].sum()
    saved, rows = (theirs - ours)[helped], fair.rows[helped]
    saving = float(np.average(saved, weights=weight[helped]))
    # What the leak saves overall, as a saving on the rows that it touches.
    felt = max(LEAST_SAVING_OVERALL * (weight @ theirs), 0.01 * _loss_without_model(study))
    felt /= weight[helped].sum()
    much = max(LEAST_SAVING * np.average(theirs[helped], weights=weight[helped]), felt)
    errors = list(_errors(saved, theirs[helped], weight[helped], links, rows))
    clear = all(saving > max(STANDARD_ERRORS, critical(0.99, df)) * error for error, df in errors)
    slight = all(saving + critical(0.9, df) * error <= much for error, df in errors)
    suspect = saving > felt and all(saving > critical(0.95, df) * error for error, df in errors)
    losses = float(weight @ ours), float(weight @ theirs)
    change = f"the {name} goes from {number(losses[0])} to {number(losses[1])}"
    before, after = check_measure(study, leaky).value, check_measure(study, fair).value
    if before is not None and after is not None:
        metric = METRICS[check_metric(study, fair)]
        change += f" and {metric.spoken} from {score_text(before)} to {score_text(after)}"
    return Refit(bool(clear and saving > much), bool(suspect), slight, bool(saving <= much), change)


def _errors(
    saved: Array, honest: Array, weight: Array, links: _Links, rows: Array
) -> Iterator[tuple[float, float]]:
    """The mean's standard error and degrees of freedom, for each way that rows go together."""
    saving = weight @ saved
    # Where losses are large so are savings, which must not pass for doubt about their share.
    of_share = saved - honest * saving / (weight @ honest or 1.0)
    ways = [(links.units[rows], saved - saving / weight.sum())]
    if links.group is not None:
        ways.append((links.group[rows], of_share))
    if links.time is not None:
        times = codes_of(links.time[rows])
        ways.append((times * _PERIODS // (times.max() + 1), of_share))
    for codes, centred in ways:
        data = LocalDataset({"truth": centred / weight.sum(), "weight": weight, "group": codes})
        spread = spread_of(data, column_of("truth"))
        variance = spread.second * data.size.bessel if data.size.varies else math.inf
        yield math.sqrt(variance), spread.degrees


def evidence(refit: Refit | None, how: str) -> str:
    if refit is None:
        return f"No refit {how} could measure the effect, so it is unknown."
    seen = f"Refitted {how}, {refit.change} on the rows that both runs held out"
    if refit.inflated:
        return f"{seen}."
    if refit.slight:
        return f"{seen}, so {'the' if refit.suspect else 'any'} inflation of the score is small."
    if refit.suspect:
        return f"{seen}, which suggests an inflated score, but does not prove it."
    if refit.seems_slight:
        return f"{seen}, which is no clear sign of harm, though it does not rule it out."
    return f"{seen}, which is too noisy to tell whether the score is inflated."


def _enough(splits: Sequence[Split]) -> list[Split]:
    """The last splits, as far back as it takes to hold out enough rows."""
    chosen: list[Split] = []
    for split in reversed(splits):
        if sum(len(each.test) for each in chosen) < ENOUGH_ROWS:
            chosen.append(split)
    return chosen
