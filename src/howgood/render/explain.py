"""What each metric, check and problem means, read from their definitions."""

import re
import textwrap
from typing import NamedTuple

from howgood.engine.catalog import METRICS, TASKS
from howgood.engine.check import CHECKS
from howgood.engine.figures import FIGURES, source_of
from howgood.engine.lead import PROBLEMS
from howgood.engine.metric import canonical, generic
from howgood.errors import InputError, suggest
from howgood.wording import listed

LETTERS = "TP, FP: true and false positives. TN, FN: true and false negatives."


class Topic(NamedTuple):
    kind: str
    name: str
    question: str
    parts: dict[str, str]


def topics(*members: str) -> list[Topic]:
    """With any of these names that are metrics of a family, such as ndcg@5."""
    found = []
    for name, metric in ({x: METRICS[x] for x in members if x in METRICS} | dict(METRICS)).items():
        each = {x: task.metrics[name] for x, task in TASKS.items() if name in task.metrics}
        baselines: dict[str, str] = {}
        for task, own in each.items():
            whose = f"for {TASKS[task].options.purpose}, " * bool(baselines)
            baselines.setdefault(own.estimator.against, whose + own.estimator.against)
        needs = f" Reported with {metric.needs.options}." if metric.needs else ""
        if all(own.on_request for own in each.values()):
            needs = f" Reported with --also {name}."
        if metric.family:
            needs += f" Any other number will do for the K of {generic(name)}."
        parts = {
            "Formula": f"{metric.formula}. {metric.which_way}",
            "Example": metric.example,
            "Baseline": (
                "; ".join(baselines.values()) or "none but that of --baseline"
            ).capitalize()
            + ".",
            "Misleads": metric.misleads,
            "For": f"{', '.join(each).capitalize()}.{needs}",
        }
        found.append(Topic("metric", name, metric.question, parts))
    for name, figure in FIGURES.items():
        parts = {
            "Formula": f"{figure.formula}. {figure.which_way}",
            "Example": figure.example,
            "Misleads": figure.misleads,
            "For": f"Reports and requirements with {source_of(figure)}.",
        }
        found.append(Topic("metric", name, figure.question, parts))
    for info in CHECKS.values():
        parts = {"Rule": info.rule, "Example": info.example, "Misleads": info.misleads}
        found.append(Topic("check", info.code, info.question, parts))
    for name, problem in PROBLEMS.items():
        fitting = {x: task.problems[name] for x, task in TASKS.items() if name in task.problems}
        # A metric that needs other options, such as cost, has a second in line.
        in_line = {x: names[: 1 + bool(METRICS[names[0]].needs)] for x, names in fitting.items()}
        leads = [f"{' or else '.join(names)} ({task})" for task, names in in_line.items()]
        first = METRICS[next(iter(in_line.values()))[-1]]
        parts = {
            "Leads with": f"{'; '.join(leads)}, because {problem.why}.",
            "Formula": f"{first.name} is {first.formula}.",
            "Example": problem.example,
            "Misleads": problem.misleads,
        }
        found.append(Topic("problem", problem.name, problem.question, parts))
    return found


def _hanging(label: str, text: str, indent: int) -> str:
    return textwrap.fill(
        text,
        80,
        initial_indent=label.ljust(indent),
        subsequent_indent=" " * indent,
        break_on_hyphens=False,
    )


def explain(topic: str | None = None) -> str:
    """What a metric, check or problem means. With no topic, a list of them all.

    >>> print(explain("recall").splitlines()[0])
    recall (metric): Of the real cases, how many were caught?
    """
    known = {canonical(each.name): each for each in topics(canonical(topic or ""))}
    if topic is None:
        lines = []
        for kind, heading in [
            ("problem", "Problems (--problem NAME picks the metric that suits it)"),
            ("metric", "Metrics"),
            ("check", "Checks"),
        ]:
            of_kind = [each for each in known.values() if each.kind == kind]
            lines += [heading, *(_hanging(f"  {t.name}", t.question, 27) for t in of_kind), ""]
        return "\n".join([*lines, "Run 'howgood explain NAME' for any of them."])
    name = canonical(topic)
    for listed_name in (x for x, metric in METRICS.items() if metric.family and name not in known):
        whole = generic(listed_name).casefold()
        if name in (whole, whole.removesuffix("@k")):
            name = listed_name
    found = known.get({"youden": "balanced_accuracy"}.get(name, name))
    if found is None:
        word = re.compile(rf"\b{re.escape(topic.strip())}\b", re.I)
        texts = {t.name: " ".join([t.question, *t.parts.values()]) for t in known.values()}
        related = [name for name, text in texts.items() if word.search(text)]
        hint = f"It comes up under {listed(related, 8)}. " if related else suggest(topic, texts)
        raise InputError(
            f"There is no metric, check or problem called {topic!r}.",
            fix=f"{hint}'howgood explain' lists them all.",
        )
    lines = [_hanging("", f"{found.name} ({found.kind}): {found.question}", 0), ""]
    lines += [_hanging(label, text, 12) for label, text in found.parts.items()]
    if "TP" in (formula := found.parts.get("Formula", "")) or "TN" in formula:
        lines += ["", _hanging("", LETTERS, 0)]
    return "\n".join(lines)
