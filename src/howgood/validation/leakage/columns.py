"""Tell which columns may name groups of rows, and which may put them in time order."""

import re
from collections.abc import Iterator

import numpy as np

from howgood.data.blocks import Array
from howgood.inputs import is_id_name
from howgood.validation.features import Feature, codes_of
from howgood.validation.study import Study

_LEAST_NAMED, _LEAST_UNNAMED = 10, 20
_FEW_ROWS, _MANY_VALUES = 5, 60
_CALENDAR = re.compile(r"(.*[\W_])?(date|datetime|timestamp)([\W_].*)?|year", re.IGNORECASE)
_PLACE = re.compile(r"zip|post_?(al)?_?code|city|town|county|neighbou?rhood", re.IGNORECASE)
"""Places have many values too, but new rows come from the same ones."""
_CLOCK = re.compile(r"t|ts|time|day|week|month|quarter|period|step|epoch", re.IGNORECASE)


def _scattered(study: Study, feature: Feature) -> bool:
    """Whether the truth goes with each whole number as with a name: neighbours tell nothing."""
    sizes = np.bincount(feature.codes)
    truth = study.truth
    values = truth == np.bincount(truth).argmax() if study.of_classes else truth.argsort().argsort()
    centred = values - values.mean()
    # Each value's mean truth in standard errors: about 1 in size if the value says nothing.
    scores = np.bincount(feature.codes, centred) / np.sqrt(sizes) / (centred.std() or 1.0)
    spread, steps = float(np.mean(scores**2)), float(np.mean(np.diff(scores) ** 2)) / 2
    return steps > 0.6 * spread and steps > 1 + 4 * np.sqrt(2 / len(sizes))


def id_like(study: Study) -> Iterator[tuple[Feature, bool]]:
    """Columns that may name what the rows belong to, and whether their names say so."""
    named_id = study.setup.source.columns.get("id")
    for each in (*study.others, *study.features):
        if each.kind == "date" or not _LEAST_NAMED <= each.distinct < study.size:
            continue
        # No one patient or customer has a large share of the rows, as a common count does.
        known = each.codes[each.values == each.values]
        largest = np.bincount(known).max() / len(known)
        if each.name == named_id or (each.named_as_id and (is_id_name(each.name) or largest < 0.2)):
            yield each, True
        elif largest > 0.1 or _PLACE.search(each.name):
            continue
        elif each.kind == "text":
            small = each.distinct >= _LEAST_UNNAMED and study.size <= 10 * each.distinct
            if small or each.looks_like_codes:
                yield each, False
        elif each.is_whole and each.distinct >= _LEAST_UNNAMED:
            repeats = study.size >= 2 * each.distinct
            if repeats and not _is_time(each) and _scattered(study, each):
                yield each, False


def _between(codes: Array, values: Array) -> float:
    """The share of the values' variance that lies between the codes: 0 by chance, at most 1."""
    sizes = np.bincount(codes)
    within = ((values - (np.bincount(codes, values) / sizes)[codes]) ** 2).sum()
    return float(1 - within / (len(codes) - len(sizes)) / (values.var(ddof=1) or 1.0))


def is_category(study: Study, feature: Feature) -> bool:
    """Whether this is a predictor such as a state, whose values new rows will have too.

    A refit cannot tell: holding out whole values of any useful category makes a model worse.
    An id has few rows to a value, or rows that are alike in their truth or their other features.
    """
    others = [each for each in study.features if each is not feature]
    most = _FEW_ROWS * (2 if feature.distinct >= _MANY_VALUES else 1)
    if len(others) == len(study.features) or study.size <= most * feature.distinct:
        return False
    if _between(feature.codes, codes_of(study.truth)) >= 0.9:
        return False
    alike = [_between(feature.codes, each.codes) >= 0.5 for each in others if each.distinct > 1]
    return not alike or 2 * sum(alike) < len(alike)


def _is_time(feature: Feature) -> bool:
    if feature.kind != "number":
        return feature.kind == "date"
    name, steps = feature.name.strip(), np.diff(feature.values)
    # Such names are durations just as often, unless the table is sorted by them.
    sorted_by = (steps >= 0).all() or (steps <= 0).all()
    return bool(_CALENDAR.fullmatch(name) or (_CLOCK.fullmatch(name) and sorted_by))


def time_columns(study: Study) -> list[Feature]:
    found = [f for f in (*study.features, *study.others) if _is_time(f) and f.distinct > 2]
    return sorted(found, key=lambda each: each.kind != "date")
