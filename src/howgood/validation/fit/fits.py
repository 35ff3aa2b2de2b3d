"""Fit a model on several splits at once, and collect what it says."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from howgood.data.blocks import Array
from howgood.threads import thread_count
from howgood.validation.features import rows_of
from howgood.validation.fit.models import Learner
from howgood.validation.fit.outputs import Outputs, check_measure, pooled
from howgood.validation.fit.predicting import Asker
from howgood.validation.fit.routing import fit_with
from howgood.validation.native import columns_from
from howgood.validation.splits.folds import Scheme, Split
from howgood.validation.study import Study
from howgood.wording import listed, quoted

MOST_TRAINING_ROWS_SCORED = 20_000


class Fit(NamedTuple):
    test: Outputs
    train: Outputs | None
    weighted: bool
    """Whether weights reached the model as it was fitted."""
    estimator: Any = None


@dataclass(frozen=True)
class Fitter:
    study: Study
    learner: Learner
    seed: int = 0
    progress: bool = False
    keeps: bool = False
    """Whether each fit comes with its estimator, which may be large."""

    def run(
        self, splits: Sequence[Split], doing: str, *, on_training: bool = False, fit: bool = True
    ) -> list[Fit]:
        """Fit a fresh copy for each split; or, without `fit`, use the model as it is."""
        # The copies share any frozen step, and scikit-learn keeps state on it while it fits.
        alone = fit and self.learner.frozen
        jobs, pools = 1 if alone else min(thread_count(), len(splits)), ThreadpoolController()

        def one(split: Split) -> Fit:
            # OpenMP's limit is per thread. Without it each fit would start a thread for each core.
            with pools.limit(limits=max(thread_count() // jobs, 1), user_api="openmp"):
                return self._one(split, on_training, fit)

        # Threads need no pickling or start-up, and scikit-learn's inner loops release the GIL.
        work = Parallel(n_jobs=jobs, prefer="threads", return_as="generator")
        with pools.limit(limits=1 if jobs > 1 else None, user_api="blas"):
            fits = work(delayed(one)(split) for split in splits)
            return list(self._tracked(fits, doing, len(splits)))

    def _tracked(self, fits: Iterable[Fit], doing: str, total: int) -> Iterable[Fit]:
        if not (self.progress and sys.stderr is not None and sys.stderr.isatty()):
            return fits
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import track

        label = escape(f"{quoted(self.learner.name)}: {doing}")
        return track(fits, label, total, console=Console(stderr=True), transient=True)

    @cached_property
    def asker(self) -> Asker:
        learner = self.learner
        return Asker(learner.name, learner.built_in, self.study.setup.classes, self._advice())

    def on_all_rows(self) -> Any:
        with self.asker.trying("fit"):
            return self._fitted(np.arange(self.study.size))[0]

    def _one(self, split: Split, on_training: bool, fit: bool) -> Fit:
        seen, asker = split.train, self.asker
        with asker.trying("fit"):
            estimator, weighted = self._fitted(seen) if fit else (self.learner.estimator, False)
        if len(seen) > MOST_TRAINING_ROWS_SCORED:
            rng = np.random.default_rng(self.seed)
            seen = rng.choice(seen, MOST_TRAINING_ROWS_SCORED, replace=False)

        def outputs(rows: Array) -> Outputs:
            with asker.trying("predict"):
                return asker.of(estimator, self._features(rows), rows)

        train = outputs(seen) if on_training and len(seen) else None
        return Fit(outputs(split.test), train, weighted, estimator if self.keeps else None)

    def _advice(self) -> str:
        features = self.study.features
        awkward = [
            f"{quoted(each.name)} ({'gaps' if each.kind == 'number' else each.kind})"
            for each in features
            if each.kind != "number" or np.isnan(each.values).any()
        ]
        if self.learner.built_in or not awkward:
            names = [quoted(each.name) for each in features]
            return f"Check the model, and its features: {listed(names)}."
        return (
            f"Check that it can take {listed(awkward)}. Encode or fill such columns in a pipeline, "
            "leave them out with --ignore, or use --model linear or trees."
        )

    def _features(self, rows: Array) -> Any:
        found = rows_of(self.study.frame if self.learner.built_in else self.study.native, rows)
        own = self.learner.columns
        return columns_from(found, own) if own else found

    def _fitted(self, rows: Array) -> tuple[Any, bool]:
        study = self.study
        truth = study.labels[study.truth[rows]] if study.of_classes else study.truth[rows]
        given = {} if study.structure.group is None else {"groups": study.structure.group[rows]}
        if "weight" in study.rows:
            # A mean of 1, so that rescaling the weights does not change the regularisation.
            given["sample_weight"] = study.weight[rows] / study.weight[rows].mean()
        return fit_with(lambda: self.learner.fresh(self.seed), self._features(rows), truth, given)


@dataclass
class Run:
    """One model's fits, one for each split of the scheme."""

    fitter: Fitter
    scheme: Scheme
    fits: list[Fit]
    thresholds: Sequence[float | None] = ()

    @property
    def study(self) -> Study:
        return self.fitter.study

    @property
    def tested(self) -> list[Outputs]:
        return [fit.test for fit in self.fits]

    @cached_property
    def held_out(self) -> Outputs:
        return pooled(self.tested)

    @cached_property
    def in_training(self) -> float | None:
        """The checks' metric on the rows that each model was fitted to, averaged over the fits."""
        values = [check_measure(self.study, fit.train).value for fit in self.fits if fit.train]
        known = [value for value in values if value is not None]
        return float(np.mean(known)) if known else None
