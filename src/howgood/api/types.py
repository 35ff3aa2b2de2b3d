"""The types that the functions' signatures show."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

from howgood.paths import PathLike
from howgood.records import TaskName as TaskName

_T = TypeVar("_T")


# Protocols, because the libraries that these come from are optional or slow to import.
class Frame(Protocol):
    @property
    def columns(self) -> Any: ...


class Estimator(Protocol):
    @property  # a pipeline's is a descriptor, which Pyright does not take for a method
    def predict(self) -> Any: ...


class Splitter(Protocol):
    def split(self, *args: Any, **kwargs: Any) -> Any: ...


class Client(Protocol):
    def submit(self, *args: Any, **kwargs: Any) -> Any: ...


OneOrMore: TypeAlias = _T | Sequence[_T]
"""On the command line, an option of this type can be repeated."""
Column: TypeAlias = str | Iterable[Any]
"""A column's name, or its values."""
Table: TypeAlias = PathLike | Frame | Iterable[Any]
Label: TypeAlias = Hashable
Number: TypeAlias = float | str
"""Text is read as on the command line, so "80%" is 0.8."""
Quantiles: TypeAlias = Mapping[Any, Column | Mapping[Any, Column]]
"""Columns by level or, for several models, by model and then level."""
Edges: TypeAlias = Mapping[str, Iterable[float]]
"""For each column, where its bins start."""
Model: TypeAlias = str | Estimator
Folds: TypeAlias = int | Splitter | Iterable[Sequence[Any]]
