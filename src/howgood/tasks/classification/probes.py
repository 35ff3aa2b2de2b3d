"""What the probes of two classes and of many have in common."""

from howgood.engine.probe import Probe, against_fitted, against_picked
from howgood.engine.task import Evaluation
from howgood.stats.estimators import of_losses
from howgood.tasks.classification.summary import Classified


def against_own_rule(evaluation: Evaluation[Classified], lead: str) -> Probe | None:
    """For a lead whose baseline is the best answer for the rows, which honest models match."""
    metric = evaluation.task.metrics[lead]
    if evaluation.measures[lead].value is None:
        return None
    if of_losses(metric.estimator):
        return against_fitted(metric, len(evaluation.summary.labels))
    return against_picked(metric) if lead in ("accuracy", "cost") else None
