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
from howgood.errors import InputError
from howgood.inputs import fold, value_of
from howgood.threads import thread_count
from howgood.validation.features import rows_of
from howgood.validation.fit.models import Learner, explained
from howgood.validation.fit.outputs import Outputs, check_measure, pooled
from howgood.validation.fit.parts import has_pairwise_margins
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


@dataclass(frozen=True)
class Fitter:
    study: Study
    learner: Learner
    seed: int = 0
    progress: bool = False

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

    def _one(self, split: Split, on_training: bool, fit: bool) -> Fit:
        doing, seen = "fit", split.train
        try:
            estimator, weighted = self._fitted(seen) if fit else (self.learner.estimator, False)
            doing = "predict"
            if len(seen) > MOST_TRAINING_ROWS_SCORED:
                rng = np.random.default_rng(self.seed)
                seen = rng.choice(seen, MOST_TRAINING_ROWS_SCORED, replace=False)
            train = self._outputs(estimator, seen) if on_training and len(seen) else None
            return Fit(self._outputs(estimator, split.test), train, weighted)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # a user's model may raise anything
            raise InputError(
                f"The model {quoted(self.learner.name)} failed to {doing}: {explained(error)}.",
                fix=self._advice(),
            ) from error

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

    def _outputs(self, estimator: Any, rows: Array) -> Outputs:
        features = self._features(rows)
        if not self.study.of_classes:
            amounts = np.asarray(estimator.predict(features), np.float64).reshape(len(rows))
            self._require(np.isfinite(amounts))
            return Outputs(rows, amounts)
        raw, probabilities = class_scores(estimator, features)
        scores = None
        if raw is not None:
            self._require(~np.isnan(raw.max(axis=1)))
            # A class that was not among the training rows gets the lowest possible score.
            scores = np.full((len(rows), len(self.study.labels)), 0.0 if probabilities else -np.inf)
            scores[:, self._codes(estimator.classes_)] = raw
            if self.learner.built_in:
                return Outputs(rows, scores.argmax(axis=1), scores, probabilities)
        labels = np.asarray(estimator.predict(features)).reshape(len(rows))
        return Outputs(rows, self._codes(labels), scores, probabilities)

    def _require(self, usable: Array) -> None:
        if not usable.all():
            raise InputError(
                f"The model {quoted(self.learner.name)} gave NaN or an infinite prediction for "
                f"{np.count_nonzero(~usable):,} of {len(usable):,} rows.",
                fix="Check how it handles gaps and extreme values.",
            )

    def _codes(self, labels: Any) -> Array:
        classes = self.study.setup.classes
        known: dict[Any, int] = {value_of(name): k for k, name in enumerate(classes)}
        spelled = {fold(name): k for k, name in enumerate(classes)}
        different, at = np.unique(np.asarray(labels).astype(str), return_inverse=True)
        codes = [spelled.get(fold(t), known.get(value_of(t), -1)) for t in different.tolist()]
        if -1 in codes:
            raise InputError(
                f"The model {quoted(self.learner.name)} has the class "
                f"{quoted(str(different[codes.index(-1)]))}, but the truth has only "
                f"{listed([quoted(name) for name in classes])}.",
                fix="Write the truth with the model's labels, or name a --train table.",
            )
        found: Array = np.array(codes)[at]
        return found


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


def class_scores(estimator: Any, features: Any) -> tuple[Array | None, bool]:
    """A column for each of `classes_`, if the model has scores, and whether as probabilities."""
    if hasattr(estimator, "classes_") and hasattr(estimator, "predict_proba"):
        # A sum of shares can pass 1 by a rounding error, which no probability may.
        scores = np.asarray(estimator.predict_proba(features), np.float64)
        scores = np.where((scores > 1) & (scores < 1 + 1e-9), 1.0, scores)
        return scores, not ((scores < 0) | (scores > 1)).any()
    if hasattr(estimator, "classes_") and hasattr(estimator, "decision_function"):
        scores = np.asarray(estimator.decision_function(features), np.float64)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        by_pairs = len(estimator.classes_) > 2 and has_pairwise_margins(estimator)
        if scores.shape[1] == len(estimator.classes_) and not by_pairs:
            return scores, False
    return None, False
