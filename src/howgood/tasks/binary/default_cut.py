"""Whether the threshold of 0.5 wastes scores that rank well, and whether anybody chose it."""

from howgood.data.blocks import Block
from howgood.engine.task import Evaluation
from howgood.tasks.binary.summary import TwoClasses
from howgood.tasks.binary.thresholds import DEFAULT_THRESHOLD


def wastes_ranking(found: Evaluation[TwoClasses]) -> bool:
    """Whether the rows are flagged at 0.5, and another threshold would do far better."""
    flagged, model = found.summary.flagged, found.task.model
    if not (flagged and model.score and model.probabilities):
        return False
    point, counts = flagged.point, flagged.table.counts
    at_default = point.rule in ("default", "threshold") and point.threshold == DEFAULT_THRESHOLD
    if not ((at_default or point.rule == "given") and counts.positives and counts.negatives):
        return False
    recall, specificity = counts.tp / counts.positives, counts.tn / counts.negatives
    if min(recall, specificity) >= 0.3 or not (tradeoffs := found.summary.tradeoffs):
        return False
    ends = found.measures["roc_auc"].bounds(0.95)
    gain = tradeoffs.best_balanced_accuracy() - (recall + specificity) / 2
    return bool(gain >= 0.1 and ends and ends[0] > 0.5) and (at_default or _follows_default(found))


def wasted_by_default(found: Evaluation[TwoClasses]) -> bool:
    """Whether that happens although nobody chose the threshold."""
    return found.task.settings.rule == "default" and wastes_ranking(found)


def _follows_default(found: Evaluation[TwoClasses]) -> bool:
    """Whether the predictions are just the scores cut at 0.5, as `predict` makes them."""
    score, prediction = found.task.model.score or "", found.task.model.prediction or ""

    def differs(block: Block) -> bool:
        # A score of just 0.5 may go either way, or have been rounded to that.
        above = block[score] > DEFAULT_THRESHOLD
        return bool(((above != block[prediction]) & (block[score] != DEFAULT_THRESHOLD)).any())

    return not found.data.fold(differs, any)
