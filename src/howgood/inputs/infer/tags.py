"""Settle which tags there are, and which columns score them."""

from collections import Counter
from collections.abc import Callable, Collection

from howgood.data.rows import Model, Setup
from howgood.errors import InputError, suggest
from howgood.inputs.columns.names import name_key
from howgood.inputs.infer.classes import some
from howgood.inputs.infer.inquiry import Inquiry
from howgood.inputs.layout import BASELINE, Label, Outputs
from howgood.inputs.limits import MAX_TAGS
from howgood.inputs.parse.chunks import USUAL_MISSING
from howgood.inputs.parse.labels import fold, in_natural_order, spellings, value_of
from howgood.inputs.parse.lists import is_nested
from howgood.inputs.parse.tags import joined_tags, joining_mark, nested_cell
from howgood.wording import quoted


def refuse_joined_tags(ask: Inquiry) -> None:
    """Where nobody named the task, nor a decimal mark."""
    layout = ask.layout
    for key in ("truth", *layout.predictions) if layout.models and not layout.target else ():
        labels = [label for label in ask[key].labels or () if isinstance(label, str)]
        if (found := joining_mark(labels)) and not (layout.reading.decimal and ask.is_numeric(key)):
            raise joined_tags(ask.name(key), ask.cite(key, found[1]), found[0])


def settle_tags(ask: Inquiry) -> Setup:
    layout = ask.layout
    assert layout.target
    _refuse_stray_flag(ask)
    keys = [key for key, use in layout.fields.items() if use.tags is not None]
    found = {key: _tags_of(ask, key) for key in keys}
    found |= {f"\0{m.name}": Counter(m.class_scores.keys()) for m in layout.models if m.scores}
    every = {tag for tags in found.values() for tag in tags}
    by_value = all(tag.strip().removesuffix(".0").isdigit() for tag in every)
    padded = any(tag.startswith("0") and tag.removesuffix(".0") != "0" for tag in every)
    same: Callable[[str], Label] = value_of if by_value and not padded else name_key
    names: dict[Label, str] = {}
    for tags in found.values():
        own: dict[Label, float] = dict(tags.items())
        names = spellings(own, {tag: same(tag) for tag in tags}) | names
    if len(names) > MAX_TAGS or not found["truth"]:
        raise InputError(
            f"There are more than {MAX_TAGS:,} different tags, which is the limit."
            if found["truth"]
            else f"Column {ask.name('truth')} has no tag in any row.",
            fix="Check the columns that were named, and what stands between tags (--tags).",
        )
    order, truths = in_natural_order(names), {*map(same, found["truth"])}
    for key in keys:
        ask.code_labels(key, {tag: same(tag) for tag in found[key]}, order)
        _require_same_tags(ask, key, {*map(same, found[key])}, truths, names)
    models = tuple(_model(ask, each, same, order, truths, names) for each in layout.models)
    rule = layout.fields.get(BASELINE)
    return Setup(
        target=layout.target,
        classes=tuple(names[each] for each in order),
        models=models,
        baseline=Model(name=rule.name, prediction=BASELINE) if rule else None,
        rows_read=0,
        rows_used=0,
    )


def _refuse_stray_flag(ask: Inquiry) -> None:
    if stray := ask.survey.stray:
        raise InputError(
            f"Column {quoted(ask.layout.names[stray.column])} should hold 0 or 1 for each tag, "
            f"but has {quoted(stray.text)} at {ask.locate(stray.column, stray.row)}.",
            fix="Correct it, name it with --missing if it marks a gap, or pass scores as --score.",
        )


def _tags_of(ask: Inquiry, key: str) -> Counter[str]:
    use, reading, tags = ask.layout.fields[key], ask.layout.reading, ask[key].tags
    if use.tags:
        if len({*map(name_key, use.tags)}) < len(use.tags):
            raise InputError(f"Two columns of {ask.name(key)} are for one tag.", "Rename one.")
        return Counter(use.tags)
    if reading.missing is None and (
        gap := min((x for x in tags if fold(x) in USUAL_MISSING), default="")
    ):
        raise InputError(
            f"Column {ask.name(key)} has {ask.cite(key, gap)}, which could be a tag or a gap.",
            fix=f"Pass --missing {quoted(gap)} if the row is not known, or --missing '' if it is a "
            "tag. A row without tags has an empty cell.",
        )
    if nested := min(filter(is_nested, tags), default=""):
        raise nested_cell(ask.name(key), ask.cite(key, nested))
    if (joined := joining_mark(tags)) and ask[key].values >= sum(tags.values()):
        raise InputError(
            f"Column {ask.name(key)} has {ask.cite(key, joined[1])}, which may be several tags.",
            fix=f"Pass --tags '{joined[0]}', or write each row's tags as a JSON list.",
        )
    return tags


def _require_same_tags(
    ask: Inquiry, key: str, own: set[Label], truths: set[Label], names: dict[Label, str]
) -> None:
    """Flags that omit a tag would count as never predicting it, or as its never being true."""
    fields, apart = ask.layout.fields, bool(own and truths and not own & truths)
    for has, lacks, odd in (("truth", key, truths - own), (key, "truth", own - truths)):
        if odd and (fields[lacks].tags or apart):
            raise InputError(
                f"{ask.name(has)} has the tags {some(names[x] for x in odd)}, which "
                f"{ask.name(lacks)} lacks.",
                fix="Tags are matched by name, never by position: give both the same ones.",
            )


def _model(
    ask: Inquiry,
    model: Outputs,
    same: Callable[[str], Label],
    order: list[Label],
    truths: Collection[Label],
    names: dict[Label, str],
) -> Model:
    scored = {same(tag): key for tag, key in model.class_scores.items()}
    if not scored:
        return Model(name=model.name, prediction=model.prediction)
    if len(scored) < len(model.class_scores):
        raise InputError("Two columns hold the scores of one tag.", "Give each tag one column.")
    lacking = [names[each] for each in truths if each not in scored]
    spare = [names[each] for each in scored if each not in truths]
    if lacking and model.positional:
        raise InputError(
            f"The scores are {len(scored)} unnamed numbers for each row, and nothing says which "
            f"belongs to {some(lacking)}.",
            fix="Number the tags from 0, or name the scores: score=dict(zip(tags, proba.T)).",
        )
    if lacking or (spare and ask.layout.fields["truth"].tags):
        hint = suggest(spare[0], lacking) if spare and lacking else ""
        raise InputError(
            f"There are scores for tags, but none for {some(lacking)}."
            if lacking
            else f"There are scores for {some(spare)}, but {ask.name('truth')} has no such tags.",
            fix=f"{hint}Tags are matched by name: give the truth and the scores the same ones.",
        )
    for key in scored.values():
        ask.require_numbers(key, finite=False)
    return Model(
        name=model.name,
        prediction=model.prediction,
        class_scores=tuple(scored.get(each, "") for each in order),
        probabilities=all(ask[key].low >= 0 and ask[key].high <= 1 for key in scored.values()),
    )
