"""What a task supplies to the shared machinery, and the evaluation that it gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from howgood.data.blocks import Block, Column, column_of
from howgood.data.dataset import Dataset
from howgood.data.local import Loaded
from howgood.data.rows import COSTS, Model, Setup, Target
from howgood.engine.metric import Metric, Metrics
from howgood.engine.output_bins import OutputBins
from howgood.engine.probe import Probe
from howgood.engine.settings import Settings
from howgood.records import ClassFigures, Estimate, ReportRecord, TaskName
from howgood.stats.clock import Clock
from howgood.stats.contrast import paired_with
from howgood.stats.estimators import Estimator
from howgood.stats.measure import Measure, Undefined
from howgood.wording import ROWS, Unit, quoted, with_article


@dataclass(frozen=True, kw_only=True)
class Summary(ABC):
    """What a task's estimators, checks and sentences read. Its methods serve the shared checks."""

    task: "Task[Any]"
    data: Dataset
    """The rows, with any columns that the measures' influences read."""

    @abstractmethod
    def sameness(self) -> tuple[bool, str] | None:
        """Whether every row has the same output, and a sentence that says so; None if unknown."""

    @property
    def rows_with_baseline(self) -> int:
        return self.data.size.rows

    def crowding(self) -> str | None:
        """A sentence on any kind of row that lies in too few of the groups or times."""
        return None

    def scarcity(self) -> str | None:
        """A sentence on any kind of row that there are too few of."""
        return None

    def could_show_a_leak(self) -> bool:
        """Whether there are too many rows for a perfect result to be luck."""
        return self.data.size.rows >= 20

    def easily_perfect(self) -> str | None:
        """A sentence on why a nearly perfect result would be no surprise on these rows."""
        return None


_CODE = "code of the row"
T = TypeVar("T")
S = TypeVar("S", bound=Summary, covariant=True)


@dataclass(frozen=True)
class Evaluation(Generic[S]):
    """One model's measures on some rows."""

    task: "Task[S]"
    data: Dataset
    summary: S
    measures: Mapping[str, Measure]
    expected: Mapping[str, Measure] = field(default_factory=dict)
    """Where the truth had a say in a decision: the measures on rows that had none."""
    rule: "Incumbent[S] | None" = None

    @property
    def usual(self) -> Mapping[str, Measure]:
        """The measures with their usual baselines, even where the user named another."""
        return self.rule.usual.measures if self.rule else self.measures

    def against(self, name: str) -> str:
        """A metric's baseline in words."""
        if self.rule and name in self.rule.measures:
            return self.rule.words
        return self.task.against(name)

    def against_rule(self, measures: Mapping[str, Measure]) -> dict[str, Measure]:
        """Measures on these rows, with the user's baseline wherever it gives one."""
        theirs = self.rule.measures if self.rule else {}
        return {
            name: paired_with(each, theirs[name], self.data, self.task.metrics[name].span)
            if name in theirs
            else each
            for name, each in measures.items()
        }

    @property
    def judged(self) -> dict[str, Measure]:
        """The measures that verdicts, gates and comparisons use."""
        return {**self.measures, **self.expected}


@dataclass(frozen=True)
class Incumbent(Generic[S]):
    """The user's present rule or model, which `--baseline` names, on the same rows."""

    evaluation: Evaluation[S]
    measures: Mapping[str, Measure]
    """Of the metrics that both it and the model can give."""
    usual: Evaluation[S]
    """The model's, against the baselines that it would have had."""

    @property
    def words(self) -> str:
        name = self.evaluation.task.setup.source.columns.get("baseline")
        return "your baseline" if name is None else f"your baseline {quoted(name)}"


class Part(NamedTuple):
    """The measures of some of the rows, of which `matched` have a baseline."""

    rows: int
    matched: int
    data: Dataset
    """What the intervals rest on."""
    measures: Mapping[str, Measure]


class Options(NamedTuple):
    """The settings that only this task honours. Other tasks refuse them, in these words."""

    names: tuple[str, ...] = ()
    purpose: str = ""
    fix: str = "Leave it out, or set --task."
    instead: Mapping[str, str] = {}
    """What this task offers in place of another's option."""
    implying: tuple[str, ...] = ()
    """Options that name this task as `--task` would."""


class Claim(NamedTuple):
    """The measure that a verdict rests on, and how the task qualifies it."""

    measure: Measure
    condition: str = ""
    doubt: str = ""
    """Why the gain is not clear, should the value seem to show that it is."""
    comes_first: bool = True
    of_scored: bool = False
    """The condition already says that it leaves out the rows without a prediction."""
    against: str = ""
    """What the opening calls the baseline, where the task's first sentence names it."""


class Stated(str):
    """A sentence that gives the lead's value and baseline, so the verdict need not repeat them."""


@dataclass(frozen=True, kw_only=True)
class Task(ABC, Generic[S]):
    """The class is a kind of prediction; an instance poses it for one model.

    An instance holds no rows, so it can be sent to a worker to evaluate a segment.
    """

    name: ClassVar[TaskName]
    target: ClassVar[Target]
    """What the truth holds."""
    unit: ClassVar[Unit] = ROWS
    metrics: ClassVar[Metrics]
    """In the order that reports list them."""
    headline: ClassVar[tuple[str, ...]]
    """The metrics to show beside the lead."""
    beside_lead: ClassVar[tuple[str, ...]] = ()
    """What each segment and period shows besides the lead, because the lead would hide it."""
    grounds: ClassVar[tuple[str, ...]]
    """What checks and verdicts rest on, so that `--metrics` cannot change what they say."""
    problems: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For each `--problem` that fits, the lead metric and those to show beside it."""
    options: ClassVar[Options] = Options()
    witnesses: ClassVar[Mapping[str, str]] = {}
    """For a lead that barely sees unscored rows, a metric that must survive them too."""
    counterparts: ClassVar[Mapping[str, str]] = {}
    """For a metric that another decision would raise at no cost, the one that would pay for it."""

    by_class: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For a figure of each class, any metrics that are the same thing, in the classes' order."""
    own_baseline_counts: ClassVar[bool] = True
    """A model that does not beat its own baseline cannot win over one that does."""

    setup: Setup
    model: Model
    settings: Settings
    shown: tuple[str, ...] = ()
    measured: tuple[Metric, ...] = ()
    paired: bool = False
    """The model is to be compared with another, so every measure needs its influence."""
    rule: "Task[S] | None" = None
    """The same task, posed for the user's present rule or model."""
    serves: Model | None = None
    """The model whose baseline this is, if it is one."""
    gates_columns: tuple[str, ...] = ()
    gates_classes: bool = False
    """Whether some requirement is about a class, as others are about those columns' segments."""

    @abstractmethod
    def summarize(self, data: Dataset) -> S: ...

    @abstractmethod
    def lead(self, models: Sequence[Evaluation[S]], offered: list[str]) -> tuple[str, str]:
        """The metric that leads unless the user says otherwise, and the reason."""

    @abstractmethod
    def sentences(self, evaluation: Evaluation[S], lead: str, room: int, /) -> list[str]:
        """What the verdict says besides the level, the most telling first."""

    @abstractmethod
    def details(self, evaluation: Evaluation[S]) -> dict[str, Any]:
        """The fields of the report that are this task's own."""

    @abstractmethod
    def probes(self, evaluation: Evaluation[S], lead: str, /) -> list[Probe]: ...

    @abstractmethod
    def assuming(self, evaluation: Evaluation[S], unscored: Dataset, right: bool) -> Evaluation[S]:
        """The evaluation had every unscored row been right, or wrong. See `extended`."""

    @classmethod
    def arrange(cls, loaded: Loaded, settings: Settings, clock: Clock) -> Loaded:
        """Take the rows if they prove to be this task's, and add what rests on the other rows.

        Every task is asked, once the rows have their ticks.
        """
        return loaded

    @classmethod
    def prepare(cls, setup: Setup, settings: Settings) -> Settings:
        """Read any settings whose meaning depends on the rows."""
        return settings

    def decided(self, evaluation: Evaluation[S]) -> Self:
        """The task for other rows, which keeps any decision that was made on these."""
        rule = None
        if found := evaluation.rule:
            rule = found.evaluation.task.decided(found.evaluation).asking(found.measures)
        return replace(self, paired=False, rule=rule)

    def led_by(self, evaluation: Evaluation[S], lead: str) -> Self:
        """The task to evaluate instead, if its baselines depend on the lead; or else itself."""
        return self

    def against(self, name: str) -> str:
        """A metric's usual baseline in words."""
        return self.metrics[name].estimator.against

    @property
    def given_baselines(self) -> tuple[str, ...]:
        """The metrics whose baseline the user gave as a number."""
        return ()

    def alone(self) -> Self:
        """The task without the user's baseline, for rows that lack it."""
        return replace(self, rule=None)

    def in_place_of(self, evaluation: Evaluation[S], lead: str) -> tuple[str, str] | None:
        """Another metric and the reason, where a problem's lead would mislead on these rows."""
        return None

    def claim(self, evaluation: Evaluation[S], lead: str, /) -> Claim:
        return Claim(evaluation.judged[lead])

    def objection(
        self, winner: Evaluation[S], rival: Evaluation[S], lead: str, data: Dataset, /
    ) -> str | None:
        """A sentence on why the better lead should not make a winner. `data` serves them both."""
        return None

    def common_ground(self, evaluation: Evaluation[S], rule: Incumbent[S], /) -> str | None:
        """How to set the model against a baseline that cannot give the lead."""
        shared = [name for name in rule.measures if self.metrics[name].direction]
        return f"choose a --lead such as {shared[0]}" if shared else None

    def caveats(self, winner: Evaluation[S], rival: Evaluation[S], lead: str) -> list[str]:
        """What a comparison's verdict should add."""
        return []

    @classmethod
    def at_the_cut(cls, name: str) -> bool:
        """Whether a metric, of all rows or of a class, changes with the threshold."""
        return False

    @classmethod
    def more_of(cls, report: ReportRecord) -> str:
        """What it takes more of to narrow a report's intervals."""
        return cls.unit.many

    def classes(self, evaluation: Evaluation[S]) -> dict[str, ClassFigures]:
        return {}

    def output_bins(self, evaluation: Evaluation[S], reference: ReportRecord) -> OutputBins | str:
        """Or else a sentence on why the outputs cannot be set against the reference's."""
        kind = with_article(self.name).capitalize()
        return f"{kind} report holds nothing to set the outputs against."

    def comparable_output(self) -> Column | None:
        """A number for each row that means the same from any model, if this one gives it."""
        return None

    def asking(self, names: Iterable[str], besides: Iterable[str] = ()) -> Self:
        """The task for these metrics, with others `besides` that are measured but not shown."""
        shown = tuple(dict.fromkeys(names))
        measured = tuple(self.metrics[name] for name in dict.fromkeys([*shown, *besides]))
        return replace(self, shown=shown, measured=measured)

    def evaluate(self, data: Dataset) -> Evaluation[S]:
        if self.rule is None:
            return self.evaluate_alone(data)
        names = [name for name in self.shown if name in self.rule.shown]
        posed = replace(self.rule, paired=True, serves=self.model).asking(names, self.grounds)
        theirs = posed.evaluate_alone(data)
        found = self.evaluate_alone(theirs.data)
        shared = [name for name in names if found.measures[name].available]
        claims = {name: posed.claim(theirs, name).measure for name in shared}
        given = {name: each for name, each in claims.items() if each.value is not None}
        found = replace(found, rule=Incumbent(theirs, given, found))
        measures, expected = map(found.against_rule, (found.measures, found.expected))
        return replace(found, measures=measures, expected=expected)

    def evaluate_alone(self, data: Dataset) -> Evaluation[S]:
        summary = self.summarize(data)
        return Evaluation(self, summary.data, summary, measure(summary, self.measured))

    def in_parts(
        self,
        evaluation: Evaluation[S],
        names: Sequence[str],
        key: str,
        code: Column,
        count: int,
        read: Callable[[Part], T],
    ) -> list[T | None]:
        """Some metrics for each `code` of the column `key`; None where there are no rows."""

        def of_rows(found: Evaluation[S]) -> T:
            rows, matched = found.data.size.rows, found.summary.rows_with_baseline
            return read(Part(rows, rows if found.rule else matched, found.data, found.measures))

        return (
            self.decided(evaluation)
            .asking(names)
            .by_code(evaluation.data, key, code, count, of_rows)
        )

    def by_code(
        self, data: Dataset, key: str, code: Column, count: int, read: Callable[[Evaluation[S]], T]
    ) -> list[T | None]:
        """Evaluate the rows of each `code` of the column `key`."""
        coded = data.only({*self.inputs, key}).derive(lambda block: {_CODE: code(block)})
        return coded.only({*self.inputs, _CODE}).segments(
            column_of(_CODE), count, lambda rows: read(self.evaluate(rows))
        )

    def extended(
        self, data: Dataset, unscored: Dataset, outputs: Callable[[Block], Block]
    ) -> Evaluation[S]:
        """Evaluate the rows together with the unscored ones, which are given these outputs."""
        made_up = unscored.derive(outputs).only(self.inputs)
        return self.evaluate(data.only(self.inputs).extended(made_up))

    def estimates(self, measures: Mapping[str, Measure]) -> dict[str, Estimate]:
        level = self.settings.confidence
        return {name: measures[name].estimate(level) for name in self.shown if name in measures}

    def key(self, column: str) -> str:
        """The key of a working column of this model."""
        whose = f"the baseline of {self.serves.name}" if self.serves else f"model {self.model.name}"
        return f"{column} for {whose}"

    @property
    def estimators(self) -> list[Estimator[S]]:
        return [metric.estimator for metric in self.measured]

    @property
    def in_full(self) -> bool:
        """Whether the report has its curves and tables, which `--metrics` leaves out."""
        return self.settings.metrics is None

    @property
    def inputs(self) -> set[str]:
        """The columns that measuring reads."""
        outputs = {*self.model.keys, *(self.rule.model.keys if self.rule else ())}
        return outputs | {"truth", "weight", "count", "group", "tick", "reach", *COSTS}


def measure(summary: Summary, metrics: Iterable[Metric]) -> dict[str, Measure]:
    """Metrics that share an estimator share its measure."""
    found: dict[int, Measure] = {}

    def once(metric: Metric) -> Measure:
        if (key := id(metric.estimator)) not in found:
            try:
                own = metric.estimator.measure(summary, metric.bounds)
                found[key] = own._replace(direction=metric.direction)
            except Undefined as why:
                found[key] = Measure(undefined=why.with_traceback(None))
        return found[key]

    return {metric.name: once(metric) for metric in metrics}
