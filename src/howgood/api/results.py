"""The report and the comparison that users hold: records that show and save themselves."""

import os
from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict, replace

from howgood.engine.gates import check_application, check_comparison, check_report
from howgood.engine.rules import parse_rule
from howgood.errors import InputError
from howgood.outputs import check_destinations, whole_file
from howgood.paths import PathLike, located
from howgood.records import ApplicationRecord, ComparisonRecord, ReportRecord, Requirement, storage
from howgood.render.tables import ComparisonTables, ReportTables, Table
from howgood.wording import printable, quoted

if TYPE_CHECKING:
    from howgood.api.plots import ApplicationPlots, ComparisonPlots, ReportPlots
    from howgood.validation.refit import Refit

FORMATS = {".html": "to_html", ".htm": "to_html", ".md": "to_markdown", ".json": "to_json"}
MAX_REPORT_BYTES = 256 << 20


def check_format(path: PathLike) -> str:
    """The name of the method that writes a file of this kind."""
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise InputError(
            f"A report cannot be saved as {quoted(os.fspath(path), 200)}.",
            fix="End the name with .html, .md or .json.",
        )
    return FORMATS[suffix]


def write_report(result: "Shown", path: Path, name: PathLike) -> None:
    """Write to `path` in the format of `name`."""
    content = getattr(result, check_format(name))()
    path.write_text(content, encoding="utf-8", errors="surrogateescape", newline="\n")


def inputs_of(result: Any) -> list[str]:
    """The files that a result was made from."""
    named = (result.options.get(name) for name in ("reference", "train", "config"))
    return [*result.source.files, *(each for each in named if isinstance(each, str))]


def _model_of(result: Any) -> Any:
    if (refit := vars(result).get("_refit")) is None:
        raise AttributeError(
            "Only a result that has just fitted a model holds one: that of validate, or of apply "
            "with train. A saved or pickled result does not."
        )
    return refit.model


class Shown:
    """What a report, a comparison and an application have in common."""

    __slots__ = ()

    def to_dict(self: Any) -> dict[str, Any]:
        """The same data as `--json` gives."""
        return storage.to_dict(self)

    def to_json(self: Any) -> str:
        return storage.to_json(self)

    def to_text(self: Any, *, everything: bool = False, width: int = 80) -> str:
        """What the command prints; `everything` is `--all`."""
        from howgood.render.terminal import as_text

        return as_text(self, everything=everything, width=width)

    def to_markdown(self: Any) -> str:
        from howgood.render.markdown import as_markdown

        return as_markdown(self)

    def to_html(self: Any) -> str:
        """One page that needs nothing else."""
        from howgood.render.page import as_page

        return as_page(self)

    def save(self: Any, path: PathLike) -> None:
        """Write .html, .md or .json, whole or not at all."""
        check_format(path)
        check_destinations([path], inputs_of(self))
        with whole_file(path) as draft:
            write_report(self, draft, path)

    def _repr_html_(self: Any) -> str:
        from howgood.render.page import for_notebook

        return for_notebook(self)

    def __repr__(self) -> str:
        return self.to_text().rstrip("\n")


def _insist(requirements: list[Requirement]) -> None:
    unmet = [
        f"{printable(each.rule)} {'failed' if each.status == 'failed' else 'is inconclusive'}. "
        f"{each.message}"
        for each in requirements
        if each.status != "passed"
    ]
    if unmet:
        raise AssertionError("\n".join(unmet))


class Report(Shown, ReportRecord, frozen=True, kw_only=True, dict=True):
    """How good one model is. Its fields are those of the JSON."""

    @classmethod
    def of(cls, record: ReportRecord, refit: "Refit | None" = None) -> "Report":
        report = cls(**asdict(record))
        vars(report)["_refit"] = refit
        return report

    @property
    def model(self) -> Any:
        """After `validate`: the estimator, refitted on all the rows when first asked for."""
        return _model_of(self)

    @property
    def tables(self) -> ReportTables:
        return ReportTables(self)

    @property
    def plot(self) -> "ReportPlots":
        """Charts on Matplotlib axes, such as `report.plot.roc()`."""
        from howgood.api.plots import ReportPlots

        return ReportPlots(self)

    def values(self, prefix: str = "") -> dict[str, float]:
        """Each metric's value and the ends of its interval, as a logger such as MLflow takes them.

        Nulls are left out, and `ndcg@10` is `ndcg_at_10`.

        >>> from howgood import evaluate
        >>> report = evaluate(truth=[1, 0, 1, 0], prediction=[1, 0, 0, 0], metrics="recall")
        >>> {name: round(value, 2) for name, value in report.values("val_").items()}
        {'val_recall': 0.5, 'val_recall_low': 0.09, 'val_recall_high': 0.91}
        """
        return {
            f"{prefix}{name.replace('@', '_at_')}{end}": float(value)
            for name, each in self.metrics.items()
            for end, value in (("", each.value), ("_low", each.low), ("_high", each.high))
            if value is not None
        }

    def require(self, *rules: str, on_value: bool = False) -> None:
        """Raise AssertionError unless the whole interval meets each rule, such as "recall>=0.8"."""
        __tracebackhide__ = True
        parsed = [parse_rule(rule, self.task, segmented=self.slices) for rule in rules]
        _insist([check_report(self, rule, on_value) for rule in parsed])


class Comparison(Shown, ComparisonRecord, frozen=True, kw_only=True):
    """Whether one model is really better than another. Its fields are those of the JSON."""

    models: dict[str, Report]  # type: ignore[assignment]

    @classmethod
    def of(cls, record: ComparisonRecord, refits: "Sequence[Refit]" = ()) -> "Comparison":
        each = zip_longest(record.models.items(), refits)
        models = {name: Report.of(report, refit) for (name, report), refit in each}
        return cls(**asdict(replace(record, models=dict(models))))

    @property
    def model(self) -> Any:
        raise AttributeError("A comparison has several models: use .models[NAME].model.")

    @property
    def tables(self) -> ComparisonTables:
        return ComparisonTables(self)

    @property
    def plot(self) -> "ComparisonPlots":
        """Charts on Matplotlib axes, such as `comparison.plot.differences()`."""
        from howgood.api.plots import ComparisonPlots

        return ComparisonPlots(self)

    def require(self, *rules: str, on_value: bool = False) -> None:
        """Raise AssertionError unless each rule, such as "new:roc_auc>=old-0.01", is met."""
        __tracebackhide__ = True
        columns = next(iter(self.models.values())).slices
        parsed = [parse_rule(rule, self.task, list(self.models), columns) for rule in rules]
        _insist([each for rule in parsed for each in check_comparison(self, rule, on_value)])


class Application(Shown, ApplicationRecord, frozen=True, kw_only=True, dict=True):
    """Which new rows to act on, and what to expect of them. Its fields are those of the JSON."""

    @classmethod
    def of(
        cls, record: ApplicationRecord, table: Callable[[], Table] | None, refit: "Refit | None"
    ) -> "Application":
        found = cls(**asdict(record))
        vars(found).update(_table=table, _refit=refit)
        return found

    @property
    def table(self) -> Table:
        """The whole list, as `--flagged` writes it, in columns that a DataFrame takes."""
        if (table := vars(self).get("_table")) is None:
            raise AttributeError(
                "The whole list is not kept in a saved or pickled result, nor brought back from a "
                "cluster unless flagged= names a file for it."
            )
        return {name: [*values] for name, values in table().items()}

    @property
    def model(self) -> Any:
        """With `train`: the estimator that scored the rows."""
        return _model_of(self)

    @property
    def plot(self) -> "ApplicationPlots":
        from howgood.api.plots import ApplicationPlots

        return ApplicationPlots(self)

    def require(self, *rules: str, on_value: bool = False) -> None:
        """Raise AssertionError unless each rule, such as "psi<0.25", is met."""
        __tracebackhide__ = True
        _insist([check_application(self, parse_rule(x, self.task), on_value) for x in rules])


def load(path: PathLike, *, max_bytes: int = MAX_REPORT_BYTES) -> Report | Comparison | Application:
    """Open a result that was saved as JSON, and is no larger than `max_bytes`."""
    name, content = quoted(os.fspath(path), 200), bytearray()
    try:
        with located(path).open("rb") as file:
            # A pipe has no size, so it is measured as it is read.
            size = os.fstat(file.fileno()).st_size
            while size <= max_bytes and (block := file.read(1 << 22)):
                content += block
                size = max(size, len(content))
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.", "Check the path.") from error
    if size > max_bytes:
        raise InputError(
            f"{name} is larger than {max_bytes / 2**20:,.4g} MB, the limit for a saved report.",
            fix="Check that it is a report and not the data. To open a larger one, use "
            "howgood.load(path, max_bytes=...).",
        )
    saved = storage.parsed(content, name)
    if "models" in saved:
        return storage.from_dict(saved, Comparison, name)
    if "expected" in saved:
        return storage.from_dict(saved, Application, name)
    return storage.from_dict(saved, Report, name)
