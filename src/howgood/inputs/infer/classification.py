"""Settle the classes, the positive one, and where each model's labels and scores stand."""

from dataclasses import replace

from howgood.data.rows import MANY_CLASSES, TWO_CLASSES, Model, Setup, Target
from howgood.errors import InputError, suggest
from howgood.inputs.infer import tasks
from howgood.inputs.infer.baselines import with_baseline_classes
from howgood.inputs.infer.class_scores import match_class_scores
from howgood.inputs.infer.classes import Classes, find_classes, refuse_doubtful_na, some
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.infer.segments import note_lookalikes
from howgood.inputs.layout import Label, Outputs
from howgood.inputs.parse.labels import fold, in_order, pair_of, shown
from howgood.wording import listed, quoted

_OPPOSITE = {"yes": "no", "no": "yes", "true": "false", "false": "true"}


def settle_classes(ask: Inquiry) -> Setup:
    """The setup of a truth that holds classes."""
    layout = ask.layout
    keys = ["truth", *layout.predictions]
    classes = find_classes(ask, keys)
    if len(keys) > 1 and layout.may_have_positive and not pair_of(classes.names):
        classes = _match_pairs(ask, keys) or classes
    for key in keys[1:]:
        _require_overlap(ask, classes, key)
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

    order = _binary_order(ask, classes) if target.has_positive else in_order(classes.names)
    for key in keys:
        ask.code_labels(key, classes.identity[key], order)
    names = tuple(classes.names[same] for same in order)
    note_lookalikes(ask, "truth", list(names))
    ordered = {name: tuple(own.get(same, "") for same in order) for name, own in scored.items()}
    models = tuple(_model(ask, m, target, names, ordered.get(m.name, ())) for m in layout.models)
    setup = Setup(target=target, classes=names, models=models, rows_read=0, rows_used=0)
    return with_baseline_classes(ask, setup, classes, order)


def _match_pairs(ask: Inquiry, keys: list[str]) -> Classes | None:
    """Match yes/no with 1/0 and the like, where the fields each use a usual pair of their own."""
    own = {key: find_classes(ask, [key]) for key in keys}
    pairs = {key: pair for key in keys if (pair := pair_of(own[key].names))}
    if len(pairs) < len(keys) or pair_of(s for key in keys for s in own[key].names):
        return None
    negatives = {pairs[key][0] for key in keys if pairs[key][0] in own[key].names}
    if negatives >= {0, -1} and ask.layout.target is None:
        # Anomaly detectors write -1 for the very rows that a truth marks with 1.
        raise InputError(
            f"Columns {listed([ask.name(key) for key in keys])} mix the labels 0/1 and -1/1.",
            fix="Pass --task binary if -1 means 0, or --task multiclass if they differ; "
            "otherwise recode one column.",
        )
    classes, target = own[keys[0]], pairs[keys[0]]
    for key in keys[1:]:
        mine = own[key].identity[key]
        classes.identity[key] = {label: target[pairs[key].index(s)] for label, s in mine.items()}
        if pairs[key] != target:
            ask.notes.append(
                f"In column {ask.name(key)}, {pairs[key][1]} was taken to mean {target[1]}, and "
                f"{pairs[key][0]} to mean {target[0]}."
            )
    for same in {s for key in keys for s in classes.of(key)} - classes.names.keys():
        classes.names[same] = _absent_name(same, classes.names)
    return classes


def _require_overlap(ask: Inquiry, classes: Classes, key: str) -> None:
    """Refuse predictions written in other labels than the truth."""
    truth, predicted = classes.of("truth"), classes.of(key)
    both = truth | predicted
    if truth & predicted or pair_of(both) or (len(both) == 2 and ask.layout.positive is not None):
        return
    hint = " If they are scores, pass them as --score." if ask.is_numeric(key) else ""
    raise InputError(
        f"The predictions in {ask.name(key)} ({some(classes.names[s] for s in predicted)}) share "
        f"no label with the truth in {ask.name('truth')} "
        f"({some(classes.names[s] for s in truth)}).",
        fix=f"Write both columns with the same labels.{hint}",
    )


def _binary_order(ask: Inquiry, classes: Classes) -> list[Label]:
    """The negative class, then the positive. One that the rows lack is added to the names."""
    names, given = classes.names, ask.layout.positive
    positive = None if given is None else classes.identify(given)
    pair = pair_of([*names] if positive is None else [*names, positive])
    if positive is None:
        if pair is None:
            hint = " For quantities, pass --task regression." if classes.by_value else ""
            raise InputError(
                f"Column {ask.name('truth')} has the labels {some(names.values())}, and nothing "
                "says which class is the positive one.",
                fix=f"Name the class that you want to find with --positive.{hint}",
            )
        positive = pair[1]
    elif positive not in names and pair is None:
        raise InputError(
            f"The positive class {quoted(shown(given or 0))} is not in column {ask.name('truth')}, "
            f"which has {some(names.values())}.",
            fix=f"{suggest(str(given), names.values())}Pass one of its labels as --positive.",
        )
    negative = next((same for same in (*names, *(pair or ())) if same != positive), None)
    if negative is None:
        negative = f"not {names[positive]}"
        names[negative] = negative
    for same in (negative, positive):
        if same not in names:
            names[same] = _absent_name(same, names)
    return [negative, positive]


def _absent_name(same: Label, names: dict[Label, str]) -> str:
    """Spell the missing half of a usual pair like the half that is there."""
    present = next(iter(names.values()))
    other = _OPPOSITE.get(fold(present))
    if other is None:
        return str(same)
    return other.upper() if present.isupper() else other.title() if present.istitle() else other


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
    beyond = [key for key in classes.identity if classes.of(key) - truth]
    key = beyond[0] if beyond and len(truth) <= 2 else "truth"
    rows = ask[key].labels or {}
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
    ask: Inquiry, model: Outputs, target: Target, names: tuple[str, ...], by_class: tuple[str, ...]
) -> Model:
    keys = model.scores
    for key in keys:
        ask.require_numbers(key, finite=False)
    bounded = bool(keys) and all(ask[key].low >= 0 and ask[key].high <= 1 for key in keys)
    whole = model.name not in ask.survey.off_one or (target.has_positive and len(keys) == 1)
    built = Model(name=model.name, prediction=model.prediction, probabilities=bounded and whole)
    if not by_class:
        return replace(built, score=model.score)
    built = replace(built, sum_to_one=built.probabilities and len(keys) > 1)
    if not target.has_positive:
        return replace(built, class_scores=by_class, margins=bounded)
    if not by_class[1]:
        raise InputError(
            f"Column {ask.name(keys[0])} holds the scores of {quoted(names[0])}, but the positive "
            f"class is {quoted(names[1])}. Scores are never flipped.",
            fix="Name the positive class's column with --score, or change --positive.",
        )
    other = None if built.probabilities else by_class[0] or None
    return replace(built, score=by_class[1], other_score=other)
