"""Records about where a model fails."""

from howgood.records.base import Estimate, Record


class Slice(Record, frozen=True, kw_only=True):
    """One segment. `weak` marks those that the weak-segment check names, `weak_on` why."""

    rows: int
    metrics: dict[str, Estimate]
    weak: bool = False
    weak_on: tuple[str, ...] = ()


class Period(Record, frozen=True, kw_only=True):
    """The lead metric in one period. `weak` marks those that hold what weak-period found."""

    label: str
    rows: int
    estimate: Estimate
    weak: bool = False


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


class ConfusedPair(Record, frozen=True, kw_only=True):
    """`share` is the part of the true class that was given this prediction."""

    truth: str
    prediction: str
    count: float
    share: float


class Histogram(Record, frozen=True, kw_only=True):
    """Weighted counts by series. The first and last bins also hold whatever lies beyond them."""

    edges: tuple[float, ...]
    counts: dict[str, tuple[float, ...]]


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


class ErrorProfile(Record, frozen=True, kw_only=True):
    """A regression's residuals. The `top_rows` largest hold `top_share` of the squared error."""

    rmse_to_mae: float | None
    top_rows: int
    top_share: float | None
    by_size: tuple[SizeBin, ...]
    histogram: Histogram
    density: Density
