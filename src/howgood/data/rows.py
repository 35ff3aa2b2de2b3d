"""Validated rows, and the facts about them that are settled once."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from howgood.data.blocks import Block
from howgood.errors import InputError
from howgood.records import Source, TaskName
from howgood.records.base import Transform
from howgood.wording import quoted


@dataclass(frozen=True)
class Target:
    """What a truth column holds. Readers go by these attributes, never by the task's name."""

    task: TaskName
    dtype: type[np.generic]
    """Of the truth and the predictions in a block."""
    has_classes: bool = False
    has_positive: bool = False
    """There are two classes, and one of them is the positive one."""
    in_series: bool = False
    """The rows are of series in time, so the columns that place them there are needed."""
    provisional: bool = False
    """Nobody named the task, so the rows may yet prove to be series, or one-hot classes."""

    has_tags: bool = False
    """Each row has any number of classes."""
    own_results: bool = False
    """There is no truth to set an output against: each row says how well it went."""
    in_queries: bool = False
    """Each row is a document that a query found, or that was judged for it."""

    @property
    def in_units(self) -> bool:
        """Whether several rows, of one model or of many, make up one example or query."""
        return self.own_results or self.in_queries

    @property
    def is_single(self) -> bool:
        """Whether the truth is one class or one amount in each row."""
        return not (self.in_units or self.has_tags)

    @property
    def may_be_series(self) -> bool:
        return self.in_series or (self.provisional and self.is_single)


TWO_CLASSES = Target("binary", np.bool_, has_classes=True, has_positive=True)
MANY_CLASSES = Target("multiclass", np.int32, has_classes=True)
AMOUNTS = Target("regression", np.float64)
FORECASTS = Target("forecast", np.float64, in_series=True)
SOME_AMOUNTS = replace(AMOUNTS, provisional=True)
OUTCOMES = Target("outcome", np.float64, own_results=True)
TAGS = Target("multilabel", np.bool_, has_tags=True)
SOME_TAGS = replace(TAGS, provisional=True)
GRADES = Target("retrieval", np.float64, in_queries=True)

UNIT, MODEL = "unit", "model"
"""The keys of a row's example or query, and of its model."""
CHECKED, GRADE = "checked", "grade"
"""The keys of the truth beside a judge's marks, and of a document's. Both are NaN where unknown."""


COSTS = ("cost_fp", "cost_fn", "benefit")
"""The options that may be a number or a column, and the keys of those columns."""

KEPT = "kept "
"""Starts the key of a column that is only carried along, to be listed as it was typed."""
FEATURE = "feature "
"""The same of one that a model is to score the rows from."""
BY_FOLD = "score by fold "
"""The same of new rows' scores from one fold's model, which are on the held-out rows' scale."""

MANY_UNLABELLED = 0.1
"""From this share of the rows, those without a truth are kept and compared with the rest."""

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Options that settle an ambiguous file."""

    missing: tuple[str, ...] | None = None
    """The only spellings of a missing value besides an empty cell. None: the usual ones."""
    decimal: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quote: str | None = None
    """'"' where quotes enclose values, whatever lines they span; "none" where they never do."""
    sheet: str | None = None
    date_format: str | None = None
    tags: str | None = None
    """What stands between the tags in a cell."""
    filter: str | None = None
    """Which of the filters in a log of lm-eval to read."""
    progress: bool = False
    """Show a long read's progress, if standard error is a terminal."""

    def checked(self) -> "ReadOptions":
        """The options in their plain forms."""
        if self.decimal not in (None, ".", ","):
            raise InputError(
                f"{quoted(str(self.decimal))} is not a decimal mark.",
                fix="Pass --decimal '.' or --decimal ','.",
            )
        if (mark := self.separator) is not None:
            mark = _SEPARATOR_NAMES.get(mark, mark)
            if len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
                raise InputError(
                    f"{quoted(mark)} cannot separate columns.",
                    fix="Pass one character as --separator, or the word tab.",
                )
        if self.quote not in (None, '"', "none"):
            raise InputError(
                f"--quote cannot be {quoted(str(self.quote))}.",
                fix="Pass --quote none, or --quote '\"'.",
            )
        tags = self.tags and _SEPARATOR_NAMES.get(self.tags, self.tags)
        if tags is not None and not (isinstance(tags, str) and tags):
            raise InputError(
                f"--tags cannot be {self.tags!r}.",
                fix="Give what stands between the tags in a cell, as in --tags '|'.",
            )
        missing: Any = self.missing
        if missing is not None:
            spellings = missing if isinstance(missing, list | tuple | set) else [missing]
            missing = tuple(map(str, spellings))
        return replace(self, separator=mark, missing=missing, tags=tags)


@dataclass(frozen=True, kw_only=True)
class Model:
    """Where one model's outputs stand in a block."""

    name: str
    prediction: str | None = None
    """Key of a column with the same type and coding as the truth."""
    score: str | None = None
    """Binary: key of the positive class's score, float64, which may be infinite."""
    class_scores: tuple[str, ...] = ()
    """Key of each class's or tag's float64 score, in class order; "" where it has none."""
    probabilities: bool = False
    """All scores lie in [0, 1], and class scores sum to 1 within rounding."""
    sum_to_one: bool = False
    """It gave probabilities for several classes, so they cannot be logits."""
    quantiles: tuple[tuple[float, str], ...] = ()
    """Amounts: each predicted quantile's level and key, lowest first."""
    lower_is_positive: bool = False
    """Its score stands negated in a block."""
    other_score: str | None = None
    """Binary: key of the negative class's score, until the two have been made one."""
    margins: bool = True
    """Class scores that are no probabilities rank the rows as they stand. Logits do not."""
    transform: Transform | None = None
    log_odds: tuple[str, ...] = ()
    """Keys of what ranks the rows in place of `score` or `class_scores`, and is never rounded."""
    gathered: tuple[str, ...] = ()
    """Keys of what its task has made of its rows, for each example or query."""

    def as_given(self, score: Any) -> Any:
        """A block's score, or many, on the user's scale; or the other way round."""
        return 0.0 - score if self.lower_is_positive else score

    @property
    def keys(self) -> list[str]:
        bands = (key for _, key in self.quantiles)
        scores = self.score, self.other_score, *self.class_scores, *self.log_odds
        return [key for key in (self.prediction, *scores, *bands, *self.gathered) if key]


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
    edges: tuple[float, ...] = ()
    """Where the user's own bins start."""
    uppers: tuple[str, ...] = ()
    """Where a reference's automatic bins ended, as its labels have it."""


@dataclass(frozen=True, kw_only=True)
class Setup:
    """Facts about all the rows, never decided per block."""

    target: Target
    classes: tuple[str, ...] = ()
    """As typed. Binary: negative, then positive. Any that only the baseline has come last."""
    models: tuple[Model, ...]
    baseline: Model | None = None
    """The user's present rule or model. Its name may be that of a model."""
    mark: float | None = None
    """The user's baseline, where that is one number."""
    segments: tuple[Segmenting, ...] = ()
    protected: tuple[Segmenting, ...] = ()
    time_is_dates: bool = False
    weight_unit: float = 1.0
    """A power of two that extreme weights were divided by, so that their powers stay finite."""
    rows_read: int
    """These three honour `count`."""
    rows_used: int
    left_out: dict[str, int] = field(default_factory=dict)
    """Rows by cause: "no truth", "no prediction" (or score), "no baseline", "weight 0"."""
    source: Source = field(default_factory=Source)
    arrays: frozenset[str] = frozenset()
    """The roles that were given as values, and not as the names of columns."""
    reading: ReadOptions = field(default_factory=ReadOptions)
    arranged: Any = None
    """What the task found in all the rows as it arranged them."""

    @property
    def task(self) -> TaskName:
        return self.target.task

    @property
    def unlabelled_share(self) -> float:
        """Rows of weight 0 have no effect on it."""
        return self.left_out.get("no truth", 0) / (
            self.rows_read - self.left_out.get("weight 0", 0)
        )


def at_position(row: int) -> str:
    return f"position {row}"


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """The rows to evaluate."""

    setup: Setup
    rows: Block
    unscored: Block | None = None
    """Rows with a truth that some model gave no output for: `rows` less all outputs."""
    unlabelled: Block | None = None
    """Rows without a truth, if they are many. Their "truth" gives only the length.

    Outputs are float64, classes too, with NaN where missing or unreadable. They have "count", and
    "weight" and "group" if none lacks it. Groups are numbered apart, and have "group_hash".
    """
    groups: Any = None
    """pyarrow array of the groups' labels, shared by `rows` and `unscored`. Some may be unused."""
    series: Any = None
    """The same of the series, examples or queries, as typed, and all in use."""
    locate: Callable[[int], str] = at_position
    """Where the user finds a row, such as "line 25"."""
    history: "tuple[Predictions, ...]" = ()
    """More truths, and no models: earlier ones of the series, or the queries' judgments."""
