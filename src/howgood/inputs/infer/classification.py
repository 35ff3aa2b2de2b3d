"""Settle the classes, and where each model's labels and scores stand."""

from dataclasses import replace

from howgood.data.rows import Model, Setup
from howgood.data.targets import MANY_CLASSES, TWO_CLASSES, Target
from howgood.errors import InputError
from howgood.inputs.infer import tasks
from howgood.inputs.infer.class_scores import match_class_scores
from howgood.inputs.infer.classes import (
    Classes,
    binary_order,
    find_classes,
    labels_in,
    match_pairs,
    refuse_doubtful_na,
    require_overlap,
    some,
)
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.infer.segments import note_lookalikes
from howgood.inputs.layout import Label, Outputs
from howgood.inputs.parse.labels import in_order, pair_of
from howgood.wording import quoted


def settle_classes(ask: Inquiry) -> Setup:
    """The setup of a truth that holds classes."""
    layout = ask.layout
    keys = ["truth", *layout.predictions]
    classes = find_classes(ask, keys)
    if len(keys) > 1 and layout.may_have_positive and not pair_of(classes.names):
        classes = match_pairs(ask, keys) or classes
    for key in keys[1:]:
        require_overlap(ask, classes, key)
    _refuse_doubtful_nas(ask, keys, classes)
    scored = {m.name: match_class_scores(ask, m, classes) for m in layout.models if m.class_scores}

    many = len(classes.names) > 2
    target = layout.target or (MANY_CLASSES if many else TWO_CLASSES)
    single = [model for model in layout.models if model.score]
    if not layout.may_have_positive and layout.positive is not None:
        raise InputError(
            "A multiclass task has no positive class.", "Leave out --positive or --task."
        )
    needs_two = any(len(classes.of("truth")) <= 2 or not m.prediction for m in single)
    two_asked = target.has_positive or layout.positive is not None
    if many and layout.may_have_positive and (two_asked or needs_two):
        raise _not_two_classes(ask, classes)
    if single and not target.has_positive:
        fix = "Give one for each class with --score LABEL=COLUMN, or only the --prediction."
        tasks.drop_score(ask, single[0], "one score cannot rank several classes", fix)
        return settle_classes(ask)

    order = binary_order(ask, classes) if target.has_positive else in_order(classes.names)
    for key in keys:
        ask.code_labels(key, classes.identity[key], order)
    names = tuple(classes.names[same] for same in order)
    note_lookalikes(ask, "truth", list(names))
    models = tuple(_model(ask, m, target, order, names, scored.get(m.name)) for m in layout.models)
    return Setup(target=target, classes=names, models=models, rows_read=0, rows_used=0)


def _refuse_doubtful_nas(ask: Inquiry, keys: list[str], classes: Classes) -> None:
    """NA is a missing value among numbers, and beside two classes that one score ranks."""
    models = ask.layout.models
    ranked = all(model.score or 0 < len(model.class_scores) <= 2 for model in models)
    if not (classes.by_value or (ranked and len(classes.names) <= 2)):
        for key in keys:
            refuse_doubtful_na(ask, key)


def _not_two_classes(ask: Inquiry, classes: Classes) -> InputError:
    """Point at the rarest label that is one too many."""
    truth = classes.of("truth")
    key = next(
        (key for key in classes.identity if len(truth) <= 2 and classes.of(key) - truth), "truth"
    )
    rows = labels_in(ask, key)
    strays = [t for t in rows if key == "truth" or classes.identity[key][t] not in truth]
    rarest = min(strays, key=lambda label: rows[label])
    return InputError(
        f"A binary task needs two classes, but there are {len(classes.names):,}: "
        f"{some(classes.names.values())}. Column {ask.name(key)} has {ask.cite(key, rarest)}.",
        fix="Correct stray labels, or mark gaps with --missing. For many classes, leave out "
        "--positive and pass --task multiclass with a --prediction or with --score LABEL=COLUMN; "
        "for quantities, pass --task regression.",
    )


def _model(
    ask: Inquiry,
    model: Outputs,
    target: Target,
    order: list[Label],
    names: tuple[str, ...],
    by_class: dict[Label, str] | None,
) -> Model:
    keys = model.scores
    for key in keys:
        ask.require_numbers(key, finite=False)
    bounded = bool(keys) and all(ask[key].low >= 0 and ask[key].high <= 1 for key in keys)
    whole = model.name not in ask.survey.off_one or (target.has_positive and len(keys) == 1)
    built = Model(name=model.name, prediction=model.prediction, probabilities=bounded and whole)
    if by_class is None:
        return replace(built, score=model.score)
    if not target.has_positive:
        return replace(built, class_scores=tuple(by_class.get(same, "") for same in order))
    if order[1] not in by_class:
        raise InputError(
            f"Column {ask.name(keys[0])} holds the scores of {quoted(names[0])}, but the positive "
            f"class is {quoted(names[1])}. Scores are never flipped.",
            fix="Name the positive class's column with --score, or change --positive.",
        )
    return replace(built, score=by_class[order[1]])
