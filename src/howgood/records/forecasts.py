"""Records about forecasts, and the forecasts that anyone could have made."""

from typing import Literal, TypeAlias

from howgood.records.base import Estimate, Record

NaiveName: TypeAlias = Literal["last_value", "last_season", "mean"]


class Naive(Record, frozen=True, kw_only=True):
    """One naive forecast in words, the `rows` that have it, and the model's MAE on those."""

    words: str
    rows: int
    model_mae: float | None


class Horizon(Record, frozen=True, kw_only=True):
    """The lead metric from `first` to `last` steps ahead, on the rows that have the baseline.

    Where none has it, the estimate is of them all.
    """

    first: int
    last: int
    rows: int
    estimate: Estimate


class Series(Record, frozen=True, kw_only=True):
    """On the rows that have the baseline. `gain` is a share of its error; null where that is 0."""

    name: str
    rows: int
    value: float
    baseline: float
    gain: float | None


class Some(Record, frozen=True, kw_only=True):
    """How many series, and the names of up to 100 of them."""

    count: int = 0
    names: tuple[str, ...] = ()


class BySeries(Record, frozen=True, kw_only=True):
    """Of `count` series, those that are `judged` have the baseline, and those `ahead` beat it.

    `ranked` has the worst first: all, or else 50 from each end. The `largest` hold
    `largest_share` of the baseline's error, and are listed only if they are few; `gain_of_rest`
    is then that of the others together.
    """

    metric: str
    count: int
    judged: int
    ahead: int
    unjudged: Some
    ranked: tuple[Series, ...]
    largest: Some = Some()
    largest_share: float | None = None
    gain_of_rest: float | None = None


class Trace(Record, frozen=True, kw_only=True):
    """The last times of one series, each with the forecast that was made nearest to it.

    A date is in seconds since 1970, and `after_gap` has the places that follow a missing step.
    `low` and `high` are the outermost quantiles, if any.
    `of_several` says that some time had other forecasts, and `cut_short` that there are more times.
    """

    series: str | None
    why: Literal["only", "largest", "worst"]
    dates: bool
    time: tuple[float, ...]
    after_gap: tuple[int, ...]
    truth: tuple[float, ...]
    forecast: tuple[float, ...]
    baseline: tuple[float | None, ...]
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    of_several: bool = False
    cut_short: bool = False


class Forecast(Record, frozen=True, kw_only=True):
    """`baselines` has each naive forecast's MAE on its own rows; `baseline` names the best.

    A `step` is in words, and `unit` is what a number of steps is called. `horizon` has the nearest
    and furthest steps ahead, and is null where they were not given. `stops_at` is the step before
    which most horizons have a clear gain, and from which most lack one. MASE leaves out the series
    that are `too_short` or `flat` up to their first cutoff.
    """

    baseline: NaiveName | None
    baselines: dict[NaiveName, float | None]
    naive: dict[NaiveName, Naive]
    step: str
    unit: str
    season: int | None
    horizon: tuple[int, int] | None
    horizons: tuple[Horizon, ...] = ()
    stops_at: int | None = None
    series: BySeries | None = None
    too_short: Some = Some()
    flat: Some = Some()
    traces: tuple[Trace, ...] = ()
