"""A validated model, fitted once more on all the rows, and new rows read as those were."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from howgood.data.blocks import Array, Block
from howgood.data.rows import BY_FOLD, ReadOptions
from howgood.errors import InputError
from howgood.inputs import Table, fitting, fold, is_id_name
from howgood.validation.features import Feature, as_texts
from howgood.validation.fit.fits import Run
from howgood.validation.fit.predicting import Asker
from howgood.validation.native import native_features, table_of
from howgood.validation.study import Study
from howgood.wording import listed, quoted

_MOST_FOLDS = 10


@dataclass(frozen=True)
class FeatureReader:
    """Each column keeps the kind that it had in training, whatever the new values look like."""

    kinds: dict[str, str]
    spellings: dict[str, dict[str, str]]
    """For each column of text, the spelling that the model knows, by folded text."""
    reading: ReadOptions

    @staticmethod
    def of(study: Study) -> "FeatureReader":
        spellings = {
            each.name: {fold(x): x for x in pd.unique(study.frame[each.name].dropna())}
            for each in study.features
            if each.kind == "text" and not is_id_name(each.name)
        }
        return FeatureReader(
            {x.name: x.kind for x in study.features}, spellings, study.setup.reading
        )

    def refuse_lacking(self, header: list[str]) -> None:
        if lacking := [quoted(name) for name in self.kinds if not fitting(header, name)]:
            raise InputError(
                f"The new rows lack {listed(lacking)}, which the model learns from.",
                fix="Add that to them or, if it is not known in time, leave it out with --ignore.",
            )

    def named(self, table: Table) -> Table:
        """The features alone, under the names that they had in training."""
        self.refuse_lacking(table.data.column_names)
        own = {table.find(name): name for name in self.kinds}
        data = table.data.select([*own]).rename_columns([*own.values()])
        return replace(table, data=data, typed=frozenset(own[x] for x in table.typed & own.keys()))

    def features(self, table: Table) -> list[Feature]:
        def read(name: str, kind: str) -> Feature:
            if kind == "text":
                return as_texts(table, name)
            if kind == "number":
                return Feature.of_numbers(name, table.numbers(name))
            values, dates = table.times(name, allow_missing=True)
            if not (dates or np.isnan(values).all()):
                raise InputError(
                    f"Column {quoted(name)} held dates in training, but now holds plain numbers.",
                    fix="Write it as the training table does.",
                )
            return Feature.of_numbers(name, values, dates=True)

        return [read(name, kind) for name, kind in self.kinds.items()]

    def frame(self, features: list[Feature]) -> Any:
        """As the built-in models take them."""

        def values(each: Feature) -> Array:
            if (known := self.spellings.get(each.name)) is None:
                return each.values
            _, first, codes = np.unique(each.codes, return_index=True, return_inverse=True)
            texts = [known.get(fold(x), x) if x == x else x for x in each.values[first]]
            return np.array(texts, object)[codes]

        return pd.DataFrame({x.name: pd.Series(values(x), dtype=x.values.dtype) for x in features})

    def __call__(self, data: Any) -> Any:
        return self.frame(
            self.features(
                self.named(table_of(data, self.reading, [x for x in self.kinds if "." in x]))
            )
        )


@dataclass(frozen=True)
class Scorer:
    """All that it takes to score new rows. It holds none, so it can be sent to a worker."""

    asker: Asker
    estimators: dict[str, Any]
    """By the key of their scores."""
    reader: FeatureReader

    def __call__(self, table: Table, given: Any = None) -> Block:
        """The positive class's scores. `given` is the table as the user passed it, if in memory."""
        table, at = self.reader.named(table), np.arange(table.data.num_rows)
        features = self.reader.features(table)
        if self.asker.built_in:
            rows = self.reader.frame(features)
        else:
            rows = native_features([given], table, features, at)

        def by(estimator: Any) -> Array:
            with self.asker.trying("predict"):
                scores = self.asker.of(estimator, rows, at).scores
            if scores is None:
                raise InputError(
                    f"The model {quoted(self.asker.name)} gives no scores to rank rows by.",
                    fix="Use one with predict_proba or decision_function.",
                )
            return np.ascontiguousarray(scores[:, 1])

        return {key: by(estimator) for key, estimator in self.estimators.items()}


class Refit:
    """Nothing is fitted until it is asked for."""

    def __init__(self, run: Run, *, fit: bool) -> None:
        fitter, learner = run.fitter, run.fitter.learner
        # A copy now, as the user may change the estimator before then.
        own = replace(learner, estimator=learner.fresh(fitter.seed)) if fit else learner
        self._fitter, self._fit = replace(fitter, learner=own), fit
        self._of_folds = [each.estimator for each in run.fits[:_MOST_FOLDS]]

    @cached_property
    def _estimator(self) -> Any:
        return self._fitter.on_all_rows() if self._fit else self._fitter.learner.estimator

    @cached_property
    def model(self) -> Any:
        """A built-in model gains a first step that reads tables as `validate` did."""
        if not self._fitter.learner.built_in:
            return self._estimator
        reader = FunctionTransformer(FeatureReader.of(self._fitter.study))
        return Pipeline([("read", reader), *self._estimator.steps])

    def scorer(self) -> Scorer:
        """The folds' models, if they were kept, show drift: a refitted tree has other scores."""
        of_folds = {f"{BY_FOLD}{i}": x for i, x in enumerate(self._of_folds) if x is not None}
        reader = FeatureReader.of(self._fitter.study)
        return Scorer(self._fitter.asker, {"score": self._estimator, **of_folds}, reader)
