"""Whether an id repeats, within a partition or between two."""

from itertools import pairwise
from typing import Any

import numpy as np

from howgood.data.blocks import Block, label_hashes
from howgood.data.rows import Predictions
from howgood.distributed.cluster import Cluster
from howgood.distributed.dataset import ClusterDataset
from howgood.inputs.parse.ids import IdSurvey, present_ids


def ids_repeat_across(cluster: Cluster, parts: list[Any]) -> bool:
    """`parts` are futures of `Predictions` with rows. Ids are shuffled only as a last resort."""
    surveys = cluster.gather(
        lambda found: IdSurvey.of(found.rows["id"], found.setup.reading), parts
    )
    if any(each.repeat for each in surveys):
        return True
    spans = sorted(each.span for each in surveys if each.span)
    apart = len(spans) == len(parts) and all(a[1] < b[0] for a, b in pairwise(spans))
    if apart or len(parts) == 1:
        return False
    ids = ClusterDataset.of(cluster, cluster.each(_each_id_a_group, parts))
    return ids.stored > 0 and ids.size.groups != ids.stored


def _each_id_a_group(found: Predictions) -> Block:
    hashes = label_hashes(present_ids(found.rows["id"], found.setup.reading))
    places = np.arange(len(hashes))
    return {"truth": places, "group": places, "group_hash": hashes}
