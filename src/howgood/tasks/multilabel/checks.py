"""The checks on tags' scores."""

from howgood.engine.check import CheckInfo, failed, passed
from howgood.engine.levels import level_of
from howgood.engine.task import Evaluation
from howgood.records import Check
from howgood.tasks.multilabel.summary import Tagged
from howgood.wording import number, percent

_STRICT = 0.99


def is_cut_by_default(found: Evaluation[Tagged]) -> bool:
    task = found.task
    return task.settings.threshold is None and task.model.name in task.setup.arranged


def wastes_ranking(found: Evaluation[Tagged]) -> bool:
    task, measures = found.task, found.usual
    at_the_cut, in_order = (
        level_of(task.metrics[name], measures[name], task.settings.confidence) == "beats_baseline"
        for name in ("f1_micro", "roc_auc_macro")
    )
    ends = measures["roc_auc_macro"].bounds(_STRICT)
    return is_cut_by_default(found) and in_order and bool(ends and ends[0] > 0.5) and not at_the_cut


@CheckInfo(
    code="default-threshold",
    question="",
    rule="For tags, it fails when micro F1 at 0.5 does not clearly beat its baseline, although "
    "the macro ROC-AUC is above 0.5 beyond chance at 99%.",
    example="",
    misleads="",
    needs=Tagged,
)
def default_threshold_of_tags(found: Evaluation[Tagged]) -> Check | None:
    if not is_cut_by_default(found) or found.usual["roc_auc_macro"].value is None:
        return None
    if not wastes_ranking(found):
        return passed("The cut of 0.5 does not throw away a useful ranking.")
    counts = found.summary.table.weight
    recall = percent(float(counts.hits.sum() / counts.actual.sum()))
    return failed(
        f"At the cut of 0.5 it finds {recall} of the true tags, and its micro F1 does not clearly "
        "beat the baseline.",
        "The scores do rank the rows, so the figures at that cut may undersell them.",
        "Try another --threshold, and confirm it on other rows.",
    )


@CheckInfo(
    code="reversed-score",
    question="",
    rule="For tags, the macro ROC-AUC is held to the same limits.",
    example="",
    misleads="",
    needs=Tagged,
)
def reversed_tags(found: Evaluation[Tagged]) -> Check | None:
    area = found.usual["roc_auc_macro"]
    if area.value is None or (ends := area.bounds(_STRICT)) is None:
        return None
    if ends[1] >= 0.5 or area.value >= 0.45:
        return passed("High scores do not point away from their tags.")
    return failed(
        f"The scores point the wrong way: the macro ROC-AUC is {number(area.value, 2)}, where a "
        "random order has 0.5.",
        "The figures describe a mix-up, and not the model.",
        "Check that each column scores the tag that it is matched to, and that higher means yes.",
        voids=True,
    )
