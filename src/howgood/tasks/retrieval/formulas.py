"""Each query's value of a metric, and what a random order of the same results gives on average."""

from typing import NamedTuple

import numpy as np

from howgood.data.blocks import Array, Block
from howgood.data.ragged import Ragged
from howgood.tasks.retrieval.ranking import IDEAL, Keys


class Lists(NamedTuple):
    """Some queries' results. `ranks` and `gains` are those of the relevant ones."""

    ranks: Ragged
    gains: Array
    ideal: Ragged
    results: Array

    @staticmethod
    def of(block: Block, keys: Keys, *, other_ties: bool = False) -> "Lists":
        ranks, gains = keys[2:4] if other_ties else keys[:2]
        return Lists(block[ranks], block[gains].values, block[IDEAL], block[keys.results])

    def within(self, depth: float, amounts: Array | float) -> Array:
        return self.ranks.totals((self.ranks.values <= depth) * amounts)

    def shown(self, depth: float) -> Array:
        return np.asarray(np.minimum(self.results, depth), np.intp)

    @property
    def rate(self) -> Array:
        """The share of its results that are relevant."""
        return _over(self.ranks.sizes, self.results)


def _over(part: Array, whole: Array) -> Array:
    """A query without relevant documents, or without results, scores 0."""
    return np.asarray(np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0))


def _discount(ranks: Array) -> Array:
    return np.asarray(1 / np.log2(ranks + 1.0))


def _running(amounts: Array, counts: Array) -> Array:
    """The sum of the first so many amounts."""
    return np.concatenate([[0.0], np.cumsum(amounts)]).take(counts)


def _harmonic(counts: Array) -> Array:
    return _running(1 / np.arange(1, counts.max(initial=0) + 1), counts)


def _ideal(lists: Lists, depth: float) -> Array:
    places = lists.ideal.places
    return lists.ideal.totals((places <= depth) * lists.ideal.values * _discount(places))


def ndcg(lists: Lists, depth: float) -> Array:
    gained = lists.within(depth, lists.gains * _discount(lists.ranks.values))
    return _over(gained, _ideal(lists, depth))


def ndcg_at_random(lists: Lists, depth: float) -> Array:
    shown, typical = lists.shown(depth), _over(lists.ranks.totals(lists.gains), lists.results)
    discounts = _running(_discount(np.arange(1, shown.max(initial=0) + 1)), shown)
    return _over(typical * discounts, _ideal(lists, depth))


def precision(lists: Lists, depth: float) -> Array:
    return lists.within(depth, 1.0) / depth


def precision_at_random(lists: Lists, depth: float) -> Array:
    return np.asarray(_hits_at_random(lists, depth) / depth)


def recall(lists: Lists, depth: float) -> Array:
    return _over(lists.within(depth, 1.0), lists.ideal.sizes)


def recall_at_random(lists: Lists, depth: float) -> Array:
    return _over(_hits_at_random(lists, depth), lists.ideal.sizes)


def _hits_at_random(lists: Lists, depth: float) -> Array:
    return _over(lists.ranks.sizes * lists.shown(depth), lists.results)


def reciprocal_rank(lists: Lists, depth: float) -> Array:
    return lists.within(depth, (lists.ranks.places == 1) / lists.ranks.values)


def reciprocal_rank_at_random(lists: Lists, depth: float) -> Array:
    results, relevant = lists.results.astype(np.intp), lists.ranks.sizes
    if depth >= results.max(initial=0):
        reach = _harmonic(results) - _harmonic(np.maximum(relevant - 1, 0))
        return np.asarray(relevant / (results - relevant + 1) * reach)
    found, unseen = np.zeros(len(results)), np.ones(len(results))
    for above in range(int(depth)):
        here = np.minimum(_over(relevant, results - above), 1.0)
        found += unseen * here / (above + 1)
        unseen *= 1 - here
    return found


def average_precision(lists: Lists, depth: float) -> Array:
    precisions = lists.ranks.places / lists.ranks.values
    return _over(lists.within(depth, precisions), lists.ideal.sizes)


def average_precision_at_random(lists: Lists, depth: float) -> Array:
    """A relevant result at rank k has itself, and on average so many of the k - 1 above it."""
    shown, others = lists.shown(depth), _over(lists.ranks.sizes - 1, lists.results - 1)
    alone = _harmonic(shown)
    return _over(lists.rate * (alone + others * (shown - alone)), lists.ideal.sizes)
