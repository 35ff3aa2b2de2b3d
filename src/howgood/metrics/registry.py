"""What a metric is, and the list of them all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from howgood.data.blocks import Array
from howgood.errors import InputError, suggest
from howgood.records import Task

Needs: TypeAlias = Literal["labels", "ranks", "probabilities", "errors"]


class Undefined(ArithmeticError):
    """A metric has no value on these rows. The message says why."""


def ratio(part: Any, whole: Any, reason: str) -> Any:
    """`part / whole`. Arrays, which hold one value for each cut, get NaN where it is undefined."""
    if isinstance(whole, float | int | complex) and whole == 0:
        raise Undefined(reason)
    return part / whole


class Slopes(NamedTuple):
    """A metric's derivative with respect to each class's hits, true rows and predicted rows."""

    hits: Array
    actual: Array
    predicted: Array


@dataclass(frozen=True)
class Formula:
    """A metric for one task, as functions of the summary that it `needs`."""

    needs: Needs
    value: Callable[[Any], float]
    baseline: Callable[[Any], float]
    against: str
    """The baseline in words, fit to follow "better than"."""
    proportion: Callable[[Any], tuple[float, float]] | None = None
    """Hits and trials, where the metric is a proportion or a rising function of one."""
    from_proportion: Callable[[float], float] | None = None
    slopes: Callable[[Any], Slopes] | None = None
    remark: Callable[[Any], str | None] | None = None
    """Says what the value leaves out."""
    on_request: bool = False
    """Reported for this task only where an option names it."""


@dataclass(frozen=True, kw_only=True)
class Metric:
    """One definition serves the reports, `explain`, the reference page and the shared tests."""

    name: str
    title: str
    better: Literal["higher", "lower", "zero"]
    bounds: tuple[float, float]
    share: bool
    """Shown as a percentage."""
    question: str
    formula: str
    example: str
    misleads: str
    tasks: dict[Task, Formula]
    optional: str | None = None
    """The options without which this metric is not reported."""

    @property
    def spoken(self) -> str:
        """The title as it stands inside a sentence."""
        is_name = (
            self.title.startswith(("Brier", "Cohen", "Matthews")) or not self.title[1].islower()
        )
        return self.title if is_name else self.title[0].lower() + self.title[1:]

    def beats(self, value: float, other: float) -> bool:
        """Whether `value` is better than `other` by more than rounding."""
        gain = {"higher": value - other, "lower": other - value, "zero": abs(other) - abs(value)}
        scale = 1.0 if self.bounds[1] == 1 else max(abs(value), abs(other))
        return gain[self.better] > 1e-12 * scale


METRICS: dict[str, Metric] = {}


def define(metric: Metric) -> None:
    METRICS[metric.name] = metric


def metrics_for(task: Task) -> dict[str, Metric]:
    return {name: metric for name, metric in METRICS.items() if task in metric.tasks}


ALIASES = {
    "auc": "roc_auc",
    "auroc": "roc_auc",
    "ap": "average_precision",
    "sensitivity": "recall",
    "ppv": "precision",
    "logloss": "log_loss",
    "f_beta": "fbeta",
    "r²": "r2",
    "r_squared": "r2",
    "f1_score": "f1",
    "brier_score": "brier",
}


def canonical(typed: str) -> str:
    name = typed.strip().casefold().replace("-", "_").replace(" ", "_")
    return ALIASES.get(name, name)


def find_metric(typed: str, task: Task) -> Metric:
    """The metric that a user means, or an error that lists those of the task."""
    name, known = canonical(typed), metrics_for(task)
    if name in known:
        return known[name]
    cause = f"{name} is not a metric for a {task} task." if name in METRICS else None
    raise InputError(
        cause or f"There is no metric called {typed!r}.",
        fix=f"{suggest(name, known)}The choices are {', '.join(known)}.",
    )
