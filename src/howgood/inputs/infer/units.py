"""Settle the outcomes of examples, the results of queries, and which model each row is of."""

from dataclasses import replace

from howgood.data.rows import CHECKED, GRADE, MODEL, UNIT, Model, Setup
from howgood.errors import InputError
from howgood.inputs.columns.units import RULE
from howgood.inputs.infer.classes import refuse_sheet_error, some
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.infer.side_columns import check_filled
from howgood.inputs.layout import BASELINE, Label
from howgood.inputs.limits import MAX_MODELS, require_models
from howgood.inputs.parse.labels import identities, shown, value_of
from howgood.inputs.parse.lists import is_nested, printed_items
from howgood.inputs.parse.tags import nested_cell
from howgood.wording import natural, quoted

_FAIL_AND_PASS: tuple[tuple[Label, Label], ...] = (
    ("no", "yes"),
    ("fail", "pass"),
    ("failed", "passed"),
    ("failure", "success"),
    ("incorrect", "correct"),
    ("wrong", "correct"),
    ("wrong", "right"),
    ("i", "c"),
    ("irrelevant", "relevant"),
    ("not relevant", "relevant"),
)


def settle_units(ask: Inquiry) -> Setup:
    layout = ask.layout
    assert layout.target
    check_filled(ask, UNIT)
    for key, use in layout.fields.items():
        if key in (*layout.outputs, CHECKED, GRADE, BASELINE, RULE):
            _require_values(ask, key)
            if use.role == "score":
                ask.require_numbers(key, finite=False)
            else:
                _settle_marks(ask, key)
    if layout.mark_in_percent and (wide := [x for x in layout.outputs if ask[x].high > 1]):
        raise InputError(
            f"--baseline is a percentage, which is read as a fraction, but column "
            f"{ask.name(wide[0])} has {ask.cite(wide[0], ask[wide[0]].high)}.",
            fix="Give the baseline on the outcomes' own scale, without the %.",
        )
    models = [Model(name=x.name, prediction=x.prediction, score=x.score) for x in layout.models]
    if names := _model_names(ask):
        models = [replace(models[0], name=name) for name in names]
    baseline = None
    if BASELINE in layout.fields:
        baseline = Model(name=layout.fields[BASELINE].name, prediction=BASELINE)
    elif RULE in layout.fields:
        baseline = Model(name=layout.fields[RULE].name, score=RULE)
    return Setup(
        target=layout.target,
        models=tuple(models),
        baseline=baseline,
        mark=layout.mark,
        rows_read=0,
        rows_used=0,
    )


def _require_values(ask: Inquiry, key: str) -> None:
    if not ask[key].values:
        raise InputError(
            f"Column {ask.name(key)} has no value in any row.",
            fix="Check the columns that were named, and how gaps are written (--missing).",
        )
    refuse_sheet_error(ask, key)


def _settle_marks(ask: Inquiry, key: str) -> None:
    """Words for pass and fail become 1 and 0."""
    facts, given = ask[key], ask.layout.positive
    same = identities(facts.labels or (), by_value=True, decimal=ask.layout.fields[key].decimal)
    found = {*same.values()}
    if given is not None and not (found <= {0, 1} and isinstance(value_of(given), str)):
        passing = value_of(given)
        if passing not in found or len(found) > 2:
            has = some(map(shown, facts.labels)) if facts.labels else "many values"
            raise InputError(
                f"With --positive {quoted(shown(given))}, column {ask.name(key)} should hold that "
                f"mark and one other, but it has {has}.",
                fix="Correct the marks, name gaps with --missing, or write numbers.",
            )
    elif pair := next((pair for pair in _FAIL_AND_PASS if found and found <= {*pair}), None):
        passing = pair[1]
    else:
        _refuse_odd_marks(ask, key, same)
        in_words = ask.layout.target and ask.layout.target.own_results and len(found) <= 2
        ask.require_numbers(key, hint=" For words, name the pass with --positive." * bool(in_words))
        return
    ask.codes[key] = {label: int(each == passing) for label, each in same.items()}


def _refuse_odd_marks(ask: Inquiry, key: str, same: dict[Label, Label]) -> None:
    """Naming a pass, or a whole object, as a gap would be no fix."""
    text, name = ask[key].spelling.get("text", ""), ask.name(key)
    if is_nested(text):
        raise nested_cell(name, ask.cite(key, text))
    if printed_items(text) is not None:
        raise InputError(
            f"Column {name} has a list, {ask.cite(key, text)}.",
            fix="Give each trial a row of its own, with its example's --id.",
        )
    pair = max(_FAIL_AND_PASS, key=lambda pair: len({*pair} & {*same.values()}))
    odd = [label for label, each in same.items() if each not in pair]
    if 0 < len(odd) < len(same):
        raise InputError(
            f"Column {name} has {some(map(shown, odd))} beside its marks for pass and fail, as in "
            f"{ask.cite(key, odd[0])}.",
            fix=f"Write {quoted(str(pair[0]))} for those that count as failures. Name any that are "
            "not known with --missing.",
        )


def _model_names(ask: Inquiry) -> list[str]:
    """None where each model has a column of its own."""
    layout = ask.layout
    if MODEL not in layout.fields:
        return []
    labels, optional = ask[MODEL].labels, layout.fields[MODEL].optional
    found = sorted({shown(label) for label in labels or ()}, key=lambda x: (natural(x), x))
    if optional and (ask[MODEL].missing or UNIT not in layout.fields or len(found) < 2):
        ask.forget(MODEL)
        return []
    check_filled(ask, MODEL)
    if empty := [name for name in layout.file_models if name not in found]:
        raise InputError(f"The file of {quoted(empty[0])} has no rows.", "Check how it was saved.")
    if not optional:
        require_models(ask.name(MODEL), MAX_MODELS + 1 if labels is None else len(found))
    names = [*dict.fromkeys(layout.file_models)] or found
    ask.code_labels(MODEL, {label: shown(label) for label in labels or ()}, [*names])
    return [] if optional else names
