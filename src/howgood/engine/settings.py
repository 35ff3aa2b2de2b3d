"""The options that shape an evaluation, checked once."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

from howgood.engine.metric import canonical
from howgood.errors import InputError, suggest
from howgood.records.decisions import Rule
from howgood.wording import option

THRESHOLD_OPTIONS = (
    "threshold",
    "capacity",
    "min_recall",
    "min_precision",
    "min_specificity",
    "maximize",
    "cost_fp",
)
MAXIMIZABLE = {
    "f1": "f1",
    "fbeta": "fbeta",
    "youden": "balanced_accuracy",
    "balanced_accuracy": "balanced_accuracy",
    "accuracy": "accuracy",
    "mcc": "mcc",
    "kappa": "kappa",
}
_MOST_STEPS = 10**9


class ByColumn(NamedTuple):
    """An option that may be one number, given as a column."""

    name: str


Capacity: TypeAlias = int | Decimal
"""A number of rows, or a share of them."""
Price: TypeAlias = float | ByColumn


@dataclass(frozen=True, kw_only=True)
class Settings:
    threshold: float | None = None
    capacity: Capacity | None = None
    cost_fp: Price | None = None
    cost_fn: Price | None = None
    benefit: Price | None = None
    cost_matrix: Any = None
    """As given, until the task has matched it to the classes."""
    order: Any = None
    """As given, until the task has found each class's place in it."""
    min_recall: float | None = None
    min_precision: float | None = None
    min_specificity: float | None = None
    maximize: str | None = None
    lower_is_positive: bool | None = None
    logits: bool | None = None
    """False where the scores are said to be margins."""
    prevalence: float | None = None
    protected: bool | None = None
    """Whether some columns are."""
    beta: float | None = None
    horizon: int | ByColumn | None = None
    season: int | None = None
    quantiles: tuple[float, ...] = ()
    """The levels that the models predict, once the task has read them off the columns."""
    problem: str | None = None
    lead: str | None = None
    require: tuple[str, ...] = ()
    on_value: bool = False
    accept: tuple[str, ...] = ()
    confidence: float = 0.95
    metrics: tuple[str, ...] | None = None
    also: tuple[str, ...] = ()
    action: str = "flags"
    case: str = "cases"
    misses: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if (self.cost_fp is None) != (self.cost_fn is None) or (self.benefit and not self.priced):
            raise InputError(
                "Costs need both --cost-fp and --cost-fn.",
                fix="Give the cost of a false alarm and of a miss; either may be 0.",
            )
        if self.cost_fp == 0 and self.cost_fn == 0 and not self.benefit:
            raise InputError("--cost-fp and --cost-fn are both 0.", fix="Give at least one cost.")
        asked = self.threshold_options
        if len(asked) > 1 and asked not in (
            ["--threshold", "--cost-fp"],
            ["--capacity", "--cost-fp"],
        ):
            raise InputError(
                f"{' and '.join(asked)} conflict: each would choose the cut.",
                fix="Keep one. Only costs combine, with --capacity or --threshold.",
            )
        if self.prevalence and isinstance(self.capacity, int):
            raise InputError(
                f"With --prevalence the rows stand for others, so --capacity {self.capacity} "
                "would be of no real list.",
                fix="Give it as a share of the rows that the model will see, such as 5%.",
            )
        if self.maximize == "fbeta" and self.beta is None:
            raise InputError("--maximize fbeta needs --beta.", fix="Add, for instance, --beta 2.")

    def given(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if getattr(self, name) is not None]

    @property
    def priced(self) -> bool:
        return self.cost_fp is not None

    @property
    def floor(self) -> tuple[str, float] | None:
        """The metric that the threshold must keep at some least value, and that value."""
        name = self.rule.removeprefix("min_")
        return None if name == self.rule else (name, getattr(self, self.rule))

    @property
    def threshold_options(self) -> list[str]:
        return [option(name) for name in self.given(THRESHOLD_OPTIONS)]

    @property
    def rule(self) -> Rule:
        """How the threshold is to be set, where there are scores."""
        if self.threshold is not None:
            return "threshold"
        if self.priced:
            return "cost"
        for name in ("capacity", "min_recall", "min_precision", "min_specificity", "maximize"):
            if getattr(self, name) is not None:
                return name
        return "default"


def as_number(typed: Any) -> float | None:
    """A number, or text such as "0.8" or "80%"; None for anything else."""
    if isinstance(typed, Real | Decimal) and not isinstance(typed, bool):
        return float(typed)
    if not isinstance(typed, str):
        return None
    text = typed.strip()
    try:
        return float(Decimal(text[:-1]) / 100) if text.endswith("%") else float(text)
    except (ArithmeticError, ValueError):
        return None


def number_option(keyword: str, typed: Any, low: float, high: float, example: str) -> float:
    value = as_number(typed)
    if value is None or not low <= value <= high:
        raise InputError(f"{option(keyword)} cannot be {typed!r}.", fix=f"Give {example}.")
    return value


def _refuse_thousands_mark(keyword: str, typed: Any) -> None:
    if isinstance(typed, str) and re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", typed.strip()):
        raise InputError(
            f"{option(keyword)} {typed.strip()} has a mark that could set off thousands or "
            "decimals.",
            fix=f"Write it without one, as in {option(keyword)} {re.sub(r'[^0-9]', '', typed)}.",
        )


def whole_option(keyword: str, typed: Any, high: int, low: int = 0) -> int:
    _refuse_thousands_mark(keyword, typed)
    example = f"a whole number from {low} to {high:,}"
    value = number_option(keyword, typed, low, high, example)
    if not value.is_integer():
        raise InputError(f"{option(keyword)} cannot be {typed!r}.", fix=f"Give {example}.")
    return int(value)


def capacity_option(typed: Any) -> Capacity:
    _refuse_thousands_mark("capacity", typed)
    value = as_number(typed)
    if value == 1 and re.fullmatch(r"1\.0*", str(typed).strip()):
        raise InputError(
            f"--capacity {str(typed).strip()} could mean one row or all of them.",
            fix="Write 1 or 100%.",
        )
    if value is not None and isinstance(typed, str) and typed.strip().endswith("%"):
        if 0 < value <= 1:
            return Decimal(typed.strip()[:-1]) / 100
    elif value is not None and value >= 1 and value.is_integer():
        return int(value)
    raise InputError(
        f"--capacity cannot be {typed!r}.",
        fix="Give a whole number of rows, such as 150, or a share up to 100%, such as 10%.",
    )


def _by_column(keyword: str, typed: Any) -> ByColumn | None:
    if as_number(typed) is not None:
        return None
    return ByColumn(typed if isinstance(typed, str) else keyword)


def price_option(keyword: str, typed: Any) -> Price:
    example = "a cost of 0 or more, or a column's name"
    return _by_column(keyword, typed) or number_option(keyword, typed, 0, 1e100, example)


def horizon_option(keyword: str, typed: Any) -> int | ByColumn:
    return _by_column(keyword, typed) or whole_option(keyword, typed, _MOST_STEPS, 1)


def maximize_option(typed: Any) -> str:
    name = canonical(str(typed))
    if name not in MAXIMIZABLE:
        raise InputError(
            f"--maximize cannot be {typed!r}.",
            fix=f"{suggest(name, MAXIMIZABLE)}The choices are {', '.join(MAXIMIZABLE)}. "
            "For recall or precision, use --min-precision or --min-recall.",
        )
    return name


def _texts(typed: Any) -> tuple[str, ...]:
    return (typed,) if isinstance(typed, str) else tuple(map(str, typed))


def _names(typed: Any) -> tuple[str, ...]:
    return tuple(name for each in _texts(typed) for name in each.split(","))


def _share_option(keyword: str, typed: Any) -> float:
    return number_option(
        keyword, typed, 1e-12, 1, "a share above 0 and up to 1, such as 0.9 or 90%"
    )


_READERS: dict[str, Any] = {
    "threshold": lambda k, v: number_option(k, v, -math.inf, math.inf, "a score, such as 0.5"),
    "capacity": lambda _, v: capacity_option(v),
    "cost_fp": price_option,
    "cost_fn": price_option,
    "benefit": price_option,
    "cost_matrix": lambda _, v: v,
    "order": lambda _, v: v,
    "min_recall": _share_option,
    "min_precision": _share_option,
    "min_specificity": _share_option,
    "lower_is_positive": lambda _, v: bool(v) or None,
    "logits": lambda _, v: bool(v),
    "prevalence": lambda k, v: number_option(
        k, v, 1e-9, 1 - 1e-9, "a share between 0 and 1, such as 0.05 or 5%"
    ),
    "protected": lambda _, v: None if isinstance(v, list | tuple) and not v else True,
    "maximize": lambda _, v: maximize_option(v),
    "beta": lambda k, v: number_option(k, v, 1e-6, 1e6, "a number above 0, such as 2"),
    "horizon": horizon_option,
    "season": lambda k, v: whole_option(k, v, _MOST_STEPS, 1),
    "problem": lambda _, v: str(v),
    "lead": lambda _, v: str(v),
    "require": lambda _, v: _texts(v),
    "on_value": lambda _, v: bool(v),
    "accept": lambda _, v: tuple(code.strip().lower().replace("_", "-") for code in _names(v)),
    "confidence": lambda k, v: number_option(k, v, 0.5, 0.999999, "a level such as 0.95 or 95%"),
    "metrics": lambda _, v: _names(v) or None,
    "also": lambda _, v: _names(v),
    "action": lambda _, v: str(v),
    "case": lambda _, v: str(v),
    "misses": lambda k, v: whole_option(k, v, 1000),
    "seed": lambda k, v: whole_option(k, v, 2**32 - 1),
}


def read_settings(options: Mapping[str, Any]) -> Settings:
    """The settings among a command's options. None stands for an option that was not given."""
    given = {name: options[name] for name in _READERS if options.get(name) is not None}
    return Settings(**{name: _READERS[name](name, value) for name, value in given.items()})
