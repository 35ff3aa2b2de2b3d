"""Divide a table into training, validation and test rows."""

import datetime
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from howgood.data.blocks import Array
from howgood.engine.catalog import target_for
from howgood.engine.settings import whole_option
from howgood.errors import InputError
from howgood.inputs import Table
from howgood.inputs.arrow import as_text
from howgood.records import Record
from howgood.validation.features import codes_of, feature_names, ranks_of, read_feature
from howgood.validation.splits.assignment import RowStructure, assign_sides, share_option
from howgood.validation.splits.copies import find_copies
from howgood.validation.splits.time_order import LEFT_OUT, for_reader, periods, read_gap, separated
from howgood.validation.targets import column_for, target_of, truth_column
from howgood.wording import listed, option, plural, quoted, threshold_text, whole

TEST_SIZE = 0.2
_ROLES: tuple[str, ...] = ("id", "group", "time")


class Side(Record, frozen=True, kw_only=True):
    """`classes` holds each class's share of the rows that have a truth."""

    rows: int
    classes: dict[str, float] = {}  # noqa: RUF012
    groups: int | None = None
    period: tuple[str, str] | None = None
    file: str | None = None


class Summary(Record, frozen=True, kw_only=True):
    schema: int = 1
    scheme: str
    seed: int
    rows: dict[str, int]
    left_out_by_cause: dict[str, int]
    sides: dict[str, Side]
    notes: tuple[str, ...] = ()


def _shares(options: dict[str, Any]) -> dict[str, float]:
    wanted = {"test": options.get("test_size", TEST_SIZE)}
    if "validation" in options or "validation_size" in options:
        wanted = {"validation": options.get("validation_size", TEST_SIZE), **wanted}
    held = {side: share_option(f"{side}_size", size) for side, size in wanted.items()}
    if sum(held.values()) > 1 - 1e-9:
        raise InputError(
            "--test-size and --validation-size leave no rows to train on.",
            fix="Make them add up to less than 100%.",
        )
    return {"train": 1 - sum(held.values()), **held}


def _truth(table: Table, options: dict[str, Any]) -> tuple[str | None, Array, tuple[str, ...]]:
    """The truth's column, each row's class or -1, and the classes; none for amounts."""
    found = truth_column(table, options.get("truth"))
    name = found[1] if found and found[0] is table else None
    target = found and target_of(*found, target_for(options.get("task")))
    if found is None or (target and not target.has_classes):
        return name, np.zeros(table.data.num_rows, np.int64), ()
    codes, classes = found[0].labels(found[1])
    return name, codes.astype(np.int64), classes


def divide(table: Table, options: dict[str, Any]) -> tuple[dict[str, Array], Summary]:
    """Each side's positions in the table, in the table's order, and a summary of them."""
    shares, size = _shares(options), table.data.num_rows
    seed = whole_option("seed", options.get("seed", 0), 2**32 - 1)
    if size < len(shares):
        raise InputError(
            f"The table has {plural(size, 'row')}, too few to split.", "Check that it is complete."
        )
    name, truth, classes = _truth(table, options)
    given = {r: column_for(table, options[r], r) for r in _ROLES if r in options}
    roles = {role: column for role, (source, column) in given.items() if source is table}
    roles |= {"truth": name} if name else {}
    names = feature_names(table, roles, options.get("features"), options.get("ignore"))
    copies = find_copies([read_feature(table, each, strict=False) for each in names], truth)
    group = time = None
    dates = False
    if "group" in given:
        codes, labels = given["group"][0].groups(given["group"][1])
        group = ranks_of(as_text(labels))[codes]
    if "time" in given:
        source, column = given["time"]
        typed = for_reader(source.data.column(column), source.reading.date_format)
        time, dates = replace(source, data=pa.table({column: typed})).times(column)
    gap = read_gap(options.get("gap"), time, dates=dates)
    for role, values in (("group", group), ("time", time)):
        if values is not None and (count := len(np.unique(values))) < len(shares):
            raise InputError(
                f"Column {quoted(given[role][1])} has {plural(count, f'different {role}')}, too "
                f"few for {len(shares)} sides.",
                fix=f"Name another column, or leave out {option(role)}.",
            )

    left_out = {}
    if time is None:
        _refuse_small_class(truth, classes, len(shares))
        structure = RowStructure.of(codes_of(truth), copies, group, None)
        side = assign_sides(structure, list(shares.values()), seed)
        scheme = "Shuffled" + " and stratified by class" * bool(classes)
    else:
        period = periods(time, list(shares.values()))
        in_gap = int((separated(period, time, gap, None, seed) == LEFT_OUT).sum())
        side = separated(period, time, gap, group, seed)
        spanning = int((side == LEFT_OUT).sum()) - in_gap
        left_out = {"in the gap": in_gap, "from groups that are on another side": spanning}
        scheme = f"In the order of {quoted(given['time'][1])}"
    if group is not None:
        scheme += f", with each {quoted(given['group'][1])} on one side"

    rows = {name: np.flatnonzero(side == i) for i, name in enumerate(shares)}
    if empty := [name for name, at in rows.items() if not len(at)]:
        raise InputError(
            f"No rows are left for the {empty[0]} side.",
            fix="Change the sizes, shorten --gap, or leave out --group or --time.",
        )
    sides = {
        name: Side(
            rows=len(at),
            classes=_class_shares(truth[at], classes),
            groups=None if group is None else len(np.unique(group[at])),
            period=None if time is None else _period(time[at], dates),
        )
        for name, at in rows.items()
    }
    used = sum(map(len, rows.values()))
    return rows, Summary(
        scheme=scheme,
        seed=seed,
        rows={"read": size, "used": used, "left_out": size - used},
        left_out_by_cause={cause: count for cause, count in left_out.items() if count},
        sides=sides,
        notes=(*table.source.notes, *_notes(side, copies.pattern, truth, sides, time is not None)),
    )


def _refuse_small_class(truth: Array, classes: tuple[str, ...], sides: int) -> None:
    counts = np.bincount(truth[truth >= 0], minlength=len(classes))
    if classes and counts.min() < sides:
        raise InputError(
            f"The class {quoted(classes[counts.argmin()])} has {plural(counts.min(), 'row')}, too "
            f"few to be on {sides} sides.",
            fix="Merge, remove or add to that class, or pass --task regression not to stratify.",
        )


def _period(time: Array, dates: bool) -> tuple[str, str]:
    def text(value: float) -> str:
        if not dates:
            return threshold_text(value)
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=value)
        return moment.isoformat(" ").removesuffix(" 00:00:00")

    return text(time.min()), text(time.max())


def _class_shares(truth: Array, classes: tuple[str, ...]) -> dict[str, float]:
    known = truth[truth >= 0]
    shares = np.bincount(known, minlength=len(classes)) / max(len(known), 1)
    return dict(zip(classes, shares.tolist(), strict=False))


def _notes(
    side: Array, pattern: Array, truth: Array, sides: dict[str, Side], timed: bool
) -> list[str]:
    notes = []
    if shared := int(np.isin(pattern[side > 0], pattern[side == 0]).sum()):
        why = "time order comes first" if timed else "keeping them together would skew the split"
        notes.append(f"Held-out rows with the features of a training row: {whole(shared)}; {why}.")
    if unknown := int((truth[side >= 0] < 0).sum()):
        notes.append(f"Rows without a truth, kept with the rest: {whole(unknown)}.")
    for name, each in sides.items():
        if lacking := [quoted(label) for label, share in each.classes.items() if not share]:
            notes.append(f"The {name} side has no row of {listed(lacking)}.")
    return notes
