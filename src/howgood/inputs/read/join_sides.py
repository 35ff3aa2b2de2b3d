"""The tables of a join, and which of them holds the column for each role."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from howgood.data.rows import SOME_TAGS
from howgood.errors import InputError
from howgood.inputs import arrow
from howgood.inputs.columns.advice import refusal, refuse_shared_columns
from howgood.inputs.columns.frames import Frame
from howgood.inputs.columns.inherited import with_inherited
from howgood.inputs.columns.names import find_column, find_usual, fitting, no_usual
from howgood.inputs.columns.outputs import found_model, named_model, several_models
from howgood.inputs.columns.patterns import matching
from howgood.inputs.columns.quantiles import with_quantiles
from howgood.inputs.columns.rivals import could_be_truths
from howgood.inputs.columns.roles import Roles, names_outputs
from howgood.inputs.columns.series import beside_ds
from howgood.inputs.columns.tags import holds_tags, tag_models
from howgood.inputs.layout import SIDE_ROLES, Layout, Outputs, Request, by_position, is_given
from howgood.inputs.limits import MAX_MODELS, require_models
from howgood.inputs.parse.groups import id_texts
from howgood.inputs.read.join_site import Site
from howgood.inputs.read.sources import Files
from howgood.wording import natural, quoted


@dataclass(frozen=True, eq=False)
class Side:
    """One of the tables to join."""

    given: Any
    source: Files | Frame
    shown: str
    paths: tuple[str, ...] = ()
    model: tuple[str, str] | None = None
    """Where it is one model's rows of a longer table: the column and the name that mark them."""

    @classmethod
    def open(cls, data: Any, request: Request, name: str, site: Site) -> "Side":
        source = site.open(data, request)
        if not isinstance(source, Files):
            return cls(data, source, name)
        piped = source.paths == ("-",)
        name = source.readers[0].file.shown if piped else quoted(source.paths[0], 200)
        return cls(data, source, name, source.paths)

    def is_same(self, other: "Side") -> bool:
        """Whether the two are one table, given twice."""
        if isinstance(self.source, Files) and isinstance(other.source, Files):
            return self.source.readers[0].file.path.samefile(other.source.readers[0].file.path)
        return self.given is other.given

    def by_model(self, given: Any, site: Site) -> "dict[str, Side]":
        """The rows of each model that a column names."""
        if not isinstance(given, str):
            raise InputError("--model-column must be a column's name.", "Put it in the table.")
        name = find_column(self.source.header, given, "model_column")
        found = site.gather(_models_named, *site.read(self.source, [name]))
        for unnamed in (row for _, row in found if row is not None):
            place = self.locate(unnamed)
            raise InputError(f"Column {quoted(name)} names no model at {place}.", "Fill it in.")
        labels = dict.fromkeys(label for some, _ in found for label in some)
        require_models(quoted(name), len(labels))
        return {
            label: replace(self, shown=f"the model {quoted(label)}", model=(name, label))
            for label in sorted(labels, key=natural)
        }

    def locate(self, row: int) -> str:
        if isinstance(self.source, Files):
            return self.source.locate(row, name_file=True)
        return f"{by_position('', row)} of {self.shown}"


def _models_named(table: pa.Table, start: int) -> tuple[list[str], int | None]:
    """The names in a stretch, to one past the limit, and its first row without any."""
    texts = id_texts(arrow.one_array(table.column(0)))
    empty = np.diff(arrow.text_bytes(texts)[0]) == 0
    unnamed = start + int(empty.argmax()) if empty.any() else None
    return texts.unique()[: MAX_MODELS + 1].to_pylist(), unnamed


Holders = list[tuple[Side, str]]
"""The tables that hold a column, with its name in each."""
Homes = dict[str, Holders]
"""By joined column."""


def _truth_in(side: Side, request: Request) -> str | None:
    header = side.source.header
    if isinstance(request.truth, str) and (matched := matching(header, request.truth)):
        return next(iter(matched.values()))
    if not isinstance(name := request.truth, str):
        ruled = fitting(header, request.baseline) if isinstance(request.baseline, str) else []
        # If the baseline is all that fits, it is refused later for serving twice.
        other = find_usual(header, "truth", [request.id, *ruled])
        return other or find_usual(header, "truth", [request.id]) or beside_ds(header)
    return find_column(header, name, "truth", side.shown) if fitting(header, name) else None


def _truth_holders(sides: list[Side], request: Request) -> Holders:
    holders = [(side, name) for side in sides if (name := _truth_in(side, request))]
    if holders:
        return holders
    if isinstance(request.truth, str):
        find_column(sides[0].source.header, request.truth, "truth", sides[0].shown)
    raise no_usual("truth", sides[0].source.header, sides[0].shown)


def joined_layout(
    sides: list[Side], truths: Side | None, request: Request, names: list[str] | None
) -> tuple[Layout, Homes]:
    """The truth comes only from `truths`, if given, and a model's outputs only from its own side.

    `names` are the models', where each side is one.
    """
    everyone = [*sides, truths] if truths else sides
    header: list[str] = []
    for side in everyone:
        header += [name for name in side.source.header if not fitting(header, name)]

    def homes_of(name: str) -> Holders:
        having = [side for side in everyone if fitting(side.source.header, name)]
        return [(s, find_column(s.source.header, name, place=s.shown)) for s in having]

    request = with_inherited(request, header)
    roles, holders = Roles(request, header), []
    with roles.noting("truth"):
        holders = _truth_holders([truths] if truths else sides, request)
    for side, name in holders[:1]:
        own = Roles(request, side.source.header, side.source.sample)
        roles.sample = _first_values(everyone[::-1])
        if request.target is None and holds_tags(own, request.truth or name):
            request = roles.request = replace(request, target=SOME_TAGS)
    if isinstance(request.model_column, str):
        roles.claimed.update(fitting(header, request.model_column))
    homes: Homes = {}
    models: list[Outputs] = []
    for side, name in zip(sides, names or [""], strict=True):
        with roles.noting("outputs"):
            models += _models_in(side, name, roles, homes, holders)
    if roles.faults:
        of_outputs = _own_roles(sides[0], request).free_samples()
        of_truth = _own_roles(truths, request).free_samples() if truths else of_outputs
        files = [path for side in sides for path in side.paths]
        raise refusal(roles.faults, request, files, of_truth, of_outputs)

    truth_side, truth = holders[0]
    roles.request = replace(request, truth=request.truth if is_given(request.truth) else truth)
    layout = roles.layout(models)
    if roles.arrays:
        raise InputError(
            "Arrays cannot be joined on an id.", "Put them in the table, and pass their names."
        )
    homes[layout.fields["truth"].column] = holders
    for column in layout.fields["truth"].flags:
        homes[column] = [
            (side, find_column(side.source.header, column, "truth", side.shown))
            for side, _ in holders
        ]
    fields = {}
    for key, use in layout.fields.items():
        for column in use.columns:
            if column not in homes:
                homes[column] = homes_of(column)
        paths = tuple(path for side, _ in homes[use.column] for path in side.paths)
        fields[key] = replace(
            use, name=truth if key == "truth" and not use.flags else use.name, files=paths
        )
    rivals: tuple[str, ...] = ()
    if not is_given(request.truth) and layout.fields["truth"].tags is None:
        read = {name for found in homes.values() for side, name in found if side is truth_side}
        others = [name for name in truth_side.source.header if name and name not in read]
        rivals = could_be_truths(truth_side.source.sample(truth), others, truth_side.source.sample)
    return replace(layout, fields=fields, rivals=rivals), homes


def _first_values(sides: list[Side]) -> Callable[[str], list[str]]:
    def sample(name: str) -> list[str]:
        return next((s.source.sample(name) for s in sides if name in s.source.header), [])

    return sample


def _own_roles(side: Side, request: Request) -> Roles:
    own = Roles(request, side.source.header, side.source.sample, files=side.paths, place=side.shown)
    for role in SIDE_ROLES:
        given = getattr(request, role)
        if isinstance(given, str) and fitting(side.source.header, given):
            own.add(role, role, given)
    return own


def _models_in(
    side: Side, name: str, roles: Roles, homes: Homes, holders: Holders
) -> list[Outputs]:
    """Find one table's outputs, and add them to `roles` under keys and columns of their own."""
    request = replace(roles.request, several_models=False) if name else roles.request
    own = _own_roles(side, request)
    own.suffix = f":{name}:"
    for holder, truth in holders:
        if holder.is_same(side):
            own.add("truth", "truth", truth)
        # Under the truth's name may stand a copy of it, so such a column is used only if named.
        own.claimed.update(fitting(side.source.header, truth))
    try:
        if request.target and request.target.has_tags:
            models = tag_models(own, name or "model")
        elif request.several_models:
            models = several_models(own)
        elif names_outputs(request):
            models = [named_model(own, name or "model")]
        else:
            truths = [text for s, truth in holders[:1] for text in s.source.sample(truth)]
            models = [found_model(own, name or "model", truths)]
        models = with_quantiles(own, models)
        refuse_shared_columns(own.fields.values(), side.source.header)
    except InputError as error:
        if side.shown in error.cause:
            raise
        raise type(error)(f"In {side.shown}: {error.cause}", error.fix) from None
    roles.arrays |= own.arrays
    for key in (key for model in models for key in model.possible_keys):
        use = own.fields[key]
        flags = tuple(own.suffix + column for column in use.flags)
        roles.fields[key] = replace(use, column=own.suffix + use.column, flags=flags)
        if not use.optional:
            roles.claimed.update(use.columns)
        homes |= {own.suffix + column: [(side, column)] for column in use.columns}
    return models
