"""The report and the comparison that users hold: records that show and save themselves."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict, replace

from howgood.engine.gates import check_comparison, check_report, parse_rule
from howgood.errors import InputError
from howgood.outputs import check_destinations, whole_file
from howgood.paths import PathLike, located
from howgood.records import ComparisonRecord, ReportRecord, Requirement, storage
from howgood.render.tables import ComparisonTables, ReportTables
from howgood.wording import printable, quoted

if TYPE_CHECKING:
    from howgood.api.plots import ComparisonPlots, ReportPlots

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


def write_report(result: "_Shown", path: Path, name: PathLike) -> None:
    """Write to `path` in the format of `name`."""
    content = getattr(result, check_format(name))()
    path.write_text(content, encoding="utf-8", errors="surrogateescape", newline="\n")


class _Shown:
    """What a report and a comparison have in common."""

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
        check_destinations([path], self.source.files)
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


class Report(_Shown, ReportRecord, frozen=True, kw_only=True):
    """How good one model is. Its fields are those of the JSON."""

    @classmethod
    def of(cls, record: ReportRecord) -> "Report":
        return cls(**asdict(record))

    @property
    def tables(self) -> ReportTables:
        return ReportTables(self)

    @property
    def plot(self) -> "ReportPlots":
        """Charts on Matplotlib axes, such as `report.plot.roc()`."""
        from howgood.api.plots import ReportPlots

        return ReportPlots(self)

    def require(self, *rules: str, on_value: bool = False) -> None:
        """Raise AssertionError unless the whole interval meets each rule, such as "recall>=0.8"."""
        __tracebackhide__ = True
        _insist([check_report(self, parse_rule(rule, self.task), on_value) for rule in rules])


class Comparison(_Shown, ComparisonRecord, frozen=True, kw_only=True):
    """Whether one model is really better than another. Its fields are those of the JSON."""

    models: dict[str, Report]  # type: ignore[assignment]

    @classmethod
    def of(cls, record: ComparisonRecord) -> "Comparison":
        models = {name: Report.of(report) for name, report in record.models.items()}
        return cls(**asdict(replace(record, models=dict(models))))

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
        parsed = [parse_rule(rule, self.task, list(self.models)) for rule in rules]
        _insist([each for rule in parsed for each in check_comparison(self, rule, on_value)])


def load(path: PathLike, *, max_bytes: int = MAX_REPORT_BYTES) -> Report | Comparison:
    """Open a report or a comparison that was saved as JSON, and is no larger than `max_bytes`."""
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
    return storage.from_dict(saved, Report, name)
