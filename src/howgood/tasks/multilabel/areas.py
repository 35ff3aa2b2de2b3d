"""The mean over tags of the areas under their ROC and precision-recall curves."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from howgood.data.blocks import Array, Block, Column
from howgood.data.dataset import Dataset
from howgood.stats.contrast import paired_ranks
from howgood.stats.measure import Measure, Undefined, constant
from howgood.stats.moments import of_rows, spread_of
from howgood.stats.ranking import Ranking
from howgood.stats.shares import Bias, PairedMeans, Smooth, against, smooth_share
from howgood.stats.small_classes import ClassParts, PairedByClass
from howgood.tasks.classification.area_intervals import design_effect, of_areas, roc_measure
from howgood.tasks.classification.areas import Areas, areas_of, with_influences
from howgood.tasks.multilabel.counts import summed_by_row
from howgood.threads import parallel_map, thread_count
from howgood.wording import listed, quoted

_SIDE_BY_SIDE = range(20_000, 2_000_000)


def has_tag(tag: int) -> Column:
    def flags(block: Block) -> Array:
        truth = block["truth"]
        found = np.zeros(len(truth), bool)
        found[truth.owners.take(np.flatnonzero(truth.values == tag))] = True
        return found

    return flags


def _sizes(areas: Areas, growth: float) -> tuple[float, float]:
    return areas.effective_positives / growth, areas.effective_negatives / growth


def _for_lone_rows(every: list[Areas]) -> float:
    """A tag's only row shows no scatter, so it is taken to have that of the other tags' rows."""
    sizes = np.array([_sizes(each, 1.0) for each in every])
    shown = float((1 / sizes[sizes > 1.5]).sum())
    return float((1 / sizes).sum()) / shown if shown else 1.0


@dataclass(frozen=True)
class TagAreas:
    """`data` has each row's influence on the sums of the two areas, under `keys`."""

    data: Dataset
    keys: list[str]
    labels: tuple[str, ...]
    by_tag: dict[int, Areas]
    varied: bool
    """Whether any tag's scores differ from row to row."""

    @staticmethod
    def of(
        data: Dataset,
        scores: tuple[str, ...],
        labels: tuple[str, ...],
        rows: Array,
        keys: list[str],
    ) -> "TagAreas":
        """`rows` has how many have each tag. The second key asks for average precision."""
        by_tag, marked, varied = {}, data, False
        tags = [
            k for k in np.flatnonzero((rows > 0) & (rows < data.size.rows)).tolist() if scores[k]
        ]

        def ranked(tag: int) -> tuple[Ranking, Areas]:
            ranking = Ranking(data, scores[tag], has_tag(tag), traceable=True)
            return ranking, areas_of(ranking, with_precision=len(keys) > 1)

        # A tag for each thread keeps them busier than sharing each sort, where memory allows it.
        step = 2 * min(thread_count(), 4) if data.stored in _SIDE_BY_SIDE else 1
        for some in (tags[at : at + step] for at in range(0, len(tags), step)):
            for tag, (ranking, areas) in zip(some, parallel_map(ranked, some), strict=True):
                by_tag[tag], marked = areas, with_influences(marked, ranking, areas, keys)
                varied |= ranking.distinct > 1
        return TagAreas(marked, keys, labels, by_tag, varied)

    def _mean(self, values: list[float], key: str) -> Smooth:
        if not (count := len(values)):
            raise Undefined("it needs a tag that some rows have and others lack")
        return Smooth(math.fsum(values) / count, lambda block: block[key] * (1 / count))

    @property
    def _remark(self) -> str | None:
        names = [quoted(label) for k, label in enumerate(self.labels) if k not in self.by_tag]
        return f"leaves out {listed(names, 20)}: true of no row, or of all" if names else None

    def _figures(self, area: Callable[[Areas], float], units: Array) -> ClassParts:
        return of_areas(self.by_tag, {tag: area(x) for tag, x in self.by_tag.items()}, units)

    def roc(self, units: Callable[[], Array]) -> Measure:
        every, data = [*self.by_tag.values()], self.data
        mean = self._mean([each.roc for each in every], self.keys[0])
        found = Measure(mean.value)
        if data.size.varies:
            spread, growth = spread_of(data, mean), 1.0
            if data.dependent:
                growth = design_effect(data, mean, of_rows(data, mean).spread.second)[0]
            sizes = [_sizes(each, growth) for each in every]
            variance = spread.second * data.size.bessel * _for_lone_rows(every)
            found = roc_measure(mean.value, variance, spread.degrees, sizes, data)
        test = PairedByClass(lambda: self._figures(lambda x: x.roc, units()), paired_ranks)
        return found._replace(
            baseline=constant(0.5), influence=mean, remark=self._remark, test=test
        )

    def roc_of(self, tag: int) -> Measure:
        """Where rows belong together, each group counts as if its rows were all alike."""
        areas, size = self.by_tag[tag], self.data.size
        if not size.varies or self.data.timed:
            return Measure(areas.roc, constant(0.5))
        variance, sizes = (
            areas.roc_variance * size.rows_per_unit,
            [_sizes(areas, size.rows_per_unit)],
        )
        found = roc_measure(areas.roc, variance, size.degrees, sizes, self.data)
        return found._replace(baseline=constant(0.5), direction=1)

    def precision(self, units: Callable[[], Array]) -> Measure:
        every, data = [*self.by_tag.values()], self.data
        mean = self._mean([each.precision for each in every], self.keys[1])
        # The influences tend to show too little, so Boyd's variance is the least for each tag.
        boyd = [x.precision * (1 - x.precision) / x.effective_positives for x in every]
        short = (max(least - x.precision_variance, 0) for least, x in zip(boyd, every, strict=True))
        unseen = sum(short) / len(every) ** 2
        bias = math.fsum(each.precision_bias for each in every) / len(every)
        found = smooth_share(data, mean, unseen, bias=Bias(bias, bias / 2))
        by_tag, weight = np.zeros(len(self.labels)), data.size.weight
        by_tag[[*self.by_tag]] = 1 / (len(every) * weight)
        rate = math.fsum(each.positives for each in every) / (len(every) * weight)
        rates = Smooth(
            rate, lambda b: np.asarray(summed_by_row(b["truth"], by_tag)) - rate / weight
        )
        test = PairedByClass(
            lambda: self._figures(lambda x: x.precision, units()), PairedMeans(unseen)
        )
        return against(found._replace(remark=self._remark, test=test), rates, data)
