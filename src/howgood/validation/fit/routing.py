"""Send weights and groups to whichever parts of a model take them, by scikit-learn's routing."""

from collections.abc import Callable
from contextlib import suppress
from inspect import signature
from typing import Any

from sklearn import config_context
from sklearn.base import is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from howgood.validation.fit.parts import frozen_parts, is_predictor, parts_of

WEIGHT = "sample_weight"


def fit_with(
    fresh: Callable[[], Any], features: Any, truth: Any, given: dict[str, Any]
) -> tuple[Any, bool]:
    """A fitted copy, and whether weights reached it. `given` may hold weights and `groups`."""
    estimator = fresh()
    if not (names := _wanted(estimator, set(given))):
        estimator.fit(features, truth)
        return estimator, False
    # Some estimators do not route (AdaBoost) or fail when they do (TargetEncoder). Any fault of
    # the model's own comes up again below.
    with suppress(Exception), config_context(enable_metadata_routing=True):
        if taken := _routed(estimator, names):
            estimator.fit(features, truth, **{name: given[name] for name in taken})
            return estimator, WEIGHT in taken
    estimator = fresh()
    keyword = _unrouted(estimator) if WEIGHT in names else None
    keywords = {keyword: given[WEIGHT]} if keyword else {}
    if "groups" in names and _splits_by_group(getattr(estimator, "cv", None)):
        keywords["groups"] = given["groups"]
    with config_context(enable_metadata_routing=False):
        estimator.fit(features, truth, **keywords)
    return estimator, keyword is not None


def weightless_parts(thing: Any) -> list[Any]:
    """The innermost predictors that take no weights."""
    leaves = [part for part in parts_of(thing) if len([*parts_of(part)]) == 1]
    return [part for part in leaves if is_predictor(part) and not _unrouted(part)]


def _wanted(estimator: Any, names: set[str]) -> set[str]:
    parts = [*parts_of(estimator)]
    # A search would pass weights to every candidate, and drop those that then fail.
    grids = [getattr(part, n, ()) for part in parts for n in ("param_grid", "param_distributions")]
    by_group = any(_splits_by_group(getattr(part, "cv", None)) for part in parts)
    usable = {WEIGHT: not weightless_parts(grids), "groups": by_group}
    return {name for name in names if usable[name]}


def _routed(estimator: Any, names: set[str]) -> set[str]:
    """The names that routing would deliver, unless it would lose weights that a keyword carries."""
    if WEIGHT in names:
        _request_weights(estimator)
    routing = get_routing_for_object(estimator)
    taken = set(routing.consumes("fit", names) if isinstance(routing, MetadataRouter) else ())
    taken |= names & {"groups"}  # `consumes` overlooks a splitter inside a pipeline's transformer
    return set() if WEIGHT in names - taken and _unrouted(estimator) else taken


def _splits_by_group(splitter: Any) -> bool:
    return bool(get_routing_for_object(splitter).consumes("split", ["groups"]))


def _takes_weights(part: Any) -> bool:
    return hasattr(part, "fit") and bool(has_fit_parameter(part, WEIGHT))


def _request_weights(estimator: Any) -> None:
    """Predictors and scorers ask for weights, and transformers do not, unless the user has said."""
    users_own = {id(part) for part in frozen_parts(estimator)}
    for part in parts_of(estimator):
        # A pipeline passes on what its steps ask for.
        if isinstance(part, Pipeline) or id(part) in users_own:
            continue
        own = get_routing_for_object(part)
        for method in ("fit", "score"):
            said = getattr(getattr(own, method, None), "requests", {}).get(WEIGHT)
            setter = getattr(part, f"set_{method}_request", None)
            if said is None and setter and WEIGHT in signature(setter).parameters:
                setter(sample_weight=is_predictor(part))
        scoring = part.get_params(deep=False).get("scoring")
        # By default these two make a scorer of their own, which has not asked.
        if scoring in (None, "warn") and isinstance(part, RFECV | LogisticRegressionCV):
            scoring = "accuracy" if is_classifier(part) else "r2"
        if scoring and hasattr(part, "cv"):
            part.set_params(scoring=_weighted(scoring))


def _weighted(scoring: Any) -> Any:
    if isinstance(scoring, list | tuple | set):
        scoring = {name: name for name in scoring}
    if isinstance(scoring, dict):
        return {name: _weighted(each) for name, each in scoring.items()}
    scorer = get_scorer(scoring) if isinstance(scoring, str) else scoring
    if hasattr(scorer, "set_score_request"):
        requests = scorer.get_metadata_routing().score.requests
        if WEIGHT in requests and requests[WEIGHT] is None:
            return scorer.set_score_request(sample_weight=True)
    return scorer


def _unrouted(estimator: Any) -> str | None:
    """The keyword by which `fit` takes weights when nothing is routed."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        inner = _unrouted(last)
        return inner and f"{name}__{inner}"
    if _takes_weights(estimator):
        return WEIGHT
    if hasattr(estimator, "refit") and hasattr(estimator, "estimator"):  # a search
        return _unrouted(estimator.estimator)
    if isinstance(estimator, TransformedTargetRegressor):
        return WEIGHT if estimator.regressor is None else _unrouted(estimator.regressor)
    members = [member for _, member in getattr(estimator, "estimators", ())]
    return WEIGHT if members and all(map(_takes_weights, members)) else None
