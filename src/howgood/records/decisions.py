"""Records about the threshold."""

from typing import Literal, TypeAlias

from howgood.records.base import Estimate, Record, Threshold

Rule: TypeAlias = Literal[
    "default",
    "threshold",
    "capacity",
    "cost",
    "min_recall",
    "min_precision",
    "min_specificity",
    "maximize",
    "given",
]


class Costs(Record, frozen=True, kw_only=True):
    """Total costs of the alternatives. A unit cost is a number, or the name of its column.

    `at_random` is that of filling a capacity at random, where flagging everybody does not fit it.
    """

    nobody: float
    everybody: float
    default_cut: float | None
    false_alarm: float | str
    miss: float | str
    benefit: float | str
    at_random: float | None = None


class TieFill(Record, frozen=True, kw_only=True):
    """What filling a capacity's spare places at random from the tied rows would give."""

    spare: int
    share_flagged: float
    precision: float
    recall: float | None
    metrics: dict[str, Estimate] = {}


class Decision(Record, frozen=True, kw_only=True):
    """`threshold` is null where the predictions were given, or no number flags nobody.

    Where howgood chose it, it is the lowest flagged score, and `next_score` the one below that.
    `capacity_share` is a capacity that is a share of uneven weights; `capacity` is one in rows.
    """

    threshold: Threshold | None
    flagged: int | None
    tied_at_cut: int = 0
    cost: float | None = None
    expected: dict[str, Estimate] | None = None
    rule: Rule
    description: str
    capacity: int | None = None
    tie_fill: TieFill | None = None
    costs: Costs | None = None
    expected_cost: float | None = None
    near_best: tuple[Threshold, Threshold] | None = None
    next_score: Threshold | None = None
    capacity_share: float | None = None


class Curves(Record, frozen=True, kw_only=True):
    """Real thresholds with exact counts, from the highest score down to flagging every row.

    `flagged` counts rows; `tp` and `fp` are weighted. `complete` says that none was thinned out.
    Where some were, `next_score` is the highest score that each threshold leaves unflagged.
    """

    threshold: tuple[Threshold, ...]
    flagged: tuple[int, ...]
    tp: tuple[float, ...]
    fp: tuple[float, ...]
    precision: tuple[float, ...]
    recall: tuple[float, ...] | None
    false_positive_rate: tuple[float, ...] | None
    share_flagged: tuple[float, ...]
    cost: tuple[float, ...] | None
    complete: bool
    next_score: tuple[Threshold, ...] | None = None


class Decile(Record, frozen=True, kw_only=True):
    """A tenth of the rows, highest scores first. `gain` includes the tenths above.

    `threshold` flags this tenth and those above, with any rows that are tied at its end.
    """

    decile: int
    cases: float
    rate: float
    lift: float
    gain: float
    cumulative_lift: float
    threshold: Threshold | None = None


class NetBenefit(Record, frozen=True, kw_only=True):
    """Net positives found per row when flagging at `threshold`, against flagging everybody."""

    threshold: float
    model: float
    everybody: float
