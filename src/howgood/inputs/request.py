"""What the user asked to have read."""

from dataclasses import dataclass, field
from typing import Any

from howgood.data.rows import ReadOptions, Target


@dataclass(frozen=True, kw_only=True)
class Request:
    """The role of each column. A column is a name or an array."""

    truth: Any = None
    prediction: Any = None
    score: Any = None
    """One column; class scores as a mapping, "LABEL=COLUMN" texts or a matrix; or many models."""
    positive: Any = None
    target: Target | None = None
    weight: Any = None
    count: Any = None
    id: Any = None
    group: Any = None
    time: Any = None
    by: Any = None
    """A column, a list of names, a mapping of name to array, or "auto"."""
    cost_fp: Any = None
    """Only a column: a cost that is one number never reaches the reader."""
    cost_fn: Any = None
    benefit: Any = None
    truth_file: Any = None
    several_models: bool = False
    """Each prediction, score or file is a model of its own, as in `compare`."""
    reading: ReadOptions = field(default_factory=ReadOptions)
