"""What a loader hands on."""

from dataclasses import dataclass

from howgood.data.dataset import Dataset
from howgood.data.local import LocalDataset
from howgood.data.rows import Predictions, Setup


@dataclass(frozen=True)
class Loaded:
    """Validated rows, on this machine or on a cluster."""

    setup: Setup
    rows: Dataset
    unscored: Dataset | None = None

    @staticmethod
    def locally(predictions: Predictions) -> "Loaded":
        groups, unscored = predictions.groups, predictions.unscored
        rest = LocalDataset(unscored, groups) if unscored and len(unscored["truth"]) else None
        return Loaded(predictions.setup, LocalDataset(predictions.rows, groups), rest)
