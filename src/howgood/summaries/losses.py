"""Means of what each row loses: probability scores, regression errors and costs."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from howgood.data.blocks import Array, Column, column_of, dot, row_count, row_weight, times, total
from howgood.data.dataset import Dataset
from howgood.data.rows import Block
from howgood.summaries.moments import Mean, block_moments, means, merged_mean
from howgood.summaries.quantiles import Quantiles


@dataclass(frozen=True)
class Forecasts:
    """Probabilities set against the truth. `shares` are the classes' base rates."""

    data: Dataset
    shares: Array
    given_to_truth: Column
    squared_error: Column

    @property
    def surprise(self) -> Column:
        given_to_truth = self.given_to_truth

        def surprise(block: Block) -> Array:
            logs: Array = np.log(given_to_truth(block))
            return np.negative(logs, out=logs)

        return surprise

    @cached_property
    def means(self) -> dict[str, Mean]:
        found = means(self.data, [self.surprise, self.squared_error])
        return dict(zip(("log_loss", "brier"), found, strict=True))

    def ruled_out(self) -> tuple[int, float | None]:
        """How many rows gave their true class no chance, and the log loss over the rest."""
        surprise = self.surprise

        def of_block(block: Block) -> list[float]:
            losses, amounts = surprise(block), row_weight(block)
            finite = np.isfinite(losses)
            rest = np.where(finite, losses, 0.0)
            return [total(~finite, row_count(block)), total(rest, amounts), total(finite, amounts)]

        rows, loss, weight = np.sum(self.data.collect(of_block), axis=0).tolist()
        return round(rows), loss / weight + 0.0 if weight else None


def binary_forecasts(data: Dataset, key: str, base_rate: float) -> Forecasts:
    def given_to_truth(block: Block) -> Array:
        # |p - 0| for a positive and |p - 1| for a negative, without a branch.
        gap: Array = block[key] - ~block["truth"]
        return np.abs(gap, out=gap)

    def squared_error(block: Block) -> Array:
        gap: Array = block[key] - block["truth"]
        return np.square(gap, out=gap)

    return Forecasts(data, np.array([1 - base_rate, base_rate]), given_to_truth, squared_error)


def class_outputs(block: Block, keys: tuple[str, ...]) -> dict[str, Array]:
    """Each row's top class and its score, its score for the true class, and its squared error."""
    truth = block["truth"]
    first = next(k for k, key in enumerate(keys) if key)
    top, choice = np.full(len(truth), -np.inf), np.full(len(truth), first, np.int32)
    given, squared = np.zeros(len(truth)), np.zeros(len(truth))
    for k, key in enumerate(keys):
        is_true = truth == k
        if not key:
            squared += is_true
            continue
        score = block[key]
        # Classes come in order, so a maximum moves `choice` on; the first of equals keeps it.
        np.maximum(choice, (score > top) * np.int32(k), out=choice)
        np.maximum(top, score, out=top)
        at = np.flatnonzero(is_true)
        given[at] = score[at]
        gaps = score.copy()
        gaps[at] -= 1
        squared += np.square(gaps, out=gaps)
    return {"choice": choice, "top": top, "given": given, "squared": squared}


class Errors:
    """A regression's errors. Each figure is worked out when first asked for."""

    def __init__(self, data: Dataset, key: str) -> None:
        self.data = data
        self.key = key

        def error(block: Block) -> Array:
            found: Array = block[key] - block["truth"]
            return found

        def miss(block: Block) -> Array:
            found = error(block)
            return np.abs(found, out=found)

        def squared(block: Block) -> Array:
            found = error(block)
            return np.square(found, out=found)

        def relative(block: Block) -> Array:
            found = error(block)
            found /= block["truth"]
            return np.abs(found, out=found)

        self.error, self.miss, self.squared = error, miss, squared

        def of_block(block: Block) -> tuple[list[list[float]], list[float]]:
            errors, truth, predicted = error(block), block["truth"], block[key]
            misses = np.abs(errors)
            shares = np.divide(misses, truth)
            losses = errors, misses, errors * errors, np.abs(shares, out=shares)
            ends = [truth.min(), predicted.min(), truth.max(), predicted.max()]
            return [block_moments(each, block) for each in losses], [
                total(truth, row_weight(block)),
                *ends,
            ]

        moments, others = zip(*data.collect(of_block), strict=True)
        columns = {"bias": error, "mae": miss, "mse": squared, "mape": relative}
        self.means = {
            name: merged_mean(column, [part[i] for part in moments], data)
            for i, (name, column) in enumerate(columns.items())
        }
        self.bias, self.mae, self.mse, self.mape = (each.value for each in self.means.values())
        sums, low, least, high, greatest = np.array(others).T
        self.mean_truth = float(sums.sum()) / data.size.weight
        self.truth_range = float(low.min()), float(high.max())
        self.prediction_range = float(least.min()), float(greatest.max())
        self.misses = Quantiles(data, miss)

    @cached_property
    def median_truth(self) -> float:
        return Quantiles(self.data, column_of("truth")).median()

    @cached_property
    def _of_guesses(self) -> list[float]:
        mean, median = self.mean_truth, self.median_truth

        def sums(block: Block) -> list[float]:
            truth, amounts = block["truth"], row_weight(block)
            off = truth - mean
            found = [dot(times(off, amounts), off)]
            np.subtract(truth, median, out=off)
            found.append(total(np.abs(off, out=off), amounts))
            off /= truth
            return [*found, total(np.abs(off, out=off), amounts)]

        found: list[float] = (
            np.sum(self.data.collect(sums), axis=0) / self.data.size.weight
        ).tolist()
        return found

    @property
    def truth_variance(self) -> float:
        # The mean of equal values is off by rounding, which must not pass for variation.
        return 0.0 if self.truth_range[0] == self.truth_range[1] else self._of_guesses[0]

    @property
    def mae_of_median(self) -> float:
        return self._of_guesses[1]

    @property
    def mape_of_median(self) -> float:
        return self._of_guesses[2]

    @cached_property
    def median_miss_of_median(self) -> float:
        median = self.median_truth
        return Quantiles(self.data, lambda block: np.abs(block["truth"] - median)).median()

    @property
    def zero_truths(self) -> int:
        if math.isfinite(self.mape):
            return 0
        return round(sum(self.data.collect(lambda b: total(b["truth"] == 0, row_count(b)))))
