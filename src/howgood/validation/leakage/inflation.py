"""Show whether a leak inflates the score, by refitting on folds that do not have it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from howgood.data.blocks import Array
from howgood.errors import InputError
from howgood.validation.fit.fits import Fitter
from howgood.validation.fit.outputs import Outputs, check_metric, check_value, pooled
from howgood.validation.leakage.checks import Refit
from howgood.validation.splits.folds import Split, can_teach
from howgood.validation.study import Study

LEAST_SAVING = 0.1
"""The share of the honest loss, on the rows that it touches, that a leak must take off."""
LEAST_SAVING_OVERALL = 0.02
STANDARD_ERRORS = 3.0
ENOUGH_ROWS = 5_000
_FEWEST_ROWS = 10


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


@dataclass(frozen=True)
class Trial:
    """One model, the splits that it was tested on, and what it said about the held-out rows."""

    fitter: Fitter
    splits: Sequence[Split]
    held_out: Outputs

    def refit(self, honest: Sequence[Split], touched: Array, units: Array) -> Refit | None:
        """Compare with honest splits on the same rows. None if the model cannot be refitted.

        `touched` marks the rows that the leak could help; `units` are those that go together.
        """
        study = self.fitter.study
        usable = _enough([split for split in honest if can_teach(study, split)])
        if not usable or not self.fitter.learner.can_refit:
            return None
        try:
            fair = self._refitted(usable)
            found = self._compared(self.held_out, fair, touched, units)
            size = np.mean([len(split.train) for split in usable])
            if found and found.inflated and size < 0.9 * len(self.splits[0].train):
                # The honest fits had fewer rows, which alone would make them worse.
                rng = np.random.default_rng(self.fitter.seed)
                thinned = [
                    Split(train[rng.permutation(len(train)) < size], test)
                    for train, test in _enough(self.splits[:10])
                ]
                thinned = [split for split in thinned if can_teach(study, split)]
                control = thinned and self._compared(self._refitted(thinned), fair, touched, units)
                if control and not control.inflated:
                    return control
        except InputError:
            return None
        return found

    def _refitted(self, splits: Sequence[Split]) -> Outputs:
        return pooled([fit.test for fit in self.fitter.run(splits, "looking for leaks")])

    def _compared(
        self, leaky: Outputs, fair: Outputs, touched: Array, units: Array
    ) -> Refit | None:
        study = self.fitter.study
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
        return Refit(
            inflated=bool(inflated),
            loss=name,
            losses=(float(weight @ ours), float(weight @ theirs)),
            metric=check_metric(study, fair),
            values=(check_value(study, leaky), check_value(study, fair)),
        )


def _enough(splits: Sequence[Split]) -> list[Split]:
    """The last splits, as far back as it takes to hold out enough rows."""
    chosen: list[Split] = []
    for split in reversed(splits):
        if sum(len(each.test) for each in chosen) < ENOUGH_ROWS:
            chosen.append(split)
    return chosen
