"""A measured metric, whose confidence interval can be had at any level."""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from howgood.data.blocks import Column, length
from howgood.data.dataset import Dataset
from howgood.records import Difference, Estimate

Bounds: TypeAlias = tuple[float, float]
Interval: TypeAlias = Callable[[float], Bounds | None]
PairedTest: TypeAlias = Callable[["Measure", "Measure", float, Dataset, float], Difference | None]
"""Takes two measures, their difference, the rows that they share and the confidence level."""

Cause: TypeAlias = Literal["rows", "model", "input"]
"""These rows cannot define it; the model's own answers undefine it; it needs other outputs."""

TOO_LARGE = "the numbers are too large to work with"
NO_INTERVAL = "these rows cannot give an interval"


class Undefined(ArithmeticError):
    """Why there is no value. People read the text, and code reads the cause."""

    def __init__(self, text: str, cause: Cause = "rows") -> None:
        super().__init__(text, cause)
        self.text, self.cause = text, cause


def ratio(part: Any, whole: Any, text: str, cause: Cause = "rows") -> Any:
    """`part / whole`. Arrays, which hold a value for each threshold, get NaN where undefined."""
    if isinstance(whole, float | int | complex) and whole == 0:
        raise Undefined(text, cause)
    return part / whole


class Measure(NamedTuple):
    value: float | None = None
    baseline: "Measure | None" = None
    """The same metric of a rule without a model. It has no interval of its own."""
    undefined: Undefined | None = None
    remark: str | None = None
    """What a value leaves out."""
    method: str | None = None
    interval: Interval | None = None
    influence: Column | None = None
    """The value's change for each unit of weight added to a row. It may be sent to a worker."""
    test: PairedTest | None = None
    """The estimator's own paired test, where that is better than a t test on influences."""

    @property
    def reason(self) -> str | None:
        return self.undefined.text if self.undefined else self.remark

    @property
    def available(self) -> bool:
        """Whether the model gives the outputs that the metric needs."""
        return self.undefined is None or self.undefined.cause != "input"

    def bounds(self, level: float) -> Bounds | None:
        if self.value is None or self.interval is None:
            return None
        ends = self.interval(level)
        if ends is None or not (math.isfinite(ends[0]) and math.isfinite(ends[1])):
            return None
        return float(min(ends[0], self.value)), float(max(ends[1], self.value))

    def interval_of(self, convert: Callable[[float], float]) -> Interval:
        """The interval of a monotone function of the value."""

        def interval(level: float) -> Bounds | None:
            ends = self.bounds(level)
            return ends and (min(map(convert, ends)), max(map(convert, ends)))

        return interval

    def by(self, means: str) -> "Measure":
        """The measure with a note, before its method, of how its rows were come by."""
        return self._replace(method=self.method and f"{means}; {self.method}")

    def estimate(self, level: float) -> Estimate:
        baseline = self.baseline.value if self.baseline else None
        if bounds := self.bounds(level):
            return Estimate(self.value, *bounds, self.method, baseline, self.reason)
        return Estimate(self.value, baseline=baseline, reason=self.reason or NO_INTERVAL)


def point(value: float, baseline: Measure | None = None) -> Measure:
    """A value without its interval."""
    if not math.isfinite(value):
        return Measure(None, baseline, Undefined(TOO_LARGE))
    if 1 < abs(value) < 1 + 1e-14:  # rounding must not carry a correlation past 1
        value = round(value)
    return Measure(float(value) + 0.0, baseline)


def attempt(formula: Callable[[Any], float], of: Any, baseline: Measure | None = None) -> Measure:
    """A formula's value, or the reason that it has none."""
    try:
        return point(formula(of), baseline)
    except Undefined as why:
        return Measure(None, baseline, why.with_traceback(None))


def constant(value: float) -> Measure:
    """A value that is the same on any rows."""
    return Measure(value, influence=lambda block: np.zeros(length(block)))
