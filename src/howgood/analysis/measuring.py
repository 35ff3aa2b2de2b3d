"""Measure a model of any task."""

from howgood.analysis.binary import measure_binary
from howgood.analysis.figures import Figures, Job
from howgood.analysis.multiclass import measure_multiclass
from howgood.analysis.settings import Settings
from howgood.data.dataset import Dataset
from howgood.errors import InputError
from howgood.records import Task
from howgood.summaries.losses import Errors
from howgood.uncertainty.means import error_measures


def measure(data: Dataset, job: Job) -> Figures:
    if job.setup.task == "binary":
        return measure_binary(data, job)
    if job.setup.task == "multiclass":
        return measure_multiclass(data, job)
    assert job.model.prediction is not None
    errors = Errors(data, job.model.prediction)
    return Figures(job, data, error_measures(job.needing("errors"), errors), errors=errors)


def refuse_misfits(task: Task, settings: Settings) -> None:
    """An option that this task cannot honour is an error, never ignored."""
    for_two_classes = settings.threshold_options + ["--beta"] * (settings.beta is not None)
    if task != "binary" and for_two_classes:
        priced = task == "multiclass" and settings.priced
        raise InputError(
            f"{for_two_classes[0]} is for two classes, but this is a {task} task.",
            fix="For many classes, give --cost-matrix."
            if priced
            else "Leave it out, or set --task.",
        )
    if task != "multiclass" and settings.cost_matrix is not None:
        raise InputError(
            f"--cost-matrix is for many classes, but this is a {task} task.",
            fix="For two classes, give --cost-fp and --cost-fn.",
        )
