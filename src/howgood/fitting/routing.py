"""Send weights and groups to whichever parts of a model take them, by scikit-learn's routing."""

from inspect import signature
from typing import Any

from sklearn import config_context
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from howgood.fitting.parts import is_predictor, parts_of

WEIGHT = "sample_weight"


def fit_with(estimator: Any, features: Any, truth: Any, given: dict[str, Any]) -> None:
    """Fit a fresh copy. `given` may hold `sample_weight` and `groups`."""
    keywords, routed = _keywords(estimator, set(given)) if given else ({}, False)
    with config_context(enable_metadata_routing=routed):
        estimator.fit(features, truth, **{key: given[name] for name, key in keywords.items()})


def unweighted_parts(estimator: Any) -> list[Any] | None:
    """The predictors in a fresh copy that take no weights; None if weights reach nothing at all."""
    if WEIGHT not in _keywords(estimator, {WEIGHT})[0]:
        return None
    leaves = [part for part in parts_of(estimator) if len([*parts_of(part)]) == 1]
    return [part for part in leaves if is_predictor(part) and not _takes_weights(part)]


def _keywords(estimator: Any, names: set[str]) -> tuple[dict[str, str], bool]:
    """The keyword by which `fit` takes each name that it does take, and whether that is routed."""
    with config_context(enable_metadata_routing=True):
        try:
            if WEIGHT in names:
                _request_weights(estimator)
            routing = get_routing_for_object(estimator)
            taken = routing.consumes("fit", names) if isinstance(routing, MetadataRouter) else ()
        except NotImplementedError:  # AdaBoost does not route, and nor does what holds it
            taken = ()
    if taken and (WEIGHT not in names or WEIGHT in taken or not _unrouted(estimator)):
        return {name: name for name in taken}, True
    keywords = {WEIGHT: keyword} if WEIGHT in names and (keyword := _unrouted(estimator)) else {}
    if "groups" in names and "Group" in type(getattr(estimator, "cv", None)).__name__:
        keywords["groups"] = "groups"
    return keywords, False


def _takes_weights(part: Any) -> bool:
    return hasattr(part, "fit") and bool(has_fit_parameter(part, WEIGHT))


def _request_weights(estimator: Any) -> None:
    """Predictors and scorers ask for weights, and transformers do not, unless the user has said."""
    for part in parts_of(estimator):
        own = get_routing_for_object(part)
        for method in ("fit", "score"):
            requests = getattr(own, method, None)
            undecided = requests is None or requests.requests.get(WEIGHT) is None
            setter = getattr(part, f"set_{method}_request", None)
            if undecided and setter and _has_weights(getattr(type(part), method, None)):
                setter(sample_weight=is_predictor(part))
        if (scoring := part.get_params(deep=False).get("scoring")) and hasattr(part, "cv"):
            part.set_params(scoring=_weighted(scoring))


def _has_weights(method: Any) -> bool:
    return callable(method) and WEIGHT in signature(method).parameters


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
    members = [member for _, member in getattr(estimator, "estimators", ())]
    return WEIGHT if members and all(map(_takes_weights, members)) else None
