"""What a metric is: its prose, and the estimator that measures it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from howgood.stats.estimators import Estimator
from howgood.stats.measure import Bounds, Measure
from howgood.wording import number, percent

_NUMBER = re.compile(r"(?<=[@_])[1-9]\d{0,8}(?!\d)")


class Needs(NamedTuple):
    """The options without which a metric is not reported, and whether some settings have them."""

    options: str
    keywords: str
    """The same for a scorer."""
    given: Callable[[Any], bool]


@dataclass(frozen=True, kw_only=True)
class Figure:
    """A number that `explain` describes and that a requirement can name."""

    name: str
    title: str
    better: Literal["higher", "lower", "zero", "one", "stated"]
    """With "stated", the best value is the measure's own `perfect`, which is its baseline too."""
    bounds: Bounds
    share: bool = False
    """Shown as a percentage."""
    question: str
    formula: str
    example: str
    misleads: str
    eponym: bool = False
    """The title starts with a person's name."""

    @property
    def span(self) -> float:
        """The most by which two of its values can differ."""
        return float(self.bounds[1] - self.bounds[0])

    @property
    def spoken(self) -> str:
        """The title as it stands inside a sentence."""
        is_name = self.eponym or not self.title[1].islower()
        return self.title if is_name else self.title[0].lower() + self.title[1:]

    @property
    def direction(self) -> int:
        return {"higher": 1, "lower": -1}.get(self.better, 0)

    @property
    def which_way(self) -> str:
        nearer = {"zero": "Nearer 0", "one": "Nearer 1", "stated": "Nearer the stated level"}
        return f"{nearer.get(self.better, self.better.capitalize())} is better."


@dataclass(frozen=True, kw_only=True)
class Metric(Figure):
    """One definition serves the reports, `explain`, the reference page and the shared tests."""

    estimator: Estimator[Any]
    needs: Needs | None = None
    on_request: bool = False
    """Reported only where an option names it."""
    never_leads: str | None = None
    """Why its best value is not that of the best model."""
    too_good: float | None = None
    """From this value on, a leak is likelier than skill."""
    symmetric: bool = False
    """It is the same whichever of two classes is positive, unless that moves the threshold."""
    family: "Callable[[int], Metric] | None" = None
    """Makes the same metric for any other number than the one in its name, as of ndcg@10."""

    @property
    def lacking(self) -> str:
        """What it needs, where it was not measured."""
        if self.needs:
            return self.needs.options
        return f"--also {self.name}" if self.on_request else "to be among --metrics"

    @property
    def can_lead(self) -> bool:
        return bool(self.direction and not self.never_leads)

    @property
    def perfect(self) -> float:
        return self.bounds[1] if self.better == "higher" else float(self.better == "one")

    def perfect_for(self, measure: Measure) -> float:
        return self.perfect if measure.perfect is None else measure.perfect

    def shown(self, value: float) -> str:
        """A value without an interval, as it stands in a sentence."""
        return percent(value) if self.share else number(value)

    def loss(self, value: float) -> float:
        """A value on a scale where less is better. Of a "stated" metric, pass how far it is off."""
        return -self.direction * value if self.direction else abs(value - self.perfect)

    def beats(self, value: float, other: float) -> bool:
        """Whether `value` is better than `other` by more than rounding."""
        scale = 1.0 if self.bounds[1] == 1 else max(abs(value), abs(other))
        return self.loss(other) - self.loss(value) > 1e-12 * scale


class Metrics(dict[str, Metric]):
    """It lists one metric of each family, and finds any other."""

    def __missing__(self, name: str) -> Metric:
        if found := _NUMBER.search(name):
            for listed, metric in self.items():
                if metric.family and generic(listed) == generic(name):
                    return metric.family(int(found[0]))
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        try:
            return isinstance(name, str) and bool(self[name])
        except KeyError:
            return False

    @property
    def choices(self) -> list[str]:
        return [*dict.fromkeys(generic(x) if own.family else x for x, own in self.items())]


def generic(name: str) -> str:
    """ndcg@K for ndcg@10."""
    return _NUMBER.sub("K", name)


def by_name(*metrics: Metric) -> Metrics:
    return Metrics({metric.name: metric for metric in metrics})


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
    "kolmogorov_smirnov": "ks",
    "lr+": "lr_positive",
    "lr_": "lr_negative",
    "calibration_error": "ece",
    "recip_rank": "mrr",
    "exact_match_ratio": "subset_accuracy",
    "wmape": "wape",
    "pinball_loss": "pinball",
    "quantile_loss": "pinball",
}


def canonical(typed: str) -> str:
    name = typed.strip().casefold().replace("-", "_").replace(" ", "_")
    name = re.sub(r"^p@", "precision@", re.sub(r"_(at|cut)_(?=\d+$)", "@", name))
    return ALIASES.get(name, name)
