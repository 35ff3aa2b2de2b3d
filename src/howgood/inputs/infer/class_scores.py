"""Match columns of scores to classes, by name and never by position."""

from dataclasses import replace
from typing import TypeAlias

from howgood.errors import InputError, suggest
from howgood.inputs.columns.candidates import prefix_splits, says_scores, split_prefix
from howgood.inputs.columns.names import OUTPUT_WORD, TRUTH_WORD
from howgood.inputs.infer.classes import Classes, find_classes, some
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.layout import Label, Outputs
from howgood.inputs.limits import MAX_CLASSES
from howgood.inputs.parse.matches import TIED
from howgood.wording import listed, quoted

_Family: TypeAlias = dict[str, str]
"""The keys of columns that share a prefix, by the rest of their names."""


def find_class_scores(ask: Inquiry, model: Outputs) -> None:
    """Adopt the candidates that are named after the classes, and drop the others."""
    plain = replace(model, candidates=())
    truth = ask["truth"]
    amounts = truth.fraction is not None and ask.is_numeric("truth") and ask.layout.target is None
    if amounts or not 0 < len(truth.labels or ()) <= MAX_CLASSES:
        return ask.change_model(plain, survey=False)
    classes = find_classes(ask, ["truth"])
    families: dict[str, _Family] = {}
    for key in model.candidates:
        name = ask.layout.fields[key].name
        if not ask[key].spelling.keys() & {"number", "boolean"}:
            continue
        prefix, text = ("", name) if classes.named(name) is not None else split_prefix(name)
        if text in families.setdefault(prefix, {}):
            raise InputError(
                f"More than one column is named {quoted(name)}.", "Rename or remove all but one."
            )
        families[prefix][text] = key
    matched = {prefix: _of_classes(family, classes) for prefix, family in families.items()}
    most = max(map(len, matched.values()), default=0)
    two = len(classes.names) <= 2 and ask.layout.may_have_positive
    if two and model.score:
        return ask.change_model(plain, survey=False)
    if most >= (1 if two else 2):
        prefix = _only(ask, {p: family for p, family in matched.items() if len(family) == most})
        return _adopt(ask, replace(model, score=None), classes, prefix, families[prefix])
    found = _after_any_prefix(ask, model, classes, two)
    adopted = replace(plain, score=None, class_scores=found) if found else plain
    return ask.change_model(adopted, survey=bool(found))


def _of_classes(family: _Family, classes: Classes) -> _Family:
    return {text: key for text, key in family.items() if classes.named(text) is not None}


def _only(ask: Inquiry, families: dict[str, _Family]) -> str:
    """The prefix of the one family that fits."""
    if len(families) > 1:
        rivals = listed([ask.name(next(iter(family.values()))) for family in families.values()])
        raise InputError(
            f"Columns {rivals} could each hold a class's scores.",
            fix="Name the ones to use with --score LABEL=COLUMN.",
        )
    return next(iter(families))


def _after_any_prefix(ask: Inquiry, model: Outputs, classes: Classes, two: bool) -> _Family:
    """Features, folds and soft labels are numbered too, so the values must bear the names out."""
    if model.prediction and ask[model.prediction].fraction is not None:
        return {}
    families: dict[str, _Family] = {}
    for key in model.candidates:
        if ask[key].values and ask.is_numeric(key):
            for prefix, text in prefix_splits(ask.layout.fields[key].name):
                families.setdefault(prefix, {})[text] = key

    def scores_in(prefix: str, family: _Family) -> _Family:
        named = _of_classes(family, classes)
        is_output = says_scores(prefix)
        complete = len({classes.named(text) for text in named}) == len(classes.names)
        graded = any(ask[key].fraction is not None for key in named.values())
        # A submission may name its scores after the target, but then has no other output.
        submitted = prefix.rstrip("_ .-") in ("target", "label") and not model.keys
        if not graded or (TRUTH_WORD.search(prefix) and not (is_output or submitted)):
            return {}
        bounded = all(0 <= ask[key].low <= ask[key].high <= 1 for key in named.values())
        # The family's other columns may be classes that the truth happens to lack.
        for keys in (named,) if family == named else (named, family):
            tried = replace(model, score=None, class_scores=keys)
            if bounded and len(keys) > 1 and (is_output or complete) and _sum_to_one(ask, tried):
                return keys if is_output or _bear_out(ask, tried, classes) else {}
        alone = two and bounded and len(named) == 1 and prefix[-1] in "_ .:=([-"
        whole = alone or (complete and not (two and bounded))
        return named if is_output and family == named and whole else {}

    found = {p: scores for p, family in families.items() if (scores := scores_in(p, family))}
    best = {prefix: family for prefix, family in found.items() if OUTPUT_WORD.search(prefix)}
    return found[_only(ask, best or found)] if found else {}


def _sum_to_one(ask: Inquiry, model: Outputs) -> bool:
    return model.name not in ask.surveyed(models=(model,)).off_one


def _bear_out(ask: Inquiry, model: Outputs, classes: Classes) -> bool:
    """Whether the top score's class is nearly always the prediction, if there is one."""
    if model.prediction is None:
        return True
    tops = [classes.named(text) for text in model.class_scores]
    decisions = ask.surveyed(models=(model,), decisions_by=model.prediction).decisions
    found = [(classes.identify(label), top, span) for (label, top), span in decisions.items()]
    if len(tops) == 2:  # the threshold need not be 0.5
        lowest = min((span.low for same, _, span in found if same == tops[0]), default=1.0)
        if all(span.high <= lowest for same, _, span in found if same != tops[0]):
            return True
    wrong = sum(span.rows for same, top, span in found if top != TIED and same != tops[top])
    return wrong <= 0.02 * sum(span.rows for span in decisions.values())


def _adopt(ask: Inquiry, model: Outputs, classes: Classes, prefix: str, family: _Family) -> None:
    """The family's other columns may be classes that the truth happens to lack."""
    chosen = matched = _of_classes(family, classes)
    extra = {
        text: key
        for text, key in family.items()
        if text not in matched
        and ask[key].values
        and ask.is_numeric(key)
        and not (classes.by_value and isinstance(classes.identify(text), str))
        and (prefix or 0 <= ask[key].low <= ask[key].high <= 1)
    }
    ask.change_model(replace(model, class_scores=matched))
    if extra and model.name in ask.survey.off_one:
        ask.change_model(replace(model, class_scores=matched | extra))
        if model.name not in ask.survey.off_one or (prefix and len(matched) > 1):
            chosen = matched | extra
        bounded = all(0 <= ask[key].low <= ask[key].high <= 1 for key in chosen.values())
        numbered = prefix and classes.by_value and len(classes.names) <= 2
        if numbered and model.name in ask.survey.off_one and (bounded or len(matched) == 1):
            chosen = {}  # pred_1 and pred_2 are folds or models
    ask.change_model(replace(model, class_scores=chosen, candidates=()), survey=bool(extra))


def match_class_scores(ask: Inquiry, model: Outputs, classes: Classes) -> dict[Label, str]:
    """Each class's key. A class that only the scores know of is added to the classes."""
    if model.positional:
        _require_positions(ask, model, classes)
    texts = list(model.class_scores)
    if all(classes.named(text) is None for text in texts):
        splits = [dict(prefix_splits(text)) for text in texts]
        shared = [[each[p] for each in splits] for p in splits[0] if all(p in s for s in splits)]
        fitting = [rest for rest in shared if any(classes.named(t) is not None for t in rest)]
        texts = fitting[0] if fitting else texts
    keys: dict[Label, str] = {}
    unknown: dict[Label, str] = {}
    for text, key in zip(texts, model.class_scores.values(), strict=True):
        if (same := classes.named(text)) is None:
            same = classes.identify(text)
            unknown[same] = text.strip()
        if same in keys:
            raise InputError(
                f"Columns {ask.name(keys[same])} and {ask.name(key)} both hold the scores of "
                f"class {quoted(text)}.",
                fix="Give each class one column.",
            )
        keys[same] = key
    lacking = [classes.names[same] for same in classes.of("truth") - keys.keys()]
    # Probabilities that sum to 1 without a class come from a model that never saw it.
    whole = model.name not in ask.survey.off_one
    one_of_two = len(keys) == 1 and len(classes.names | unknown) <= 2
    if lacking and not one_of_two and (unknown or not whole):
        stray = f", and {some(unknown.values())} is not in the truth" if unknown else ""
        hint = suggest(next(iter(unknown.values())), lacking) if unknown else ""
        raise InputError(
            f"There are class scores, but none for {some(lacking)}{stray}.",
            fix=f"{hint}Give each class its column with --score LABEL=COLUMN.",
        )
    classes.names |= unknown
    return keys


def _require_positions(ask: Inquiry, model: Outputs, classes: Classes) -> None:
    width = len(model.class_scores)
    if not (classes.by_value and set(classes.names) <= set(range(width))):
        raise InputError(
            f"The scores are a matrix of {width} unnamed columns, and nothing says which belongs "
            f"to which class of {ask.name('truth')} ({some(classes.names.values())}).",
            fix="Name them: score=dict(zip(model.classes_, proba.T)).",
        )
