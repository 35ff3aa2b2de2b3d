"""A cut applied to rows that have no truth yet."""

from typing import Any, TypeAlias

from howgood.records.base import Estimate, Record, Source, TaskName, Threshold
from howgood.records.decisions import Decision
from howgood.records.reports import SCHEMA, Check, ReportRecord, Requirement, Result, Rows
from howgood.records.watching import Drift


class Listed(Record, frozen=True, kw_only=True):
    rank: int
    id: str
    score: Threshold


class ApplicationRecord(Record, frozen=True, kw_only=True):
    """`expected` has the precision, recall and number of cases of this very list.

    `first` is its top, and `validation` the report on a model that was trained for it.
    """

    schema: int = SCHEMA
    version: str
    task: TaskName
    positive: str | None
    lower_is_positive: bool = False
    confidence: float
    rows: Rows
    text: str
    decision: Decision
    expected: dict[str, Estimate]
    checks: dict[str, Check]
    requirements: tuple[Requirement, ...] = ()
    psi: float | None = None
    drift: Drift | None = None
    first: tuple[Listed, ...] = ()
    validation: ReportRecord | None = None
    source: Source = Source()
    options: dict[str, Any] = {}
    notes: tuple[str, ...] = ()


Document: TypeAlias = Result | ApplicationRecord
