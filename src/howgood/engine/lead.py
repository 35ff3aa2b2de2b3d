"""Which metric leads, and why. A problem is a kind of use; each task says what suits it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from howgood.engine.catalog import find_metric
from howgood.engine.task import Evaluation, Task
from howgood.errors import InputError, suggest
from howgood.records import ReportRecord
from howgood.wording import with_article


class Problem(NamedTuple):
    name: str
    question: str
    why: str
    example: str
    misleads: str


PROBLEMS = {
    problem.name: problem
    for problem in (
        Problem(
            "screening", "Does it find nearly every real case?",
            "a missed case is far worse than a false alarm",
            "A test for a disease: a false alarm costs a second test, and a miss may cost a life.",
            "Flagging everyone has perfect recall, so recall is judged against the share flagged.",
        ),
        Problem(
            "spam", "Can its flags be trusted?",
            "a false alarm is far worse than a missed case",
            "A spam filter: junk in the inbox annoys, but a lost invoice does harm.",
            "A model that flags almost nothing can be very precise. Read recall beside it.",
        ),
        Problem(
            "fraud", "Does it find rare cases without drowning in false alarms?",
            "cases are rare, and both kinds of mistake cost money",
            "One payment in 500 is fraud; each review costs 5 and each miss its amount.",
            "F1 weighs both mistakes alike. Give --cost-fp and --cost-fn if you know them.",
        ),
        Problem(
            "loan-default", "Does it turn away the loans that lose money, and few others?",
            "defaults are rare, and both kinds of mistake cost money",
            "A default loses the loan amount, and a good customer turned away loses the interest.",
            "Only approved loans have outcomes, so the rows may not be like all applicants.",
        ),
        Problem(
            "retention", "How many of the leavers can the team reach?",
            "only so many can be contacted, so what counts is who tops the list (see --capacity)",
            "A team can make 150 calls a month: --capacity 150 --action calls --case churners.",
            "Reaching a leaver is not keeping them. Only an experiment shows that.",
        ),
        Problem(
            "delivery-time", "How bad are the misses, counting large ones for much more?",
            "one large miss does more harm than many small ones",
            "Ten orders 2 minutes late go unnoticed; one 20 minutes late loses a customer.",
            "A few faulty rows can make up most of it. Look at the largest misses.",
        ),
        Problem(
            "price", "How far off is it, in money?",
            "a miss costs in proportion to its size",
            "House prices: off by 10,000 is twice as bad as off by 5,000.",
            "The same miss may matter more on a cheap item. Read MAPE beside it.",
        ),
        Problem(
            "balanced", "How often is it right?",
            "the classes are of similar size and all mistakes cost about the same",
            "Sorting photos into cats and dogs, with about as many of each.",
            "On imbalanced classes accuracy flatters, so balanced accuracy leads there.",
        ),
        Problem(
            "ranking", "Does it put the real cases first?",
            "the order of the rows matters, and no cut has been set",
            "Leads are worked from the top of a list for as long as time allows.",
            "It weighs the whole list. If only the top is used, give --capacity.",
        ),
    )
}  # fmt: skip


def find_problem(typed: str, task: type[Task[Any]]) -> Problem:
    name = typed.strip().casefold().replace("_", "-").replace(" ", "-")
    if name not in PROBLEMS:
        raise InputError(
            f"There is no problem called {typed!r}.",
            fix=f"{suggest(name, PROBLEMS)}The choices are {', '.join(PROBLEMS)}.",
        )
    if name not in task.problems:
        fitting = ", ".join(task.problems)
        raise InputError(
            f"--problem {name} does not fit {with_article(task.name)} task.",
            fix=f"Choose from {fitting}, or set --task." if fitting else "Leave it out.",
        )
    return PROBLEMS[name]


class Lead(NamedTuple):
    metric: str
    why: str
    headline: tuple[str, ...]


def choose_lead(models: Sequence[Evaluation[Any]], reference: ReportRecord | None = None) -> Lead:
    """One lead for all the models, which share their rows and settings."""
    task, settings = models[0].task, models[0].task.settings
    offered = [name for name in task.shown if all(m.measures[name].available for m in models)]
    preferred: tuple[str, ...] = ()
    if settings.lead:
        choices, why = [find_metric(settings.lead, task.name).name], "you chose it with --lead"
    elif settings.problem:
        problem = find_problem(settings.problem, type(task))
        preferred = task.problems[problem.name]
        # A metric that needs other options, such as cost, has the rest in line behind it.
        choices = [*preferred] if task.metrics[preferred[0]].needs else [preferred[0]]
        why = f"for the {problem.name} problem, {problem.why}"
        choices, why = _unless_misleading(choices, why, models, offered)
    elif settings.metrics:
        choices = [x for x in task.shown if task.metrics[x].can_lead] or [*task.shown]
        offered, why = offered or choices, "it is the first metric that you asked for"
    else:
        # A lead that the user's baseline can give, where there is one.
        rule = models[0].rule
        shared = [name for name in offered if rule and name in rule.measures]
        usual, why = task.lead(
            [*models, rule.evaluation] if rule and shared else models, shared or offered
        )
        cut = reference and reference.decision and reference.decision.threshold
        is_kept = cut is not None and cut == settings.threshold and not rule
        if is_kept and reference and reference.verdict.lead_metric in offered:
            usual, why = reference.verdict.lead_metric, "it led in the reference, at the same cut"
        choices, why = _unless_misleading([usual], why, models, offered)
    lead = next((name for name in choices if name in offered), None)
    if lead is None or (settings.lead and not task.metrics[lead].can_lead):
        raise _cannot_lead(choices, models)
    shown = [name for name in (lead, *preferred, *task.headline) if name in offered]
    title = task.metrics[lead].title
    # What was asked for by name is shown, even if only to say why it has no value.
    named = [find_metric(x, task.name).name for x in (*(settings.metrics or ()), *settings.also)]
    headline = tuple(dict.fromkeys([*[*dict.fromkeys(shown)][:5], *named]))
    return Lead(lead, f"{title} leads because {why}.", headline)


def _unless_misleading(
    choices: list[str], why: str, models: Sequence[Evaluation[Any]], offered: list[str]
) -> tuple[list[str], str]:
    """A lead that would mislead for any one model gives way, unless another lacks the outputs."""
    lacking = set(models[0].task.shown) - set(offered)
    for model in models:
        if (better := model.task.in_place_of(model, choices[0])) and better[0] not in lacking:
            choices, why = [better[0]], better[1]
    return choices, why


def _cannot_lead(choices: list[str], models: Sequence[Evaluation[Any]]) -> InputError:
    name = next((each for each in choices if each in models[0].measures), choices[0])
    metric = models[0].task.metrics[name]
    measures = [each.measures[name] for each in models if name in each.measures]
    why = next(
        (each.reason for each in measures if not each.available), f"it needs {metric.lacking}"
    )
    if not metric.direction:
        why = "no model can beat its baseline" + f" of {metric.perfect:g}" * (
            metric.better != "stated"
        )
    why = metric.never_leads or why
    return InputError(f"{name} cannot lead: {why}.", fix="Change that, or choose another --lead.")
