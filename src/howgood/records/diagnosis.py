"""Records about where a model fails."""

from typing import Literal, TypeAlias

from howgood.records.base import Estimate, Record

Scale: TypeAlias = Literal["linear", "log", "logit"]


class Slice(Record, frozen=True, kw_only=True):
    """One segment. `weak` marks those that the weak-segment check names, `weak_on` why."""

    rows: int
    metrics: dict[str, Estimate]
    weak: bool = False
    weak_on: tuple[str, ...] = ()


class Period(Record, frozen=True, kw_only=True):
    """The lead metric in one period. `weak` marks those that hold what weak-period found.

    `start` and `end` are times; a date is in seconds since 1970. `after_gap` says that a stretch
    without rows comes before it. `beside` holds other metrics, such as a regression's bias.
    """

    label: str
    rows: int
    estimate: Estimate
    weak: bool = False
    start: float | None = None
    end: float | None = None
    after_gap: bool = False
    beside: dict[str, Estimate] = {}


class CalibrationBin(Record, frozen=True, kw_only=True):
    rows: int
    predicted: float
    observed: Estimate


class Calibration(Record, frozen=True, kw_only=True):
    """For many classes, this is about the probability of the top-scoring class."""

    intercept: Estimate
    slope: Estimate
    curve: tuple[CalibrationBin, ...]


class Miss(Record, frozen=True, kw_only=True):
    """For two classes `error` is the probability minus the truth, or score minus threshold.

    For many it is the score of the wrong class. Labels are text.
    """

    id: str
    truth: float | str
    prediction: float | str
    error: float | None


class Disagreement(Record, frozen=True, kw_only=True):
    """A row on which the two leading models differ, with each one's output.

    That is its prediction of an amount, or its probability of the positive class or, among many
    classes, of the true one. An example or a query has its own result, and its `truth` is empty.
    """

    id: str
    truth: float | str
    outputs: dict[str, float]


class ConfusedPair(Record, frozen=True, kw_only=True):
    """`share` is the part of the true class that was given this prediction."""

    truth: str
    prediction: str
    count: float
    share: float


class Histogram(Record, frozen=True, kw_only=True):
    """Weighted counts by series. The first and last bins also hold whatever lies beyond them.

    The bins are of about equal width on `scale`.
    """

    edges: tuple[float, ...]
    counts: dict[str, tuple[float, ...]]
    scale: Scale = "linear"


class Density(Record, frozen=True, kw_only=True):
    """Filled cells (prediction's bin, truth's bin, weighted count); both axes share the edges."""

    edges: tuple[float, ...]
    cells: tuple[tuple[int, int, float], ...]


class SizeBin(Record, frozen=True, kw_only=True):
    """Rows with predictions of about one size: their means, and the mean error."""

    rows: int
    predicted: float
    actual: float
    bias: Estimate


class Quantiles(Record, frozen=True, kw_only=True):
    """For each of the `levels`, the share of the truths at or `below` its predicted quantile.

    In the `crossed` rows, some quantile is above one of a higher level.
    """

    levels: tuple[float, ...]
    below: tuple[Estimate, ...]
    crossed: int


class ErrorProfile(Record, frozen=True, kw_only=True):
    """A regression's residuals. The `top_rows` largest hold `top_share` of the squared error."""

    rmse_to_mae: float | None
    top_rows: int
    top_share: float | None
    by_size: tuple[SizeBin, ...]
    histogram: Histogram
    density: Density
