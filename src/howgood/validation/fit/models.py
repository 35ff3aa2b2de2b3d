"""The built-in pipelines, and finding a user's own model."""

import importlib
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.validation import check_is_fitted

from howgood.errors import InputError, suggest
from howgood.inputs import fitting
from howgood.outputs import Terminated
from howgood.validation.fit.parts import fitted_columns, frozen_parts, is_predictor, later_columns
from howgood.validation.study import Study
from howgood.wording import listed, printable, quoted

BUILT_IN = ("linear", "trees")
FOREST_ROWS = 5_000
"""A forest needs no tuning on small tables. On large ones boosting is many times faster."""


@dataclass(frozen=True)
class Learner:
    name: str
    estimator: Any
    built_in: bool = False
    columns: dict[str, str] | None = None
    """For a fitted model: its features in its own order, each with the name that it knows."""

    def fresh(self, seed: int) -> Any:
        """An unfitted copy. Unseeded steps get the seed, so that a run can be repeated."""
        estimator = clone(self.estimator)
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, seed)) if unseeded else estimator

    @cached_property
    def frozen(self) -> list[Any]:
        """The parts that no fit changes."""
        return frozen_parts(self.estimator)

    @property
    def can_refit(self) -> bool:
        return not any(map(is_predictor, self.frozen))

    @property
    def is_fitted(self) -> bool:
        try:
            check_is_fitted(self.estimator)
        except (NotFittedError, TypeError, AttributeError):
            return False
        return True


def built_in(name: str, study: Study) -> Any:
    for each in study.features:
        if each.kind == "number" and np.isinf(each.values).any():
            raise InputError(
                f"Column {quoted(each.name)} has an infinite value, which {name} cannot use.",
                fix="Correct it, mark it as a gap with --missing, or --ignore the column.",
            )
    texts = [i for i, each in enumerate(study.features) if each.kind == "text"]
    numbers = [i for i, each in enumerate(study.features) if each.kind != "text"]
    linear = name == "linear"
    encoder = OneHotEncoder(
        # As a rare value, every new one would get the coefficient of perhaps a single row.
        handle_unknown="ignore" if linear else "infrequent_if_exist",
        min_frequency=2,
        max_categories=1000 if linear else 100,
        sparse_output=linear,
    )
    filler = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    columns = ColumnTransformer(
        [("numbers", make_pipeline(filler, StandardScaler()), numbers), ("texts", encoder, texts)]
    )
    return make_pipeline(columns, _predictor(study, linear))


def _predictor(study: Study, linear: bool) -> Any:
    if linear:
        return LogisticRegression(max_iter=1000) if study.of_classes else Ridge()
    if study.size > FOREST_ROWS and study.of_classes:
        return ensemble.HistGradientBoostingClassifier(l2_regularization=1.0, early_stopping=False)
    if study.size > FOREST_ROWS:
        return ensemble.HistGradientBoostingRegressor(early_stopping=False)
    if study.of_classes:
        return ensemble.RandomForestClassifier(min_samples_leaf=3)
    share = 1.0 if len(study.features) <= 10 else 0.33
    return ensemble.RandomForestRegressor(min_samples_leaf=3, max_features=share)


def imported(path: str) -> Any:
    """The estimator that `module:name` names. A class or a function is called to get it."""
    module, colon, name = path.partition(":")
    if not (colon and module and name):
        raise InputError(
            f"There is no model {quoted(path)}.",
            fix=f"{suggest(path, BUILT_IN)}Pass --model linear, trees or module:name.",
        )
    # A console script, unlike `python -m`, does not look in the current directory.
    here = os.getcwd()
    sys.path.insert(0, here)
    try:
        importlib.invalidate_caches()
        found: Any = importlib.import_module(module.removesuffix(".py"))
        for part in name.split("."):
            found = getattr(found, part)
        is_maker = isinstance(found, type) or (callable(found) and not hasattr(found, "predict"))
        return found() if is_maker else found
    except Terminated:
        raise
    except (Exception, SystemExit) as error:  # the user's code must not set the exit status
        raise InputError(
            f"The model {quoted(path)} could not be loaded: {explained(error)}.",
            fix="The module must be installed or in the current directory, and the name must be "
            "an estimator, or a class or function that makes one without arguments.",
        ) from error
    finally:
        sys.path.remove(here)


def fitted_on(given: Any) -> list[str] | None:
    """The columns that the fitted models remember between them, if they all do."""
    several = given if isinstance(given, list | tuple) else [given]
    names = [
        fitted_columns(imported(each) if isinstance(each, str) and each not in BUILT_IN else each)
        for each in (given.values() if isinstance(given, Mapping) else several)
    ]
    return [*dict.fromkeys(n for each in names for n in each or ())] if all(names) else None


def explained(error: BaseException) -> str:
    first = str(error).strip().split("\n")[0][:300].rstrip(".")
    return printable(f"{type(error).__name__}: {first}" if first else type(error).__name__)


def learners(given: Any, study: Study, *, fitted: bool) -> list[Learner]:
    """One model, a list of them, or a mapping from names to them."""
    if isinstance(given, Mapping):
        named = [(str(name), model) for name, model in given.items()]
    else:
        models = given if isinstance(given, list | tuple) else [given]
        names = [model if isinstance(model, str) else _name_of(model) for model in models]
        named = [
            (f"{name} {names[: i + 1].count(name)}" if names.count(name) > 1 else name, model)
            for i, (name, model) in enumerate(zip(names, models, strict=True))
        ]
    if not named:
        raise InputError("No model was given.", fix="Pass at least one.")
    found = [_learner(name, model, study) for name, model in named]
    return [_as_fitted(each, study) if fitted else _refittable(each) for each in found]


def _refittable(learner: Learner) -> Learner:
    if not learner.can_refit:
        raise InputError(
            f"The model {quoted(learner.name)} is frozen, or holds a predictor that is. No fold "
            "would refit it, so the held-out rows could be rows that it was trained on.",
            fix="Pass --fitted to test it as it is on new rows, or unfreeze it to cross-validate.",
        )
    return learner


def _as_fitted(learner: Learner, study: Study) -> Learner:
    if learner.built_in:
        raise InputError(
            f"The model {quoted(learner.name)} is built in, so it is not fitted yet.",
            fix="Leave out --fitted, or name your fitted model with --model module:name.",
        )
    header = [each.name for each in study.features]
    same = (names for names in later_columns(learner.estimator) if {*names} == {*header})
    remembered = fitted_columns(learner.estimator) or next(same, [])
    found = {name: fitting(header, name) for name in remembered}
    if not any(found.values()):
        return learner
    if lacking := [quoted(name) for name, fits in found.items() if not fits]:
        raise InputError(
            f"The model {quoted(learner.name)} was fitted on {listed(lacking)} too, which the "
            "features lack.",
            fix="Check the table, --features and --ignore.",
        )
    return replace(learner, columns={fits[0]: name for name, fits in found.items()})


def _name_of(model: Any) -> str:
    return type(model.steps[-1][1] if hasattr(model, "steps") else model).__name__


def _learner(name: str, model: Any, study: Study) -> Learner:
    if isinstance(model, str) and model in BUILT_IN:
        return Learner(name, built_in(model, study), built_in=True)
    estimator = imported(model) if isinstance(model, str) else model
    # A stack gains its predict method only once it is fitted.
    if isinstance(estimator, type) or not (
        hasattr(estimator, "predict") or is_predictor(estimator)
    ):
        raise InputError(
            f"The model {quoted(name)} is not an estimator with a predict method.",
            fix="Pass a scikit-learn estimator or pipeline, such as LogisticRegression().",
        )
    wrong_kind = is_regressor if study.of_classes else is_classifier
    if hasattr(estimator, "__sklearn_tags__") and wrong_kind(estimator):
        kind = "regressor" if study.of_classes else "classifier"
        raise InputError(
            f"The model {quoted(name)} is a {kind}, but column {quoted(study.named('truth'))} was "
            f"read as a {study.setup.task} task.",
            fix="Use a model of the other kind, or set --task.",
        )
    return Learner(name, estimator)
