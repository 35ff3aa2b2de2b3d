"""The metrics on which segments are set against each other."""

from howgood.engine.probe import Probe
from howgood.engine.task import Evaluation
from howgood.tasks.binary.metrics import RECALL, SPECIFICITY
from howgood.tasks.binary.ranking_metrics import ROC_AUC
from howgood.tasks.binary.summary import TwoClasses


def probes(evaluation: Evaluation[TwoClasses], lead: str) -> list[Probe]:
    """Metrics that do not move with a segment's class balance."""
    recall = Probe(RECALL, 0.05, share=lambda summary: summary.shares[1])
    if evaluation.measures["roc_auc"].value is None:
        return [Probe(SPECIFICITY, 0.05, share=lambda summary: summary.shares[0]), recall]
    # Where positives are rarer, honest scores are lower, so one threshold catches fewer.
    return [Probe(ROC_AUC, 0.03, share=recall.share), recall._replace(follows_share=True)]
