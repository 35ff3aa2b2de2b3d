"""The metrics on which segments are set against each other."""

from howgood.engine.probe import Probe
from howgood.engine.task import Evaluation
from howgood.tasks.multiclass.summary import ManyClasses


def probes(evaluation: Evaluation[ManyClasses], lead: str) -> list[Probe]:
    return [Probe(evaluation.task.metrics["accuracy"], 0.03)]
