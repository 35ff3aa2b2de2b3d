"""Records of outcomes, rankings and tags."""

from howgood.records.base import Estimate, Record
from howgood.records.diagnosis import Histogram


class Example(Record, frozen=True, kw_only=True):
    """`value` is the mean of its trials."""

    id: str
    value: float
    trials: int


class Judge(Record, frozen=True, kw_only=True):
    """An automatic judge's marks, of which `checked` rows have a truth.

    `marks` is their mean, and `checked_alone` the truth's mean without their help. On the checked
    rows the judge is `too_high` or `too_low` so many times.
    """

    checked: int
    marks: Estimate
    checked_alone: Estimate
    too_high: int
    too_low: int


class Outcomes(Record, frozen=True, kw_only=True):
    """`trials` are the fewest and the most that an example has. `by_trials` has each pass@K."""

    pass_or_fail: bool
    trials: tuple[int, int]
    histogram: Histogram | None = None
    by_trials: dict[str, Estimate] = {}
    worst: tuple[Example, ...] = ()
    judge: Judge | None = None


class Query(Record, frozen=True, kw_only=True):
    """`value` is of the lead metric. `first` is the rank of its first relevant result."""

    id: str
    value: float
    results: int
    relevant: int
    first: int | None


class Retrieval(Record, frozen=True, kw_only=True):
    """`unjudged` is the share of the first `depth` results of each query that nobody judged.

    The queries `without_results` or `without_relevant` documents score 0. `histogram` is of the
    lead metric, and `by_depth` has each recall@K by name.
    """

    depth: int
    unjudged: Estimate
    without_results: int
    without_relevant: int
    histogram: Histogram | None = None
    by_depth: dict[str, Estimate] = {}
    worst: tuple[Query, ...] = ()


class Tags(Record, frozen=True, kw_only=True):
    """The tags' number, and how many a row has on average, in the truth and as predicted.

    `roc_auc` has each tag's, where there are scores. A report's `classes` has their other figures.
    """

    count: int
    per_row: float
    predicted_per_row: float | None
    without_positives: tuple[str, ...] = ()
    roc_auc: dict[str, Estimate] = {}
