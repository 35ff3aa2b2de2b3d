"""One model's metrics on some rows, with the working that later steps build on."""

from dataclasses import dataclass, field

from howgood.analysis.cuts import OperatingPoint
from howgood.analysis.outcomes import Outcome
from howgood.analysis.settings import Settings
from howgood.data.blocks import Array, Column
from howgood.data.dataset import Dataset
from howgood.data.rows import Model, Setup
from howgood.errors import InputError
from howgood.metrics import METRICS, Metric, find_metric, metrics_for
from howgood.records import Estimate, Task
from howgood.summaries.cells import Cells, Counts
from howgood.summaries.class_areas import ClassAreas
from howgood.summaries.losses import Errors
from howgood.summaries.ranking import Ranking
from howgood.uncertainty.counts import Design
from howgood.uncertainty.measure import Measure

NO_SCORES = "it needs scores, and only predicted labels were given"
NO_PROBABILITIES = "it needs probabilities, and these scores are not all between 0 and 1"
NOT_A_DISTRIBUTION = (
    "it needs probabilities, and these scores are outside 0 to 1 or do not sum to 1"
)
NO_CUT = "the scores are not probabilities, so there is no default cut: give --threshold"
UNAVAILABLE = (NO_SCORES, NO_PROBABILITIES, NOT_A_DISTRIBUTION, NO_CUT)

_GROUNDS: dict[Task, tuple[str, ...]] = {
    "binary": ("roc_auc", "mcc", "balanced_accuracy", "recall", "specificity"),
    "multiclass": ("roc_auc_macro", "mcc", "balanced_accuracy", "accuracy"),
    "regression": ("r2", "mae"),
}


@dataclass(frozen=True)
class Job:
    """What to measure. A fixed `cut` is applied as it is; `paired` keeps each row's influence."""

    setup: Setup
    model: Model
    settings: Settings
    metrics: tuple[str, ...]
    paired: bool = False
    cut: OperatingPoint | None = None
    unshown: tuple[str, ...] = ()
    """Metrics that are measured though nobody asked for them, since a judgement rests on them."""

    def needing(self, need: str) -> list[Metric]:
        task = self.setup.task
        known = [METRICS[name] for name in (*self.metrics, *self.unshown)]
        return [metric for metric in known if metric.tasks[task].needs == need]

    def key(self, column: str) -> str:
        """The key of a working column of this model."""
        return f"{column} of model {self.setup.models.index(self.model)}"

    @property
    def inputs(self) -> set[str]:
        """The columns that measuring reads."""
        model = self.model
        outputs = {model.prediction or "", model.score or "", *model.class_scores} - {""}
        return outputs | {"truth", "weight", "count", "group", "cost_fp", "cost_fn", "benefit"}


@dataclass
class Figures:
    job: Job
    data: Dataset
    measures: dict[str, Measure] = field(default_factory=dict)
    expected: dict[str, Measure] | None = None
    filled: dict[str, Measure] = field(default_factory=dict)
    """With a capacity's spare places filled at random from the rows tied at the cut."""
    class_cells: Cells | None = None
    """By true class."""
    cells: Cells | None = None
    """By cell of the confusion table."""
    predicted: Column | None = None
    ranking: Ranking | None = None
    cut: OperatingPoint | None = None
    outcome: Outcome | None = None
    expected_counts: Counts | None = None
    counts: Counts | None = None
    design: Design | None = None
    class_areas: ClassAreas | None = None
    errors: Errors | None = None

    @property
    def task(self) -> Task:
        return self.job.setup.task

    @property
    def judged(self) -> dict[str, Measure]:
        """The figures that verdicts and gates use: cross-fitted where there are any."""
        return {**self.measures, **(self.expected or {})}

    @property
    def class_shares(self) -> Array:
        assert self.class_cells is not None
        shares: Array = self.class_cells.weight / self.class_cells.weight.sum()
        return shares

    def estimates(self, measures: dict[str, Measure]) -> dict[str, Estimate]:
        level = self.job.settings.confidence
        return {
            name: measures[name].estimate(level) for name in self.job.metrics if name in measures
        }


def wanted_metrics(task: Task, settings: Settings) -> tuple[str, ...]:
    """Those of `--metrics`, or else the task's usual ones; and any that another option names."""
    switched_on = {
        "fbeta": settings.beta is not None,
        "cost": settings.priced or settings.cost_matrix is not None,
    }
    usual = [
        name
        for name, metric in metrics_for(task).items()
        if switched_on.get(name, not metric.tasks[task].on_request)
    ]
    named = [*(settings.metrics or usual), *settings.required, *filter(None, [settings.lead])]
    asked = [find_metric(name, task) for name in named]
    for metric in asked:
        if not switched_on.get(metric.name, True):
            raise InputError(f"{metric.name} needs {metric.optional}.", fix="Add that.")
    return tuple(dict.fromkeys(metric.name for metric in asked))


def grounds_besides(task: Task, metrics: tuple[str, ...]) -> tuple[str, ...]:
    """What checks and verdicts rest on, so that `--metrics` cannot change what they say."""
    return tuple(name for name in _GROUNDS[task] if name not in metrics)


def unavailable(metrics: list[Metric], reason: str) -> dict[str, Measure]:
    return {metric.name: Measure(reason=reason) for metric in metrics}
