"""A measured metric, whose confidence interval can be had at any level."""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from howgood.data.blocks import Array, Block, Column, length
from howgood.data.dataset import Dataset
from howgood.records import Difference, Estimate, Gain

Bounds: TypeAlias = tuple[float, float]
Interval: TypeAlias = Callable[[float], Bounds | None]
"""From a confidence level to the ends. One that the rows cannot bound is infinite."""
PairedTest: TypeAlias = Callable[["Measure", "Measure", float, Dataset, float], Difference | None]
"""Takes two measures, their difference, the rows that they share and the confidence level."""

Cause: TypeAlias = Literal["rows", "model", "input"]
"""These rows cannot define it; the model's own answers undefine it; it needs other outputs."""

TOO_LARGE = "the numbers are too large to work with"
NO_INTERVAL = "these rows cannot give an interval"
NO_BOUND = "the largest errors so dwarf the rest that these rows cannot bound how bad it may be"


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
    """The same metric of a rule without a model. Reports give no interval for it."""
    undefined: Undefined | None = None
    remark: str | None = None
    """What a value leaves out."""
    method: str | None = None
    interval: Interval | None = None
    influence: Column | None = None
    """The value's change for each unit of weight added to a row. It may be sent to a worker."""
    test: PairedTest | None = None
    """The estimator's own paired test, where that is better than a t test on influences."""
    excess: Interval | None = None
    """Of the value minus the baseline, paired. Without one, the baseline is exact."""
    direction: int = 0
    """1 where higher is better, -1 where lower is, and 0 where no gain is reported."""
    perfect: float | None = None
    """The value without mistakes, where that is not the metric's usual best."""
    tail: Callable[[], Any] | None = None
    """Finds the `Tail` of the loss that it rests on, if that may be heavy."""
    matched: "Measure | None" = None
    """The same on only the rows that the baseline has, if it lacks some. The gain is theirs."""

    @property
    def compared(self) -> float | None:
        """The value that is set against the baseline."""
        return self.matched.value if self.matched else self.value

    def on_matched_rows(self) -> "Measure":
        """The measure whose own value is set against the baseline."""
        if self.matched is None:
            return self
        return self.matched._replace(direction=self.direction, excess=self.excess)

    @property
    def reason(self) -> str | None:
        return self.undefined.text if self.undefined else self.remark

    @property
    def available(self) -> bool:
        """Whether the model gives the outputs that the metric needs."""
        return self.undefined is None or self.undefined.cause != "input"

    def ends(self, level: float) -> Bounds | None:
        """The interval, of which one end may be infinite."""
        if self.value is None or self.interval is None:
            return None
        return _around(self.value, self.interval(level))

    def bounds(self, level: float) -> Bounds | None:
        """The interval, if it has both ends."""
        ends = self.ends(level)
        return ends if ends and math.isfinite(ends[0]) and math.isfinite(ends[1]) else None

    def interval_of(self, convert: Callable[[float], float]) -> Interval:
        """The interval of a monotone function of the value."""

        def interval(level: float) -> Bounds | None:
            ends = self.ends(level)
            return ends and (min(map(convert, ends)), max(map(convert, ends)))

        return interval

    def by(self, means: str) -> "Measure":
        """The measure with a note, before its method, of how its rows were come by."""
        return self._replace(method=self.method and f"{means}; {self.method}")

    def gain(self, level: float) -> Gain | None:
        return self._gain(level, None if self.excess else self.ends(level))

    def _gain(self, level: float, own: Bounds | None) -> Gain | None:
        mark, sign = self.baseline.value if self.baseline else None, self.direction
        if self.compared is None or mark is None or not sign:
            return None
        if not math.isfinite(value := self.compared - mark):
            return None
        if self.excess is None:
            ends = own and (own[0] - mark, own[1] - mark)
        else:
            ends = _around(value, self.excess(level)) if self.interval else None
        if ends is None:
            return Gain(sign * value + 0.0)
        # A model that is its baseline differs from it by rounding alone.
        low, high = (0.0 if abs(end) < 1e-13 * abs(mark) else end for end in ends[::sign])
        return Gain(sign * value + 0.0, _finite(sign * low + 0.0), _finite(sign * high + 0.0))

    def estimate(self, level: float) -> Estimate:
        baseline, ends = self.baseline.value if self.baseline else None, self.ends(level)
        gain = self._gain(level, ends)
        low, high = map(_finite, ends) if ends else (None, None)
        if low is not None and high is not None:
            return Estimate(self.value, low, high, self.method, baseline, self.reason, gain)
        if ends and self.tail and (tail := self.tail()) and tail.endless:
            return Estimate(self.value, low, high, self.method, baseline, NO_BOUND, gain)
        return Estimate(self.value, None, None, None, baseline, self.reason or NO_INTERVAL, gain)


def _around(value: float, ends: Bounds | None) -> Bounds | None:
    if ends is None or math.isnan(ends[0]) or math.isnan(ends[1]):
        return None
    return float(min(ends[0], value)), float(max(ends[1], value))


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def point(value: float, baseline: Measure | None = None) -> Measure:
    """A value without its interval."""
    if not math.isfinite(value):
        return Measure(None, baseline, Undefined(TOO_LARGE))
    if 1 < abs(value) < 1 + 1e-12:  # rounding must not carry a correlation past 1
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
    return Measure(value, influence=no_influence)


def no_influence(block: Block) -> Array:
    return np.zeros(length(block))
