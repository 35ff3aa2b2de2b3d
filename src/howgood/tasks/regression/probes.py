"""The metrics on which segments are set against each other."""

from howgood.engine.probe import Probe
from howgood.engine.task import Evaluation
from howgood.tasks.regression.metrics import MAE
from howgood.tasks.regression.summary import Amounts


def probes(evaluation: Evaluation[Amounts], lead: str) -> list[Probe]:
    return [Probe(MAE, least_ratio=1.15, least_units=9.5)]
