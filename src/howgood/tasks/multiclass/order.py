"""The place of each class among the grades that `--order` gives."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from howgood.errors import InputError, suggest
from howgood.inputs import fold, value_of
from howgood.wording import listed, quoted

_SHAPE = "List every class once, from lowest to highest, as in --order low,mid,high."


class Order(NamedTuple):
    places: tuple[int, ...]
    """Of each class, counted in grades from the lowest."""
    remark: str | None = None


def read_order(given: Any, classes: tuple[str, ...]) -> Order:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    if isinstance(given, set | frozenset):
        raise InputError("--order was given a set, which has no order.", fix="Pass a list.")
    names = [str(each) for each in given] if several else [str(given)]
    # Grades that are given one by one may hold commas themselves.
    names = names[0].split(",") if len(names) == 1 else names
    numeric = [*map(fold, names)] == ["numeric"]
    order = _by_number(classes) if numeric else _by_name(names, classes)
    if max(len(names), len(classes)) < 3:
        raise InputError(
            "--order needs three grades or more, as with two every miss is equally far.",
            fix="Leave it out.",
        )
    return order


def whole_number_order(classes: tuple[str, ...]) -> Order | None:
    """The order that the classes would have if they were grades, where they could be."""
    whole = len(classes) > 2 and all(isinstance(value_of(label), int) for label in classes)
    return _by_number(classes) if whole else None


def _by_number(classes: tuple[str, ...]) -> Order:
    """Neighbouring classes are one grade apart whatever their values, as in scikit-learn."""
    if words := [label for label in classes if isinstance(value_of(label), str)]:
        raise InputError(
            f"--order numeric needs classes that are numbers, but one is {quoted(words[0])}.",
            fix=_SHAPE,
        )
    values = np.array([float(value_of(label)) for label in classes])
    steps = np.diff(np.sort(values))
    even = np.allclose(steps, steps[:1], rtol=0.05, atol=0)
    if not even and (fractions := np.flatnonzero(values % 1)).size:
        raise InputError(
            f"--order numeric found {len(classes):,} unevenly spaced values, such as "
            f"{quoted(classes[fractions[0]])}, which look like amounts and not grades.",
            fix="Round the predictions to grades, list the grades in --order, or leave it out.",
        )
    remark = "takes unevenly spaced classes as one grade apart; list any absent grades in --order"
    places = values.argsort(kind="stable").argsort()
    return Order(tuple(places.tolist()), None if even else remark)


def _by_name(names: list[str], classes: tuple[str, ...]) -> Order:
    values = {value_of(label) for label in classes}
    by_value = len(values) == len(classes) and not any(isinstance(each, str) for each in values)
    identity = value_of if by_value else fold
    places: dict[Any, int] = {}
    for place, name in enumerate(names):
        if not name.strip():
            raise InputError("--order has an empty name.", fix=_SHAPE)
        if places.setdefault(identity(name), place) != place:
            raise InputError(f"--order names {quoted(name.strip())} twice.", fix=_SHAPE)
    if omitted := [label for label in classes if identity(label) not in places]:
        known = {*map(identity, classes)}
        unknown = [name.strip() for name in names if identity(name) not in known]
        strays = f", and names {listed([*map(quoted, unknown)])}, which no row has" * bool(unknown)
        hint = suggest(unknown[0], omitted) if unknown else ""
        raise InputError(
            f"--order leaves out {listed([*map(quoted, omitted)])}{strays}.", fix=hint + _SHAPE
        )
    return Order(tuple(places[identity(label)] for label in classes))
