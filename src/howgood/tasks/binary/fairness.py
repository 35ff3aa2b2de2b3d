"""How often each protected group is flagged, caught and wrongly flagged."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from howgood.data.blocks import column_of, length
from howgood.data.dataset import Dataset
from howgood.data.rows import Segmenting
from howgood.engine.assessment import Assessment
from howgood.engine.binning import bins_of
from howgood.engine.figures import OF_PROTECTED, TESTED_RATES
from howgood.errors import InputError
from howgood.records import Estimate, Fairness, ProtectedGroup
from howgood.stats.cells import Together, tally_cells
from howgood.stats.measure import NO_INTERVAL
from howgood.stats.shift import trials_behind
from howgood.stats.upward import Rates, widest_gap
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.classification.counts import Counts, Table, cell_of
from howgood.tasks.classification.metrics import proportion
from howgood.wording import listed, quoted

_FLAG, _CODE = "is flagged", "protected group"
_RATES: dict[str, tuple[Callable[[Counts], tuple[float, float]], str]] = {
    "base_rate": (lambda c: (c.positives, c.total), ""),
    "flag_rate": (lambda c: (c.flagged, c.total), ""),
    "pass_rate": (lambda c: (c.cleared, c.total), ""),
    "recall": (lambda c: (c.tp, c.positives), "no positive rows"),
    "false_positive_rate": (lambda c: (c.fp, c.negatives), "no negative rows"),
    "precision": (lambda c: (c.tp, c.flagged), "no flags"),
}


class _Rate(NamedTuple):
    estimate: Estimate
    trials: float = 0.0
    """How many independent rows it is worth."""


class _Group(NamedTuple):
    rows: int
    rates: dict[str, _Rate]


def _group(rows: Dataset, level: float) -> _Group:
    cell = cell_of(column_of(_FLAG))
    cells = tally_cells(rows, cell, 4)
    counts = Counts(*cells.weight.tolist())
    table = Table(counts, cells, rows, Together.of(rows, cell, 4) if rows.dependent else None)
    rates = {}
    for name, (parts, lacking) in _RATES.items():
        estimator = proportion(parts, lambda _: 0.0, f"the group has {lacking}")
        found = estimator.on(table, (0, 1))._replace(baseline=None, excess=None)
        rates[name] = _Rate(found.estimate(level))
        if found.value is not None:
            # One cluster, such as one customer's rows, is worth one trial.
            trials = trials_behind(rates[name].estimate, level) or 1.0
            rates[name] = rates[name]._replace(trials=trials)
    return _Group(rows.size.rows, rates)


def _rates(groups: dict[str, _Group], name: str) -> Rates:
    known = [x.rates[name] for x in groups.values() if x.rates[name].estimate.value is not None]
    return Rates(np.array([x.estimate.value for x in known]), np.array([x.trials for x in known]))


def _compared(groups: dict[str, _Group], name: str, data: Dataset, level: float) -> Estimate:
    rates, relative = _rates(groups, name), OF_PROTECTED[name].direction > 0
    without = [quoted(x) for x, each in groups.items() if each.rates[name].estimate.value is None]
    if len(rates.values) < 2:
        having = f" with {_RATES[name][1].removeprefix('no ')}" * bool(without)
        return Estimate(reason=f"it needs two groups{having}")
    low, high = float(rates.values.min()), float(rates.values.max())
    if relative and not high:
        return Estimate(reason=f"{'no' if name == 'flag_rate' else 'every'} row was flagged")
    value, level_at = low / high if relative else high - low, float(relative)
    if not data.size.varies:
        return Estimate(value, baseline=level_at, reason=NO_INTERVAL)
    ends = widest_gap(rates, level, relative=relative)
    least, most = sorted(1 - end if relative else end for end in ends)
    method = data.method("Jeffreys square-and-add, allowing for the choice of groups")
    remark = f"it leaves out {listed(without)}, with {_RATES[name][1]}" if without else None
    return Estimate(value, min(least, value), max(most, value), method, level_at, remark)


def _differ(rates: Rates, level: float) -> bool:
    """Bonferroni over every pair of groups, either way round, and over the rates."""
    looks = math.perm(len(rates.values), 2) * len(TESTED_RATES)
    return bool(looks) and rates.exceeds(1.0, 0.0, 0.9 * (1 - level) / looks, -1)


def _of_column(found: Assessment[TwoClasses], column: Segmenting) -> Fairness:
    data, level, flags = found.data, found.task.settings.confidence, found.summary.table()[1].column
    bins = bins_of(data, column, for_others=True)
    code, kept = bins.code, {"truth", "weight", "count", "group", "tick", _FLAG, _CODE}
    scored = data.derive(lambda block: {_FLAG: flags(block), _CODE: code(block)}).only(kept)

    def groups_of(rows: Dataset) -> dict[str, _Group]:
        each = rows.segments(column_of(_CODE), len(bins.labels), lambda own: _group(own, level))
        return {label: group for label, group in zip(bins.labels, each, strict=True) if group}

    def figures(groups: dict[str, _Group]) -> dict[str, Estimate]:
        return {each.name: _compared(groups, x, data, level) for x, each in OF_PROTECTED.items()}

    def known(groups: dict[str, _Group]) -> dict[str, _Group]:
        return {label: group for label, group in groups.items() if label != bins.labels[-1]}

    groups, with_unscored = groups_of(scored), {}
    if found.unscored:
        rest = found.unscored.data.derive(
            lambda block: {_FLAG: np.zeros(length(block), bool), _CODE: code(block)}
        )
        with_unscored = figures(known(groups_of(scored.extended(rest.only(kept)))))
    own = figures(known(groups))
    return Fairness(
        groups={
            label: ProtectedGroup(rows=x.rows, **{k: rate.estimate for k, rate in x.rates.items()})
            for label, x in groups.items()
        },
        flag_rate_ratio=own["flag_rate_ratio"],
        pass_rate_ratio=own["pass_rate_ratio"],
        recall_gap=own["recall_gap"],
        false_positive_rate_gap=own["false_positive_rate_gap"],
        clear=tuple(
            x for x in TESTED_RATES if data.size.varies and _differ(_rates(known(groups), x), level)
        ),
        unknown=bins.labels[-1] if bins.labels[-1] in groups else None,
        with_unscored=with_unscored,
    )


def fairness_of(found: Assessment[TwoClasses]) -> dict[str, Fairness]:
    columns = found.task.setup.protected
    if columns and found.summary.flagged is None:
        raise InputError(
            "--protected compares who is flagged, but these scores have no default cut.",
            fix="Set one with --threshold or --capacity.",
        )
    return {column.name: _of_column(found, column) for column in columns}
