"""Read the user's present rule or model, once the task and the classes are settled without it."""

from dataclasses import replace

from howgood.data.rows import Model, Setup
from howgood.errors import InputError
from howgood.inputs.infer.classes import (
    Classes,
    find_classes,
    refuse_doubtful_na,
    refuse_sheet_error,
    some,
    too_many,
)
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.layout import BASELINE, Label
from howgood.inputs.limits import MAX_CLASSES
from howgood.inputs.parse.labels import identities, in_order, pair_of, spellings


def with_baseline_amounts(ask: Inquiry, setup: Setup) -> Setup:
    if (model := _found(ask)) is None:
        return setup
    ask.require_numbers(BASELINE)
    return replace(setup, baseline=model)


def with_baseline_classes(
    ask: Inquiry, setup: Setup, classes: Classes, order: list[Label]
) -> Setup:
    """`order` holds the identities of the setup's classes."""
    if (model := _found(ask)) is None:
        return setup
    rows, decimal = ask[BASELINE].labels or {}, ask.layout.fields[BASELINE].decimal
    identity = identities(rows, by_value=classes.by_value, decimal=decimal)
    if not setup.target.has_positive:
        added = _further_classes(ask, classes, identity)
        ask.code_labels(BASELINE, identity, [*order, *added])
        scored = [m for m in setup.models if m.class_scores]
        padded = {m: replace(m, class_scores=m.class_scores + ("",) * len(added)) for m in scored}
        models = tuple(padded.get(m, m) for m in setup.models)
        names = (*setup.classes, *added.values())
        return replace(setup, classes=names, models=models, baseline=model)
    if identity and not {*identity.values()} <= {*order}:
        identity = _as_pair(ask, order) or identity
    if identity and {*identity.values()} <= {*order}:
        ask.code_labels(BASELINE, identity, order)
        return replace(setup, baseline=model)
    return replace(setup, baseline=_as_scores(ask, model, setup.classes))


def _found(ask: Inquiry) -> Model | None:
    if BASELINE not in ask.layout.fields:
        return None
    if not ask[BASELINE].values:
        raise InputError(
            f"The baseline {ask.name(BASELINE)} has no value in any row that could be used.",
            fix="Name another column, or leave out --baseline.",
        )
    if ask[BASELINE].stored_dates:
        ask.require_numbers(BASELINE)
    refuse_sheet_error(ask, BASELINE)
    if ask[BASELINE].missing:
        ask.notes.append(
            f"Rows where only the baseline {ask.name(BASELINE)} is missing were left out, so that "
            "it is judged on the same rows as the model."
        )
    return Model(name=ask.layout.fields[BASELINE].name, prediction=BASELINE)


def _as_pair(ask: Inquiry, order: list[Label]) -> dict[Label, Label] | None:
    """Match yes/no with 1/0 and the like, as a model's labels are."""
    if len(ask[BASELINE].labels or ()) > MAX_CLASSES:
        return None
    own = find_classes(ask, [BASELINE])
    theirs, ours = pair_of(own.names), pair_of(order)
    if not (theirs and ours):
        return None
    if {theirs[0], ours[0]} == {0, -1} and ask.layout.target is None:
        raise InputError(
            f"Columns {ask.name('truth')} and {ask.name(BASELINE)} mix the labels 0/1 and -1/1.",
            fix="Pass --task binary if -1 means 0; otherwise recode one column.",
        )
    ask.notes.append(
        f"In column {ask.name(BASELINE)}, {theirs[1]} was taken to mean {ours[1]}, and "
        f"{theirs[0]} to mean {ours[0]}."
    )
    return {label: ours[theirs.index(same)] for label, same in own.identity[BASELINE].items()}


def _as_scores(ask: Inquiry, model: Model, names: tuple[str, ...]) -> Model:
    facts = ask[BASELINE]
    hint = f" A baseline holds either scores or the labels {some(names)}."
    if "text" in facts.spelling and "number" not in facts.spelling and facts.labels:
        known = identities(names, by_value=False, decimal=None).values()
        own = identities(facts.labels, by_value=False, decimal=None)
        stray = next((text for text in own if own[text] not in known), facts.spelling["text"])
        raise InputError(
            f"Column {ask.name(BASELINE)} has {ask.cite(BASELINE, stray)}, which is not a class.",
            fix=f"Correct it, or name it with --missing if it marks a gap.{hint}",
        )
    ask.require_numbers(BASELINE, finite=False, hint=hint)
    if facts.fraction is None:
        ask.notes.append(
            f"Column {ask.name(BASELINE)} has numbers that are not classes, so it was read as "
            "scores."
        )
    bounded = facts.low >= 0 and facts.high <= 1
    return Model(name=model.name, score=BASELINE, probabilities=bounded)


def _further_classes(
    ask: Inquiry, classes: Classes, identity: dict[Label, Label]
) -> dict[Label, str]:
    """Labels that only the baseline has. Like a model's, they are its mistakes."""
    facts, name = ask[BASELINE], ask.name(BASELINE)
    further = in_order({*identity.values()} - classes.names.keys())
    fractions = [same for same in further if isinstance(same, float) and not same.is_integer()]
    if facts.fraction is not None and ask.is_numeric(BASELINE) and (fractions or not identity):
        raise InputError(
            f"Column {name} has {ask.cite(BASELINE, fractions[0] if fractions else facts.fraction)}"
            ", but a baseline for many classes holds labels.",
            fix="Give the class that it predicts for each row.",
        )
    if facts.labels is None or len(classes.names) + len(further) > MAX_CLASSES:
        raise too_many(ask, BASELINE)
    if not classes.by_value:
        refuse_doubtful_na(ask, BASELINE)
    names = spellings(facts.labels, identity)
    if names.keys().isdisjoint(classes.names):
        raise InputError(
            f"The baseline {name} ({some(names.values())}) shares no label with the truth in "
            f"{ask.name('truth')} ({some(classes.names[s] for s in classes.of('truth'))}).",
            fix="Write both columns with the same labels.",
        )
    if further and not ask.layout.models:
        stray = next(label for label, same in identity.items() if same == further[0])
        raise InputError(
            f"The baseline {name} has {ask.cite(BASELINE, stray)}, a class that no row has as its "
            "truth, so no model could be fitted for it.",
            fix="Write it as one of the truth's classes, or name it with --missing to leave those "
            "rows out.",
        )
    added = {same: names[same] for same in further}
    if added:
        ask.notes.append(
            f"Only the baseline {name} predicts {some(added.values())}, which counts as a mistake."
        )
    return added
