"""Which column plays which role: as asked, and as the header shows before any row is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from howgood.data.rows import COSTS, UNIT, ReadOptions, Target, at_position
from howgood.errors import InputError
from howgood.records import Source

Label: TypeAlias = str | int | float
"""A value as it stands in a column. Booleans are the texts "True" and "False"."""
Locate: TypeAlias = Callable[[str, int], str]
"""From a column and a row's position to where the user finds it, such as "line 25"."""

ARRAY = "\0"
"""Starts the name of a column that was passed as an array, and so has none of its own."""
OF_FILE = ARRAY + "file"
"""The column that names each row's model, where each file is of one."""
OUTPUT_ROLES = ("prediction", "score", "quantile")
BASELINE = "baseline"
"""The role and the key of the user's own baseline."""
KNOWN = "known"
"""The role and the key of a truth that is read only for which rows have one."""
NAMING_ROLES = ("series", UNIT)
TIME_ROLES = ("time", "cutoff")
AHEAD_ROLES = ("cutoff", "horizon")
"""They say how far ahead a prediction was made, so a row without one may lack them."""
SIDE_ROLES = ("weight", "count", "id", "group", "time", "series", *AHEAD_ROLES, BASELINE, *COSTS)


def is_texts(given: Any) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(item, str) for item in given)


def is_given(given: Any) -> bool:
    return given is not None and not (isinstance(given, tuple) and not given)


@dataclass(frozen=True, kw_only=True)
class Request:
    """The role that the user gave each column. A column is a name or an array."""

    truth: Any = None
    prediction: Any = None
    score: Any = None
    """One column; class scores as a mapping, "LABEL=COLUMN" texts or a matrix; or many models."""
    quantile: Any = None
    """Texts such as "0.9=COLUMN" or "MODEL:0.9=COLUMN", or mappings to the same effect."""
    outcome: Any = None
    """One column, or one for each model."""
    query: Any = None
    model_column: Any = None
    baseline: Any = None
    positive: Any = None
    target: Target | None = None
    weight: Any = None
    count: Any = None
    id: Any = None
    group: Any = None
    time: Any = None
    series: Any = None
    cutoff: Any = None
    horizon: Any = None
    """Only a column, as for costs."""
    history: Any = None
    by: Any = None
    """A column, a list of names, a mapping of name to array, or "auto"."""
    required_by: tuple[str, ...] = ()
    """Columns that requirements name, which are reported by too."""
    protected: Any = None
    bins: Any = None
    keep: Any = None
    cost_fp: Any = None
    """Only a column: a cost that is one number never reaches the reader."""
    cost_fn: Any = None
    benefit: Any = None
    truth_file: Any = None
    several_models: bool = False
    """Each prediction, score or file is a model of its own, as in `compare`."""
    file_models: tuple[str, ...] = ()
    """The models' names, where the files are read as one table with the column `OF_FILE`."""
    truth_only: bool = False
    to_act_on: bool = False
    """The rows need no truth."""
    to_score_from: tuple[str, ...] = ()
    """Nor scores, which a model will give from these columns."""
    inherited: Mapping[str, Any] = field(default_factory=dict)
    """A reference's columns by role, which serve where the table has them.

    "bins" has its `--bins`, and "uppers" the edges of its automatic ones.
    """
    reading: ReadOptions = field(default_factory=ReadOptions)
    notes: tuple[str, ...] = ()
    """How its arrays were reshaped."""


@dataclass(frozen=True)
class Field:
    """One use of one column."""

    column: str
    """Its name in the tables that are surveyed and encoded."""
    name: str
    """Its name in messages."""
    role: str
    optional: bool = False
    """Picked up in case it is of use, so it is dropped rather than refused."""
    decimal: str | None = None
    files: tuple[str, ...] | None = None
    """In a join, the files that it is read from."""
    protected: bool = False
    edges: tuple[float, ...] = ()
    uppers: tuple[str, ...] = ()
    """See `Segmenting`."""
    keyword: str = ""
    """The option that named it, where that is not its role."""
    given_as: str = ""
    """The pattern or the column of lists that it is one part of."""
    width: int = 0
    """Each cell is a list of so many numbers."""
    item: int | None = None
    """Which of those it is."""
    tags: tuple[str, ...] | None = None
    """Each row has any number of tags. If any are listed here, a row has a flag for each, in its
    list or in `flags`; or, with neither, a list of their places."""
    flags: tuple[str, ...] = ()
    """A column for each tag."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self.flags or (self.column,)

    @property
    def option(self) -> str:
        """The keyword that named it."""
        return "protected" if self.protected else self.keyword or self.role


@dataclass(frozen=True)
class Outputs:
    """The keys of one model's fields."""

    name: str
    prediction: str | None = None
    score: str | None = None
    class_scores: dict[str, str] = field(default_factory=dict)
    """By label, as the user or the header gave it."""
    quantiles: dict[float, str] = field(default_factory=dict)
    """By level."""
    bands: dict[float, str] = field(default_factory=dict)
    """Fields named like its quantiles, which become those if they prove to be whole amounts."""
    candidates: tuple[str, ...] = ()
    """Fields that may prove to be named after the classes."""
    found: bool = False
    """Found by the usual names, not named by the user."""
    positional: bool = False
    """The class scores came as a bare matrix, so their labels are only positions."""
    vectors: str | None = None
    """A column with a score's usual name that is not read, as it has several values in a row."""
    lacking: InputError | None = None
    """The refusal, should no candidate prove to be named after a class."""

    @property
    def scores(self) -> list[str]:
        return [self.score] if self.score else list(self.class_scores.values())

    @property
    def keys(self) -> list[str]:
        return [*filter(None, [self.prediction]), *self.scores, *self.quantiles.values()]

    @property
    def possible_keys(self) -> list[str]:
        """With the fields that may yet prove to be its outputs."""
        return [*self.keys, *self.candidates, *self.bands.values()]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The fields to read, by their key in a block, and the options that bear on them."""

    fields: dict[str, Field]
    models: tuple[Outputs, ...] = ()
    target: Target | None = None
    """None: it is to be inferred."""
    positive: Label | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    semicolons: bool = False
    """The file is of the kind that is written where the decimal mark is a comma."""
    source: Source = field(default_factory=Source)
    seek: tuple[str, Label | None] | None = None
    """Ask a survey only for the first row where this field has this value (None: missing)."""
    count_hits: bool = False
    """Ask a survey how often the first model's prediction equals the truth."""
    rivals: tuple[str, ...] = ()
    """Columns that could be the truth, should the one that was found be the model's decisions."""
    decisions_by: str | None = None
    """Ask a survey which of this field's labels go with which of the first model's decisions."""
    of_amounts: tuple[str, ...] = ()
    """Notes that apply only if the truth proves to be amounts."""
    passed_over: bool = False
    """Columns that amounts would need are not read, since the first rows look like classes."""
    mark: float | None = None
    """See `Setup`."""
    mark_in_percent: bool = False
    file_models: tuple[str, ...] = ()
    """See `Request`."""

    @property
    def in_units(self) -> bool:
        return self.target is not None and self.target.in_units

    @property
    def may_have_classes(self) -> bool:
        return self.target is None or self.target.has_classes

    @property
    def may_have_positive(self) -> bool:
        return self.target is None or self.target.has_positive

    @property
    def predictions(self) -> list[str]:
        return [model.prediction for model in self.models if model.prediction]

    @property
    def outputs(self) -> list[str]:
        return [key for model in self.models for key in model.keys]

    @property
    def names(self) -> dict[str, str]:
        """What a message calls each column."""
        names = {use.column: use.given_as or use.name for use in self.fields.values()}
        return names | {
            column: f"{use.name} {tag}" if column.startswith(ARRAY) else column
            for use in self.fields.values()
            for column, tag in zip(use.flags, use.tags or (), strict=False)
        }

    @property
    def columns(self) -> list[str]:
        """The columns that a table needs to hold."""
        return list(dict.fromkeys(column for use in self.fields.values() for column in use.columns))


def by_position(column: str, row: int) -> str:
    return at_position(row)
