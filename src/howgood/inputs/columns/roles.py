"""Work out from a request and a header which column plays which role."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from howgood.data.rows import MODEL, SOME_TAGS, UNIT
from howgood.errors import InputError
from howgood.inputs.columns import names
from howgood.inputs.columns.advice import refusal, refuse_shared_columns
from howgood.inputs.columns.candidates import Sampler
from howgood.inputs.columns.frames import Frame, as_column, is_frame, sample_of
from howgood.inputs.columns.inherited import with_inherited
from howgood.inputs.columns.names import NoColumn, find_column, find_usual, fitting, is_id_name
from howgood.inputs.columns.outputs import found_model, model_of, named_model, several_models
from howgood.inputs.columns.patterns import is_pattern, matching
from howgood.inputs.columns.quantiles import with_medians, with_quantiles
from howgood.inputs.columns.rivals import find_rivals
from howgood.inputs.columns.segmenting import add_segments
from howgood.inputs.columns.series import (
    beside_ds,
    find_series_columns,
    forecast_columns,
    implied_target,
    looks_like_classes,
)
from howgood.inputs.columns.tags import holds_tags, layout_of_tags
from howgood.inputs.columns.to_act_on import layout_to_act_on
from howgood.inputs.columns.units import layout_of_outcomes, layout_of_queries, other_task
from howgood.inputs.layout import (
    ARRAY,
    SIDE_ROLES,
    Field,
    Label,
    Layout,
    Outputs,
    Request,
    is_given,
    is_texts,
)
from howgood.wording import option, quoted


def names_outputs(request: Request) -> bool:
    return is_given(request.prediction) or is_given(request.score)


def wanted_names(request: Request) -> list[str]:
    """The names by which the header can be told from the rows above it."""
    wanted: list[str] = []
    for role in (
        "truth",
        "prediction",
        "score",
        "outcome",
        "query",
        "model_column",
        *SIDE_ROLES,
        "by",
    ):
        given = getattr(request, role)
        given = request.inherited.get(role) if given is None else given
        if isinstance(given, Mapping):
            given = [value for value in given.values() if isinstance(value, str)]
        for text in [given] if isinstance(given, str) else given if is_texts(given) else ():
            wanted += [text, text.partition("=")[2]]
    return [*filter(None, wanted), *(n for usual in names.USUAL.values() for n in usual), "ds"]


def _named_in(request: Request) -> list[str]:
    """Without the usual names, which a pattern may well stand for."""
    usual = {*(name for each in names.USUAL.values() for name in each), "ds"}
    return [name for name in wanted_names(request) if name not in usual or name == request.id]


def _positive(given: Any) -> Label | None:
    given = given.item() if isinstance(given, np.generic) else given
    if given is None or (isinstance(given, int | float) and not isinstance(given, bool)):
        return given
    return str(given)


@dataclass
class Roles:
    """Collects the fields of a request. Columns passed as arrays gather in `arrays`."""

    request: Request
    header: Sequence[str] | None
    sample: Sampler = lambda name: []
    size: int | None = None
    files: Sequence[str] = ()
    place: str = ""
    """For a refusal's cause, as `files` are for the command that it suggests."""
    suffix: str = ""
    """Ends the keys of a model's fields, so that they differ between the tables of a join."""
    faults: dict[str, InputError] = field(default_factory=dict)
    fields: dict[str, Field] = field(default_factory=dict)
    arrays: dict[str, Any] = field(default_factory=dict)
    claimed: set[str] = field(default_factory=set)
    """Columns that fields use under another name."""
    of_amounts: list[str] = field(default_factory=list)
    """See `Layout`."""

    def __post_init__(self) -> None:
        self.request = with_medians(with_inherited(self.request, self.header or ()))

    def layout(self, models: Sequence[Outputs] | None = None) -> Layout:
        """The whole layout. `models` stands in for the request's own, where a join found them."""
        request = self.request
        if request.to_act_on:
            return layout_to_act_on(self)
        if request.target is None and not request.truth_only and self._truth_holds_tags():
            request = self.request = replace(request, target=SOME_TAGS)
        if (target := request.target) and target.has_tags:
            return layout_of_tags(self, models)
        if target and target.in_units:
            return layout_of_queries(self) if target.in_queries else layout_of_outcomes(self)
        models = () if request.truth_only else models
        own_models = models is None
        for role in (*SIDE_ROLES, "truth"):
            if is_given(given := getattr(request, role)):
                with self.noting(role):
                    self.add(role, role, given)
        if models is None and names_outputs(request):
            with self.noting("outputs"):
                models = (
                    several_models(self) if request.several_models else [named_model(self, "model")]
                )
        if not is_given(request.truth):
            with self.noting("truth"):
                self._find_truth()
        if models is None and not request.several_models and "outputs" not in self.faults:
            with self.noting("outputs"):
                models = [found_model(self, "model")]
        if models is None and request.several_models and "outputs" not in self.faults:
            models = [model_of(self, x, x, None) for x in forecast_columns(self)]
        target, passed_over = implied_target(self, models or ()), False
        if not self.faults and not (target and target.has_classes):
            fields = dict(self.fields)
            models = with_quantiles(self, models or ()) if own_models else models
            find_series_columns(self, target)
            if target is None and self.fields != fields and looks_like_classes(self, models or ()):
                # A long file of scores should not pay for reading its dates.
                self.fields, passed_over = fields, True
                models = [replace(each, bands={}) for each in models or ()]
        with self.noting("by"):
            add_segments(self)
        if self.faults:
            samples = self.free_samples()
            if "truth" in self.fields and not is_given(request.truth):
                request = replace(request, truth=self.fields["truth"].name)
            raise refusal(self.faults, request, self.files, samples, samples)
        return replace(
            self._checked(models or []),
            target=target,
            of_amounts=tuple(self.of_amounts),
            passed_over=passed_over,
            rivals=self._rivals(models[0]) if models and not is_given(request.truth) else (),
        )

    def finished(self, models: Sequence[Outputs]) -> Layout:
        """With the columns to report by, once all others have their roles."""
        add_segments(self)
        return self._checked(models)

    def _checked(self, models: Sequence[Outputs]) -> Layout:
        request = self.request
        if request.several_models and len(models) < 2 and MODEL not in self.fields:
            named = "--outcome" if is_given(request.outcome) else "--score or --prediction"
            raise InputError(
                f"A comparison needs two or more models, but got {len(models)}.",
                fix=f"Repeat {named} for each, or pass one file for each with --id, or name each "
                "row's model with --model-column.",
            )
        refuse_shared_columns(self.fields.values(), self.header or ())
        first = {key: self.fields[key] for key in ("truth", UNIT) if key in self.fields}
        return Layout(
            fields=first | self.fields,
            models=tuple(models),
            target=request.target,
            positive=_positive(request.positive),
            reading=request.reading,
            file_models=request.file_models,
        )

    def refuse_given(self, *keywords: str) -> None:
        """An option that the task has no use for is an error, never ignored."""
        assert self.request.target
        for keyword in keywords:
            if is_given(getattr(self.request, keyword)):
                raise InputError(
                    f"{option(keyword)} has no meaning in the {self.request.target.task} task.",
                    fix="Leave it out, or set --task.",
                )

    def _truth_holds_tags(self) -> bool:
        truth = self.request.truth
        with suppress(NoColumn):
            truth = truth if is_given(truth) else find_usual(self.header or (), "truth")
        return is_given(truth) and holds_tags(self, truth)

    def head(self, given: Any) -> list[str]:
        """The first values of a name's column, or of an array that may hold more than numbers."""
        if isinstance(given, str):
            fits = fitting(self.header or (), given)
            return self.first_values(fits[0]) if fits else []
        if getattr(getattr(given, "dtype", None), "kind", "O") in "biuf":
            return []
        with suppress(InputError, TypeError):
            if isinstance(first := getattr(given, "iloc", given)[:200], list | tuple):
                return ["" if each is None else str(each) for each in first]
            return sample_of(as_column(first, ""))
        return []

    @contextmanager
    def noting(self, role: str) -> Iterator[None]:
        """Carry on past a role without a column, so that one refusal can list them all."""
        try:
            yield
        except NoColumn as fault:
            self.faults.setdefault(role, fault)

    def free(self) -> list[str]:
        """The columns without a role."""
        taken = self.taken()
        return [column for column in self.header or () if column and column not in taken]

    def free_samples(self) -> dict[str, list[str]]:
        """The first values of the columns to suggest. Among very many, none stands out."""
        free = [column for column in self.free() if not is_id_name(column)]
        return {column: self.first_values(column) for column in free} if len(free) <= 50 else {}

    def first_values(self, column: str) -> list[str]:
        """A column that nobody named may hold anything, and another's faults are named later."""
        given = self.arrays.get(column)
        try:
            return self.sample(column) if given is None else sample_of(as_column(given, column))
        except InputError:
            return []

    def _rivals(self, model: Outputs) -> tuple[str, ...]:
        others = [column for column in self.free() if not is_id_name(column)]
        if not others or ((target := self.request.target) and not target.has_classes):
            return ()
        return find_rivals(self.fields, model, others, self.first_values)

    def add(
        self, key: str, role: str, given: Any, name: str = "", *, optional: bool = False
    ) -> str:
        if self.are_names(given) and len(given) == 1:
            given = given[0]
        if isinstance(given, str):
            if self.header is None:
                raise InputError(
                    f"{role}={quoted(given)} names a column, but no table was given.",
                    fix="Pass the table as the first argument, or pass the values themselves.",
                )
            column = name = find_column(self.header, given, role, self.place)
        else:
            column, name = ARRAY + key, name or role
            self.arrays[column] = given
        self.fields[key] = Field(column, name, role, optional, self.request.reading.decimal)
        return key

    def are_names(self, given: Any) -> bool:
        """Whether a list of texts names columns, rather than being a column of labels."""
        if self.header is None or not is_texts(given) or not given:
            return False
        return len(given) != self.size or all(
            matching(self.header, text)
            or fitting(self.header, text)
            or fitting(self.header, text.partition("=")[2] or text)
            for text in given
        )

    def taken(self) -> set[str]:
        return self.claimed | {
            x for use in self.fields.values() if not use.optional for x in use.columns
        }

    def _find_truth(self) -> None:
        header, taken = self.header or (), self.taken()
        column = find_usual(header, "truth", taken) or beside_ds(header, taken)
        if column is None:
            if self.header is None:
                raise InputError("There is no truth.", fix="Pass a table, or truth=values.")
            for use in self.fields.values():
                if names.usual_role(use.column) == "truth":
                    raise NoColumn(
                        f"Column {quoted(use.name)} was given as {option(use.role)}, and no "
                        "other column has a usual name for the truth.",
                        fix=f"Name another column as {option(use.role)}, or the truth with "
                        f"--truth. {names.columns_are(self.header)}",
                    )
            fault = names.no_usual("truth", self.header)
            raise NoColumn(fault.cause, f"{other_task(self)}{fault.fix}")
        self.add("truth", "truth", column)

    def _pair(self, text: str) -> tuple[str | None, str]:
        """Split NAME=COLUMN, unless a column has that very name. Either side may hold a "="."""
        header = self.header or ()
        if "=" not in text or fitting(header, text):
            return None, text
        places = [i for i, char in enumerate(text) if char == "="]
        at = next((i for i in places if fitting(header, text[i + 1 :])), places[0])
        return text[:at], text[at + 1 :]

    def items(self, given: Any, by_pattern: str = "") -> list[tuple[str | None, Any]]:
        """The columns that an option gives, each with its name or label if it has one.

        A star stands for each label, if `by_pattern` names the option.
        """
        if not is_given(given):
            return []
        if by_pattern and is_pattern(self.header or (), given) and "=" not in given:
            return [*self._matching(given, by_pattern).items()]
        if isinstance(given, str) or self.are_names(given):
            return [self._pair(text) for text in ([given] if isinstance(given, str) else given)]
        if isinstance(given, Mapping):
            return [(str(name), column) for name, column in given.items()]
        if is_frame(given) and len((frame := Frame(given)).header) > 1:
            return list(frame.all_columns().items())
        return [(None, given)]

    def _matching(self, pattern: str, role: str) -> dict[str, str]:
        header = self.header or ()
        if not (found := matching(header, pattern, _named_in(self.request))):
            inside = f" in {self.place}" if self.place else ""
            raise NoColumn(
                f"No column{inside} fits {quoted(pattern)} for {option(role)}.",
                fix=names.columns_are(header),
            )
        return found
