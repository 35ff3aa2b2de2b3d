"""What stands inside a wrapped model: a pipeline, a search, a vote or a stack."""

from collections.abc import Iterator
from typing import Any

from sklearn.base import clone, is_classifier, is_regressor

_COLUMN_NAMES = ("feature_names_in_", "feature_name_", "feature_names_")
"""As scikit-learn, LightGBM and CatBoost keep them."""


def parts_of(thing: Any) -> Iterator[Any]:
    """A model and every estimator among its parameters, those that a search will try included."""
    if isinstance(thing, dict | list | tuple):
        for item in thing.values() if isinstance(thing, dict) else thing:
            yield from parts_of(item)
    elif hasattr(thing, "get_params") and not isinstance(thing, type):
        yield thing
        yield from parts_of(thing.get_params(deep=False))


def is_predictor(part: Any) -> bool:
    if hasattr(part, "__sklearn_tags__"):
        return bool(is_classifier(part) or is_regressor(part))
    return hasattr(part, "predict")


def frozen_parts(estimator: Any) -> list[Any]:
    """The parts that a fresh copy would share with the original, and so never refit."""
    own = [part for part in parts_of(estimator) if hasattr(part, "__sklearn_clone__")]
    try:
        copied = {id(part) for part in parts_of(clone(estimator))}
    except Exception:  # fitting meets the same fault, and names it
        return []
    return [part for part in own if id(part) in copied]


def has_pairwise_margins(estimator: Any) -> bool:
    """Whether `decision_function` has a column for each pair of classes: with three, also three."""
    if hasattr(estimator, "steps"):
        return has_pairwise_margins(estimator.steps[-1][1])
    for name in ("best_estimator_", "final_estimator_", "estimator_"):
        if hasattr(estimator, name):
            return has_pairwise_margins(getattr(estimator, name))
    return getattr(estimator, "decision_function_shape", None) == "ovo"


def later_columns(estimator: Any) -> Iterator[list[str]]:
    """The columns that a pipeline's steps remember, where its first step may remember none."""
    for _, step in getattr(getattr(estimator, "best_estimator_", estimator), "steps", ()):
        yield from filter(None, [fitted_columns(step)])
        yield from later_columns(step)


def fitted_columns(estimator: Any) -> list[str] | None:
    """The columns that a fitted model remembers, in its own order."""
    found = (getattr(estimator, name, None) for name in _COLUMN_NAMES)
    names = next(([*map(str, each)] for each in found if each is not None), None)
    # Fitted on a bare matrix, LightGBM and CatBoost make up names.
    made_up = names and all(name in (f"Column_{i}", str(i)) for i, name in enumerate(names))
    return None if made_up else names
