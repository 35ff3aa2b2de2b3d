"""The report and the comparison."""

from typing import Any, Literal, TypeAlias

from howgood.records.base import Estimate, Record, Source, TaskName, Transform
from howgood.records.decisions import Curves, Decile, Decision, NetBenefit
from howgood.records.diagnosis import (
    Calibration,
    ConfusedPair,
    Disagreement,
    ErrorProfile,
    Histogram,
    Miss,
    Period,
    Quantiles,
    Slice,
)
from howgood.records.forecasts import Forecast
from howgood.records.tasks import Outcomes, Retrieval, Tags
from howgood.records.watching import Fairness, Reference

SCHEMA = 1

Level: TypeAlias = Literal[
    "untrustworthy", "beats_baseline", "no_better", "inconclusive", "measured"
]


class Rows(Record, frozen=True, kw_only=True):
    """`units` counts the examples or queries, where the figures are means over those."""

    read: int
    used: int
    left_out: int
    left_out_by_cause: dict[str, int] = {}
    groups: int | None = None
    weighted: bool = False
    units: int | None = None

    @property
    def sampled(self) -> int:
        return self.units or self.used

    @staticmethod
    def counted(read: int, used: int, by_cause: dict[str, int]) -> "Rows":
        causes = {cause: rows for cause, rows in by_cause.items() if rows}
        return Rows(read=read, used=used, left_out=read - used, left_out_by_cause=causes)


class Verdict(Record, frozen=True, kw_only=True):
    """`why` explains the choice of lead metric. `headline` lists the metrics to show first.

    `barely` says that the baseline is beaten, but by little.
    """

    level: Level
    text: str
    lead_metric: str
    why: str = ""
    headline: tuple[str, ...] = ()
    winner: str | None = None
    barely: bool = False


class Confusion(Record, frozen=True, kw_only=True):
    """Rows are the truth. Counts are whole unless rows are weighted."""

    labels: tuple[str, ...]
    counts: tuple[tuple[int | float, ...], ...]


class ClassFigures(Record, frozen=True, kw_only=True):
    precision: Estimate
    recall: Estimate
    f1: Estimate
    support: int | float


class Check(Record, frozen=True, kw_only=True):
    """`finding` is what a failed check saw. `voids` says that the figures cannot be trusted.

    `limits` says that the level is at best inconclusive, and `excuses` at worst. `accepted` marks
    a failed check that was named in `--accept`.
    """

    status: Literal["passed", "failed", "not_checked"]
    message: str
    finding: str = ""
    voids: bool = False
    limits: bool = False
    excuses: bool = False
    accepted: bool = False


class Requirement(Record, frozen=True, kw_only=True):
    rule: str
    status: Literal["passed", "failed", "inconclusive"]
    message: str = ""
    rows_needed: int | None = None
    model: str | None = None


class Unscored(Record, frozen=True, kw_only=True):
    """The metrics had every row with a truth but no prediction been wrong, or been right.

    `segments` counts them by column and segment. There and in `classes`, figures are given only
    where a requirement needed them.
    """

    rows: int
    worst: dict[str, Estimate]
    best: dict[str, Estimate]
    classes: "dict[str, Unscored]" = {}
    segments: "dict[str, dict[str, Unscored]]" = {}


class Fold(Record, frozen=True, kw_only=True):
    """One fit: its metrics on held-out rows, and on the rows that it was trained on."""

    number: int
    train_rows: int
    test_rows: int
    metrics: dict[str, float | None]
    train_metrics: dict[str, float | None]


class Validation(Record, frozen=True, kw_only=True):
    """How held-out predictions were made. `train` and `test` are means over the folds."""

    model: str
    scheme: str
    features: tuple[str, ...]
    train: dict[str, float | None]
    test: dict[str, float | None]


class ReportRecord(Record, frozen=True, kw_only=True):
    """Everything known about one model.

    `against` has the baseline in words, for each metric whose baseline the user named, and
    `usual_baselines` for each whose usual baseline was picked from several. With
    `lower_is_positive`, a threshold flags the scores at or below it, and lists start at the lowest.
    With a `transform`, thresholds and scores are on what it gave, not on the columns as given.
    """

    schema: int = SCHEMA
    version: str
    name: str
    task: TaskName
    positive: str | None
    lower_is_positive: bool = False
    transform: Transform | None = None
    confidence: float
    rows: Rows
    verdict: Verdict
    metrics: dict[str, Estimate]
    against: dict[str, str] = {}
    usual_baselines: dict[str, str] = {}
    confusion: Confusion | None = None
    classes: dict[str, ClassFigures] = {}
    decision: Decision | None = None
    checks: dict[str, Check] = {}
    requirements: tuple[Requirement, ...] = ()
    slices: dict[str, dict[str, Slice]] = {}
    periods: tuple[Period, ...] = ()
    fairness: dict[str, Fairness] = {}
    reference: Reference | None = None
    calibration: Calibration | None = None
    misses: tuple[Miss, ...] = ()
    confused: tuple[ConfusedPair, ...] = ()
    errors: ErrorProfile | None = None
    quantiles: Quantiles | None = None
    forecast: Forecast | None = None
    outcomes: Outcomes | None = None
    tags: Tags | None = None
    retrieval: Retrieval | None = None
    curves: Curves | None = None
    thresholds: Curves | None = None
    deciles: tuple[Decile, ...] = ()
    net_benefit: tuple[NetBenefit, ...] = ()
    scores: Histogram | None = None
    unscored: Unscored | None = None
    folds: tuple[Fold, ...] = ()
    validation: Validation | None = None
    source: Source = Source()
    options: dict[str, Any] = {}
    notes: tuple[str, ...] = ()


class Difference(Record, frozen=True, kw_only=True):
    """First minus second. `p_value` is Holm-corrected across pairs; the interval is not."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    p_uncorrected: float | None = None
    method: str | None = None
    winner: str | None = None
    rows_needed: int | None = None
    reason: str | None = None


class Pair(Record, frozen=True, kw_only=True):
    first: str
    second: str
    metrics: dict[str, Difference]


class ComparisonRecord(Record, frozen=True, kw_only=True):
    """Several models on the same rows."""

    schema: int = SCHEMA
    version: str
    task: TaskName
    positive: str | None
    confidence: float
    rows: Rows
    verdict: Verdict
    models: dict[str, ReportRecord]
    pairs: tuple[Pair, ...]
    disagreements: tuple[Disagreement, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    source: Source = Source()
    options: dict[str, Any] = {}
    notes: tuple[str, ...] = ()


Result: TypeAlias = ReportRecord | ComparisonRecord
