"""Work out from a request and a header which column plays which role."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from howgood.errors import InputError
from howgood.inputs.columns import frames, names
from howgood.inputs.columns.advice import refusal, refuse_shared_columns
from howgood.inputs.columns.candidates import Sampler, likely_classes, may_be_class_scores
from howgood.inputs.columns.frames import Frame, as_column, is_frame, sample_of
from howgood.inputs.columns.inherited import with_inherited
from howgood.inputs.columns.names import NoColumn, find_column, find_usual, fitting, is_id_name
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
from howgood.inputs.columns.to_act_on import layout_to_act_on
from howgood.inputs.layout import (
    ARRAY,
    SIDE_ROLES,
    Field,
    Label,
    Layout,
    Outputs,
    Request,
    is_given,
)
from howgood.wording import listed, option, quoted


def is_texts(given: Any) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(item, str) for item in given)


def names_outputs(request: Request) -> bool:
    return is_given(request.prediction) or is_given(request.score)


def wanted_names(request: Request) -> list[str]:
    """The names by which the header can be told from the rows above it."""
    wanted: list[str] = []
    for role in ("truth", "prediction", "score", *SIDE_ROLES, "by"):
        given = getattr(request, role)
        given = request.inherited.get(role) if given is None else given
        if isinstance(given, Mapping):
            given = [value for value in given.values() if isinstance(value, str)]
        for text in [given] if isinstance(given, str) else given if is_texts(given) else ():
            wanted += [text, text.partition("=")[2]]
    return [*filter(None, wanted), *(n for usual in names.USUAL.values() for n in usual), "ds"]


def _are_vectors(sample: list[str]) -> bool:
    """Whether values are lists or records, stored or printed, as Spark ML's probabilities are."""
    filled = [text for text in sample if text.strip()]
    return bool(filled) and all(re.match(r"\s*(\[|\{|\(\d+, ?\[)", text) for text in filled)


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
        models = () if request.truth_only else models
        own_models = models is None
        for role in (*SIDE_ROLES, "truth"):
            if is_given(given := getattr(request, role)):
                with self.noting(role):
                    self.add(role, role, given)
        if models is None and names_outputs(request):
            with self.noting("outputs"):
                models = self.several() if request.several_models else [self.named_model("model")]
        if not is_given(request.truth):
            with self.noting("truth"):
                self._find_truth()
        if models is None and not request.several_models and "outputs" not in self.faults:
            with self.noting("outputs"):
                models = [self.found_model("model")]
        if models is None and request.several_models and "outputs" not in self.faults:
            models = [self._model(x, x, None) for x in forecast_columns(self)]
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
        models = models or []
        if request.several_models and len(models) < 2:
            raise InputError(
                f"A comparison needs two or more models, but got {len(models)}.",
                fix="Repeat --score or --prediction for each, or pass one file for each with --id.",
            )
        refuse_shared_columns(self.fields.values(), self.header or ())
        return Layout(
            fields={"truth": self.fields["truth"]} | self.fields,
            models=tuple(models),
            target=target,
            of_amounts=tuple(self.of_amounts),
            passed_over=passed_over,
            positive=_positive(request.positive),
            reading=request.reading,
            rivals=self._rivals(models[0]) if models and not is_given(request.truth) else (),
        )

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
            fitting(self.header, text) or fitting(self.header, text.partition("=")[2] or text)
            for text in given
        )

    def taken(self) -> set[str]:
        return self.claimed | {use.column for use in self.fields.values() if not use.optional}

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
            raise names.no_usual("truth", self.header)
        self.add("truth", "truth", column)

    def _pair(self, text: str) -> tuple[str | None, str]:
        """Split NAME=COLUMN, unless a column has that very name. Either side may hold a "="."""
        header = self.header or ()
        if "=" not in text or fitting(header, text):
            return None, text
        places = [i for i, char in enumerate(text) if char == "="]
        at = next((i for i in places if fitting(header, text[i + 1 :])), places[0])
        return text[:at], text[at + 1 :]

    def items(self, given: Any) -> list[tuple[str | None, Any]]:
        """The columns that an option gives, each with its name or label if it has one."""
        if not is_given(given):
            return []
        if isinstance(given, str) or self.are_names(given):
            return [self._pair(text) for text in ([given] if isinstance(given, str) else given)]
        if isinstance(given, Mapping):
            return [(str(name), column) for name, column in given.items()]
        if is_frame(given) and len((frame := Frame(given)).header) > 1:
            return list(frame.all_columns().items())
        return [(None, given)]

    def named_model(self, name: str) -> Outputs:
        predicted = self.items(self.request.prediction)
        if len(predicted) > 1:
            raise InputError(
                f"There are {len(predicted)} predictions, but one model has one.",
                fix="Name one --prediction, or use `howgood compare` for several models.",
            )
        return self._model(name, predicted[0][1] if predicted else None, self.request.score)

    def _model(self, name: str, prediction: Any, score: Any) -> Outputs:
        number = f"{len(self.fields)}{self.suffix}"
        whose = f"{name} " if self.request.several_models else ""
        model = Outputs(name)
        if prediction is not None:
            key = self.add(f"prediction{number}", "prediction", prediction, f"{whose}prediction")
            model = replace(model, prediction=key)
        items = self.items(score)
        if len(items) == 1 and items[0][0] is None:
            matrix = frames.as_matrix(items[0][1])
            if matrix is None:
                key = self.add(f"score{number}", "score", items[0][1], f"{whose}score")
                return replace(model, score=key)
            items = [(str(i), column) for i, column in enumerate(frames.columns_of(matrix))]
            model = replace(model, positional=True)
        labels = [label for label, _ in items if label is not None]
        if len(set(labels)) < len(items):
            raise InputError(
                f"There are {len(items)} scores, but they do not each have a class of their own.",
                fix="Write each as --score LABEL=COLUMN, or use `howgood compare`.",
            )
        keys = {
            label: self.add(f"score{number}.{i}", "score", column, f"{whose}score {label}")
            for i, (label, (_, column)) in enumerate(zip(labels, items, strict=True))
        }
        return replace(model, class_scores=keys)

    def _each_model(self, given: Any) -> list[tuple[str, Any]]:
        is_list = isinstance(given, list | tuple) and given and not is_texts(given)
        are_arrays = is_list and hasattr(given[0], "__len__")
        items = [(None, one) for one in given] if are_arrays else self.items(given)
        return [(name or self._default_name(one, i), one) for i, (name, one) in enumerate(items, 1)]

    def _default_name(self, column: Any, number: int) -> str:
        if not isinstance(column, str):
            return f"model {number}"
        return next(iter(fitting(self.header or (), column)), column)

    def several(self) -> list[Outputs]:
        predicted = self._each_model(self.request.prediction)
        scored = self._each_model(self.request.score)
        by_name = dict(predicted)
        if len(predicted) == len(scored) > 1 and not by_name.keys() & dict(scored).keys():
            both = [(n, p, s) for (_, p), (n, s) in zip(predicted, scored, strict=True)]
        else:
            both = [(name, p, None) for name, p in predicted if name not in dict(scored)]
            both += [(name, by_name.get(name), s) for name, s in scored]
        for group in (predicted, scored):
            given = [name for name, _ in group]
            if twice := next((name for name in given if given.count(name) > 1), None):
                raise InputError(
                    f"Two models are named {quoted(twice)}.",
                    fix="Give each its own name, as in --score NAME=COLUMN.",
                )
        return [self._model(*model) for model in both]

    def found_model(self, name: str, truths: Sequence[str] | None = None) -> Outputs:
        """The outputs that have usual names. `truths` is a sample of a truth held elsewhere."""
        header, taken, number = self.header or (), self.taken(), f"{len(self.fields)}{self.suffix}"
        keys: dict[str, str | None] = {}
        vectors = None
        for role in ("prediction", "score"):
            column = find_usual(header, role, taken)
            if column and keys.get("prediction") and _are_vectors(self.sample(column)):
                vectors, column = column, None
            keys[role] = self.add(f"{role}{number}", role, column) if column else None
        candidates = tuple(
            self.add(f"score{number}.{i}", "score", column, optional=True)
            for i, column in enumerate(self._candidates(truths))
        )
        model = Outputs(name, keys["prediction"], keys["score"], candidates=candidates, found=True)
        if model.keys:
            return replace(model, vectors=vectors)
        if self.header is None:
            raise InputError("There is nothing to evaluate.", "Pass prediction= or score=.")
        if len(forecasts := forecast_columns(self)) > 1:
            raise NoColumn(
                f"Columns {listed([*map(quoted, forecasts)])} could each be the prediction.",
                fix="Name one with --prediction, or use `howgood compare` for them all.",
            )
        if forecasts:
            key = self.add(f"prediction{number}", "prediction", forecasts[0])
            return replace(model, prediction=key)
        fault = names.no_usual("outputs", header, self.place)
        if not candidates:
            raise fault
        unread: dict[str, list[str]] = {column: [] for column in self.free()}
        lacking = refusal({"outputs": fault}, self.request, self.files, {}, unread)
        return replace(model, lacking=lacking)

    def _candidates(self, truths: Sequence[str] | None) -> list[str]:
        free = self.free()
        if not free or ((target := self.request.target) and not target.has_classes):
            return []
        if truths is None and "truth" in self.fields:
            truths = self.first_values(self.fields["truth"].column)
        elif truths is None:  # any column may yet be named as the truth
            truths = [text for sample in self.free_samples().values() for text in sample]
        classes = likely_classes({*truths, "1", "yes", str(self.request.positive)})
        return may_be_class_scores(free, classes, self.first_values)
