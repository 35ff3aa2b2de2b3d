"""Kinds of use, each of which suits a lead metric. A task says which metric."""

from typing import Any, NamedTuple

from howgood.engine.task import Task
from howgood.errors import InputError, suggest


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
        raise InputError(
            f"--problem {name} does not fit a {task.name} task.",
            fix=f"Choose from {', '.join(task.problems)}, or set --task.",
        )
    return PROBLEMS[name]
