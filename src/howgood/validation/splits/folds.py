"""Choose which rows each fit learns from, and which it is tested on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import PredefinedSplit

from howgood.data.blocks import Array
from howgood.engine.settings import Settings, as_number, number_option
from howgood.errors import InputError
from howgood.validation.features import rows_of
from howgood.validation.splits.assignment import RowStructure, assign_sides, share_option
from howgood.validation.splits.origins import origins_of
from howgood.validation.splits.time_order import LEFT_OUT, periods, read_gap, separated
from howgood.validation.study import Study
from howgood.wording import option, percent, plural, printable, quoted

FOLDS = 5


class Split(NamedTuple):
    train: Array
    test: Array


@dataclass(frozen=True)
class Scheme:
    splits: list[Split]
    description: str
    gap: float = 0.0


def splits_of(
    structure: RowStructure, shares: list[float], seed: int, gap: float = 0.0
) -> list[Split]:
    """Hold out each share in turn; in time order, each but the first. A side may be empty."""

    def rows(chosen: Array) -> Array:
        at = np.flatnonzero(chosen)
        return at[np.argsort(structure.order[at])]

    if structure.time is None:
        side = assign_sides(structure, shares, seed)
        return [Split(rows(side != fold), rows(side == fold)) for fold in range(len(shares))]
    if len(np.unique(structure.time)) < len(shares):
        return []
    period, splits = periods(structure.time, shares), []
    for fold in range(1, len(shares)):
        side = np.where(period > fold, LEFT_OUT, period == fold)
        side = separated(side, structure.time, gap, structure.group, seed + fold)
        splits.append(Split(rows(side == 0), rows(side == 1)))
    return splits


def even(parts: int) -> list[float]:
    return [1 / parts] * parts


def can_teach(study: Study, split: Split) -> bool:
    enough = len(split.test) > 0 and len(split.train) > 1
    return enough and (not study.of_classes or bool(np.ptp(study.truth[split.train])))


def choose_scheme(study: Study, options: dict[str, Any], settings: Settings) -> Scheme:
    asked: list[str] = [name for name in ("folds", "test_size", "train") if name in options]
    asked += ["fitted"] * bool(options.get("fitted") and "train" not in options)
    if len(asked) > 1:
        flags = " and ".join(map(option, asked))
        raise InputError(f"{flags} conflict: each says which rows to test on.", fix="Keep one.")
    if study.of_classes and not options.get("fitted") and not np.ptp(study.truth):
        raise InputError(
            f"Column {quoted(study.named('truth'))} has only the class "
            f"{quoted(study.setup.classes[study.truth[0]])}, so there is nothing to learn.",
            fix="Add rows of another class, or name another --truth.",
        )
    folds, structure = options.get("folds", FOLDS), study.structure
    own = isinstance(folds, str) or as_number(folds) is not None
    if "gap" in options and (not own or asked in (["train"], ["fitted"])):
        raise InputError("--gap has no effect when the test rows are given.", fix="Leave it out.")
    gap = read_gap(options.get("gap"), structure.time, dates=study.setup.time_is_dates)

    if study.is_training is not None:
        split = Split(np.flatnonzero(study.is_training), np.flatnonzero(~study.is_training))
        how = "already fitted" if options.get("fitted") else "fitted on the training table"
        scheme = Scheme([split], f"{how}, and tested on these rows")
    elif options.get("fitted"):
        split = Split(np.arange(0), np.arange(study.size))
        return Scheme([split], "already fitted, and tested on these rows")
    elif own:
        scheme = _by_shares(study, folds, options.get("test_size"), settings.seed, gap)
        if origins := origins_of(study, settings):
            splits = [Split(origins.known_for(train, test), test) for train, test in scheme.splits]
            scheme = Scheme(splits, f"{scheme.description}, {origins.words}", gap)
    else:
        scheme = _by_splitter(study, folds)
    for number, split in enumerate(scheme.splits, 1):
        _refuse_barren(study, split, f" in fold {number}" * (len(scheme.splits) > 1))
    return scheme


def _by_shares(study: Study, folds: Any, test_size: Any, seed: int, gap: float) -> Scheme:
    structure = study.structure
    if test_size is None:
        count = number_option("folds", folds, 2, 1e6, "a whole number of 2 or more")
        if not count.is_integer():
            raise InputError(f"--folds cannot be {folds!r}.", fix="Give a whole number.")
        shares = even(int(count) + (structure.time is not None))
        what, fewer = f"{count:.0f} folds", "Lower --folds"
    else:
        share = share_option("test_size", test_size)
        shares, what, fewer = [1 - share, share], "a hold-out", ""
    _refuse_too_few(study, len(shares), what, fewer)
    splits = splits_of(structure, shares, seed, gap)
    if test_size is not None:
        splits = splits[-1:]
        what = f"a hold-out of {percent(len(splits[0].test) / study.size)}"
    if structure.time is not None:
        what += f" in the order of {quoted(study.named('time'))}, trained on earlier rows only"
    else:
        what += ", shuffled" + " and stratified" * study.of_classes
    if structure.group is not None:
        what += f", with each {quoted(study.named('group'))} on one side"
    return Scheme(splits, what, gap)


def _refuse_too_few(study: Study, parts: int, what: str, fewer: str) -> None:
    structure = study.structure

    def refuse(has: str, otherwise: str, enough: int) -> InputError:
        fix = f"{fewer}, or {otherwise}." if fewer and enough > 1 else f"{otherwise.capitalize()}."
        return InputError(f"{has}, too few for {what}: {parts} are needed.", fix=fix)

    if study.size < parts:
        raise refuse(f"The table has {plural(study.size, 'usable row')}", "add rows", study.size)
    if structure.time is not None and (times := len(np.unique(structure.time))) < parts:
        has = f"Column {quoted(study.named('time'))} has {plural(times, 'different time')}"
        raise refuse(has, "leave out --time", times - 1)
    needed = parts if structure.time is None else 2
    if structure.group is not None and (groups := len(np.unique(structure.group))) < needed:
        has = f"Column {quoted(study.named('group'))} has {plural(groups, 'group')}"
        raise refuse(has, "leave out --group", groups)
    if study.of_classes and structure.time is None:
        counts = np.bincount(study.truth, minlength=len(study.setup.classes))
        if counts.min() < parts:
            label = quoted(study.setup.classes[counts.argmin()])
            has = f"The class {label} of {quoted(study.named('truth'))} has"
            numbers = not study.setup.target.has_positive and study.labels.dtype != object
            remedy = "merge, remove or add to that class"
            remedy += "; if these are amounts, pass --task regression" * numbers
            raise refuse(f"{has} {plural(counts.min(), 'row')}", remedy, counts.min())


def _refuse_barren(study: Study, split: Split, where: str) -> None:
    if can_teach(study, split):
        return
    fix = "Use fewer --folds or a --test-size, and check --time, --gap, --horizon and --group."
    if len(split.test) and len(split.train) > 1:
        label = quoted(study.setup.classes[study.truth[split.train[0]]])
        raise InputError(f"Every training row{where} is of the class {label}.", fix=fix)
    rows = f"{plural(len(split.train), 'row')} to train on and {len(split.test):,} to test on"
    raise InputError(f"There would be {rows}{where}.", fix=fix)


def _by_splitter(study: Study, splitter: Any) -> Scheme:
    """A splitter sees each usable row once, in time order if there is one."""
    origin, structure = study.rows["row"], study.structure
    first = np.unique(origin, return_index=True)[1]
    if structure.time is not None:
        first = first[np.argsort(structure.time[first], kind="stable")]
    name = type(splitter).__name__ if hasattr(splitter, "split") else "your list"
    try:
        pairs: Iterable[tuple[Any, Any]]
        if isinstance(splitter, PredefinedSplit) or not hasattr(splitter, "split"):
            # These hold positions in the table as it was given.
            pairs = splitter.split() if hasattr(splitter, "split") else splitter
        else:
            truth = study.labels[study.truth] if study.of_classes else study.truth
            groups = None if structure.group is None else structure.group[first]
            made = splitter.split(rows_of(study.native, first), truth[first], groups)
            pairs = ((origin[first[train]], origin[first[test]]) for train, test in made)
        splits = [Split(*(_rows_from(origin, side) for side in pair)) for pair in pairs]
    except Exception as error:  # a user's splitter may raise anything
        raise InputError(
            f"The folds of {name} could not be made: {printable(str(error)).rstrip('.')}.",
            fix="Pass a number, a scikit-learn splitter or (train, test) pairs as folds.",
        ) from error
    if not splits:
        raise InputError(f"There are no folds in {name}.", fix="Pass at least one.")
    return Scheme(splits, f"{plural(len(splits), 'fold')} from {name}")


def _rows_from(origin: Array, positions: Any) -> Array:
    """The study's rows that came from these positions in the table, in the order given."""
    wanted = np.asarray(positions)
    wanted = np.flatnonzero(wanted) if wanted.dtype == bool else wanted
    start = np.searchsorted(origin, wanted)
    counts = np.searchsorted(origin, wanted, side="right") - start
    found: Array = np.repeat(start - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    return found
