"""The columns that hold a model's quantiles: as named, or as forecasting libraries name them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from howgood.errors import InputError, suggest
from howgood.inputs.columns.names import name_key
from howgood.inputs.layout import Outputs, Request
from howgood.wording import listed, quoted

if TYPE_CHECKING:
    from howgood.inputs.columns.roles import Roles

_FORMS = "Write it like --quantile 0.9=COLUMN or, in compare, --quantile MODEL:0.9=COLUMN."
_TYPED = re.compile(r"(?:(?P<model>.+?):)??(?P<level>[^:=]+)=(?P<column>.+)", re.S)
_WITH_LEVEL = re.compile(
    r"(?P<model>.+)[-_. ](?:(?P<low>lo)|hi)[-_. ](?P<level>\d\d?(\.\d+)?)", re.I | re.S
)
_WITHOUT_LEVEL = re.compile(
    r"(?:(?P<model>.+?)[-_. ])?(?:(?P<low>lo|low|lower|lwr)|hi|high|upper|upr)(?:[-_. ]?bound)?",
    re.I | re.S,
)
_LIKE_A_QUANTILE = re.compile(r"(.+[-_. ])?(lo|hi|lower|upper|[pq]|quantile)[-_. ]?[\d.]+", re.I)


class Quantile(NamedTuple):
    model: str | None
    level: float
    column: Any


def is_band_name(column: str) -> bool:
    return any(each.fullmatch(column) for each in (_WITH_LEVEL, _WITHOUT_LEVEL, _LIKE_A_QUANTILE))


def has_band(column: str, header: Sequence[str]) -> bool:
    return bool(_named_bands(column, header) or _unnamed_band(column, header, bare=False))


def _level(typed: Any) -> float:
    text = str(typed).strip()
    try:
        level = round(float(text.removesuffix("%")) / (100 if text.endswith("%") else 1), 12)
    except ValueError:
        level = 0.0
    if not 0 < level < 1:
        raise InputError(
            f"A quantile's level cannot be {quoted(text)}.",
            fix=f"Give a share between 0 and 1. {_FORMS}",
        )
    return level


def _quantiles(given: Any, model: str | None = None) -> Iterator[Quantile]:
    if isinstance(given, Mapping):
        for key, value in given.items():
            if isinstance(value, Mapping):
                yield from _quantiles(value, str(key))
            else:
                yield Quantile(model, _level(key), value)
        return
    for text in given if isinstance(given, list | tuple) else [given] * (given is not None):
        if not (found := isinstance(text, str) and _TYPED.fullmatch(text)):
            what = quoted(text) if isinstance(text, str) else f"a {type(text).__name__}"
            raise InputError(f"--quantile cannot be {what}.", fix=_FORMS)
        yield Quantile(found["model"], _level(found["level"]), found["column"])


def with_medians(request: Request) -> Request:
    """The median is the prediction, unless one is named."""
    if request.quantile is None or request.prediction is not None or request.score is not None:
        return request
    medians = {x.model: x.column for x in _quantiles(request.quantile) if x.level == 0.5}
    if not medians:
        return request
    return replace(request, prediction=medians.get(None, medians))


def with_quantiles(roles: "Roles", models: Sequence[Outputs]) -> list[Outputs]:
    """Each model with the quantiles that were named, or else with any `bands` that are found."""
    named = [*_quantiles(roles.request.quantile)]
    names = [model.name for model in models]
    for each in named if roles.request.several_models else ():
        if each.model not in names:
            whose = "whose it is" if each.model is None else "a model that is being compared"
            raise InputError(
                f"The quantile {each.level:g} does not name {whose}.",
                fix=f"{suggest(each.model or '', names)}{_FORMS}",
            )
    # One table's model may be one of several files.
    alone = len(models) == 1 and not roles.suffix.strip(":")
    own = [[x for x in named if alone or x.model in (None, name)] for name in names]
    return [
        _with_named(roles, model, quantiles) if named else _with_found(roles, model, len(models))
        for model, quantiles in zip(models, own, strict=True)
    ]


def _add(roles: "Roles", level: float, column: Any, *, optional: bool) -> str:
    key = f"quantile{len(roles.fields)}{roles.suffix}"
    return roles.add(key, "quantile", column, f"quantile {level:g}", optional=optional)


def _with_named(roles: "Roles", model: Outputs, quantiles: list[Quantile]) -> Outputs:
    levels = [each.level for each in quantiles]
    if twice := [level for level in levels if levels.count(level) > 1]:
        raise InputError(f"The quantile {twice[0]:g} is given twice.", fix="Keep one.")
    keys = {x.level: _add(roles, x.level, x.column, optional=False) for x in quantiles}
    return replace(model, quantiles=keys)


def _with_found(roles: "Roles", model: Outputs, models: int) -> Outputs:
    if model.prediction is None:
        return model
    column, free = roles.fields[model.prediction].name, roles.free()
    if bands := _named_bands(column, free):
        keys = {level: _add(roles, level, name, optional=True) for level, name in bands.items()}
        return replace(model, bands=keys)
    if ends := _unnamed_band(column, free, bare=models == 1):
        whose = f"{model.name}:" * (models > 1)
        roles.of_amounts.append(
            f"Columns {listed([*map(quoted, ends)])} were set aside: their names do not give the "
            f"band's level. For an 80% band, pass --quantile {whose}0.1={ends[0]} --quantile "
            f"{whose}0.9={ends[1]}."
        )
    return model


def _named_bands(column: str, header: Sequence[str]) -> dict[float, str]:
    """An 80% band runs from the quantile 0.1 to 0.9."""
    own = name_key(column)
    found = (_WITH_LEVEL.fullmatch(name) for name in header if header.count(name) == 1)
    return {
        round(0.5 + float(each["level"]) / (-200 if each["low"] else 200), 12): each[0]
        for each in found
        if each and name_key(each["model"]) in (own, re.sub("[-_.]median$", "", own))
    }


def _unnamed_band(column: str, header: Sequence[str], *, bare: bool) -> tuple[str, str] | None:
    """Its lower and upper column. `bare` names, such as `lower`, need not repeat the model's."""
    found = filter(None, map(_WITHOUT_LEVEL.fullmatch, header))
    ends = {
        bool(x["low"]): x[0] for x in found if x["model"] == column or (bare and not x["model"])
    }
    return (ends[True], ends[False]) if len(ends) == 2 else None
