"""Validated rows, and the facts about them that are settled once."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from howgood.data.reading import ReadOptions
from howgood.data.targets import Target
from howgood.records import Source, TaskName

Block: TypeAlias = dict[str, Any]
"""Columns of equal length, with no missing values. Arrays are contiguous, and may be the user's.

truth      bool (binary; True is positive), int32 index into the classes, or finite float64
row        position in the input, from 0: a `range`, or int64 where rows were left out
weight     float64 sampling weight above 0; optional, as are all below
count      float64 whole number above 0: how many rows this one stands for
group      integer index into `Predictions.groups`
time       float64: seconds since 1970 for dates, else the numbers as given
id         pyarrow array
cost_fp, cost_fn, benefit    float64, finite, 0 or more

`Model` and `Segmenting` name the other keys.
"""


@dataclass(frozen=True, kw_only=True)
class Model:
    """Where one model's outputs stand in a block."""

    name: str
    prediction: str | None = None
    """Key of a column with the same type and coding as the truth."""
    score: str | None = None
    """Binary: key of the positive class's score, float64, which may be infinite."""
    class_scores: tuple[str, ...] = ()
    """Multiclass: key of each class's float64 score, in class order; "" where it has none."""
    probabilities: bool = False
    """All scores lie in [0, 1], and class scores sum to 1 within rounding."""


@dataclass(frozen=True, kw_only=True)
class Segmenting:
    """A column to report by."""

    name: str
    key: str
    labels: tuple[str, ...] | None
    """The labels that its int32 codes index, with -1 where missing. None: float64 with NaN."""
    dates: bool = False
    searched: bool = False
    """Found by `--by auto`, not named."""


@dataclass(frozen=True, kw_only=True)
class Setup:
    """Facts about all the rows, never decided per block."""

    target: Target
    classes: tuple[str, ...] = ()
    """As typed. Binary: negative, then positive."""
    models: tuple[Model, ...]
    segments: tuple[Segmenting, ...] = ()
    time_is_dates: bool = False
    weight_unit: float = 1.0
    """A power of two that extreme weights were divided by, so that their powers stay finite."""
    rows_read: int
    """These three honour `count`."""
    rows_used: int
    left_out: dict[str, int] = field(default_factory=dict)
    """Rows by cause: "no truth", "no prediction" (or score), "weight 0"."""
    source: Source = field(default_factory=Source)
    arrays: frozenset[str] = frozenset()
    """The roles that were given as values, and not as the names of columns."""
    reading: ReadOptions = field(default_factory=ReadOptions)

    @property
    def task(self) -> TaskName:
        return self.target.task


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """The rows to evaluate."""

    setup: Setup
    rows: Block
    unscored: Block | None = None
    """Rows with a truth that some model gave no output for: `rows` less the models' columns."""
    groups: Any = None
    """pyarrow array of the groups' labels, shared by `rows` and `unscored`. Some may be unused."""
