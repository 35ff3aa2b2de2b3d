"""What the metrics would be, had the rows without a prediction all been wrong, or all right."""

from dataclasses import replace

import numpy as np

from howgood.analysis.cuts import OperatingPoint
from howgood.analysis.figures import Figures, Job
from howgood.analysis.measuring import measure
from howgood.analysis.multiclass import predicted_key
from howgood.data.dataset import Dataset
from howgood.data.rows import Block, Model
from howgood.metrics import METRICS
from howgood.records import Estimate, Unscored
from howgood.summaries.moments import extremes

_ASSUMED = "assumed prediction"


def with_unscored(figures: Figures, unscored: Dataset) -> Unscored:
    data, job, predicted = figures.data, figures.job, figures.predicted
    model = job.model
    if figures.task == "multiclass":
        model = replace(model, prediction=predicted_key(job))
    elif predicted is not None:
        data = data.derive(lambda block: {_ASSUMED: predicted(block)})
        model = replace(model, prediction=_ASSUMED)
    cut = figures.cut and OperatingPoint("given", limit=figures.cut.limit)
    # The verdict looks at ROC-AUC where average precision leads.
    names = (*job.metrics, *(name for name in job.unshown if name == "roc_auc"))
    job = Job(replace(job.setup, models=(model,)), model, job.settings, names, cut=cut)
    # A regression's error has no worst case, so the largest miss that was seen stands in.
    reach = 0.0
    if figures.errors:
        reach = max(extremes(data, figures.errors.error), key=abs)
    classes = len(job.setup.classes)

    def assuming(right: bool) -> dict[str, Estimate]:
        made_up = unscored.derive(lambda block: _outputs(block, model, classes, right, reach))
        found = measure(data.only(job.inputs).extended(made_up.only(job.inputs)), job)
        return {
            name: _as_expected(name, estimate, figures)
            for name, estimate in found.estimates(found.measures).items()
        }

    return Unscored(rows=unscored.size.rows, worst=assuming(False), best=assuming(True))


def _outputs(block: Block, model: Model, classes: int, right: bool, reach: float) -> Block:
    truth = block["truth"]
    if not classes:
        answer = truth + (0.0 if right else reach)
    elif right:
        answer = truth
    else:
        answer = ((truth + 1) % classes).astype(truth.dtype)
    low, high = (0.0, 1.0) if model.probabilities else (-np.inf, np.inf)
    outputs = {model.prediction: answer} if model.prediction else {}
    if model.score:
        outputs[model.score] = np.where(answer, high, low)
    for k, key in enumerate(model.class_scores):
        if key:
            outputs[key] = np.where(answer == k, high, low)
    return outputs


def _as_expected(name: str, estimate: Estimate, figures: Figures) -> Estimate:
    """Take off what choosing the cut on these same rows added."""
    honest, flattered = figures.judged[name].value, figures.measures[name].value
    if honest is None or flattered is None or honest == flattered:
        return estimate
    least, most = METRICS[name].bounds
    value, low, high = (
        None if each is None else float(min(max(each + honest - flattered, least), most))
        for each in (estimate.value, estimate.low, estimate.high)
    )
    return Estimate(value, low, high, estimate.method, estimate.baseline, estimate.reason)
