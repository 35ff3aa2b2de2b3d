"""Settle, once for all rows, how they are read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from howgood.data.rows import COSTS, MANY_UNLABELLED, SOME_AMOUNTS, TWO_CLASSES, Model, Setup
from howgood.errors import InputError
from howgood.inputs.columns.rivals import likeness
from howgood.inputs.infer import tasks
from howgood.inputs.infer.baselines import with_baseline_amounts
from howgood.inputs.infer.class_scores import find_class_scores
from howgood.inputs.infer.classes import refuse_sheet_error
from howgood.inputs.infer.classification import settle_classes
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.infer.of_amounts import (
    AmountsAfterAll,
    forget_unless_amounts,
    settle_bands,
    settle_found_time,
    settle_series,
)
from howgood.inputs.infer.segments import settle_segment
from howgood.inputs.infer.side_columns import check_filled, check_weights, settle_time
from howgood.inputs.infer.tags import refuse_joined_tags, settle_tags
from howgood.inputs.infer.units import settle_units
from howgood.inputs.layout import ARRAY, OUTPUT_ROLES, Field, Label, Layout
from howgood.records import Source
from howgood.wording import listed, plural, quoted

_NO_SEGMENTS = (*OUTPUT_ROLES, "time", "cutoff")
"""Columns with these roles are no use to `--by auto`, even if nobody named them."""


@dataclass(frozen=True)
class Plan:
    """All that is needed to encode any stretch of the rows. Its setup has no row counts yet."""

    layout: Layout
    setup: Setup
    codes: dict[str, dict[Label, int]]
    """For each field of labels, the code of each label."""
    date_formats: dict[str, str]
    unlabelled: tuple[str, ...]
    """The fields to keep of the rows without a truth; none where those are few."""


def settle(ask: Inquiry) -> Plan:
    """Decide the task, the classes and each column's notation, or refuse."""
    target = ask.layout.target
    if "truth" not in ask.layout.fields and not ask.layout.in_units:
        return _settle_scores(ask)
    _drop_empty_outputs(ask)
    ask.settle_decimals()
    weight_unit = check_weights(ask)
    _require_rows(ask)
    if target is None or target.is_single:
        setup = _settle_single(ask)
    else:
        setup = settle_tags(ask) if target.has_tags else settle_units(ask)
    _require_rows(ask)
    _refuse_own_decisions(ask)

    for key in ("group", "time", *COSTS):
        check_filled(ask, key)
    settle_time(ask)
    settle_series(ask)
    outputs = {use.name for use in ask.layout.fields.values() if use.role in _NO_SEGMENTS}
    by = {key: use for key, use in ask.layout.fields.items() if use.role == "by"}
    tried = [key for key, use in by.items() if not (use.optional and use.name in outputs)]
    segments = tuple(segment for key in tried if (segment := settle_segment(ask, key)))
    unused = by.keys() - {segment.key for segment in segments}
    fields = {key: use for key, use in ask.layout.fields.items() if key not in unused}
    layout = replace(ask.layout, fields=fields)
    setup = replace(
        setup,
        segments=tuple(each for each in segments if not by[each.key].protected),
        protected=tuple(each for each in segments if by[each.key].protected),
        time_is_dates="time" in ask.date_formats,
        weight_unit=weight_unit,
        source=_source(layout, ask.notes),
        arrays=_as_arrays(fields.values()),
        reading=layout.reading,
    )
    return Plan(layout, setup, ask.codes, ask.date_formats, _kept_unlabelled(ask, setup))


def _settle_single(ask: Inquiry) -> Setup:
    """Where the truth is one class or one amount."""
    refuse_joined_tags(ask)
    for model in ask.layout.models:
        if model.candidates:
            find_class_scores(ask, model)
    for model in ask.layout.models:
        if model.lacking and not model.keys:
            raise model.lacking
    _refuse_strays(ask)
    tasks.move_scores(ask)
    tasks.refuse_padding(ask)
    if tasks.holds_amounts(ask):
        return _settle_amounts(ask)
    forget_unless_amounts(ask)
    return settle_classes(ask)


def _settle_scores(ask: Inquiry) -> Plan:
    """For rows that have no truth yet."""
    ask.settle_decimals()
    check_weights(ask)
    _require_rows(ask)
    for key in ask.layout.outputs:
        ask.require_numbers(key, finite=False)
    layout, model = ask.layout, Model(name="model", score="score")
    named = {key: use for key, use in layout.fields.items() if not use.optional}
    setup = Setup(
        target=TWO_CLASSES,
        models=(model,),
        rows_read=0,
        rows_used=0,
        source=_source(replace(layout, fields=named), ask.notes),
        arrays=_as_arrays(named.values()),
        reading=layout.reading,
    )
    return Plan(layout, setup, {}, {}, ())


def _as_arrays(fields: Iterable[Field]) -> frozenset[str]:
    return frozenset(use.option for use in fields if use.column.startswith(ARRAY))


def _kept_unlabelled(ask: Inquiry, setup: Setup) -> tuple[str, ...]:
    rows, out_of, lacking = ask.survey.unlabelled
    if not (setup.models and setup.target.is_single) or rows / out_of < MANY_UNLABELLED:
        return ()
    sides = ["count", "id", *(key for key in ("weight", "group") if key not in lacking)]
    outputs = (key for model in setup.models for key in model.keys)
    return (*outputs, *(key for key in sides if key in ask.layout.fields))


def _drop_empty_outputs(ask: Inquiry) -> None:
    """A column that nobody named, and that holds nothing, must not cost every row."""
    for model in ask.layout.models:
        if model.vectors:
            ask.notes.append(
                f"Column {quoted(model.vectors)} was not used: it holds a vector in each row. For "
                "the metrics of scores, save each class's score as a column of its own."
            )
        if model.found and model.score and model.prediction:
            for role, key in (("score", model.score), ("prediction", model.prediction)):
                if key not in ask.survey.filled and ask.survey.filled & {*model.keys}:
                    ask.notes.append(f"Column {ask.name(key)} is empty, and was not used.")
                    ask.change_model(replace(model, **{role: None}))  # type: ignore[arg-type]
                    break


def _require_rows(ask: Inquiry) -> None:
    survey = ask.survey
    if survey.used:
        return
    if not survey.size:
        raise InputError("The table has no rows.", fix="Check that it was saved in full.")
    needed = [key for key in ("truth", *ask.layout.outputs) if key in ask.layout.fields]
    empty = [ask.name(key) for key in needed if key not in survey.filled]
    if empty:
        cause = f"there is no value in {listed(empty)}"
    elif survey.with_truth:
        cause = "none has both a truth and every prediction or score"
    else:
        cause = "each has a weight or count of 0, or no truth"
    raise InputError(
        f"No row can be used, out of {plural(survey.size, 'row')}: {cause}.",
        fix="Check the columns that were named, and how gaps are written (--missing).",
    )


def _refuse_strays(ask: Inquiry) -> None:
    """Values that are neither classes nor amounts."""
    keys = ["truth", *ask.layout.predictions]
    for key in keys:
        if ask[key].stored_dates:
            ask.require_numbers(key)
        refuse_sheet_error(ask, key)
    names = {key: ask.layout.fields[key].name for key in keys}
    if len(set(names.values())) > 1 and all(names[key] in (ask[key].labels or ()) for key in keys):
        raise InputError(
            f"The header is repeated at {ask.where('truth', names['truth'])}.",
            fix="Remove it, or pass the parts as separate files.",
        )


def _settle_amounts(ask: Inquiry) -> Setup:
    if ask.layout.passed_over:
        raise AmountsAfterAll
    if ask.layout.positive is not None:
        raise InputError("A regression has no positive class.", "Leave out --positive or --task.")
    for model in ask.layout.models:
        if model.score and not model.prediction:
            ask.change_model(replace(model, prediction=model.score, score=None), survey=False)
        elif model.scores:
            tasks.drop_score(ask, model, "this is a regression", "Name only the --prediction.")
    for key in ("truth", *ask.layout.outputs):
        ask.require_numbers(key)
    ask.notes += ask.layout.of_amounts
    settle_found_time(ask)
    settle_bands(ask)
    models = tuple(
        Model(name=m.name, prediction=m.prediction, quantiles=tuple(sorted(m.quantiles.items())))
        for m in ask.layout.models
    )
    setup = Setup(target=ask.layout.target or SOME_AMOUNTS, models=models, rows_read=0, rows_used=0)
    return with_baseline_amounts(ask, setup)


def _refuse_own_decisions(ask: Inquiry) -> None:
    models, rivals = ask.layout.models, ask.layout.rivals
    if not (rivals and models and (keys := models[0].scores)):
        return
    decisions = ask.surveyed(decisions_by="truth").decisions
    if how := likeness(decisions, ask.layout.fields["truth"].name, one_score=len(keys) == 1):
        raise InputError(
            f"Column {ask.name('truth')} has a usual name for the truth, but in every row "
            f"{how.format(ask.name(keys[0]))}, so it may be the model's own prediction.",
            fix=f"Name the truth with --truth: it could be {listed([*map(quoted, rivals)], 3)}. "
            f"If it is the truth after all, pass --truth {ask.name('truth')}.",
        )


def _source(layout: Layout, notes: list[str]) -> Source:
    roles = {key: use.option for key, use in layout.fields.items()}
    for model in layout.models:
        whose = f" ({model.name})" if len(layout.models) > 1 else ""
        for label, key in model.class_scores.items():
            roles[key] = f"score{whose}" if layout.fields[key].given_as else f"score {label}{whose}"
        roles |= {key: f"quantile {level:g}{whose}" for level, key in model.quantiles.items()}
        for role, own in (("prediction", model.prediction), ("score", model.score)):
            roles |= {own: (layout.fields[own].keyword or role) + whose} if own else {}
    named: dict[str, dict[str, None]] = {}
    files: dict[str, tuple[str, ...]] = {}
    for key, role in roles.items():
        use = layout.fields[key]
        if not use.column.startswith(ARRAY):
            named.setdefault(role, {})[use.given_as or use.name] = None
        if use.files is not None:
            files[role] = tuple(dict.fromkeys([*files.get(role, ()), *use.files]))
    columns = {role: ", ".join(own) for role, own in named.items()}
    said = tuple(dict.fromkeys([*layout.source.notes, *notes]))
    return Source(layout.source.files, columns, said, files)
