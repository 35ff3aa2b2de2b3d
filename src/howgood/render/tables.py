"""A report's tables, as dicts of columns that `pandas.DataFrame` and `polars.DataFrame` take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from msgspec.structs import astuple

from howgood import records
from howgood.engine.findings import Ranked, ranking_of
from howgood.records import ComparisonRecord, Curves, Estimate, ReportRecord

Table: TypeAlias = dict[str, list[Any]]

_ENDS = ("", "_low", "_high")
_ESTIMATE = (*Estimate.__struct_fields__[:-1], "gain", "gain_low", "gain_high")


def _table(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    listed = list(rows)
    return {name: [row[i] for row in listed] for i, name in enumerate(names)}


def _flat(estimate: Estimate) -> tuple[Any, ...]:
    return *astuple(estimate)[:-1], *(astuple(estimate.gain) if estimate.gain else [None] * 3)


def _ends(estimates: Iterable[Estimate]) -> list[Any]:
    return [value for each in estimates for value in astuple(each)[:3]]


def _of_records(kind: Any, rows: Iterable[Any]) -> Table:
    return _table(kind.__struct_fields__, map(astuple, rows))


def _of_curves(curves: Curves | None) -> Table:
    names = [name for name in Curves.__struct_fields__ if name not in ("complete", "next_score")]
    if curves is None:
        return _table(names, [])
    table = {name: list(column) for name in names if (column := getattr(curves, name)) is not None}
    return table | {"threshold": [float(each) for each in curves.threshold]}


@dataclass(frozen=True)
class ReportTables:
    """`pandas.DataFrame(report.tables.metrics)`. A table that does not apply has no rows."""

    _report: ReportRecord

    @property
    def metrics(self) -> Table:
        rows = ((name, *_flat(each)) for name, each in self._report.metrics.items())
        return _table(("metric", *_ESTIMATE), rows)

    @property
    def confusion(self) -> Table:
        found = self._report.confusion
        labels, counts = (found.labels, found.counts) if found else ((), ())
        rows = ((a, b, counts[i][j]) for i, a in enumerate(labels) for j, b in enumerate(labels))
        return _table(("truth", "prediction", "count"), rows)

    @property
    def classes(self) -> Table:
        metrics = ("precision", "recall", "f1")
        names = [name + end for name in metrics for end in _ENDS]
        rows = (
            (label, row.support, *_ends(getattr(row, name) for name in metrics))
            for label, row in self._report.classes.items()
        )
        return _table(("class", "support", *names), rows)

    @property
    def curves(self) -> Table:
        """The points of the ROC, precision-recall, gain and cost curves."""
        return _of_curves(self._report.curves)

    @property
    def thresholds(self) -> Table:
        return _of_curves(self._report.thresholds)

    @property
    def deciles(self) -> Table:
        return _of_records(records.Decile, self._report.deciles)

    @property
    def net_benefit(self) -> Table:
        return _of_records(records.NetBenefit, self._report.net_benefit)

    @property
    def calibration(self) -> Table:
        curve = self._report.calibration.curve if self._report.calibration else ()
        rows = ((each.rows, each.predicted, *astuple(each.observed)[:3]) for each in curve)
        return _table(("rows", "predicted", "observed", "low", "high"), rows)

    @property
    def slices(self) -> Table:
        rows = (
            (column, label, part.rows, part.weak, name, *_flat(estimate))
            for column, parts in self._report.slices.items()
            for label, part in parts.items()
            for name, estimate in part.metrics.items()
        )
        return _table(("column", "segment", "rows", "weak", "metric", *_ESTIMATE), rows)

    @property
    def protected(self) -> Table:
        """Each protected group's rates."""
        rates = records.ProtectedGroup.__struct_fields__[1:]
        rows = (
            (column, label, own.rows, *_ends(astuple(own)[1:]))
            for column, found in self._report.fairness.items()
            for label, own in found.groups.items()
        )
        return _table(("column", "group", "rows", *(x + end for x in rates for end in _ENDS)), rows)

    @property
    def changes(self) -> Table:
        """Each metric in the reference, and its change since."""
        found = self._report.reference.metrics if self._report.reference else {}
        rows = ((name, x.then.value, *astuple(x)[:4]) for name, x in found.items())
        return _table(("metric", "then", "change", "low", "high", "p_value"), rows)

    @property
    def periods(self) -> Table:
        periods = self._report.periods
        beside = [x + end for each in periods[:1] for x in each.beside for end in _ENDS]
        rows = (
            (each.label, each.rows, *_flat(each.estimate), each.weak, *_ends(each.beside.values()))
            for each in periods
        )
        return _table(("period", "rows", *_ESTIMATE, "weak", *beside), rows)

    @property
    def horizons(self) -> Table:
        found = self._report.forecast.horizons if self._report.forecast else ()
        rows = ((each.first, each.last, each.rows, *_flat(each.estimate)) for each in found)
        return _table(("first", "last", "rows", *_ESTIMATE), rows)

    @property
    def series(self) -> Table:
        """The worst first; of over 100, the 50 at each end."""
        found = self._report.forecast and self._report.forecast.series
        return _of_records(records.Series, found.ranked if found else ())

    @property
    def misses(self) -> Table:
        return _of_records(records.Miss, self._report.misses)

    @property
    def confused(self) -> Table:
        return _of_records(records.ConfusedPair, self._report.confused)

    @property
    def checks(self) -> Table:
        rows = ((code, each.status, each.message) for code, each in self._report.checks.items())
        return _table(("check", "status", "message"), rows)

    @property
    def requirements(self) -> Table:
        return _of_records(records.Requirement, self._report.requirements)

    @property
    def folds(self) -> Table:
        rows = (
            (fold.number, fold.train_rows, fold.test_rows, key, fold.train_metrics.get(key), value)
            for fold in self._report.folds
            for key, value in fold.metrics.items()
        )
        return _table(("fold", "train_rows", "test_rows", "metric", "train", "test"), rows)


@dataclass(frozen=True)
class ComparisonTables:
    _comparison: ComparisonRecord

    @property
    def metrics(self) -> Table:
        rows = (
            (model, name, *_flat(each))
            for model, report in self._comparison.models.items()
            for name, each in report.metrics.items()
        )
        return _table(("model", "metric", *_ESTIMATE), rows)

    @property
    def ranking(self) -> Table:
        """The best on the lead metric first, with how the paired test sets each against it."""
        return _table(Ranked._fields, ranking_of(self._comparison))

    @property
    def folds(self) -> Table:
        each = {x: ReportTables(report).folds for x, report in self._comparison.models.items()}
        rows = ((x, *row) for x, own in each.items() for row in zip(*own.values(), strict=True))
        return _table(("model", *next(iter(each.values()))), rows)

    @property
    def pairs(self) -> Table:
        rows = (
            (pair.first, pair.second, name, *astuple(each))
            for pair in self._comparison.pairs
            for name, each in pair.metrics.items()
        )
        return _table(("first", "second", "metric", *records.Difference.__struct_fields__), rows)

    @property
    def requirements(self) -> Table:
        return _of_records(records.Requirement, self._comparison.requirements)
