"""Show whether a leak inflates the score, by refitting on folds that do not have it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array
from howgood.engine.catalog import METRICS
from howgood.errors import InputError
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


class Refit(NamedTuple):
    """The same held-out rows with a leak, then without it."""

    inflated: bool
    change: str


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


def refit_on(run: Run, honest: Sequence[Split], touched: Array, units: Array) -> Refit | None:
    """Compare a run with honest splits on the same rows. None if the model cannot be refitted.

    `touched` marks the rows that the leak could help; `units` are those that go together.
    """
    study, splits = run.study, run.scheme.splits

    def held_out(folds: Sequence[Split]) -> Outputs:
        return pooled([fit.test for fit in run.fitter.run(folds, "looking for leaks")])

    usable = _enough([split for split in honest if can_teach(study, split)])
    if not usable or not run.fitter.learner.can_refit:
        return None
    try:
        fair = held_out(usable)
        found = _compared(study, run.held_out, fair, touched, units)
        size = np.mean([len(split.train) for split in usable])
        if found and found.inflated and size < 0.9 * len(splits[0].train):
            # The honest fits had fewer rows, which alone would make them worse.
            rng = np.random.default_rng(run.fitter.seed)
            thinned = [
                Split(train[rng.permutation(len(train)) < size], test)
                for train, test in _enough(splits[:10])
            ]
            thinned = [split for split in thinned if can_teach(study, split)]
            control = thinned and _compared(study, held_out(thinned), fair, touched, units)
            if control and not control.inflated:
                return control
    except InputError:
        return None
    return found


def _compared(
    study: Study, leaky: Outputs, fair: Outputs, touched: Array, units: Array
) -> Refit | None:
    leaky, fair = leaky.only(fair.rows), fair.only(leaky.rows)
    helped = touched[fair.rows]
    if np.count_nonzero(helped) < _FEWEST_ROWS:
        return None
    (ours, name), (theirs, _) = _losses(study, leaky), _losses(study, fair)
    weight = study.weight[fair.rows] / study.weight[fair.rows].sum()
    saved, share = (theirs - ours)[helped], weight[helped] / weight[helped].sum()
    saving = float(share @ saved)
    by_unit = np.bincount(units[fair.rows][helped], share * (saved - saving))
    overall = float(weight @ (theirs - ours))
    inflated = (
        saving > STANDARD_ERRORS * np.sqrt(by_unit @ by_unit)
        and saving > LEAST_SAVING * (share @ theirs[helped])
        and overall > LEAST_SAVING_OVERALL * (weight @ theirs)
        and overall > 0.01 * _loss_without_model(study)
    )
    losses = float(weight @ ours), float(weight @ theirs)
    change = f"the {name} goes from {number(losses[0])} to {number(losses[1])}"
    before, after = check_measure(study, leaky).value, check_measure(study, fair).value
    if before is not None and after is not None:
        metric = METRICS[check_metric(study, fair)]
        change += f" and {metric.spoken} from {score_text(before)} to {score_text(after)}"
    return Refit(bool(inflated), change)


def evidence(refit: Refit | None, how: str) -> str:
    if refit is None:
        return f"The model could not be refitted {how}, so the effect is unknown."
    doubt = ", which is no clear sign of an inflated score" * (not refit.inflated)
    return f"Refitted {how}, {refit.change} on the rows that both runs held out{doubt}."


def _enough(splits: Sequence[Split]) -> list[Split]:
    """The last splits, as far back as it takes to hold out enough rows."""
    chosen: list[Split] = []
    for split in reversed(splits):
        if sum(len(each.test) for each in chosen) < ENOUGH_ROWS:
            chosen.append(split)
    return chosen
