"""The frozen records that a report is made of. Their fields are the JSON format."""

from howgood.records.applications import ApplicationRecord, Document, Listed
from howgood.records.base import (
    WITHIN_FOLDS,
    Estimate,
    Gain,
    Record,
    Source,
    TaskName,
    Threshold,
    as_threshold,
)
from howgood.records.decisions import Costs, Curves, Decile, Decision, NetBenefit, TieFill
from howgood.records.diagnosis import (
    Calibration,
    CalibrationBin,
    ConfusedPair,
    Density,
    Disagreement,
    ErrorProfile,
    Histogram,
    Miss,
    Period,
    Quantiles,
    Scale,
    SizeBin,
    Slice,
)
from howgood.records.forecasts import (
    BySeries,
    Forecast,
    Horizon,
    Naive,
    NaiveName,
    Series,
    Some,
    Trace,
)
from howgood.records.reports import (
    SCHEMA,
    Check,
    ClassFigures,
    ComparisonRecord,
    Confusion,
    Difference,
    Fold,
    Level,
    Pair,
    ReportRecord,
    Requirement,
    Result,
    Rows,
    Unscored,
    Validation,
    Verdict,
)
from howgood.records.tasks import Example, Judge, Outcomes, Query, Retrieval, Tags
from howgood.records.watching import Change, Drift, Fairness, ProtectedGroup, Reference, Shares
