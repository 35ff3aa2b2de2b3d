"""Which metric should lead, and why."""

from dataclasses import dataclass
from typing import NamedTuple

from howgood.analysis.figures import UNAVAILABLE, Figures
from howgood.errors import InputError, suggest
from howgood.metrics import METRICS, find_metric
from howgood.records import Task
from howgood.wording import percent


@dataclass(frozen=True)
class Problem:
    """A kind of use. For each task, its first metric leads and the others are shown beside it."""

    name: str
    question: str
    why: str
    example: str
    misleads: str
    metrics: dict[Task, tuple[str, ...]]

    def leads(self, task: Task) -> list[str]:
        """Cost leads only where costs are given, so it has a second in line."""
        names = self.metrics[task]
        return list(names[: 1 + (names[0] == "cost")])


_RARE_AND_COSTLY: dict[Task, tuple[str, ...]] = {
    "binary": ("cost", "f1", "average_precision", "roc_auc"),
    "multiclass": ("cost", "f1_macro", "roc_auc_macro"),
}
PROBLEMS = {
    problem.name: problem
    for problem in (
        Problem(
            "screening", "Does it find nearly every real case?",
            "a missed case is far worse than a false alarm",
            "A test for a disease: a false alarm costs a second test, and a miss may cost a life.",
            "Flagging everyone has perfect recall, so recall is judged against the share flagged.",
            {"binary": ("recall", "precision", "specificity"), "multiclass": ("recall_macro",)},
        ),
        Problem(
            "spam", "Can its flags be trusted?",
            "a false alarm is far worse than a missed case",
            "A spam filter: junk in the inbox annoys, but a lost invoice does harm.",
            "A model that flags almost nothing can be very precise. Read recall beside it.",
            {"binary": ("precision", "recall", "specificity"), "multiclass": ("precision_macro",)},
        ),
        Problem(
            "fraud", "Does it find rare cases without drowning in false alarms?",
            "cases are rare, and both kinds of mistake cost money",
            "One payment in 500 is fraud; each review costs 5 and each miss its amount.",
            "F1 weighs both mistakes alike. Give --cost-fp and --cost-fn if you know them.",
            _RARE_AND_COSTLY,
        ),
        Problem(
            "loan-default", "Does it turn away the loans that lose money, and few others?",
            "defaults are rare, and both kinds of mistake cost money",
            "A default loses the loan amount, and a good customer turned away loses the interest.",
            "Only approved loans have outcomes, so the rows may not be like all applicants.",
            _RARE_AND_COSTLY,
        ),
        Problem(
            "retention", "How many of the leavers can the team reach?",
            "only so many can be contacted, so what counts is who tops the list (see --capacity)",
            "A team can make 150 calls a month: --capacity 150 --action calls --case churners.",
            "Reaching a leaver is not keeping them. Only an experiment shows that.",
            {"binary": ("recall", "precision", "roc_auc")},
        ),
        Problem(
            "delivery-time", "How bad are the misses, counting large ones for much more?",
            "one large miss does more harm than many small ones",
            "Ten orders 2 minutes late go unnoticed; one 20 minutes late loses a customer.",
            "A few faulty rows can make up most of it. Look at the largest misses.",
            {"regression": ("rmse", "mae", "bias")},
        ),
        Problem(
            "price", "How far off is it, in money?",
            "a miss costs in proportion to its size",
            "House prices: off by 10,000 is twice as bad as off by 5,000.",
            "The same miss may matter more on a cheap item. Read MAPE beside it.",
            {"regression": ("mae", "mape", "bias")},
        ),
        Problem(
            "balanced", "How often is it right?",
            "the classes are of similar size and all mistakes cost about the same",
            "Sorting photos into cats and dogs, with about as many of each.",
            "On imbalanced classes accuracy flatters, so balanced accuracy leads there.",
            {"binary": ("accuracy", "f1"), "multiclass": ("accuracy", "f1_macro")},
        ),
        Problem(
            "ranking", "Does it put the real cases first?",
            "the order of the rows matters, and no cut has been set",
            "Leads are worked from the top of a list for as long as time allows.",
            "It weighs the whole list. If only the top is used, give --capacity.",
            {"binary": ("roc_auc", "average_precision"), "multiclass": ("roc_auc_macro",)},
        ),
    )
}  # fmt: skip

_ALSO_SHOWN: dict[Task, tuple[str, ...]] = {
    "binary": ("recall", "precision", "roc_auc", "f1", "average_precision", "accuracy"),
    "multiclass": ("accuracy", "f1_macro", "balanced_accuracy", "roc_auc_macro", "mcc"),
    "regression": ("mae", "rmse", "r2", "median_absolute_error", "bias"),
}


class Lead(NamedTuple):
    metric: str
    why: str
    headline: tuple[str, ...]


def find_problem(typed: str, task: Task | None = None) -> Problem:
    name = typed.strip().casefold().replace("_", "-").replace(" ", "-")
    if name not in PROBLEMS:
        raise InputError(
            f"There is no problem called {typed!r}.",
            fix=f"{suggest(name, PROBLEMS)}The choices are {', '.join(PROBLEMS)}.",
        )
    if task and task not in PROBLEMS[name].metrics:
        fitting = [other.name for other in PROBLEMS.values() if task in other.metrics]
        raise InputError(
            f"--problem {name} does not fit a {task} task.",
            fix=f"Choose from {', '.join(fitting)}, or set --task.",
        )
    return PROBLEMS[name]


def imbalanced(figures: Figures) -> bool:
    shares = figures.class_shares[figures.class_shares > 0]
    return len(shares) < 2 or bool(shares.max() > 2 * shares.min() * (1 + 1e-9))


def hard_labels(figures: Figures) -> bool:
    """Whether the scores are decisions in disguise."""
    if figures.class_areas:
        return figures.class_areas.only_0_and_1
    ranking = figures.ranking
    ends = ranking and ranking.distinct == 2 and (ranking.lowest, ranking.highest)
    return ends in ((0, 1), (-1, 1), (1, 2), (0, 100))


def choose_lead(models: list[Figures]) -> Lead:
    """One lead for all the models, which share their rows and settings."""
    figures, settings = models[0], models[0].job.settings
    task = figures.task
    offered = [
        name
        for name in figures.job.metrics
        if all(each.measures[name].reason not in UNAVAILABLE for each in models)
    ]
    preferred: tuple[str, ...] = ()
    if settings.lead:
        choices, why = [find_metric(settings.lead, task).name], "you chose it with --lead"
    elif settings.problem:
        problem = find_problem(settings.problem, task)
        preferred = problem.metrics[task]
        choices = [*preferred] if preferred[0] == "cost" else problem.leads(task)
        why = f"for the {problem.name} problem, {problem.why}"
        if choices == ["accuracy"] and imbalanced(figures):
            choices, why = ["balanced_accuracy"], _imbalance(figures)
    elif settings.metrics:
        choices = [name for name in figures.job.metrics if name != "bias"] or ["bias"]
        offered, why = offered or choices, "it is the first metric that you asked for"
    else:
        choices, why = _by_default(models, offered)

    lead = next((name for name in choices if name in offered), None)
    if lead is None or (lead == "bias" and settings.lead):
        raise _cannot_lead(choices, models)
    shown = [name for name in (lead, *preferred, *_ALSO_SHOWN[task]) if name in offered]
    title = METRICS[lead].title
    return Lead(lead, f"{title} leads because {why}.", tuple(dict.fromkeys(shown))[:5])


def _cannot_lead(choices: list[str], models: list[Figures]) -> InputError:
    name = next((each for each in choices if each in models[0].measures), choices[0])
    reasons = [each.measures[name].reason for each in models if name in each.measures]
    if name == "bias":
        why = "no model can beat its baseline of 0"
    else:
        missing = METRICS[name].optional or "to be among --metrics"
        why = next((reason for reason in reasons if reason in UNAVAILABLE), f"it needs {missing}")
    return InputError(f"{name} cannot lead: {why}.", fix="Change that, or choose another --lead.")


def _imbalance(figures: Figures) -> str:
    largest = percent(float(figures.class_shares.max()))
    return (
        f"the classes are uneven (the largest has {largest} of the rows), so accuracy would flatter"
    )


def _by_default(models: list[Figures], offered: list[str]) -> tuple[list[str], str]:
    figures = models[0]
    settings, cut = figures.job.settings, figures.cut
    if figures.task == "regression":
        return ["mae"], "it is the average miss, in the target's own units"
    if "cost" in figures.job.metrics:
        return ["cost"], "you gave the costs of the mistakes"
    if cut and cut.objective:
        return [cut.objective.metric], "the cut was chosen to make it as high as it can be"
    if settings.capacity:
        return ["recall"], "with a fixed capacity, what counts is how many cases are reached"

    uneven = imbalanced(figures)
    ranked = all(
        each.cut is None or (each.cut.rule == "default" and not hard_labels(each))
        for each in models
    )
    if figures.task == "binary" and (ranked or "accuracy" not in offered):
        if 0 < figures.class_shares[1] < 0.1:
            return [
                "average_precision"
            ], "cases are rare and no cut was set, so the top of the list counts most"
        return ["roc_auc"], "no cut was set, so the order of the scores is what can be judged"
    if uneven:
        return ["balanced_accuracy"], _imbalance(figures)
    return ["accuracy"], "the classes are of similar size"
