"""Make one row for each example, with each model's mean over its trials."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, length, row_count, total
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.data.rows import CHECKED, MODEL, UNIT, Model
from howgood.errors import InputError
from howgood.tasks.units import gathering
from howgood.tasks.units.gathering import Clash, Clashes
from howgood.wording import Unit, number, quoted

EXAMPLES = Unit(
    "example",
    "examples",
    unscored_as="missing outcomes of {}",
    lacking="a missing outcome",
    all_scored="No outcome is missing.",
)
ABSENT = "absent"
"""Some model has no outcome at all for the example."""
_ROWS, _GAPS, _TWICE = "rows with outcomes", "rows without", "checked twice"


class Keys(NamedTuple):
    """One model's columns. Those from `checked` on are totals over its checked trials, divided by
    all its trials, so that an example counts by the share of it that was checked."""

    value: str
    trials: str
    lost: str
    checked: str = ""
    truth: str = ""
    mark: str = ""
    product: str = ""
    too_high: str = ""
    too_low: str = ""
    """These two are plain counts."""

    @staticmethod
    def of(model: Model) -> "Keys":
        return Keys(*model.gathered)


@dataclass(frozen=True)
class Scale:
    """What all the outcomes, and any truths, are like."""

    low: float
    high: float
    pass_or_fail: bool
    repeated: bool

    @property
    def is_share(self) -> bool:
        return self.low >= 0 and self.high <= 1

    @property
    def ends(self) -> tuple[float, float]:
        return (0.0, 1.0) if self.is_share else (self.low, self.high)


class _Source(NamedTuple):
    column: str
    model: int | None
    """Its code, where each row is of one."""
    keys: Keys


def by_example(loaded: Loaded) -> Loaded:
    loaded = gathering.with_truths(loaded)
    setup, rows, truths = loaded.setup, loaded.rows, [each.rows for each in loaded.history]
    judged = bool(truths) or CHECKED in rows.keys
    stacked = MODEL in rows.keys and len(setup.models) > 1
    models = [*setup.models, *filter(None, [setup.baseline])]
    sources = [
        _Source(
            each.prediction or "",
            i if stacked and i < len(setup.models) else None,
            Keys(*(f"{name} {i}" for name in Keys._fields[: None if judged else 3])),
        )
        for i, each in enumerate(models)
    ]
    scale = _scale_of([rows, *truths], {CHECKED, *(each.column for each in sources)})
    _check_mark(setup.mark, scale)
    if UNIT in rows.keys:
        sides = gathering.side_keys(setup, rows)
        examples, found = rows.per_unit(
            UNIT, truths, lambda block, others: _of_examples(block, others, sources, sides)
        )
        clashes = gathering.first_clashes(found)
        if twice := clashes.get(_TWICE):
            raise InputError(
                f"The example {gathering.name_of(loaded, twice.unit)} has two truths, at "
                f"{gathering.places_of(loaded, twice)}.",
                fix="Keep one for each example, or put each trial's truth in its own row.",
            )
        setup = gathering.settled_sides(loaded, clashes, EXAMPLES)
        examples = gathering.named_and_ticked(examples, loaded.series)
    else:
        examples = rows.derive(lambda b: _totals(b, b.get(CHECKED), sources, lambda x: x * 1.0))
    gathered = [
        Model(name=model.name, gathered=tuple(filter(None, source.keys)))
        for model, source in zip(models, sources, strict=True)
    ]
    gaps, unpaired, repeats, absent, short = examples.summed(lambda b: _counts(b, sources)).tolist()
    if absent == examples.stored:
        raise _nothing_shared(examples, setup.models, sources)
    setup = replace(
        gathering.with_left_out(setup, {"no outcome": gaps, "no match in some model": unpaired}),
        models=tuple(gathered[: len(setup.models)]),
        baseline=gathered[-1] if setup.baseline else None,
        arranged=replace(scale, repeated=bool(repeats)),
    )
    unscored = examples.where(lambda block: _is_short(block, sources)) if short else None
    scored = examples.where(lambda block: ~block[ABSENT]) if absent else examples
    return replace(loaded, setup=setup, rows=scored, unscored=unscored, history=())


def _scale_of(tables: list[Dataset], keys: set[str]) -> Scale:
    def of_block(block: Block) -> list[tuple[float, float, bool]]:
        known = (x[~np.isnan(x)] for key in keys if (x := block.get(key)) is not None)
        return [(x.min(), x.max(), ((x == 0) | (x == 1)).all()) for x in known if len(x)]

    def merged(parts: list[list[tuple[float, float, bool]]]) -> list[tuple[float, float, bool]]:
        if not (found := [each for some in parts for each in some]):
            return []
        lows, highs, plain = zip(*found, strict=True)
        return [(float(min(lows)), float(max(highs)), all(plain))]

    (ends,) = merged([table.fold(of_block, merged) for table in tables])
    return Scale(*ends, repeated=False)


def _check_mark(mark: float | None, scale: Scale) -> None:
    if mark is not None and not (0 <= mark <= 1 if scale.pass_or_fail else np.isfinite(mark)):
        raise InputError(
            f"--baseline {number(mark)} is no {'pass rate' if scale.pass_or_fail else 'mean'}.",
            fix="Give it on the outcomes' own scale, as in 0.25 or 25%.",
        )


def _of_examples(
    block: Block, others: list[Block], sources: list[_Source], sides: list[str]
) -> tuple[Block, Clashes]:
    found, clashes = gathering.sides_of(block, sides, among_truths=False)
    starts, counts, checked = gathering.unit_starts(block), row_count(block), block.get(CHECKED)
    for truths in others:
        checked, twice = _looked_up(block[UNIT], truths)
        clashes |= twice

    def add(amounts: Array) -> Array:
        amounts = amounts * (1.0 if counts is None else counts)
        return np.add.reduceat(amounts, starts) if len(starts) else amounts

    totals = _totals(block, checked, sources, add)
    return found | totals | {"truth": np.ones(len(starts), bool)}, clashes


def _looked_up(units: Array, truths: Block) -> tuple[Array, Clashes]:
    known = ~np.isnan(truths[CHECKED])
    codes, values, rows = (np.asarray(truths[key])[known] for key in (UNIT, CHECKED, "row"))
    again = np.flatnonzero(codes[1:] == codes[:-1])
    twice = [Clash(int(rows[i + 1]), int(rows[i]), int(codes[i]), True) for i in again]
    at = np.searchsorted(codes, units)
    found = np.where(np.append(codes, -1).take(at) == units, np.append(values, 0).take(at), np.nan)
    return found, {_TWICE: min(twice)} if twice else {}


def _totals(
    block: Block, checked: Array | None, sources: list[_Source], add: Callable[[Array], Array]
) -> Block:
    found: Block = {}
    gaps = np.zeros(length(block), bool)
    for column, model, keys in sources:
        own = np.ones(len(gaps), bool) if model is None else block[MODEL] == model
        lost = own & np.isnan(block[column])
        known, gaps = own & ~lost, gaps | lost
        marks, trials = np.where(known, block[column], 0.0), add(known)
        some = np.maximum(trials, 1)
        found |= {keys.value: add(marks) / some, keys.trials: trials, keys.lost: add(lost)}
        if checked is not None:
            known = known & ~np.isnan(checked)
            truths, marks = np.where(known, checked, 0.0), marks * known
            shares = {keys.checked: known, keys.truth: truths, keys.mark: marks}
            found |= {key: add(x) / some for key, x in shares.items()}
            found[keys.product] = add(truths * marks) / some
            found |= {keys.too_high: add(marks > truths), keys.too_low: add(marks < truths)}
    absent = np.any([found[each.keys.trials] == 0 for each in sources], axis=0)
    return found | {ABSENT: absent, _ROWS: add(~gaps), _GAPS: add(gaps)}


def _is_short(block: Block, sources: list[_Source]) -> Array:
    lost = np.any([block[each.keys.lost] > 0 for each in sources], axis=0)
    return np.asarray(block[ABSENT] | lost)


def _counts(block: Block, sources: list[_Source]) -> list[float]:
    counts, absent = row_count(block), block[ABSENT]
    tried = (block[each.keys.trials] + block[each.keys.lost] for each in sources)
    return [
        total(block[_GAPS], counts),
        total(block[_ROWS] * absent, counts),
        sum(total(each > 1, None) for each in tried),
        total(absent, None),
        total(_is_short(block, sources), None),
    ]


def _nothing_shared(
    examples: Dataset, models: tuple[Model, ...], sources: list[_Source]
) -> InputError:
    def first_id(key: str) -> str:
        def of_block(block: Block) -> list[tuple[int, str]]:
            at = np.flatnonzero(block[key])
            at = at[np.argsort(block["row"][at])[:1]].tolist()
            return [(block["row"][i], block["id"][i].as_py()) for i in at]

        found = [each for some in examples.collect(of_block) for each in some]
        return f"ids like {quoted(min(found)[1])}" if found else "none"

    each = zip(models[:2], sources, strict=False) if "id" in examples.keys else ()
    have = ", and ".join(f"{quoted(x.name)} has {first_id(own.keys.trials)}" for x, own in each)
    return InputError(
        f"No example has an outcome from every model{': ' * bool(have)}{have}.",
        fix="Models are compared on the same examples. Check --id, and that they ran one task.",
    )
