"""A model's predicted quantiles on some rows, and the estimators that judge them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block, Column, row_count, total
from howgood.data.dataset import Dataset
from howgood.records import Quantiles as QuantilesRecord
from howgood.stats.gains import paired_by_rows
from howgood.stats.intervals import critical, wilson
from howgood.stats.losses import Losses
from howgood.stats.measure import Bounds, Measure, constant, point
from howgood.stats.moments import mean_of, spread_of
from howgood.stats.quantiles import NUDGE, Quantiles


class Band(NamedTuple):
    """What a loss sees of some rows: a predicted quantile for each level, lowest first."""

    truth: Array
    levels: Sequence[float]
    quantiles: Sequence[Any]


def pinball(rows: Band) -> Array:
    found = np.zeros(len(rows.truth))
    for level, quantile in zip(rows.levels, rows.quantiles, strict=True):
        above = rows.truth - quantile
        found += np.maximum(level * above, (level - 1) * above)
    return found / len(rows.levels)


def width(rows: Band) -> Array:
    return np.full(len(rows.truth), rows.quantiles[-1] - rows.quantiles[0])


def _share(data: Dataset, hit: Column, stated: float) -> Measure:
    """Wilson's interval, on as many trials as the rows are worth."""
    mean, size = mean_of(data, hit), data.size
    share, spread = min(mean.value, 1.0), cache(lambda: spread_of(data, mean))

    def interval(level: float) -> Bounds | None:
        if not size.varies:
            return None
        trials, degrees = size.weight**2 / size.square, spread().degrees
        if not 1e-12 < share < 1 - 1e-12:  # nothing shows how far the rows move together
            ticks = np.count_nonzero(data.weight_by_tick) if data.timed else size.units
            trials = min(size.units, ticks / max(size.reach, 1))
        elif not data.simple and spread().second:
            trials = min(trials, share * (1 - share) / (spread().second * size.bessel))
        return wilson(share * trials, trials, critical(level, degrees))

    return point(share, constant(stated))._replace(
        method=data.method("Wilson"), interval=interval, influence=mean, perfect=stated
    )


class Bands:
    """The baseline's quantiles are those of the truth less `centre`, in units of `stretch`."""

    def __init__(
        self,
        data: Dataset,
        quantiles: Sequence[tuple[float, str]],
        centre: Column | None,
        stretch: Column | None,
    ) -> None:
        self.data, self._centre, self._stretch = data, centre, stretch
        levels, keys = self.levels, self.keys = [x for x, _ in quantiles], [x for _, x in quantiles]
        self.stated = round(levels[-1] - levels[0], 12) if levels[1:] else levels[0]
        self.of_model = Losses(
            data,
            lambda block: Band(block["truth"], levels, [block[key] for key in keys]),
            unseen=lambda *_: float,
        )

    @cached_property
    def of_baseline(self) -> Losses[Band]:
        centre: Callable[[Block], Any] = self._centre or (lambda _: 0.0)
        stretch: Callable[[Block], Any] = self._stretch or (lambda _: 1.0)
        levels = self.levels

        def errors(block: Block) -> Array:
            return np.asarray((block["truth"] - centre(block)) / stretch(block))

        offsets = Quantiles(self.data, errors).at([level - NUDGE for level in levels])

        def view(block: Block) -> Band:
            middle, unit = centre(block), stretch(block)
            return Band(block["truth"], levels, [middle + unit * each for each in offsets])

        return Losses(self.data, view)

    def held(self, *, strictly: bool = False) -> Measure:
        """The share of the truths in the outermost band, or below a lone quantile."""
        low, high = self.keys[0], self.keys[-1]
        under = np.less if strictly else np.less_equal

        def inside(block: Block) -> Array:
            found: Array = under(block["truth"], block[high])
            return (found if low == high else found & under(block[low], block["truth"])) * 1.0

        return _share(self.data, inside, self.stated)

    @cached_property
    def crossed(self) -> int:
        pairs = [*pairwise(self.keys)]

        def count(block: Block) -> float:
            crossings = (block[lower] > block[higher] for lower, higher in pairs)
            return total(reduce(np.logical_or, crossings), row_count(block))

        return round(self.data.summed(count).item()) if pairs else 0

    def record(self, confidence: float) -> QuantilesRecord:
        each = (Bands(self.data, [x], None, None) for x in zip(self.levels, self.keys, strict=True))
        below = tuple(one.held().estimate(confidence) for one in each)
        return QuantilesRecord(levels=tuple(self.levels), below=below, crossed=self.crossed)


@dataclass(frozen=True)
class Pinball:
    against: str = "always predicting the truth's own quantiles"

    def measure(self, summary: Any, bounds: Bounds) -> Measure:
        bands: Bands = summary.bands
        theirs = bands.of_baseline.mean(pinball)
        baseline = point(theirs.value)._replace(influence=theirs)
        return paired_by_rows(bands.of_model.measure(pinball, positive=True), baseline, bands.data)


@dataclass(frozen=True)
class Coverage:
    against: str = "the band's stated level"

    def measure(self, summary: Any, bounds: Bounds) -> Measure:
        bands: Bands = summary.bands
        return bands.held()


@dataclass(frozen=True)
class Width:
    against: str = "the band between the truth's own quantiles"

    def measure(self, summary: Any, bounds: Bounds) -> Measure:
        """The gain has no interval: a narrower band is no better unless it covers as much."""
        bands: Bands = summary.bands
        baseline = point(bands.of_baseline.mean(width).value)
        found = bands.of_model.measure(width, positive=False)
        return found._replace(baseline=baseline, excess=lambda _: None)
